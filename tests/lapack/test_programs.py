"""Real programs, unchanged, solve their systems on the device."""

import sys

import pytest
from harness import FERRYBLAS, ON_DEVICE, SYSTEM_PYTHON, assert_reached_kernels, python_of, run

SETUP = """
import numpy as np
from numpy.testing import assert_allclose
a = np.random.default_rng(0).random((40, 40))
spd, b = a + a.T + 40 * np.eye(40), a[0]
"""


def on_device(*command):
    return run(FERRYBLAS, "run", "--", *command, env=ON_DEVICE)


def python_named(name):
    if name == "numpy1" and sys.version_info >= (3, 13):
        pytest.skip("no NumPy 1.26 wheel")
    return SYSTEM_PYTHON if name == "debian" else python_of(name)


@pytest.mark.parametrize("name", ["debian", "numpy1", "numpy2"])
def test_numpy(name):
    code = """
assert_allclose(a @ np.linalg.solve(a, b), b)
assert_allclose(np.linalg.inv(a + 1j * spd) @ (a + 1j * spd), np.eye(40), atol=1e-12)
assert_allclose(np.linalg.cholesky(spd).diagonal().prod() ** 2, np.linalg.det(spd))
w, z = np.linalg.eigh(spd)
assert_allclose(z * w @ z.T, spd)"""
    summary = on_device(python_named(name), "-c", SETUP + code).stderr
    assert_reached_kernels(summary, "dgesv zgesv dgetrf dpotrf dsyevd")


@pytest.mark.parametrize("name", ["debian", "numpy2"])
def test_numpy_makes_of_nan_and_inf_what_it_does_alone(name):
    code = """
import zlib
for bad in np.nan, np.inf:
    x = spd.copy()
    x[30, 7] = x[7, 30] = bad
    for function in np.linalg.cholesky, np.linalg.inv, np.linalg.det:
        try:
            print(zlib.crc32(np.isfinite(function(x)).tobytes()))
        except np.linalg.LinAlgError as error:
            print(error)"""
    command = [python_named(name), "-c", SETUP + code]
    result = run(FERRYBLAS, "run", "--", *command, env=ON_DEVICE | {"FERRYBLAS_LOG": "calls"})
    assert result.stdout == run(*command).stdout
    assert "dpotrf 40x40 host (not finite)" in result.stderr


@pytest.mark.parametrize("name", ["debian", "numpy2"])
def test_scipy(name):
    code = """
from scipy import linalg
assert_allclose(a @ linalg.solve(a, b), b)
assert_allclose(linalg.inv(a) @ a, np.eye(40), atol=1e-10)
assert_allclose(spd @ linalg.cho_solve(linalg.cho_factor(spd), b), b)
assert_allclose(np.triu(spd) @ linalg.solve_triangular(spd, b), b)
w, z = linalg.eigh(spd, subset_by_index=[3, 5])
assert_allclose(spd @ z, z * w, atol=1e-10)
assert_allclose(linalg.eigh(3 * spd, spd)[0], 3)"""
    summary = on_device(python_named(name), "-c", SETUP + code).stderr
    assert_reached_kernels(
        summary, "dgetrf dgetrs dgecon dgetri dpotrf dpotrs dtrtrs dsyevr dsygvd"
    )


def test_r():
    code = """a <- matrix(c(4, 2, 2, 5), 2)
cat(solve(a, c(8, 12)), chol(a), 16 * solve(a), 16 * chol2inv(chol(a)), det(a))
cat("", eigen(a + diag(1:0))$values)"""
    result = on_device("Rscript", "--vanilla", "-e", code)
    assert result.stdout == "1 2 2 0 1 2 5 -2 -2 4 5 -2 -2 4 16 7 3"
    assert_reached_kernels(result.stderr, "dgesv dgecon dpotrf dpotri dgetrf dsyevr")


def test_octave():
    code = r"""a = [4 2; 2 5]; g = [1 2; 4 4];
printf("%g ", a \ [8; 12], g \ [5; 12], triu(a) \ [8; 10], chol(a), 16 * inv(a), 4 * inv(g))
printf("%g ", eig([5 2; 2 5]))"""
    result = on_device("octave-cli", "--norc", "--no-history", "--eval", code)
    assert result.stdout == "1 2 1 2 1 2 2 0 1 2 5 -2 -2 4 -4 4 2 -1 3 7 "
    routines = "dgetrf dgetrs dgecon dgetri dpotrf dpotrs dpocon dpotri dtrtrs dtrcon dsyev"
    assert_reached_kernels(result.stderr, routines)


def test_general_eigenproblems_in_r_and_octave():
    code = "cat(eigen(matrix(c(1, 4, 2, 3), 2))$values)"
    result = on_device("Rscript", "--vanilla", "-e", code)
    assert result.stdout == "5 -1"
    assert_reached_kernels(result.stderr, "dgeev")
    code = 'a = [1 2; 4 3]; printf("%g ", eig(a), diag(schur(a)), sqrtm([7 10; 15 22]) ^ 2)'
    result = on_device("octave-cli", "--norc", "--no-history", "--eval", code)
    assert result.stdout == "-1 5 -1 5 7 15 10 22 "
    assert_reached_kernels(result.stderr, "dgeevx dgeesx")

"""Real programs, unchanged, reach our QR, least squares and SVD."""

import re

import pytest
from harness import FERRYBLAS, ON_DEVICE, assert_reached_kernels, python_of, routines_on, run
from test_programs import SETUP, on_device, python_named


@pytest.mark.parametrize("name", ["debian", "numpy1", "numpy2"])
def test_numpy(name):
    code = """
tall = a[:, :15]
assert_allclose(np.matmul(*np.linalg.qr(tall)), tall)
u, s, vh = np.linalg.svd(a + 1j * spd)
assert_allclose(u * s @ vh, a + 1j * spd)
x, residual, rank, _ = np.linalg.lstsq(tall, b, rcond=None)
assert_allclose(tall.T @ tall @ x, tall.T @ b)
assert_allclose([residual[0], rank], [((tall @ x - b) ** 2).sum(), 15])"""
    summary = on_device(python_named(name), "-c", SETUP + code).stderr
    assert_reached_kernels(summary, "dgeqrf dorgqr zgesdd dgelsd")


def test_seeded_draws_are_those_of_numpy_alone():
    code = """import numpy as np
x = np.random.RandomState(0).randn(90, 30)
for covariance in [np.eye(2), [[2, 1], [1, 3]], np.diag([1, 3, 1, 2]), x.T @ x / 90]:
    print(*np.random.RandomState(1).multivariate_normal(np.zeros(len(covariance)), covariance))"""
    command = [python_named("numpy2"), "-c", code]
    result = on_device(*command)
    assert_reached_kernels(result.stderr, "dgesdd")
    ours, alone = (list(map(float, each.stdout.split())) for each in (result, run(*command)))
    assert ours[:2] == pytest.approx([1.624, -0.612], abs=1e-3)
    assert ours == pytest.approx(alone, abs=1e-10)


def test_r():
    code = """d <- svd(matrix(c(0, 2, 0, 3, 0, 0), 3))
cat(d$d, round(d$u %*% diag(d$d) %*% t(d$v), 10))"""
    result = on_device("Rscript", "--vanilla", "-e", code)
    assert result.stdout == "3 2 0 2 0 3 0 0"
    assert_reached_kernels(result.stderr, "dgesdd")


def test_octave():
    code = r"""a = [3 6; 4 8; 0 0]; [q, r] = qr(a); [u, s, v] = svd(a);
residual = norm(q * r - a, 1) + norm(u * s * v' - a, 1);
printf("%g ", r(1, :), s(1) ^ 2, residual < 1e-13, a \ [15; 20; 1])"""
    result = on_device("octave-cli", "--norc", "--no-history", "--eval", code)
    assert result.stdout == "-5 -10 125 1 1 2 "
    assert_reached_kernels(result.stderr, "dgeqrf dorgqr dgesvd dgelsd")


@pytest.mark.parametrize("mode", ["auto", "device"])
def test_scikit_learn(mode, tmp_path):
    """Its own tests of PCA and of linear regression."""
    modules = ["sklearn.decomposition.tests.test_pca", "sklearn.linear_model.tests.test_base"]
    options = ["-q", "--capture=sys", "--assert=plain", "-p", "no:cacheprovider", "--pyargs"]
    command = [FERRYBLAS, "run", "--", python_of("sklearn"), "-m", "pytest", *options, *modules]
    env = ON_DEVICE | {"FERRYBLAS_MODE": mode, "OPENBLAS_NUM_THREADS": 1}
    result = run(*command, env=env, cwd=tmp_path)
    print(result.stdout.splitlines()[-1])
    assert int(re.search(r"(\d+) passed", result.stdout)[1]) > 100
    routines = "dgeqrf dorgqr dgesdd sgesdd dgelsd"
    if mode == "device":
        assert_reached_kernels(result.stderr, routines)
    else:
        assert routines_on("host", result.stderr) >= set(routines.split())

"""Real programs, unchanged, get right answers from kernels."""

import re
import sys
from pathlib import Path

import pytest
from harness import BUILD, ON_DEVICE, SYSTEM_PYTHON, assert_reached_kernels, python_of, run
from native import STAND_IN, SYSTEM
from ways_in import WAYS

HERE = Path(__file__).parent
NUMPY_ROUTINES = " ".join(t + name for t in "sdcz" for name in ["gemm", "syrk", "gemv"]) + " ddot"
PRELOAD = WAYS["preload"]

needs_old_python = pytest.mark.skipif(sys.version_info >= (3, 13), reason="no NumPy 1.26 wheel")


@pytest.fixture(params=WAYS)
def way(request):
    return WAYS[request.param]


@pytest.fixture(
    params=[
        ("preload", "debian"),
        ("libblas", "debian"),
        ("preload", "numpy2"),
        pytest.param(("preload", "numpy1"), marks=needs_old_python),
    ],
    ids="-".join,
)
def python(request):
    way, name = request.param
    return [*WAYS[way], SYSTEM_PYTHON if name == "debian" else python_of(name)]


def test_numpy(python):
    result = run(*python, HERE / "numpy_calls.py", env=ON_DEVICE)
    assert_reached_kernels(result.stderr, NUMPY_ROUTINES)


def test_numpy_by_a_bare_preload_with_no_host_blas():
    env = ON_DEVICE | {"LD_PRELOAD": "libferryblas.so", "FERRYBLAS_HOST_BLAS": "none"}
    env["LD_LIBRARY_PATH"] = BUILD / "lib"
    result = run(SYSTEM_PYTHON, HERE / "numpy_calls.py", env=env)
    assert_reached_kernels(result.stderr, NUMPY_ROUTINES)


def test_numpy_loads_no_driver_for_small_calls(python):
    code = "import sys; exec(open(sys.argv[1]).read()); print(open('/proc/self/maps').read())"
    result = run(*python, "-c", code, HERE / "numpy_calls.py", env={"FERRYBLAS_LOG": "summary"})
    assert "dgemm" in result.stderr
    assert "pocl" not in result.stdout


@pytest.mark.parametrize("name", ["numpy2", pytest.param("numpy1", marks=needs_old_python)])
def test_a_wheel_keeps_its_own_openblas(name):
    code = """import numpy as np
np.ones((9, 8)) @ np.ones((8, 7))
print(open("/proc/self/maps").read())"""
    result = run(*PRELOAD, python_of(name), "-c", code, env={"FERRYBLAS_LOG": "summary"})
    assert "dgemm" in result.stderr
    loaded = set(re.findall(r"([^/]*)/lib[^/]*openblas", result.stdout))
    assert loaded == {"numpy.libs"}


def test_numpy_raises_its_own_errors(python):
    """A bad argument to LAPACK ends as it does without us: where NumPy's xerbla wins, in Python."""
    code = """import numpy as np
from numpy.linalg import lapack_lite
one = np.ones(1)
for call in [
    lambda: np.ones((2, 3)) @ np.ones((2, 3)),
    lambda: np.linalg.inv(np.zeros((2, 2))),
    lambda: lapack_lite.dorgqr(1, 1, 1, one, 0, one, one, 0, 0),
]:
    try:
        call()
    except (ValueError, np.linalg.LinAlgError) as error:
        print(repr(error))"""
    errors = run(*python, "-c", code, env=ON_DEVICE).stdout
    assert errors == run(python[-1], "-c", code).stdout
    assert "Singular matrix" in errors
    assert "DORGQR parameter number" in errors


@pytest.mark.parametrize(
    ("way", "name"), [("preload", "debian"), ("libblas", "debian"), ("preload", "numpy2")]
)
def test_scipy(way, name):
    python = SYSTEM_PYTHON if name == "debian" else python_of(name)
    result = run(*WAYS[way], python, HERE / "scipy_calls.py", env=ON_DEVICE)
    assert_reached_kernels(result.stderr, "zgemm dtrsm dger zdotc idamax")


@pytest.mark.parametrize("mode", ["auto", "device"])
def test_the_launcher_over_our_own_libblas(mode):
    """As after installing the .deb. Neither copy may take the other for the host BLAS."""
    command = [*WAYS["libblas"], *PRELOAD, SYSTEM_PYTHON, HERE / "scipy_calls.py"]
    summary = run(*command, env=ON_DEVICE | {"FERRYBLAS_MODE": mode}).stderr
    route = "host" if mode == "auto" else "device"
    assert re.findall(r"zgemm +(\w+) +(\d+)", summary) == [(route, "1")]


def test_the_reference_lapack_over_our_libblas():
    code = """import numpy as np
a = np.random.default_rng(0).random((150, 150)) + 150 * np.eye(150)
np.testing.assert_allclose(np.linalg.solve(a, a.sum(axis=1)), 1, rtol=1e-12)"""
    env = ON_DEVICE | {"LD_LIBRARY_PATH": f"{STAND_IN.parent}:{SYSTEM / 'lapack'}"}
    assert_reached_kernels(run(SYSTEM_PYTHON, "-c", code, env=env).stderr, "dgemm dtrsm idamax")


def test_gsl(tmp_path):
    run("cc", HERE / "gsl_calls.c", "-o", tmp_path / "gsl", "-lgsl", "-lgslcblas")
    result = run(*PRELOAD, tmp_path / "gsl", env=ON_DEVICE)
    assert result.stdout == "58 64 139 154 5\n"
    assert_reached_kernels(result.stderr, "dgemm dnrm2")


def test_r(way):
    code = """a <- matrix(1:6 + 0, 2); b <- matrix(7:12 + 0, 3)
cat(a %*% b, tcrossprod(a), backsolve(matrix(c(2, 0, 1, 4), 2), matrix(c(4, 8, 7, 12), 2)))"""
    # R puts the system's folders ahead of LD_LIBRARY_PATH.
    env = ON_DEVICE | {"R_LD_LIBRARY_PATH": STAND_IN.parent}
    result = run(*way, "Rscript", "--vanilla", "-e", code, env=env if way != PRELOAD else ON_DEVICE)
    assert result.stdout == "76 100 103 136 35 44 44 56 1 2 2 3"
    assert_reached_kernels(result.stderr, "dgemm dsyrk dtrsm")


def test_octave(way):
    code = """a = [1 2 3; 4 5 6]; b = [7 8; 9 10; 11 12];
printf("%g ", a * b, single(a) * single(b(:, 1)), imag((a + i) * (b - i)))"""
    result = run(*way, "octave-cli", "--norc", "--no-history", "--eval", code, env=ON_DEVICE)
    assert result.stdout == "58 139 64 154 58 139 21 12 24 15 "
    assert_reached_kernels(result.stderr, "dgemm sgemv zgemm")

"""NumPy's and SciPy's own tests of what they ask of a BLAS and of LAPACK."""

import re
import sys

import pytest
from harness import (
    BUILD,
    ON_DEVICE,
    ROOT,
    SYSTEM_PYTHON,
    assert_reached_kernels,
    python_of,
    routines_on,
    run,
)
from ways_in import WAYS

# They expect a product to raise the CPU's floating-point flags. docs/programs.md lists them.
NEED_CPU_FLAGS = ["test_dot_errstate[float64]"]

# The modules of each suite, the tests to take from them, and routines that these must call.
SUITES = {
    "products": (
        "numpy.{core}.tests.test_multiarray numpy.{core}.tests.test_ufunc"
        " numpy.{core}.tests.test_regression",
        "dot or matmul or matvec or vecmat or TestInner or test_arr_mult",
        "dgemm zgemm dsyrk dgemv ddot",
    ),
    "linalg": ("numpy.linalg", "test_", "dgemm zgemm dgemv"),
    "scipy": (
        "scipy.linalg.tests.test_blas scipy.linalg.tests.test_fblas"
        " scipy.linalg.tests.test_cython_blas",
        "test_",
        "dgemm zgemm dgemv ddot dtrsm dspmv",
    ),
}


# Too slow for anything but a whole run.
LONG_SUITES = {"scipy_linalg": ("scipy.linalg", "test_", "dgemm")}

# What the suites must call where the library has LAPACK, which libblas.so.3 has not.
SOLVERS = {
    "linalg": "dgesv zgesv dgetrf dpotrf zpotrf dgeqrf zungqr dgelsd dgesdd zgesdd dsyevd zheevd",
    "scipy_linalg": "dgetrf dgetrs dgesv dgetri dgecon zpotrf zpotrs dpocon dtrtrs dtrtri"
    " dgeqrf dorgqr zunmqr dgels zgelsd dgesdd zgesvd dsyev dsyevr zheevr dsygvd zhegvd",
}


def check(launcher, python, suite, mode, folder, slow):
    modules, selection, routines = (SUITES | LONG_SUITES)[suite]
    has_loops = launcher == WAYS["preload"] and suite in ("products", "linalg")
    if launcher == WAYS["preload"]:
        routines += " " + SOLVERS.get(suite, "")
    version = run(python, "-c", "import numpy; print(numpy.__version__)").stdout
    modules = modules.format(core="core" if version.startswith("1.") else "_core").split()
    if mode == "device":
        selection = " and not ".join([f"({selection})", *NEED_CPU_FLAGS])
    options = ["-q", "--capture=sys", "--assert=plain", "-p", "no:cacheprovider", "-k", selection]
    options += [] if slow else ["-m", "not slow"]
    options += ["-p", "numpy_loops"] if has_loops else []
    command = [*launcher, python, "-m", "pytest", *options, "--pyargs", *modules]
    # OpenBLAS's threads spin for each other, which takes minutes beside other tests.
    env = ON_DEVICE | {"FERRYBLAS_MODE": mode, "OPENBLAS_NUM_THREADS": 1}
    result = run(*command, env=env, cwd=folder)
    print(result.stdout.splitlines()[-1])
    assert int(re.search(r"(\d+) passed", result.stdout)[1]) > 100
    assert not has_loops or "The loops are ours." in result.stdout
    if mode == "device":
        assert_reached_kernels(result.stderr, routines)
    else:
        assert routines_on("host", result.stderr) >= set(routines.split())


every_mode = pytest.mark.parametrize("mode", ["auto", "device"])
every_suite = pytest.mark.parametrize("suite", SUITES)
both_lengths = pytest.mark.parametrize("slow", [False, True], ids=["quick", "whole"])


@both_lengths
@every_mode
@every_suite
@pytest.mark.parametrize("way", WAYS)
def test_debian(way, suite, mode, slow, tmp_path):
    check(WAYS[way], SYSTEM_PYTHON, suite, mode, tmp_path, slow)


@both_lengths
@every_mode
@pytest.mark.parametrize(
    ("name", "suite"),
    [*(("numpy2", suite) for suite in SUITES), ("numpy1", "products"), ("numpy1", "linalg")],
)
def test_wheel(name, suite, mode, slow, tmp_path):
    if name == "numpy1" and sys.version_info >= (3, 13):
        pytest.skip("no NumPy 1.26 wheel")
    check(WAYS["preload"], python_of(name), suite, mode, tmp_path, slow)


@every_mode
@pytest.mark.parametrize("name", ["debian", "numpy2"])
def test_whole_scipy_linalg(name, mode, tmp_path):
    python = SYSTEM_PYTHON if name == "debian" else python_of(name)
    check(WAYS["preload"], python, "scipy_linalg", mode, tmp_path, slow=False)


@pytest.fixture(scope="module")
def built_from_source():
    folder = BUILD / "python/source"
    run("cmake", "--install", BUILD, "--prefix", folder)
    # The modules link the library by name, so those of an earlier run serve.
    if not any(folder.glob("lib/python*/site-packages/scipy-*.dist-info")):
        run(ROOT / "scripts/build-numpy-scipy", "--unoptimized", "--ferryblas", folder, folder)
    return folder / "bin/python"


@every_mode
@every_suite
def test_source_build(built_from_source, suite, mode, tmp_path):
    check([], built_from_source, suite, mode, tmp_path, slow=True)


def test_the_docs_name_each_deselected_test():
    page = (ROOT / "docs/programs.md").read_text()
    assert [name for name in NEED_CPU_FLAGS if name not in page] == []

"""NumPy's and SciPy's own tests of what they ask of a BLAS."""

import re
import sys
from pathlib import Path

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

# They expect an overflow to raise the CPU's flags. docs/programs.md lists them.
NEED_CPU_FLAGS = []

PRODUCTS = "dot or matmul or TestInner or test_arr_mult"


def numpy_tests(python):
    version = run(python, "-c", "import numpy; print(numpy.__version__)").stdout
    core = "core" if version.startswith("1.") else "_core"
    modules = ["numpy.linalg", f"numpy.{core}.tests.test_multiarray"]
    return modules, f"not test_multiarray.py or {PRODUCTS}", "dgemm zgemm dgemv ddot"


def scipy_tests(_):
    modules = [f"scipy.linalg.tests.test_{name}" for name in ["blas", "fblas", "cython_blas"]]
    return modules, "test_", "dgemm zgemm dgemv ddot dtrsm dspmv"


def check(launcher, python, package, mode, folder, slow):
    modules, selection, routines = {"numpy": numpy_tests, "scipy": scipy_tests}[package](python)
    if mode == "device":
        selection = " and not ".join([f"({selection})", *NEED_CPU_FLAGS])
    options = ["-q", "--capture=sys", "--assert=plain", "-p", "no:cacheprovider", "-k", selection]
    options += [] if slow else ["-m", "not slow"]
    command = [*launcher, python, "-m", "pytest", *options, "--pyargs", *modules]
    result = run(*command, env=ON_DEVICE | {"FERRYBLAS_MODE": mode}, cwd=folder)
    print(result.stdout.splitlines()[-1])
    assert int(re.search(r"(\d+) passed", result.stdout)[1]) > 100
    if mode == "device":
        assert_reached_kernels(result.stderr, routines)
    else:
        assert routines_on("host", result.stderr) >= set(routines.split())


every_mode = pytest.mark.parametrize("mode", ["auto", "device"])
both_packages = pytest.mark.parametrize("package", ["numpy", "scipy"])
both_lengths = pytest.mark.parametrize("slow", [False, True], ids=["quick", "whole"])


@both_lengths
@every_mode
@both_packages
@pytest.mark.parametrize("way", WAYS)
def test_debian(way, package, mode, slow, tmp_path):
    check(WAYS[way], SYSTEM_PYTHON, package, mode, tmp_path, slow)


@both_lengths
@every_mode
@pytest.mark.parametrize(
    ("name", "package"), [("numpy2", "numpy"), ("numpy2", "scipy"), ("numpy1", "numpy")]
)
def test_wheel(name, package, mode, slow, tmp_path):
    if name == "numpy1" and sys.version_info >= (3, 13):
        pytest.skip("no NumPy 1.26 wheel")
    check(WAYS["preload"], python_of(name), package, mode, tmp_path, slow)


@pytest.fixture(scope="module")
def built_from_source():
    folder = BUILD / "python/source"
    run("cmake", "--install", BUILD, "--prefix", folder)
    # The modules link the library by name, so those of an earlier run serve.
    if not any(folder.glob("lib/python*/site-packages/scipy-*.dist-info")):
        run(ROOT / "scripts/build-numpy-scipy", "--unoptimized", "--ferryblas", folder, folder)
    return folder / "bin/python"


@every_mode
@both_packages
def test_source_build(built_from_source, package, mode, tmp_path):
    check([], built_from_source, package, mode, tmp_path, slow=True)


def test_the_docs_name_each_deselected_test():
    page = Path(ROOT / "docs/programs.md").read_text()
    assert [name for name in NEED_CPU_FLAGS if name not in page] == []

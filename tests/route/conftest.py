import shutil

import pytest
from harness import SYSTEM_PYTHON, run
from native import OPENBLAS, REFERENCE, SHARED, build, linked_to


def slowed(blas, folder, *options):
    """The settings for a host BLAS that takes a third of a second for dgemm(256)."""
    library = build(folder / "libslow.so", "route/slow_blas.c", *SHARED, *options, *linked_to(blas))
    return {"FERRYBLAS_HOST_BLAS": library, "FERRYBLAS_LOG": "calls"}


@pytest.fixture(scope="module")
def slow_host(tmp_path_factory):
    return slowed(OPENBLAS, tmp_path_factory.mktemp("host"))


@pytest.fixture(scope="module")
def slow_reference(tmp_path_factory):
    return slowed(REFERENCE, tmp_path_factory.mktemp("reference"))


@pytest.fixture(scope="module")
def gpu(tmp_path_factory):
    library = tmp_path_factory.mktemp("gpu") / "libpretend.so"
    build(library, "route/pretend_gpu.c", *SHARED, "-Wl,--no-as-needed", "-lOpenCL")
    return {"LD_PRELOAD": library}


@pytest.fixture
def machine(tmp_path):
    """The environment of a machine whose one platform is PoCL, and where we have never run."""
    vendors = tmp_path / "vendors"
    vendors.mkdir()
    shutil.copy("/etc/OpenCL/vendors/pocl.icd", vendors)
    return {
        "OCL_ICD_VENDORS": vendors,
        "OCL_ICD_FILENAMES": "",
        "FERRYBLAS_DEVICE": "",
        "XDG_CACHE_HOME": tmp_path / "cache",
        "OPENBLAS_NUM_THREADS": 1,
    }


@pytest.fixture
def process(machine):
    """Runs a snippet with client.py's names, in a new process on that machine. Gives its stderr."""

    def start(snippet, status=0, **env):
        code = "from client import *\n" + snippet
        return run(SYSTEM_PYTHON, "-BS", "-c", code, env=machine | env, status=status).stderr

    return start

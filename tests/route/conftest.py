import shutil
from pathlib import Path

import pytest
from harness import SYSTEM_PYTHON, run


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
        env = machine | {"PYTHONPATH": Path(__file__).parent} | env
        code = "from client import *\n" + snippet
        return run(SYSTEM_PYTHON, "-BS", "-c", code, env=env, status=status).stderr

    return start

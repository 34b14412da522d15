"""`ferryblas info`, and what the launcher loads."""

import re
import shutil
from pathlib import Path

import pytest
from harness import FERRYBLAS, run
from native import REFERENCE, SHARED, build, linked_to

DRIVER = "libnvidia-opencl.so.1"


@pytest.fixture
def pocl_only(tmp_path):
    vendors = tmp_path / "vendors"
    vendors.mkdir()
    shutil.copy("/etc/OpenCL/vendors/pocl.icd", vendors)
    return {"OCL_ICD_VENDORS": vendors, "OCL_ICD_FILENAMES": "", "FERRYBLAS_DEVICE": ""}


@pytest.fixture
def container(tmp_path, pocl_only):
    """PoCL is registered. Oclgrind plays NVIDIA's driver, which is only on the library path."""
    (tmp_path / DRIVER).symlink_to(next(Path("/usr/lib").glob("oclgrind/liboclgrind-rt-icd.so")))
    return pocl_only | {"LD_LIBRARY_PATH": tmp_path}


def test_the_launcher_loads_no_driver(container):
    trace = run(FERRYBLAS, "run", "--", "true", env=container | {"LD_DEBUG": "files"}).stderr
    assert "libferryblas.so" in trace
    assert not re.search("file=.*(nvidia|pocl|libOpenCL)", trace)


def test_info_names_the_device_the_kernel_and_the_host_blas(pocl_only):
    info = run(FERRYBLAS, "info", env=pocl_only | {"FERRYBLAS_DEVICE": "0"}).stdout
    assert "Portable Computing Language" in info
    assert re.search(r"^ *\* 0 .*CPU", info, re.MULTILINE)
    assert re.search(r"^Chosen: .*FERRYBLAS_DEVICE", info, re.MULTILINE)
    assert re.search(r"^Host BLAS: .*blas", info, re.MULTILINE)
    assert re.search(r"^ *dgemm +none \(not a GPU\) +portable", info, re.MULTILINE)


def test_info_measures_from_where_a_gpu_wins(pocl_only, tmp_path):
    gpu = build(tmp_path / "libgpu.so", "route/pretend_gpu.c", *SHARED)
    slow = build(tmp_path / "libslow.so", "route/slow_blas.c", *SHARED, *linked_to(REFERENCE))
    env = {"LD_PRELOAD": gpu, "FERRYBLAS_HOST_BLAS": slow, "XDG_CACHE_HOME": tmp_path}
    info = run(FERRYBLAS, "info", env=pocl_only | env).stdout
    assert "Chosen: 0 (the best GPU)" in info
    for routine in "dgemm", "dgetrf", "dpotrf":
        assert re.search(rf"^ *{routine} +n >= [1-9]", info, re.MULTILINE), info


@pytest.mark.parametrize(
    ("name", "value", "share"),
    [("MODE", "host", "none"), ("MODE", "device", "all"), ("HOST_BLAS", "none", "all")],
)
def test_info_obeys_the_settings(pocl_only, name, value, share):
    info = run(FERRYBLAS, "info", env=pocl_only | {f"FERRYBLAS_{name}": value}).stdout
    assert re.search(rf"^ *dgemm +{share} \(.*(mode|host BLAS)", info, re.MULTILINE), info


def test_info_lists_an_unregistered_driver(container):
    info = run(FERRYBLAS, "info", env=container | {"FERRYBLAS_DEVICE": "Portable"}).stdout
    assert "Oclgrind" in info
    assert "Portable Computing Language" in info


def test_info_without_a_platform_says_what_to_install(pocl_only):
    info = run(FERRYBLAS, "info", env=pocl_only | {"OCL_ICD_VENDORS": "absent.icd"}).stdout
    assert "pocl-opencl-icd" in info
    assert re.search(r"^Host BLAS: .*blas", info, re.MULTILINE)

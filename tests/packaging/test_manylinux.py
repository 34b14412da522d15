"""The wheel of scripts/build-wheel, which needs only glibc 2.28 and a driver."""

import platform
import re
import shutil
from pathlib import Path

import pytest
from harness import ROOT, python_of, run
from installed import (
    CLIENT,
    assert_client_uses_kernels,
    assert_complete_and_runs_the_demo,
    assert_enable_works,
    pip_install,
)

TAG = f"manylinux_2_28_{platform.machine()}"
LIBRARIES = ["lib/libferryblas.so", "lib/ferryblas/libblas.so.3", "lib/ferryblas/libwatcher.so"]
PROGRAMS = ["bin/ferryblas", "lib/ferryblas/ferryblas-tools"]


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheelhouse")
    run(ROOT / "scripts/build-wheel", folder)
    (wheel,) = folder.glob(f"ferryblas-*-py3-none-{TAG}.whl")
    return wheel


@pytest.fixture(scope="module")
def prefix(wheel, tmp_path_factory):
    folder = tmp_path_factory.mktemp("install") / "my env"
    pip_install(wheel, folder)
    return folder


@pytest.fixture(autouse=True)
def broken_system_loader(tmp_path, monkeypatch):
    (tmp_path / "libOpenCL.so.1").touch()
    monkeypatch.setenv("LD_LIBRARY_PATH", str(tmp_path))
    for name in ["OCL_ICD_VENDORS", "OCL_ICD_FILENAMES", "OPENCL_VENDOR_PATH"]:
        monkeypatch.delenv(name, raising=False)


def dynamic_entries(file, kind):
    return re.findall(rf"\({kind}\).*\[(.*)\]", run("readelf", "--dynamic", file).stdout)


def test_auditwheel_accepts_it(wheel):
    report = run(python_of("manylinux"), "-m", "auditwheel", "show", wheel).stdout
    minor = re.search(
        r'consistent with the following platform tag: "manylinux_2_(\d+)_', " ".join(report.split())
    )
    assert int(minor[1]) <= 28


@pytest.mark.parametrize("file", [*LIBRARIES, *PROGRAMS])
def test_it_needs_only_the_c_runtime(prefix, file):
    allowed = r"lib(c|m|dl|pthread|rt)\.so|ld-linux"
    if file in PROGRAMS:
        allowed += r"|libgcc_s\.so"
    needed = dynamic_entries(prefix / file, "NEEDED")
    assert "libc.so.6" in needed
    assert [name for name in needed if not re.match(allowed, name)] == []
    assert dynamic_entries(prefix / file, "R(?:UN)?PATH") == []


def test_the_licences_ship(prefix):
    assert "Redistribution" in (prefix / "share/doc/ferryblas/LICENSE.cli11").read_text()


def test_the_demo_runs(prefix):
    assert_complete_and_runs_the_demo(prefix)


@pytest.mark.parametrize("launched", [False, True])
def test_enable_reaches_the_device_without_a_loader(prefix, launched, monkeypatch):
    monkeypatch.delenv("LD_LIBRARY_PATH")  # the system's is there to be taken
    launcher = [prefix / "bin/ferryblas", "run", "--"] if launched else []
    mapped = assert_enable_works(prefix, *launcher)
    assert [file for file in mapped if "libOpenCL" in file.name] == []


@pytest.mark.parametrize("library", LIBRARIES[:2])
def test_a_program_links_to_it(prefix, library, tmp_path):
    library, client = prefix / library, tmp_path / "client"
    flags = [f"-I{prefix}/include/ferryblas", library, f"-Wl,-rpath,{library.parent}"]
    run("cc", CLIENT / "client.c", *flags, "-o", client)
    assert_client_uses_kernels(client)


def test_an_unregistered_nvidia_driver_is_found(prefix, tmp_path):
    """Oclgrind plays the driver, which is only on the library path."""
    driver = next(Path("/usr/lib").glob("oclgrind/liboclgrind-rt-icd.so"))
    (tmp_path / "libnvidia-opencl.so.1").symlink_to(driver)
    (tmp_path / "vendors").mkdir()
    shutil.copy("/etc/OpenCL/vendors/pocl.icd", tmp_path / "vendors")
    env = {"OCL_ICD_VENDORS": tmp_path / "vendors"}
    script = "import ferryblas; print(ferryblas.info())"
    assert "Oclgrind" in run(prefix / "bin/python", "-c", script, env=env).stdout
    assert "Oclgrind" in run(prefix / "bin/ferryblas", "info", env=env).stdout

"""The suites on other drivers, on other cards' limits, and over other hosts."""

import re

import pytest
from harness import BUILD, FERRYBLAS, ROOT, SYSTEM_PYTHON, environment, run
from native import SYSTEM
from posing import POCL, posing_as

ALONE = {"FERRYBLAS_MODE": "device", "FERRYBLAS_HOST_BLAS": "none"}
RUSTICL = POCL | {"OCL_ICD_VENDORS": "rusticl.icd", "LP_CL": 1, "RUSTICL_ENABLE": "llvmpipe"}
RULES = "[table],[rules],[arguments],[scalars]"


def conforms(env, parts=RULES):
    return run(BUILD / "bin/test_conformance", parts, env=env).stdout


def lapack_conforms(env, *options):
    fuzz = [SYSTEM_PYTHON, ROOT / "tests/lapack/fuzz.py", "--sizes", 1, 37, 150]
    return run(*fuzz, *options, env=env).stdout


def from_conda_forge(package):
    prefix = environment("conda", package)
    env = ALONE | POCL | {"OCL_ICD_VENDORS": prefix / "etc/OpenCL/vendors"}
    return env | {"LD_LIBRARY_PATH": prefix / "lib", "POCL_CACHE_DIR": prefix / "cache"}


def test_short_run_on_rusticl():
    report = conforms(ALONE | RUSTICL | {"CONFORMANCE_TYPES": "s"}, "[short]")
    assert re.search(r"Short: [1-9]\d cases; mode device, device llvmpipe", report)


def test_short_rusticl_leaves_subnormals_to_the_host_and_lets_the_process_end():
    env = RUSTICL | {"FERRYBLAS_MODE": "device", "OPENBLAS_NUM_THREADS": 2}
    result = run(BUILD / "bin/device_client", "snrm2", "sdot", env=env, timeout=120)
    assert result.stdout.startswith("5 on host\n14 on llvmpipe")


def test_short_mesa_has_a_device_that_is_passed_over():
    info = run(FERRYBLAS, "info", env=RUSTICL | {"OCL_ICD_VENDORS": "mesa.icd"}).stdout
    assert "passed over: it has OpenCL 1.1" in info


def test_short_run_with_groups_of_one():
    env = ALONE | POCL | {"POCL_MAX_WORK_GROUP_SIZE": 1, "CONFORMANCE_TYPES": "d"}
    assert re.search(r"Short: [1-9]\d cases", conforms(env, "[short]"))
    lapack_conforms(env, "--only", "gesdd", "--types", "d", "--sizes", 5, 9)


def test_long_run_on_rusticl():
    assert "llvmpipe" in run(FERRYBLAS, "check", env=RUSTICL).stdout
    conforms(ALONE | RUSTICL | {"CONFORMANCE_TYPES": "sc"}, "[table]")


@pytest.mark.parametrize(("package", "name"), [("pocl-cpu", "cpu-"), ("intel-opencl-rt", "Intel")])
def test_long_run_on_a_driver_of_conda_forge(package, name):
    env = from_conda_forge(package)
    assert name in run(FERRYBLAS, "check", env=env).stdout
    conforms(env)
    lapack_conforms(env)


@pytest.mark.parametrize(
    ("cards", "types"),
    [
        ("radeon", "sdcz"),
        ("arc", "sc"),
        ("iris", "sc"),
        ("narrow", "dc"),
        ("iris arc rx580", "sd"),
    ],
)
def test_long_run_on_a_posed_card(cards, types):
    env = ALONE | posing_as(cards) | {"CONFORMANCE_TYPES": types}
    run(FERRYBLAS, "check", "--types", types, env=env)
    conforms(env, "[table]")


@pytest.mark.parametrize("items", [1, 2, 8])
def test_long_run_with_small_groups(items):
    """On a current PoCL, since version 3 miscompiles two of the kernels for groups of 2."""
    env = from_conda_forge("pocl-cpu") | {"POCL_MAX_WORK_GROUP_SIZE": items}
    run(FERRYBLAS, "check", env=env)


@pytest.mark.parametrize("host", ["MKL", "BLIS"])
def test_long_run_over_another_host(host):
    path = SYSTEM / "libblis.so.4"
    if host == "MKL":
        path = next(environment("python", "mkl").glob("lib/libmkl_rt.so.*"))
    env = {"FERRYBLAS_MODE": "host", "FERRYBLAS_HOST_BLAS": path}
    assert f"Host BLAS: {path}" in run(FERRYBLAS, "info", env=env | POCL).stdout
    # docs/semantics.md lists these departures.
    departures = '~"Offsets*"' + ('~"nrm2 overflows*"' if host == "BLIS" else "")
    conforms(env, f"[table],[arguments],[scalars],[rules]~[device]{departures}")
    lapack_conforms(env)


def test_long_cross_compilation_for_aarch64(tmp_path):
    options = {
        "CMAKE_SYSTEM_NAME": "Linux",
        "CMAKE_SYSTEM_PROCESSOR": "aarch64",
        "CMAKE_C_COMPILER": "aarch64-linux-gnu-gcc",
        "CMAKE_CXX_COMPILER": "aarch64-linux-gnu-g++",
        "BUILD_TESTING": "OFF",
        "FERRYBLAS_WERROR": "ON",
    }
    run("cmake", "-GNinja", "-S", ROOT, "-B", tmp_path, *(f"-D{k}={v}" for k, v in options.items()))
    run("cmake", "--build", tmp_path, "--target", "ferryblas", "--parallel", 1)
    assert "AArch64" in run("readelf", "-h", tmp_path / "lib/libferryblas.so").stdout

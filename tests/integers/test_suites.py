"""Others' suites and our own, with FERRYBLAS_DOUBLE=integer. The summary proves the integers."""

import re

import pytest
from harness import BUILD, FERRYBLAS, ROOT, SYSTEM_PYTHON, run
from native import REFERENCE
from posing import POCL

INTEGERS = {"FERRYBLAS_DOUBLE": "integer", "FERRYBLAS_MODE": "device", "OPENBLAS_NUM_THREADS": 1}
ALONE = INTEGERS | {"FERRYBLAS_HOST_BLAS": "none", "FERRYBLAS_LOG": "summary"}
KERNELS = ["split", "residue_dots", "combine", "recompute"]


def share_from_integers(log):
    return float(re.search(r"([\d.]+)% of products in double precision were from integers", log)[1])


def conforms(parts, types, least_share=50, **env):
    result = run(
        BUILD / "bin/test_conformance", parts, env=ALONE | {"CONFORMANCE_TYPES": types} | env
    )
    assert share_from_integers(result.stderr) > least_share


def test_one_call_of_each_routine():
    conforms("[short]", "dz")


def test_the_rules_and_the_table_long():
    conforms("[table],[rules]", "dz", least_share=20)  # not where it caps the device's memory


@pytest.mark.parametrize("seconds", [3, pytest.param(150, id="long")])
def test_the_fuzzer(seconds):
    result = run(BUILD / "bin/fuzz_blas", "--only", "dgemm", "--seconds", seconds, env=ALONE)
    assert share_from_integers(result.stderr) > 20  # not where it caps the device's memory
    run(BUILD / "bin/fuzz_blas", "--seed", 3, "--seconds", seconds, env=ALONE)


@pytest.mark.parametrize(
    "testers", ["xblat3d", pytest.param("xblat3z xdcblat3 xzcblat3", id="long")]
)
def test_netlibs_blas_testers(testers):
    script = ROOT / "tests/conformance/netlib_testers.sh"
    run(script, BUILD, REFERENCE.parent, *testers.split(), env=INTEGERS)


@pytest.mark.parametrize(
    "options",
    ["--types d --sizes 9 --suites GE PO QR SEP", pytest.param("--types d z", id="long")],
)
def test_netlibs_lapack_testers(options):
    library = ["--library", BUILD / "lib/libferryblas.so", "--jobs", 1]
    run(SYSTEM_PYTHON, ROOT / "tests/lapack/testers.py", *library, *options.split(), env=INTEGERS)


def test_lapack_over_several_panels():
    routines = ["gesv", "posv", "geqrf", "syevd", "gesdd"]
    fuzz = [ROOT / "tests/lapack/fuzz.py", "--only", *routines, "--types", "d", "--sizes", 270]
    assert share_from_integers(run(SYSTEM_PYTHON, *fuzz, env=ALONE).stderr) == 100


def test_the_reductions_of_ordinary_matrices_pass_the_guard():
    script = """
import numpy as np
a = np.random.default_rng(0).standard_normal((270, 270))
np.linalg.eigvalsh(a), np.linalg.svd(a, compute_uv=False)"""
    log = run(FERRYBLAS, "run", "--", SYSTEM_PYTHON, "-c", script, env=ALONE).stderr
    assert share_from_integers(log) == 100
    assert float(re.search(r"([\d.]+)% of those were computed again", log)[1]) < 2


@pytest.mark.parametrize(
    ("modules", "selection"),
    [
        ("numpy.linalg", "TestSolve or TestInv or TestQR or TestCholesky or TestMultiDot"),
        ("scipy.linalg.tests.test_blas scipy.linalg.tests.test_decomp_cholesky", "test_"),
        pytest.param("numpy.linalg scipy.linalg", "test_", id="long"),
    ],
)
def test_numpys_and_scipys_own_tests(modules, selection, tmp_path):
    options = ["-q", "--capture=sys", "--assert=plain", "-p", "no:cacheprovider", "-m", "not slow"]
    pytest_run = ["-m", "pytest", *options, "-k", selection, "--pyargs", *modules.split()]
    launcher = [FERRYBLAS, "run", "--double", "integer", "--on-error", "throw", "--log", "summary"]
    result = run(*launcher, "--", SYSTEM_PYTHON, *pytest_run, env=INTEGERS, cwd=tmp_path)
    assert share_from_integers(result.stderr) > 50


def test_oclgrind_finds_no_race_or_stray_access():
    """The check that comes before the first use takes every path, and the call has ragged edges."""
    sources = [ROOT / f"src/kernels/{name}.cl" for name in KERNELS]
    case = "cblas_dsyrk layout=R uplo=L n=19 k=21 beta=(0.5,0)"
    command = [ROOT / "tests/conformance/oclgrind.sh", *sources, "--", BUILD / "bin/fuzz_blas"]
    run(*command, "--case", case, env=ALONE | {"FERRYBLAS_DEVICE": ""})


def test_dgemm_on_rusticl_which_has_no_double_precision():
    rusticl = {"OCL_ICD_VENDORS": "rusticl.icd", "LP_CL": 1, "RUSTICL_ENABLE": "llvmpipe"}
    case = "cblas_dgemm layout=R transa=T m=150 n=141 k=37 alpha=(0.7,0) beta=(0.5,0)"
    result = run(BUILD / "bin/fuzz_blas", "--case", case, env=ALONE | POCL | rusticl)
    assert re.search(r"device: llvmpipe", result.stderr)
    assert share_from_integers(result.stderr) == 100

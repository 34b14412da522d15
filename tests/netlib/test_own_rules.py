"""A caller with a BLAS of its own keeps that library's behaviour. Others get Netlib's."""

import pytest
from harness import ON_DEVICE, python_of, routines_on, run
from native import OPENBLAS, PRELOAD, REFERENCE, SHARED, STAND_IN, build, linked_to

WITH_US = {"LD_PRELOAD": PRELOAD}
ONE_THREAD = {"OPENBLAS_NUM_THREADS": 1, "MKL_THREADING_LAYER": "SEQUENTIAL"}


def lines_of(result):
    """Without MKL's complaints, whose wording varies from run to run."""
    return [line for line in result.stdout.splitlines() if "MKL" not in line]


@pytest.fixture(scope="module", params=["OpenBLAS", "MKL"])
def quirks(request, tmp_path_factory):
    library = OPENBLAS
    if request.param == "MKL":
        library = next((python_of("mkl").parents[1] / "lib").glob("libmkl_rt.so.*"))
    program = tmp_path_factory.mktemp("quirks") / "quirks"
    build(program, "netlib/quirks.c", *linked_to(library))
    return program, lines_of(run(program, env=ONE_THREAD))


@pytest.mark.parametrize(
    "settings", [{}, {"FERRYBLAS_LOG": "calls"}, ON_DEVICE], ids=["auto", "logged", "device"]
)
def test_a_program_prints_what_it_does_alone(quirks, settings):
    program, alone = quirks
    result = run(program, env=ONE_THREAD | WITH_US | settings)
    assert lines_of(result) == alone
    if settings == ON_DEVICE:
        assert routines_on("device", result.stderr) == {"idamax", "ddot", "zdotc"}


@pytest.mark.parametrize(
    ("library", "env"),
    [(PRELOAD, {}), (REFERENCE, {"LD_LIBRARY_PATH": STAND_IN.parent})],
    ids=["linked", "standing in"],
)
def test_where_we_are_the_blas_an_openblas_in_the_process_changes_nothing(library, env, tmp_path):
    lapack = OPENBLAS.resolve().with_name("liblapack.so.3")
    program = build(tmp_path / "quirks", "netlib/quirks.c", *linked_to(library), *linked_to(lapack))
    lines = run(program, env=ONE_THREAD | env).stdout.splitlines()
    for call, answer in [("zgemm(cols, conj", "7"), ("dscal(4, 0", "nan"), ("dscal(length", "nan")]:
        assert [line.split(": ")[1].split()[0] for line in lines if call in line] == [answer] * 3


@pytest.fixture(scope="module")
def telling(tmp_path_factory):
    library = tmp_path_factory.mktemp("telling") / "libtelling.so"
    return build(library, "netlib/telling_blas.c", *SHARED, *linked_to(OPENBLAS))


def caller_of(folder, *libraries):
    options = [option for library in libraries for option in linked_to(library)]
    return build(folder / "caller", "netlib/telling_blas.c", "-DCALLER", *options)


@pytest.mark.parametrize("is_linked_to_us", [False, True])
def test_the_host_gets_the_very_call(telling, is_linked_to_us, tmp_path):
    program = caller_of(tmp_path, *[PRELOAD] * is_linked_to_us, telling)
    lines = run(program, "gemm", env=WITH_US | {"FERRYBLAS_MODE": "host"}).stdout.splitlines()
    assert lines[:-1] == [f"cblas_dgemm 101 111 111 {m}" for m in [2] * 3 + [128] * 3]


@pytest.mark.parametrize("is_linked_to_both", [False, True])
def test_a_caller_that_is_linked_to_us_gets_no_batch_of_openblas(
    telling, is_linked_to_both, tmp_path
):
    program = caller_of(tmp_path, PRELOAD, *[telling] * is_linked_to_both)
    env = {"FERRYBLAS_HOST_BLAS": telling}
    assert run(program, "batch", env=env).stdout.endswith("dgemm_\n9 1\n")
    assert run(program, "strided", env=env).stdout == "8 6\n"


def test_its_own_callers_strided_batches_never_reach_the_device(telling, tmp_path):
    run(caller_of(tmp_path, telling), "strided", env=WITH_US | ON_DEVICE, status=3)

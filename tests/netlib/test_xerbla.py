"""A bad argument reaches the handler that the program would have reached without us."""

import re

import pytest
from harness import SYSTEM_PYTHON, run
from native import OPENBLAS, PRELOAD, REFERENCE, SHARED, STAND_IN, build, linked_to

CARRIES_ON = "c is 7, and the next call gives 4\n"
CALL_MODULE = """import ctypes, sys
ctypes.CDLL(sys.argv[1]).main(1, ctypes.byref(ctypes.c_char_p(sys.argv[2].encode())))"""

# What the program is linked to, and how we come between.
WAYS = {
    "linked": (PRELOAD, {}),
    "standing in": (REFERENCE, {"LD_LIBRARY_PATH": STAND_IN.parent}),
    "over the reference": (REFERENCE, {"LD_PRELOAD": PRELOAD}),
    "over our stand-in": (STAND_IN, {"LD_PRELOAD": PRELOAD}),
}
OWN = {"OpenBLAS": (OPENBLAS, {}), "over OpenBLAS": (OPENBLAS, {"LD_PRELOAD": PRELOAD})}


@pytest.fixture
def bad_call(tmp_path):
    """Builds bad_call.c, and gives a function that runs it for one interface."""

    def prepare(way, *macros, as_module=False):
        library, env = (WAYS | OWN)[way]
        options = [f"-D{macro}" for macro in macros] + (SHARED if as_module else ["-rdynamic"])
        built = build(tmp_path / "bad_call", "netlib/bad_call.c", *options, *linked_to(library))
        command = [SYSTEM_PYTHON, "-c", CALL_MODULE, built] if as_module else [built]
        return lambda interface, **options: run(*command, interface, env=env, **options)

    return prepare


@pytest.mark.parametrize("as_module", [False, True], ids=["program", "local module"])
@pytest.mark.parametrize("way", WAYS)
def test_the_callers_own_handlers_win(bad_call, way, as_module):
    call = bad_call(way, "FORTRAN_HANDLER", "CBLAS_HANDLER", as_module=as_module)
    assert call("fortran").stdout == "xerbla_ 'DGEMM ' 3\n" + CARRIES_ON
    assert call("cblas").stdout == "cblas_xerbla 'cblas_dgemm' 4\n" + CARRIES_ON


@pytest.mark.parametrize("as_module", [False, True], ids=["program", "local module"])
@pytest.mark.parametrize("way", WAYS)
def test_a_fortran_handler_alone_hears_of_cblas_calls_too(bad_call, way, as_module):
    call = bad_call(way, "FORTRAN_HANDLER", as_module=as_module)
    assert call("cblas").stdout == "xerbla_ 'DGEMM ' 4\n" + CARRIES_ON


def test_a_handler_may_leave_by_longjmp(bad_call):
    call = bad_call("over OpenBLAS", "FORTRAN_HANDLER", "JUMPS")
    assert call("fortran").stdout == "xerbla_ 'DGEMM ' 3\njumped\n" + CARRIES_ON


@pytest.mark.parametrize("way", ["linked", "standing in", "over our stand-in"])
def test_ours_names_the_argument_and_returns(bad_call, way):
    call = bad_call(way)
    for interface, argument in [("fortran", "3 of dgemm"), ("cblas", "4 of cblas_dgemm")]:
        result = call(interface)
        assert result.stderr == f"ferryblas: argument {argument} is not valid\n"
        assert result.stdout == CARRIES_ON


@pytest.mark.parametrize("as_module", [False, True], ids=["program", "local module"])
@pytest.mark.parametrize("handlers", [[], ["FORTRAN_HANDLER", "CBLAS_HANDLER"]])
def test_openblas_reports_in_its_own_way(bad_call, handlers, as_module):
    for interface in ["fortran", "cblas"]:
        alone, with_us = (
            bad_call(way, *handlers, as_module=as_module)(interface).stdout for way in OWN
        )
        assert with_us == alone
        assert re.search(r"DGEMM.*\n" + CARRIES_ON, with_us)


def test_the_reference_still_ends_the_program(bad_call):
    result = bad_call("over the reference")("cblas", status=255)
    assert result.stderr.startswith("Parameter 4 to routine cblas_dgemm was incorrect")
    assert result.stdout == ""

"""What the exports leave to the caller's own LAPACK, and what they offer a new family."""

import re
import signal
from pathlib import Path

import pytest
from family import routines, stem_for
from harness import BUILD, SYSTEM_PYTHON, run
from native import OPENBLAS, PRELOAD, REFERENCE, SHARED, SYSTEM, build, linked_to

NEWCOMER = BUILD / "lib/liblapack_newcomer.so"


def python(snippet, preload, status=0, **env):
    """Runs it in device mode, with the first of the preloaded libraries as ours."""
    env |= {"LD_PRELOAD": " ".join(map(str, preload)), "CONFORMANCE_SUBJECT": preload[0]}
    env |= {"FERRYBLAS_MODE": "device", "FERRYBLAS_LOG": "calls", "OPENBLAS_NUM_THREADS": 1}
    command = [SYSTEM_PYTHON, "-B", "-c", snippet]
    return run(*command, env=env, status=status, cwd=Path(__file__).parent, timeout=600).stderr


# It finds info by its value, since the routines differ in their number of arguments.
MARKING = """#include <stdarg.h>
#define MARK(name) void name(void* first, ...) { \\
  va_list rest; va_start(rest, first); int* info; \\
  while (*(info = va_arg(rest, int*)) != -99) {} \\
  *info = 77; va_end(rest); }
"""

REFUSED = """
import ctypes, numpy as np
from binding import LIBRARY
int_at = lambda value: ctypes.byref(ctypes.c_int(value))
zeros = np.zeros(99).ctypes
def info_of(name, *arguments):
    info = ctypes.c_int(-99)
    passed = [int_at(each) if isinstance(each, int) else each for each in arguments]
    LIBRARY[name + "_"](*passed, ctypes.byref(info))
    return info.value
for t in "sdcz":
    assert info_of(t + "getrf", 3, 3, zeros, 2, zeros) == {bad_lda}
    assert info_of(t + "potrf", ord("X"), 3, zeros, 3) == {bad_letter}
    assert info_of(t + "trtri", ord("L"), ord("N"), 0, zeros, 1) == {empty}
    assert info_of(t + "getri", 3, zeros, 3, zeros, zeros, -1) == 77
    work = [zeros, 1] * (3 if t in "cz" else 2)
    name = t + ("heevr" if t in "cz" else "syevr")
    assert info_of(name, *b"VAL", 1, zeros, 1, *[zeros] * 8, 1, zeros, *work) == {short_work}
"""


@pytest.fixture(scope="module")
def marking(tmp_path_factory):
    """A LAPACK whose routines all answer with an info of 77, if that reaches them untouched."""
    folder = tmp_path_factory.mktemp("marking")
    names = {t + stem_for(t, names) for t in "sdcz" for names in routines()}
    (folder / "mark.c").write_text(MARKING + "".join(f"MARK({name}_)\n" for name in names))
    return build(folder / "libmarking.so", folder / "mark.c", *SHARED, *linked_to(OPENBLAS))


def test_the_callers_own_lapack_gets_what_we_would_refuse_or_settle(marking):
    snippet = REFUSED.format(bad_lda=77, bad_letter=77, empty=77, short_work=77)
    python(snippet, [PRELOAD, marking])


def test_a_caller_with_no_lapack_of_its_own_gets_netlibs_rules():
    snippet = REFUSED.format(bad_lda=-4, bad_letter=-1, empty=0, short_work=-18)
    python(snippet.replace("== 77", "== 0"), [PRELOAD], FERRYBLAS_HOST_BLAS="none")


INVERT = """
import ctypes, numpy as np
from binding import LIBRARY
n = 150
def at(*values): return [ctypes.byref(ctypes.c_int(value)) for value in values]
@ctypes.CFUNCTYPE(ctypes.c_int, ctypes.POINTER(ctypes.c_double))
def select(x):
    return x[0] > 0.1
a, selected, info = np.diag(np.arange(n) + 0.5), ctypes.c_int(), ctypes.c_int(-99)
work = [np.zeros(n, kind) for kind in (float, float, np.int32, np.int32)]
arrays = [each for array in work for each in (array.ctypes, *at(n))]
LIBRARY.dnew_(*at(*b"abcde"), select, *at(n), a.ctypes, *at(n), ctypes.byref(selected), *arrays,
              ctypes.byref(info))
assert (info.value, selected.value) == (0, 10)
assert [work[0][0], work[1][0], work[3][0]] == [50, 2, 4]
"""


def test_a_driver_may_call_the_hosts_lapack_and_the_callers_function(tmp_path):
    """The first calls us back while the driver holds the device."""
    netlib = SYSTEM / "lapack/liblapack.so.3"
    host = build(tmp_path / "libhost.so", "lapack/newcomer_host.c", *SHARED, *linked_to(netlib))
    log = python(INVERT, [NEWCOMER, host], LD_LIBRARY_PATH=f"{netlib.parent}:{REFERENCE.parent}")
    verdicts = set(re.findall(r"^ferryblas: (d\w+) \S+ (.*\)) \S+ ms$", log, re.M))
    nested = {(name, "host (nested)") for name in ["dgetrf", "dgetrs", "dgemm", "dtrsm"]}
    assert verdicts >= nested | {("dnew", "device (mode)")}
    assert [name for name, verdict in verdicts if verdict.startswith("device")] == ["dnew"]


def test_a_driver_that_needs_a_host_says_so():
    log = python(INVERT, [NEWCOMER], -signal.SIGABRT, FERRYBLAS_HOST_BLAS="none")
    assert "this call needs dgesv of a host LAPACK" in log

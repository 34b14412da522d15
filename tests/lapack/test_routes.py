"""Where a process's LAPACK calls go, and what the log and the counters say of them."""

import re
import signal
from pathlib import Path

import pytest
from harness import FERRYBLAS, SYSTEM_PYTHON, run
from native import OPENBLAS, REFERENCE, SHARED, SYSTEM, build, linked_to

PRELUDE = """
from pathlib import Path
from binding import *
from family import checks, routines, stem_for
CHECKS = checks()
def call(routine, n): CHECKS[routine](Lapack("d"), n)
def driver_is_loaded(): return "libpocl" in Path("/proc/self/maps").read_text()
"""


@pytest.fixture
def machine(tmp_path):
    return {
        "OCL_ICD_VENDORS": "pocl.icd",
        "OCL_ICD_FILENAMES": "",
        "FERRYBLAS_DEVICE": "",
        "FERRYBLAS_LOG": "calls",
        "OPENBLAS_NUM_THREADS": 1,
    }


@pytest.fixture
def process(machine):
    """Runs a snippet in a new process, and gives its log."""

    def start(snippet, status=0, **env):
        command = [SYSTEM_PYTHON, "-B", "-c", PRELUDE + snippet]
        return run(*command, env=machine | env, status=status, cwd=Path(__file__).parent).stderr

    return start


@pytest.fixture(scope="module")
def gpu(tmp_path_factory):
    library = tmp_path_factory.mktemp("gpu") / "libpretend.so"
    build(library, "route/pretend_gpu.c", *SHARED, "-Wl,--no-as-needed", "-lOpenCL")
    return {"LD_PRELOAD": library}


def verdicts(routine, log):
    return re.findall(rf"^ferryblas: {routine} \S+ (.*\)) \S+ ms$", log, re.M)


def test_small_calls_are_counted_and_load_no_driver(process):
    snippet = """
for routine in {stem_for("d", names) for names in routines()}:
    call(routine, 30)
    assert count("d" + routine, "host").calls > 0
LIBRARY.ferryblas_reset_counts()
for _ in range(3): call("getrf", 30)
assert count("dgetrf", "host").calls == 3
assert not driver_is_loaded()"""
    assert process(snippet, FERRYBLAS_LOG="") == ""


def test_the_log_gives_the_shape_and_the_counters_the_operations(process):
    log = process("""
lapack = Lapack("z")
a, b = lapack.random(300, 300), lapack.random(300, 2)
assert lapack("gesv", 300, 2, a, lapack.integers(300), b) == 0
assert count("zgesv", "host").operations == 8 * (300**3 // 3 + 2 * 300 * 301)
assert lapack("getrf", 5, 3, a, lapack.integers(3)) == lapack("getrf", 0, 3, a, None) == 0""")
    assert re.findall(r"^ferryblas: (z.*\)) \S+ ms$", log, re.M) == [
        "zgesv 300x300x2 host (no GPU)",
        "zgetrf 5x3 host (small)",
        "zgetrf - settled (nothing to route)",
    ]


def test_a_query_gets_the_hosts_answer_in_any_mode(process):
    snippet = """
for letter, n in ("d", 500), ("s", 2**24 + 1):
    lapack = Lapack(letter)
    work = np.zeros(1, lapack.dtype)
    assert lapack("getri", n, None, n, None, work, -1, has_work=False) == 0
    assert work[0] == lapack.dtype.type(64 * n)
assert not driver_is_loaded()"""
    process(snippet, FERRYBLAS_MODE="device")


def test_real_calls_move_a_slow_hosts_work_to_the_gpu(process, gpu, tmp_path):
    host = build(tmp_path / "libslow.so", "lapack/slow_lapack.c", *SHARED, *linked_to(OPENBLAS))
    snippet = 'LIBRARY.ferryblas_open_device(b"d")\nfor _ in range(14): call("potrf", 150)'
    log = process(snippet, **gpu, FERRYBLAS_HOST_BLAS=host, XDG_CACHE_HOME=tmp_path)
    routes = verdicts("dpotrf", log)
    assert (routes[0], routes[-1]) == ("host (faster)", "device (faster)")


@pytest.mark.parametrize("on_error", ["throw", "host"])
def test_a_matrix_that_does_not_fit_goes_to_the_host_in_silence(process, on_error):
    snippet = """
lapack = Lapack("d")
for n in 500, 500, 500, 500, 20:
    a = np.eye(n) * 4
    assert lapack("potrf", "L", n, a, declines=n > 20) == 0 and np.all(a.diagonal() == 2)"""
    settings = {"FERRYBLAS_DEVICE_MEMORY": "1M", "FERRYBLAS_ON_ERROR": on_error}
    log = process(snippet, FERRYBLAS_MODE="device", **settings)
    assert verdicts("dpotrf", log) == ["host (device full)"] * 4 + ["device (mode)"]
    assert "warning" not in log


def test_a_matrix_that_fits_nowhere_is_an_error_that_names_the_limit(process):
    settings = {"FERRYBLAS_HOST_BLAS": "none", "FERRYBLAS_DEVICE_MEMORY": "1M"}
    log = process('call("gesv", 500)', -signal.SIGABRT, **settings)
    assert re.search("dgesv_: there is no host LAPACK.*FERRYBLAS_DEVICE_MEMORY, is 1 MiB", log)


def test_a_host_routine_may_call_back(machine):
    """The matrix does not fit, so Netlib's dgesv takes it. Its own calls come back to us."""
    code = """import numpy as np
a = np.random.default_rng(0).random((400, 400)) + 400 * np.eye(400)
np.testing.assert_allclose(np.linalg.solve(a, a.sum(axis=1)), 1, rtol=1e-12)"""
    env = machine | {"LD_LIBRARY_PATH": f"{SYSTEM / 'lapack'}:{REFERENCE.parent}"}
    launcher = [FERRYBLAS, "run", "--mode", "device", "--device-memory", "1M", "--"]
    log = run(*launcher, SYSTEM_PYTHON, "-c", code, env=env).stderr
    assert verdicts("dgesv", log) == verdicts("dgetrf", log) == ["host (device full)"]
    assert set(verdicts("dgemm", log)) == {"device (mode)"}

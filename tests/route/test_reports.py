"""The two logs, and the counters and settings of ferryblas.h."""

import os
import re

import pytest
from harness import FERRYBLAS, SYSTEM_PYTHON, run
from native import OPENBLAS, REFERENCE, SYSTEM, build, linked_to

SET_DEVICE = 'assert blas.ferryblas_set(b"mode", b"device") == 0\n'
ON_ONE_CORE = ["taskset", "-c", min(os.sched_getaffinity(0))]


def test_it_is_silent_by_default(process):
    assert process("ddot(8); dgemm(200)") == ""


def test_each_call_gets_a_line_with_shape_route_reason_and_time(process):
    log = process("dgemm(4); ddot(0)\n" + SET_DEVICE + "ddot(9)", FERRYBLAS_LOG="calls")
    assert re.sub(r"\d+\.\d{3} ms", "TIME", log).splitlines() == [
        "ferryblas: dgemm 4x4x4 host (small) TIME",
        "ferryblas: ddot - settled (nothing to route) TIME",
        "ferryblas: ddot 9 device (mode) TIME",
    ]
    assert float(log.split()[-2]) > 0


def test_the_summary_has_calls_time_and_rate_by_routine_and_route(process):
    snippet = "dgemm(400); dgemm(400); ddot(8); ddot(8); ddot(8)\n" + SET_DEVICE + "ddot(8)"
    title, heading, *lines, owner, last = process(snippet, FERRYBLAS_LOG="summary").splitlines()
    assert re.fullmatch(
        r"ferryblas: summary \(device: (?!not ).+, [1-9]\d* kernel launches\)", title
    )
    assert heading.split()[:5] == ["routine", "route", "calls", "ms", "GFLOP/s"]
    rows = [line.split() for line in lines]
    assert [" ".join(row[:3]) for row in rows] == ["ddot host 3", "ddot device 1", "dgemm host 2"]
    milliseconds, rate = map(float, rows[2][3:5])
    assert 1e6 * milliseconds * rate == pytest.approx(2 * 2 * 400**3, rel=0.01)
    assert [" ".join(row[6:]) for row in rows] == ["- small", "- mode", "- no GPU"]
    ending = r"ferryblas: the run took (\S+) s, of which (\S+) s was outside these calls"
    wall, outside = map(float, re.fullmatch(ending, last).groups())
    assert wall - outside == pytest.approx(sum(float(row[3]) for row in rows) / 1000, abs=0.02)
    assert float(rows[1][5][:-1]) == pytest.approx(float(rows[1][3]) / wall / 10, rel=0.2, abs=0.2)
    assert re.fullmatch(r'  process \d+ "python3": \S+ s on the host, \S+ s on .+', owner)


def test_the_summary_orders_the_reasons_by_time_and_forgets_at_a_reset(process):
    snippet = "ddot(8); blas.ferryblas_reset_counts(); dgemm(2); dgemm(2); dgemm(600)"
    summary = process(snippet, FERRYBLAS_LOG="summary")
    assert re.search(r"dgemm +host +3 .* no GPU \d+%, small \d+%$", summary, re.M)
    assert "ddot" not in summary


def shares(summary):
    return [float(share) for share in re.findall(r"^  \w+ +host .*? (\S+)% ", summary, re.M)]


def assert_within_the_run(summary):
    """The process's own line is an estimate, and is not scaled to the run as the shares are."""
    in_calls, whole = re.search(r"(\S+) s on the host.*the run took (\S+)", summary, re.S).groups()
    assert float(in_calls) <= 1.15 * float(whole) + 0.01, summary


def summary_of_threads(process, host, *series):
    """Each thread has a list of orders, and makes a dgemm of each."""
    snippet = f"""
from threading import Thread
threads = [Thread(target=lambda orders: [*map(dgemm, orders)], args=[each]) for each in {series}]
for thread in threads: thread.start()
for thread in threads: thread.join()"""
    return process(snippet, **host | {"FERRYBLAS_LOG": "summary"})


@pytest.mark.parametrize("orders", [[300], [100] * 20], ids=["large", "small but slow"])
def test_the_shares_of_threads_that_call_together_are_of_the_wall_time(
    process, slow_reference, orders
):
    summary = summary_of_threads(process, slow_reference, *[orders] * 4)
    assert 20 < sum(shares(summary)) <= 100
    assert_within_the_run(summary)


def test_so_are_those_of_small_calls_beside_a_large_one(process, slow_reference):
    summary = summary_of_threads(process, slow_reference, [300], [100] * 20)
    assert 20 < sum(shares(summary)) <= 100


def test_so_are_those_of_processes(machine, slow_reference):
    code = """
import os
from client import *
for _ in range(2): os.fork()
dgemm(300)
with suppress(ChildProcessError):
    while True: os.wait()"""
    env = machine | slow_reference
    launcher = [FERRYBLAS, "run", "--log", "summary", "--"]
    assert 20 < sum(shares(run(*launcher, SYSTEM_PYTHON, "-BSc", code, env=env).stderr)) <= 100


def test_calls_from_before_the_summary_was_asked_for_keep_their_share(process, slow_reference):
    snippet = 'dgemm(300); blas.ferryblas_set(b"log", b"summary"); dgemm(2)'
    assert sum(shares(process(snippet, **slow_reference))) > 20


@pytest.mark.parametrize("on_cores", [[], ON_ONE_CORE], ids=["all cores", "one core"])
def test_millions_of_small_calls_from_threads_are_all_in_the_summary(machine, tmp_path, on_cores):
    program = build(tmp_path / "chatter", "route/chatter.c", "-fopenmp", *linked_to(OPENBLAS))
    command = [*on_cores, FERRYBLAS, "run", "--log", "summary", "--", program]
    summary = run(*command, env=machine).stderr
    assert re.search(r"ddot +host +2000000 ", summary)
    assert 5 < sum(shares(summary)) <= 100
    assert_within_the_run(summary)


def test_nested_calls_count_once_and_modules_with_one_host_share_a_line(machine):
    """Netlib's dgesv calls dgetrf, and that calls dgemm."""
    code = "import numpy as np; np.linalg.solve(np.eye(900) + 1, np.ones(900))"
    env = machine | {"LD_LIBRARY_PATH": f"{SYSTEM / 'lapack'}:{REFERENCE.parent}"}
    summary = run(FERRYBLAS, "run", "--log", "summary", "--", SYSTEM_PYTHON, "-c", code, env=env)
    rows = re.findall(r"^  (\w+) +host +\d+ +(\S+) +(\S+)", summary.stderr, re.M)
    assert {"dgesv", "dgetrf", "dgemm"} <= {name for name, _, _ in rows}
    operations = sum(1e6 * float(milliseconds) * float(rate) for _, milliseconds, rate in rows)
    assert operations == pytest.approx(2 / 3 * 900**3, rel=0.05)
    assert re.search(r"^ferryblas host of \S+ and \d more: ", summary.stderr, re.M)


def test_a_process_that_made_no_call_prints_no_summary(process):
    assert process("", FERRYBLAS_LOG="summary") == ""


def test_counters(process):
    process(f"""
for _ in range(5): ddot(8)
one = ctypes.byref(ctypes.c_int(1))
blas.ddot_(one, filled(1, 1), one, filled(1, 1), one)
ddot(0)
dgemm(200)
assert count(b"ddot", HOST).calls == count(b" DDOT ", HOST).calls == 6
assert count(None, HOST).calls == 7
assert count(b"dgemm", HOST).operations == 2 * 200**3 and count(b"dgemm", HOST).nanoseconds > 0
assert count(b"sgemm", HOST).calls == count(b"nonsense", HOST).calls == 0
assert count(None, DEVICE).calls == blas.ferryblas_kernel_launches() == 0
assert blas.ferryblas_device_name() is None

{SET_DEVICE}
ddot(8)
assert (count(b"ddot", HOST).calls, count(b"ddot", DEVICE).calls) == (6, 1)
assert blas.ferryblas_kernel_launches() > 0 and blas.ferryblas_device_name()

blas.ferryblas_reset_counts()
assert bytes(count(None, HOST)) == bytes(count(None, DEVICE)) == bytes(Counts())
assert blas.ferryblas_kernel_launches() == 0
blas.ferryblas_set(b"mode", None)
ddot(8)
assert (count(None, HOST).calls, count(None, DEVICE).calls) == (1, 0)""")


def test_threads_lose_no_small_call(process):
    process("""
import threading
barrier = threading.Barrier(100)
def work():
    barrier.wait()
    for _ in range(200): ddot(8)
threads = [threading.Thread(target=work) for _ in range(100)]
for thread in threads: thread.start()
for thread in threads: thread.join()
assert count(b"ddot", HOST).calls == 20000""")


def test_settings_from_c(process):
    complaints = process(
        """
assert get(b"mode") == get(b"FERRYBLAS_MODE") == b"host"
assert blas.ferryblas_set(b"Device_Memory", b" 4 MiB") == 0 and get(b"device_memory") == b"4194304"
assert blas.ferryblas_set(b"mode", b"gpu") == -1 and get(b"mode") == b"host"
assert blas.ferryblas_set(b"mode", b"") == 0 and get(b"mode") == b"auto"
assert blas.ferryblas_set(b"colour", b"red") == blas.ferryblas_set(None, None) == -1
assert get(b"colour") is None and get(None) is None
assert blas.ferryblas_get(b"mode", None, 0) == 4
assert blas.ferryblas_open_device(b"x") == -1""",
        FERRYBLAS_MODE="host",
    ).splitlines()
    assert len(complaints) == 4
    assert "auto, device or host" in complaints[0]
    assert "FERRYBLAS_MODE" in complaints[1]


def test_opening_a_device_that_is_not_there_says_why(process):
    snippet = 'assert blas.ferryblas_open_device(b"d") == -1; ddot(8)'
    assert "pocl-opencl-icd" in process(snippet, OCL_ICD_VENDORS="absent.icd")


def test_variables_are_read_as_people_type_them(process):
    snippet = 'assert (get(b"mode"), get(b"host_blas"), get(b"threads")) == (b"host", b"none", b"")'
    env = {"FERRYBLAS_MODE": " Host\r", "FERRYBLAS_HOST_BLAS": "NONE ", "FERRYBLAS_THREADS": " "}
    assert process(snippet, **env) == ""


def test_a_bad_variable_gets_one_line_and_its_default(process):
    log = process('ddot(8); dgemm(200); assert get(b"mode") == b"auto"', FERRYBLAS_MODE="g\npu")
    assert log == (
        'ferryblas: FERRYBLAS_MODE must be auto, device or host, not "g pu"; using the default\n'
    )


def test_a_factorization_that_fails_is_credited_with_no_arithmetic(process):
    process("""
n, info = ctypes.byref(ctypes.c_int(300)), ctypes.c_int()
blas.dpotrf_(b"L", n, filled(300 * 300, -1), n, ctypes.byref(info))
counts = count(b"dpotrf", HOST)
assert (info.value, counts.calls, counts.operations) == (1, 1, 0)""")

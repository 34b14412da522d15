"""The two logs, and the counters and settings of ferryblas.h."""

import re

import pytest

SET_DEVICE = 'assert blas.ferryblas_set(b"mode", b"device") == 0\n'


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
    title, heading, *lines, run, owner = process(snippet, FERRYBLAS_LOG="summary").splitlines()
    assert re.fullmatch(
        r"ferryblas: summary \(device: (?!not ).+, [1-9]\d* kernel launches\)", title
    )
    assert heading.split()[:5] == ["routine", "route", "calls", "ms", "GFLOP/s"]
    rows = [line.split() for line in lines]
    assert [" ".join(row[:3]) for row in rows] == ["ddot host 3", "ddot device 1", "dgemm host 2"]
    milliseconds, rate = map(float, rows[2][3:5])
    assert 1e6 * milliseconds * rate == pytest.approx(2 * 2 * 400**3, rel=0.01)
    assert [" ".join(row[6:]) for row in rows] == ["- small", "- mode", "- cold start"]
    wall = float(re.fullmatch(r"ferryblas: the run took (\S+) s", run)[1])
    assert float(rows[1][5][:-1]) == pytest.approx(float(rows[1][3]) / wall / 10, rel=0.2, abs=0.2)
    assert re.fullmatch(r'  process \d+ "python3": \S+ s on the host, \S+ s on .+', owner)


def test_the_summary_orders_the_reasons_by_time_and_forgets_at_a_reset(process):
    snippet = "ddot(8); blas.ferryblas_reset_counts(); dgemm(2); dgemm(2); dgemm(600)"
    summary = process(snippet, FERRYBLAS_LOG="summary")
    assert re.search(r"dgemm +host +3 .* cold start \d+%, small \d+%$", summary, re.M)
    assert "ddot" not in summary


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

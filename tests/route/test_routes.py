"""Where the calls of whole processes go, with PoCL as their only device."""

import fcntl
import re
import signal

import pytest
from conftest import slowed
from harness import ROOT, run
from native import OPENBLAS, PRELOAD, REFERENCE, SHARED, build, linked_to
from posing import posing_as

NO_PLATFORM = {"OCL_ICD_VENDORS": "absent.icd"}
UNTIL_ON_DEVICE = """
while count(b"dgemm", DEVICE).calls == 0 and count(b"dgemm", HOST).calls < 300: dgemm(256)
"""
UNTIL_LOOKED = """
while not (threads_named("ferryblas open") or driver_is_loaded()): dgemm(256)
wait_for_the_background()
"""
OPEN = 'assert blas.ferryblas_open_device(b"d") == 0\n'


def verdicts(log):
    """Each call's route and reason. Any other line, such as a warning, fails."""
    return [re.fullmatch(r"ferryblas: \w+ \S+ (.*\)) \S+ ms", line)[1] for line in log.splitlines()]


@pytest.mark.parametrize("arguments", [[], ["large"]])
def test_a_call_on_the_host_takes_no_lock_and_allocates_nothing(tmp_path, machine, gpu, arguments):
    program = build(tmp_path / "host_calls", "route/host_calls.c", *linked_to(PRELOAD))
    # OpenBLAS has locks of its own.
    env = machine | gpu | {"FERRYBLAS_HOST_BLAS": REFERENCE}
    at_first, later = run(program, *arguments, env=env).stdout.split()
    assert int(at_first) > 0, "finding the host BLAS allocates, and the program must see that"
    assert int(later) == 0


def test_short_calls_are_seldom_weighed_but_all_counted_and_obey_a_new_setting(
    process, gpu, tmp_path
):
    host = build(tmp_path / "libinstant.so", "route/instant_blas.c", *SHARED, *linked_to(OPENBLAS))
    snippet = """
n = 1 << 17
for _ in range(320): ddot(n)
times_asked = ctypes.c_int.in_dll(ctypes.CDLL(os.environ["FERRYBLAS_HOST_BLAS"]), "times_asked")
assert 10 <= times_asked.value < 40, times_asked
assert (count(b"ddot", HOST).calls, count(b"ddot", HOST).operations) == (320, 320 * 2 * n)
for name, value in (b"log", b"calls"), (b"mode", b"device"):
    for _ in range(2): ddot(n)
    blas.ferryblas_set(name, value)
    ddot(n)
    blas.ferryblas_set(name, None)
assert count(b"ddot", DEVICE).calls == 1"""
    assert verdicts(process(snippet, **gpu, FERRYBLAS_HOST_BLAS=host)) == ["host (cold start)"]


def test_small_calls_load_no_driver(process):
    process("""
for _ in range(2000): ddot(8), dgemm(32)
assert not driver_is_loaded()
assert blas.ferryblas_open_device(b"d") == 0
assert driver_is_loaded()""")


def test_one_large_call_loads_no_driver(process, gpu):
    log = process("dgemm(1024); assert not driver_is_loaded()", **gpu, FERRYBLAS_LOG="calls")
    assert verdicts(log) == ["host (cold start)"]


def test_the_gpu_opens_once_it_pays_and_the_next_process_knows(process, gpu, slow_reference):
    snippet = (
        UNTIL_LOOKED
        + """
assert blas.ferryblas_device_name() and blas.ferryblas_kernel_launches() == 0
for n in 256, 256, 8: dgemm(n)
assert blas.ferryblas_kernel_launches()"""
    )
    *cold, first, second, last = verdicts(process(snippet, **gpu, **slow_reference))
    assert set(cold) == {"host (cold start)"}
    assert [first, second, last] == ["device (faster)"] * 2 + ["host (small)"]

    # Without the cache, a first call is thought to be quick on the host.
    assert verdicts(process("dgemm(512)", **gpu, **slow_reference)) == ["device (faster)"]


def test_savings_that_come_slowly_load_no_driver(process, gpu, slow_reference):
    snippet = """
programs = Path(os.environ["XDG_CACHE_HOME"]) / "ferryblas/programs"
programs.mkdir(parents=True)
(programs / "another").touch()
for _ in range(8): dgemm(104), time.sleep(0.6)
assert count(b"dgemm", HOST).nanoseconds > 0.15e9 and not driver_is_loaded()
for _ in range(12): dgemm(104)
wait_for_the_background()
assert driver_is_loaded()"""
    process(snippet, **gpu, **slow_reference)


def test_kernels_are_compiled_only_once_the_host_has_lost_as_much(process, gpu, slow_reference):
    snippet = """
programs = Path(os.environ["XDG_CACHE_HOME"]) / "ferryblas/programs"
for _ in range(2): dgemm(200)
wait_for_the_background()
assert driver_is_loaded() == programs.exists(), "an empty cache spares us the opening"
before = set(programs.glob("*"))
assert all(entry.name == "another" for entry in before)
while set(programs.glob("*")) == before: dgemm(256), wait_for_the_background()
assert count(b"dgemm", HOST).nanoseconds > 1e9
programs.rename(programs.with_name(str(os.getpid())))
programs.mkdir()
(programs / "another").touch()"""
    for _cache in "empty", "with another program":
        process(snippet, **gpu, **slow_reference)


def test_a_variable_that_the_loader_cuts_short_is_made_whole(process, gpu):
    snippet = """
assert blas.ferryblas_open_device(b"d") == 0
libc = ctypes.CDLL(None)
libc.getenv.restype = c_char_p
assert libc.getenv(b"OCL_ICD_FILENAMES") == b"one.so:two.so"
"""
    process(snippet, **gpu, OCL_ICD_FILENAMES="one.so:two.so")


def test_kernels_are_built_in_the_background_for_the_calls_that_need_them(
    process, gpu, slow_reference
):
    snippet = (
        UNTIL_LOOKED
        + """
built = set(Path(os.environ["XDG_CACHE_HOME"]).glob("*/programs/*"))
dgemm(256)
assert built and built == set(Path(os.environ["XDG_CACHE_HOME"]).glob("*/programs/*"))"""
    )
    assert verdicts(process(snippet, **gpu, **slow_reference))[-1] == "device (faster)"


@pytest.mark.parametrize("pause", [0, 0.02, 0.1, 0.3])
def test_a_process_may_fork_and_exit_while_the_gpu_opens(process, gpu, slow_reference, pause):
    snippet = f"""
while not (threads_named("ferryblas open") or driver_is_loaded()): dgemm(110)
time.sleep({pause})
if os.fork() == 0:
    dgemm(110)
    raise SystemExit(7)
assert os.waitstatus_to_exitcode(os.wait()[1]) == 7
raise SystemExit(3)"""
    log = process(snippet, 3, **gpu, **slow_reference)
    assert verdicts(log)[-1] in ("host (forked child)", "host (cold start)", "host (faster)")


def test_the_more_processes_share_the_gpu_the_more_each_must_gain(
    process, gpu, slow_reference, machine
):
    process(OPEN, **gpu, **slow_reference)
    (seats,) = machine["XDG_CACHE_HOME"].glob("*/seats/*")
    with seats.open("w") as file:
        fcntl.lockf(file, fcntl.LOCK_EX, 7)
        log = process(UNTIL_ON_DEVICE, **gpu, **slow_reference)
    assert verdicts(log)[:2] == ["host (GPU shared)"] * 2
    assert verdicts(log)[-1] == "device (faster)"


def test_the_workers_of_a_short_pool_load_no_driver(process, gpu, slow_reference):
    """Each would open the GPU if it were alone."""
    snippet = """
import multiprocessing
def work():
    dgemm(140)
    together.wait()
    dgemm(200)
    together.wait()
    raise SystemExit(driver_is_loaded() or bool(threads_named("ferryblas open")))
for count, opened in (16, 0), (1, 1):
    forking = multiprocessing.get_context("fork")
    together = forking.Barrier(count)
    workers = [forking.Process(target=work) for _ in range(count)]
    for worker in workers: worker.start()
    for worker in workers: worker.join()
    assert sum(worker.exitcode for worker in workers) == opened"""
    process(OPEN, **gpu, **slow_reference)
    process(snippet, **gpu, **slow_reference)


def test_copy_threads_follow_the_host_blas_and_the_cores_of_the_whole_process(process):
    snippet = f"""
import threading
host = ctypes.CDLL("{OPENBLAS}")
cores = os.sched_getaffinity(0)
dgemm(200)
assert not threads_named("ferryblas copy")
host.openblas_set_num_threads(2)
def pinned():
    os.sched_setaffinity(0, [min(cores)])
    dgemm(200)
thread = threading.Thread(target=pinned)
thread.start(), thread.join()
assert [os.sched_getaffinity(t) for t in threads_named("ferryblas copy")] == [cores]"""
    process(snippet, FERRYBLAS_MODE="device", FERRYBLAS_HOST_BLAS=OPENBLAS)


def test_a_refusal_during_dlopen_is_not_remembered(process, gpu, slow_reference, tmp_path):
    module = build(tmp_path / "module.so", "route/open_on_load.c", *SHARED, *linked_to(PRELOAD))
    snippet = f"""
assert ctypes.c_int.in_dll(ctypes.CDLL("{module}"), "status").value == -1
assert not list(Path(os.environ["XDG_CACHE_HOME"]).glob("*/rates/*"))
{UNTIL_ON_DEVICE}"""
    assert " device (faster)" in process(snippet, **gpu, **slow_reference)


def test_a_gpu_that_was_full_is_tried_again_but_not_at_once(process, gpu, slow_reference):
    snippet = f"""
assert blas.ferryblas_open_device(b"d") == -1
del os.environ["PRETEND_FULL"]
{UNTIL_ON_DEVICE}"""
    log = process(snippet, **gpu, **slow_reference, PRETEND_FULL=1)
    warning, _, calls = log.split("\n", 2)
    assert "the GPU did not open" in warning
    assert verdicts(calls)[:2] == ["host (cold start)"] * 2
    assert verdicts(calls)[-1] == "device (faster)"


def test_another_device_gets_rates_of_its_own(process, gpu, machine):
    snippet = """
for name in b"pthread", b"basic":
    assert blas.ferryblas_set(b"device", name) == blas.ferryblas_open_device(b"d") == 0
    assert blas.ferryblas_device_name().startswith(name)"""
    process(snippet, **gpu, POCL_DEVICES="pthread basic")
    first, second = machine["XDG_CACHE_HOME"].glob("*/rates/*")
    assert first.read_text().split()[:2] != second.read_text().split()[:2]


def test_a_tuned_host_that_stalls_while_it_is_measured_loses_only_to_real_calls(
    process, gpu, tmp_path
):
    host = slowed(OPENBLAS, tmp_path, "-DTHREADS=32")
    snippet = 'blas.ferryblas_open_device(b"d")\nfor _ in range(12): dgemm(128)'
    first = verdicts(process(snippet, **gpu, **host))
    assert (first[0], first[-1]) == ("host (faster)", "device (faster)")

    # Nor does the next process open the device on the strength of that measurement.
    assert verdicts(process("dgemm(384)", **gpu, **host)) == ["host (cold start)"]


def stalling_host(folder, every):
    options = f"-DEVERY={every}", *SHARED, *linked_to(OPENBLAS)
    return build(folder / "libstall.so", "route/stalling_blas.c", *options)


def test_a_host_that_stalls_in_vector_work_opens_no_gpu_but_loses_it_to_an_open_one(
    process, gpu, tmp_path
):
    snippet = """
n = 1 << 17
for _ in range(20): ddot(n)
assert not driver_is_loaded()
blas.ferryblas_set(b"mode", b"device"), dgemm(8), blas.ferryblas_set(b"mode", b"auto")
for _ in range(100):
    if count(b"ddot", DEVICE).calls == 0: ddot(n), wait_for_the_background()
assert count(b"ddot", DEVICE).calls == 1"""
    process(snippet, **gpu, FERRYBLAS_HOST_BLAS=stalling_host(tmp_path, every=1))


def test_a_host_whose_other_calls_are_quick_does_not_hide_its_stalls(process, gpu, tmp_path):
    snippet = """
for _ in range(24): ddot(1 << 17)
assert count(b"ddot", DEVICE).calls > 0"""
    process(OPEN + snippet, **gpu, FERRYBLAS_HOST_BLAS=stalling_host(tmp_path, every=4))


def test_the_summary_estimates_what_the_device_saved(process, gpu, slow_reference):
    env = slow_reference | gpu | {"FERRYBLAS_LOG": "summary"}
    summary = process('blas.ferryblas_open_device(b"d")\nfor _ in range(4): dgemm(256)', **env)
    calls, spent, saved = re.search(
        r"dgemm +device +(\d) +(\S+) +\S+ +\S+ +(\S+)", summary
    ).groups()
    assert 100 < (float(spent) + float(saved)) / int(calls) < 1000  # the host takes 335 ms
    assert "by estimate, the device's calls" in summary


@pytest.mark.parametrize("platform", [{}, NO_PLATFORM])
def test_with_no_gpu_even_a_slow_host_takes_all_and_no_driver_loads(process, slow_host, platform):
    snippet = "for _ in range(4): dgemm(256)\nassert not driver_is_loaded()"
    assert verdicts(process(snippet, **slow_host, **platform)) == ["host (no GPU)"] * 4


def test_a_gpu_without_double_precision_is_not_opened_by_the_next_process(process, slow_host):
    env = slow_host | posing_as("iris")
    assert verdicts(process(UNTIL_LOOKED + "dgemm(256)", **env))[-1] == "host (no GPU)"
    assert verdicts(process("dgemm(256); assert not driver_is_loaded()", **env)) == [
        "host (no GPU)"
    ]


@pytest.mark.parametrize("mode", ["auto", "device"])
def test_another_rounding_mode_keeps_a_call_on_the_host(process, gpu, slow_reference, mode):
    snippet = f"""{OPEN}
n = 128
a, c = filled(n * n, 1 + 2**-52), filled(n * n, 0)
def multiply(): blas.cblas_dgemm(102, 111, 111, n, n, n, c_double(1), a, n, a, n, c_double(0), c, n)
multiply()
nearest = c[0]
libm = ctypes.CDLL("libm.so.6")
upward = {{"x86_64": 0x800, "aarch64": 0x400000}}[os.uname().machine]
assert libm.fesetround(upward) == 0
for _ in range(4): multiply()
assert libm.fesetround(0) == 0
from fractions import Fraction
assert min(c) >= n * Fraction(a[0]) ** 2 and min(c) > nearest
multiply()"""
    first, *upward, last = verdicts(process(snippet, **gpu, **slow_reference, FERRYBLAS_MODE=mode))
    assert upward == ["host (rounding mode)"] * 4
    assert first == last
    assert last.startswith("device")


def test_with_no_host_blas_any_device_takes_all(process):
    snippet = "ddot(8); assert blas.ferryblas_kernel_launches()"
    log = process(snippet, FERRYBLAS_HOST_BLAS="none", FERRYBLAS_LOG="calls")
    assert verdicts(log) == ["device (no host BLAS)"]


def test_host_mode_never_loads_a_driver(process, gpu, slow_host):
    snippet = "for _ in range(4): dgemm(256)\nassert not driver_is_loaded()"
    assert set(verdicts(process(snippet, **gpu, **slow_host, FERRYBLAS_MODE="host"))) == {
        "host (mode)"
    }


@pytest.mark.parametrize("mode", ["auto", "device"])
@pytest.mark.parametrize("on_error", ["throw", "host"])
def test_with_neither_route_the_error_says_what_to_install(process, mode, on_error):
    settings = {"FERRYBLAS_MODE": mode, "FERRYBLAS_ON_ERROR": on_error}
    log = process("ddot(8)", -signal.SIGABRT, FERRYBLAS_HOST_BLAS="none", **settings, **NO_PLATFORM)
    assert re.search(r"ferryblas::Error.*cblas_ddot: .*libopenblas0.*pocl-opencl-icd", log, re.S)


def test_host_mode_with_no_host_blas_names_both_settings(process):
    log = process("ddot(8)", -signal.SIGABRT, FERRYBLAS_HOST_BLAS="none", FERRYBLAS_MODE="host")
    assert re.search("FERRYBLAS_HOST_BLAS.*FERRYBLAS_MODE", log)


@pytest.mark.parametrize("on_error", ["throw", "host"])
def test_with_no_platform_and_no_handler_the_host_finishes_with_one_warning(process, on_error):
    env = NO_PLATFORM | {"FERRYBLAS_MODE": "device", "FERRYBLAS_ON_ERROR": on_error}
    warnings = process("for _ in range(3): ddot(8), dgemm(8)", **env)
    assert re.fullmatch("ferryblas: warning: .*pocl-opencl-icd.*\n", warnings)


@pytest.mark.parametrize("options", [["-O2"], ["-fno-pie", "-no-pie", "-static-libstdc++"]])
def test_a_failure_is_thrown_just_where_a_handler_waits(tmp_path, machine, options):
    program, source = tmp_path / "handlers", ROOT / "tests/route/handlers.cpp"
    run(
        "c++",
        *options,
        "-fopenmp",
        "-I",
        ROOT / "include",
        "-o",
        program,
        source,
        *linked_to(PRELOAD),
    )
    result = run(program, env=machine | NO_PLATFORM | {"FERRYBLAS_MODE": "device"})
    assert result.stdout.splitlines() == 2 * [
        "Error: caught",
        "std::exception: caught",
        "anything: caught",
        "Error beyond another type and a destructor: caught",
        "no handler: finished",
        "another type: finished",
        "noexcept: finished",
        "OpenMP: finished",
        "thread: finished",
    ]
    assert result.stderr.count("warning") == 1


def test_timing_the_host_needs_little_more_stack_than_its_own_call(process, gpu, tmp_path):
    """A slow host is timed after products of 256, as a real one is after those of 3600."""
    snippet = f"""
import client, resource, threading
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
def with_stack(kib, work):
    threading.stack_size(kib << 10)
    thread = threading.Thread(target=work)
    thread.start(), thread.join()
def is_enough_alone(kib):
    if os.fork() == 0:
        client.blas = ctypes.CDLL("{OPENBLAS}")
        with_stack(kib, lambda: dgemm(256))
        os._exit(0)
    return os.wait()[1] == 0
def until_timed():
    while not driver_is_loaded(): dgemm(256)
with_stack(next(filter(is_enough_alone, range(32, 512, 4))) + 8, until_timed)
wait_for_the_background()
(rates,) = Path(os.environ["XDG_CACHE_HOME"]).glob("*/rates/*")"""
    process(snippet, **gpu, **slowed(OPENBLAS, tmp_path), OPENBLAS_NUM_THREADS=2)

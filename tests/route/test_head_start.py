"""A command that gained from the GPU has it opened early on its next run."""

import os
import shutil
from pathlib import Path

import pytest
from harness import SYSTEM_PYTHON, run
from native import PRELOAD, REFERENCE

# Its commands are alike, so STEPS in the environment says what else it does.
SCRIPT = """
from client import *
steps = os.environ.get("STEPS", "")
dgemm(2)
assert not threads_named("ferryblas open"), "the drivers must load after the program's libraries"
if "fork" in steps:
    os.wait() if os.fork() else os._exit(0)
if "hide" in steps:
    os.environ["CUDA_VISIBLE_DEVICES"] = ""
import _bz2
if "other library" in steps:
    import _sqlite3
wait_for_the_background()
print("early" if driver_is_loaded() else "late")
assert blas.ferryblas_kernel_launches() == 0
if "idle" not in steps:
    for _ in range(3): dgemm(256), wait_for_the_background()
"""


@pytest.fixture
def script(tmp_path):
    path = tmp_path / "script.py"
    path.write_text(SCRIPT)
    return path


@pytest.fixture
def start(script, machine, gpu, slow_reference):
    def start_script(*arguments, **env):
        env |= {"PYTHONPATH": Path(__file__).parent, "LD_PRELOAD": f"{gpu['LD_PRELOAD']} {PRELOAD}"}
        return run(SYSTEM_PYTHON, "-BS", script, *arguments, env=machine | slow_reference | env)

    return start_script


def test_the_next_run_finds_the_gpu_open_until_one_has_no_use_for_it(start):
    assert start().stdout == "late\n"
    second = start()
    assert second.stdout == "early\n"
    assert "cold start" not in second.stderr
    assert "dgemm 256x256x256 device" in second.stderr
    assert [start(STEPS="idle").stdout for _ in range(2)] == ["early\n", "late\n"]


def test_only_the_same_command_in_the_same_state_has_it(start, script):
    start()
    for steps in "fork", "hide":
        assert start(STEPS=f"idle {steps}").stdout == "late\n", steps
    for name, value in [
        ("FERRYBLAS_HEAD_START", "off"),
        ("FERRYBLAS_MODE", "host"),
        ("CUDA_VISIBLE_DEVICES", "1"),
    ]:
        assert start(STEPS="idle", **{name: value}).stdout == "late\n", name
    assert start("--gpu=1", STEPS="idle").stdout == "late\n"
    written = script.stat().st_mtime_ns
    script.write_text(SCRIPT + "# edited\n")
    assert start(STEPS="idle").stdout == "late\n"
    os.utime(script, ns=(written, written))
    assert start(STEPS="idle").stdout == "early\n", "all the while, it was there to be had"


@pytest.mark.parametrize("steps", ["fork", "hide", "other library"])
def test_it_is_not_earned_by_a_run_that_did_more_before_it_opened(start, steps):
    assert "device (faster)" in start(STEPS=steps).stderr
    assert start(STEPS="idle").stdout == "late\n"


def test_a_failure_is_reported_only_by_a_call_that_needs_the_gpu(start, machine):
    start()
    shutil.rmtree(machine["XDG_CACHE_HOME"] / "ferryblas/drivers")  # or it would bypass our shim
    failed = start(STEPS="idle", PRETEND_FULL=1)
    assert failed.stdout == "early\n"
    assert "warning" not in failed.stderr
    start()
    shutil.rmtree(machine["XDG_CACHE_HOME"] / "ferryblas/drivers")
    assert "the GPU did not open" in start(PRETEND_FULL=1).stderr


# It makes no call before the opening, and loads a library of its own after that.
IMPORTING_SCRIPT = """
from client import *
def report():
    wait_for_the_background()
    print(int(driver_is_loaded()), end="")
import _lzma
report()
ctypes.CDLL(os.environ["CALLER"])
report()
os.environ["SET_BY_A_PACKAGE"] = "1"
os.environ["FERRYBLAS_LOG"] = "summary"
import _bz2
if "ENDING" in os.environ:
    assert threads_named("ferryblas open")
    if os.environ["ENDING"] == "fork" and os.fork():
        assert os.wait()[1] == 0
    else:
        dgemm(8)
        raise SystemExit
report()
import _sqlite3
report()
assert get(b"FERRYBLAS_LOG") == b"summary"
for _ in range(3): dgemm(256), wait_for_the_background()
"""


@pytest.fixture
def earn_with_driver(start, script, machine):
    """Makes a first run of that script, and then has PoCL go by another name."""

    def earn(driver):
        script.write_text(IMPORTING_SCRIPT)
        assert start(CALLER=REFERENCE).stdout == "0000"
        (note,) = (machine["XDG_CACHE_HOME"] / "ferryblas/drivers").iterdir()
        heading, _, library = note.read_text().rpartition("\n")
        alias = script.with_name(driver)
        alias.symlink_to(library)
        alias.with_name("pocl").symlink_to(Path(library).with_name("pocl"))  # its devices
        note.write_text(f"{heading}\n{alias}")

    return earn


@pytest.mark.parametrize(
    ("driver", "loaded"), [("libnvidia-opencl.so.1", "0011"), ("libother.so", "0000")]
)
def test_a_self_contained_driver_loads_among_the_imports_once_the_variables_are_set(
    start, earn_with_driver, driver, loaded
):
    earn_with_driver(driver)
    for _ in range(2):
        assert start(CALLER=REFERENCE).stdout == loaded
    assert start(CALLER=REFERENCE, FERRYBLAS_HEAD_START="off").stdout == "0000"


@pytest.mark.parametrize("ending", ["exit", "fork"])
def test_a_program_may_exit_or_fork_in_the_middle_of_that(start, earn_with_driver, ending):
    earn_with_driver("libnvidia-opencl.so.1")
    assert "warning" not in start(CALLER=REFERENCE, ENDING=ending).stderr

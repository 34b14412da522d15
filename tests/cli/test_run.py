"""`ferryblas run`: what the command is given, and what comes back from it."""

import os
import pty
import re
import shutil
import signal
import subprocess

import pytest
from harness import BUILD, FERRYBLAS, ON_DEVICE, SYSTEM_PYTHON, assert_reached_kernels, run
from native import PRELOAD

LIBRARY = str(PRELOAD.resolve())
PRODUCT = "import numpy as np; assert (np.ones((9, 8)) @ np.ones((8, 7)) == 8).all()"
NO_CALL = "made no BLAS call"


@pytest.fixture(params=[[], ["--log", "summary"]], ids=["replaced", "watched"])
def launcher(request):
    """With the summary on, the launcher stays as the command's parent."""
    return [FERRYBLAS, "run", *request.param, "--"]


def seen_by_command(name, *flags, env=None):
    return run(FERRYBLAS, "run", *flags, "--", "printenv", name, env=env).stdout[:-1]


def start_python(launcher, code, **options):
    """Returns once `code` has printed a line."""
    command = [*launcher, SYSTEM_PYTHON, "-uc", f"import os, signal, sys, time\n{code}"]
    process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **options)
    assert process.stdout.readline()
    return process


def test_arguments_arrive_untouched(launcher):
    words = [
        "",
        " ",
        "a b",
        "--",
        "--mode",
        "-h",
        "[a,b]",
        "++",
        "%%",
        "info",
        "$HOME",
        "'\"\n",
        "é",
    ]
    assert run(*launcher, "printf", r"%s\0", *words).stdout.split("\0")[:-1] == words


def test_input_and_output_are_the_commands(launcher):
    assert run(*launcher, "cat", input="through\n").stdout == "through\n"


def test_no_descriptor_is_left_open(launcher):
    command = ["ls", "/proc/self/fd"]
    assert run(*launcher, *command).stdout == run(*command).stdout


@pytest.mark.parametrize("status", [0, 1, 42, 255])
def test_exit_status_comes_back(launcher, status):
    run(*launcher, "sh", "-c", f"exit {status}", status=status)


@pytest.mark.parametrize("fatal", [signal.SIGTERM, signal.SIGKILL, signal.SIGPIPE, signal.SIGINT])
def test_death_by_signal_comes_back(launcher, fatal):
    run(*launcher, "sh", "-c", f"kill -{fatal.value} $$", status=-fatal)


@pytest.mark.parametrize("sent", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGUSR1])
def test_signals_reach_the_command(launcher, sent):
    code = f"signal.signal({sent.value}, lambda n, _: os._exit(n)); print(); time.sleep(60)"
    with start_python(launcher, code) as process:
        process.send_signal(sent)
        assert process.wait() == sent


def test_killing_the_launcher_kills_the_command(launcher):
    with start_python(launcher, "print(); time.sleep(60); print('survived')") as process:
        process.kill()
        assert process.stdout.read() == ""


def test_ctrl_c_arrives_once(launcher):
    keyboard, terminal = pty.openpty()
    code = """signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT]); print()
signal.sigwait([signal.SIGINT]); print(signal.sigtimedwait([signal.SIGINT], 0.3))"""
    with start_python(["setsid", "--ctty", *launcher], code, stdin=terminal) as process:
        os.write(keyboard, b"\x03")
        assert process.stdout.read() == "None\n"
        assert process.wait() == 0


def test_a_hang_up_reaches_the_command(launcher):
    keyboard, terminal = pty.openpty()
    code = "print(); time.sleep(60)"
    with start_python(["setsid", "--ctty", *launcher], code, stdin=terminal) as process:
        os.close(keyboard)
        assert process.wait(timeout=30) == -signal.SIGHUP


def test_ignored_and_blocked_signals_are_inherited(launcher):
    def prepare():
        signal.signal(signal.SIGHUP, signal.SIG_IGN)
        signal.signal(signal.SIGCHLD, signal.SIG_IGN)
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR2])

    command = ["grep", "^Sig[BI]", "/proc/self/status"]
    alone = run(*command, preexec_fn=prepare).stdout
    assert run(*launcher, *command, preexec_fn=prepare).stdout == alone


def test_a_command_that_cannot_start_is_named(launcher, tmp_path):
    for command, status in [("no-such-command", 127), (tmp_path, 126)]:
        message = run(*launcher, command, status=status).stderr
        assert f"cannot run {command}" in message
        assert NO_CALL not in message


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([], "subcommand is required"),
        (["inf"], "not expected: inf"),
        (["--", "true"], "subcommand is required"),
        (["run"], "-- COMMAND"),
        (["run", "--"], "-- COMMAND"),
        (["run", "true"], "'true' is not an option"),
        (["run", "--fast", "--", "true"], "'--fast' is not an option"),
        (["run", "--mode", "gpu", "--", "true"], "auto, device or host"),
        (["run", "--device-memory", "lots", "--", "true"], "such as 4M"),
        (["run", "--threads", "0", "--", "true"], "at least 1"),
        (["info", "--bogus"], "--bogus"),
    ],
)
def test_a_bad_command_line_says_what_is_accepted(words, message):
    assert message in run(FERRYBLAS, *words, status=125).stderr


@pytest.mark.parametrize(
    ("flag", "value"),
    [
        ("mode", " Device "),
        ("device", "NVIDIA H100"),
        ("host-blas", "none"),
        ("host-blas", "libopenblas.so.0"),
        ("device-memory", "4 MiB"),
        ("threads", "3"),
        ("on-error", "throw"),
        ("log", "calls"),
    ],
)
def test_a_flag_overrides_its_variable(flag, value):
    name = "FERRYBLAS_" + flag.upper().replace("-", "_")
    assert seen_by_command(name, f"--{flag}", value, env={name: "host"}) == value


def test_a_relative_host_blas_survives_a_change_of_folder():
    path = seen_by_command("FERRYBLAS_HOST_BLAS", "--host-blas", "lib/blas.so")
    assert path == os.path.realpath("lib/blas.so")


@pytest.mark.parametrize(("given", "seen"), [("", "host"), (" ", "host"), ("throw", "throw")])
def test_errors_go_to_the_host_unless_told_otherwise(given, seen):
    assert seen_by_command("FERRYBLAS_ON_ERROR", env={"FERRYBLAS_ON_ERROR": given}) == seen


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("", LIBRARY),
        ("libm.so.6 libdl.so.2:", f"{LIBRARY}:libm.so.6:libdl.so.2"),
        (f"libm.so.6:{LIBRARY}", f"{LIBRARY}:libm.so.6"),
        ("/absent/libasan.so.8", f"/absent/libasan.so.8:{LIBRARY}"),
    ],
)
def test_other_preloads_stay(before, after):
    if set(LIBRARY) & set(" :$"):
        pytest.skip("the library is preloaded by another name")
    assert seen_by_command("LD_PRELOAD", env={"LD_PRELOAD": before}) == after


@pytest.mark.parametrize("name", ["two words", "a:b", "$LIB"])
def test_it_works_from_a_folder_that_preload_cannot_name(tmp_path, name):
    for file in ["bin/ferryblas", "lib/libferryblas.so"]:
        (tmp_path / name / file).parent.mkdir(parents=True)
        shutil.copy(BUILD / file, tmp_path / name / file)
    link = tmp_path / "link"
    link.symlink_to(tmp_path / name / "bin/ferryblas")
    result = run(link, "run", "--", SYSTEM_PYTHON, "-c", PRODUCT, env=ON_DEVICE)
    assert_reached_kernels(result.stderr, "dgemm")


@pytest.mark.parametrize("command", [["true"], ["ls"], ["sh", "-c", "exit"]])
def test_the_summary_says_when_there_was_no_call(command):
    result = run(FERRYBLAS, "run", "--", *command, env={"FERRYBLAS_LOG": " Summary"})
    assert result.stderr.count(NO_CALL) == 1
    assert run(FERRYBLAS, "run", "--", *command).stderr == ""


def test_the_summary_leaves_no_file_and_needs_no_folder(tmp_path):
    watched = [FERRYBLAS, "run", "--log", "summary", "--"]
    assert "ferryblas" in run(*watched, "ls", tmp_path, env={"TMPDIR": tmp_path}).stdout
    assert not any(tmp_path.iterdir())
    run(*watched, "sh", "-c", "exit 3", env={"TMPDIR": tmp_path / "absent"}, status=3)


def test_a_call_by_a_child_of_the_command_counts():
    script = ["sh", "-c", '"$0" -c "$1"; true', SYSTEM_PYTHON, PRODUCT]
    summary = run(FERRYBLAS, "run", "--log", "summary", "--", *script).stderr
    assert "dgemm" in summary
    assert NO_CALL not in summary


def test_one_summary_labels_all_the_processes_however_they_end():
    code = f"""import os, signal
{PRODUCT}
for end in [exit, os._exit, lambda _: os.kill(os.getpid(), signal.SIGKILL)]:
    if os.fork() == 0:
        {PRODUCT}
        print(os.getpid(), flush=True)
        end(0)
    os.wait()
print(os.getpid())"""
    result = run(FERRYBLAS, "run", "--log", "summary", "--", SYSTEM_PYTHON, "-c", code)
    assert re.findall(r"dgemm +(\w+) +(\d+)", result.stderr) == [("host", "4")]
    labels = re.findall(r'^  process (\d+) "python3"', result.stderr, re.M)
    assert sorted(labels) == sorted(result.stdout.split())
    hosts = re.findall("^ferryblas host of .*", result.stderr, re.M)
    assert len(hosts) == len(set(hosts)) > 0


def test_a_process_that_outlives_the_launcher_reports_for_itself():
    code = f"""import os, time
if os.fork() == 0:
    {PRODUCT}
    while os.path.exists(os.environ["FERRYBLAS_WITNESS_"]): time.sleep(0.01)
    {PRODUCT}"""
    summary = run(FERRYBLAS, "run", "--log", "summary", "--", SYSTEM_PYTHON, "-c", code).stderr
    assert re.findall(r"dgemm +(\w+) +(\d+)", summary)[-1] == ("host", "2")


@pytest.mark.parametrize("log", ["summary", "calls", "silent"])
def test_a_call_under_an_inner_launcher_counts(log):
    nested = [FERRYBLAS, "run", "--log", "summary", "--", FERRYBLAS, "run", "--log", log, "--"]
    report = run(*nested, SYSTEM_PYTHON, "-c", PRODUCT).stderr
    assert ("dgemm" in report) == (log != "silent")
    assert NO_CALL not in report
    assert (NO_CALL in run(*nested, "true").stderr) == (log != "silent")


def test_it_needs_no_icd_loader(tmp_path):
    (tmp_path / "libOpenCL.so.1").touch()  # hides the real one
    env = {"LD_LIBRARY_PATH": tmp_path, "FERRYBLAS_MODE": "device"}
    assert (
        "14 on" in run(FERRYBLAS, "run", "--", BUILD / "bin/device_client", "ddot", env=env).stdout
    )


@pytest.mark.parametrize(
    ("decided", "blocktime"),
    [({}, "2"), ({"OMP_WAIT_POLICY": "active"}, ""), ({"KMP_LIBRARY": "turnaround"}, "")],
)
def test_the_users_wait_policy_is_not_overridden(decided, blocktime):
    unset = dict.fromkeys(["KMP_BLOCKTIME", "KMP_LIBRARY", "OMP_WAIT_POLICY"], "")
    assert seen_by_command("KMP_BLOCKTIME", env=unset | decided) == blocktime


def test_idle_host_threads_spin_briefly_unless_the_user_has_said_or_the_gpu_is_off():
    name = "OPENBLAS_THREAD_TIMEOUT"
    assert seen_by_command(name, env={name: ""}) == "22"
    assert seen_by_command(name, env={name: "30"}) == "30"
    assert seen_by_command(name, env={name: "", "FERRYBLAS_MODE": " Host"}) == ""

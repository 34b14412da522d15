"""`ferryblas tune`, and the profile that it leaves for the library."""

import os
import pty
import re
import signal
import subprocess

import pytest
from harness import BUILD, FERRYBLAS, run


@pytest.fixture(scope="module")
def tuned(tmp_path_factory):
    """The report and the profile of a run whose first two candidates are bad."""
    home = tmp_path_factory.mktemp("home")
    env = {
        "XDG_CONFIG_HOME": home,
        "XDG_CACHE_HOME": home / "cache",
        "LD_PRELOAD": BUILD / "lib/libbad_compiler.so",
    }
    result = run(FERRYBLAS, "tune", "--seconds", 1, env=env)
    (profile,) = home.glob("ferryblas/*.profile")
    return result.stdout, profile


@pytest.fixture
def profile(tuned, tmp_path, monkeypatch):
    """A copy of that profile, where the library will look."""
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    copy = tmp_path / "ferryblas" / tuned[1].name
    copy.parent.mkdir(mode=0o700)
    copy.touch(mode=0o600)
    copy.write_text(tuned[1].read_text())
    return copy


def sgemm_kernel():
    """The kernel that the preloaded library would use, and what it says on the way."""
    result = run(FERRYBLAS, "info")
    return re.search(r"sgemm .* ((?:portable|tensor).*)", result.stdout)[1], result.stderr


def test_bad_candidates_are_passed_over(tuned):
    report, profile = tuned
    assert "1 did not build or run and 1 gave wrong results" in report
    assert re.search(r"^single, portable kernel +0\.0 +[1-9]", report, re.MULTILINE)
    assert f"Saved {profile}" in report
    assert "\nversion = 2\n" in profile.read_text()


def test_the_library_obeys_the_profile(profile):
    text = profile.read_text()
    shape = {"tensor": 0, "width": 4, "vectors": 1, "columns": 2, "group_m": 2, "group_n": 1}
    for name, value in (shape | {"staged": 0}).items():
        text = re.sub(rf"single\.{name} = \d+", f"single.{name} = {value}", text)
    profile.write_text(text)
    assert sgemm_kernel() == ("portable, tiles of 8 x 2", "")


def test_a_damaged_profile_gets_a_message_and_the_defaults(profile):
    profile.write_text(profile.read_text().replace("single.step =", "single.step"))
    kernel, message = sgemm_kernel()
    assert message.count(f"{profile} is ignored: line 9 is not") == 1
    profile.unlink()
    assert sgemm_kernel() == (kernel, "")


def test_a_huge_profile_is_refused_unread(profile):
    os.truncate(profile, 1 << 40)
    assert f"{profile} is ignored: it is larger than 1 MiB" in sgemm_kernel()[1]


def test_an_interrupted_run_keeps_the_former_profile(profile):
    former = profile.read_text() + "# mine\n"
    profile.write_text(former)
    screen, terminal = pty.openpty()
    with subprocess.Popen(
        [FERRYBLAS, "tune"],
        stdout=terminal,
        stderr=terminal,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as tuner:
        os.close(terminal)
        shown = b""
        while not re.search(rb"\[[# ]{40}\] \d+ s, 1 trials", shown):
            shown += os.read(screen, 1024)
        tuner.send_signal(signal.SIGINT)
    assert tuner.returncode == -signal.SIGINT
    assert profile.read_text() == former
    assert list(profile.parent.iterdir()) == [profile]


@pytest.mark.parametrize("seconds", ["0", "-5", "soon"])
def test_a_bad_budget_is_refused(seconds):
    assert "--seconds" in run(FERRYBLAS, "tune", "--seconds", seconds, status=125).stderr

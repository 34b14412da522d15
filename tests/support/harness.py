"""Running real programs, and reading from the library's summary where their calls went."""

import os
import re
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("BUILD_FOLDER", ROOT / "build"))
FERRYBLAS = BUILD / "bin/ferryblas"
SYSTEM_PYTHON = Path("/usr/bin/python3")

# A failure of the device must fail the test, and not be made good by the host.
ON_DEVICE = {"FERRYBLAS_MODE": "device", "FERRYBLAS_ON_ERROR": "throw", "FERRYBLAS_LOG": "summary"}


def run(*command, env=None, status=0, **options):
    """Runs the command with `env` added to the environment, and checks its exit status."""
    result = subprocess.run(
        list(map(str, command)),
        env=os.environ | {name: str(value) for name, value in (env or {}).items()},
        capture_output=True,
        text=True,
        **options,
    )
    assert result.returncode == status, result.stdout[-8000:] + result.stderr[-8000:]
    return result


def environment(kind, name):
    """The folder that python_environment or conda_environment of scripts/common.sh fills."""
    script = f'source "$1" && {kind}_environment "$2"'
    return Path(run("bash", "-c", script, "bash", ROOT / "scripts/common.sh", name).stdout.strip())


def python_of(name):
    """The interpreter that has scripts/requirements/<name>.txt installed."""
    return environment("python", name) / "bin/python"


def routines_on(route, summary):
    return set(re.findall(rf"^(?:ferryblas:)? *(\w+) +{route} +[1-9]", summary, re.MULTILINE))


def assert_reached_kernels(summary, routines):
    """The routines, a string of names, ran on the device, and nothing ran on the host."""
    assert re.search(r" [1-9]\d* kernel launches", summary), summary
    assert routines_on("device", summary) >= set(routines.split()), summary
    assert not routines_on("host", summary), summary

"""`pip install`, of a wheel and of a git URL."""

import shutil

import pytest
from harness import ROOT, SYSTEM_PYTHON, assert_reached_kernels, python_of, run
from installed import assert_complete_and_runs_the_demo


@pytest.fixture
def git_url(tmp_path):
    """A repository that holds the working tree, committed or not."""
    clone = tmp_path / "clone"
    names = run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT)
    for name in names.stdout.split("\0"):
        if (ROOT / name).is_file():
            (clone / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, clone / name)
    author = ["-c", "user.name=test", "-c", "user.email=test@invalid", "-c", "commit.gpgsign=false"]
    for words in [["init"], ["add", "."], [*author, "commit", "-m", "Snapshot"]]:
        run("git", *words, cwd=clone)
    return f"git+{clone.as_uri()}"


def assert_enable_works(folder):
    script = """import numpy, ferryblas
ferryblas.enable(mode="device")
a = numpy.full((8, 8), 2.0)
assert (a @ a.copy() == 32).all()
print(ferryblas.summary())"""
    env = {"PYTHONPATH": next(python_of("numpy2").parents[1].glob("lib/*/site-packages"))}
    summary = run(folder / "bin/python", "-Bc", script, env=env, cwd=folder).stdout
    assert_reached_kernels(summary, "dgemm")


def check_install(requirement, folder):
    run(SYSTEM_PYTHON, "-m", "venv", folder)
    run(folder / "bin/pip", "install", "--no-cache-dir", requirement)
    assert_complete_and_runs_the_demo(folder)
    assert_enable_works(folder)
    run(folder / "bin/pip", "uninstall", "--yes", "ferryblas")
    assert not [file for file in folder.rglob("*ferryblas*") if file.is_file()]


def test_a_built_wheel(tmp_path):
    pip = [python_of("wheel"), "-m", "pip"]
    run(*pip, "wheel", "--no-build-isolation", "--wheel-dir", tmp_path, ROOT)
    check_install(next(tmp_path.glob("ferryblas-*-py3-none-linux_*.whl")), tmp_path / "my env")


def test_straight_from_git(git_url, tmp_path):
    check_install(git_url, tmp_path / "env")

"""`pip install`, of a wheel and of a git URL."""

import os
import shlex
import shutil

import pytest
from harness import ROOT, python_of, run
from installed import assert_complete_and_runs_the_demo, assert_enable_works, pip_install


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


def check_install(requirement, folder, env=None):
    pip_install(requirement, folder, env)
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


def test_from_git_with_cached_objects(git_url, tmp_path):
    """pip's clone has a new path each time, so a compiler cache is shown the checkout's sources."""
    cache = os.environ.get("CMAKE_CXX_COMPILER_LAUNCHER", "")
    launcher = tmp_path / "launcher"
    launcher.write_text(f"""#!/bin/bash
clone=${{PWD%/*}} checkout={shlex.quote(str(ROOT))}
for folder in src include; do set -- "${{@/"$clone/$folder"/"$checkout/$folder"}}"; done
exec {cache} "$@"
""")
    launcher.chmod(0o755)
    env = {"CMAKE_CXX_COMPILER_LAUNCHER": launcher, "SKBUILD_BUILD_DIR": "build"}
    check_install(git_url, tmp_path / "env", env)

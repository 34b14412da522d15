"""The .deb. Neither test changes this machine's packages or its choice of BLAS."""

import os
from pathlib import Path

import pytest
from harness import BUILD, ON_DEVICE, ROOT, SYSTEM_PYTHON, assert_reached_kernels, run
from installed import assert_complete_and_runs_the_demo
from native import MULTIARCH, SYSTEM

GROUP = f"libblas.so.3-{MULTIARCH}"
LINK = SYSTEM / "libblas.so.3"
OURS = "/usr/lib/ferryblas/libblas.so.3"


@pytest.fixture(scope="module")
def package(tmp_path_factory):
    folder = tmp_path_factory.mktemp("deb")
    run("cpack", "-B", folder, cwd=BUILD)
    return next(folder.glob("ferryblas_*.deb"))


def test_it_depends_on_a_host_blas_and_on_no_loader(package):
    depends = run("dpkg-deb", "--field", package, "Depends").stdout
    assert "libopencl1" not in depends
    assert "libopenblas0" in depends


def test_in_a_scratch_root(package, tmp_path):
    former = SYSTEM / "openblas/libblas.so.3"
    for folder in [former.parent.relative_to("/"), "var/lib/dpkg", "var/log", "etc/alternatives"]:
        (tmp_path / folder).mkdir(parents=True)
    (tmp_path / former.relative_to("/")).touch()
    run("update-alternatives", "--root", tmp_path, "--install", LINK, GROUP, former, 100)
    selected = tmp_path / "etc/alternatives" / GROUP

    def dpkg(*words):
        scratch = [f"--root={tmp_path}", f"--log={tmp_path}/log"]
        force = "--force-not-root,script-chrootless,depends,bad-path"
        run("dpkg", *scratch, force, *words)

    dpkg("--install", package)
    assert selected.readlink() == Path(OURS)
    assert_complete_and_runs_the_demo(tmp_path / "usr")
    dpkg("--remove", "ferryblas")
    assert selected.readlink() == former

    # An upgrade keeps the administrator's choice.
    dpkg("--install", package)
    run("update-alternatives", "--root", tmp_path, "--set", GROUP, former)
    dpkg("--install", package)
    assert selected.readlink() == former


def test_on_an_overlay_of_this_system(package, tmp_path):
    """As root, in a mount namespace whose /usr, /etc and /var take the changes."""
    script = """for top in usr etc var; do
  mkdir "$top" "$top.work"
  mount -t overlay overlay -o "lowerdir=/$top,upperdir=$PWD/$top,workdir=$PWD/$top.work" "/$top"
done
readlink -f "$LINK"
dpkg --install "$PACKAGE" >&2
readlink -f "$LINK"
"$PYTHON" "$PROGRAMS/numpy_calls.py"
"$PYTHON" "$PROGRAMS/scipy_calls.py"
"$PYTHON" -c 'import numpy as np; print(np.linalg.solve([[2, 1], [1, 3]], [4, 7]))'
dpkg --remove ferryblas >&2
readlink -f "$LINK"
rm -r ./*.work usr etc var"""
    names = {"LINK": LINK, "PACKAGE": package, "PYTHON": SYSTEM_PYTHON}
    env = ON_DEVICE | names | {"PROGRAMS": ROOT / "tests/programs"}
    as_root = [] if os.geteuid() == 0 else ["sudo"]
    settings = [f"{name}={value}" for name, value in env.items()]
    result = run(
        *as_root, "unshare", "--mount", "env", *settings, "sh", "-ec", script, cwd=tmp_path
    )
    before, during, solution, after = result.stdout.splitlines()
    assert (during, solution, after) == (OURS, "[1. 2.]", before)
    assert_reached_kernels(result.stderr, "dgemm dsyrk zgemm dtrsm")

"""What must hold of an installed copy, however it got there."""

import os
import re
from pathlib import Path

from harness import ON_DEVICE, ROOT, SYSTEM_PYTHON, assert_reached_kernels, python_of, run

CLIENT = Path(__file__).parent / "client"
CONTRACT = [
    "bin/ferryblas",
    "include/ferryblas/cblas.h",
    "lib/cmake/ferryblas/ferryblas-config.cmake",
    "lib/ferryblas/libblas.so.3",
    "lib/libferryblas.so",
    "lib/pkgconfig/ferryblas.pc",
]


def assert_client_uses_kernels(*command, env=None):
    result = run(*command, env=ON_DEVICE | (env or {}))
    assert result.stdout == "19 22 43 50\n"
    assert_reached_kernels(result.stderr, "dgemm")


def assert_complete_and_runs_the_demo(prefix):
    assert [file for file in CONTRACT if not (prefix / file).is_file()] == []
    preloaded = run(prefix / "bin/ferryblas", "run", "--", "printenv", "LD_PRELOAD").stdout
    assert Path(preloaded.strip()).samefile(prefix / "lib/libferryblas.so")
    demo = [python_of("numpy2"), ROOT / "bench/programs/numpy_product.py", "--size", 200]
    path = f"{prefix}/bin:{os.defpath}"  # PoCL needs ld for a kernel that it has not yet compiled
    table = run(*demo, env={"PATH": path}, cwd=prefix).stdout
    assert re.search(r"^ferryblas run .* [1-9]\d*$", table, re.MULTILINE)


def pip_install(requirement, folder, env=None):
    """Makes the folder a virtual environment that holds the requirement, NumPy and SciPy."""
    run(SYSTEM_PYTHON, "-m", "venv", folder)
    install = [folder / "bin/pip", "install", "--no-compile"]
    run(*install, "--constraint", ROOT / "scripts/requirements/numpy2.txt", "numpy", "scipy")
    run(*install, "--no-cache-dir", requirement, env=env)


def assert_enable_works(folder, *launcher):
    """Gives the files that the process had mapped at its end."""
    program = Path(__file__).parent / "enable_late.py"
    result = run(*launcher, folder / "bin/python", "-I", program, cwd=folder)
    assert_reached_kernels(result.stderr, "dgemm dgesv dgetrf dsyevd dsyevr")
    return set(map(Path, result.stdout.splitlines()))

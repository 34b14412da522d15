"""What must hold of an installed copy, however it got there."""

import re
from pathlib import Path

from harness import ON_DEVICE, ROOT, assert_reached_kernels, python_of, run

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
    table = run(*demo, env={"PATH": prefix / "bin"}, cwd=prefix).stdout
    assert re.search(r"^ferryblas run .* [1-9]\d*$", table, re.MULTILINE)

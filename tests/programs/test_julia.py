"""conda-forge's Julia, with the line that docs/programs.md gives for it."""

import re

import pytest
from harness import FERRYBLAS, ROOT, environment, routines_on, run
from native import PRELOAD

LINE = re.search(r"```julia\n(.*)\n", (ROOT / "docs/programs.md").read_text())[1]
SCRIPT = """
A = rand(100, 100) + 100I
S = Symmetric(A)
values, vectors = eigen(S)
@assert A \\ (A * A) ≈ A && S * vectors ≈ vectors * Diagonal(values)
@assert dot([1.0 + im, 2], [3.0, 4im]) == 3 + 5im
"""


@pytest.mark.parametrize("launcher", [[FERRYBLAS, "run", "--"], []], ids=["launched", "alone"])
@pytest.mark.parametrize("route", ["host", "device"])
def test_products_solves_and_eigenvalues(route, launcher):
    julia = environment("conda", "julia") / "bin/julia"
    line = LINE if launcher else LINE.replace(PRELOAD.name, str(PRELOAD))
    env = {"FERRYBLAS_MODE": route, "FERRYBLAS_ON_ERROR": "throw", "FERRYBLAS_LOG": "summary"}
    summary = run(*launcher, julia, "-e", line + SCRIPT, env=env, timeout=600).stderr
    assert routines_on(route, summary) >= {"dgemm", "dgetrf", "dgetrs", "zdotc"}

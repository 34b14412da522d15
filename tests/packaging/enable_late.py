"""Switches on as a notebook does. Prints the summary to stderr, and the mapped files to stdout."""

import sys
from pathlib import Path

import numpy as np
import scipy.linalg

a = np.random.default_rng(0).random((40, 40)) + 40 * np.eye(40)
b = a + a.T
product, solution, eigenvalues = a @ b, np.linalg.solve(a, b), np.linalg.eigh(b)[0]

import ferryblas  # noqa: E402

ferryblas.enable(mode="device", on_error="throw")
ferryblas.summary(reset=True)  # of the calls above, if a launcher showed them
assert np.allclose(a @ b, product)
for linalg in [np.linalg, scipy.linalg]:
    assert np.allclose(linalg.solve(a, b), solution)
    assert np.allclose(linalg.eigh(b)[0], eigenvalues)
print(ferryblas.summary(), file=sys.stderr)

for line in Path("/proc/self/maps").read_text().splitlines():
    if "/" in line:
        print(line[line.index("/") :])

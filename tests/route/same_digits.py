"""Runs a seeded script ten times in auto, and fails unless all print the same ten digits.

The first run and the sixth find no cache. It needs SciPy and scikit-learn, and a GPU to mean much.
Usage: same_digits.py LAUNCHER"""

import os
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor

SCRIPT = """
import numpy as np, scipy.linalg
from sklearn.decomposition import PCA
def show(*figures): print(*(f"{figure:.9e}" for figure in figures))
for n in 500, 1100:
    random = np.random.RandomState(n)
    a = random.standard_normal((n, n))
    covariance = (a + a.T) / np.sqrt(n) + 4 * np.eye(n)
    for _ in range(3):
        show(np.abs(random.multivariate_normal(np.zeros(n), covariance).cumsum()).max())
        vectors = scipy.linalg.eigh(covariance)[1]
        show(np.sign(vectors[0]) @ np.arange(n), vectors[0, -1], vectors[-1, 0])
    x = random.standard_normal((3 * n, n)) * np.linspace(1, 2, n)
    show(*PCA(4, svd_solver="full").fit_transform(x)[0])
"""


def five_runs(launcher):
    with tempfile.TemporaryDirectory() as cache:
        env = os.environ | dict.fromkeys(["XDG_CACHE_HOME", "CUDA_CACHE_PATH"], cache)
        command = [launcher, "run", "--log", "summary", "--", sys.executable, "-c", SCRIPT]
        return [
            subprocess.run(command, env=env, check=True, capture_output=True, text=True)
            for _ in range(5)
        ]


def main():
    with ThreadPoolExecutor(2) as threads:  # so that each run has company too
        runs = [run for some in threads.map(five_runs, [sys.argv[1]] * 2) for run in some]
    print(runs[0].stdout + runs[-1].stderr)
    outputs = {run.stdout for run in runs}
    assert len(outputs) == 1, "\n".join(outputs)
    routes = {tuple(re.findall(r"(dsyevr|dgesdd) +(\w+) +(\d+)", run.stderr)) for run in runs}
    assert len(routes) == 1, routes
    print(f"{len(runs)} runs printed the same, on these routes: {routes}")


if __name__ == "__main__":
    main()

"""Whole programs as users write them. Run with a job's name, it times that one and prints JSON.

A job imports what it needs and makes its data, without a call of the BLAS, and returns the work
that is timed. `n` scales an extent. The work returns arrays whose signs are not free."""

import ctypes
import json
import multiprocessing
import os
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Scale = Callable[[int], int]
Work = Callable[[], list[Any]]

JOBS: dict[str, Callable[[Scale], Work]] = {}


def job(prepare: Callable[[Scale], Work]) -> Callable[[Scale], Work]:
    JOBS[prepare.__name__] = prepare
    return prepare


def random(*shape: int, seed: int = 0, low: float = -0.5) -> Array:
    """Uniform from `low` to `low` + 1, in C order. Threads fill it, since it may take gigabytes."""
    array = np.empty(shape)
    pieces = np.array_split(array.reshape(-1), 32)

    def fill(i: int) -> None:
        np.random.default_rng([seed, i]).random(out=pieces[i])
        pieces[i] += low

    with ThreadPoolExecutor(os.cpu_count()) as threads:
        list(threads.map(fill, range(len(pieces))))
    return array


def symmetric(order: int) -> Array:
    a, width = random(order, order), 128

    def mirror(i: int) -> None:
        rows = slice(i, i + width)
        a[rows, rows] = (a[rows, rows] + a[rows, rows].T) / 2
        a[rows, i + width :] = a[i + width :, rows].T

    with ThreadPoolExecutor(os.cpu_count()) as threads:
        list(threads.map(mirror, range(0, order, width)))
    return a


def regression(rows: int, columns: int) -> tuple[Array, Array]:
    x = random(rows, columns)
    return x, x[:, 0] - x[:, -1] + random(rows, seed=1)


@job
def product(n: Scale) -> Work:
    a, b = random(n(8192), n(8192)), random(n(8192), n(8192), seed=1)
    return lambda: [(a @ b) @ a]


@job
def ridge(n: Scale) -> Work:
    from sklearn.linear_model import Ridge

    x, y = regression(n(60000), n(4000))
    return lambda: [Ridge().fit(x, y).coef_]


@job
def subspace_iteration(n: Scale) -> Work:
    a, start = random(n(12000), n(12000)), random(n(12000), n(64), seed=1)

    def work() -> list[Any]:
        q = start
        for _ in range(30):
            q = np.linalg.qr(a @ q)[0]
        return [q]

    return work


@job
def cross_validation(n: Scale) -> Work:
    from sklearn.linear_model import Ridge
    from sklearn.model_selection import cross_val_score

    x, y = regression(n(20000), n(3000))
    return lambda: [cross_val_score(Ridge(), x, y, cv=8, n_jobs=8)]


def products_in_a_worker(order: int, seed: int) -> Array:
    a, b = np.random.default_rng(seed).random((2, order, order))
    return np.array([(a @ b).trace() for _ in range(30)])


@job
def pool(n: Scale) -> Work:
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # for the workers
    tasks = [(n(1024), seed) for seed in range(16)]

    def work() -> list[Any]:
        workers = multiprocessing.get_context("spawn").Pool(len(tasks))
        traces = workers.starmap(products_in_a_worker, tasks, chunksize=1)
        workers.close()
        workers.join()
        return [np.array(traces)]

    return work


@job
def kmeans(n: Scale) -> Work:
    from sklearn.cluster import KMeans

    x = random(n(200000), n(256))
    model = KMeans(n(1000), init="random", n_init=1, max_iter=12, tol=0, random_state=0)
    return lambda: [model.fit(x).cluster_centers_]


@job
def nmf(n: Scale) -> Work:
    from sklearn.decomposition import NMF

    x = random(n(10000), n(5000), low=0)
    model = NMF(n(128), solver="mu", init="random", max_iter=40, tol=0, random_state=0)
    return lambda: [model.fit_transform(x)]


@job
def pca(n: Scale) -> Work:
    from sklearn.decomposition import PCA

    x = random(n(30000), n(5000))
    model = PCA(n(200), svd_solver="randomized", random_state=0)
    return lambda: [model.fit(x).singular_values_, np.abs(model.components_)]


@job
def stacks(n: Scale) -> Work:
    a, b = (random(n(2000), n(256), n(256), seed=seed) for seed in (0, 1))

    def work() -> list[Any]:
        for _ in range(5):
            c = a @ b
        return [c]

    return work


@job
def gaussian_process(n: Scale) -> Work:
    from sklearn.gaussian_process import GaussianProcessRegressor

    (x, y), others = regression(n(7000), 8), random(n(7000), 8, seed=2)
    model = GaussianProcessRegressor(alpha=0.1, optimizer=None)
    return lambda: list(model.fit(x, y).predict(others, return_std=True))


@job
def linear_regression(n: Scale) -> Work:
    from sklearn.linear_model import LinearRegression

    x, y = regression(n(20000), n(2000))
    return lambda: [LinearRegression().fit(x, y).coef_]


@job
def solve(n: Scale) -> Work:
    a, b = random(n(10000), n(10000)), random(n(10000), seed=1)
    return lambda: [np.linalg.solve(a, b)]


@job
def inv(n: Scale) -> Work:
    a = random(n(6000), n(6000))
    return lambda: [np.linalg.inv(a)]


@job
def cholesky(n: Scale) -> Work:
    a = symmetric(n(10000))
    a.flat[:: len(a) + 1] += np.sqrt(len(a)) + 1
    return lambda: [np.linalg.cholesky(a)]


@job
def qr(n: Scale) -> Work:
    a = random(n(6000), n(4000))
    return lambda: list(np.linalg.qr(a))


@job
def eigh(n: Scale) -> Work:
    a = symmetric(n(4000))

    def work() -> list[Any]:
        values, vectors = np.linalg.eigh(a)
        return [values, vectors[0] * vectors[-1]]

    return work


@job
def svd(n: Scale) -> Work:
    a = random(n(2500), n(2500))

    def work() -> list[Any]:
        u, values, vt = np.linalg.svd(a)
        return [values, u[0] * vt[:, -1]]

    return work


@job
def pytorch(n: Scale) -> Work:
    import torch
    from torch import nn

    torch.manual_seed(0)
    torch.set_default_dtype(torch.float64)
    x, y = map(torch.from_numpy, regression(128, 64))
    a = torch.from_numpy(random(n(4096), n(4096)))
    network = nn.Sequential(nn.Linear(64, 128), nn.Tanh(), nn.Linear(128, 1), nn.Flatten(0))
    optimizer = torch.optim.SGD(network.parameters(), lr=0.01)

    def work() -> list[Any]:
        for _ in range(n(1500)):
            optimizer.zero_grad()
            nn.functional.mse_loss(network(x), y).backward()
            optimizer.step()
        for _ in range(4):
            c = a @ a
        return [network(x).detach().numpy(), c.numpy()]

    return work


def measure(name: str, scale: float) -> dict[str, Any]:
    work = JOBS[name](lambda extent: max(round(extent * scale), 2))
    start = time.perf_counter()
    results = work()
    seconds = time.perf_counter() - start

    process, device = ctypes.CDLL(None), None
    if hasattr(process, "ferryblas_device_name"):
        process.ferryblas_device_name.restype = ctypes.c_char_p
        device = (process.ferryblas_device_name() or b"").decode()
    places = np.random.default_rng(0).random(200)
    samples = [result.flat[(places * result.size).astype(int)].tolist() for result in results]
    return {"seconds": seconds, "answer": samples, "device": device}


if __name__ == "__main__":
    print(json.dumps(measure(sys.argv[1], float(sys.argv[2]))))

"""Times numpy.linalg on C-order float64 arrays, alone and with libferryblas.so preloaded."""

import argparse
import ctypes
import json
import os
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]


# Each call, and how its result gives back A x.
CALLS: dict[str, tuple[Callable[[Array], Any], Callable[[Array, Any, Array], Any]]] = {
    "solve": (
        lambda a: np.linalg.solve(a, a[:, 0]),
        lambda a, y, x: a @ x + (a @ y - a[:, 0]) * np.linalg.norm(x),
    ),
    "inv": (np.linalg.inv, lambda a, inverse, x: a @ (inverse @ (a @ x))),
    "cholesky": (np.linalg.cholesky, lambda a, low, x: low @ (x @ low)),
    "qr": (np.linalg.qr, lambda a, qr, x: qr[0] @ (qr[1] @ x)),
    "eigh": (np.linalg.eigh, lambda a, wv, x: wv[1] @ (wv[0] * (x @ wv[1]))),
    "svd": (np.linalg.svd, lambda a, usv, x: usv[0] @ (usv[1] * (usv[2] @ x))),
}


def matrix_for(name: str, size: int) -> Array:
    a = np.random.default_rng(0).random((size, size))
    a -= 0.5
    if name in ("cholesky", "eigh"):
        # In blocks, since a whole transpose takes longer than the call that is timed.
        for i in range(0, size, 128):
            rows = slice(i, i + 128)
            a[rows, i:] = a[i:, rows].T + a[rows, i:]
            a[i + 128 :, rows] = a[rows, i + 128 :].T
    if name == "cholesky":
        a.flat[:: size + 1] += np.sqrt(size) + 2
    return a


def measure(name: str, size: int, repeats: int) -> dict[str, float]:
    """The best of the calls that start within two seconds, after a small one to warm up."""
    process = ctypes.CDLL(None)
    has_ferryblas = hasattr(process, "ferryblas_open_device")
    call, rebuild = CALLS[name]
    a = matrix_for(name, size)
    call(matrix_for(name, min(size, 512)))
    time.sleep(0.15)  # OpenBLAS's threads spin for so long
    launches = process.ferryblas_kernel_launches() if has_ferryblas else 0
    seconds: list[float] = []
    while len(seconds) < repeats and (sum(seconds) < 2 or (has_ferryblas and len(seconds) < 2)):
        result = None  # so that freeing the last one is not timed
        start = time.perf_counter()
        result = call(a)
        seconds.append(time.perf_counter() - start)
    launches = process.ferryblas_kernel_launches() - launches if has_ferryblas else 0
    x = np.random.default_rng(1).standard_normal(size)
    error = np.linalg.norm(rebuild(a, result, x) - a @ x) / np.linalg.norm(a @ x)
    return {"ms": 1e3 * min(seconds), "error": float(error), "kernels": launches // len(seconds)}


def measure_all(options: argparse.Namespace) -> None:
    process = ctypes.CDLL(None)
    if hasattr(process, "ferryblas_open_device"):
        if process.ferryblas_open_device(b"d") != 0:
            sys.exit(1)
        process.ferryblas_device_name.restype = ctypes.c_char_p
        print(f"Device: {process.ferryblas_device_name().decode()}", file=sys.stderr)
    print(json.dumps([measure(name, options.size, options.repeats) for name in options.calls]))


def measured_with(**variables: str) -> list[dict[str, float]]:
    command = [sys.executable, __file__, *sys.argv[1:], "--measure"]
    done = subprocess.run(command, env=os.environ | variables, stdout=subprocess.PIPE, check=False)
    if done.returncode != 0:
        sys.exit(f"The measurement failed with status {done.returncode}")
    return list(json.loads(done.stdout))


def compare(options: argparse.Namespace) -> None:
    print(f"NumPy {np.__version__}, n = {options.size}, {os.cpu_count()} cores", flush=True)
    ours = measured_with(LD_PRELOAD=str(options.library.resolve()), FERRYBLAS_ON_ERROR="throw")
    absent = [{"ms": float("nan"), "error": 0.0}] * len(ours)
    alone = absent if options.only_preloaded else measured_with(LD_PRELOAD="")
    print(f"{'ms':<10}{'alone':>10}{'preloaded':>10}{'speed-up':>10}{'error':>10}{'kernels':>9}")
    for name, before, after in zip(options.calls, alone, ours, strict=True):
        times = f"{before['ms']:>10.1f}{after['ms']:>10.1f}{before['ms'] / after['ms']:>10.2f}"
        print(f"{name:<10}{times}{after['error']:>10.1e}{after['kernels']:>9}")
    # An inverse's error grows with the condition number, which is about n.
    bound = (100 + options.size**2) * sys.float_info.epsilon
    if not all(row["error"] <= bound for row in alone + ours):
        sys.exit("A result is wrong.")


def main() -> None:
    built = Path(__file__).parent / "../../build/lib/libferryblas.so"
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--calls", nargs="+", choices=CALLS, default=list(CALLS))
    parser.add_argument("--size", type=int, default=1024, help="n (default: 1024)")
    parser.add_argument("--repeats", type=int, default=3, help="at most (default: 3)")
    parser.add_argument("--library", type=Path, default=built, help="libferryblas.so")
    parser.add_argument("--only-preloaded", action="store_true", help="do not time NumPy alone")
    parser.add_argument("--measure", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if min(options.size, options.repeats) < 1:
        parser.error("--size and --repeats must be at least 1")
    if not options.library.is_file():
        parser.error(f"there is no {options.library}; build it, or name it with --library")
    (measure_all if options.measure else compare)(options)


if __name__ == "__main__":
    main()

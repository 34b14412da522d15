"""Times NumPy's solvers on C-order float64 arrays, alone and with libferryblas.so preloaded."""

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
        lambda a: np.linalg.solve(a, a[..., :1]),
        lambda a, y, x: a @ x + (a @ y[:, 0] - a[:, 0]) * np.linalg.norm(x),
    ),
    "inv": (np.linalg.inv, lambda a, inverse, x: a @ (inverse @ (a @ x))),
    "cholesky": (np.linalg.cholesky, lambda a, low, x: low @ (x @ low)),
    "qr": (np.linalg.qr, lambda a, qr, x: qr[0] @ (qr[1] @ x)),
    "eigh": (np.linalg.eigh, lambda a, wv, x: wv[1] @ (wv[0] * (x @ wv[1]))),
    "svd": (np.linalg.svd, lambda a, usv, x: usv[0] @ (usv[1] * (usv[2] @ x))),
    "matmul": (lambda a: a @ a, lambda a, square, x: a @ x + square @ x - a @ (a @ x)),
}

# A call, the length of its stack, and the order.
Row = tuple[str, int, int]

TABLES: dict[str, list[Row]] = {
    "large": [("solve", 1, 8192), ("inv", 1, 8192), ("cholesky", 1, 8192), ("eigh", 1, 4096)],
    "stacks": [
        ("solve", 100_000, 32),
        ("inv", 20_000, 64),
        ("cholesky", 5000, 128),
        ("matmul", 2000, 256),
        ("solve", 1_000_000, 3),
        ("inv", 100, 200),
    ],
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


def stack_for(name: str, count: int, size: int) -> Array:
    """Its members are multiples of one matrix, which is quicker to make."""
    a = matrix_for(name, size)
    return a if count == 1 else np.linspace(1, 2, count)[:, None, None] * a


def error_of(name: str, a: Array, result: Any) -> float:  # noqa: ANN401
    """Of a stack, the worst of a few members."""
    if a.ndim == 3:
        parts = result if isinstance(result, tuple) else None
        return float(
            np.max(
                [
                    error_of(name, a[i], [part[i] for part in parts] if parts else result[i])
                    for i in (0, len(a) // 2, -1)
                ]
            )
        )
    x = np.random.default_rng(1).standard_normal(len(a))
    return float(np.linalg.norm(CALLS[name][1](a, result, x) - a @ x) / np.linalg.norm(a @ x))


def measure(name: str, count: int, size: int, repeats: int) -> dict[str, float]:
    """The best of the calls that start within two seconds, after a small one to warm up."""
    process = ctypes.CDLL(None)
    has_ferryblas = hasattr(process, "ferryblas_open_device")
    call = CALLS[name][0]
    a = stack_for(name, count, size)
    call(stack_for(name, min(count, 100), min(size, 512)))
    time.sleep(0.15)  # OpenBLAS's threads spin for so long
    launches = process.ferryblas_kernel_launches() if has_ferryblas else 0
    seconds: list[float] = []
    while len(seconds) < repeats and (sum(seconds) < 2 or (has_ferryblas and len(seconds) < 2)):
        result = None  # so that freeing the last one is not timed
        start = time.perf_counter()
        result = call(a)
        seconds.append(time.perf_counter() - start)
    launches = process.ferryblas_kernel_launches() - launches if has_ferryblas else 0
    error = error_of(name, a, result)
    return {"ms": 1e3 * min(seconds), "error": error, "kernels": launches // len(seconds)}


def rows_of(options: argparse.Namespace) -> list[Row]:
    return TABLES.get(
        options.table, [(name, options.count, options.size) for name in options.calls]
    )


def measure_all(options: argparse.Namespace) -> None:
    process = ctypes.CDLL(None)
    if hasattr(process, "ferryblas_open_device"):
        if process.ferryblas_open_device(b"d") != 0:
            sys.exit(1)
        process.ferryblas_device_name.restype = ctypes.c_char_p
        print(f"Device: {process.ferryblas_device_name().decode()}", file=sys.stderr)
    print(json.dumps([measure(*row, options.repeats) for row in rows_of(options)]))


def measured_with(**variables: str) -> list[dict[str, float]]:
    command = [sys.executable, __file__, *sys.argv[1:], "--measure"]
    done = subprocess.run(command, env=os.environ | variables, stdout=subprocess.PIPE, check=False)
    if done.returncode != 0:
        sys.exit(f"The measurement failed with status {done.returncode}")
    return list(json.loads(done.stdout))


def compare(options: argparse.Namespace) -> None:
    print(f"NumPy {np.__version__}, {os.cpu_count()} cores", flush=True)
    ours = measured_with(LD_PRELOAD=str(options.library.resolve()), FERRYBLAS_ON_ERROR="throw")
    absent = [{"ms": float("nan"), "error": 0.0}] * len(ours)
    alone = absent if options.only_preloaded else measured_with(LD_PRELOAD="")
    print(f"{'ms':<22}{'alone':>10}{'preloaded':>10}{'speed-up':>10}{'error':>10}{'kernels':>9}")
    is_right = True
    for (name, count, size), before, after in zip(rows_of(options), alone, ours, strict=True):
        times = f"{before['ms']:>10.1f}{after['ms']:>10.1f}{before['ms'] / after['ms']:>10.2f}"
        label = f"{name} {size}" if count == 1 else f"{name} {count} x {size}"
        print(f"{label:<22}{times}{after['error']:>10.1e}{after['kernels']:>9}")
        # An inverse's error grows with the condition number, which is about n.
        bound = (100 + size**2) * sys.float_info.epsilon
        is_right &= before["error"] <= bound and after["error"] <= bound
    if not is_right:
        sys.exit("A result is wrong.")


def main() -> None:
    built = Path(__file__).parent / "../../build/lib/libferryblas.so"
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--calls", nargs="+", choices=CALLS, default=list(CALLS))
    parser.add_argument("--size", type=int, default=1024, help="n (default: 1024)")
    parser.add_argument("--count", type=int, default=1, help="of matrices in a stack (default: 1)")
    parser.add_argument("--table", choices=TABLES, help="fixed calls and sizes instead")
    parser.add_argument("--repeats", type=int, default=3, help="at most (default: 3)")
    parser.add_argument("--library", type=Path, default=built, help="libferryblas.so")
    parser.add_argument("--only-preloaded", action="store_true", help="do not time NumPy alone")
    parser.add_argument("--measure", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if min(options.size, options.count, options.repeats) < 1:
        parser.error("--size, --count and --repeats must be at least 1")
    if not options.library.is_file():
        parser.error(f"there is no {options.library}; build it, or name it with --library")
    (measure_all if options.measure else compare)(options)


if __name__ == "__main__":
    main()

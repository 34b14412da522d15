"""Times single calls of NumPy, SciPy and R on float64 arrays, alone and under `ferryblas run`.

The arrays are in C order, and the device is open before the clock starts."""

import argparse
import ctypes
import json
import os
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import scipy.linalg
from job_list import Array, random, symmetric

LIBR = os.environ.get("LIBR", "/usr/lib/R/lib/libR.so")


def square(order: int) -> Array:
    return random(order, order)


def definite(order: int) -> Array:
    a = symmetric(order)
    a.flat[:: order + 1] += np.sqrt(order) + 1
    return a


def pencil(order: int) -> tuple[Array, Array]:
    return symmetric(order), definite(order)


def lowest_modes(pair: tuple[Array, Array]) -> Any:  # noqa: ANN401
    return scipy.linalg.eigh(*pair, subset_by_index=[0, min(len(pair[0]), 100) - 1])


def fit_as_r_does(a: Array) -> Array:
    """The coefficients for the first column. As in R's lm, dqrls is looked up in the process."""
    ctypes.CDLL(LIBR, os.RTLD_GLOBAL | os.RTLD_LAZY)
    n, p = a.shape
    x, y, coefficients = a.copy(order="F"), a[:, 0].copy(), np.zeros(p)
    rows, columns, one, rank = (np.array(each, np.int32) for each in (n, p, 1, 0))
    given = [x, rows, columns, y, one, np.array(1e-7), coefficients, np.zeros(n), np.zeros(n)]
    rest = [rank, np.arange(p, dtype=np.int32), np.zeros(p), np.zeros(2 * p)]
    ctypes.CDLL(None).dqrls_(*(np.asarray(each).ctypes for each in given + rest))
    return coefficients


@dataclass
class Call:
    make: Callable[[int], Any]  # the input, for an order
    run: Callable[[Any], Any]
    sides: Callable[[Any, Any, Array], tuple[Any, Any]]  # of an identity, with a random vector


def solved(a: Array, y: Array, _: Array) -> tuple[Array, Array]:
    return a @ y[:, 0], a[:, 0]


CALLS = {
    "matmul": Call(square, lambda a: a @ a, lambda a, c, x: (c @ x, a @ (a @ x))),
    "solve": Call(square, lambda a: np.linalg.solve(a, a[..., :1]), solved),
    "inv": Call(square, np.linalg.inv, lambda a, inverse, x: (inverse @ (a @ x), x)),
    "cholesky": Call(definite, np.linalg.cholesky, lambda a, low, x: (low @ (x @ low), a @ x)),
    "qr": Call(square, np.linalg.qr, lambda a, qr, x: (qr[0] @ (qr[1] @ x), a @ x)),
    "eigh": Call(symmetric, np.linalg.eigh, lambda a, r, x: (r[1] @ (r[0] * (x @ r[1])), a @ x)),
    "svd": Call(square, np.linalg.svd, lambda a, r, x: (r[0] @ (r[1] * (r[2] @ x)), a @ x)),
    "eig": Call(square, np.linalg.eig, lambda a, r, x: (r[1] @ (r[0] * x), a @ (r[1] @ x))),
    "schur": Call(square, scipy.linalg.schur, lambda a, r, x: (r[1] @ (r[0] @ (x @ r[1])), a @ x)),
    "lyapunov": Call(
        square,
        lambda a: scipy.linalg.solve_continuous_lyapunov(a, a),
        lambda a, y, x: (a @ (y @ x), a @ x - y @ (x @ a)),
    ),
    "indefinite": Call(
        symmetric, lambda a: scipy.linalg.solve(a, a[:, :1], assume_a="sym"), solved
    ),
    "pivoted_qr": Call(
        square,
        partial(scipy.linalg.qr, pivoting=True),
        lambda a, r, x: (r[0] @ (r[1] @ x[r[2]]), a @ x),
    ),
    "subset": Call(pencil, lowest_modes, lambda ab, r, _: (ab[1] @ r[1] * r[0], ab[0] @ r[1])),
    "dqrls": Call(
        lambda order: random(order, 60 * order).T,
        fit_as_r_does,
        lambda a, coefficients, _: (a @ coefficients, a[:, 0]),
    ),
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
        ("inv", 100, 200),
        ("solve", 500_000, 8),
        ("solve", 1_000_000, 3),
        ("matmul", 1_000_000, 3),
    ],
    "others": [
        ("eig", 1, 2048),
        ("schur", 1, 2048),
        ("lyapunov", 1, 1024),
        ("indefinite", 1, 8192),
        ("pivoted_qr", 1, 4096),
        ("subset", 1, 4096),
        ("dqrls", 1, 500),
    ],
}


def input_for(call: Call, count: int, order: int) -> Any:  # noqa: ANN401
    """A stack's members are multiples of one matrix, which is quicker to make."""
    a = call.make(order)
    return a if count == 1 else np.linspace(1, 2, count)[:, None, None] * a


def error_of(call: Call, given: Any, result: Any, count: int, order: int) -> float:  # noqa: ANN401
    """Of a stack, the worst of a few members."""
    if count > 1:
        places = 0, count // 2, -1
        members = [
            [part[i] for part in result] if isinstance(result, tuple) else result[i] for i in places
        ]
        pairs = zip(places, members, strict=True)
        return float(np.max([error_of(call, given[i], member, 1, order) for i, member in pairs]))
    found, expected = call.sides(given, result, np.random.default_rng(1).standard_normal(order))
    return float(np.linalg.norm(found - expected) / np.linalg.norm(expected))


def measure(name: str, count: int, order: int, repeats: int) -> dict[str, float]:
    """The best of the calls that start within two seconds, after a small one to warm up."""
    launches = getattr(ctypes.CDLL(None), "ferryblas_kernel_launches", lambda: 0)
    call = CALLS[name]
    given = input_for(call, count, order)
    call.run(input_for(call, min(count, 100), min(order, 100)))
    launches_before = launches()
    seconds: list[float] = []
    while len(seconds) < repeats and (sum(seconds) < 2 or (launches() and len(seconds) < 2)):
        result = None  # so that freeing the last one is not timed
        start = time.perf_counter()
        result = call.run(given)
        seconds.append(time.perf_counter() - start)
    kernels = (launches() - launches_before) // len(seconds)
    error = error_of(call, given, result, count, order)
    return {"ms": 1e3 * min(seconds), "first": 1e3 * seconds[0], "error": error, "kernels": kernels}


def rows_of(options: argparse.Namespace) -> list[Row]:
    named = [(name, options.count, options.size) for name in options.calls]
    return named or [row for table in options.tables for row in TABLES[table]]


def measure_all(options: argparse.Namespace) -> None:
    process = ctypes.CDLL(None)
    if hasattr(process, "ferryblas_open_device"):
        if process.ferryblas_open_device(b"d") != 0:
            sys.exit(1)
        process.ferryblas_device_name.restype = ctypes.c_char_p
        print(f"Device: {process.ferryblas_device_name().decode()}", file=sys.stderr)
    print(json.dumps([measure(*row, options.repeats) for row in rows_of(options)]))


def measured_under(*launcher: object) -> list[dict[str, float]]:
    """The host BLAS's idle threads sleep in both runs, as the launcher has them do."""
    command = list(map(str, [*launcher, sys.executable, __file__, *sys.argv[1:], "--measure"]))
    env = os.environ | {"OPENBLAS_THREAD_TIMEOUT": "22"}
    done = subprocess.run(command, env=env, stdout=subprocess.PIPE, check=False)
    if done.returncode != 0:
        sys.exit(f"The measurement failed with status {done.returncode}")
    return list(json.loads(done.stdout))


def compare(options: argparse.Namespace) -> None:
    print(f"NumPy {np.__version__}, SciPy {scipy.__version__}, {os.cpu_count()} cores", flush=True)
    ours = measured_under(options.launcher, "run", "--")
    absent = [{"ms": float("nan"), "error": 0.0}] * len(ours)
    alone = absent if options.only_ours else measured_under()
    titles = ["alone", "with us", "first call", "gain", "error", "kernels"]
    print(f"{'ms':<22}" + "".join(f"{title:>11}" for title in titles))
    is_right = True
    for (name, count, order), before, after in zip(rows_of(options), alone, ours, strict=True):
        label = f"{name} {order}" if count == 1 else f"{name} {count} x {order}"
        times = "".join(f"{ms:11.1f}" for ms in (before["ms"], after["ms"], after["first"]))
        gain = before["ms"] / after["ms"]
        print(f"{label:<22}{times}{gain:11.2f}{after['error']:11.1e}{after['kernels']:11}")
        # An inverse's error grows with the condition number, which is about n.
        bound = (1000 + 10 * order**2) * sys.float_info.epsilon
        is_right &= before["error"] <= bound and after["error"] <= bound
    if not is_right:
        sys.exit("A result is wrong.")


def main() -> None:
    built = Path(__file__).resolve().parents[2] / "build/bin/ferryblas"
    parser = argparse.ArgumentParser(description=__doc__, epilog="LIBR may name R's libR.so.")
    add = parser.add_argument
    add("--tables", nargs="+", choices=TABLES, default=list(TABLES))
    add("--calls", nargs="+", choices=CALLS, default=[], help="these instead of the tables")
    add("--size", type=int, default=1024, help="their order (default: 1024)")
    add("--count", type=int, default=1, help="of matrices in their stacks (default: 1)")
    add("--repeats", type=int, default=3, help="at most (default: 3)")
    add("--launcher", type=Path, default=built, help="the ferryblas command")
    add("--only-ours", action="store_true", help="do not time the calls alone")
    add("--measure", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if min(options.size, options.count, options.repeats) < 1:
        parser.error("--size, --count and --repeats must be at least 1")
    if not options.launcher.is_file():
        parser.error(f"there is no {options.launcher}")
    (measure_all if options.measure else compare)(options)


if __name__ == "__main__":
    main()

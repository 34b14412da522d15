"""A case's operands, its argument list, and the check of its result."""

from collections.abc import Callable
from typing import Any

import numpy as np
from cases import Case

Array = Any  # NumPy's own annotations differ too much between its releases
TYPES = {"s": "float32", "d": "float64", "c": "complex64", "z": "complex128"}


class Memory:
    """Three ordinary allocations of random numbers, which all cases take their operands from."""

    def __init__(self, size: int) -> None:
        self.arrays = [np.empty(size, np.uint8) for _ in range(3)]
        self.precisions = ["", "", ""]
        self.filled = [0, 0, 0]
        self.random = np.random.default_rng(1)

    def matrix(self, which: int, rows: int, cols: int, dtype: str) -> Array:
        precision = "float64" if dtype in ("float64", "complex128") else "float32"
        size = rows * cols * np.dtype(dtype).itemsize
        memory = self.arrays[which][:size]
        if self.precisions[which] != precision or self.filled[which] < size:
            reals = memory.view(precision)
            pattern = self.random.uniform(-1, 1, min(1_000_003, len(reals))).astype(precision)
            for start in range(0, len(reals), len(pattern)):
                reals[start : start + len(pattern)] = pattern[: len(reals) - start]
            self.precisions[which], self.filled[which] = precision, size
        return memory.view(dtype).reshape((rows, cols), order="F")

    def spoil(self, which: int) -> None:
        self.filled[which] = 0


def triangle_times(a: Array, lower: bool, x: Array) -> Array:
    """A triangle of `a` times `x`, without making a copy of the triangle."""
    y = np.empty_like(x)
    for top in range(0, len(x), 512):
        rows = slice(top, top + 512)
        beside = slice(0, top) if lower else slice(top + 512, None)
        corner = np.tril(a[rows, rows]) if lower else np.triu(a[rows, rows])
        y[rows] = corner @ x[rows] + a[rows, beside] @ x[beside]
    return y


def symmetric_times(a: Array, lower: bool, x: Array) -> Array:
    return triangle_times(a, lower, x) + triangle_times(a.T, not lower, x) - a.diagonal() * x


class Problem:
    def __init__(self, case: Case, memory: Memory) -> None:
        self.case = case
        m, n, k, flags = case.m, case.n, case.k, case.flags
        dtype = TYPES[case.routine[0]]
        a_is_transposed = flags[{"gemm": 0, "syrk": 1}.get(case.kind, 0)] == "T"
        self.a = memory.matrix(0, *((k, m) if a_is_transposed else (m, k)), dtype)
        self.b = memory.matrix(1, *((n, k) if flags[1] == "T" else (k, n)), dtype)
        memory.spoil(2)
        self.c = memory.matrix(2, m, n, dtype)
        self.x = memory.random.uniform(-1, 1, n).astype(dtype)
        self.alpha = 1.0
        if case.kind in ("trmm", "trsm"):
            # Well conditioned, and scaled so that repeated calls keep c near its size.
            np.fill_diagonal(self.a, k)
            memory.spoil(0)
            self.alpha = k if case.kind == "trsm" else 1 / k

    def arguments(self) -> list[Any]:
        """In the Fortran routine's order; a matrix stands for itself and its leading dimension."""
        case, scalar = self.case, self.c.dtype.type
        alpha, beta = scalar(self.alpha), scalar(case.beta)
        rest = {
            "gemm": [case.m, case.n, case.k, alpha, self.a, self.b, beta, self.c],
            "syrk": [case.n, case.k, alpha, self.a, beta, self.c],
            "symm": [case.m, case.n, alpha, self.a, self.b, beta, self.c],
        }.get(case.kind, [case.m, case.n, alpha, self.a, self.c])
        return [*case.flags, *rest]

    def checked(self, call: Callable[[], float]) -> float:
        """Makes the call, and multiplies both sides of its equation by a random vector."""
        case = self.case
        if case.beta == 0 and case.kind not in ("trmm", "trsm"):
            self.c[::61, ::67] = 1e6  # a call that did nothing must not pass on the last result
        wanted = self.wanted()
        seconds = call()
        error = np.linalg.norm(self.found() - wanted) / np.linalg.norm(wanted)
        if not error <= 16 * np.finfo(self.c.dtype).eps * max(case.k, case.n) ** 0.5:
            raise ArithmeticError(f"{case} {case.flags} has a relative error of {error:.1e}")
        return seconds

    def wanted(self) -> Array:
        case, a, x = self.case, self.a, self.x
        if case.kind == "gemm":
            b = self.b.T if case.flags[1] == "T" else self.b
            product = (a.T if case.flags[0] == "T" else a) @ (b @ x)
            return product + case.beta * (self.c @ x) if case.beta else product
        if case.kind == "syrk":
            return a.T @ (a @ x) if case.flags[1] == "T" else a @ (a.T @ x)
        if case.kind == "trsm":
            return self.alpha * (self.c @ x)
        return self.alpha * self.with_structured(self.b if case.kind == "symm" else self.c)

    def found(self) -> Array:
        if self.case.kind == "syrk":
            return symmetric_times(self.c, self.case.flags[0] == "L", self.x)
        return self.with_structured(self.c) if self.case.kind == "trsm" else self.c @ self.x

    def with_structured(self, dense: Array) -> Array:
        """(a dense) x or (dense a) x, as the case's side says."""
        side, uplo, *rest = list(self.case.flags)
        a, lower = (self.a.T, uplo == "U") if "T" in rest else (self.a, uplo == "L")
        times = symmetric_times if self.case.kind == "symm" else triangle_times
        return times(a, lower, dense @ self.x) if side == "L" else dense @ times(a, lower, self.x)

"""The calls that the benchmark times."""

from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Case:
    """One column-major call. `flags` are the routine's letters, in the order it takes them."""

    routine: str
    m: int
    n: int
    k: int
    flags: str = "NN"
    beta: float = 0.0

    @property
    def kind(self) -> str:
        return self.routine[1:]

    @property
    def is_complex(self) -> bool:
        return self.routine[0] in "cz"

    @property
    def element_bytes(self) -> int:
        return {"s": 4, "d": 8, "c": 8, "z": 16}[self.routine[0]]

    @property
    def operations(self) -> float:
        share = 1 if self.kind in ("gemm", "symm") else 0.5
        return 2 * self.m * self.n * self.k * share * (4 if self.is_complex else 1)

    @property
    def largest_operand_bytes(self) -> int:
        return max(self.m * self.n, self.m * self.k, self.k * self.n) * self.element_bytes

    @property
    def traffic(self) -> tuple[float, float]:
        """The fewest bytes that must go up and come down."""
        c = self.m * self.n
        if self.kind == "gemm":
            up, down = float((self.m + self.n) * self.k), float(c)
        elif self.kind == "syrk":
            up, down = self.m * self.k, c / 2
        else:
            up, down = self.k * self.k / 2 + c, c
        return up * self.element_bytes, down * self.element_bytes

    def __str__(self) -> str:
        shape = f"{self.m}" if self.m == self.n == self.k else f"{self.m} x {self.n}, k {self.k}"
        return f"{self.routine} {shape}" + (f", beta {self.beta:g}" if self.beta else "")


def square(routine: str, order: int, flags: str = "NN") -> Case:
    return Case(routine, order, order, order, flags)


def sweep(largest: int) -> list[Case]:
    """dgemm at each power of two from 64."""
    return [square("dgemm", 1 << power) for power in range(6, largest.bit_length())]


def assorted(largest: int) -> list[Case]:
    """The other routines, types and shapes, at about half the largest order."""
    n = largest // 2
    odd = n * 5001 // 8192
    return [
        Case("dgemm", odd + 2, odd - 2, odd),
        Case("dgemm", n // 16, n // 16, 32 * n),
        Case("dgemm", n, n, n // 32, beta=1),
        Case("dgemm", n, n, n // 128, beta=1),
        square("dsyrk", n, "LN"),
        square("dsymm", n, "LL"),
        square("dtrmm", n, "LLNN"),
        square("dtrsm", n, "LLNN"),
        square("zgemm", n // 2),
        square("cgemm", n // 2),
        square("sgemm", n),
    ]


def variants(case: Case) -> list[Case]:
    """The case with its other transposes, sides and triangles. A row-major call is one of these."""
    triangular = [side + uplo + trans + "N" for side in "LR" for uplo in "LU" for trans in "NT"]
    all_flags = {
        "gemm": ["NT", "TN", "TT"],
        "syrk": ["LT", "UN", "UT"],
        "symm": ["LU", "RL", "RU"],
    }.get(case.kind, triangular)
    return [replace(case, flags=flags) for flags in all_flags if flags != case.flags]

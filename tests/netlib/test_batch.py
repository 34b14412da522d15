"""Batches of gemm, on whole numbers, whose answers are exact on any route."""

import ctypes
import os
from dataclasses import dataclass, replace

import numpy as np
import pytest
from harness import SYSTEM_PYTHON, python_of, run
from native import PRELOAD

LIBRARY = ctypes.CDLL(PRELOAD)
LIBRARY.ferryblas_kernel_launches.restype = ctypes.c_uint64
TYPES = {"s": np.float32, "d": np.float64, "c": np.complex64, "z": np.complex128}
NAMES = ["cblas_{}", "{}_", "scipy_cblas_{}64_", "{}_64_"]
MODE = os.environ.get("FERRYBLAS_MODE") or "device"


@dataclass
class Group:
    size: int
    m: int
    n: int
    k: int
    trans: str = "NN"
    alpha: complex = 2
    beta: complex = 3


class Stack:
    """Matrices with NaN in the gaps between their lines and between them."""

    def __init__(self, rng, dtype, by_rows, size, rows, cols):
        lines, length = (rows, cols) if by_rows else (cols, rows)
        self.ld = max(length, 1) + int(rng.integers(2))
        self.stride = self.ld * (lines + 1)
        self.memory = np.full((size, lines + 1, self.ld), np.nan, dtype)
        stored = self.memory[:, :lines, :length]
        for part in [stored.real, stored.imag] if np.iscomplexobj(stored) else [stored]:
            part[...] = rng.integers(-4, 5, stored.shape)
        self.values = stored if by_rows else stored.transpose(0, 2, 1)
        self.addresses = [matrix.ctypes.data for matrix in self.memory]


def operands(rng, dtype, by_rows, group):
    """The stacks of A, B and C, and the answer."""
    stacks, factors = [], []
    for trans, shape in zip(group.trans, [(group.m, group.k), (group.k, group.n)], strict=True):
        stacks.append(Stack(rng, dtype, by_rows, group.size, *shape[:: 1 if trans == "N" else -1]))
        x = stacks[-1].values.copy()
        factors.append({"N": x, "T": x.swapaxes(1, 2), "C": x.swapaxes(1, 2).conj()}[trans])
        if group.alpha == 0:
            stacks[-1].values[...] = np.nan
    c = Stack(rng, dtype, by_rows, group.size, group.m, group.n)
    answer = dtype(group.alpha) * (factors[0] @ factors[1]) + dtype(group.beta) * c.values
    if group.beta == 0:
        c.values[...] = np.nan
    return *stacks, c, answer


def multiply(letter, name, groups, is_strided=False, by_rows=False, spoil=None):
    """Checks the answers, and returns how many kernels ran. `spoil` makes arguments bad."""
    assert LIBRARY.ferryblas_set(b"mode", MODE.encode()) == 0
    rng, dtype, is_cblas = np.random.default_rng(len(groups)), TYPES[letter], "cblas" in name
    integer = np.int64 if "64" in name else np.int32
    a, b, c, answers = zip(*(operands(rng, dtype, by_rows, group) for group in groups), strict=True)
    before = [stack.values.copy() for stack in c]

    def each(field, kind=integer, of=groups):
        return np.array([getattr(item, field) for item in of], kind)

    def flags(side):
        letters = [group.trans[side] for group in groups]
        numbers = [111 + "NTC".index(flag) for flag in letters]
        return np.array(numbers, np.int32) if is_cblas else np.array(letters, "S1")

    def matrices(stacks):
        if is_strided:
            return [stacks[0].memory, each("ld", of=stacks), each("stride", of=stacks)]
        addresses = [address for stack in stacks for address in stack.addresses]
        return [np.array(addresses, np.uintp), each("ld", of=stacks)]

    def passed(array, is_scalar):
        if is_cblas and is_scalar and array.dtype.kind != "c":
            return np.ctypeslib.as_ctypes_type(array.dtype)(array[0])
        return ctypes.c_void_p(array.ctypes.data)

    arrays = [flags(0), flags(1), each("m"), each("n"), each("k"), each("alpha", dtype)]
    arrays += [*matrices(a), *matrices(b), each("beta", dtype), *matrices(c)]
    count = np.array([len(groups)], integer)
    arrays += [each("size")] if is_strided else [count, each("size")]
    for position, value in (spoil or {}).items():
        arrays[position - 2][-1] = value
    arguments = [passed(x, x.ndim == 1 and (is_strided or x is count)) for x in arrays]
    routine = LIBRARY[name.format(f"{letter}gemm_batch{'_strided' * is_strided}")]
    launches = LIBRARY.ferryblas_kernel_launches()
    routine(*([102 - by_rows] if is_cblas else []), *arguments)

    for stack, answer in zip(c, before if spoil else answers, strict=True):
        np.testing.assert_array_equal(stack.values, answer)
        assert np.isfinite(stack.memory).sum() == answer.size
    return LIBRARY.ferryblas_kernel_launches() - launches


def random_group(rng, letter):
    unit = 1j if letter in "cz" else 1
    extents = (int(rng.choice([1, 2, 17, 33, 131])) for _ in range(3))
    trans = "".join(rng.choice(list("NTC"), 2))
    return Group(int(rng.integers(1, 9)), *extents, trans, 2 + unit, rng.choice([0, 1, 2 - unit]))


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("letter", TYPES)
def test_random_groups(letter, name):
    rng = np.random.default_rng([ord(letter), len(name)])
    for by_rows in [False, True] if "cblas" in name else [False]:
        groups = [random_group(rng, letter) for _ in range(8)]
        launches = [multiply(letter, name, groups, by_rows=by_rows)]
        launches += [multiply(letter, name, [group], True, by_rows) for group in groups]
        assert all((count > 0) == (MODE == "device") for count in launches)


def test_random_groups_among_some_with_nothing_to_multiply():
    plain = Group(3, 5, 6, 7)
    idle = [{"size": 0}, {"m": 0}, {"n": 0}, {"k": 0}, {"alpha": 0}, {"alpha": 0, "beta": 0}]
    groups = [replace(plain, **change) for change in idle]
    assert multiply("d", NAMES[0], groups) == 0
    assert (multiply("d", NAMES[0], [plain, *groups, plain]) > 0) == (MODE == "device")


def test_small_products_share_their_launches():
    assert 0 < multiply("d", NAMES[0], [Group(600, 8, 8, 8)]) < 60


def test_large_products_and_an_extreme_alpha_take_their_own_pipelines():
    groups = [Group(2, 300, 280, 260), Group(9, 4, 4, 4), Group(2, 5, 5, 5, "NN", 2.0**600, 0)]
    assert multiply("d", NAMES[1], groups) > 0


def test_in_the_simulator():
    assert multiply("c", NAMES[0], [Group(2, 3, 2, 5, "NC")]) > 0


@pytest.mark.parametrize(
    ("is_strided", "position", "value"),
    [
        *((False, *bad) for bad in [(2, 0), (5, -1), (9, 1), (15, -1), (16, -1)]),
        *((True, *bad) for bad in [(10, -1), (16, 1), (17, 0), (18, -1)]),
    ],
)
def test_a_bad_argument_leaves_every_group_alone(is_strided, position, value, capfd):
    groups = [Group(2, 3, 3, 3)] * (1 if is_strided else 2)
    assert multiply("d", NAMES[0], groups, is_strided, spoil={position: value}) == 0
    assert f" {position} " in "".join(capfd.readouterr())


@pytest.mark.parametrize("host", ["openblas", "mkl"])
def test_on_the_host(host):
    env = {"FERRYBLAS_MODE": "host", "MKL_THREADING_LAYER": "SEQUENTIAL"}
    if host == "mkl":
        mkl = next((python_of("mkl").parents[1] / "lib").glob("libmkl_rt.so.*"))
        env |= {"FERRYBLAS_HOST_BLAS": mkl, "MKL_VERBOSE": 1}
    selected = "random_groups and not 64"
    pytest = [SYSTEM_PYTHON, "-m", "pytest", "-qsp", "no:cacheprovider", "-k", selected]
    output = run(*pytest, __file__, env=env).stdout
    assert ("GEMM_BATCH(" in output and "GEMM_BATCH_STRIDED(" in output) == (host == "mkl")

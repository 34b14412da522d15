"""Our loops against NumPy's own. test_loops.py runs these in each NumPy, on the device."""

import ctypes
import os
import warnings
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.lib.stride_tricks import as_strided
from numpy.linalg import _umath_linalg as gufuncs
from numpy_loops import calls, changed, copies, ferryblas

N = 37
IS_NUMPY_2 = not np.__version__.startswith("1.")


def random(*shape, dtype="d"):
    rng = np.random.default_rng(shape)
    a = rng.standard_normal(shape)
    return (a + 1j * rng.standard_normal(shape) if dtype in "FD" else a).astype(dtype)


def regular(*shape, dtype="d"):
    """Well conditioned, with its large elements off the diagonal."""
    n = shape[-1]
    return random(*shape, dtype=dtype) + 3 * np.sqrt(n) * np.roll(np.eye(n), 1, axis=0)


def definite(*shape, dtype="d"):
    """Either triangle is, but they differ, so reading the wrong one shows."""
    return random(*shape, dtype=dtype) + 6 * np.sqrt(shape[-1]) * np.eye(shape[-1])


def spread(a, *steps):
    """The same values with these steps along the last axes, and NaN between them."""
    steps = (1,) * (a.ndim - len(steps)) + steps[-a.ndim :]
    memory = np.full([n * abs(step) for n, step in zip(a.shape, steps, strict=True)], np.nan)
    view = memory.astype(a.dtype)[tuple(slice(None, None, step) for step in steps)]
    view[...] = a
    return view


LAYOUTS = {
    "c": lambda a: a,
    "fortran": np.asfortranarray,
    "backwards": lambda a: spread(a, -1, -1, -1),
    "gaps": lambda a: spread(a, 2, -2, 3),
    "rows_apart": lambda a: spread(a, -2, 2, 1),
}
every_layout = pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)
both_types = pytest.mark.parametrize("dtype", "dD")


def outcome(function, *arguments):
    with warnings.catch_warnings(record=True) as caught, np.errstate(all="warn"):
        warnings.simplefilter("always")
        try:
            results = function(*arguments)
        except np.linalg.LinAlgError as error:
            return [], [str(error)]
    return results if isinstance(results, tuple) else [results], [str(w.message) for w in caught]


def compare(function, *arguments, by="us", tolerance=1e-10):
    """`by` is who must do the work: us, numpy, both, or None for any. Gives the messages."""
    with changed("mode", "host"):
        expected, expected_messages = outcome(function, *arguments)
    before = [np.copy(argument) for argument in arguments]
    ferryblas.ferryblas_reset_counts()
    found, messages = outcome(function, *arguments)
    assert by in ("numpy", None) or ferryblas.ferryblas_kernel_launches() > 0
    assert by is None or (copies() == 0) == (by == "us")
    assert messages == expected_messages
    for x, y in zip(found, expected, strict=True):
        assert type(x) is type(y)
        x, y = np.asarray(x), np.asarray(y)
        assert (x.dtype, x.shape, x.strides) == (y.dtype, y.shape, y.strides)
        np.testing.assert_allclose(x, y, rtol=tolerance, atol=tolerance)
    for argument, former in zip(arguments, before, strict=True):
        np.testing.assert_array_equal(argument, former)
    return messages


def check_direct_methods(shape, dtype, layout):
    a, spd = (layout(make(*shape, dtype=dtype)) for make in (regular, definite))
    compare(np.linalg.solve, a, layout(random(*shape[:-1], 3, dtype=dtype)))
    compare(gufuncs.solve1, a, layout(random(*shape[:-1], dtype=dtype)))
    for function in np.linalg.inv, np.linalg.det, np.linalg.slogdet:
        compare(function, a)
    compare(np.linalg.cholesky, spd)
    if IS_NUMPY_2:
        compare(lambda x: np.linalg.cholesky(x, upper=True), spd)


@both_types
@every_layout
def test_direct_methods(layout, dtype):
    check_direct_methods((N, N), dtype, layout)


@both_types
@every_layout
def test_general_eigenproblems(layout, dtype):
    """The order of the values is free, and so is the sign of a real matrix's vector."""

    def order_of(values):
        return np.lexsort([values.imag, values.real.round(8)])

    def pairs(a):
        values, vectors = np.linalg.eig(a)
        order = order_of(values)
        return values[order], (vectors * np.sign(vectors[0].real))[:, order]

    def values(a):
        found = np.linalg.eigvals(a)
        return found[order_of(found)]

    a = random(N, N, dtype=dtype)
    isolated = a * (np.arange(N) != 5)[:, None] + np.eye(N)
    for function in pairs, values:
        compare(function, layout(a))
    compare(values, layout(isolated))
    w, v = np.linalg.eig(layout(np.stack([a, isolated])))
    np.testing.assert_allclose(np.stack([a, isolated]) @ v, v * w[:, None], atol=1e-10)


@both_types
@every_layout
def test_orthogonal_methods(layout, dtype):
    for uplo in "LU":
        for function in np.linalg.eigh, np.linalg.eigvalsh:
            compare(function, layout(definite(N, N, dtype=dtype)), uplo)
    for m, n in (N, 28), (28, N), (5, 1), (1, 5):
        a = layout(random(m, n, dtype=dtype))
        for mode in "reduced", "complete", "r", "raw":
            compare(np.linalg.qr, a, mode)
        for full, has_vectors in (True, True), (False, True), (False, False):
            compare(np.linalg.svd, a, full, has_vectors)
        compare(np.linalg.lstsq, a, layout(random(m, 2, dtype=dtype)), -1)


def test_matrices_that_are_turned_in_pieces():
    check_direct_methods((1100, 1100), "d", LAYOUTS["c"])


def test_zero_strides():
    row = random(N)
    compare(np.linalg.solve, regular(N, N), np.broadcast_to(row, (N, N)))
    compare(np.linalg.solve, regular(N, N), np.broadcast_to(row[:, None], (N, 4)))
    compare(np.linalg.eigvalsh, np.broadcast_to(2.0, (N, N)))
    compare(np.linalg.lstsq, np.broadcast_to(row[:9], (N, 9)), row, 1e-9)
    compare(np.linalg.inv, as_strided(random(2 * N), (N, N), (8, 8)), tolerance=1e-8)


@every_layout
def test_out_gets_its_elements_and_no_others(layout):
    def into_out(gufunc, a):
        out = layout(np.zeros_like(a))
        gufunc(a, out=out)
        return out if out.base is None else out.base

    for shape in (N, N), (6, 9, 9):
        compare(into_out, gufuncs.inv, regular(*shape))
        compare(into_out, gufuncs.cholesky_lo, definite(*shape))


@pytest.mark.parametrize("shape", [(N, N), (6, 9, 9)])
def test_out_that_overlaps_an_input_or_itself(shape):
    def in_place(gufunc, view):
        a = regular(*shape)
        return gufunc(*[a] * gufunc.nin, out=view(a))

    def into_one_row():
        out = as_strided(np.zeros(shape[-1]), shape, (0,) * (len(shape) - 1) + (8,))
        return gufuncs.inv(regular(*shape), out=out).copy()

    for gufunc in gufuncs.inv, gufuncs.solve, np.matmul:
        for view in lambda a: a, lambda a: a[::-1], lambda a: a.swapaxes(-1, -2):
            compare(in_place, gufunc, view, by=None)
    compare(into_one_row, by=None)


def test_strides_of_half_elements_stay_with_numpy():
    a = as_strided(random(3 * N * N, dtype="D"), (N, N), (16 * N + 8, 16))
    compare(np.linalg.slogdet, a, by="numpy")


def test_failures_and_warnings():
    a = regular(N, N)
    assert compare(np.linalg.det, a * 1e30) == ["overflow encountered in det"]
    assert compare(np.linalg.det, a * 1e-30) == ["underflow encountered in det"]
    assert compare(np.linalg.cholesky, -definite(N, N)) == ["Matrix is not positive definite"]
    a[:, 5] = 0
    assert compare(np.linalg.inv, a) == ["Singular matrix"]
    assert compare(gufuncs.inv, a + 0j) == ["invalid value encountered in inv"]
    assert compare(np.linalg.slogdet, a) == compare(np.linalg.det, a) == []
    a[3, 2] = np.nan
    for function in np.linalg.det, np.linalg.inv, np.linalg.eigh, np.linalg.svd, np.linalg.qr:
        compare(function, a, by="both")


@pytest.mark.parametrize("shape", [(0, 4, 4), (3, 0, 0), (2, 0, 4, 4)])
def test_empty_stacks(shape):
    a = np.zeros(shape)
    for function in np.linalg.inv, np.linalg.det, np.linalg.cholesky, np.linalg.eigh, np.linalg.svd:
        compare(function, a, by=None)
    compare(np.matmul, a, a, by=None)


@both_types
@every_layout
def test_stacks(layout, dtype):
    check_direct_methods((7, 11, 11), dtype, layout)
    assert calls("zpotrf" if dtype == "D" else "dpotrf") == 1


@pytest.mark.parametrize("n", [1, 2, 3, 4, 8, 17, 33, 64, 130])
def test_stacks_of_each_order(n):
    check_direct_methods((70 if n < 20 else 3, n, n), "d", LAYOUTS["c"])


def test_stacks_that_broadcast():
    compare(np.linalg.solve, regular(9, 9), random(5, 9, 2))
    compare(np.linalg.solve, regular(4, 1, 9, 9), random(1, 5, 9, 2))
    compare(np.linalg.eigh, definite(3, N, N))


def test_a_stack_that_is_larger_than_the_memory():
    with changed("device_memory", "1M"):
        check_direct_methods((3000, 9, 9), "d", LAYOUTS["c"])
        assert ferryblas.ferryblas_kernel_launches() > 4


@both_types
@pytest.mark.parametrize("flaw", ["zero", "dependent", "nan", "inf", "tiny"])
def test_a_bad_member_gives_what_it_gives_in_numpy(flaw, dtype):
    a, spd = regular(20, 3, 3, dtype=dtype), definite(20, 3, 3, dtype=dtype)
    v = np.array([0.1, 0.7, 0.3])
    for stack, dependent in (a, np.arange(1, 10).reshape(3, 3)), (spd, np.outer(v, v)):
        for member in 0, 7, 8, 19:
            if flaw in ("nan", "inf"):
                stack[member, 2, 1] = float(flaw)
            else:
                tiny = 1e-310 * stack[member]
                stack[member] = {"zero": 0, "dependent": dependent, "tiny": tiny}[flaw]
    for function in np.linalg.inv, gufuncs.inv, np.linalg.det, np.linalg.slogdet:
        compare(function, a, by="both")
    compare(gufuncs.solve, a, spd, by="both")
    compare(gufuncs.cholesky_lo, spd, by="both")


def test_the_determinants_of_a_stack_overflow_as_numpys_do():
    assert compare(np.linalg.det, regular(5, 4, 4) * 1e90) == ["overflow encountered in det"]


@pytest.mark.parametrize("dtype", "fdFD")
def test_stacks_of_products(dtype):
    a, b = random(6, 9, 13, dtype=dtype), random(6, 13, 5, dtype=dtype)
    by_columns = a.swapaxes(1, 2).copy().swapaxes(1, 2)
    for x, y in (a, b), (by_columns, b[::-1]), (a[0], b), (a, b[0]), (a[:, :4], b[0, :, 1:]):
        compare(np.matmul, x, y, tolerance=1e-4 if dtype in "fF" else 1e-12)
        assert calls("sdcz"["fdFD".index(dtype)] + "matmul") == 1


def test_products_that_stay_with_numpy():
    a = random(6, 9, 9)
    for b in a.swapaxes(1, 2), a[:, ::-1], a[0, 0], a[:, :, :1]:
        compare(np.matmul, a, b, by=None)
        assert calls("dmatmul") == 0


def test_threads():
    stacks = [regular(30 + i, 6, 6) for i in range(3)] + [regular(N, N)]
    ferryblas.ferryblas_reset_counts()
    with ThreadPoolExecutor(4) as pool:
        errors = pool.map(lambda a: abs(np.linalg.inv(a) @ a - np.eye(len(a.T))).max(), stacks * 5)
        assert max(errors) < 1e-13
    assert (calls("dgesv"), calls("dmatmul"), copies()) == (20, 15, 0)


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_child_computes_on_the_host():
    a = regular(5, 6, 6)
    inverse = np.linalg.inv(a)
    if (child := os.fork()) == 0:
        is_right = False
        try:
            ferryblas.ferryblas_reset_counts()
            is_right = np.allclose(np.linalg.inv(a), inverse) and calls("dgesv", "host") == 1
        finally:
            os._exit(not is_right)
    assert os.waitpid(child, 0)[1] == 0


@pytest.mark.parametrize("reads", [1, 2])
def test_a_device_that_fails_in_the_middle_of_a_stack(reads):
    reads_left = ctypes.c_int.in_dll(ferryblas, "reads_before_failure")
    a = regular(18, 60, 60)
    a[[2, 16]] = 0
    for function, arguments, routine in [
        (gufuncs.inv, [a], "dgesv"),
        (np.linalg.slogdet, [a], "dgetrf"),
        (np.matmul, [a, a[::-1]], "dmatmul"),
    ]:
        with changed("device_memory", "1M"):
            compare(function, *arguments, by=None)
            reads_left.value = reads
            compare(function, *arguments, by=None)
        assert (reads_left.value, calls(routine, "host")) == (-1, 1)

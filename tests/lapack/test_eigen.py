"""The rules of docs/lapack.md for Hermitian eigenproblems, on the device."""

import numpy as np
import pytest
from binding import FAMILIES, TYPES, Lapack
from checks import positive_definite, precise
from checks_eigen import (
    assert_eigenpairs,
    hermitian,
    solve,
    solve_for_subset,
    solve_pencil,
    stem_of,
    sygvd,
)

N = 150  # three panels, two tiles or more, and uneven merges


@pytest.fixture(params=TYPES)
def lapack(request):
    return Lapack(request.param, FAMILIES[list(TYPES).index(request.param)])


def tridiagonal(diagonal, beside):
    beside = np.broadcast_to(beside, len(diagonal) - 1)
    return np.diag(diagonal) + np.diag(beside, 1) + np.diag(beside, -1)


def with_values(lapack, values):
    q = np.linalg.qr(precise(lapack.random(len(values), len(values))))[0]
    return q * values @ q.conj().T


def hard_matrices(lapack, n):
    i, eps = np.arange(n), float(lapack.limits.eps)
    return {
        "hilbert": lambda: 1 / (1 + i + i[:, None]),
        "kernel": lambda: np.exp(-30 * ((i - i[:, None]) / n) ** 2),
        "ones": lambda: np.ones((n, n)),
        "zero": lambda: np.zeros((n, n)),
        "graded": lambda: hermitian(lapack, n) * eps ** (3 * (i + i[:, None]) / n),
        "tight clusters": lambda: with_values(lapack, 1 + i % 3 + i * eps),
        "loose clusters": lambda: with_values(lapack, i % 2 + i * eps**0.5),
        "geometric": lambda: with_values(lapack, (-1) ** i * eps ** (i / n)),
        "wilkinson": lambda: tridiagonal(abs(i - (n - 1) / 2), 1),
        "glued wilkinson": lambda: tridiagonal(abs(i % 21 - 10), np.where(i[1:] % 21, 1, eps**0.5)),
        "second difference": lambda: tridiagonal(np.full(n, 2), -1),
        "clement": lambda: tridiagonal(np.zeros(n), np.sqrt(i[1:] * (n - i[1:]))),
        "nearly identity": lambda: tridiagonal(np.ones(n), 100 * eps * np.sin(i[1:])),
        "arrow": lambda: np.diag(i) + np.outer(i == 0, 1 / (1 + i)) + np.outer(1 / (1 + i), i == 0),
    }


@pytest.mark.parametrize("name", hard_matrices(Lapack("d"), 1))
@pytest.mark.parametrize(
    ("letter", "n"),
    [("s", N), ("z", N), *(pytest.param(letter, 1100, id=f"{letter}-long") for letter in TYPES)],
)
def test_vectors_are_orthonormal_for_a_hard_matrix(letter, n, name):
    lapack = Lapack(letter)
    a = hard_matrices(lapack, n)[name]()
    if lapack.is_complex:
        a = a * np.exp(1j * np.subtract.outer(range(n), range(n)))
    a = ((a + a.conj().T) / 2).astype(lapack.dtype)
    assert_eigenpairs(lapack, a, *solve(lapack, a))


def test_large_merges_give_a_subset():
    """Above order 256 they use gemm, and the last has only the wanted columns."""
    lapack = Lapack("d")
    a = hermitian(lapack, 521)
    result = solve_for_subset(lapack, a, positions=[100, 390])
    assert_eigenpairs(lapack, a, *result, slice(99, 390))


@pytest.mark.parametrize("end", ["huge", "tiny", "subnormal"])
def test_either_end_of_the_range_works_as_well_as_the_middle(lapack, end):
    limits, a = lapack.limits, np.round(8 * hermitian(lapack, 70))
    exponent = {"huge": limits.maxexp - 10, "tiny": limits.minexp, "subnormal": limits.minexp - 12}
    factor = lapack.real.type(2.0 ** exponent[end])
    (_, w, z), (info, scaled_w, scaled_z) = solve(lapack, a), solve(lapack, a * factor)
    assert info == 0
    np.testing.assert_allclose(scaled_w, w * factor, 4 * limits.eps, limits.smallest_subnormal)
    np.testing.assert_allclose(scaled_z, z, atol=1000 * limits.eps)


def test_a_diagonal_matrix_keeps_its_values_exactly(lapack):
    values = lapack.random(40).real * 2.0 ** lapack.rng.integers(-30, 30, 40).astype(lapack.real)
    _, w, z = solve(lapack, np.diag(values).astype(lapack.dtype))
    np.testing.assert_array_equal(w, np.sort(values))
    np.testing.assert_array_equal(z, np.eye(40)[:, np.argsort(values)])
    np.testing.assert_array_equal(solve(lapack, np.eye(9, dtype=lapack.dtype))[2], np.eye(9))


def test_values_have_the_same_bits_whatever_else_is_asked_for(lapack):
    a = hermitian(lapack, N)
    _, w, z = solve(lapack, a)
    assert solve(lapack, a, "N", "U", "syev")[1].tobytes() == w.tobytes()
    assert solve_for_subset(lapack, a, positions=[7, 9])[1].tobytes() == w[6:9].tobytes()
    assert solve(lapack, a)[2].tobytes() == z.tobytes()


@pytest.mark.parametrize(
    ("interval", "expected"),
    [([1.0, 3.0], [2, 2, 3]), ([-np.inf, 1.0], [1]), ([2.25, 2.5], []), ([4.0, np.inf], [])],
)
def test_an_interval_holds_its_upper_end_only(lapack, interval, expected):
    a = np.diag([3, 2, 4, 1, 2]).astype(lapack.dtype)
    info, w, z = solve_for_subset(lapack, a, interval=interval)
    assert (info, list(w)) == (0, expected)
    np.testing.assert_array_equal(a @ z, z * w)


@pytest.mark.parametrize("letter", "cz")
def test_the_imaginary_part_of_the_diagonal_is_ignored(letter):
    lapack = Lapack(letter)
    a = hermitian(lapack, 20)
    spoilt = a.copy()
    spoilt.imag[np.diag_indices(20)] = np.nan
    assert_eigenpairs(lapack, a, *solve(lapack, spoilt))


@pytest.mark.parametrize("value", [np.nan, np.inf])
@pytest.mark.parametrize("place", [(0, 0), (69, 3), (69, 69)])
def test_nan_or_inf_is_no_success(lapack, value, place):
    a, b = hermitian(lapack, 70), positive_definite(lapack, 70)
    bad_a, bad_b = a.copy(), b.copy()
    bad_a[place] = bad_b[place] = value
    for info, w, *_ in [solve(lapack, bad_a), solve_pencil(lapack, 2, bad_a, b)]:
        assert info == 1 and np.isnan(w).all()
    info, w, _ = solve_for_subset(lapack, bad_a, positions=[1, 2])
    assert (info, len(w)) == (1, 0)
    assert solve_pencil(lapack, 1, a, bad_b)[0] > 0


@pytest.mark.parametrize(("itype", "uplo"), [(1, "L"), (1, "U"), (2, "L"), (3, "U")])
def test_each_kind_of_pencil(lapack, itype, uplo):
    sygvd(lapack, 70, (itype, "V", uplo))


@pytest.mark.parametrize(
    ("position", "value"), [(1, 0), (1, 4), (2, "X"), (3, "X"), (4, -1), (6, 2), (8, 2), (11, 3)]
)
def test_a_bad_argument_of_a_pencil_is_named(lapack, position, value):
    """Netlib's testers try those of the other routines."""
    work = [None, 99] * (3 if lapack.is_complex else 2)
    arguments = [1, "N", "L", 3, None, 3, None, 3, None, *work]
    arguments[position - 1] = value
    assert lapack(stem_of(lapack, "sygvd"), *arguments, has_work=False) == -position


@pytest.mark.parametrize("uplo", "LU")
def test_a_pencil_that_is_not_definite_names_the_pivot(lapack, uplo):
    a, b = hermitian(lapack, N), positive_definite(lapack, N)
    b[140, 140] = -1
    assert solve_pencil(lapack, 1, a, b, uplo=uplo)[0] == N + 141


def test_a_query_touches_only_work_and_is_rounded_up(lapack):
    n, iwork = 5001, lapack.integers(1)
    work, rwork = np.zeros(1, lapack.dtype), np.zeros(1, lapack.real)
    arrays = [work, -1, *([rwork, -1] if lapack.is_complex else []), iwork, -1]
    stem = stem_of(lapack, "syevd")
    assert lapack(stem, "V", "L", n, None, n, None, *arrays, has_work=False) == 0
    assert int(work[0].real) >= (2 * n + n * n if lapack.is_complex else 1 + 6 * n + 2 * n * n)
    assert int(rwork[0]) >= (1 + 5 * n + 2 * n * n) * lapack.is_complex
    assert iwork[0] >= 3 + 5 * n

"""The rules of docs/lapack.md for LU, Cholesky and triangles, on the device."""

import ctypes

import numpy as np
import pytest
from binding import FAMILIES, TYPES, Lapack, half, read_only
from checks import (
    CHECKS,
    assert_is_cholesky,
    assert_is_lu,
    assert_solves,
    estimate,
    host_cholesky,
    host_lu,
    norm,
    positive_definite,
    triangular,
)
from scipy import linalg

N = 270  # three panels

both_halves = pytest.mark.parametrize("uplo", "LU")


@pytest.fixture(params=TYPES)
def lapack(request):
    return Lapack(request.param, FAMILIES[list(TYPES).index(request.param)])


def factor(lapack, a):
    lu, pivots = a.copy(), lapack.integers(min(a.shape))
    return lapack("getrf", *a.shape, lu, pivots), lu, pivots


@pytest.mark.parametrize("routine", CHECKS)
def test_a_routine_is_right_across_panels(lapack, routine):
    CHECKS[routine](lapack, N)


@pytest.mark.parametrize("family", FAMILIES)
def test_every_name_answers(family):
    for letter in TYPES:
        for check in CHECKS.values():
            check(Lapack(letter, family), 3)


def test_our_factors_serve_the_host(lapack):
    a, b = lapack.random(N, N), lapack.random(N, 2)
    _, lu, pivots = factor(lapack, a)
    assert_solves(lapack, a, linalg.lu_solve((lu, pivots - 1), b), b)


@pytest.mark.parametrize("shape", [(N, N), (3000, 140), (140, 600)])
@pytest.mark.parametrize("letter", "dz")
def test_lu_picks_the_hosts_pivots(letter, shape):
    lapack = Lapack(letter)
    a = lapack.random(*shape)
    expected = getattr(linalg.lapack, f"{letter}getrf")(a)[1] + 1
    np.testing.assert_array_equal(factor(lapack, a)[2], expected)


def test_lu_takes_the_first_of_equals(lapack):
    """Every column has its largest value in all the rows from some row down."""
    a = np.zeros((1500, N), lapack.dtype)
    for j in range(N):
        a[400 + 4 * j + np.arange(4), j] = [-2, 2, -2, 2]
    a[1499, 0] = 2
    np.testing.assert_array_equal(factor(lapack, a)[2], 401 + 4 * np.arange(N))


@pytest.mark.parametrize("letter", "cz")
def test_lu_ranks_complex_values_by_the_sum_of_their_parts(letter):
    lapack = Lapack(letter)
    a = np.eye(N, dtype=lapack.dtype)
    a[200:203, 200] = [1, 5, 3 - 3j]
    assert factor(lapack, a)[2][200] == 203


@pytest.mark.parametrize("zeros", [[0], [5, 200], [128, 129], [N - 1]])
def test_lu_goes_on_past_a_zero_pivot_and_names_the_first(lapack, zeros):
    a = lapack.random(N, N)
    a[:, zeros] = 0
    info, lu, pivots = factor(lapack, a)
    assert info == zeros[0] + 1
    assert_is_lu(lapack, a, lu, pivots)


def test_lu_divides_by_a_pivot_whose_reciprocal_overflows(lapack):
    a = np.eye(N, dtype=lapack.dtype)
    a[140:142, 140] = lapack.limits.tiny / 64, lapack.limits.tiny / 128
    info, lu, _ = factor(lapack, a)
    assert (info, lu[141, 140]) == (0, 0.5)


@pytest.mark.parametrize("value", [np.nan, np.inf])
@pytest.mark.parametrize("place", [np.s_[:], np.s_[:, 130], np.s_[3], np.s_[200, 7]], ids=str)
def test_lu_of_nan_or_inf_has_valid_pivots_and_no_false_success(lapack, value, place):
    a = lapack.random(N, N)
    a[place] = value
    info, lu, pivots = factor(lapack, a)
    assert np.all((np.arange(N) < pivots) & (pivots <= N))
    assert info > 0 or not np.isfinite(lu).all()


def test_a_singular_system_leaves_b_alone(lapack):
    a, b = lapack.random(N, N), read_only(lapack.random(N, 3))
    a[:, 150] = 0
    lu, pivots = a.copy(), lapack.integers(N)
    assert lapack("gesv", N, 3, lu, pivots, b) == 151
    assert_is_lu(lapack, a, lu, pivots)
    assert lapack("trtrs", "U", "T", "N", N, 3, half(a, "U"), b, has_work=None) == 151
    a = positive_definite(lapack, N)
    a[150, 150] = 0
    assert lapack("posv", "L", N, 3, half(a, "L"), b) == 151


def test_a_singular_triangle_has_no_inverse_and_no_condition(lapack):
    a = triangular(lapack, N, "U", "N")
    a[[140, 200], [140, 200]] = 0
    a, pivots, work = read_only(a), np.arange(1, N + 1, dtype=lapack.integer), lapack.random(N)
    assert lapack("trtri", "U", "N", N, half(a, "U"), has_work=None) == 141
    assert lapack("potri", "U", N, half(a, "U"), has_work=None) == 141
    assert lapack("getri", N, a, pivots, work, N, has_work=None) == 141
    assert estimate(lapack, "trcon", N, "1", "U", "N", N, half(a, "U"), has_work=None) == 0
    assert estimate(lapack, "gecon", N, "I", N, a, 1.0, has_work=None) == 0
    assert estimate(lapack, "pocon", N, "U", N, half(a, "U"), 1.0, has_work=None) == 0


def test_no_right_hand_side_still_factors_and_finds_a_zero(lapack):
    a, none = positive_definite(lapack, 20), lapack.random(20, 0)
    lu, pivots, cholesky = a.copy(), lapack.integers(20), a.copy()
    assert lapack("gesv", 20, 0, lu, pivots, none) == 0
    assert_is_lu(lapack, a, lu, pivots)
    assert lapack("posv", "U", 20, 0, half(cholesky, "U"), none) == 0
    assert_is_cholesky(lapack, a, cholesky, "U")
    a[7, 7] = 0
    for diag, info in [("N", 8), ("U", 0)]:
        assert lapack("trtrs", "L", "N", diag, 20, 0, a, none, has_work=None) == info


@both_halves
@pytest.mark.parametrize(("row", "value"), [(0, -1), (127, 0), (128, np.nan), (N - 1, -np.inf)])
def test_cholesky_names_the_first_bad_pivot_and_factors_what_is_before(lapack, uplo, row, value):
    a = positive_definite(lapack, N)
    a[-1, -1] = -1
    a[row, row] = value
    result = a.copy()
    assert lapack("potrf", uplo, N, half(result, uplo), has_work=None) == row + 1
    assert_is_cholesky(lapack, a[:row, :row], result[:row, :row], uplo)


@both_halves
@pytest.mark.parametrize("value", [np.nan, np.inf])
def test_cholesky_fails_where_nan_or_inf_reaches_the_diagonal(lapack, uplo, value):
    a = positive_definite(lapack, N)
    a[200, 3] = a[3, 200] = value
    assert lapack("potrf", uplo, N, half(a, uplo)) == 201


def test_an_early_failure_of_cholesky_is_cheap():
    """SciPy tries it on any symmetric matrix."""
    lapack, n = Lapack("d"), 1300
    a = np.eye(n)
    assert lapack("potrf", "U", n, half(a, "U")) == 0
    whole = lapack.kernels
    a[:2, :2] = [[1, 2], [2, 1]]
    assert lapack("potrf", "U", n, half(a, "U"), has_work=None) == 2
    assert lapack.kernels <= whole / 2


@both_halves
def test_cholesky_ignores_the_other_triangle_and_an_imaginary_diagonal(uplo):
    """Columns this long have whole pages in the other triangle, which are closed."""
    lapack, n = Lapack("z"), 600
    a = positive_definite(lapack, n)
    result = a.copy()
    result.imag[np.diag_indices(n)] = 1e30
    assert lapack("potrf", uplo, n, half(result, uplo)) == 0
    assert_is_cholesky(lapack, a, result, uplo)


@pytest.mark.parametrize("end", ["low", "high"])
def test_either_end_of_the_range_works_as_well_as_any(lapack, end):
    """The scale is an even power of two, which changes no digit of the answers."""
    scale = 2.0 ** (lapack.limits.minexp + 22 if end == "low" else lapack.limits.maxexp - 16)
    a, b = positive_definite(lapack, N), lapack.random(N, 2)
    for stem in "gesv", "posv":
        scaled, x = a * lapack.real.type(scale), b * lapack.real.type(scale)
        if stem == "gesv":
            assert lapack(stem, N, 2, scaled, lapack.integers(N), x) == 0
        else:
            assert lapack(stem, "L", N, 2, half(scaled, "L"), x) == 0
        assert_solves(lapack, a, x, b)

    def conditions(by):
        lu, root = host_lu(lapack, a)[0], host_cholesky(a, "U") * lapack.real.type(by**0.5)
        lu = np.tril(lu, -1) + np.triu(lu) * lapack.real.type(by)
        return [
            estimate(lapack, "gecon", N, "1", N, lu, norm(a) * by),
            estimate(lapack, "pocon", N, "U", N, half(root, "U"), norm(a) * by),
            estimate(lapack, "trcon", N, "I", "U", "N", N, half(lu, "U")),
        ]

    np.testing.assert_allclose(conditions(scale), conditions(1.0), rtol=1e-3)


@pytest.mark.parametrize("which", "1I")
def test_gecon_leaves_a_near_null_vector_in_work(lapack, which):
    """The host's tgsyl reads it, by way of latdf."""
    n = 8
    u = np.triu(lapack.random(n, n)) + 4 * np.eye(n, dtype=lapack.dtype)
    u[3, 3] = 1e-4
    work, rcond = np.full(4 * n, np.nan, lapack.dtype), np.zeros(1, lapack.real)
    second = np.zeros(2 * n, lapack.real) if lapack.is_complex else lapack.integers(n)
    assert lapack("gecon", which, n, u, 1.0, rcond, work, second) == 0
    v = work[n : 2 * n]
    shrunk = (u if which == "1" else u.conj().T) @ v
    np.testing.assert_allclose(np.abs(shrunk).sum() / np.abs(v).sum(), rcond[0], rtol=0.05)


def test_a_condition_past_the_range_is_zero(lapack):
    """This inverse grows sixteenfold with each row."""
    a = (np.eye(N) - 15 * np.triu(np.ones((N, N)), 1)).astype(lapack.dtype)
    assert estimate(lapack, "trcon", N, "1", "U", "U", N, half(a, "U", "U")) == 0
    assert estimate(lapack, "gecon", N, "1", N, a, norm(a)) == 0


def test_nan_reaches_every_answer(lapack):
    a = triangular(lapack, N, "U", "N")
    a[5, 200] = np.nan
    pivots = np.arange(1, N + 1, dtype=lapack.integer)
    for call in [
        lambda x: lapack("getrs", "N", N, N, a, pivots, x),
        lambda x: lapack("potrs", "U", N, N, half(a, "U"), x),
        lambda x: lapack("trtrs", "U", "C", "N", N, N, half(a, "U"), x),
    ]:
        x = lapack.random(N, N)
        assert call(x) == 0
        assert np.isnan(x).any(axis=0).all()
    for call in [
        lambda x: lapack("getri", N, x, pivots, lapack.random(N), N),
        lambda x: lapack("potri", "U", N, half(x, "U")),
        lambda x: lapack("trtri", "U", "N", N, half(x, "U")),
    ]:
        x = a.copy()
        assert call(x) == 0
        assert np.isnan(x).any()
    assert not estimate(lapack, "gecon", N, "1", N, a, 1.0) > 0
    assert not estimate(lapack, "pocon", N, "U", N, half(a, "U"), 1.0) > 0
    assert not estimate(lapack, "trcon", N, "1", "U", "N", N, half(a, "U")) > 0


def test_empty_sizes_touch_no_array(lapack):
    for stem, *arguments in [
        ("getrf", 0, 3, None, 1, None),
        ("getrf", 3, 0, None, 3, None),
        ("getrs", "N", 3, 0, None, 3, None, None, 3),
        ("gesv", 0, 2, None, 1, None, None, 1),
        ("potrf", "L", 0, None, 1),
        ("potrs", "L", 3, 0, None, 3, None, 3),
        ("posv", "U", 0, 2, None, 1, None, 1),
        ("potri", "U", 0, None, 1),
        ("trtrs", "U", "N", "N", 0, 2, None, 1, None, 1),
        ("trtri", "U", "N", 0, None, 1),
    ]:
        assert lapack(stem, *arguments, has_work=False) == 0
    assert estimate(lapack, "gecon", 0, "1", 0, None, 1, 0.0, has_work=False) == 1
    assert estimate(lapack, "pocon", 0, "L", 3, None, 3, 0.0, has_work=False) == 0
    assert estimate(lapack, "trcon", 0, "I", "L", "N", 0, None, 1, has_work=False) == 1


@pytest.mark.parametrize("n", [0, N, 2**24 + 1])
def test_a_query_touches_only_work_and_is_rounded_up(lapack, n):
    work = np.zeros(1, lapack.dtype)
    assert lapack("getri", n, None, max(n, 1), None, work, -1, has_work=False) == 0
    assert max(n, 1) <= int(work[0].real) <= n + 1


def test_a_bad_argument_sets_info_and_is_reported(lapack, capfd):
    """Netlib's testers try every one, but only with 32-bit integers, and no workspace."""
    assert lapack("getri", 3, None, 3, None, None, 2, has_work=False) == -6
    assert lapack("getri", 3, None, 2, None, None, -1, has_work=False) == -3
    assert lapack("gecon", "1", 3, None, 3, -1.0, None, None, None, has_work=False) == -5
    assert lapack("potrf", "X", -1, None, 0, has_work=False) == -1
    ctypes.CDLL(None).fflush(None)
    assert "".join(capfd.readouterr()).lower().count(f"{lapack.letter}getri") == 2


def test_the_same_call_gives_the_same_bits(lapack):
    a = lapack.random(N, N)
    assert factor(lapack, a)[1].tobytes() == factor(lapack, a)[1].tobytes()

"""General linear systems."""

import ctypes

import numpy as np
import pytest
from binding import Lapack, read_only
from checks import (
    assert_estimates,
    assert_inverts,
    assert_leaves_nan_and_inf_to_the_host,
    assert_small,
    assert_solves,
    estimate,
    near_an_end_of_the_range,
    norm,
    op,
    positive_definite,
    precise,
    right_hand_sides,
    triangular,
)
from family import Family, Simulation, Suite, linear_input
from scipy import linalg

N = 270  # three panels


def assert_is_lu(lapack, a, lu, pivots):
    (m, n), k = a.shape, len(pivots)
    assert np.all((np.arange(k) < pivots) & (pivots <= m))
    swapped = precise(a)
    for i, pivot in enumerate(pivots - 1):
        swapped[[i, pivot]] = swapped[[pivot, i]]
    lower = np.tril(precise(lu)[:, :k], -1) + np.eye(m, k)
    assert np.abs(lower).max() <= (1.4143 if lapack.is_complex else 1 + lapack.limits.eps)
    assert_small(lapack, lower @ np.triu(lu[:k]) - swapped, norm(a) * max(n / m, 1))


def general(lapack, m, n):
    """Plain, or with rows of very different sizes."""
    a = lapack.random(m, n)
    if lapack.rng.integers(3) == 0:
        a *= 2.0 ** lapack.rng.integers(-4, 4, (m, 1))
    return a


def host_lu(lapack, a):
    lu, pivots = linalg.lu_factor(a)
    return lu, read_only((pivots + 1).astype(lapack.integer))


def getrf(lapack, size):
    other = lapack.pick([size, size, 1 + size // 3, size + 3])
    m, n = lapack.pick([(size, other), (other, size)])
    a = general(lapack, m, n)
    lu, pivots = a.copy(), lapack.integers(min(m, n))
    assert lapack("getrf", m, n, lu, pivots) == 0
    assert_is_lu(lapack, a, lu, pivots)


def getrs(lapack, n):
    a, b, trans = general(lapack, n, n), right_hand_sides(lapack, n), lapack.pick("NTC")
    (lu, pivots), x = host_lu(lapack, a), b.copy()
    assert lapack("getrs", trans, n, b.shape[1], read_only(lu), pivots, x) == 0
    assert_solves(lapack, op(trans, a), x, b)


def gesv(lapack, n):
    a, b = general(lapack, n, n), right_hand_sides(lapack, n)
    lu, pivots, x = a.copy(), lapack.integers(n), b.copy()
    assert lapack("gesv", n, b.shape[1], lu, pivots, x) == 0
    assert_is_lu(lapack, a, lu, pivots)
    assert_solves(lapack, a, x, b)


def getri(lapack, n):
    a = general(lapack, n, n)
    inverse, pivots = host_lu(lapack, a)
    assert lapack("getri", n, inverse, pivots, np.zeros(n, lapack.dtype), n) == 0
    assert_inverts(lapack, a, inverse)


def gecon(lapack, n):
    a, which = general(lapack, n, n), lapack.pick("1OI")
    lu = read_only(host_lu(lapack, a)[0])
    assert_estimates(lapack, estimate(lapack, "gecon", n, which, n, lu, norm(a, which)), a, which)


FAMILY = Family(
    routines={"getrf": getrf, "getrs": getrs, "gesv": gesv, "getri": getri, "gecon": gecon},
    suites={"GE": Suite("xlintst", linear_input("GE", 11), verdicts=2)},
    simulation=Simulation("gesv", types="s", sizes=(19,)),
)


def factor(lapack, a):
    lu, pivots = a.copy(), lapack.integers(min(a.shape))
    return lapack("getrf", *a.shape, lu, pivots), lu, pivots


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


@pytest.mark.parametrize("routine", FAMILY.routines)
def test_nan_and_inf_get_the_hosts_answer(hosted, routine):
    assert_leaves_nan_and_inf_to_the_host(hosted, routine, FAMILY.routines[routine], N)


@pytest.mark.parametrize("anorm", [np.nan, np.inf])
def test_a_norm_that_is_not_finite_is_left_to_the_host(hosted, anorm):
    rcond, work = np.zeros(1, hosted.real), hosted.random(4 * N)
    a = np.eye(N, dtype=hosted.dtype)
    hosted("gecon", "1", N, a, anorm, rcond, work, work.copy(), declines=True)


def test_a_singular_matrix_stays_on_the_device(hosted):
    a = hosted.random(N, N)
    a[:, 150] = 0
    assert hosted("gesv", N, 1, a, hosted.integers(N), hosted.random(N, 1)) == 151


@pytest.mark.parametrize("value", [np.nan, np.inf])
@pytest.mark.parametrize("place", [np.s_[:], np.s_[:, 130], np.s_[3], np.s_[200, 7]], ids=str)
def test_with_no_host_lu_of_nan_or_inf_has_valid_pivots_and_no_false_success(lapack, value, place):
    a = lapack.random(N, N)
    a[place] = value
    info, lu, pivots = factor(lapack, a)
    assert np.all((np.arange(N) < pivots) & (pivots <= N))
    assert info > 0 or not np.isfinite(lu).all()


def test_with_no_host_nan_reaches_every_answer(lapack):
    a, x = triangular(lapack, N, "U", "N"), lapack.random(N, N)
    a[5, 200] = np.nan
    pivots = np.arange(1, N + 1, dtype=lapack.integer)
    assert lapack("getrs", "N", N, N, a, pivots, x) == 0
    assert np.isnan(x).any(axis=0).all()
    assert not estimate(lapack, "gecon", N, "1", N, a, 1.0) > 0
    assert lapack("getri", N, a, pivots, lapack.random(N), N) == 0
    assert np.isnan(a).any()


def test_a_singular_system_leaves_b_alone(lapack):
    a, b = lapack.random(N, N), read_only(lapack.random(N, 3))
    a[:, 150] = 0
    lu, pivots = a.copy(), lapack.integers(N)
    assert lapack("gesv", N, 3, lu, pivots, b) == 151
    assert_is_lu(lapack, a, lu, pivots)


def test_singular_factors_have_no_inverse_and_no_condition(lapack):
    a = triangular(lapack, N, "U", "N")
    a[[140, 200], [140, 200]] = 0
    a, pivots, work = read_only(a), np.arange(1, N + 1, dtype=lapack.integer), lapack.random(N)
    assert lapack("getri", N, a, pivots, work, N, has_work=None) == 141
    assert estimate(lapack, "gecon", N, "I", N, a, 1.0, has_work=None) == 0


def test_no_right_hand_side_still_factors(lapack):
    a = lapack.random(20, 20)
    lu, pivots = a.copy(), lapack.integers(20)
    assert lapack("gesv", 20, 0, lu, pivots, lapack.random(20, 0)) == 0
    assert_is_lu(lapack, a, lu, pivots)


@pytest.mark.parametrize("end", ["low", "high"])
def test_either_end_of_the_range_works_as_well_as_any(lapack, end):
    scale = near_an_end_of_the_range(lapack, end)
    a, b = positive_definite(lapack, N), lapack.random(N, 2)
    x = b * scale
    assert lapack("gesv", N, 2, a * scale, lapack.integers(N), x) == 0
    assert_solves(lapack, a, x, b)
    lu = host_lu(lapack, a)[0]
    scaled = np.tril(lu, -1) + np.triu(lu) * scale
    rcond = estimate(lapack, "gecon", N, "1", N, scaled, norm(a) * float(scale))
    assert rcond == pytest.approx(estimate(lapack, "gecon", N, "1", N, lu, norm(a)), rel=1e-3)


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
    assert estimate(lapack, "gecon", N, "1", N, a, norm(a)) == 0


def test_empty_sizes_touch_no_array(lapack):
    assert lapack("getrf", 0, 3, None, 1, None, has_work=False) == 0
    assert lapack("getrf", 3, 0, None, 3, None, has_work=False) == 0
    assert lapack("getrs", "N", 3, 0, None, 3, None, None, 3, has_work=False) == 0
    assert lapack("gesv", 0, 2, None, 1, None, None, 1, has_work=False) == 0
    assert estimate(lapack, "gecon", 0, "1", 0, None, 1, 0.0, has_work=False) == 1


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
    assert lapack("gecon", "X", -1, None, 0, 1.0, None, None, None, has_work=False) == -1
    ctypes.CDLL(None).fflush(None)
    assert "".join(capfd.readouterr()).lower().count(f"{lapack.letter}getri") == 2


def test_the_same_call_gives_the_same_bits(lapack):
    a = lapack.random(N, N)
    assert factor(lapack, a)[1].tobytes() == factor(lapack, a)[1].tobytes()

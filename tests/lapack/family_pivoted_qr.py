"""QR with column pivoting, and least squares by it."""

import numpy as np
import pytest
from binding import Lapack
from checks import assert_leaves_nan_and_inf_to_the_host, near_an_end_of_the_range, precise
from family import Family, Simulation, Suite, linear_input
from family_qr import SHAPES, assert_is_qr, room_for_solution, shape_around
from yardsticks import netlib


def work_for(lapack, m, n, columns=0):
    work = np.zeros(2 * min(m, n) + 3 * n + columns + 1, lapack.dtype)
    return [work, len(work), *[np.zeros(2 * n, lapack.real)] * lapack.is_complex]


def factor(lapack, a, fixed=(), **options):
    factors, tau = a.copy(), np.zeros(min(a.shape), lapack.dtype)
    pivots = np.isin(range(a.shape[1]), fixed).astype(lapack.integer)
    work = work_for(lapack, *a.shape)
    assert lapack("geqp3", *a.shape, factors, pivots, tau, *work, **options) == 0
    return factors, tau, pivots


def least_squares(lapack, a, b, rcond):
    """Returns the solution, the rank and the factors."""
    x, factors, rank = room_for_solution(a, b), a.copy(), lapack.integers(1)
    pivots, work = np.zeros(a.shape[1], lapack.integer), work_for(lapack, *a.shape, b.shape[1])
    assert lapack("gelsy", *a.shape, b.shape[1], factors, x, pivots, rcond, rank, *work) == 0
    return x[: a.shape[1]], rank[0], factors


def with_values(lapack, m, n, values):
    u, v = (np.linalg.qr(precise(lapack.random(rows, len(values))))[0] for rows in (m, n))
    return (u * values @ v.conj().T).astype(lapack.dtype)


def geqp3(lapack, size):
    a = lapack.random(*shape_around(lapack, size))
    fixed = np.flatnonzero(lapack.rng.random(a.shape[1]) < lapack.pick([0, 0, 0.2]))
    factors, tau, pivots = factor(lapack, a, fixed)
    assert sorted(pivots - 1) == list(range(a.shape[1]))
    assert list(pivots[: len(fixed)] - 1) == list(fixed)
    assert_is_qr(lapack, a[:, pivots - 1], factors, tau)
    diagonal = np.abs(factors.diagonal()[len(fixed) :])
    assert np.all(diagonal[1:] <= diagonal[:-1] * (1 + 30 * lapack.limits.eps**0.5))


def gelsy(lapack, size):
    m, n = shape_around(lapack, size)
    rank = lapack.pick([min(m, n), 1 + min(m, n) // 2 - (min(m, n) == 2)])
    a = with_values(lapack, m, n, np.linspace(1, 0.5, rank))
    b = lapack.random(m, lapack.pick([1, 2, 17]))
    x, found, _ = least_squares(lapack, a, b, 1e-3)
    assert found == rank
    expected = np.linalg.pinv(precise(a), 1e-3) @ b
    assert np.abs(x - expected).max() <= (50 + m + n) * lapack.limits.eps * np.linalg.norm(b, 2)


FAMILY = Family(
    routines={"geqp3": geqp3, "gelsy": gelsy},
    suites={
        "QP": Suite("xlintst", linear_input("QP", 6), routines="geqp3", has_error_exits=False),
        "LSY": Suite("xlintst", linear_input("LS", 6), routines="gelsy", sizes=(2, 5), types="cd"),
    },
    simulation=Simulation("geqp3", types="s", sizes=(11,), largest_group=4),
)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("letter", "dz")
def test_the_pivots_and_the_factors_are_netlibs(letter, shape):
    """Where the values fall steeply, the norms must be summed again."""
    lapack = Lapack(letter)
    steep = with_values(lapack, *shape, np.geomspace(1, 1e-9, min(shape)))
    ties = np.eye(*shape, dtype=lapack.dtype)[:, ::-1]
    for a, fixed in [(lapack.random(*shape), [5, 60]), (steep, []), (ties, [])]:
        ours, theirs = (factor(x, a, fixed) for x in (lapack, netlib(letter)))
        np.testing.assert_array_equal(ours[2], theirs[2])
        np.testing.assert_allclose(np.triu(ours[0]), np.triu(theirs[0]), atol=1e-10)


@pytest.mark.parametrize("shape", [(40, 30), (30, 40)])
@pytest.mark.parametrize("letter", "dz")
def test_the_rank_is_netlibs_where_the_values_have_no_gap(letter, shape):
    lapack = Lapack(letter)
    a, b = with_values(lapack, *shape, np.geomspace(1, 1e-6, 30)), lapack.random(shape[0], 2)
    for rcond in [0.0, *np.geomspace(1e-6, 2, 9)]:
        ours, theirs = (least_squares(x, a, b, rcond) for x in (lapack, netlib(letter)))
        assert ours[1] == theirs[1]
        np.testing.assert_allclose(ours[0], theirs[0], atol=1e-7 * np.abs(theirs[0]).max())
        np.testing.assert_allclose(ours[2], theirs[2], atol=1e-7)


@pytest.mark.parametrize("end", ["low", "high"])
def test_either_end_of_the_range_works_as_well_as_any(lapack, end):
    scale, a = near_an_end_of_the_range(lapack, end), lapack.random(30, 20)
    plain, scaled = factor(lapack, a), factor(lapack, a * scale)
    np.testing.assert_array_equal(scaled[2], plain[2])
    np.testing.assert_allclose(np.triu(scaled[0]) / scale, np.triu(plain[0]), atol=1e-4)


def test_a_zero_matrix_has_rank_0_and_the_solution_0(lapack):
    x, rank, _ = least_squares(lapack, np.zeros((4, 6), lapack.dtype), lapack.random(4, 2), 0.1)
    assert rank == 0 and not x.any()


def test_with_no_rows_the_fixed_columns_still_come_first(lapack):
    pivots = factor(lapack, np.zeros((0, 4), lapack.dtype), [2], has_work=False)[2]
    assert list(pivots) == [3, 2, 1, 4]


def test_nan_and_inf_get_the_hosts_answer(hosted):
    assert_leaves_nan_and_inf_to_the_host(hosted, "geqp3", geqp3, 30)

    def square(lapack, n):
        least_squares(lapack, lapack.random(n, n), lapack.random(n, 2), 1e-6)

    assert_leaves_nan_and_inf_to_the_host(hosted, "gelsy", square, 30)

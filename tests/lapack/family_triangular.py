"""Triangular systems."""

import numpy as np
import pytest
from binding import half, read_only
from checks import (
    assert_estimates,
    assert_inverts,
    assert_leaves_nan_and_inf_to_the_host,
    assert_solves,
    estimate,
    near_an_end_of_the_range,
    op,
    right_hand_sides,
    triangular,
)
from family import Family, Simulation, Suite, linear_input

N = 270  # three panels


def trtrs(lapack, n):
    uplo, trans, diag = lapack.pick("LU"), lapack.pick("NTC"), lapack.pick("NU")
    a, b = triangular(lapack, n, uplo, diag), right_hand_sides(lapack, n)
    x = b.copy()
    assert lapack("trtrs", uplo, trans, diag, n, b.shape[1], half(read_only(a), uplo, diag), x) == 0
    assert_solves(lapack, op(trans, a), x, b)


def trtri(lapack, n):
    uplo, diag = lapack.pick("LU"), lapack.pick("NU")
    a = triangular(lapack, n, uplo, diag)
    inverse = a.copy()
    assert lapack("trtri", uplo, diag, n, half(inverse, uplo, diag)) == 0
    assert_inverts(lapack, a, inverse)


def trcon(lapack, n):
    which, uplo, diag = lapack.pick("1OI"), lapack.pick("LU"), lapack.pick("NU")
    a = triangular(lapack, n, uplo, diag)
    rcond = estimate(lapack, "trcon", n, which, uplo, diag, n, half(read_only(a), uplo, diag))
    assert_estimates(lapack, rcond, a, which)


FAMILY = Family(
    routines={"trtrs": trtrs, "trtri": trtri, "trcon": trcon},
    suites={"TR": Suite("xlintst", linear_input("TR", 18))},
    simulation=Simulation("trtri trcon", types="s", sizes=(19,)),
)


@pytest.mark.parametrize("routine", FAMILY.routines)
def test_nan_and_inf_get_the_hosts_answer(hosted, routine):
    assert_leaves_nan_and_inf_to_the_host(hosted, routine, FAMILY.routines[routine], N)


def test_with_no_host_nan_reaches_every_answer(lapack):
    a, x = triangular(lapack, N, "U", "N"), lapack.random(N, N)
    a[5, 200] = np.nan
    assert lapack("trtrs", "U", "C", "N", N, N, half(a, "U"), x) == 0
    assert np.isnan(x).any(axis=0).all()
    assert not estimate(lapack, "trcon", N, "1", "U", "N", N, half(a, "U")) > 0
    assert lapack("trtri", "U", "N", N, half(a, "U")) == 0
    assert np.isnan(a).any()


def test_a_singular_triangle_has_no_solution_no_inverse_and_no_condition(lapack):
    a, b = triangular(lapack, N, "U", "N"), read_only(lapack.random(N, 3))
    a[[140, 200], [140, 200]] = 0
    a = half(read_only(a), "U")
    assert lapack("trtrs", "U", "T", "N", N, 3, a, b, has_work=None) == 141
    assert lapack("trtri", "U", "N", N, a, has_work=None) == 141
    assert estimate(lapack, "trcon", N, "1", "U", "N", N, a, has_work=None) == 0


@pytest.mark.parametrize(("diag", "info"), [("N", 8), ("U", 0)])
def test_no_right_hand_side_still_finds_a_zero(lapack, diag, info):
    a = triangular(lapack, 20, "L", "N")
    a[7, 7] = 0
    assert lapack("trtrs", "L", "N", diag, 20, 0, a, lapack.random(20, 0), has_work=None) == info


@pytest.mark.parametrize("end", ["low", "high"])
def test_either_end_of_the_range_works_as_well_as_any(lapack, end):
    scale = near_an_end_of_the_range(lapack, end)
    a = triangular(lapack, N, "U", "N")
    plain, scaled = (
        estimate(lapack, "trcon", N, "I", "U", "N", N, half(x, "U")) for x in (a, a * scale)
    )
    assert scaled == pytest.approx(plain, rel=1e-3)


def test_a_condition_past_the_range_is_zero(lapack):
    """This inverse grows sixteenfold with each row."""
    a = (np.eye(N) - 15 * np.triu(np.ones((N, N)), 1)).astype(lapack.dtype)
    assert estimate(lapack, "trcon", N, "1", "U", "U", N, half(a, "U", "U")) == 0


def test_empty_sizes_touch_no_array(lapack):
    assert lapack("trtrs", "U", "N", "N", 0, 2, None, 1, None, 1, has_work=False) == 0
    assert lapack("trtri", "U", "N", 0, None, 1, has_work=False) == 0
    assert estimate(lapack, "trcon", 0, "I", "L", "N", 0, None, 1, has_work=False) == 1

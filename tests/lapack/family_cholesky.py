"""Positive definite systems."""

import numpy as np
import pytest
from binding import Lapack, half, read_only
from checks import (
    assert_estimates,
    assert_inverts,
    assert_is_cholesky,
    assert_leaves_nan_and_inf_to_the_host,
    assert_solves,
    estimate,
    host_cholesky,
    near_an_end_of_the_range,
    norm,
    positive_definite,
    right_hand_sides,
    triangular,
)
from family import Family, Simulation, Suite, linear_input

N = 270  # three panels

both_halves = pytest.mark.parametrize("uplo", "LU")


def potrf(lapack, n):
    a, uplo = positive_definite(lapack, n), lapack.pick("LU")
    factor = a.copy()
    assert lapack("potrf", uplo, n, half(factor, uplo)) == 0
    assert_is_cholesky(lapack, a, factor, uplo)


def potrs(lapack, n):
    a, b, uplo = positive_definite(lapack, n), right_hand_sides(lapack, n), lapack.pick("LU")
    factor, x = read_only(host_cholesky(a, uplo)), b.copy()
    assert lapack("potrs", uplo, n, b.shape[1], half(factor, uplo), x) == 0
    assert_solves(lapack, a, x, b)


def posv(lapack, n):
    a, b, uplo = positive_definite(lapack, n), right_hand_sides(lapack, n), lapack.pick("LU")
    factor, x = a.copy(), b.copy()
    assert lapack("posv", uplo, n, b.shape[1], half(factor, uplo), x) == 0
    assert_is_cholesky(lapack, a, factor, uplo)
    assert_solves(lapack, a, x, b)


def potri(lapack, n):
    a, uplo = positive_definite(lapack, n), lapack.pick("LU")
    inverse = host_cholesky(a, uplo)
    assert lapack("potri", uplo, n, half(inverse, uplo)) == 0
    assert_inverts(lapack, a, inverse + inverse.conj().T - np.diag(inverse.diagonal().conj()))


def pocon(lapack, n):
    a, uplo = positive_definite(lapack, n), lapack.pick("LU")
    factor = half(read_only(host_cholesky(a, uplo)), uplo)
    assert_estimates(lapack, estimate(lapack, "pocon", n, uplo, n, factor, norm(a)), a, "O")


FAMILY = Family(
    routines={"potrf": potrf, "potrs": potrs, "posv": posv, "potri": potri, "pocon": pocon},
    suites={"PO": Suite("xlintst", linear_input("PO", 9), verdicts=2)},
    simulation=Simulation("potrf", types="s", sizes=(19,)),
)


@both_halves
@pytest.mark.parametrize(("row", "value"), [(0, -1), (127, 0), (128, np.nan), (N - 1, -np.inf)])
def test_cholesky_names_the_first_bad_pivot_and_factors_what_is_before(lapack, uplo, row, value):
    a = positive_definite(lapack, N)
    a[-1, -1] = -1
    a[row, row] = value
    result = a.copy()
    assert lapack("potrf", uplo, N, half(result, uplo), has_work=None) == row + 1
    assert_is_cholesky(lapack, a[:row, :row], result[:row, :row], uplo)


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


@pytest.mark.parametrize("routine", FAMILY.routines)
def test_nan_and_inf_get_the_hosts_answer(hosted, routine):
    assert_leaves_nan_and_inf_to_the_host(hosted, routine, FAMILY.routines[routine], N)


@both_halves
@pytest.mark.parametrize(("row", "value"), [(0, 0), (5, -1), (128, -1), (200, 0), (N - 1, -1)])
def test_an_indefinite_matrix_stays_on_the_device_and_leaves_b_alone(hosted, uplo, row, value):
    a, b = positive_definite(hosted, N), read_only(hosted.random(N, 3))
    a[row, row] = value
    assert hosted("posv", uplo, N, 3, half(a, uplo), b) == row + 1


@both_halves
@pytest.mark.parametrize("value", [np.nan, np.inf])
def test_with_no_host_cholesky_fails_where_nan_or_inf_reaches_the_diagonal(lapack, uplo, value):
    a = positive_definite(lapack, N)
    a[200, 3] = a[3, 200] = value
    assert lapack("potrf", uplo, N, half(a, uplo)) == 201


def test_with_no_host_nan_reaches_every_answer(lapack):
    a, x = triangular(lapack, N, "U", "N"), lapack.random(N, N)
    a[5, 200] = np.nan
    assert lapack("potrs", "U", N, N, half(a, "U"), x) == 0
    assert np.isnan(x).any(axis=0).all()
    assert not estimate(lapack, "pocon", N, "U", N, half(a, "U"), 1.0) > 0
    assert lapack("potri", "U", N, half(a, "U")) == 0
    assert np.isnan(a).any()


def test_a_singular_factor_has_no_inverse_and_no_condition(lapack):
    a = triangular(lapack, N, "U", "N")
    a[[140, 200], [140, 200]] = 0
    factor = half(read_only(a), "U")
    assert lapack("potri", "U", N, factor, has_work=None) == 141
    assert estimate(lapack, "pocon", N, "U", N, factor, 1.0, has_work=None) == 0


def test_no_right_hand_side_still_factors(lapack):
    a = positive_definite(lapack, 20)
    factor = a.copy()
    assert lapack("posv", "U", 20, 0, half(factor, "U"), lapack.random(20, 0)) == 0
    assert_is_cholesky(lapack, a, factor, "U")


@pytest.mark.parametrize("end", ["low", "high"])
def test_either_end_of_the_range_works_as_well_as_any(lapack, end):
    scale = near_an_end_of_the_range(lapack, end)
    a, b = positive_definite(lapack, N), lapack.random(N, 2)
    x = b * scale
    assert lapack("posv", "L", N, 2, half(a * scale, "L"), x) == 0
    assert_solves(lapack, a, x, b)

    def condition(by):
        factor = half(host_cholesky(a, "U") * lapack.real.type(by**0.5), "U")
        return estimate(lapack, "pocon", N, "U", N, factor, norm(a) * by)

    assert condition(float(scale)) == pytest.approx(condition(1.0), rel=1e-3)


def test_empty_sizes_touch_no_array(lapack):
    assert lapack("potrf", "L", 0, None, 1, has_work=False) == 0
    assert lapack("potrs", "L", 3, 0, None, 3, None, 3, has_work=False) == 0
    assert lapack("posv", "U", 0, 2, None, 1, None, 1, has_work=False) == 0
    assert lapack("potri", "U", 0, None, 1, has_work=False) == 0
    assert estimate(lapack, "pocon", 0, "L", 3, None, 3, 0.0, has_work=False) == 0

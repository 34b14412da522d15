"""Symmetric and Hermitian indefinite systems. Each check takes "sy" or "he" for its kind."""

import functools

import numpy as np
import pytest
from binding import Lapack, half, read_only
from checks import (
    assert_estimates,
    assert_inverts,
    assert_leaves_nan_and_inf_to_the_host,
    assert_small,
    assert_solves,
    near_an_end_of_the_range,
    norm,
    precise,
    right_hand_sides,
)
from family import Family, Simulation, Suite, linear_input, stem_for
from scipy import linalg
from yardsticks import netlib

N = 135  # three panels, and two work-groups


def name(lapack, kind, ending):
    return (kind if lapack.is_complex else "sy") + ending


def mirror(kind, a):
    return a.conj().T if kind == "he" else a.T


def indefinite(lapack, kind, n):
    a = lapack.random(n, n)
    return a + mirror(kind, a)


def factor(lapack, kind, a, uplo):
    n = len(a)
    factors, pivots, work = a.copy(), lapack.integers(n), np.zeros(64 * n, lapack.dtype)
    info = lapack(name(lapack, kind, "trf"), uplo, n, half(factors, uplo), pivots, work, len(work))
    return info, factors, pivots


def host_factors(lapack, kind, a, uplo):
    """The two arguments that the routines after sytrf take."""
    routine = getattr(linalg.lapack, lapack.letter + name(lapack, kind, "trf"))
    factors, pivots, _ = routine(a, lower=uplo == "L")
    return np.array(factors), read_only(pivots.astype(lapack.integer))


def product_of_factors(kind, factors, pivots, uplo):
    """From the last step to the first, as LAPACK defines them."""
    n = len(factors)
    if uplo == "U":
        turned = (np.sign(pivots) * (n + 1) - pivots)[::-1]
        return product_of_factors(kind, factors[::-1, ::-1], turned, "L")[::-1, ::-1]
    a, end = precise(np.tril(factors) + mirror(kind, np.tril(factors, -1))), n
    while end > 0:
        start = end - (2 if pivots[end - 1] < 0 else 1)
        d, multipliers = a[start:end, start:end], a[end:, start:end].copy()
        a[end:, start:end] = multipliers @ d
        a[start:end, end:] = mirror(kind, a[end:, start:end])
        a[end:, end:] += a[end:, start:end] @ mirror(kind, multipliers)
        pair = [end - 1, abs(pivots[end - 1]) - 1]
        a[pair, start:] = a[pair[::-1], start:]
        a[start:, pair] = a[start:, pair[::-1]]
        end = start
    return a


def sytrf(kind, lapack, n):
    a, uplo = indefinite(lapack, kind, n), lapack.pick("LU")
    info, factors, pivots = factor(lapack, kind, a, uplo)
    assert info == 0
    assert_small(lapack, product_of_factors(kind, factors, pivots, uplo) - a, 4 * norm(a))


def solve(lapack, kind, a, b, uplo):
    x, work = b.copy(), np.zeros(64 * len(a), lapack.dtype)
    arguments = [uplo, *b.shape, half(a.copy(), uplo), lapack.integers(len(a)), x, work, len(work)]
    return lapack(name(lapack, kind, "sv"), *arguments), x


def sysv(kind, lapack, n):
    a, b = indefinite(lapack, kind, n), right_hand_sides(lapack, n)
    info, x = solve(lapack, kind, a, b, lapack.pick("LU"))
    assert info == 0
    assert_solves(lapack, a, x, b)


def sytrs(kind, lapack, n):
    a, b, uplo = indefinite(lapack, kind, n), right_hand_sides(lapack, n), lapack.pick("LU")
    (factors, pivots), x = host_factors(lapack, kind, a, uplo), b.copy()
    assert lapack(name(lapack, kind, "trs"), uplo, *b.shape, half(factors, uplo), pivots, x) == 0
    assert_solves(lapack, a, x, b)


def sytri(kind, lapack, n):
    a, uplo = indefinite(lapack, kind, n), lapack.pick("LU")
    (x, pivots), work = host_factors(lapack, kind, a, uplo), np.zeros(2 * n, lapack.dtype)
    assert lapack(name(lapack, kind, "tri"), uplo, n, half(x, uplo), pivots, work) == 0
    assert kind == "sy" or not x.diagonal().imag.any()
    assert_inverts(lapack, a, np.where(half(x, uplo).stored, x, mirror(kind, x)))


def sycon(kind, lapack, n):
    a, uplo = indefinite(lapack, kind, n), lapack.pick("LU")
    (factors, pivots), rcond = host_factors(lapack, kind, a, uplo), np.full(1, -1, lapack.real)
    work = [np.zeros(2 * n, lapack.dtype), *[lapack.integers(n)] * (not lapack.is_complex)]
    given = [uplo, n, half(factors, uplo), pivots, norm(a)]
    assert lapack(name(lapack, kind, "con"), *given, rcond, *work) == 0
    assert_estimates(lapack, rcond[0], a, "O")


CHECKS = {"trf": sytrf, "sv": sysv, "trs": sytrs, "tri": sytri, "con": sycon}
SYMMETRIC = {f"sy{end}": functools.partial(check, "sy") for end, check in CHECKS.items()}
HERMITIAN = {f"sy{end}/he{end}": functools.partial(check, "he") for end, check in CHECKS.items()}


def symmetric_input(letter, sizes):
    return linear_input("SY", 11 if letter in "cz" else 10)(letter, sizes)


def hermitian_input(letter, sizes):
    return linear_input("HE" if letter in "cz" else "SY", 10)(letter, sizes)


FAMILY = Family(
    routines=SYMMETRIC | HERMITIAN,
    suites={
        "SY": Suite("xlintst", symmetric_input, 2, " ".join(SYMMETRIC), (0, 1, 2, 10), "zs"),
        "HE": Suite("xlintst", hermitian_input, 2, " ".join(HERMITIAN), (0, 1, 2, 10), "cd"),
    },
    simulation=Simulation("hesv", types="c", sizes=(19,), largest_group=16),
)


@pytest.fixture(params=["sy", "he"])
def kind(request):
    return request.param


def special_matrices(lapack, kind, n):
    """Those of small integers are factored exactly at first, so their ties are true ones."""
    i, a = np.arange(n), indefinite(lapack, kind, n)
    is_constraint = i >= 2 * n // 3
    return {
        "random": a,
        "saddle point": a * ~np.outer(is_constraint, is_constraint),
        # All pivots are 2 x 2, and one lies across the end of the first panel.
        "pairs": a / n + np.eye(n)[np.minimum(i ^ 1, n - 1)],
        "antidiagonal": np.eye(n)[::-1],
        "ties": linalg.block_diag(*[1 - np.eye(3)] * (n // 3)),
    }


@pytest.mark.parametrize("uplo", "LU")
@pytest.mark.parametrize(("letter", "kind"), [("d", "sy"), ("z", "sy"), ("z", "he")])
def test_the_pivots_and_the_factors_are_netlibs(letter, kind, uplo):
    lapack = Lapack(letter)
    for title, a in special_matrices(lapack, kind, N).items():
        ours, theirs = (factor(x, kind, a.astype(x.dtype), uplo) for x in (lapack, netlib(letter)))
        assert ours[0] == theirs[0] == 0
        np.testing.assert_array_equal(ours[2], theirs[2], title)
        np.testing.assert_allclose(ours[1], theirs[1], 1e-8, 1e-8, err_msg=title)


@pytest.mark.parametrize(("uplo", "info"), [("L", 41), ("U", 101)])
def test_a_singular_matrix_names_its_first_zero_and_leaves_b(lapack, kind, uplo, info):
    a, b = indefinite(lapack, kind, N) + 3 * N * np.eye(N, dtype=lapack.dtype), lapack.random(N, 2)
    a[[40, 100]] = a[:, [40, 100]] = 0
    np.testing.assert_equal(solve(lapack, kind, a, b, uplo), (info, b))


@pytest.mark.parametrize("end", ["low", "high"])
def test_either_end_of_the_range_works_as_well_as_any(lapack, end):
    scale = near_an_end_of_the_range(lapack, end)
    a, b = indefinite(lapack, "he", 40), lapack.random(40, 2)
    info, x = solve(lapack, "he", a * scale, b * scale, "U")
    assert info == 0
    assert_solves(lapack, a, x, b)


def test_the_imaginary_part_of_a_hermitian_diagonal_is_ignored():
    lapack = Lapack("z")
    a, b = indefinite(lapack, "he", N), lapack.random(N, 2)
    assert_solves(lapack, a, solve(lapack, "he", a + 7j * np.eye(N), b, "L")[1], b)


@pytest.mark.parametrize("names", HERMITIAN)
def test_nan_and_inf_get_the_hosts_answer(hosted, names):
    stem = stem_for(hosted.letter, names)
    assert_leaves_nan_and_inf_to_the_host(hosted, stem, HERMITIAN[names], 30)


def test_with_no_host_nan_reaches_the_answer(lapack, kind):
    a = indefinite(lapack, kind, 70)
    a[50, 3] = np.nan
    assert np.isnan(solve(lapack, kind, a, lapack.random(70, 1), "L")[1]).any()

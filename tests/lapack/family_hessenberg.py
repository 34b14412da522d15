"""The reduction to Hessenberg form, and its Q."""

import numpy as np
import pytest
from binding import read_only
from checks import (
    assert_leaves_nan_and_inf_to_the_host,
    assert_small,
    near_an_end_of_the_range,
    norm,
    precise,
)
from family import Family, Simulation
from family_qr import named, product_of_reflectors
from yardsticks import netlib

N = 70  # three panels


def draw_active(lapack, n):
    """As ilo and ihi."""
    margins = lapack.pick([(0, 0), (0, 0), (n // 5, 0), (n // 7, n // 4)])
    return 1 + margins[0], n - margins[1]


def triangular_outside(a, ilo, ihi):
    i, j = np.indices(a.shape)
    return np.where((i > j) & ((j < ilo - 1) | (i >= ihi)), 0, a)


def to_hessenberg(lapack, a, ilo, ihi):
    n = len(a)
    factors, tau, work = a.copy(), lapack.random(n - 1), np.zeros(n, lapack.dtype)
    assert lapack("gehrd", n, ilo, ihi, factors, tau, work, n, has_work=ihi > ilo) == 0
    return factors, tau


def q_of(factors, tau):
    q = precise(np.eye(len(factors), dtype=factors.dtype))
    q[1:] = product_of_reflectors(factors[1:], tau, q[1:])
    return q


def assert_reduces(lapack, a, factors, tau):
    q = q_of(factors, tau)
    assert_small(lapack, q.conj().T @ q - np.eye(len(a)), 2)
    assert_small(lapack, q @ np.triu(factors, -1) @ q.conj().T - a, 2 * norm(a))


def gehrd(lapack, n):
    active = draw_active(lapack, n)
    a = triangular_outside(lapack.random(n, n), *active)
    assert_reduces(lapack, a, *to_hessenberg(lapack, a, *active))


def orghr(lapack, n):
    ilo, ihi = draw_active(lapack, n)
    # Any vector makes a reflector with this tau.
    factors = triangular_outside(lapack.random(n, n), ilo, ihi)
    tau = 2 / (1 + (np.abs(precise(np.tril(factors, -2)[:, :-1])) ** 2).sum(axis=0))
    if lapack.is_complex:
        tau = tau * (1 + np.exp(1j * lapack.rng.uniform(-1, 1, n - 1))) / 2
    tau[: ilo - 1] = tau[ihi - 1 :] = 0
    q, tau, work = factors.copy(), tau.astype(lapack.dtype), np.zeros(n, lapack.dtype)
    assert lapack(named(lapack, "orghr"), n, ilo, ihi, q, read_only(tau), work, n) == 0
    assert_small(lapack, q - q_of(factors, tau), 2)


FAMILY = Family(
    routines={"gehrd": gehrd, "orghr/unghr": orghr},
    suites={},  # they are among hseqr's, in family_schur.py
    simulation=Simulation("gehrd", types="sz", sizes=(6, 35), largest_group=16, is_long=True),
)


@pytest.mark.parametrize("active", [(1, N), (9, 50), (4, 5), (7, 7)])
def test_the_reduction_is_netlibs(lapack, active):
    """Both ignore what lies below the triangle outside the active part."""
    a = lapack.random(N, N)
    results = (to_hessenberg(x, a, *active) for x in (lapack, netlib(lapack.letter)))
    for ours, theirs in zip(*results, strict=True):
        np.testing.assert_allclose(ours, theirs, atol=lapack.limits.eps**0.5)


@pytest.mark.parametrize("end", ["low", "high"])
def test_either_end_of_the_range_is_as_good(lapack, end):
    a, unit = lapack.random(N, N), near_an_end_of_the_range(lapack, end)
    factors, tau = to_hessenberg(lapack, a * unit, 1, N)
    assert_reduces(lapack, a, np.triu(factors, -1) / unit + np.tril(factors, -2), tau)


def test_columns_that_vanish_get_sound_reflectors(lapack):
    for a in [np.ones((N, N), lapack.dtype), np.zeros((N, N), lapack.dtype)]:
        assert_reduces(lapack, a, *to_hessenberg(lapack, a, 1, N))


def test_nan_and_inf_get_the_hosts_answer(hosted):
    def whole(lapack, n):
        to_hessenberg(lapack, lapack.random(n, n), 1, n)

    assert_leaves_nan_and_inf_to_the_host(hosted, "gehrd", whole, 20)

"""Sylvester's equation."""

import itertools

import numpy as np
import pytest
from binding import Part, read_only, setting
from checks import assert_leaves_nan_and_inf_to_the_host, assert_small, norm, op, precise
from family import Family, Simulation
from scipy import linalg
from yardsticks import netlib


def schur_form(lapack, n, shift=0):
    """Its eigenvalues lie within about 1 of the shift."""
    a = lapack.random(n, n) / lapack.real.type(n**0.5) + shift * np.eye(n, dtype=lapack.dtype)
    return linalg.schur(a)[0]


def quasi_upper(lapack, t):
    return Part(read_only(t), np.tri(len(t), k=int(not lapack.is_complex), dtype=bool).T)


def letters(lapack):
    return "NC" if lapack.is_complex else "NTC"


def solve(lapack, a, b, c, flags="NN", sign=1, stem="trsyl", **options):
    x, scale = c.copy(), np.zeros(1, lapack.real)
    is_ours = setting("mode") == "device" and not options.get("declines")
    factors = [quasi_upper(lapack, t) if is_ours else t for t in (a, b)]  # a host reads all of them
    work = []
    if stem == "trsyl3":
        blocks = max(c.shape) // 24 + 1
        work = [] if lapack.is_complex else [lapack.integers(2 * blocks + 2), 2 * blocks + 2]
        work.append(np.zeros((blocks + 1, 3 * blocks), lapack.real))
    info = lapack(stem, *flags, sign, *c.shape, *factors, x, scale, *work, **options)
    return info, x, scale[0]


def assert_satisfies(lapack, a, b, c, x, flags="NN", sign=1):
    x = precise(x)
    residual = op(flags[0], a) @ x + sign * x @ op(flags[1], b) - c
    assert_small(lapack, residual, (norm(a) + norm(b)) * norm(x))


def trsyl(lapack, m, stem="trsyl", flags=None):
    n, sign = lapack.pick([m, 1, 2, 19, m + 3]), lapack.pick([1, -1])
    flags = flags or [lapack.pick(letters(lapack)) for _ in range(2)]
    a, b = schur_form(lapack, m, 2), schur_form(lapack, n, 2 * sign)
    c = lapack.random(m, n)
    info, x, scale = solve(lapack, a, b, c, flags, sign, stem)
    assert (info, scale) == (0, 1)
    assert_satisfies(lapack, a, b, c, x, flags, sign)


FAMILY = Family(
    routines={"trsyl": trsyl, "trsyl3": lambda lapack, n: trsyl(lapack, n, "trsyl3")},
    suites={},  # they are in EC, of family_schur.py
    simulation=Simulation("trsyl", types="d", sizes=(3, 34), largest_group=16, is_long=True),
)


def test_each_pair_of_flags(lapack):
    for flags in itertools.product(letters(lapack), repeat=2):
        trsyl(lapack, 40, flags=flags)


def test_a_lyapunov_equation_has_netlibs_solution(lapack):
    t, c = schur_form(lapack, 70, -2), lapack.random(70, 70)
    ours, theirs = (solve(x, t, t, c, "NC")[1] for x in (lapack, netlib(lapack.letter)))
    np.testing.assert_allclose(ours, theirs, atol=100 * lapack.limits.eps)


def test_a_common_eigenvalue_is_perturbed_as_by_netlib(lapack):
    a = np.diag(np.arange(1, 21)).astype(lapack.dtype)
    c = lapack.random(20, 20)
    ours, theirs = (solve(x, a, a, c, sign=-1) for x in (lapack, netlib(lapack.letter)))
    assert ours[0] == theirs[0] == 1
    np.testing.assert_allclose(ours[1], theirs[1], rtol=10 * lapack.limits.eps)


def overflowing(lapack):
    small = lapack.real.type(2.0**-30)
    c = lapack.random(20, 3) * (lapack.limits.max * 2.0**-20)
    return (
        schur_form(lapack, 20, 2) * small,
        schur_form(lapack, 3, 2) * small,
        c.astype(lapack.dtype),
    )


def test_with_no_host_a_scale_prevents_overflow(lapack):
    a, b, c = overflowing(lapack)
    info, x, scale = solve(lapack, a, b, c)
    assert info == 0 and 0 < scale < 1
    assert_satisfies(lapack, a, b, scale * precise(c), x)


def test_a_host_takes_what_needs_a_scale(hosted):
    assert solve(hosted, *overflowing(hosted), declines=True)[2] < 1


def test_nan_and_inf_get_the_hosts_answer(hosted):
    assert_leaves_nan_and_inf_to_the_host(hosted, "trsyl", trsyl, 20)


@pytest.mark.parametrize("place", range(3))
def test_with_no_host_a_nan_reaches_the_solution(lapack, place):
    operands = [schur_form(lapack, 20, 2), schur_form(lapack, 20, 2), lapack.random(20, 20)]
    operands[place][3, 7] = np.nan
    assert np.isnan(solve(lapack, *operands)[1]).any()


@pytest.mark.parametrize("shape", [(5, 5), (700, 400), (2000, 3000)])
def test_a_query_gets_netlibs_lengths(lapack, shape):
    def query(library):
        iwork, swork, unread = library.integers(1), np.zeros(2, lapack.real), lapack.random(1)
        m, n = shape
        operands = [m, n, unread, m, unread, n, unread, m, np.zeros(1, lapack.real)]
        work = [*[iwork, -1] * (not lapack.is_complex), swork, library.integers(1)]
        assert library("trsyl3", "N", "N", 1, *operands, *work, has_work=False) == 0
        return [*iwork, *swork]

    assert query(lapack) == query(netlib(lapack.letter))

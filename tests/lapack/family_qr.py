"""QR, and least squares at full rank."""

import numpy as np
import pytest
from binding import LIBRARY, Lapack, Part, read_only, setting
from checks import assert_small, norm, precise
from family import Family, Simulation, Suite, linear_input
from scipy import linalg
from yardsticks import Yardstick

N = 70  # three panels on a CPU
SHAPES = [(N, N), (N + 9, N), (3 * N, N), (N, N + 9), (N, 3 * N)]


def is_on_device():
    return setting("mode") == "device"


def work(lapack, *extents, declines=False):
    """An array and its length, enough for the host too."""
    length = 2 * (sum(extents) + 30) ** 2
    is_unused = is_on_device() and not declines and not isinstance(lapack, Yardstick)
    return np.zeros(1 if is_unused else length, lapack.dtype), length


def named(lapack, stem):
    return stem.replace("or", "un", 1) if lapack.is_complex else stem


def adjoint_letter(lapack):
    return "C" if lapack.is_complex else "T"


def shape_around(lapack, size):
    other = lapack.pick([size, size + 3, 1 + size // 3, 1 + 3 * size // 4])
    return lapack.pick([(size, other), (other, size)])


def assert_orthonormal(lapack, columns):
    q = precise(columns)
    assert_small(lapack, q.conj().T @ q - np.eye(q.shape[1]), 5)


def host_qr(a):
    (factors, tau), _ = linalg.qr(a, mode="raw")
    return np.array(factors), read_only(tau)


def product_of_reflectors(factors, tau, c):
    c = precise(c)
    for j in reversed(range(len(tau))):
        v = np.r_[1, precise(factors[j + 1 :, j])]
        c[j:] -= np.outer(tau[j] * v, v.conj() @ c[j:])
    return c


def factor(lapack, a):
    factors, tau = a.copy(), np.zeros(min(a.shape), lapack.dtype)
    assert lapack("geqrf", *a.shape, factors, tau, *work(lapack, *a.shape)) == 0
    return factors, tau


def assert_is_qr(lapack, a, factors, tau):
    """Each column is right to its own norm."""
    q = product_of_reflectors(factors, tau, np.eye(len(a), len(tau), dtype=lapack.dtype))
    assert_orthonormal(lapack, q)
    assert not (is_on_device() and factors.diagonal().imag.any())  # MKL leaves rounding errors
    assert_small(lapack, q @ np.triu(factors[: len(tau)]) - a, 2 * np.abs(precise(a)).sum(axis=0))


def room_for_solution(a, b):
    """The rows that only the solution has are NaN, since they must not be read."""
    x = np.full((max(a.shape), b.shape[1]), np.nan, b.dtype)
    x[: len(b)] = b
    return x


def solve_by_qr(lapack, trans, a, b, info=0):
    factors, x = a.copy(), room_for_solution(a, b)
    space = work(lapack, *a.shape, b.shape[1])
    assert lapack("gels", trans, *a.shape, b.shape[1], factors, x, *space) == info
    return factors, x


def assert_is_least_squares(lapack, a, b, x, rank):
    """The bound is that of the problem's own sensitivity."""
    a, b, (m, n) = precise(a), precise(b), a.shape
    u, s, vh = linalg.svd(a, full_matrices=False)
    exact = vh[:rank].conj().T / s[:rank] @ (u[:, :rank].conj().T @ b)
    residuals, condition = np.linalg.norm(a @ exact - b, axis=0), s[0] / s[rank - 1]
    sizes = np.linalg.norm(exact, axis=0) + condition * residuals / s[0]
    assert_small(lapack, x[:n] - exact, 3 * condition * sizes * n**0.5)
    if m > n == rank:
        left_over = np.linalg.norm(precise(x[n:]), axis=0) - residuals
        assert_small(lapack, left_over[None], 3 * condition * np.linalg.norm(b, axis=0))


def of_rank(lapack, m, n, rank):
    """Its singular values are 0, or between 1 and 2."""
    u, v = (np.linalg.qr(precise(lapack.random(length, rank)))[0] for length in (m, n))
    return (u * lapack.rng.uniform(1, 2, rank) @ v.T).astype(lapack.dtype)


def reflectors_in(factors):
    return Part(factors, np.tri(*factors.shape, k=-1, dtype=bool))


def geqrf(lapack, size):
    a = lapack.random(*shape_around(lapack, size))
    assert_is_qr(lapack, a, *factor(lapack, a))


def orgqr(lapack, m):
    n = lapack.pick([m, 1 + m // 2])
    k = lapack.pick([n, n, n // 2])
    factors, tau = host_qr(lapack.random(m, n))
    q = factors.copy()
    assert lapack(named(lapack, "orgqr"), m, n, k, q, tau[:k], *work(lapack, n)) == 0
    assert_small(
        lapack, q - product_of_reflectors(factors, tau[:k], np.eye(m, n, dtype=q.dtype)), 3
    )


def ormqr(lapack, order):
    side, trans = lapack.pick("LR"), lapack.pick(["N", adjoint_letter(lapack)])
    k, others = lapack.pick([order, 1 + order // 2]), lapack.pick([1, 17, order + 1])
    factors, tau = host_qr(lapack.random(order, k))
    q = product_of_reflectors(factors, tau, np.eye(order, dtype=lapack.dtype))
    q = q if trans == "N" else q.conj().T
    c = lapack.random(order, others) if side == "L" else lapack.random(others, order)
    result, stem = c.copy(), named(lapack, "ormqr")
    # The host borrows the diagonal for a while.
    v = reflectors_in(read_only(factors)) if is_on_device() else factors
    assert lapack(stem, side, trans, *c.shape, k, v, tau, result, *work(lapack, *c.shape)) == 0
    error = result - q @ c if side == "L" else (result - c @ q).T
    assert_small(lapack, error, 3 * order**0.5)


def gels(lapack, size):
    (m, n), trans = shape_around(lapack, size), lapack.pick(["N", adjoint_letter(lapack)])
    a = of_rank(lapack, m, n, min(m, n))
    system = a if trans == "N" else a.conj().T
    b = lapack.random(len(system), lapack.pick([1, 2, 17]))
    factors, x = solve_by_qr(lapack, trans, a, b)
    assert_is_least_squares(lapack, system, b, x, min(m, n))
    tall, factors = (a, factors) if m >= n else (a.conj().T, factors.conj().T)
    r = precise(np.triu(factors))
    assert_small(lapack, r.conj().T @ r - precise(tall).conj().T @ tall, 20)


FAMILY = Family(
    routines={"geqrf": geqrf, "orgqr/ungqr": orgqr, "ormqr/unmqr": ormqr, "gels": gels},
    suites={
        "QR": Suite("xlintst", linear_input("QR", 8), routines="geqrf orgqr/ungqr ormqr/unmqr")
    },
    simulation=Simulation("geqrf gels", types="s", sizes=(34, 35), largest_group=16, is_long=True),
)


def with_singular_values(lapack, values):
    u, v = (np.linalg.qr(precise(lapack.random(N, N)))[0] for _ in range(2))
    return u * values @ v


POINTS = np.linspace(0, 1, N)
HARD = {
    "hilbert": lambda _: linalg.hilbert(N),
    "kahan": lambda _: 0.93 ** np.arange(N)[:, None] * (1.36 * np.eye(N) - 0.36 * np.tri(N).T),
    "kernel": lambda _: np.exp(-50 * (POINTS[:, None] - POINTS) ** 2),
    "vandermonde": lambda _: np.vander(np.linspace(0, 1, 3 * N), N),
    "repeated columns": lambda lapack: np.tile(lapack.random(N, N // 5), 5),
    "zero columns": lambda lapack: lapack.random(N, N) * (np.arange(N) % 3 > 0),
    "ones": lambda _: np.ones((N, N + 9)),
    "zero": lambda _: np.zeros((N, N)),
    "identity": lambda _: np.eye(N),
    "shift": lambda _: np.eye(N, k=1),
    "cluster": lambda lapack: with_singular_values(lapack, 1 + lapack.limits.eps * np.arange(N)),
    "graded": lambda lapack: with_singular_values(lapack, lapack.limits.eps**POINTS),
    "half graded": lambda lapack: with_singular_values(lapack, lapack.limits.eps ** (POINTS * 0.7)),
    "graded rows": lambda lapack: lapack.random(N, N) * lapack.limits.tiny ** POINTS[:, None],
}


@pytest.mark.parametrize("name", HARD)
def test_hard_matrices_have_small_residuals_and_an_orthonormal_q(lapack, name):
    a = HARD[name](lapack).astype(lapack.dtype)
    assert_is_qr(lapack, a, *factor(lapack, a))


def test_nearly_parallel_reflectors_make_an_orthogonal_q():
    """Their rounding errors are all alike, and add up across a block."""
    lapack, n = Lapack("d"), 1100
    q, tau = host_qr(np.tri(n))
    assert lapack("orgqr", n, n, n, q, tau, *work(lapack, n)) == 0
    assert np.linalg.norm(q.T @ q - np.eye(n)) < 4 * n * lapack.limits.eps
    assert norm(q.T @ q - np.eye(n)) < 8 * n * lapack.limits.eps


@pytest.mark.parametrize("shape", [*SHAPES, (4110, 40)])
def test_qr_has_the_hosts_reflectors_and_signs(lapack, shape):
    for a in lapack.random(*shape), -np.eye(*shape, dtype=lapack.dtype):
        for ours, hosts in zip(factor(lapack, a), host_qr(a), strict=True):
            np.testing.assert_allclose(ours, hosts, atol=3000 * lapack.limits.eps)


def test_qr_is_accurate_on_both_sides_of_the_fast_panels_limit(lapack):
    """Cholesky QR gives way to Householder's at a condition near 1 / sqrt(eps)."""
    rows, cols, launches = 400, 32, []
    u, v = (np.linalg.qr(precise(lapack.random(length, cols)))[0] for length in (rows, cols))
    for power in np.linspace(0, 1, 21):
        a = (u * lapack.limits.eps ** np.linspace(0, power, cols) @ v).astype(lapack.dtype)
        before = LIBRARY.ferryblas_kernel_launches()
        assert_is_qr(lapack, a, *factor(lapack, a))
        launches.append(LIBRARY.ferryblas_kernel_launches() - before)
    assert launches[1] == launches[7] < launches[-1]


def test_qr_of_a_tall_design_with_constant_and_indicator_columns(lapack):
    """Long sums of equal terms, whose rounding errors do not cancel. Plain ones lose 1000 eps."""
    a = lapack.random(20000, 12) + 3
    a[:, 0] = 0.1
    a[:, 1:4] = np.arange(len(a))[:, None] % 4 == np.arange(3)
    factors, tau = factor(lapack, a)
    q = product_of_reflectors(factors, tau, np.eye(*a.shape, dtype=lapack.dtype))
    q = q.astype(np.clongdouble)
    assert np.abs(q.conj().T @ q - np.eye(12)).max() < 60 * lapack.limits.eps
    assert_is_qr(lapack, a, factors, tau)


def test_qr_makes_no_reflection_for_a_column_without_a_tail(lapack):
    a = lapack.random(3 * N, N)
    a[20:, :20] = 0
    for ours, hosts in zip(factor(lapack, a), host_qr(a), strict=True):
        np.testing.assert_allclose(ours, hosts, atol=3000 * lapack.limits.eps)


def test_qr_keeps_columns_of_very_different_sizes(lapack):
    a = lapack.random(N, N)
    most = -lapack.limits.minexp - 30
    scales = (2.0 ** lapack.rng.integers(-most, most, N)).astype(lapack.real)
    factors, tau = factor(lapack, a * scales)
    assert_is_qr(lapack, a, np.tril(factors, -1) + np.triu(factors) / scales, tau)


def test_qr_reflects_a_tail_far_below_its_head(lapack):
    a = np.array([[lapack.limits.max**0.5], [lapack.limits.tiny * 4]], lapack.dtype)
    factors, tau = factor(lapack, a)
    assert (factors[0, 0], tau[0]) == (-a[0, 0], 2)


FAR = ["tall low", "tall high", "wide low", "wide high"]


def far_system(lapack, where):
    """A system at one end of the range, the same at scale 1, and what scales a result to that."""
    shape = (N + 9, N) if "tall" in where else (N // 2, N)
    exponent = lapack.limits.minexp + 2 if "low" in where else lapack.limits.maxexp - 4
    scale = lapack.real.type(2.0**exponent)
    system = of_rank(lapack, *shape, min(shape)) * scale, lapack.random(shape[0], 2) * scale
    plain = [(each.view(lapack.real) / scale).view(lapack.dtype) for each in system]
    return system, plain, lambda result: precise(result) * 2.0**-exponent


def assert_solves_far(lapack, far, x):
    _, (a, b), unscaled = far
    x = np.vstack([x[: a.shape[1]], unscaled(x[a.shape[1] :])])
    assert_is_least_squares(lapack, a, b, x, min(a.shape))


@pytest.mark.parametrize("where", FAR)
def test_either_end_of_the_range_works_as_well_as_any(lapack, where):
    system, (a, _), unscaled = far = far_system(lapack, where)
    factors, tau = factor(lapack, system[0])
    assert_is_qr(lapack, a, np.tril(factors, -1) + unscaled(np.triu(factors)), tau)
    assert_solves_far(lapack, far, solve_by_qr(lapack, "N", *system)[1])


@pytest.mark.parametrize("shape", [(N + 9, N), (N, N + 9)])
def test_least_squares_of_a_zero_matrix_are_zero(lapack, shape):
    a, b = np.zeros(shape, lapack.dtype), lapack.random(shape[0], 2)
    assert not solve_by_qr(lapack, "N", a, b)[1].any()


def test_a_zero_column_stops_gels(lapack):
    a, b = of_rank(lapack, 2 * N, N, N), lapack.random(2 * N, 2)
    a[:, 40] = 0
    np.testing.assert_array_equal(solve_by_qr(lapack, "N", a, b, info=41)[1], b)


@pytest.mark.parametrize("value", [np.nan, np.inf])
@pytest.mark.parametrize("place", [(0, 0), (N, 40), (3, N - 1)], ids=str)
def test_nan_or_inf_is_passed_on_with_no_host(lapack, value, place):
    a, b = lapack.random(N + 9, N), lapack.random(N + 9, 2)
    a[place] = value
    assert not np.isfinite(np.triu(factor(lapack, a)[0])).all()
    assert np.isnan(solve_by_qr(lapack, "N", a, b)[1][:N]).any(axis=0).all()


@pytest.mark.parametrize("value", [np.nan, np.inf])
def test_nan_or_inf_in_any_input_goes_to_the_host(hosted, value):
    a, c = hosted.random(9, 5), hosted.random(9, 2)
    v, tau = host_qr(a)
    space = np.zeros(999, hosted.dtype), 999
    for stem, arguments, inputs in [
        ("geqrf", [9, 5, a, tau], [2]),
        (named(hosted, "orgqr"), [9, 5, 5, v, tau], [3, 4]),
        (named(hosted, "ormqr"), ["L", "N", 9, 2, 5, v, tau, c], [5, 6, 7]),
        ("gels", ["N", 9, 5, 2, a, c], [4, 5]),
    ]:
        for spoiled in [None, *inputs]:
            copies = [x.copy() if isinstance(x, np.ndarray) else x for x in arguments]
            if spoiled:
                copies[spoiled].flat[-1] = value
            hosted(stem, *copies, *space, declines=bool(spoiled))


def test_a_nan_in_one_right_hand_side_stays_there(lapack):
    a, b = of_rank(lapack, N + 9, N, N), lapack.random(N + 9, 2)
    b[5, 0] = np.nan
    x = solve_by_qr(lapack, "N", a, b)[1]
    assert np.isnan(x[:N, 0]).all()
    assert_is_least_squares(lapack, a, b[:, 1:], x[:, 1:], N)


def test_empty_sizes_need_no_device(lapack):
    space, b = (lapack.random(9), 9), lapack.random(3, 2)
    for stem, *arguments in [
        ("geqrf", 0, 3, None, 1, None),
        (named(lapack, "orgqr"), 3, 0, 0, None, 3, None),
        (named(lapack, "ormqr"), "L", "N", 3, 2, 0, None, 3, None, None, 3),
        ("gels", "N", 0, 3, 2, None, 1, b),
    ]:
        assert lapack(stem, *arguments, *space, has_work=False) == 0
    assert not b.any()

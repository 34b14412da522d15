"""The rules of docs/lapack.md for QR, least squares and the SVD, on the device."""

import checks_orthogonal as checks
import numpy as np
import pytest
from binding import FAMILIES, LIBRARY, TYPES, Lapack
from checks import norm, precise
from checks_orthogonal import (
    assert_is_least_squares,
    assert_is_qr,
    assert_is_svd,
    decompose,
    factor,
    host_qr,
    of_rank,
    solve_by_qr,
    solve_by_svd,
)
from scipy import linalg

N = 70  # three panels on a CPU
SHAPES = [(N, N), (N + 9, N), (3 * N, N), (N, N + 9), (N, 3 * N)]


@pytest.fixture(params=TYPES)
def lapack(request):
    return Lapack(request.param, FAMILIES[list(TYPES).index(request.param)])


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
def test_hard_matrices_have_small_residuals_and_orthonormal_vectors(lapack, name):
    a = HARD[name](lapack).astype(lapack.dtype)
    assert_is_qr(lapack, a, *factor(lapack, a))
    assert_is_svd(lapack, a, *decompose(lapack, a, "A"))


def test_nearly_parallel_reflectors_make_an_orthogonal_q():
    """Their rounding errors are all alike, and add up across a block."""
    lapack, n = Lapack("d"), 1100
    q, tau = host_qr(np.tri(n))
    assert lapack("orgqr", n, n, n, q, tau, *checks.work(lapack, n)) == 0
    assert np.linalg.norm(q.T @ q - np.eye(n)) < 4 * n * lapack.limits.eps
    assert norm(q.T @ q - np.eye(n)) < 8 * n * lapack.limits.eps


@pytest.mark.parametrize("shape", [(12, 9), (20, 9), (9, 12), (9, 20), (5, 1), (1, 5)])
def test_every_job_gives_the_same_values(shape):
    lapack = Lapack("z")
    a = lapack.random(*shape)
    values = decompose(lapack, a, "N")[1]
    for jobs in [*"ASO", *checks.GESVD_JOBS]:
        u, s, vh = decompose(lapack, a, jobs)
        assert_is_svd(lapack, a, u, s, vh)
        np.testing.assert_array_equal(s, values)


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
    q = checks.product_of_reflectors(factors, tau, np.eye(*a.shape, dtype=lapack.dtype))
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


def test_a_diagonal_matrix_keeps_its_small_singular_values(lapack):
    values = (lapack.limits.tiny ** (POINTS / 2)).astype(lapack.real)
    values[-3:] = 0
    a = np.diag(lapack.rng.permutation(values)).astype(lapack.dtype)
    np.testing.assert_allclose(decompose(lapack, a, "S")[1], values, rtol=4 * lapack.limits.eps)


@pytest.mark.parametrize("shape", [(N + 9, N), (N // 2, N)])
@pytest.mark.parametrize("end", ["low", "high"])
def test_either_end_of_the_range_works_as_well_as_any(lapack, end, shape):
    exponent = lapack.limits.minexp + 2 if end == "low" else lapack.limits.maxexp - 4
    scale = lapack.real.type(2.0**exponent)
    far_a, far_b = of_rank(lapack, *shape, min(shape)) * scale, lapack.random(shape[0], 2) * scale
    a, b = ((far.view(lapack.real) / scale).view(lapack.dtype) for far in (far_a, far_b))

    def unscaled(far):
        return precise(far) * 2.0**-exponent

    factors, tau = factor(lapack, far_a)
    assert_is_qr(lapack, a, np.tril(factors, -1) + unscaled(np.triu(factors)), tau)
    u, s, vh = decompose(lapack, far_a, "S")
    assert_is_svd(lapack, a, u, unscaled(s), vh)
    for x in solve_by_qr(lapack, "N", far_a, far_b)[1], solve_by_svd(lapack, far_a, far_b, -1.0)[0]:
        x = np.vstack([x[: shape[1]], unscaled(x[shape[1] :])])
        assert_is_least_squares(lapack, a, b, x, min(shape))


@pytest.mark.parametrize("shape", [(N + 9, N), (N, N + 9)])
def test_least_squares_of_a_zero_matrix_are_zero(lapack, shape):
    a, b = np.zeros(shape, lapack.dtype), lapack.random(shape[0], 2)
    assert not solve_by_qr(lapack, "N", a, b)[1].any()
    assert not any(result.any() for result in solve_by_svd(lapack, a, b, -1.0))


@pytest.mark.parametrize("shape", [(5, 3), (3, 3), (3, 9)])
def test_a_zero_matrix_has_the_identity_for_its_singular_vectors(lapack, shape):
    u, s, vh = decompose(lapack, np.zeros(shape, lapack.dtype), "A")
    assert np.array_equal(u, np.eye(len(u))) and np.array_equal(vh, np.eye(len(vh))) and not s.any()


def test_a_zero_column_stops_gels_but_not_gelsd(lapack):
    a, b = of_rank(lapack, 2 * N, N, N), lapack.random(2 * N, 2)
    a[:, 0] = 0
    x, _, rank = solve_by_svd(lapack, a, b, -1.0)
    assert rank == N - 1
    assert_is_least_squares(lapack, a, b, x, rank)
    np.testing.assert_array_equal(solve_by_qr(lapack, "N", np.roll(a, 40, 1), b, info=41)[1], b)


def test_gelsd_needs_no_right_hand_side(lapack):
    a = of_rank(lapack, 20, 9, 4)
    assert solve_by_svd(lapack, a, lapack.random(20, 0), 1e-3)[2] == 4


@pytest.mark.parametrize("value", [np.nan, np.inf])
@pytest.mark.parametrize("place", [(0, 0), (N, 40), (3, N - 1)], ids=str)
def test_nan_or_inf_is_no_success(lapack, value, place):
    a, b = lapack.random(N + 9, N), lapack.random(N + 9, 2)
    a[place] = value
    assert not np.isfinite(np.triu(factor(lapack, a)[0])).all()
    assert np.isnan(solve_by_qr(lapack, "N", a, b)[1][:N]).any(axis=0).all()
    assert np.isnan(solve_by_svd(lapack, a, b, -1.0, info=1)[0]).all()
    for jobs, info in [("A", -4 if np.isnan(value) else 1), ("OS", 1)]:
        assert all(np.isnan(result).all() for result in decompose(lapack, a, jobs, info))


def test_a_nan_in_one_right_hand_side_stays_there(lapack):
    a, b = of_rank(lapack, N + 9, N, N), lapack.random(N + 9, 2)
    b[5, 0] = np.nan
    for x in solve_by_qr(lapack, "N", a, b)[1], solve_by_svd(lapack, a, b, -1.0)[0]:
        assert np.isnan(x[:N, 0]).all()
        assert_is_least_squares(lapack, a, b[:, 1:], x[:, 1:], N)


def test_empty_sizes_need_no_device(lapack):
    space, b, rank = (lapack.random(9), 9), lapack.random(3, 2), lapack.integers(1)
    unused = [lapack.random(1)] * lapack.is_complex
    for stem, *arguments in [
        ("geqrf", 0, 3, None, 1, None, *space),
        (checks.named(lapack, "orgqr"), 3, 0, 0, None, 3, None, *space),
        (checks.named(lapack, "ormqr"), "L", "N", 3, 2, 0, None, 3, None, None, 3, *space),
        ("gels", "N", 0, 3, 2, None, 1, b, *space),
        ("gelsd", 3, 0, 2, None, 3, None, 3, None, 0.5, rank, *space, *unused, lapack.integers(1)),
        ("gesvd", "A", "A", 0, 3, None, 1, None, None, 1, None, 3, *space, *unused),
    ]:
        assert lapack(stem, *arguments, has_work=False) == 0
    assert not b.any() and rank[0] == 0


def test_the_same_call_gives_the_same_bits(lapack):
    a = lapack.random(2 * N, N)
    for first, second in zip(decompose(lapack, a, "S"), decompose(lapack, a, "S"), strict=True):
        assert first.tobytes() == second.tobytes()

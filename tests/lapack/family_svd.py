"""The SVD, and least squares at any rank."""

import itertools
import os

import numpy as np
import pytest
from binding import Lapack
from checks import assert_small, norm, precise
from family import Family, Simulation, Suite, as_input, linear_input
from family_eigen import covariance, gaussian_kernel, normal
from family_qr import (
    FAR,
    HARD,
    POINTS,
    N,
    assert_is_least_squares,
    assert_orthonormal,
    assert_solves_far,
    far_system,
    of_rank,
    room_for_solution,
    shape_around,
    work,
)
from scipy import linalg
from yardsticks import netlib, openblas


def decompose(lapack, a, jobs, info=0, declines=False):
    """One letter calls gesdd, and two gesvd. Vectors that were not asked for are None."""
    (m, n), k = a.shape, min(a.shape)
    left, right = {"O": "OA" if m >= n else "AO"}.get(jobs, jobs * 2)[:2]
    a, s = a.copy(), np.zeros(k, lapack.real)
    u = lapack.random(*{"A": (m, m), "S": (m, k)}.get(left, (1, 0)))
    vh = lapack.random(*{"A": (n, n), "S": (k, n)}.get(right, (1, 0)))
    space = work(lapack, m, n, declines=declines)
    reals = [np.zeros(space[0].size, lapack.real)] * lapack.is_complex
    stem, integers = ("gesdd", [lapack.integers(8 * k)]) if len(jobs) == 1 else ("gesvd", [])
    arguments = [*jobs, m, n, a, s, u, vh, *space, *reals, *integers]
    assert lapack(stem, *arguments, declines=declines) == info
    return {"O": a[:, :k], "N": None}.get(left, u), s, {"O": a[:k], "N": None}.get(right, vh)


def assert_is_svd(lapack, a, u, s, vh):
    a, k = precise(a), len(s)
    exact = linalg.svdvals(a)
    assert np.all(s[:-1] >= s[1:]) and s[-1] >= 0
    assert np.abs(s - exact).max() <= (20 + max(a.shape) / 4) * lapack.limits.eps * exact[0]
    if u is not None and vh is not None:
        assert_small(lapack, precise(u[:, :k]) * s @ vh[:k] - a, 2 * norm(a))
    for vectors, source in [(u, a), (None if vh is None else vh.conj().T, a.conj().T)]:
        if vectors is not None:
            assert_orthonormal(lapack, vectors)
            lengths = np.linalg.norm(source.conj().T @ vectors[:, :k], axis=0)
            assert_small(lapack, (lengths - s)[None], (3 + max(a.shape) / 10) * exact[0])


def solve_by_svd(lapack, a, b, rcond, info=0, declines=False):
    x, s, rank = room_for_solution(a, b), np.zeros(min(a.shape), lapack.real), lapack.integers(1)
    space, length = work(lapack, *a.shape, b.shape[1], declines=declines)
    reals = [np.zeros(space.size, lapack.real)] * lapack.is_complex
    arguments = [*a.shape, b.shape[1], a.copy(), x, s, rcond, rank, space, length]
    assert (
        lapack("gelsd", *arguments, *reals, lapack.integers(space.size), declines=declines) == info
    )
    return x, s, rank[0]


def gelsd(lapack, size):
    m, n = shape_around(lapack, size)
    rank = lapack.pick([min(m, n), 1 + min(m, n) // 2])
    a, b = of_rank(lapack, m, n, rank), lapack.random(m, lapack.pick([1, 2, 17]))
    x, s, found = solve_by_svd(lapack, a, b, 1e-3)
    assert found == rank
    assert_is_svd(lapack, a, None, s, None)
    assert_is_least_squares(lapack, a, b, x, rank)


GESVD_JOBS = [left + right for left in "ASON" for right in "ASON" if left + right != "OO"]


def gesdd(lapack, size):
    a = lapack.random(*shape_around(lapack, size))
    assert_is_svd(lapack, a, *decompose(lapack, a, lapack.pick("ASON")))


def gesvd(lapack, size):
    a = lapack.random(*shape_around(lapack, size))
    assert_is_svd(lapack, a, *decompose(lapack, a, lapack.pick(GESVD_JOBS)))


def svd_input(letter, sizes):
    """As svd.in, with one block size. A size is square, and tall and wide with the one before."""
    pairs = [(size, size) for size in sizes] + list(itertools.pairwise(sizes))
    shapes = sorted({*pairs, *(pair[::-1] for pair in pairs)})[-20:]  # the tester takes no more
    extents = [len(shapes), *(" ".join(map(str, each)) for each in zip(*shapes, strict=True))]
    blocks, right_hand_sides, threshold, seed = [1, 20, 2, 1], 2, 50.0, 1
    tests = ["F", "T", "T"]  # of the routines, none is ours
    lines = ["SVD", *extents, *blocks, right_hand_sides, threshold, *tests, seed, "SVD 16"]
    return as_input(lines)


FAMILY = Family(
    routines={"gesdd": gesdd, "gesvd": gesvd, "gelsd": gelsd},
    suites={
        "LS": Suite("xlintst", linear_input("LS", 6), routines="gels gelsd", sizes=(0, 1, 9)),
        "SVD": Suite("xeigtst", svd_input, routines="gesvd gesdd", sizes=(0, 2, 7), types="sz"),
    },
    simulation=Simulation(
        "gesdd gelsd", types="s", sizes=(52, 2, 7, 3), largest_group=64, is_long=True
    ),
)


@pytest.mark.parametrize("name", HARD)
def test_hard_matrices_have_small_residuals_and_orthonormal_vectors(lapack, name):
    a = HARD[name](lapack).astype(lapack.dtype)
    assert_is_svd(lapack, a, *decompose(lapack, a, "A"))


@pytest.mark.parametrize("shape", [(12, 9), (20, 9), (9, 12), (9, 20), (5, 1), (1, 5)])
def test_every_job_gives_the_same_values(shape):
    lapack = Lapack("z")
    a = lapack.random(*shape)
    values = decompose(lapack, a, "N")[1]
    for jobs in [*"ASO", *GESVD_JOBS]:
        u, s, vh = decompose(lapack, a, jobs)
        assert_is_svd(lapack, a, u, s, vh)
        np.testing.assert_array_equal(s, values)


def test_a_diagonal_matrix_keeps_its_small_singular_values(lapack):
    values = (lapack.limits.tiny ** (POINTS / 2)).astype(lapack.real)
    values[-3:] = 0
    a = np.diag(lapack.rng.permutation(values)).astype(lapack.dtype)
    np.testing.assert_allclose(decompose(lapack, a, "S")[1], values, rtol=4 * lapack.limits.eps)


@pytest.mark.parametrize("where", FAR)
def test_either_end_of_the_range_works_as_well_as_any(lapack, where):
    system, (a, _), unscaled = far = far_system(lapack, where)
    u, s, vh = decompose(lapack, system[0], "S")
    assert_is_svd(lapack, a, u, unscaled(s), vh)
    assert_solves_far(lapack, far, solve_by_svd(lapack, *system, -1.0)[0])


@pytest.mark.parametrize("shape", [(N + 9, N), (N, N + 9)])
def test_least_squares_of_a_zero_matrix_are_zero(lapack, shape):
    a, b = np.zeros(shape, lapack.dtype), lapack.random(shape[0], 2)
    assert not any(result.any() for result in solve_by_svd(lapack, a, b, -1.0))


@pytest.mark.parametrize("shape", [(5, 3), (3, 3), (3, 9), (N, N + 9)])
def test_a_zero_matrix_has_the_identity_for_its_singular_vectors(lapack, shape):
    u, s, vh = decompose(lapack, np.zeros(shape, lapack.dtype), "A")
    assert np.array_equal(u, np.eye(len(u))) and np.array_equal(vh, np.eye(len(vh))) and not s.any()


def test_a_zero_column_lowers_the_rank(lapack):
    a, b = of_rank(lapack, 2 * N, N, N), lapack.random(2 * N, 2)
    a[:, 0] = 0
    x, _, rank = solve_by_svd(lapack, a, b, -1.0)
    assert rank == N - 1
    assert_is_least_squares(lapack, a, b, x, rank)


def test_gelsd_needs_no_right_hand_side(lapack):
    a = of_rank(lapack, 20, 9, 4)
    assert solve_by_svd(lapack, a, lapack.random(20, 0), 1e-3)[2] == 4


@pytest.mark.parametrize("value", [np.nan, np.inf])
@pytest.mark.parametrize("place", [(0, 0), (N, 40), (3, N - 1)], ids=str)
def test_nan_or_inf_is_no_success_with_no_host(lapack, value, place):
    a, b = lapack.random(N + 9, N), lapack.random(N + 9, 2)
    a[place] = value
    assert np.isnan(solve_by_svd(lapack, a, b, -1.0, info=1)[0]).all()
    for jobs, info in [("A", -4 if np.isnan(value) else 1), ("OS", 1)]:
        assert all(np.isnan(result).all() for result in decompose(lapack, a, jobs, info))


def test_a_nan_in_one_right_hand_side_stays_there(lapack):
    a, b = of_rank(lapack, N + 9, N, N), lapack.random(N + 9, 2)
    b[5, 0] = np.nan
    x = solve_by_svd(lapack, a, b, -1.0)[0]
    assert np.isnan(x[:N, 0]).all()
    assert_is_least_squares(lapack, a, b[:, 1:], x[:, 1:], N)


def test_nan_goes_to_the_host(hosted):
    a, b = hosted.random(9, 5), hosted.random(9, 2)
    b[4, 1] = np.nan
    assert np.isnan(solve_by_svd(hosted, a, b, -1.0, declines=True)[0][:5, 1]).all()
    a[4, 1] = np.nan
    decompose(hosted, a, "S", info=-4, declines=True)


def test_empty_sizes_need_no_device(lapack):
    space, rank = [lapack.random(9), 9, *[lapack.random(1)] * lapack.is_complex], lapack.integers(1)
    for stem, *arguments in [
        ("gelsd", 3, 0, 2, None, 3, None, 3, None, 0.5, rank, *space, lapack.integers(1)),
        ("gesvd", "A", "A", 0, 3, None, 1, None, None, 1, None, 3, *space),
    ]:
        assert lapack(stem, *arguments, has_work=False) == 0
    assert rank[0] == 0


def test_a_is_overwritten_as_scipy_expects(lapack):
    given, s, b = lapack.random(4, 3), np.zeros(3, lapack.real), lapack.random(4, 1)
    space = [*work(lapack, 4, 3), *[s.copy()] * lapack.is_complex, lapack.integers(1)]
    a = given.copy()
    assert lapack("gesdd", "N", 4, 3, a, s, None, 1, None, 1, *space) == 0
    assert not np.array_equal(a, given)
    a = given.copy()
    assert lapack("gelsd", 4, 3, 1, a, b, s, -1.0, lapack.integers(1), *space) == 0
    assert not np.array_equal(a, given)


def test_the_same_call_gives_the_same_bits(lapack):
    a = lapack.random(2 * N, N)
    for first, second in zip(decompose(lapack, a, "S"), decompose(lapack, a, "S"), strict=True):
        assert first.tobytes() == second.tobytes()


# Signs and phases

ORDINARY = {
    "normal": normal,
    "uniform": lambda lapack, m, n: lapack.random(m, n) + 1,
    "unlike features": lambda lapack, m, n: normal(lapack, m, n) * 10 ** lapack.rng.random(n),
    "spiked": lambda lapack, m, n: (
        normal(lapack, m, n) + normal(lapack, m, 3) @ normal(lapack, 3, n)
    ),
    "wishart": lambda lapack, m, n: covariance(lapack, max(m, n))[:m, :n],
    "autoregressive": lambda _, m, n: 0.7 ** abs(np.arange(m)[:, None] - np.arange(n)),
    "kernel": lambda lapack, m, n: gaussian_kernel(lapack, max(m, n), 10, 3)[:m, :n],
}


def side_by_side(u, _, vh):
    """Each left vector above its right one, and then the longer side's that have no value."""
    pairs = np.zeros((len(u) + vh.shape[1], max(u.shape[1], len(vh))), u.dtype)
    pairs[: len(u), : u.shape[1]], pairs[len(u) :, : len(vh)] = u, vh.T
    return pairs


def share_of_netlibs_vectors(lapack, a, job):
    """Fails for a vector that differs, unless rounding decides it: OpenBLAS gives another too, or
    Netlib does for a matrix with other last digits."""
    eps, reference = lapack.limits.eps, netlib(lapack.letter, min(a.shape))
    expected = side_by_side(*decompose(reference, a, job))

    def distances(library, matrix):
        found = side_by_side(*decompose(library, matrix.astype(a.dtype), job))
        return np.linalg.norm(found - expected, axis=0) / eps ** (1 / 3)

    others = ~(distances(lapack, a) <= 20)
    nearby = ((reference, a * (1 + 4 * eps * normal(lapack, *a.shape))) for _ in range(30))
    witnesses, faults = itertools.chain([(openblas(lapack.letter), a)], nearby), others.copy()
    while faults.any() and (witness := next(witnesses, None)):
        faults &= distances(*witness) <= 2
    # In single precision a leaf's test for convergence tips now and then by rounding, but
    # too seldom for the witnesses to show.
    allowed = int(lapack.real == np.float32 and min(a.shape) >= 300)
    assert faults.sum() <= allowed, (a.shape, job, np.flatnonzero(faults))
    return 1 - others.mean()


def compare_shapes(lapack, shapes):
    """Goes round the kinds of matrix and the jobs."""
    shares = []
    for (m, n), kind, job in zip(shapes, itertools.cycle(ORDINARY), itertools.cycle("SAO")):
        a = ORDINARY[kind](lapack, m, n).astype(lapack.dtype)
        shares.append(share_of_netlibs_vectors(lapack, a, job))
        print(f"{lapack.letter} {m} x {n} {kind} {job}: {shares[-1]:.2%} the same")
    assert np.mean(shares) > 0.99


def around_the_switches(lapack, n):
    """Tall and wide, on each side of each length from which LAPACK goes another way."""
    switches = [n * 5 // 3, n * 17 // 9] if lapack.is_complex else [n * 11 // 6]
    lengths = [n + 1, *(max(switch + step, n) for switch in switches for step in (-1, 0))]
    return [(n, n), *((m, n) for m in lengths), *((n, m) for m in lengths)]


def test_vectors_are_netlibs(lapack):
    """Also around the orders at which the tree of halves grows, and with several panels."""
    squares = [(n, n) for n in (3, 25, 26, 51, 52)]
    shapes = [shape for n in (1, 2, 9, 40) for shape in around_the_switches(lapack, n)]
    compare_shapes(lapack, [*shapes, *squares, (208, 270)])


def test_vectors_are_netlibs_long(lapack):
    orders = [300, *np.exp(lapack.rng.uniform(1, np.log(300), 9)).astype(int)]
    shapes = [shape for n in orders for shape in around_the_switches(lapack, n)]
    compare_shapes(lapack, [*shapes, *[(600, 600)] * len(ORDINARY)])


@pytest.mark.parametrize("n", map(int, os.environ.get("SVD_ORDERS", "600").split()))
@pytest.mark.parametrize(("kind", "breadth"), [("wishart", 1), ("normal", 1), ("normal", 1.1)])
def test_vectors_are_netlibs_at_one_order_long(lapack, n, kind, breadth):
    """On a GPU, try SVD_ORDERS="2000 4000"."""
    a = ORDINARY[kind](lapack, n, int(n * breadth)).astype(lapack.dtype)
    share = share_of_netlibs_vectors(lapack, a, "S")
    print(f"{lapack.letter} {a.shape} {kind}: {share:.2%} the same")
    assert share > 0.9


@pytest.mark.parametrize("n", [2, 9, 26, N])
def test_equal_values_come_in_netlibs_order(lapack, n):
    repeated = np.diag(lapack.rng.integers(-2, 4, n))
    pairs = linalg.block_diag(*[[[2, 1], [0, 3]]] * (n // 2))
    for a in [np.eye(n), -np.eye(n), np.eye(n, n + 1), np.eye(3 * n, n), repeated, pairs]:
        ours, netlibs = (
            side_by_side(*decompose(library, a.astype(lapack.dtype), "A"))
            for library in (lapack, netlib(lapack.letter))
        )
        np.testing.assert_allclose(ours, netlibs, atol=1e-6)


@pytest.mark.parametrize("weakest", [1, 1e-7, 1e-15])
@pytest.mark.parametrize("shape", [(107, 107), (107, 108)])
def test_deflated_vectors_have_netlibs_signs(shape, weakest):
    """Weak couplings split the matrix, deflate values, or leave a merge one pole."""
    lapack = Lapack("d")
    beside = normal(lapack, 107) * weakest ** lapack.rng.random(107)
    a = np.eye(*shape) * normal(lapack, 107, 1) + np.eye(*shape, -1) * beside[:, None]
    a = a.T if shape[0] == shape[1] else a
    assert share_of_netlibs_vectors(lapack, a, "A") > 0.9


def test_values_that_meet_their_twins_are_rotated_as_netlibs_are():
    """Both halves are the same, so each value of one deflates by a rotation with the other's."""
    lapack = Lapack("d")
    half = np.diag(2 + lapack.random(20)) + np.diag(lapack.random(19), 1)
    a = linalg.block_diag(half, 1, half)
    a[19, 20], a[20, 21] = 1e-12, 1
    u, s, vh = decompose(lapack, a, "A")
    assert_is_svd(lapack, a, u, s, vh)
    assert share_of_netlibs_vectors(lapack, a, "A") > 0.5


# Small values beside large ones


def graded_matrices(lapack, m, n, decades):
    """Each with the sizes to which LAPACK's gesvd rebuilds its elements."""
    k = min(m, n)
    rows, cols = (
        10.0 ** (-decades * np.minimum(np.arange(count) / (k - 1), 1)) for count in (m, n)
    )
    a, rows = lapack.random(m, n) + k * np.eye(m, n), rows[:, None]
    kinds = [(a, rows), (a, cols), (np.triu(a), rows), (np.tril(a), cols)]
    return [((plain * sizes).astype(lapack.dtype), k * sizes) for plain, sizes in kinds]


def assert_rebuilds(lapack, a, sizes, u, s, vh):
    """QR iteration neglects up to 50 eps of the line before, which may be 10 times larger."""
    assert (np.abs(precise(u) * s @ vh - a) / sizes).max() <= 1000 * lapack.limits.eps


def test_a_column_of_1e_minus_20_is_rebuilt(lapack):
    a = np.array([[2, 1e-20], [1, 2e-20]], lapack.dtype)
    for jobs in ["S", "SS"]:
        assert_rebuilds(lapack, a, np.array([1, 1e-20]), *decompose(lapack, a, jobs))


@pytest.mark.parametrize("shape", [(25, 25), (30, 20), (20, 30), (60, 20), (20, 60)])
def test_a_small_graded_matrix_is_rebuilt_on_the_device(lapack, shape):
    for a, sizes in graded_matrices(lapack, *shape, 1.3 * lapack.limits.precision):
        for jobs in ["S", "SS"]:
            assert_rebuilds(lapack, a, sizes, *decompose(lapack, a, jobs))


@pytest.mark.parametrize("shape", [(130, 130), (49, 40), (40, 90)])
def test_a_graded_matrix_keeps_its_values_on_the_device_and_its_vectors_in_gesvd(hosted, shape):
    for a, sizes in graded_matrices(hosted, *shape, 1.3 * hosted.limits.precision):
        u, s, vh = decompose(hosted, a, "SS", declines=True)
        assert_rebuilds(hosted, a, sizes, u, s, vh)
        by_gelsd = solve_by_svd(hosted, a, hosted.random(len(a), 1), -1.0)[1]
        for values in [by_gelsd, *(decompose(hosted, a, jobs)[1] for jobs in ["N", "NN", "S"])]:
            np.testing.assert_allclose(values, s, rtol=200 * hosted.limits.eps)


def test_lines_too_small_to_be_squared_go_to_the_host(hosted):
    for a, sizes in graded_matrices(hosted, 9, 9, -0.6 * np.log10(hosted.limits.tiny)):
        for jobs in "SN":
            values = decompose(hosted, a, jobs, declines=True)[1]
            np.testing.assert_allclose(values, sizes.ravel(), rtol=0.3)
        solve_by_svd(hosted, a, hosted.random(9, 1), -1.0, declines=True)


@pytest.mark.parametrize("side", [1, -1])
def test_a_bidiagonal_matrix_keeps_its_tiny_value_and_the_ends_of_its_vectors(hosted, side):
    """The least value is 1.5 / 2^n, and its vectors halve from one element to the next."""
    n = 60
    a = (np.eye(n) + 2 * np.eye(n, k=side)).astype(hosted.dtype)
    a = np.pad(
        a, [(0, 0), (0, int(side < 0))]
    )  # LAPACK leaves a lower one as it is only if it is wide
    for jobs in ["N", "NN", "S"]:
        assert decompose(hosted, a, jobs)[1][-1] * 2.0**n == pytest.approx(1.5, rel=1e-5)
    u, _, vh = decompose(hosted, a, "SS", declines=True)
    falling = np.abs(vh[-1] if side == 1 else u[:, -1])[: n - 10]
    np.testing.assert_allclose(falling[:-1] / falling[1:], 2, rtol=1e-4)


def test_features_in_any_order_of_size_lose_no_more_digits_than_in_netlib():
    single, double, losses = Lapack("s"), netlib("d"), []
    for _ in range(30):
        a = (normal(single, 100, 12) * 1e-5 ** single.rng.random(12)).astype(single.dtype)
        exact = decompose(double, precise(a), "N")[1]
        ours, netlibs = (decompose(library, a, "N")[1] / exact for library in (single, netlib("s")))
        losses.append(np.abs(ours - 1).max() / np.abs(netlibs - 1).max())
    assert np.median(losses) < 4


def test_ordinary_matrices_stay_on_the_device(hosted):
    """Among them are some of low rank, with a zero column, and with a few tiny rows."""
    shapes = itertools.cycle([(40, 40), (90, 30), (30, 40)])
    matrices = [kind(hosted, *next(shapes)) for kind in ORDINARY.values()]
    matrices += [covariance(hosted, 40, 5), gaussian_kernel(hosted, 40, 1, 1), linalg.hilbert(30)]
    matrices += [normal(hosted, 40, 30) * (np.arange(30) > 0), np.triu(matrices[1])]
    matrices += [normal(hosted, 4500, 30) * np.geomspace(1e-99, 1, 4500)[:, None]]
    for a in matrices:
        for jobs in ["S", "SS", "NN"]:
            decompose(hosted, a.astype(hosted.dtype), jobs)
        solve_by_svd(hosted, a.astype(hosted.dtype), hosted.random(len(a), 1), -1.0)

"""The checks of QR, least squares and the SVD, in the manner of checks.py."""

import numpy as np
from binding import Part, read_only, setting
from checks import assert_small, check, norm, precise
from scipy import linalg


def is_on_device():
    return setting("mode") == "device"


def work(lapack, *extents):
    """An array and its length, enough for the host too."""
    length = 2 * (sum(extents) + 30) ** 2
    return np.zeros(1 if is_on_device() else length, lapack.dtype), length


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


def decompose(lapack, a, jobs, info=0):
    """One letter calls gesdd, and two gesvd. Vectors that were not asked for are None."""
    (m, n), k = a.shape, min(a.shape)
    left, right = {"O": "OA" if m >= n else "AO"}.get(jobs, jobs * 2)[:2]
    a, s = a.copy(), np.zeros(k, lapack.real)
    u = lapack.random(*{"A": (m, m), "S": (m, k)}.get(left, (1, 0)))
    vh = lapack.random(*{"A": (n, n), "S": (k, n)}.get(right, (1, 0)))
    reals = [np.zeros(work(lapack, m, n)[0].size, lapack.real)] * lapack.is_complex
    stem, integers = ("gesdd", [lapack.integers(8 * k)]) if len(jobs) == 1 else ("gesvd", [])
    assert lapack(stem, *jobs, m, n, a, s, u, vh, *work(lapack, m, n), *reals, *integers) == info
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


def solve_by_svd(lapack, a, b, rcond, info=0):
    x, s, rank = room_for_solution(a, b), np.zeros(min(a.shape), lapack.real), lapack.integers(1)
    space, length = work(lapack, *a.shape, b.shape[1])
    reals = [np.zeros(space.size, lapack.real)] * lapack.is_complex
    arguments = [*a.shape, b.shape[1], a.copy(), x, s, rcond, rank, space, length]
    assert lapack("gelsd", *arguments, *reals, lapack.integers(space.size)) == info
    return x, s, rank[0]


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


@check
def geqrf(lapack, size):
    a = lapack.random(*shape_around(lapack, size))
    assert_is_qr(lapack, a, *factor(lapack, a))


@check
def orgqr(lapack, m):
    n = lapack.pick([m, 1 + m // 2])
    k = lapack.pick([n, n, n // 2])
    factors, tau = host_qr(lapack.random(m, n))
    q = factors.copy()
    assert lapack(named(lapack, "orgqr"), m, n, k, q, tau[:k], *work(lapack, n)) == 0
    assert_small(
        lapack, q - product_of_reflectors(factors, tau[:k], np.eye(m, n, dtype=q.dtype)), 3
    )


@check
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


@check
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


@check
def gelsd(lapack, size):
    m, n = shape_around(lapack, size)
    rank = lapack.pick([min(m, n), 1 + min(m, n) // 2])
    a, b = of_rank(lapack, m, n, rank), lapack.random(m, lapack.pick([1, 2, 17]))
    x, s, found = solve_by_svd(lapack, a, b, 1e-3)
    assert found == rank
    assert_is_svd(lapack, a, None, s, None)
    assert_is_least_squares(lapack, a, b, x, rank)


GESVD_JOBS = [left + right for left in "ASON" for right in "ASON" if left + right != "OO"]


@check
def gesdd(lapack, size):
    a = lapack.random(*shape_around(lapack, size))
    assert_is_svd(lapack, a, *decompose(lapack, a, lapack.pick("ASON")))


@check
def gesvd(lapack, size):
    a = lapack.random(*shape_around(lapack, size))
    assert_is_svd(lapack, a, *decompose(lapack, a, lapack.pick(GESVD_JOBS)))

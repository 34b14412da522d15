"""One check for each routine: it draws the flags and a matrix of the given order, makes the call,
and judges the result by its residual, as LAPACK's testers do."""

import importlib
from pathlib import Path

import numpy as np
from binding import half, read_only
from scipy import linalg

CHECKS = {}


def check(function):
    CHECKS[function.__name__] = function
    return function


def precise(a):
    return a.astype(np.result_type(a, np.float64))


def norm(a, which="O"):
    return np.abs(precise(a)).sum(axis=int(which == "I")).max(initial=0)


def assert_small(lapack, residual, scale):
    """By columns, so that a wrong one cannot hide behind the others."""
    errors = np.abs(residual).sum(axis=0)
    assert np.all(errors <= (10 + len(residual)) * lapack.limits.eps * scale), errors.max()


def assert_solves(lapack, a, x, b):
    scale = norm(a) * np.abs(precise(x)).sum(axis=0)
    assert_small(lapack, precise(a) @ precise(x) - b, scale)


def assert_inverts(lapack, a, inverse):
    """LAPACK promises a small residual on one side only."""
    a, inverse, identity = precise(a), precise(inverse), np.eye(len(a))
    residual = min(a @ inverse - identity, inverse @ a - identity, key=norm)
    assert_small(lapack, residual, norm(a) * norm(inverse))


def assert_is_lu(lapack, a, lu, pivots):
    (m, n), k = a.shape, len(pivots)
    assert np.all((np.arange(k) < pivots) & (pivots <= m))
    swapped = precise(a)
    for i, pivot in enumerate(pivots - 1):
        swapped[[i, pivot]] = swapped[[pivot, i]]
    lower = np.tril(precise(lu)[:, :k], -1) + np.eye(m, k)
    assert np.abs(lower).max() <= (1.4143 if lapack.is_complex else 1 + lapack.limits.eps)
    assert_small(lapack, lower @ np.triu(lu[:k]) - swapped, norm(a) * max(n / m, 1))


def assert_is_cholesky(lapack, a, factor, uplo):
    lower = precise(np.tril(factor) if uplo == "L" else np.triu(factor).conj().T)
    assert np.all((lower.diagonal().real > 0) & (lower.diagonal().imag == 0))
    assert_small(lapack, lower @ lower.conj().T - a, norm(a))


def assert_estimates(lapack, rcond, a, which):
    """The estimate of the inverse's norm is a lower bound, and seldom far off."""
    exact = 1 / (norm(a, which) * norm(np.linalg.inv(precise(a)), which))
    noise = 10 * lapack.limits.eps
    assert 0.9 * exact - noise <= rcond <= 10 * exact + noise, (rcond, exact)


def op(trans, a):
    return {"N": a, "T": a.T, "C": a.conj().T}[trans]


def general(lapack, m, n):
    """Plain, or with rows of very different sizes."""
    a = lapack.random(m, n)
    if lapack.rng.integers(3) == 0:
        a *= 2.0 ** lapack.rng.integers(-4, 4, (m, 1))
    return a


def positive_definite(lapack, n):
    root = precise(lapack.random(n, n))
    a = (root @ root.conj().T + 0.01 * n * np.eye(n)).astype(lapack.dtype)
    return (a + a.conj().T) / 2


def triangular(lapack, n, uplo, diag):
    """A factor of a random matrix, since a random triangle is all but singular."""
    lower = np.linalg.cholesky(positive_definite(lapack, n))
    lower /= lower.diagonal().copy()
    if diag == "N":
        lower *= 2 + lapack.random(n)
    return lower if uplo == "L" else lower.T.copy()


def right_hand_sides(lapack, n):
    return lapack.random(n, lapack.pick([1, 1, 2, 17, n + 1]))


def host_lu(lapack, a):
    lu, pivots = linalg.lu_factor(a)
    return lu, read_only((pivots + 1).astype(lapack.integer))


def host_cholesky(a, uplo):
    return linalg.cholesky(a, lower=uplo == "L")


def estimate(lapack, stem, n, *arguments, has_work=True):
    """For the routines that end with rcond and two work arrays."""
    rcond = np.full(1, -1, lapack.real)
    second = np.zeros(2 * n, lapack.real) if lapack.is_complex else lapack.integers(n)
    work = np.zeros(4 * n, lapack.dtype)
    assert lapack(stem, *arguments, rcond, work, second, has_work=has_work) == 0
    return rcond[0]


@check
def getrf(lapack, size):
    other = lapack.pick([size, size, 1 + size // 3, size + 3])
    m, n = lapack.pick([(size, other), (other, size)])
    a = general(lapack, m, n)
    lu, pivots = a.copy(), lapack.integers(min(m, n))
    assert lapack("getrf", m, n, lu, pivots) == 0
    assert_is_lu(lapack, a, lu, pivots)


@check
def getrs(lapack, n):
    a, b, trans = general(lapack, n, n), right_hand_sides(lapack, n), lapack.pick("NTC")
    (lu, pivots), x = host_lu(lapack, a), b.copy()
    assert lapack("getrs", trans, n, b.shape[1], read_only(lu), pivots, x) == 0
    assert_solves(lapack, op(trans, a), x, b)


@check
def gesv(lapack, n):
    a, b = general(lapack, n, n), right_hand_sides(lapack, n)
    lu, pivots, x = a.copy(), lapack.integers(n), b.copy()
    assert lapack("gesv", n, b.shape[1], lu, pivots, x) == 0
    assert_is_lu(lapack, a, lu, pivots)
    assert_solves(lapack, a, x, b)


@check
def getri(lapack, n):
    a = general(lapack, n, n)
    inverse, pivots = host_lu(lapack, a)
    assert lapack("getri", n, inverse, pivots, np.zeros(n, lapack.dtype), n) == 0
    assert_inverts(lapack, a, inverse)


@check
def gecon(lapack, n):
    a, which = general(lapack, n, n), lapack.pick("1OI")
    lu = read_only(host_lu(lapack, a)[0])
    assert_estimates(lapack, estimate(lapack, "gecon", n, which, n, lu, norm(a, which)), a, which)


@check
def potrf(lapack, n):
    a, uplo = positive_definite(lapack, n), lapack.pick("LU")
    factor = a.copy()
    assert lapack("potrf", uplo, n, half(factor, uplo)) == 0
    assert_is_cholesky(lapack, a, factor, uplo)


@check
def potrs(lapack, n):
    a, b, uplo = positive_definite(lapack, n), right_hand_sides(lapack, n), lapack.pick("LU")
    factor, x = read_only(host_cholesky(a, uplo)), b.copy()
    assert lapack("potrs", uplo, n, b.shape[1], half(factor, uplo), x) == 0
    assert_solves(lapack, a, x, b)


@check
def posv(lapack, n):
    a, b, uplo = positive_definite(lapack, n), right_hand_sides(lapack, n), lapack.pick("LU")
    factor, x = a.copy(), b.copy()
    assert lapack("posv", uplo, n, b.shape[1], half(factor, uplo), x) == 0
    assert_is_cholesky(lapack, a, factor, uplo)
    assert_solves(lapack, a, x, b)


@check
def potri(lapack, n):
    a, uplo = positive_definite(lapack, n), lapack.pick("LU")
    inverse = host_cholesky(a, uplo)
    assert lapack("potri", uplo, n, half(inverse, uplo)) == 0
    assert_inverts(lapack, a, inverse + inverse.conj().T - np.diag(inverse.diagonal().conj()))


@check
def pocon(lapack, n):
    a, uplo = positive_definite(lapack, n), lapack.pick("LU")
    factor = half(read_only(host_cholesky(a, uplo)), uplo)
    assert_estimates(lapack, estimate(lapack, "pocon", n, uplo, n, factor, norm(a)), a, "O")


@check
def trtrs(lapack, n):
    uplo, trans, diag = lapack.pick("LU"), lapack.pick("NTC"), lapack.pick("NU")
    a, b = triangular(lapack, n, uplo, diag), right_hand_sides(lapack, n)
    x = b.copy()
    assert lapack("trtrs", uplo, trans, diag, n, b.shape[1], half(read_only(a), uplo, diag), x) == 0
    assert_solves(lapack, op(trans, a), x, b)


@check
def trtri(lapack, n):
    uplo, diag = lapack.pick("LU"), lapack.pick("NU")
    a = triangular(lapack, n, uplo, diag)
    inverse = a.copy()
    assert lapack("trtri", uplo, diag, n, half(inverse, uplo, diag)) == 0
    assert_inverts(lapack, a, inverse)


@check
def trcon(lapack, n):
    which, uplo, diag = lapack.pick("1OI"), lapack.pick("LU"), lapack.pick("NU")
    a = triangular(lapack, n, uplo, diag)
    rcond = estimate(lapack, "trcon", n, which, uplo, diag, n, half(read_only(a), uplo, diag))
    assert_estimates(lapack, rcond, a, which)


# The other families of routines add theirs.
for path in sorted(Path(__file__).parent.glob("checks_*.py")):
    importlib.import_module(path.stem)

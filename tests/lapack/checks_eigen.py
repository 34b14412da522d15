"""The Hermitian eigenproblems. Every call gets the least workspace that Netlib documents."""

import numpy as np
from binding import half, setting
from checks import assert_is_cholesky, assert_small, check, norm, positive_definite, precise
from scipy import linalg


def hermitian(lapack, n):
    a = lapack.random(n, n)
    return a + a.conj().T


def stem_of(lapack, real_stem):
    return real_stem.replace("sy", "he") if lapack.is_complex else real_stem


def stored(a, uplo, jobz="N"):
    """The argument, and the array behind it. What must not be read is NaN, or out of reach."""
    array = np.where(half(a, uplo).stored, a, np.nan).astype(a.dtype)
    return array if jobz == "V" else half(array, uplo), array


def work_arrays(lapack, work, rwork, iwork):
    arrays = [np.zeros(work, lapack.dtype), np.zeros(rwork, lapack.real), lapack.integers(iwork)]
    used = arrays if lapack.is_complex else arrays[::2]
    return [argument for array in used for argument in (array, len(array))]


def work_for_division(lapack, jobz, n):
    if n <= 1:
        return work_arrays(lapack, 1, 1, 1)
    if jobz == "N":
        return work_arrays(lapack, n + 1 if lapack.is_complex else 2 * n + 1, n, 1)
    work = 2 * n + n * n if lapack.is_complex else 1 + 6 * n + 2 * n * n
    return work_arrays(lapack, work, 1 + 5 * n + 2 * n * n, 3 + 5 * n)


def solve(lapack, a, jobz="V", uplo="L", routine="syevd"):
    """Returns info, the values and the vectors."""
    n = len(a)
    (argument, z), w = stored(a, uplo, jobz), np.zeros(n, lapack.real)
    if routine == "syevd":
        work = work_for_division(lapack, jobz, n)
    else:
        work = work_arrays(lapack, (2 if lapack.is_complex else 3) * n - 1, 3 * n - 2, 0)
        work = work[: 3 if lapack.is_complex else 2]
    info = lapack(stem_of(lapack, routine), jobz, uplo, n, argument, w, *work)
    return info, w, z if jobz == "V" else None


def solve_for_subset(lapack, a, jobz="V", uplo="L", interval=None, positions=None):
    """As in SciPy, z and the supports have no more room than they must."""
    n = len(a)
    which = "V" if interval else "I" if positions else "A"
    room = 0 if jobz == "N" else positions[1] - positions[0] + 1 if positions else n
    m, w, z = lapack.integers(1), np.zeros(n, lapack.real), np.zeros((n, room), lapack.dtype)
    has_supports = room == n and not interval
    # A host may write them when it is not asked to.
    supports = lapack.integers(2 * n if has_supports or setting("mode") != "device" else 0)
    head = [jobz, which, uplo, n, stored(a, uplo)[0], *(interval or [0.0, 0.0])]
    work = work_arrays(lapack, (2 if lapack.is_complex else 26) * n, 24 * n, 10 * n)
    tail = [*(positions or [0, 0]), 0.0, m, w, z, supports, *work]
    info = lapack(stem_of(lapack, "syevr"), *head, *tail)
    assert info != 0 or not has_supports or np.all((supports >= 1) & (supports <= n))
    return info, w[: m[0]], z[:, : m[0]] if jobz == "V" else None


def solve_pencil(lapack, itype, a, b, jobz="V", uplo="L"):
    """Returns B's factor too."""
    n = len(a)
    (argument, z), w, factor = stored(a, uplo, jobz), np.zeros(n, lapack.real), b.copy()
    tail = [half(factor, uplo), w, *work_for_division(lapack, jobz, n)]
    info = lapack(stem_of(lapack, "sygvd"), itype, jobz, uplo, n, argument, *tail)
    return info, w, z if jobz == "V" else None, factor


def assert_eigenpairs(lapack, a, info, w, z, positions=slice(None)):
    a, expected = precise(a), np.linalg.eigvalsh(precise(a))[positions]
    assert info == 0 and len(w) == len(expected) and np.all(np.diff(w) >= 0)
    assert np.all(np.abs(w - expected) <= (20 + len(a) / 4) * lapack.limits.eps * norm(a))
    if z is not None:
        z = precise(z)
        assert_small(lapack, a @ z - z * w, 2 * norm(a))
        # A host's syevr loses a few more digits than the other methods.
        slack = 3 if lapack.kernels else 300
        errors = np.abs(z.conj().T @ z - np.eye(len(w))).sum(axis=0)
        assert np.all(errors <= slack * (10 + len(a)) * lapack.limits.eps)


@check
def syev(lapack, n):
    a = hermitian(lapack, n)
    assert_eigenpairs(lapack, a, *solve(lapack, a, lapack.pick("NVV"), lapack.pick("LU"), "syev"))


@check
def syevd(lapack, n):
    a = hermitian(lapack, n)
    for jobz in "NV":
        assert_eigenpairs(lapack, a, *solve(lapack, a, jobz, lapack.pick("LU")))


@check
def syevr(lapack, n):
    a = hermitian(lapack, n)
    first, last = sorted(map(int, lapack.rng.integers(1, n + 1, 2)))
    values = np.linalg.eigvalsh(precise(a))
    between = [values[0] - 1, *(values[1:] + values[:-1]) / 2, values[-1] + 1]
    subset = lapack.pick(
        [{}, {"positions": [first, last]}, {"interval": [between[first - 1], between[last]]}]
    )
    result = solve_for_subset(lapack, a, lapack.pick("NVV"), lapack.pick("LU"), **subset)
    assert_eigenpairs(lapack, a, *result, slice(first - 1, last) if subset else slice(None))


@check
def sygvd(lapack, n, flags=None):
    itype, jobz, uplo = flags or map(lapack.pick, [[1, 2, 3], "NVV", "LU"])
    a, b = hermitian(lapack, n), positive_definite(lapack, n)
    info, w, z, factor = solve_pencil(lapack, itype, a, b, jobz, uplo)
    assert info == 0
    assert_is_cholesky(lapack, b, factor, uplo)
    a, b, condition = precise(a), precise(b), np.linalg.cond(b)
    expected = linalg.eigh(a, b, type=itype, eigvals_only=True)
    assert np.all(np.abs(w - expected) <= 20 * condition * lapack.limits.eps * np.abs(w).max())
    if z is not None:
        z = precise(z)
        residual = [a @ z - b @ z * w, a @ b @ z - z * w, b @ a @ z - z * w][itype - 1]
        size = (norm(a) + norm(b) * np.abs(w).max()) if itype == 1 else norm(a) * norm(b)
        assert_small(lapack, residual, size * norm(z))
        metric = np.linalg.inv(b) if itype == 3 else b
        assert_small(lapack, z.conj().T @ metric @ z - np.eye(n), 3 * condition)

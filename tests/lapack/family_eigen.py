"""The Hermitian eigenproblems. Every call gets the least workspace that Netlib documents."""

import os

import numpy as np
import pytest
from binding import TYPES, Lapack, changed, half, host_standing_by, setting
from checks import (
    assert_is_cholesky,
    assert_leaves_nan_and_inf_to_the_host,
    assert_small,
    norm,
    positive_definite,
    precise,
)
from family import Family, Simulation, Suite, as_input
from scipy import linalg
from yardsticks import netlib, openblas

N = 150  # three panels, two tiles or more, and uneven merges


def hermitian(lapack, n):
    a = lapack.random(n, n)
    return a + a.conj().T


def graded(a, scales):
    return (a * scales * scales[:, None]).astype(a.dtype)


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


def work_for(lapack, routine, jobz, n):
    if routine.endswith("d"):
        return work_for_division(lapack, jobz, n)
    work = work_arrays(lapack, (2 if lapack.is_complex else 3) * n - 1, 3 * n - 2, 0)
    return work[: 3 if lapack.is_complex else 2]


def solve(lapack, a, jobz="V", uplo="L", routine="syevd", **options):
    """Returns info, the values and the vectors."""
    n = len(a)
    (argument, z), w = stored(a, uplo, jobz), np.zeros(n, lapack.real)
    work = work_for(lapack, routine, jobz, n)
    info = lapack(stem_of(lapack, routine), jobz, uplo, n, argument, w, *work, **options)
    return info, w, z if jobz == "V" else None


def solve_for_subset(lapack, a, jobz="V", uplo="L", interval=None, positions=None, **options):
    """As in SciPy, z and the supports have no more room than they must."""
    n = len(a)
    which = "V" if interval else "I" if positions else "A"
    room = 0 if jobz == "N" else positions[1] - positions[0] + 1 if positions else n
    m, w, z = lapack.integers(1), np.zeros(n, lapack.real), np.zeros((n, room), lapack.dtype)
    has_supports = room == n and not interval
    # A host may write them when it is not asked to.
    is_strict = setting("mode") == "device" and not options.get("declines")
    supports = lapack.integers(2 * n if has_supports or not is_strict else 0)
    head = [jobz, which, uplo, n, stored(a, uplo)[0], *(interval or [0.0, 0.0])]
    work = work_arrays(lapack, (2 if lapack.is_complex else 26) * n, 24 * n, 10 * n)
    tail = [*(positions or [0, 0]), 0.0, m, w, z, supports, *work]
    info = lapack(stem_of(lapack, "syevr"), *head, *tail, **options)
    assert info != 0 or not has_supports or np.all((supports >= 1) & (supports <= n))
    return info, w[: m[0]], z[:, : m[0]] if jobz == "V" else None


def solve_as_expert(lapack, a, jobz, uplo, pencil=None, interval=None, positions=None, **options):
    """By syevx, or by sygvx if `pencil` has its itype and B, which becomes its factor."""
    n = len(a)
    which = "V" if interval else "I" if positions else "A"
    room = 0 if jobz == "N" else positions[1] - positions[0] + 1 if positions else n
    m, w, z = lapack.integers(1), np.zeros(n, lapack.real), np.zeros((n, room), lapack.dtype)
    head = [jobz, which, uplo, n, stored(a, uplo)[0]]
    if pencil:
        head = [pencil[0], *head, half(pencil[1], uplo)]
    work = np.zeros((2 if lapack.is_complex else 8) * n, lapack.dtype)
    rest = [*[np.zeros(7 * n, lapack.real)] * lapack.is_complex, lapack.integers(5 * n)]
    subset, failures = [*(interval or [0.0, 0.0]), *(positions or [0, 0])], lapack.integers(n)
    tail = [*subset, 0.0, m, w, z, work, len(work), *rest, failures]
    info = lapack(stem_of(lapack, "sygvx" if pencil else "syevx"), *head, *tail, **options)
    assert info != 0 or jobz == "N" or n == 1 or not failures[: m[0]].any()
    return info, w[: m[0]], z[:, : m[0]] if jobz == "V" else None


def solve_pencil(lapack, itype, a, b, jobz="V", uplo="L", routine="sygvd", **options):
    """Returns B's factor too."""
    n = len(a)
    (argument, z), w, factor = stored(a, uplo, jobz), np.zeros(n, lapack.real), b.copy()
    tail = [half(factor, uplo), w, *work_for(lapack, routine, jobz, n)]
    info = lapack(stem_of(lapack, routine), itype, jobz, uplo, n, argument, *tail, **options)
    return info, w, z if jobz == "V" else None, factor


def assert_eigenpairs(lapack, a, info, w, z, positions=slice(None), declined=False):
    a, expected = precise(a), np.linalg.eigvalsh(precise(a))[positions]
    assert info == 0 and len(w) == len(expected) and np.all(np.diff(w) >= 0)
    assert np.all(np.abs(w - expected) <= (20 + len(a) / 4) * lapack.limits.eps * norm(a))
    if z is not None:
        z = precise(z)
        assert_small(lapack, a @ z - z * w, 2 * norm(a))
        # A host's syevr loses a few more digits than the other methods.
        slack = 3 if lapack.kernels and not declined else 300
        errors = np.abs(z.conj().T @ z - np.eye(len(w))).sum(axis=0)
        assert np.all(errors <= slack * (10 + len(a)) * lapack.limits.eps)


def syev(lapack, n):
    a = graded(hermitian(lapack, n), np.geomspace(1, 1 / 30, n))
    assert_eigenpairs(lapack, a, *solve(lapack, a, "V", lapack.pick("LU"), "syev"))


def syevd(lapack, n):
    a = hermitian(lapack, n)
    for jobz in "NV":
        assert_eigenpairs(lapack, a, *solve(lapack, a, jobz, lapack.pick("LU")))


def drawn_subset(lapack, values):
    """The arguments that name it, and its positions."""
    first, last = sorted(map(int, lapack.rng.integers(1, len(values) + 1, 2)))
    margin = 1 + np.abs(values).max()
    between = [values[0] - margin, *(values[1:] + values[:-1]) / 2, values[-1] + margin]
    subset = lapack.pick(
        [{}, {"positions": [first, last]}, {"interval": [between[first - 1], between[last]]}]
    )
    return subset, slice(first - 1, last) if subset else slice(None)


def syevr(lapack, n):
    a = hermitian(lapack, n)
    subset, positions = drawn_subset(lapack, np.linalg.eigvalsh(precise(a)))
    result = solve_for_subset(lapack, a, lapack.pick("NVV"), lapack.pick("LU"), **subset)
    assert_eigenpairs(lapack, a, *result, positions)


def syevx(lapack, n):
    """Graded, and with a subset of the vectors, so that from order 51 it launches every kernel."""
    a = graded(hermitian(lapack, n), np.geomspace(1, 1 / 30, n))
    result = solve_as_expert(lapack, a, "V", lapack.pick("LU"), positions=[1 + n // 2, n])
    assert_eigenpairs(lapack, a, *result, slice(n // 2, None))


def assert_solves_pencil(lapack, itype, a, b, w, z, positions=slice(None)):
    a, b, condition = precise(a), precise(b), np.linalg.cond(b)
    expected = linalg.eigh(a, b, type=itype, eigvals_only=True)
    largest = np.abs(expected).max()
    assert len(w) == len(expected[positions])
    assert np.all(np.abs(w - expected[positions]) <= 20 * condition * lapack.limits.eps * largest)
    if z is not None:
        z = precise(z)
        residual = [a @ z - b @ z * w, a @ b @ z - z * w, b @ a @ z - z * w][itype - 1]
        size = (norm(a) + norm(b) * largest) if itype == 1 else norm(a) * norm(b)
        assert_small(lapack, residual, size * norm(z))
        metric = np.linalg.inv(b) if itype == 3 else b
        assert_small(lapack, z.conj().T @ metric @ z - np.eye(len(w)), 3 * condition)


def sygvd(lapack, n, flags=None, routine="sygvd"):
    itype, jobz, uplo = flags or map(lapack.pick, [[1, 2, 3], "NVV", "LU"])
    a, b = hermitian(lapack, n), positive_definite(lapack, n)
    info, w, z, factor = solve_pencil(lapack, itype, a, b, jobz, uplo, routine)
    assert info == 0
    assert_is_cholesky(lapack, b, factor, uplo)
    assert_solves_pencil(lapack, itype, a, b, w, z)


def sygv(lapack, n):
    sygvd(lapack, n, routine="sygv")


def sygvx(lapack, n):
    itype, jobz, uplo = map(lapack.pick, [[1, 2, 3], "NVV", "LU"])
    a, b = hermitian(lapack, n), positive_definite(lapack, n)
    values = linalg.eigh(precise(a), precise(b), type=itype, eigvals_only=True)
    (subset, positions), factor = drawn_subset(lapack, values), b.copy()
    info, w, z = solve_as_expert(lapack, a, jobz, uplo, (itype, factor), **subset)
    assert info == 0
    assert_is_cholesky(lapack, b, factor, uplo)
    assert_solves_pencil(lapack, itype, a, b, w, z, positions)


def eigenvalue_input(path, threshold, tests, largest=132):
    """As sep.in and dsg.in, with one block size. `tests` says whether to try the routines, the
    drivers and the error exits."""

    def write(letter, sizes):
        name, sizes = path.format(letter.upper()), sorted({min(size, largest) for size in sizes})
        blocks, seed = [1, 3, 2, 0], 1
        lines = [name, len(sizes), " ".join(map(str, sizes)), *blocks, threshold, *tests, seed]
        return as_input([*lines, f"{name} 21"])

    return write


FAMILY = Family(
    routines={
        "syev/heev": syev,
        "syevd/heevd": syevd,
        "syevr/heevr": syevr,
        "syevx/heevx": syevx,
        "sygv/hegv": sygv,
        "sygvd/hegvd": sygvd,
        "sygvx/hegvx": sygvx,
    },
    suites={
        # SEP's routines call none of ours, and Netlib's zstemr fails them at some sizes.
        "SEP": Suite(
            "xeigtst",
            eigenvalue_input("SEP", 50.0, "FTT"),
            routines="syev/heev syevd/heevd syevr/heevr syevx/heevx",
            sizes=(0, 1, 2, 3, 10),
        ),
        "SG": Suite(
            "xeigtst",
            # One ratio has no factor for the order, and Netlib's own reaches 18 at order 70.
            eigenvalue_input("{}SG", 20.0, "TTT", largest=50),
            routines="sygv/hegv sygvd/hegvd sygvx/hegvx",
            sizes=(0, 1, 3, 10),
            has_error_exits=False,
        ),
    },
    simulation=Simulation("syevx", types="s", sizes=(51,), largest_group=16),
)


def tridiagonal(diagonal, beside):
    beside = np.broadcast_to(beside, len(diagonal) - 1)
    return np.diag(diagonal) + np.diag(beside, 1) + np.diag(beside, -1)


def with_values(lapack, values):
    q = np.linalg.qr(precise(lapack.random(len(values), len(values))))[0]
    return q * values @ q.conj().T


def hard_matrices(lapack, n):
    i, eps = np.arange(n), float(lapack.limits.eps)
    return {
        "hilbert": lambda: 1 / (1 + i + i[:, None]),
        "kernel": lambda: np.exp(-30 * ((i - i[:, None]) / n) ** 2),
        "ones": lambda: np.ones((n, n)),
        "zero": lambda: np.zeros((n, n)),
        "graded": lambda: hermitian(lapack, n) * eps ** (3 * (i + i[:, None]) / n),
        "tight clusters": lambda: with_values(lapack, 1 + i % 3 + i * eps),
        "loose clusters": lambda: with_values(lapack, i % 2 + i * eps**0.5),
        "geometric": lambda: with_values(lapack, (-1) ** i * eps ** (i / n)),
        "wilkinson": lambda: tridiagonal(abs(i - (n - 1) / 2), 1),
        "glued wilkinson": lambda: tridiagonal(abs(i % 21 - 10), np.where(i[1:] % 21, 1, eps**0.5)),
        "second difference": lambda: tridiagonal(np.full(n, 2), -1),
        "clement": lambda: tridiagonal(np.zeros(n), np.sqrt(i[1:] * (n - i[1:]))),
        "nearly identity": lambda: tridiagonal(np.ones(n), 100 * eps * np.sin(i[1:])),
        "arrow": lambda: np.diag(i) + np.outer(i == 0, 1 / (1 + i)) + np.outer(1 / (1 + i), i == 0),
    }


@pytest.mark.parametrize("name", hard_matrices(Lapack("d"), 1))
@pytest.mark.parametrize(
    ("letter", "n"),
    [("s", N), ("z", N), *(pytest.param(letter, 1100, id=f"{letter}-long") for letter in TYPES)],
)
def test_vectors_are_orthonormal_for_a_hard_matrix(letter, n, name):
    lapack = Lapack(letter)
    a = hard_matrices(lapack, n)[name]()
    if lapack.is_complex:
        a = a * np.exp(1j * np.subtract.outer(range(n), range(n)))
    a = ((a + a.conj().T) / 2).astype(lapack.dtype)
    assert_eigenpairs(lapack, a, *solve(lapack, a))


def test_large_merges_give_a_subset():
    """Above order 256 they use gemm, and the last has only the wanted columns."""
    lapack = Lapack("d")
    a = hermitian(lapack, 521)
    result = solve_for_subset(lapack, a, positions=[100, 390])
    assert_eigenpairs(lapack, a, *result, slice(99, 390))


@pytest.mark.parametrize("end", ["huge", "tiny", "subnormal"])
def test_either_end_of_the_range_works_as_well_as_the_middle(lapack, end):
    limits, a = lapack.limits, np.round(8 * hermitian(lapack, 70))
    exponent = {"huge": limits.maxexp - 10, "tiny": limits.minexp, "subnormal": limits.minexp - 12}
    factor = lapack.real.type(2.0 ** exponent[end])
    (_, w, z), (info, scaled_w, scaled_z) = solve(lapack, a), solve(lapack, a * factor)
    assert info == 0
    np.testing.assert_allclose(scaled_w, w * factor, 4 * limits.eps, limits.smallest_subnormal)
    np.testing.assert_allclose(scaled_z, z, atol=1000 * limits.eps)


def test_a_diagonal_matrix_keeps_its_values_exactly(lapack):
    values = lapack.random(40).real * 2.0 ** lapack.rng.integers(-30, 30, 40).astype(lapack.real)
    _, w, z = solve(lapack, np.diag(values).astype(lapack.dtype))
    np.testing.assert_array_equal(w, np.sort(values))
    np.testing.assert_array_equal(z, np.eye(40)[:, np.argsort(values)])
    np.testing.assert_array_equal(solve(lapack, np.eye(9, dtype=lapack.dtype))[2], np.eye(9))


@pytest.mark.parametrize("least_scale", [1, 0.01])
def test_values_have_the_same_bits_whatever_else_is_asked_for(lapack, least_scale):
    a = graded(hermitian(lapack, 70), np.geomspace(1, least_scale, 70))
    _, w, z = solve(lapack, a)
    assert solve(lapack, a, "N", "L", "syev")[1].tobytes() == w.tobytes()
    assert solve_for_subset(lapack, a, positions=[7, 9])[1].tobytes() == w[6:9].tobytes()
    assert solve(lapack, a)[2].tobytes() == z.tobytes()


@pytest.mark.parametrize(
    ("interval", "expected"),
    [([1.0, 3.0], [2, 2, 3]), ([-np.inf, 1.0], [1]), ([2.25, 2.5], []), ([4.0, np.inf], [])],
)
def test_an_interval_holds_its_upper_end_only(lapack, interval, expected):
    a = np.diag([3, 2, 4, 1, 2]).astype(lapack.dtype)
    info, w, z = solve_for_subset(lapack, a, interval=interval)
    assert (info, list(w)) == (0, expected)
    np.testing.assert_array_equal(a @ z, z * w)


@pytest.mark.parametrize("letter", "cz")
def test_the_imaginary_part_of_the_diagonal_is_ignored(letter):
    lapack = Lapack(letter)
    a = hermitian(lapack, 20)
    spoilt = a.copy()
    spoilt.imag[np.diag_indices(20)] = np.nan
    assert_eigenpairs(lapack, a, *solve(lapack, spoilt))


@pytest.mark.parametrize("value", [np.nan, np.inf])
@pytest.mark.parametrize("place", [(0, 0), (69, 3), (69, 69)])
def test_nan_or_inf_is_no_success_without_a_host(lapack, value, place):
    a, b = hermitian(lapack, 70), positive_definite(lapack, 70)
    bad_a, bad_b = a.copy(), b.copy()
    bad_a[place] = bad_b[place] = value
    for info, w, *_ in [solve(lapack, bad_a), solve_pencil(lapack, 2, bad_a, b)]:
        assert info == 1 and np.isnan(w).all()
    info, w, _ = solve_for_subset(lapack, bad_a, positions=[1, 2])
    assert (info, len(w)) == (1, 0)
    assert solve_pencil(lapack, 1, a, bad_b)[0] > 0


@pytest.mark.parametrize(("itype", "uplo"), [(1, "L"), (1, "U"), (2, "L"), (3, "U")])
def test_each_kind_of_pencil(lapack, itype, uplo):
    sygvd(lapack, 70, (itype, "V", uplo))


@pytest.mark.parametrize(
    ("position", "value"), [(1, 0), (1, 4), (2, "X"), (3, "X"), (4, -1), (6, 2), (8, 2), (11, 3)]
)
def test_a_bad_argument_of_a_pencil_is_named(lapack, position, value):
    """Netlib's testers try those of the other routines."""
    work = [None, 99] * (3 if lapack.is_complex else 2)
    arguments = [1, "N", "L", 3, None, 3, None, 3, None, *work]
    arguments[position - 1] = value
    assert lapack(stem_of(lapack, "sygvd"), *arguments, has_work=False) == -position


@pytest.mark.parametrize("uplo", "LU")
def test_a_pencil_that_is_not_definite_names_the_pivot(lapack, uplo):
    a, b = hermitian(lapack, N), positive_definite(lapack, N)
    b[140, 140] = -1
    assert solve_pencil(lapack, 1, a, b, uplo=uplo)[0] == N + 141


def test_a_query_touches_only_work_and_is_rounded_up(lapack):
    n, iwork = 5001, lapack.integers(1)
    work, rwork = np.zeros(1, lapack.dtype), np.zeros(1, lapack.real)
    arrays = [work, -1, *([rwork, -1] if lapack.is_complex else []), iwork, -1]
    stem = stem_of(lapack, "syevd")
    assert lapack(stem, "V", "L", n, None, n, None, *arrays, has_work=False) == 0
    assert int(work[0].real) >= (2 * n + n * n if lapack.is_complex else 1 + 6 * n + 2 * n * n)
    assert int(rwork[0]) >= (1 + 5 * n + 2 * n * n) * lapack.is_complex
    assert iwork[0] >= 3 + 5 * n


# Signs, phases and order


def normal(lapack, *shape):
    parts = lapack.rng.standard_normal((2, *shape))
    return parts[0] + 1j * parts[1] if lapack.is_complex else parts[0]


def rounded(lapack, a):
    return ((a + a.conj().T) / 2).astype(lapack.dtype)


def covariance(lapack, n, samples=None):
    x = normal(lapack, n, samples or 3 * n)
    return rounded(lapack, x @ x.conj().T / x.shape[1])


def gaussian_kernel(lapack, n, dimensions, width):
    points = lapack.rng.standard_normal((n, dimensions))
    squares = (points**2).sum(axis=1)
    return np.exp((2 * points @ points.T - squares - squares[:, None]) / width**2)


def ordinary_matrices(lapack, n):
    i = np.arange(n)
    return {
        "wigner": lambda: normal(lapack, n, n),
        "wishart": lambda: covariance(lapack, n),
        "autoregressive": lambda: 0.7 ** abs(i - i[:, None]),
        "unlike features": lambda: graded(
            covariance(lapack, n), 10 ** lapack.rng.uniform(-1, 1, n)
        ),
        "spiked": lambda: covariance(lapack, n) + 10 * covariance(lapack, n, 3),
        "kernel": lambda: gaussian_kernel(lapack, n, 10, 3),
        "blocks": lambda: normal(lapack, n, n) * np.equal.outer(*[i * i * 3 // n**2] * 2),
    }


def assert_has_netlibs_vectors(lapack, a, vectors_by):
    """Of those on which Netlib and OpenBLAS agree. They may do so by chance where rounding decides,
    so a column is also excused if a change in the matrix's last digits changes Netlib's own.

    Returns the share of the columns that are Netlib's, for the matrix or for one such neighbour:
    a reflector whose sign turns on rounding can take most of the columns with it."""
    n, eps = len(a), lapack.limits.eps
    reference, ours = netlib(lapack.letter, n), vectors_by(lapack, a)
    expected = vectors_by(reference, a)

    def is_near(y, z, factor):
        return np.linalg.norm(y - z, axis=0) <= factor * eps ** (1 / 3) * np.linalg.norm(z, axis=0)

    differs = ~is_near(ours, expected, 20)
    share = 1 - differs.mean()
    if differs.any():
        differs &= is_near(vectors_by(openblas(lapack.letter), a), expected, 2)
    for _ in range(200 if n <= 25 else 20):
        if not differs.any():
            break
        neighbour = rounded(lapack, a * (1 + 4 * eps * lapack.rng.standard_normal((n, n))))
        nearby = vectors_by(reference, neighbour)
        differs &= is_near(nearby, expected, 2)
        share = max(share, is_near(ours, nearby, 20).mean())
    assert not differs.any(), np.flatnonzero(differs)
    return share


def compare_vectors(lapack, n, kind, uplo, itype=None):
    a = rounded(lapack, ordinary_matrices(lapack, n)[kind]())
    b = covariance(lapack, n) if itype else None

    def vectors_by(library, a):
        return (
            solve_pencil(library, itype, a, b, "V", uplo) if itype else solve(library, a, "V", uplo)
        )[2]

    share = assert_has_netlibs_vectors(lapack, a, vectors_by)
    print(f"{lapack.letter} {n} {kind} {uplo} itype {itype}: {share:.2%} the same")
    return share


def compare_drawn_cases(lapack, orders):
    """Goes round the kinds of matrix, the triangles and the types of pencil."""
    kinds, itypes = list(ordinary_matrices(lapack, 1)), [None, 1, None, 2, 3]
    shares = [
        compare_vectors(lapack, int(n), kinds[k % len(kinds)], "LU"[k % 2], itypes[k % len(itypes)])
        for k, n in enumerate(orders)
    ]
    assert np.mean(shares) > 0.9


def test_vectors_are_netlibs(lapack):
    """Around the orders at which the tree of halves grows, and at drawn ones."""
    compare_drawn_cases(lapack, [1, 2, 3, 12, 25, 26, 101, 50, 51, *lapack.rng.integers(2, N, 5)])


def test_vectors_are_netlibs_long(lapack):
    compare_drawn_cases(lapack, [600, *np.exp(lapack.rng.uniform(1, np.log(600), 139))])


@pytest.mark.parametrize("n", [*map(int, os.environ.get("EIGEN_ORDERS", "600").split())])
@pytest.mark.parametrize(
    ("kind", "uplo", "itype"),
    [("wishart", "L", None), ("autoregressive", "U", None), ("wigner", "U", 1)],
)
def test_vectors_are_netlibs_at_one_order_long(lapack, n, kind, uplo, itype):
    """On a GPU, try EIGEN_ORDERS="2000 4000"."""
    assert compare_vectors(lapack, n, kind, uplo, itype) > 0.9


@pytest.mark.parametrize(("uplo", "itype"), [("L", None), ("U", None), ("U", 1), ("L", 3)])
def test_a_subset_has_the_signs_of_netlibs_inverse_iteration(lapack, uplo, itype):
    a, b = rounded(lapack, normal(lapack, 60, 60)), covariance(lapack, 60)

    def vectors_by(library, a):
        pencil = itype and (itype, b.copy())
        return solve_as_expert(library, a, "V", uplo, pencil, positions=[3, 50])[2]

    assert assert_has_netlibs_vectors(lapack, a, vectors_by) > 0.9


def assert_all_vectors_are_netlibs(lapack, a, uplo="L"):
    expected = solve(netlib(lapack.letter), a, "V", uplo)[2]
    np.testing.assert_allclose(solve(lapack, a, "V", uplo)[2], expected, atol=1e-5)


@pytest.mark.parametrize("uplo", "LU")
@pytest.mark.parametrize("n", [9, 25, 70])
def test_equal_values_come_in_netlibs_order(lapack, n, uplo):
    pairs = linalg.block_diag(*[[[2, 1], [1, 2]]] * (n // 2))
    for a in [np.eye(n), np.diag(lapack.rng.integers(-1, 3, n)), pairs]:
        assert_all_vectors_are_netlibs(lapack, a.astype(lapack.dtype), uplo)


@pytest.mark.parametrize("sign", [1, -1])
def test_a_weak_merge_deflates_as_netlibs(sign):
    """As the coupling of the two leaves grows, it leaves no pole, then one, and then more."""
    lapack = Lapack("d")
    diagonal, beside = lapack.random(26), lapack.random(25)
    for coupling in np.geomspace(3e-16, 1e-14, 24):
        beside[12] = sign * coupling
        assert_all_vectors_are_netlibs(lapack, tridiagonal(diagonal, beside))


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("gap", [2e-16, -2e-16])
def test_close_poles_are_rotated_as_netlibs(gap, sign):
    lapack = Lapack("d")
    diagonal = lapack.random(26)
    diagonal[12:14] = 1e-3, 1e-3 + gap
    assert_all_vectors_are_netlibs(lapack, tridiagonal(diagonal, sign * 1e-9))


@pytest.mark.parametrize("routine", ["syev", "syevd", "syevr"])
@pytest.mark.parametrize("letter", "cz")
def test_the_row_that_the_reduction_starts_from_is_real(letter, routine):
    lapack = Lapack(letter)
    a = hermitian(lapack, 70)
    for uplo, row in [("L", 0), ("U", -1)]:
        z = solve_by(lapack, routine, a, "V", uplo)[2]
        assert z[row].real.any() and not z[row].imag.any()


# Small values beside large ones


def solve_by(lapack, routine, a, jobz, uplo, **options):
    if routine == "sygvd":
        return solve_pencil(lapack, 1, a, np.eye(len(a), dtype=a.dtype), jobz, uplo, **options)[:3]
    if routine == "syevx":
        return solve_as_expert(lapack, a, jobz, uplo, **options)
    if routine == "syevr":
        return solve_for_subset(lapack, a, jobz, uplo, **options)
    return solve(lapack, a, jobz, uplo, routine, **options)


ROUTINES = ["syev", "syevd", "syevr", "syevx", "sygvd"]


@pytest.mark.parametrize("jobz", "NV")
@pytest.mark.parametrize("routine", ROUTINES)
def test_small_values_of_small_matrices(lapack, routine, jobz):
    ones, root_half = np.ones((3, 3)), 0.5**0.5
    uncoupled = np.array([[2, 1, 0], [1, 2, 0], [0, 0, 1e20]])
    rising = graded(ones + np.eye(3), np.array([1, 1, 1e9]))
    falling = graded(ones + np.diag([1, 2, 3]), np.array([1e9, 1, 1]))
    for a, uplo, expected in [
        (uncoupled, "L", [1, 3, 1e20]),
        (uncoupled, "U", [1, 3, 1e20]),
        (rising, "U", [1, 2, 2e18]),
        (falling, "L", [3 - root_half, 3 + root_half, 2e18]),
    ]:
        w = solve_by(lapack, routine, a.astype(lapack.dtype), jobz, uplo)[1]
        np.testing.assert_allclose(w, expected, 20 * lapack.limits.eps)


@pytest.mark.parametrize("uplo", "LU")
def test_uncoupled_blocks_keep_their_own_precision(lapack, uplo):
    orders, scales = [70, 1, 30, 9, 40], [1e-5, 1e8, 1e3, 1e-9, 1]
    blocks = [
        covariance(lapack, n) * lapack.real.type(s) for n, s in zip(orders, scales, strict=True)
    ]
    a = linalg.block_diag(*blocks)
    expected = np.sort(np.concatenate([np.linalg.eigvalsh(precise(block)) for block in blocks]))
    _, w, z = solve(lapack, a, "V", uplo)
    np.testing.assert_allclose(w, expected, 200 * lapack.limits.eps)
    residuals = np.linalg.norm(precise(a) @ precise(z) - precise(z) * w, axis=0)
    assert np.all(residuals <= 400 * lapack.limits.eps * w)
    assert solve_for_subset(lapack, a, "V", uplo, positions=[5, 90])[2] == pytest.approx(
        z[:, 4:90], abs=1e-5
    )


def test_large_uncoupled_blocks():
    """Their merges use gemm, beside smaller blocks that do not."""
    lapack = Lapack("s")
    a = linalg.block_diag(*(hermitian(lapack, n) for n in [20, 270, 60]))
    assert_eigenpairs(lapack, a, *solve(lapack, a, "V", "U"))


@pytest.mark.parametrize("uplo", "LU")
@pytest.mark.parametrize("shape", ["smooth", "one large row"])
def test_a_graded_matrix_keeps_its_small_values(lapack, shape, uplo):
    """If its large rows are the first to be reduced. As in LAPACK, the reduction loses a few digits
    where the scales fall smoothly. The singular values of the Cholesky factor give the truth."""
    least = float(lapack.limits.eps)
    scales = np.geomspace(1, least, N) if shape == "smooth" else np.r_[1, np.full(N - 1, least)]
    a = graded(covariance(lapack, N), scales)
    factor = np.linalg.cholesky(precise(a))
    expected = linalg.svd(factor, compute_uv=False, lapack_driver="gesvd")[::-1] ** 2
    a = a if uplo == "L" else a[::-1, ::-1]
    for routine in ["syevr", "sygvd"]:
        w = solve_by(lapack, routine, a, "N", uplo)[1]
        np.testing.assert_allclose(w, expected, (50000 if shape == "smooth" else 100) * least)


# What the device leaves to a host, and what it keeps


@pytest.mark.parametrize("routine", ["syev", "syevr"])
@pytest.mark.parametrize("letter", "dz")
def test_the_last_gauss_hermite_weight(letter, routine):
    lapack = Lapack(letter)
    for n in [25, 60]:
        a = tridiagonal(np.zeros(n), np.sqrt(np.arange(1, n) / 2)).astype(lapack.dtype)
        with host_standing_by():
            z = solve_by(lapack, routine, a, "V", "L", declines=n > 25)[2]
        weight = np.polynomial.hermite.hermgauss(n)[1][-1]
        np.testing.assert_allclose(abs(z[0, -1]) ** 2 * np.sqrt(np.pi), weight, 1e-10)


@pytest.mark.parametrize("routine", ROUTINES)
def test_a_host_takes_what_it_answers_better(hosted, routine):
    n, limits = 40, hosted.limits
    banded = tridiagonal(np.full(n, 2), -1).astype(hosted.dtype)
    steep = graded(covariance(hosted, n), np.geomspace(1, float(limits.eps) ** 0.5, n))
    extreme = graded(covariance(hosted, n), np.geomspace(1, float(limits.tiny) ** 0.4, n))
    for a, jobz, declines in [
        (banded, "V", True),
        (banded, "N", False),
        (steep, "V", not routine.endswith("d")),
        (steep, "N", False),
        (extreme, "N", True),
    ]:
        result = solve_by(hosted, routine, a, jobz, "L", declines=declines)
        assert_eigenpairs(hosted, a, *result, declined=declines)


@pytest.mark.parametrize("routine", ["syev", "syevd", "sygvd"])
def test_nan_and_inf_are_left_to_a_host(hosted, routine):
    def check(lapack, n):
        solve_by(lapack, routine, hermitian(lapack, n), "N", lapack.pick("LU"))

    assert_leaves_nan_and_inf_to_the_host(hosted, stem_of(hosted, routine), check, 30)


def test_a_subset_of_a_matrix_with_nan_is_left_to_a_host(hosted):
    a = hermitian(hosted, 30)
    a[20, 3] = np.nan
    with changed("mode", "host"):
        expected = solve_for_subset(hosted, a, "N", positions=[2, 5])
    np.testing.assert_equal(
        solve_for_subset(hosted, a, "N", positions=[2, 5], declines=True), expected
    )


def test_ordinary_matrices_stay_on_the_device(hosted):
    """With the routine that declines the most."""
    n = 70
    constant_feature = np.arange(n) != 5
    no_loops = 1 - np.eye(n)
    for a in [
        *(make() for make in ordinary_matrices(hosted, n).values()),
        np.eye(n),
        covariance(hosted, n, samples=10),
        graded(covariance(hosted, n), np.geomspace(100, 1, n)),
        graded(covariance(hosted, n), constant_feature),
        gaussian_kernel(hosted, n, 1, 1),
        gaussian_kernel(hosted, n, 10, 3) * no_loops,
        (hosted.rng.random((n, n)) < 0.05) * no_loops,
    ]:
        a = rounded(hosted, a)
        assert_eigenpairs(hosted, a, *solve_for_subset(hosted, a, declines=False))

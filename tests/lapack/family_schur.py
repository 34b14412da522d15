"""The general eigenproblems."""

import ctypes
import functools
import re
from types import SimpleNamespace

import numpy as np
import pytest
from binding import LIBRARY, Address, Lapack, changed, count
from checks import (
    assert_small,
    near_an_end_of_the_range,
    norm,
    precise,
)
from family import Family, Simulation, Suite, as_input
from family_hessenberg import draw_active, triangular_outside
from native import PRELOAD
from scipy import linalg
from test_exports import python
from yardsticks import netlib

N = 100  # two chains of bulges, and several windows


def value_arrays(lapack, n):
    return [np.zeros(n, lapack.dtype) for _ in range(1 if lapack.is_complex else 2)]


def joined(parts):
    return parts[0] + (1j * parts[1] if len(parts) == 2 else 0)


def vector_array(lapack, job, n):
    return np.zeros((n, n) if job != "N" else (1, 0), lapack.dtype)


def work(lapack, length):
    return [np.zeros(length, lapack.dtype), length]


@functools.cache
def selector(real, is_complex, is_chosen):
    """A function for LAPACK to call. The cache keeps it alive."""
    number = ctypes.POINTER(np.ctypeslib.as_ctypes_type(real))
    if is_complex:
        return ctypes.CFUNCTYPE(ctypes.c_int64, number)(lambda z: is_chosen(complex(*z[:2])))
    prototype = ctypes.CFUNCTYPE(ctypes.c_int64, number, number)
    return prototype(lambda x, y: is_chosen(complex(x[0], y[0])))


def is_stable(value):
    return value.real < 0


def schur(lapack, a, jobvs="V", is_chosen=None, sense=None, **options):
    """By geesx if there is a `sense`."""
    n, function = len(a), selector(lapack.real, lapack.is_complex, is_chosen)
    select = Address(ctypes.cast(function, ctypes.c_void_p).value)
    t, sdim, parts = a.copy(), lapack.integers(1), value_arrays(lapack, n)
    z, conditions = vector_array(lapack, jobvs, n), np.zeros((2, 1), lapack.real)
    length = 3 * n + (n * n if sense else 0)
    last = [np.zeros(n, lapack.real)] if lapack.is_complex else []
    if sense and not lapack.is_complex:
        last = [lapack.integers(length), length]
    first = [jobvs, "S" if is_chosen else "N", select, *(sense or "")]
    outputs = [sdim, *parts, z, *(conditions if sense else [])]
    arguments = [*first, n, t, *outputs, *work(lapack, length), *last, lapack.integers(n)]
    info = lapack("geesx" if sense else "gees", *arguments, **options)
    found = {"count": sdim[0], "of_mean": conditions[0, 0], "separation": conditions[1, 0]}
    return SimpleNamespace(info=info, t=t, z=z, w=joined(parts), **found)


def eig(lapack, a, jobs="NV", balance=None, sense="N", **options):
    """By geevx if there is a `balance`."""
    n = len(a)
    t, parts = a.copy(), value_arrays(lapack, n)
    vl, vr = (vector_array(lapack, job, n) for job in jobs)
    ilo, ihi, size = lapack.integers(1), lapack.integers(1), np.zeros(1, lapack.real)
    scale, of_values, of_vectors = np.zeros((3, n), lapack.real)
    last = [np.zeros(2 * n, lapack.real)] if lapack.is_complex else []
    arguments = [n, t, *parts, vl, vr]
    if balance:
        arguments = [
            balance,
            *jobs,
            sense,
            *arguments,
            ilo,
            ihi,
            scale,
            size,
            of_values,
            of_vectors,
        ]
        last = last or [lapack.integers(2 * n)]
    else:
        arguments = [*jobs, *arguments]
    length = n * (n + 6 if sense in "VB" else 4)
    info = lapack(
        "geevx" if balance else "geev", *arguments, *work(lapack, length), *last, **options
    )
    found = {"active": (ilo[0], ihi[0]), "scale": scale, "norm": size[0]}
    conditions = {"of_values": of_values, "of_vectors": of_vectors}
    return SimpleNamespace(info=info, t=t, w=joined(parts), vl=vl, vr=vr, **found, **conditions)


def unpacked(v, w):
    """A real matrix's vectors as complex ones."""
    if np.iscomplexobj(v):
        return precise(v)
    vectors, firsts = v.astype(complex), np.flatnonzero(w.imag > 0)
    vectors[:, firsts] += 1j * v[:, firsts + 1]
    vectors[:, firsts + 1] = vectors[:, firsts].conj()
    return vectors


def assert_is_schur_form(lapack, t, w):
    pairs = np.flatnonzero(t.diagonal(-1))
    assert not np.tril(t, -1 if lapack.is_complex else -2).any() and np.all(np.diff(pairs) > 1)
    assert np.array_equal(t.diagonal(), w if lapack.is_complex else w.real)
    if not lapack.is_complex:
        above, below = precise(t[pairs, pairs + 1]), precise(t[pairs + 1, pairs])
        assert np.all(np.sign(above) == -np.sign(below)) and np.count_nonzero(w.imag) == 2 * len(
            pairs
        )
        assert np.array_equal(w[pairs], w[pairs + 1].conj())
        parts = np.sqrt(np.abs(above)) * np.sqrt(np.abs(below))
        np.testing.assert_allclose(w[pairs].imag, parts, rtol=4 * lapack.limits.eps)


def assert_is_decomposition(lapack, a, t, z, bound=5):
    z = precise(z)
    assert_small(lapack, z.conj().T @ z - np.eye(len(a)), 5)
    assert_small(lapack, z @ t @ z.conj().T - a, bound * norm(a))


def assert_sums_to_trace(lapack, a, w):
    """For values that come with nothing else to judge them by. The squares have a trace too."""
    a, w = precise(a), precise(w)
    errors = np.array([[w.sum() - a.trace(), (w @ w - (a * a.T).sum()) / max(norm(a), 1e-300)]])
    assert_small(lapack, errors, 5 * len(a) * norm(a))


def assert_is_schur(lapack, a, found, bound=5):
    assert found.info == 0
    assert_is_schur_form(lapack, found.t, found.w)
    assert_sums_to_trace(lapack, a, found.w)
    if found.z.size:
        assert_is_decomposition(lapack, a, found.t, found.z, bound)


def assert_is_eigensystem(lapack, a, found):
    assert found.info == 0
    assert_sums_to_trace(lapack, a, found.w)
    for v, matrix, w in [(found.vr, a, found.w), (found.vl, a.conj().T, found.w.conj())]:
        if v.size == 0:
            continue
        v = unpacked(v, found.w)
        assert_small(lapack, matrix @ v - v * w, 5 * norm(matrix) * np.abs(v).sum(axis=0))
        lengths = np.linalg.norm(v.astype(np.clongdouble), axis=0)  # or the sum's error would show
        np.testing.assert_allclose(lengths, 1, rtol=20 * lapack.limits.eps)
        largest_real = np.abs(v * (v.imag == 0)).max(axis=0)
        np.testing.assert_allclose(largest_real, np.abs(v).max(axis=0), rtol=8 * lapack.limits.eps)


def hseqr(lapack, n):
    job, compz, active = lapack.pick("SE"), lapack.pick("VIN"), draw_active(lapack, n)
    h = triangular_outside(linalg.hessenberg(lapack.random(n, n)), *active)
    basis = np.eye(n, dtype=lapack.dtype)
    if compz == "V":
        rows = slice(active[0] - 1, active[1])
        basis[rows, rows] = np.linalg.qr(precise(lapack.random(n, n))[rows, rows])[0]
    t, parts = h + np.tril(lapack.random(n, n), -2), value_arrays(lapack, n)
    z = basis.copy() if compz == "V" else vector_array(lapack, compz, n)
    assert lapack("hseqr", job, compz, n, *active, t, *parts, z, *work(lapack, n)) == 0
    assert_sums_to_trace(lapack, h, joined(parts))
    if job == "S":
        assert_is_schur_form(lapack, t, joined(parts))
        if compz != "N":
            assert_is_decomposition(lapack, precise(basis) @ h @ basis.conj().T, t, z)


def gees(lapack, n, senses=None):
    a, jobvs, sorts = lapack.random(n, n), lapack.pick("VN"), lapack.pick([False, True])
    sense = senses and (lapack.pick(senses) if sorts else "N")
    found = schur(lapack, a, jobvs, is_stable if sorts else None, sense)
    assert_is_schur(lapack, a, found)
    assert np.array_equal(np.arange(n) < found.count, is_stable(found.w) & sorts)


def geev(lapack, n, balances=None):
    a, jobs = lapack.random(n, n), [lapack.pick("VN"), lapack.pick("VN")]
    assert_is_eigensystem(lapack, a, eig(lapack, a, jobs, balances and lapack.pick(balances)))


def hessenberg_input(letter, sizes):
    """As nep.in, with one set of parameters, which are not ours to obey."""
    parameters, threshold = [1, 3, 2, 0, 11, 2, 0, 1, 0], 20.0
    lines = ["NEP", len(sizes), " ".join(map(str, sizes)), *parameters, threshold, "T", 1]
    return as_input([*lines, "NEP 21"])


def driver_input(path):
    """As a part of ded.in. Those of the expert drivers end with matrices, of which we give none."""

    def write(letter, sizes):
        name, parameters = letter.upper() + path, "3 3 1 11 4 8 2 0"
        lines = [name, len(sizes), " ".join(map(str, sizes)), parameters, 20.0, "T", 1]
        return as_input([*lines, f"{name} 21", *["0 0 0"] * path.endswith("X")])

    return write


def short_suite(write_input, routines, types):
    return Suite("xeigtst", write_input, routines=routines, sizes=(0, 1, 2, 5, 10), types=types)


FAMILY = Family(
    routines={
        "hseqr": hseqr,
        "gees": gees,
        "geesx": functools.partial(gees, senses="NEVB"),
        "geev": geev,
        "geevx": functools.partial(geev, balances="BNPS"),
    },
    suites={
        "HS": short_suite(hessenberg_input, "gehrd orghr/unghr hseqr", "z"),
        "EV": short_suite(driver_input("EV"), "geev", "c"),
        "ES": short_suite(driver_input("ES"), "gees", "s"),
        "VX": Suite("xeigtst", driver_input("VX"), 1, "geevx", (0, 4), "d", needs_host=True),
        "SX": short_suite(driver_input("SX"), "geesx", "d"),
        "EC": short_suite("ec.in", "trsyl trsyl3", ""),  # its sizes are fixed, and it is long
    },
    simulation=Simulation("geev gees", types="dc", sizes=(9, 13), largest_group=16, is_long=True),
)


def hard_matrices(lapack, n):
    eye, random = np.eye(n), precise(lapack.random(n, n))
    q, steps = np.linalg.qr(random)[0], np.geomspace(1, float(lapack.limits.eps), n)
    jordan = eye + np.eye(n, k=1)
    order = lapack.rng.permutation(n)
    return {
        "companion": linalg.companion(np.r_[1, random[0]]),
        "grcar": sum(np.eye(n, k=k) for k in range(4)) - np.eye(n, k=-1),
        "cyclic": np.roll(eye, 1, axis=0),
        "jordan": jordan,
        "nilpotent": np.eye(n, k=-1),
        "hidden_jordan": q @ jordan @ q.conj().T,
        "repeated_pairs": np.kron(np.triu(np.ones((n // 2, n // 2))), [[0, 1], [-1, 0]]),
        "frank": np.triu(n - np.maximum(*np.indices((n, n))), -1),
        "clement": np.diag(np.arange(1, n), 1) + np.diag(np.arange(n - 1, 0, -1), -1),
        "unitary": q,
        "hermitian": random + random.conj().T,
        "skew": random - random.conj().T,
        "ones": np.ones((n, n)),
        "zero": 0 * eye,
        "falling": random * steps * steps[:, None],
        "rising": random * steps[::-1] * steps[::-1, None],
        "sparse": random * (lapack.rng.random((n, n)) < 1.5 / n),
        "shuffled_triangle": np.triu(random)[order][:, order],
    }


def assert_solves_hard_matrices(lapack, n):
    for name, matrix in hard_matrices(lapack, n).items():
        print(name)
        a = matrix.astype(lapack.dtype)
        # LAPACK's own residual reaches 3.6 for a cyclic matrix, and its testers allow 20.
        assert_is_schur(lapack, a, schur(lapack, a), bound=10 if name == "cyclic" else 5)
        # Scaling can enlarge residuals, in LAPACK too.
        assert_is_eigensystem(lapack, a, eig(lapack, a, "VV", "P"))


def test_geev_overwrites_a_as_scipy_expects(lapack):
    a = lapack.random(3, 3)
    assert (eig(lapack, a).t != a).any()


def test_hard_matrices_stay_on_the_device(hosted):
    assert_solves_hard_matrices(hosted, 30)


@pytest.mark.parametrize("n", [6, N, 300])
def test_hard_matrices_of_long_and_short_sides(hosted, n):
    assert_solves_hard_matrices(hosted, n)


def distances(ours, theirs):
    """From each of theirs to the nearest of ours, and which that is."""
    all_pairs = np.abs(precise(ours)[:, None] - theirs)
    return all_pairs.min(axis=0), all_pairs.argmin(axis=0)


def test_the_values_have_the_same_bits_for_every_job(lapack):
    a = lapack.random(N, N)
    both, *others = (eig(lapack, a, jobs) for jobs in ["VV", "NV", "VN", "NN"])
    assert all(np.array_equal(both.w, other.w) for other in others)
    assert np.array_equal(both.vr, others[0].vr) and np.array_equal(both.vl, others[1].vl)


def test_the_eigensystem_is_netlibs_but_for_order_and_sign(lapack):
    a = lapack.random(N, N)
    ours, theirs = (eig(x, a, "VV") for x in (lapack, netlib(lapack.letter)))
    errors, nearest = distances(ours.w, theirs.w)
    tolerance = lapack.limits.eps**0.5
    assert errors.max() < tolerance
    for side in ["vl", "vr"]:
        x, y = (unpacked(getattr(each, side), each.w) for each in (ours, theirs))
        signs = 1 if lapack.is_complex else np.sign((x[:, nearest].conj() * y).sum(axis=0).real)
        np.testing.assert_allclose(x[:, nearest] * signs, y, atol=10 * tolerance)


def assert_leads_as_netlib_does(lapack, n, components):
    """Scripts take the first vector of a Markov chain, and the first few of a covariance."""
    chain, q = lapack.rng.random((n, n)), np.linalg.qr(lapack.rng.normal(size=(n, n)))[0]
    covariance = np.cov((lapack.rng.normal(size=(2 * n, n)) / np.arange(1, n + 1) @ q).T)
    for matrix, first in [(chain / chain.sum(axis=0), 1), (covariance, components)]:
        a = matrix.astype(lapack.dtype)
        ours, theirs = (eig(x, a) for x in (lapack, netlib(lapack.letter, n)))
        np.testing.assert_allclose(ours.w[:first], np.sort(np.abs(ours.w))[::-1][:first], 1e-5)
        np.testing.assert_allclose(ours.vr[:, :first], theirs.vr[:, :first], atol=1e-3)


def test_dominant_values_come_first_with_netlibs_signs():
    """At so small an order the shifts are not Netlib's, and only the very first are safe."""
    for seed in range(3):
        assert_leads_as_netlib_does(Lapack("d", seed=seed), N, 2)


def test_a_long_run_of_dominant_values_has_netlibs_signs():
    assert_leads_as_netlib_does(Lapack("d"), 780, 15)


def test_triangles_and_small_blocks_keep_netlibs_order_and_signs(lapack):
    order = lapack.rng.permutation(N)
    triangle = np.diag(np.arange(N)).astype(lapack.dtype) + np.triu(lapack.random(N, N), 1)
    blocks = linalg.block_diag(*(lapack.random(k, k) for k in [2, 3, 2, 4] * 9))
    for a in [triangle, triangle.T, triangle[order][:, order], blocks]:
        ours, theirs = (eig(x, a, "VV") for x in (lapack, netlib(lapack.letter)))
        np.testing.assert_allclose(ours.w, theirs.w, atol=lapack.limits.eps**0.5)
        if a is not blocks:
            np.testing.assert_allclose(ours.vr, theirs.vr, atol=lapack.limits.eps**0.5)
            np.testing.assert_allclose(ours.vl, theirs.vl, atol=lapack.limits.eps**0.5)


def test_small_values_keep_their_digits_where_netlibs_do(lapack):
    eps = float(lapack.limits.eps)
    steps = np.geomspace(1, eps, N)
    graded = (4 * np.eye(N) + lapack.random(N, N) / N**0.5) * steps * steps[:, None]
    apart = linalg.block_diag(*(lapack.random(40, 40) * unit for unit in [1, eps**2, 1 / eps]))
    for a in [graded.astype(lapack.dtype), apart.astype(lapack.dtype)]:
        ours, theirs = (eig(x, a, "NN").w for x in (lapack, netlib(lapack.letter)))
        assert np.all(distances(ours, theirs)[0] < 20_000 * eps * np.abs(theirs))


def badly_scaled(lapack, n):
    """With rows and columns that can be isolated, too."""
    units, order = 2.0 ** lapack.rng.uniform(-15, 15, n), lapack.rng.permutation(n)
    a = triangular_outside(lapack.random(n, n), 6, n - 4)
    return a, (a * units / units[:, None])[order][:, order].astype(lapack.dtype)


@pytest.mark.parametrize("balance", "NPSB")
def test_balancing_is_netlibs(lapack, balance):
    plain, a = badly_scaled(lapack, 50)
    ours, theirs = (eig(x, a, "VV", balance) for x in (lapack, netlib(lapack.letter)))
    assert ours.active == theirs.active and np.array_equal(ours.scale, theirs.scale)
    np.testing.assert_allclose(ours.norm, theirs.norm, rtol=20 * lapack.limits.eps)
    assert_is_eigensystem(lapack, a, ours)
    assert_is_schur_form(lapack, ours.t, ours.w)
    if balance == "B":
        assert (
            distances(ours.w, np.linalg.eigvals(precise(plain)))[0].max() < 2000 * lapack.limits.eps
        )


@pytest.mark.parametrize("end", ["low", "high"])
def test_either_end_of_the_range_is_as_good(lapack, end):
    a, unit = lapack.random(30, 30), near_an_end_of_the_range(lapack, end)
    system, form = eig(lapack, a * unit, "VV"), schur(lapack, a * unit, is_chosen=is_stable)
    system.w, form.w, form.t = system.w / unit, form.w / unit, form.t / unit
    assert_is_eigensystem(lapack, a, system)
    assert_is_schur(lapack, a, form)


def is_large_or_rising(value):
    return abs(value) > 5 or value.imag > 3


def test_sorting_keeps_the_order_on_each_side(lapack):
    a = lapack.random(N, N)
    before, after = schur(lapack, a).w, schur(lapack, a, is_chosen=is_large_or_rising)
    values = before if lapack.is_complex else before.real + 1j * np.abs(before.imag)
    chosen = np.array([is_large_or_rising(value) for value in values])
    assert_is_schur(lapack, a, after)
    assert after.count == chosen.sum()
    expected = np.r_[before[chosen], before[~chosen]]
    np.testing.assert_allclose(after.w, expected, atol=lapack.limits.eps**0.5)


def test_the_conditions_of_a_cluster_are_netlibs(lapack):
    """On a Schur form, since an estimate depends on the basis."""
    t = linalg.schur(lapack.random(60, 60), sort="lhp")[0]
    ours, theirs = (schur(x, t, "N", is_stable, "B") for x in (lapack, netlib(lapack.letter)))
    assert ours.count == theirs.count
    np.testing.assert_allclose(ours.of_mean, theirs.of_mean, rtol=lapack.limits.eps**0.5)
    np.testing.assert_allclose(ours.separation, theirs.separation, rtol=0.01)


def test_the_conditions_of_each_value_are_netlibs(hosted):
    a = hosted.random(40, 40)
    ours, theirs = (eig(x, a, "VV", "B", "B") for x in (hosted, netlib(hosted.letter)))
    nearest = distances(ours.w, theirs.w)[1]
    np.testing.assert_allclose(ours.of_values[nearest], theirs.of_values, rtol=0.01)
    assert np.all(np.abs(np.log(ours.of_vectors[nearest] / theirs.of_vectors)) < np.log(5))


@pytest.mark.parametrize("sense", "NB")
def test_the_host_can_sort_what_the_device_has_found(hosted, sense):
    def is_stable_and_ends_the_devices_turn(value):
        LIBRARY.ferryblas_set(b"mode", b"host")
        return is_stable(value)

    a, name = hosted.random(40, 40), hosted.letter + "geesx"
    expected, calls = schur(hosted, a, "V", is_stable, sense), count(name, "device").calls
    with changed("mode", "device"):
        found = schur(hosted, a, "V", is_stable_and_ends_the_devices_turn, sense, declines=True)
    assert count(name, "device").calls == calls + 1
    assert_is_schur(hosted, a, found)
    np.testing.assert_allclose(found.w, expected.w, atol=hosted.limits.eps**0.5)
    np.testing.assert_allclose(found.of_mean, expected.of_mean, rtol=0.01)


@pytest.mark.parametrize("value", [np.nan, np.inf])
def test_nan_and_inf_are_left_to_a_host(hosted, value):
    a = hosted.random(8, 8)
    a[2, 5] = value
    with changed("mode", "host"):
        expected = schur(hosted, a)
    found = schur(hosted, a, declines=True)
    np.testing.assert_equal((found.info, found.w), (expected.info, expected.w))


@pytest.mark.parametrize("value", [np.nan, np.inf])
def test_with_no_host_nan_and_inf_end_a_call(lapack, value):
    a = lapack.random(N, N)
    a[5, 70] = value
    for found in [eig(lapack, a), schur(lapack, a, is_chosen=is_stable)]:
        assert found.info == N and np.isnan(found.w).all()


SCIPY = """
import numpy as np
from scipy import linalg
a = np.random.default_rng(0).normal(size=(40, 40))
def refuse(x, y): raise KeyError
try: linalg.schur(a, sort=refuse)
except KeyError: pass
t, z, count = linalg.schur(a, sort="lhp")
assert np.allclose(z @ t @ z.T, a) and count == (np.linalg.eigvals(a).real < 0).sum()
x = linalg.solve_continuous_lyapunov(a, np.eye(40))
assert np.allclose(a @ x + x @ a.T, np.eye(40))
h, q = linalg.hessenberg(a, calc_q=True)
assert np.allclose(q @ h @ q.T, a)
"""


def test_scipy_reaches_us_and_survives_a_selector_that_raises():
    """SciPy then leaves the routine by longjmp."""
    log = python(SCIPY, [PRELOAD], FERRYBLAS_HOST_BLAS="")
    for routine in ["dgees", "dgeev", "dtrsyl", "dgehrd", "dorghr"]:
        routes = re.findall(rf"^ferryblas: {routine} \S+ (device|host) ", log, re.M)
        assert set(routes) == {"device"}, routine

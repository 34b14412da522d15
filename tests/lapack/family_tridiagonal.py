"""The steps of the Hermitian eigensolver, each on its own."""

import numpy as np
import pytest
from binding import half, read_only
from checks import assert_leaves_nan_and_inf_to_the_host, assert_small, norm, op, precise
from family import Family, Simulation, Suite
from family_eigen import (
    assert_eigenpairs,
    eigenvalue_input,
    hermitian,
    stem_of,
    tridiagonal,
    work_arrays,
)
from family_qr import adjoint_letter, is_on_device, named, product_of_reflectors
from native import PRELOAD, SYSTEM
from test_exports import python
from yardsticks import netlib

N = 70  # two panels, and two levels of merges


def reduce(lapack, a, uplo):
    n = len(a)
    factors, tau = a.copy(), np.zeros(n - 1, lapack.dtype)
    d, e, work = np.zeros(n, lapack.real), np.zeros(n - 1, lapack.real), np.zeros(1, lapack.dtype)
    assert lapack(stem_of(lapack, "sytrd"), uplo, n, half(factors, uplo), d, e, tau, work, 1) == 0
    return factors, d, e, tau


def q_of(factors, tau, uplo):
    if uplo == "U":
        return q_of(factors[::-1, ::-1], tau[::-1], "L")[::-1, ::-1]
    q = precise(np.eye(len(factors), dtype=factors.dtype))
    q[1:] = product_of_reflectors(factors[1:], tau, q[1:])
    return q


def divide_and_conquer(lapack, compz, d, e, basis=None, **options):
    n = len(d)
    w, z = (
        d.copy(),
        np.zeros((n, n * (compz == "I")), lapack.dtype) if basis is None else basis.copy(),
    )
    reals, levels = 1 + 30 * n + 4 * n * n, n.bit_length()
    work = work_arrays(
        lapack, n * n if lapack.is_complex else reals, reals, 6 + (6 + 5 * levels) * n
    )
    return lapack("stedc", compz, n, w, e.copy(), z, *work, **options), w, z if z.size else None


def sytrd(lapack, n):
    a, uplo = hermitian(lapack, n), lapack.pick("LU")
    factors, d, e, tau = reduce(lapack, a, uplo)
    assert np.array_equal(factors.diagonal(), d)
    assert np.array_equal(factors.diagonal(1 if uplo == "U" else -1), e)
    q = q_of(factors, tau, uplo)
    assert_small(lapack, q @ tridiagonal(d, e) @ q.conj().T - a, 2 * norm(a))


def stedc(lapack, n):
    # Given a complex basis, Netlib's own routine writes into the gaps between its columns.
    jobs = "NI" if lapack.is_complex and not is_on_device() else "NIV"
    compz, d, e = lapack.pick(jobs), lapack.random(n).real, lapack.random(n - 1).real
    t, basis = tridiagonal(d, e).astype(lapack.dtype), None
    if compz == "V":
        basis = np.linalg.qr(precise(lapack.random(n, n)))[0].astype(lapack.dtype)
        t = precise(basis) @ t @ basis.conj().T
    assert_eigenpairs(lapack, t, *divide_and_conquer(lapack, compz, d, e, basis))


def ormtr(lapack, n, flags=None):
    side, uplo, trans = flags or map(lapack.pick, ["LR", "LU", ["N", adjoint_letter(lapack)]])
    # Any vector makes a reflector with this tau.
    stored = np.tri(n, k=-2, dtype=bool)
    factors = lapack.random(n, n) * stored
    tau = (2 / (1 + (np.abs(precise(factors[:, :-1])) ** 2).sum(axis=0))).astype(lapack.dtype)
    if lapack.is_complex:
        tau *= (1 + np.exp(1j * lapack.rng.uniform(-1, 1, n - 1))) / 2
    if uplo == "U":
        factors, tau = factors[::-1, ::-1].copy(), tau[::-1].copy()
    others = lapack.pick([1, 5, n])
    c = lapack.random(*((n, others) if side == "L" else (others, n)))
    product, work = c.copy(), np.zeros(others, lapack.dtype)
    arguments = [*c.shape, half(factors, uplo), read_only(tau), product, work, others]
    assert lapack(named(lapack, "ormtr"), side, uplo, trans, *arguments, has_work=n > 1) == 0
    q = op(trans, q_of(factors, tau, uplo))
    difference = q @ c - product if side == "L" else (c @ q - product).T
    assert_small(lapack, difference, np.abs(c).sum(axis=int(side == "R")))


FAMILY = Family(
    routines={"sytrd/hetrd": sytrd, "stedc": stedc, "ormtr/unmtr": ormtr},
    suites={
        # No tester calls ormtr but for its error exits. The drivers that do are ours.
        "ST": Suite(
            "xeigtst",
            eigenvalue_input("SEP", 50.0, "TFT", largest=20),  # Netlib's stemr fails beyond
            routines="sytrd/hetrd stedc",
            sizes=(0, 1, 2, 5, 10),
        ),
    },
    simulation=Simulation(
        "sytrd stedc ormtr", types="s", sizes=(5,), largest_group=16, is_long=True
    ),
)


@pytest.mark.parametrize("trans", ["N", "adjoint"])
@pytest.mark.parametrize("uplo", "LU")
@pytest.mark.parametrize("side", "LR")
def test_each_product_with_q(lapack, side, uplo, trans):
    ormtr(lapack, N, (side, uplo, "N" if trans == "N" else adjoint_letter(lapack)))


@pytest.mark.parametrize("uplo", "LU")
def test_the_reduction_is_netlibs(lapack, uplo):
    a = hermitian(lapack, N)
    for ours, theirs in zip(
        *(reduce(x, a, uplo) for x in (lapack, netlib(lapack.letter))), strict=True
    ):
        np.testing.assert_allclose(ours, theirs, atol=30 * lapack.limits.eps**0.5)


def test_the_vectors_have_netlibs_signs(lapack):
    _, d, e, _ = reduce(netlib(lapack.letter), hermitian(lapack, N), "L")
    ours, theirs = (divide_and_conquer(x, "I", d, e)[2] for x in (lapack, netlib(lapack.letter)))
    np.testing.assert_allclose(ours, theirs, atol=lapack.limits.eps**0.5)


def test_small_values_of_a_graded_matrix_keep_their_digits(lapack):
    d = np.geomspace(1, 1e-12, N).astype(lapack.real)
    e = (np.sqrt(d[1:]) * np.sqrt(d[:-1]) / 4).astype(lapack.real)
    ours, theirs = (divide_and_conquer(x, "N", d, e)[1] for x in (lapack, netlib(lapack.letter)))
    np.testing.assert_allclose(ours, theirs, rtol=200 * lapack.limits.eps)


def test_nan_and_inf_get_the_hosts_answer(hosted):
    assert_leaves_nan_and_inf_to_the_host(hosted, stem_of(hosted, "sytrd"), sytrd, N)
    d = hosted.random(9).real
    d[4] = np.nan
    divide_and_conquer(hosted, "N", d, np.ones(8, hosted.real), declines=True)


DECLINED = """
import numpy as np
from binding import Lapack
from family_eigen import solve, tridiagonal
assert solve(Lapack("d"), tridiagonal(np.full(40, 2.0), -1), declines=True, has_work=None)[0] == 0
"""


def test_the_steps_of_a_driver_on_the_host_stay_there():
    """Netlib's syevd calls all three by their names."""
    netlib_file = SYSTEM / "lapack/liblapack.so.3"
    log = python(DECLINED, [PRELOAD, netlib_file], FERRYBLAS_HOST_BLAS="")
    assert "dsyevd" in log and "host (tridiagonal)" in log
    assert not any(step in log for step in ["dsytrd", "dstedc", "dormtr"])

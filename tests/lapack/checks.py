"""What the families' checks share. They judge a result by its residual, as LAPACK's testers do."""

import numpy as np
from binding import Part, changed
from family import drawn_arguments
from scipy import linalg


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


def host_cholesky(a, uplo):
    return linalg.cholesky(a, lower=uplo == "L")


def estimate(lapack, stem, n, *arguments, has_work=True):
    """For the routines that end with rcond and two work arrays."""
    rcond = np.full(1, -1, lapack.real)
    second = np.zeros(2 * n, lapack.real) if lapack.is_complex else lapack.integers(n)
    work = np.zeros(4 * n, lapack.dtype)
    assert lapack(stem, *arguments, rcond, work, second, has_work=has_work) == 0
    return rcond[0]


def near_an_end_of_the_range(lapack, end):
    """An even power of two, which changes no digit of an answer."""
    exponent = lapack.limits.minexp + 22 if end == "low" else lapack.limits.maxexp - 16
    return lapack.real.type(2.0**exponent)


def as_part(argument):
    if isinstance(argument, np.ndarray):
        return Part(argument, np.ones(argument.shape, bool))
    return argument if isinstance(argument, Part) else None


def answer_with(lapack, stem, arguments, position, place, value, **options):
    """info and the bits of all arrays, after a call that has `value` in one of its matrices."""
    parts = {i: as_part(each) for i, each in enumerate(arguments) if as_part(each)}
    parts = {i: Part(part.values.copy(), part.stored) for i, part in parts.items()}
    parts[position].values[place] = value
    lapack.rng = np.random.default_rng(position)  # a host's sums depend on the alignment
    info = lapack(stem, *(parts.get(i, each) for i, each in enumerate(arguments)), **options)
    return info, [part.values.tobytes() for part in parts.values()]


def assert_leaves_nan_and_inf_to_the_host(hosted, stem, check, order):
    """For a routine whose matrices are all inputs. It tries the first element that each stores, the
    last, and one between."""
    arguments = drawn_arguments(check, hosted, stem, order)
    for position, part in enumerate(map(as_part, arguments)):
        if part is None or part.values.ndim != 2:
            continue
        places = np.argwhere(part.stored)
        chosen = [places[0], places[-1], hosted.pick(places)]
        for place, value in zip(chosen, [np.inf, np.nan, -np.inf], strict=True):
            if hosted.is_complex and place[0] != place[1]:
                value = complex(1, value)
            call = hosted, stem, arguments, position, tuple(place), value
            with changed("mode", "host"):
                expected = answer_with(*call)
            assert answer_with(*call, declines=True) == expected, (position, place, value)

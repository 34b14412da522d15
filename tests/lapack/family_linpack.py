"""R's dqrdc2 and dqrls, which exist in double precision only."""

import ctypes
import functools
import re
from pathlib import Path

import numpy as np
import pytest
from binding import Lapack, read_only, setting
from checks import assert_small
from family import Family, Simulation
from harness import FERRYBLAS, ON_DEVICE, SYSTEM_PYTHON, run
from native import OPENBLAS, PRELOAD, SHARED, build, linked_to
from yardsticks import Yardstick


def in_double(lapack):
    """Only within R is there a host. In other modes the checks judge R's own routines."""
    double = Lapack("d", lapack.scheme) if setting("mode") == "device" else r_itself()
    double.rng = lapack.rng
    return double


@functools.cache
def r_itself():
    return Yardstick("d", ctypes.CDLL(str(Path(run("R", "RHOME").stdout.strip(), "lib/libR.so"))))


def factor(lapack, x, tolerance=1e-7):
    """Returns the factors, qraux, the pivots counted from 0, and the rank."""
    p = x.shape[1]
    qr, qraux, pivots, rank = (
        x.copy(),
        np.zeros(p),
        np.arange(p, dtype=lapack.integer),
        lapack.integers(1),
    )
    lapack("qrdc2", qr, *x.shape, tolerance, rank, qraux, pivots, np.zeros(2 * p))
    return qr, qraux, pivots, rank[0]


def fit(lapack, x, y, tolerance=1e-7):
    """Returns the coefficients, the residuals, the effects, the pivots and the rank."""
    (n, p), columns = x.shape, y.shape[1]
    results = [np.zeros(rows * columns) for rows in (p, n, n)]
    pivots, rank = np.arange(p, dtype=lapack.integer), lapack.integers(1)
    given = [x.flatten("F"), n, p, read_only(y.flatten("F")), columns, tolerance]
    lapack("qrls", *given, *results, rank, pivots, np.zeros(p), np.zeros(2 * p))
    return *(each.reshape(columns, -1).T for each in results), pivots, rank[0]


def with_dependent_columns(lapack, n, p):
    """The matrix, and the pivots and the rank that it should get."""
    x = lapack.random(n, p)
    dependent = [j for j in range(1, min(n, p)) if j == 2 or lapack.rng.random() < 0.1]
    for j in dependent:
        x[:, j] = x[:, :j] @ lapack.random(j) / j * lapack.pick([0, 1, 1, 1e5])
    accepted = [j for j in range(p) if j not in dependent]
    return x, accepted + dependent, min(len(accepted), n)


def qrdc2(lapack, size):
    lapack = in_double(lapack)
    n, p = lapack.pick([(size, size), (size, 1 + size // 3), (1 + size // 2, size)])
    x, expected_pivots, expected_rank = with_dependent_columns(lapack, n, p)
    qr, qraux, pivots, rank = factor(lapack, x)
    assert (list(pivots), rank) == (expected_pivots, expected_rank)
    product = np.triu(qr)
    for j in reversed(np.flatnonzero(qraux[: n - 1])):
        u = np.r_[qraux[j], qr[j + 1 :, j]]
        product[j:] -= np.outer(u / u[0], u @ product[j:])
    assert_small(lapack, product - x[:, pivots], 2 * np.abs(x[:, pivots]).sum(axis=0))


def qrls(lapack, size):
    lapack = in_double(lapack)
    x, expected_pivots, expected_rank = with_dependent_columns(lapack, size, 1 + size // 2)
    y = lapack.random(size, lapack.pick([1, 1, 3]))
    b, residuals, effects, pivots, rank = fit(lapack, x, y)
    assert (list(pivots), rank) == (expected_pivots, expected_rank) and not b[rank:].any()
    used = x[:, pivots[:rank]]
    np.testing.assert_allclose(b[:rank], np.linalg.lstsq(used, y, None)[0], atol=1e-10)
    np.testing.assert_allclose(residuals, y - used @ b[:rank], atol=1e-10)
    np.testing.assert_allclose((effects[rank:] ** 2).sum(0), (residuals**2).sum(0), atol=1e-10)


FAMILY = Family(
    routines={},
    others={"qrdc2": qrdc2, "qrls": qrls},
    suites={},
    simulation=Simulation("qrdc2", types="d", sizes=(9,), largest_group=4),
)


def designs(lapack):
    levels = lapack.rng.integers(0, 6, (2, 90))
    indicators = [np.equal.outer(each, range(6)) for each in levels]
    return {
        "tall": with_dependent_columns(lapack, 150, 70)[0],
        "square": lapack.random(40, 40),
        "wide": with_dependent_columns(lapack, 30, 50)[0],
        "wide, of low rank": lapack.random(20, 5) @ lapack.random(5, 30),
        "two factors": np.column_stack([np.ones(90), *indicators, lapack.random(90)]),
        "triangular": np.triu(lapack.random(12, 9)) + 2 * np.eye(12, 9),
        "one row": lapack.random(1, 3),
        "zero": np.zeros((5, 3)),
        "huge": lapack.random(9, 4) * 1e300,
        "tiny": lapack.random(9, 4) * 1e-300,
    }


@pytest.mark.parametrize("name", designs(Lapack("d")))
def test_all_that_rounding_does_not_decide_is_as_in_r(name):
    lapack = Lapack("d")
    x = designs(lapack)[name]
    y = lapack.random(len(x), 2)
    (qr, qraux, *order), (r_qr, r_qraux, *r_order) = (
        factor(each, x) for each in (lapack, r_itself())
    )
    np.testing.assert_equal(order, r_order)
    rank = order[1]
    is_sure = (np.indices(x.shape) < rank).any(axis=0) | (rank == len(x))
    sizes = np.abs(x[:, order[0]]).max(axis=0)  # of what has no reflector
    assert np.all((np.abs(qr - r_qr) <= 1e-9 * np.where(np.tri(*x.shape, -1), 1, sizes))[is_sure])
    is_near = np.abs(qraux - r_qraux) <= 1e-6 * np.where(
        np.arange(len(qraux)) < len(x) - 1, 1, sizes
    )
    assert is_near[: None if rank == len(x) else rank].all()
    for ours, theirs in zip(fit(lapack, x, y), fit(r_itself(), x, y), strict=True):
        np.testing.assert_allclose(ours, theirs, 1e-9, 1e-9 * np.abs(theirs).max())


def r_with_and_without_us(code):
    command = ["Rscript", "--vanilla", "-e", code]
    env = ON_DEVICE | {"FERRYBLAS_HOST_BLAS": "", "FERRYBLAS_LOG": "calls"}
    ours, alone = run(FERRYBLAS, "run", "--", *command, env=env), run(*command)
    numbers = [np.array(each.stdout.replace("NA", "nan").split(), float) for each in (ours, alone)]
    np.testing.assert_allclose(*numbers, 1e-8, 1e-9)
    return re.findall(r"^ferryblas: (dqr\w+) \S+ (\w+ \(.*?\))", ours.stderr, re.M)


def test_r_gives_its_own_answers():
    verdicts = r_with_and_without_us("""set.seed(1); n <- 200; options(digits = 15)
d <- data.frame(a = rnorm(n), f = gl(5, 40), g = gl(10, 20), w = runif(n))
d$b <- 2 * d$a - 1; d$y <- d$a + rnorm(n); d$z <- d$y > 0
m <- lm(y ~ a + b + f * w + g, d, weights = w)
cat(coef(m), resid(m), effects(m), hatvalues(m), vcov(m), anova(m)$F, m$rank, m$qr$pivot, "")
g <- glm(z ~ a + b + f + g, binomial, d)
cat(coef(g), deviance(g), g$iter, summary(g)$coefficients, "")
q <- qr(model.matrix(m))
cat(q$pivot, qr.coef(q, d$y), qr.resid(q, d$y), qr.X(q), qr.Q(q)[, 1:q$rank], poly(d$a, 4))""")
    assert set(verdicts) == {("dqrls", "device (mode)"), ("dqrdc2", "device (mode)")}


def test_r_keeps_a_rank_that_rounding_decides():
    verdicts = r_with_and_without_us("""set.seed(1); q <- svd(matrix(rnorm(400), 100))$u
for (size in c(1e-6, 1e-7, 1e-8)) {
  pivot <- qr(cbind(q[, 1:2], q[, 1] + size * q[, 3], q[, 4]))$pivot
  if (size != 1e-7) cat(pivot, "")
}""")
    routes = ["device (mode)", "host (rank by rounding)", "device (mode)"]
    assert verdicts == [("dqrdc2", route) for route in routes]


def test_another_librarys_dqrls_gets_its_calls_untouched(tmp_path):
    """SLATEC's kin have one with other arguments."""
    (tmp_path / "other.c").write_text("void dqrls_(int* only) { *only = 77; }")
    other = build(tmp_path / "libother.so", tmp_path / "other.c", *SHARED, *linked_to(OPENBLAS))
    code = """import ctypes
x = ctypes.c_int()
ctypes.CDLL(None).dqrls_(ctypes.byref(x), *[None] * 12)
print(x.value)"""
    env = {
        "LD_PRELOAD": f"{PRELOAD} {other}",
        "FERRYBLAS_MODE": "device",
        "FERRYBLAS_HOST_BLAS": "",
    }
    assert run(SYSTEM_PYTHON, "-c", code, env=env).stdout == "77\n"

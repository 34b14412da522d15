"""Which way each posed card multiplies doubles, and what one without them leaves to the host."""

import re

import pytest
from harness import FERRYBLAS, SYSTEM_PYTHON, run
from posing import posing_as

# From the makers: TFLOP/s in double precision, TOP/s in bytes, and the memory's GB/s.
PUBLISHED = {
    "rtx4090": (1.29, 660, 1008),
    "rtx3060": (0.2, 102, 360),
    "t4": (0.25, 130, 320),
    "radeon": (0.96, 123, 960),
}
PRODUCT = """
import sys, numpy as np
m, n, k = map(int, sys.argv[1:])
assert (np.ones((m, k)) @ np.ones((k, n)) == k).all()
"""


def under_launcher(card, script, *arguments, **env):
    posing = posing_as(card, "auto")
    launcher = [FERRYBLAS, "run", "--mode", "device", "--on-error", "throw", "--log", "summary"]
    command = [*launcher, "--", SYSTEM_PYTHON, "-c", script, *arguments]
    return run(*command, env=posing | {"OPENBLAS_NUM_THREADS": 1} | env).stderr


def give_published_rates(card, cache):
    """In place of those that were measured, as docs/integers.md derives them."""
    double, integer, memory = PUBLISHED[card]
    for file in (cache / "ferryblas/products").iterdir():
        key, measured = file.read_text().splitlines()
        rates = [double * 1e12]
        if len(measured.split()) > 1:
            rates = [integer * 1e12 / 17 / 3, memory * 1e9 / 42, memory * 1e9 / 42]
        file.write_text(f"{key}\n{' '.join(str(round(rate)) for rate in rates)}\n")


@pytest.fixture(scope="module")
def cache(tmp_path_factory):
    return tmp_path_factory.mktemp("cache")


@pytest.mark.parametrize("card", PUBLISHED)
def test_auto_takes_integers_for_large_products_and_floating_point_for_thin_ones(card, cache):
    def is_from_integers(*shape, **env):
        log = under_launcher(card, PRODUCT, *shape, XDG_CACHE_HOME=cache, **env)
        assert re.search(r"dgemm +device", log)
        return "100.0% of products in double precision were from integers" in log

    is_from_integers(2, 2, 2)
    give_published_rates(card, cache)
    assert is_from_integers(512, 512, 512)
    assert not is_from_integers(1000, 1000, 4)
    assert not is_from_integers(2000, 4, 500)
    if card == "radeon":
        assert not is_from_integers(512, 512, 512, FERRYBLAS_DOUBLE=" Native")
        info = run(
            FERRYBLAS, "info", env=posing_as(card, "auto") | {"XDG_CACHE_HOME": cache}
        ).stdout
        assert re.search(r"dgemm .* from integers, by AMD's sudot4; or portable", info)


WITHOUT_DOUBLES = """
import numpy as np
from scipy.linalg import blas

random = np.random.default_rng(1)
draw = lambda *shape: random.standard_normal(shape)
places = np.arange(300)
kernel = np.exp(-0.01 * (places[:, None] - places) ** 2.0)
spoilt = draw(140, 50)
spoilt[3, 7], spoilt[130, 0] = np.nan, np.inf

def check(found, alpha, a, b, before=0):
    wide = np.clongdouble if np.iscomplexobj(found) else np.longdouble
    with np.errstate(all="ignore"):
        exact = alpha * (a.astype(wide) @ b.astype(wide)) + before
        size = abs(alpha) * (abs(a).astype(np.longdouble) @ abs(b)) + abs(before)
        is_close = abs(found - exact) <= 2 * (len(b) ** 0.5 + 4) * 2.0**-53 * size + 1e-320
    assert (is_close | (found == exact) | (np.isnan(found) & np.isnan(exact))).all()

for a, b in [(draw(140, 4200), draw(4200, 30)), (kernel, kernel.copy()), (spoilt, draw(50, 135))]:
    c = draw(len(a), b.shape[1])
    check(blas.dgemm(0.7, a, b, -0.3, c), 0.7, a, b, -0.3 * c)
    check(a @ b, 1, a, b)
check(kernel @ kernel.T, 1, kernel, kernel.T)
check(blas.dsymm(3, np.triu(kernel), kernel[:, :40]), 3, kernel, kernel[:, :40])
a, b = draw(70, 40) + 1j * draw(70, 40), draw(40, 131) + 1j * draw(40, 131)
a[5, 1:] *= 1e-40
b[0] = 0
check(blas.zgemm(0.5 - 2j, a, b), 0.5 - 2j, a, b)
"""


def test_a_card_without_double_precision_leaves_only_the_rejected_elements_to_the_host():
    log = under_launcher("arc", WITHOUT_DOUBLES)
    for routine in ["dgemm", "dsyrk", "dsymm", "zgemm"]:
        assert re.search(f"{routine} +device", log)
        assert not re.search(f"{routine} +host", log)
    assert 0 < float(re.search(r"([\d.]+)% of those were computed again", log)[1]) < 90


def test_check_covers_such_a_card():
    report = run(FERRYBLAS, "check", "--types", "z", env=posing_as("arc", "auto")).stdout
    assert re.search(r"gemm from integers +ok", report)

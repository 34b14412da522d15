"""A long product begins on the host, and the device takes the rest when it is ready."""

import pytest
from native import OPENBLAS, REFERENCE, SHARED, build, linked_to

# In whole numbers, so that any order of summing gives the same bits.
PRODUCTS = """
import random
n, k = 200, 40000
numbers = bytes((c_double * 1009)(*random.Random(1).choices(range(-3, 4), k=1009)))
def array(count, shift):
    return (c_double * count).from_buffer_copy(numbers * (count // 1009 + 2), 8 * shift)
def real(x): return c_double(x)
def pair(x, y): return (c_double * 2)(x, y)
a, b = array(2 * n * k, 0), array(2 * n * k, 5)
ROWS, COLUMNS, NO, TRANS, ADJOINT, UPPER, LOWER = 101, 102, 111, 112, 113, 121, 122
CALLS = {
    "dgemm": (ROWS, NO, TRANS, n, n, k, real(2), a, k, b, k, real(3)),
    "dsyrk": (ROWS, UPPER, TRANS, n, k, real(2), a, n, real(0)),
    "zherk": (ROWS, LOWER, NO, n, k, real(2), a, k, real(3)),
    "zher2k": (COLUMNS, UPPER, ADJOINT, n, k, pair(1, 2), a, k, b, k, real(3)),
}
def result_of(name):
    c = array(2 * n * n, 9)
    getattr(blas, "cblas_" + name)(*CALLS[name], c, n)
    return list(c)
"""


@pytest.fixture(scope="module")
def host(tmp_path_factory):
    """It is guessed to be slow, and takes its first slab only as fast as the GPU opens."""
    library = tmp_path_factory.mktemp("host") / "libpatient.so"
    build(library, "route/patient_blas.c", *SHARED, *linked_to(REFERENCE))
    return {"FERRYBLAS_HOST_BLAS": library, "FERRYBLAS_LOG": "calls"}


def snippet_for(routine, route):
    return f"""{PRODUCTS}
ours = result_of("{routine}")
assert (count(None, {route}).calls, count(None, 1 - {route}).calls) == (1, 0)
assert bool(blas.ferryblas_kernel_launches()) == ({route} == DEVICE)
blas = ctypes.CDLL("{OPENBLAS}")
assert ours == result_of("{routine}")"""


@pytest.mark.parametrize("routine", ["dgemm", "dsyrk", "zherk", "zher2k"])
def test_the_device_takes_the_rest_and_nothing_is_added_twice(process, gpu, host, routine):
    assert " device (handed over)" in process(snippet_for(routine, "DEVICE"), **gpu, **host)


def test_the_host_finishes_if_there_is_no_gpu(process, host):
    assert " host (no GPU)" in process(snippet_for("dsyrk", "HOST"), **host)

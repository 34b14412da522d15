"""The library as a program sees it. The tests run their snippets after `from client import *`."""

import ctypes
import os
import time
from contextlib import suppress
from ctypes import c_char_p, c_double, c_uint64
from pathlib import Path

from controls import Counts

HOST, DEVICE = 0, 1

blas = ctypes.CDLL(os.environ["BUILD_FOLDER"] + "/lib/libferryblas.so")
blas.cblas_ddot.restype = blas.ddot_.restype = c_double
blas.ferryblas_count.restype = Counts
blas.ferryblas_device_name.restype = c_char_p
blas.ferryblas_kernel_launches.restype = c_uint64


def filled(count, value):
    return (c_double * count).from_buffer_copy(bytes(c_double(value)) * count)


def ddot(n):
    assert blas.cblas_ddot(n, filled(n, 2), 1, filled(n, 3), 1) == 6 * n


def dgemm(n):
    a, b, c = (filled(n * n, value) for value in (2, 3, -1))
    blas.cblas_dgemm(102, 111, 111, n, n, n, c_double(1), a, n, b, n, c_double(1), c, n)
    assert bytes(c) == bytes(filled(n * n, 6 * n - 1))


def count(routine, route):
    return blas.ferryblas_count(routine, route)


def get(name):
    value = ctypes.create_string_buffer(256)
    return value.value if blas.ferryblas_get(name, value, len(value)) >= 0 else None


def driver_is_loaded():
    return "libpocl" in Path("/proc/self/maps").read_text()


def threads_named(name):
    found = []
    for task in Path("/proc/self/task").iterdir():
        with suppress(OSError):
            found += [int(task.name)] * ((task / "comm").read_text() == name + "\n")
    return found


def wait_for_the_background():
    while threads_named("ferryblas open"):
        time.sleep(0.01)

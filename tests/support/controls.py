"""The counters and settings of ferryblas.h, for a library that ctypes has loaded."""

import contextlib
import ctypes


class Counts(ctypes.Structure):
    _fields_ = [(name, ctypes.c_uint64) for name in ["calls", "nanoseconds", "operations"]]


def count(library, routine, route):
    library.ferryblas_count.restype = Counts
    return library.ferryblas_count(routine.encode(), ["host", "device"].index(route))


def setting(library, name):
    value = ctypes.create_string_buffer(4096)
    assert library.ferryblas_get(name.encode(), value, ctypes.c_size_t(len(value))) >= 0
    return value.value.decode()


@contextlib.contextmanager
def changed(library, name, value):
    """Gives a setting another value for a while."""
    before = setting(library, name)
    assert library.ferryblas_set(name.encode(), value.encode()) == 0
    try:
        yield
    finally:
        library.ferryblas_set(name.encode(), before.encode())

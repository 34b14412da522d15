"""The libraries whose answers ours are compared with: Netlib's LAPACK, and OpenBLAS's."""

import ctypes
import functools
import os

import numpy as np
from binding import LIBC, Address, Lapack, Part
from native import OPENBLAS, REFERENCE, SYSTEM

NETLIB_LAPACK = os.environ.get("NETLIB_LAPACK", SYSTEM / "lapack/liblapack.so.3")
NETLIB_BLAS = os.environ.get("NETLIB_BLAS", REFERENCE)

LM_ID_NEWLM, RTLD_DI_LMID = -1, 1


def opened_in(namespace, path):
    LIBC.dlmopen.restype = ctypes.c_void_p
    handle = LIBC.dlmopen(namespace, os.fsencode(path), os.RTLD_NOW)
    assert handle, f"cannot load {path}"
    return handle


@functools.cache
def netlib_over_its_own_blas():
    """In a namespace apart, since NumPy may have loaded OpenBLAS under the same name."""
    namespace = ctypes.c_long(LM_ID_NEWLM)
    blas = ctypes.c_void_p(opened_in(namespace, NETLIB_BLAS))
    assert LIBC.dlinfo(blas, RTLD_DI_LMID, ctypes.byref(namespace)) == 0
    return ctypes.CDLL(str(NETLIB_LAPACK), handle=opened_in(namespace, NETLIB_LAPACK))


class Yardstick(Lapack):
    """Is called as a Lapack is, but calls another library."""

    def __init__(self, letter, library):
        super().__init__(letter)
        self.library = library

    def __call__(self, stem, *arguments, **_):
        passed, outputs = [], []
        for argument in [*arguments, info := self.integers(1)]:
            value = argument.values if isinstance(argument, Part) else argument
            if isinstance(value, np.ndarray):
                passed.append(np.array(value, order="F"))
                outputs += [(value, passed[-1])] * value.flags.writeable
                passed += [np.array(max(len(value), 1), self.integer)] * (value.ndim == 2)
            elif isinstance(value, Address):
                passed.append(value)
            elif isinstance(value, str):
                passed.append(np.array(ord(value), np.uint8))
            else:
                is_real = isinstance(value, float | np.floating)
                passed.append(np.array(value, self.real if is_real else self.integer))
        words = [x.value if isinstance(x, Address) else x.ctypes.data for x in passed]
        words += [1 for argument in arguments if isinstance(argument, str)]
        self.library[f"{self.letter}{stem}_"](*map(ctypes.c_void_p, words))
        for array, result in outputs:
            array[...] = result
        return int(info[0])


def netlib(letter, order=0):
    """Netlib's BLAS would take minutes on a large matrix, so that gets the system's."""
    return Yardstick(
        letter, ctypes.CDLL(str(NETLIB_LAPACK)) if order > 600 else netlib_over_its_own_blas()
    )


def openblas(letter):
    return Yardstick(letter, ctypes.CDLL(str(OPENBLAS)))

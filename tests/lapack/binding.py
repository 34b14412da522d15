"""Calls the library's LAPACK on NumPy arrays, in memory where a stray access shows."""

import ctypes
import functools
import itertools
import mmap
import os
from dataclasses import dataclass

import controls
import numpy as np
from harness import BUILD

LIBC = ctypes.CDLL(None)

TYPES = {"s": np.float32, "d": np.float64, "c": np.complex64, "z": np.complex128}
SCHEMES = ["{}_", "scipy_{}_", "{}_64_", "scipy_{}_64_"]

# A signalling NaN in either precision: it spoils what it reaches, and adding zero changes it.
CANARY = np.uint32(0x7FA0_0001), np.uint64(0x7FF4_0000_7FA0_0001)


class Library:
    """Loaded at its first use, so that the families' tables can be read without it."""

    @functools.cached_property
    def loaded(self):
        library = ctypes.CDLL(os.environ.get("CONFORMANCE_SUBJECT", BUILD / "lib/libferryblas.so"))
        library.ferryblas_kernel_launches.restype = ctypes.c_uint64
        return library

    def __getattr__(self, name):
        return getattr(self.loaded, name)

    def __getitem__(self, name):
        return self.loaded[name]


LIBRARY = Library()
count = functools.partial(controls.count, LIBRARY)
setting = functools.partial(controls.setting, LIBRARY)
changed = functools.partial(controls.changed, LIBRARY)


def host_standing_by():
    """Lets the device decline. Only the plain names, SCHEMES[0], have a host here."""
    return changed("host_blas", "")


@dataclass
class Part:
    """A matrix of which the routine may touch only the elements where `stored` is true."""

    values: np.ndarray
    stored: np.ndarray


@dataclass
class Address:
    """Of a function that is an argument."""

    value: int


def half(a, uplo, diag="N"):
    lower = np.tri(*a.shape, k=-(diag == "U"), dtype=bool)
    return Part(a, lower if uplo == "L" else lower.T)


def read_only(a):
    view = a.view()
    view.flags.writeable = False
    return view


class Guarded:
    """A copy of an array. Pages with none of its elements are closed, and the rest of its gaps are
    canaries. It ends where a page does, or starts there."""

    def __init__(self, part, rng, is_strict):
        self.part = part
        a = part.values
        rows, cols = a.shape if a.ndim == 2 else (a.size, 1)
        self.ld = max(rows, 1) + int(rng.choice([0, 0, 1, 7]))
        size = max((cols - 1) * self.ld + rows, 0) * a.itemsize
        pages = -(-size // mmap.PAGESIZE) + 2
        self.memory = mmap.mmap(-1, pages * mmap.PAGESIZE)
        self.words = np.frombuffer(self.memory, np.uint64)
        self.canary = CANARY[1] if a.real.itemsize == 8 else np.tile(CANARY[0], 2).view(np.uint64)
        self.words[:] = self.canary
        start = mmap.PAGESIZE if rng.integers(4) == 0 else len(self.memory) - mmap.PAGESIZE - size
        self.address = self.words.ctypes.data + start
        i, j = np.nonzero(part.stored.reshape(rows, cols))
        self.places = start // a.itemsize + i + j * self.ld
        self.words.view(a.dtype)[self.places] = a[part.stored]

        # OpenBLAS reads a little past its arrays.
        access = np.full(pages, 0 if is_strict else mmap.PROT_READ)
        writes = mmap.PROT_WRITE if a.flags.writeable else 0
        access[self.places * a.itemsize // mmap.PAGESIZE] = mmap.PROT_READ | writes
        edges = [0, *(np.flatnonzero(np.diff(access)) + 1), pages]
        for first, end in itertools.pairwise(edges):
            self.protect(first, end, access[first])

    def protect(self, first, end, access):
        address = ctypes.c_void_p(self.words.ctypes.data + int(first) * mmap.PAGESIZE)
        length = ctypes.c_size_t(int(end - first) * mmap.PAGESIZE)
        assert LIBC.mprotect(address, length, int(access)) == 0

    def copy_back(self):
        self.protect(0, len(self.memory) // mmap.PAGESIZE, mmap.PROT_READ | mmap.PROT_WRITE)
        a = self.part.values
        if a.flags.writeable:
            a[self.part.stored] = self.words.view(a.dtype)[self.places]
        changed = self.words.view(np.uint32) != np.resize(self.canary, self.words.size).view(
            np.uint32
        )
        changed = changed.reshape(-1, a.itemsize // 4).any(axis=1)
        changed[self.places] = False
        assert not changed.any(), "a write outside the array"


class Lapack:
    """One type under one scheme of names."""

    def __init__(self, letter, scheme=SCHEMES[0], seed=0):
        self.letter, self.scheme = letter, scheme
        self.dtype = np.dtype(TYPES[letter])
        self.limits = np.finfo(self.dtype)
        self.real = self.limits.dtype
        self.integer = np.dtype(np.int64 if "64" in scheme else np.int32)
        self.is_complex = letter in "cz"
        self.rng = np.random.default_rng(seed)
        self.kernels = 0  # that the last call launched

    def random(self, *shape):
        values = self.rng.uniform(-1, 1, shape)
        imaginary = 1j * self.rng.uniform(-1, 1, shape) if self.is_complex else 0
        return (values + imaginary).astype(self.dtype)

    def integers(self, length):
        return np.full(length, -1, self.integer)

    def pick(self, choices):
        return choices[self.rng.integers(len(choices))]

    def __call__(self, stem, *arguments, has_work=True, declines=False):
        """Takes LAPACK's arguments and returns info. A matrix stands for its address and its
        leading dimension, and None for a null pointer. Arrays are changed in place.

        In device mode a call must launch a kernel if `has_work`, and none if that is False. It must
        end on the host if it `declines`, and only then."""
        on_device = setting("mode") == "device" and not declines
        guarded, passed, kept = [], [], []

        def by_reference(number, dtype):
            kept.append(np.array(number, dtype))
            passed.append(kept[-1].ctypes.data)

        for argument in arguments:
            if isinstance(argument, np.ndarray):
                argument = Part(argument, np.ones(argument.shape, bool))
            if isinstance(argument, Part):
                guarded.append(Guarded(argument, self.rng, on_device))
                passed.append(guarded[-1].address)
                if argument.values.ndim == 2:
                    by_reference(guarded[-1].ld, self.integer)
            elif isinstance(argument, str):
                is_lower = self.rng.integers(2) and on_device  # OpenBLAS's trtrs refuses that
                by_reference(ord(argument.lower() if is_lower else argument), np.uint8)
            elif isinstance(argument, float | np.floating):
                by_reference(argument, self.real)
            elif isinstance(argument, Address):
                passed.append(argument.value)
            elif argument is None:
                passed.append(0)
            else:
                by_reference(argument, self.integer)
        by_reference(-99, self.integer)
        lengths = [1 for argument in arguments if isinstance(argument, str)]

        name = self.letter + stem
        launches, host_calls = LIBRARY.ferryblas_kernel_launches(), count(name, "host").calls
        LIBRARY[self.scheme.format(name)](*map(ctypes.c_void_p, passed + lengths))
        self.kernels = LIBRARY.ferryblas_kernel_launches() - launches
        for array in guarded:
            array.copy_back()
        if on_device and has_work is not None:
            assert (self.kernels > 0) == has_work
        if on_device or declines:
            assert (count(name, "host").calls > host_calls) == declines
        return int(kept[-1])

"""The libraries that are timed. Each turns a problem into a call that returns its seconds."""

import ctypes
import importlib.util
import os
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from problem import Problem

Call = Callable[[], float]


def timed(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


class Fortran:
    """A BLAS that takes host arrays."""

    def __init__(self, path: str, prefix: str = "") -> None:
        self.library = ctypes.CDLL(path)
        self.prefix = prefix

    def bind(self, problem: Problem, transfers: bool) -> Call:
        values: list[Any] = []
        for argument in problem.arguments():
            if isinstance(argument, np.ndarray):
                values += [argument, np.array(argument.shape[0], np.int32)]
            elif isinstance(argument, str):
                values.append(np.array(argument.encode()))
            else:
                values.append(np.array(argument, np.int32 if isinstance(argument, int) else None))
        pointers = [value.ctypes.data_as(ctypes.c_void_p) for value in values]
        routine = self.library[f"{self.prefix}{problem.case.routine}_"]
        return lambda: timed(lambda: routine(*pointers))


def best_openblas() -> tuple[str, str]:
    """The path and symbol prefix of SciPy's OpenBLAS, which is usually newer than the system's."""
    scipy = importlib.util.find_spec("scipy")
    if scipy and scipy.origin:
        for path in Path(scipy.origin).parent.parent.glob("scipy.libs/libscipy_openblas-*.so"):
            return str(path), "scipy_"
    return "libopenblas.so.0", ""


def openblas() -> Fortran:
    return Fortran(*best_openblas())


def ferryblas(path: str) -> Fortran:
    """Under the names of the OpenBLAS that is timed, so that it forwards to that one."""
    blas = Fortran(path, openblas().prefix)
    if blas.library.ferryblas_open_device(b"sdcz") != 0:
        raise RuntimeError("ferryblas could not open a device")
    return blas


def nvblas(tile: int, scratch: Path) -> Fortran:
    """With pinning on, without which it is five times slower."""
    settings = scratch / f"nvblas-{tile}.conf"
    settings.write_text(
        "NVBLAS_LOGFILE /dev/null\nNVBLAS_CPU_BLAS_LIB libopenblas.so.0\nNVBLAS_GPU_LIST ALL\n"
        f"NVBLAS_AUTOPIN_MEM_ENABLED\nNVBLAS_TILE_DIM {tile}\n"
    )
    os.environ["NVBLAS_CONFIG_FILE"] = str(settings)
    ctypes.CDLL("libcuda.so.1")  # or NVBLAS would quietly compute on the host
    return Fortran("libnvblas.so")


class Cublas:
    """cuBLAS on operands that are on the GPU already: the time of the arithmetic alone."""

    def __init__(self) -> None:
        self.runtime = ctypes.CDLL("libcudart.so")
        self.library = ctypes.CDLL("libcublas.so")
        self.handle = ctypes.c_void_p()
        self.resident: dict[int, ctypes.c_void_p] = {}
        if self.library.cublasCreate_v2(ctypes.byref(self.handle)) != 0:
            raise OSError("cuBLAS finds no GPU")

    @staticmethod
    def check(status: int) -> None:
        if status != 0:
            raise RuntimeError(f"a CUDA call failed with status {status}")

    def copy(self, to: object, source: object, size: int) -> None:
        direction_from_pointers = 4
        size_t = ctypes.c_size_t(size)
        self.check(self.runtime.cudaMemcpy(to, source, size_t, direction_from_pointers))

    def bind(self, problem: Problem, transfers: bool) -> Call:
        """With `transfers` the call starts from the host's operands, and its result comes back."""
        case = problem.case
        flags, rest = problem.arguments()[: len(case.flags)], problem.arguments()[len(case.flags) :]
        matrices = [argument for argument in rest if isinstance(argument, np.ndarray)]
        if transfers:
            for pointer in self.resident.values():
                self.check(self.runtime.cudaFree(pointer))
            self.resident = {id(matrix): ctypes.c_void_p() for matrix in matrices}
            for matrix in matrices:
                place = ctypes.byref(self.resident[id(matrix)])
                self.check(self.runtime.cudaMalloc(place, ctypes.c_size_t(matrix.nbytes)))
        # Each of cuBLAS's enumerations counts L or N as 0, and the other letter as 1.
        values: list[object] = [int(flag not in "LN") for flag in flags]
        for argument in rest + ([problem.c] if case.kind == "trmm" else []):
            if isinstance(argument, np.ndarray):
                values += [self.resident[id(argument)], argument.shape[0]]
            elif isinstance(argument, int):
                values.append(argument)
            else:
                values.append(np.array(argument).ctypes.data_as(ctypes.c_void_p))
        routine = self.library[f"cublas{case.routine.capitalize()}_v2"]

        def compute() -> None:
            self.check(routine(self.handle, *values))
            self.check(self.runtime.cudaDeviceSynchronize())

        def call() -> float:
            if not transfers:
                return timed(compute)
            for matrix in matrices:
                self.copy(self.resident[id(matrix)], matrix.ctypes, matrix.nbytes)
            seconds = timed(compute)
            self.copy(problem.c.ctypes, self.resident[id(problem.c)], problem.c.nbytes)
            return seconds

        return call

"""A process for each library, since each has threads and settings that would disturb the others."""

import multiprocessing
import statistics
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor

from cases import Case, square
from libraries import Cublas, Fortran
from problem import Memory, Problem

Loader = Callable[[], Fortran | Cublas]
SECONDS_FOR_A_CASE = 0.15

_loaded: list[tuple[Fortran | Cublas, Memory]] = []


def _load(loader: Loader, operand_bytes: int) -> bool:
    try:
        library = loader()
    except OSError:
        return False
    _loaded.append((library, Memory(operand_bytes)))
    _time(square("dgemm", 256))
    return True


def _time(case: Case) -> float:
    """The median of a series of calls. The result is checked before the series and after it."""
    library, memory = _loaded[0]
    problem = Problem(case, memory)
    first = problem.checked(library.bind(problem, transfers=True))
    if first > 1:
        return first  # warming up would change nothing
    time.sleep(0.12)  # OpenBLAS's threads, NumPy's among them, spin for so long after a call
    call = library.bind(problem, transfers=False)
    times = [call()]
    repeats = min(max(round(SECONDS_FOR_A_CASE / times[0]), 2), 24)
    times += [call() for _ in range(repeats)]
    problem.checked(library.bind(problem, transfers=True))
    return statistics.median(times)


class Worker:
    def __init__(self, loader: Loader, operand_bytes: int) -> None:
        self.process = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"))
        self.is_installed = self.process.submit(_load, loader, operand_bytes)
        self.best_rate = 0.0

    def time(self, case: Case, patience: float) -> float | None:
        """Nothing if the library is absent, or would take more than `patience` seconds."""
        if not self.is_installed.result() or case.operations > patience * (self.best_rate or 1e99):
            return None
        seconds = self.process.submit(_time, case).result()
        self.best_rate = max(self.best_rate, case.operations / seconds)
        return seconds

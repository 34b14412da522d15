"""A process for each library, since each has threads and settings that would disturb the others."""

import multiprocessing
import statistics
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor

from cases import Case, square, variants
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


def _wait_for_quiet() -> None:
    """OpenBLAS's threads, NumPy's among them, spin for a while after a call."""
    for _ in range(50):
        used = time.process_time()
        time.sleep(0.015)
        if time.process_time() - used < 0.005:
            return


def _time(case: Case) -> float:
    """The median of a series of calls. The result is checked before the series and after it."""
    library, memory = _loaded[0]
    problem = Problem(case, memory)
    problem.checked(library.bind(problem, transfers=True))
    _wait_for_quiet()
    call = library.bind(problem, transfers=False)
    times = [call()]
    repeats = 0 if times[0] > 1 else min(max(round(SECONDS_FOR_A_CASE / times[0]), 2), 24)
    times += [call() for _ in range(repeats)]
    problem.checked(library.bind(problem, transfers=True))
    _wait_for_quiet()
    return statistics.median(times)


def _slowest_variant(case: Case) -> tuple[float, str]:
    """Its time over the case's, and its flags. They take turns, since the machine drifts."""
    library, memory = _loaded[0]
    problems = [Problem(variant, memory) for variant in [case, *variants(case)]]
    calls = [library.bind(problem, transfers=True) for problem in problems]
    first = [problem.checked(call) for problem, call in zip(problems, calls, strict=True)]
    _wait_for_quiet()
    repeats = min(max(round(2 * SECONDS_FOR_A_CASE / min(first)), 3), 48)
    rounds = [[call() for call in calls] for _ in range(repeats)]
    medians = [statistics.median(times) for times in zip(*rounds, strict=True)]
    return max((medians[i] / medians[0], problems[i].case.flags) for i in range(1, len(calls)))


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

    def slowest_variant(self, case: Case) -> tuple[float, str]:
        return self.process.submit(_slowest_variant, case).result()

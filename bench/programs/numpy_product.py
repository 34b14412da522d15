"""Times NumPy's A @ B in float64, alone and under the `ferryblas run` that is on PATH."""

import argparse
import ctypes
import json
import re
import statistics
import subprocess
import sys
import time
from dataclasses import asdict, dataclass

import numpy as np
from numpy.typing import NDArray

Matrix = NDArray[np.float64]


@dataclass
class Measurement:
    milliseconds: float
    error: float
    kernels: int


def relative_error(a: Matrix, b: Matrix, c: Matrix) -> float:
    """Compares C x with A (B x), in extended precision, which no BLAS takes part in."""

    def times(matrix: Matrix, vector: NDArray[np.longdouble]) -> NDArray[np.longdouble]:
        return np.asarray(np.einsum("ij,j->i", matrix, vector))

    x = np.random.default_rng(1).uniform(1, 2, len(c)).astype(np.longdouble)
    return float(np.max(np.abs(times(c, x) / times(a, times(b, x)) - 1)))


def measure(size: int) -> Measurement:
    """The median of nine products, or of those that start within 3 s, after one to warm up."""
    process = ctypes.CDLL(None)
    has_ferryblas = hasattr(process, "ferryblas_open_device")
    if has_ferryblas and process.ferryblas_open_device(b"d") != 0:
        sys.exit(1)
    rng = np.random.default_rng(0)
    a, b = rng.random((size, size)), rng.random((size, size))
    c = a @ b
    if has_ferryblas:
        process.ferryblas_reset_counts()
    seconds: list[float] = []
    while len(seconds) < 9 and sum(seconds) < 3:
        del c  # so that the time includes making the new result, and not freeing the old one
        start = time.perf_counter()
        c = a @ b
        seconds.append(time.perf_counter() - start)
    kernels = process.ferryblas_kernel_launches() // len(seconds) if has_ferryblas else 0
    return Measurement(1e3 * statistics.median(seconds), relative_error(a, b, c), kernels)


def output_of(command: list[str]) -> str:
    """A command that fails has said why, and ends this one."""
    result = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False)
    if result.returncode != 0:
        sys.exit(f"{' '.join(command)} failed with status {result.returncode}")
    return result.stdout


def chosen_device() -> tuple[str, bool, float]:
    """Its name, whether it is a GPU, and its memory in GiB."""
    info = output_of(["ferryblas", "info"])
    row = re.search(r"^ *\* *\d+ +(.+) \((GPU|CPU), ([\d.]+) GiB", info, re.MULTILINE)
    if row is None:
        sys.exit(f"{info}\nThere is no OpenCL device to demonstrate.")
    return row[1], row[2] == "GPU", float(row[3])


def compare(size: int | None) -> None:
    name, is_gpu, memory = chosen_device()
    size = size or (1024 if not is_gpu else 8192 if memory >= 15 else 4096)
    print(f"Device: {name}")
    print(f"NumPy {np.__version__}: A @ B, float64, n = {size}, into a fresh array, device open\n")
    print(f"{'':<28}{'ms':>9}{'speed-up':>10}{'error':>10}{'kernels':>9}")

    results: list[Measurement] = []
    for label in ("NumPy alone", "ferryblas run", "ferryblas run --mode device"):
        launcher = [*label.split(), "--on-error", "throw", "--"] if results else []
        command = [*launcher, sys.executable, __file__, "--measure", "--size", str(size)]
        row = Measurement(**json.loads(output_of(command)))
        results.append(row)
        speed_up = results[0].milliseconds / row.milliseconds
        print(
            f"{label:<28}{row.milliseconds:>9.1f}{speed_up:>10.2f}{row.error:>10.1e}{row.kernels:>9}",
            flush=True,
        )
        if row.kernels > 0:
            break  # there is no need to force the device

    if not all(row.error <= size * sys.float_info.epsilon for row in results):
        sys.exit("A product is wrong.")
    if results[-1].kernels == 0:
        sys.exit("No kernel ran: NumPy's calls do not reach ferryblas.")
    if not is_gpu:
        print(
            "\nThis device is the CPU, so there is no gain to expect. `ferryblas run` leaves the"
            "\nproduct to NumPy's own BLAS, and the last row only shows that the kernels work."
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, help="n (default: one that suits the device)")
    parser.add_argument("--measure", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.size is not None and options.size < 2:
        parser.error("--size must be at least 2")
    if options.measure:
        print(json.dumps(asdict(measure(options.size))))
    else:
        compare(options.size)


if __name__ == "__main__":
    main()

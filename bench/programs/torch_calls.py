"""Checks and times PyTorch, which has MKL inside it, alone and with ferryblas preloaded."""

import argparse
import ctypes
import json
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable

import torch

Times = dict[str, float]


def microseconds(call: Callable[[], object], seconds: float = 0.25) -> float:
    """The median over batches of about a millisecond."""
    call()
    start = time.perf_counter()
    call()
    count = max(1, int(1e-3 / (time.perf_counter() - start)))
    batches: list[float] = []
    while len(batches) < 5 or sum(batches) < seconds:
        start = time.perf_counter()
        for _ in range(count):
            call()
        batches.append(time.perf_counter() - start)
    return 1e6 * statistics.median(batches) / count


def check_answers() -> None:
    for dtype in torch.complex64, torch.complex128:
        x, y = torch.tensor([1 + 1j, 2], dtype=dtype), torch.tensor([3, 4j], dtype=dtype)
        answers = torch.dot(x, y).item(), torch.vdot(x, y).item()
        if answers != (3 + 11j, 3 + 5j):
            sys.exit(f"the dots in {dtype} are {answers}")


def time_small_calls() -> Times:
    heads = torch.rand(4, 8, 256, 64)
    vector, tiny, small = torch.rand(100), torch.rand(8, 8), torch.rand(128, 128)
    square = torch.rand(512, 512)
    times = {
        "dot 100": microseconds(lambda: torch.dot(vector, vector)),
        "product 8": microseconds(lambda: tiny @ tiny),
        "product 128": microseconds(lambda: small @ small),
        "attention 4x8x256x64": microseconds(
            lambda: torch.nn.functional.scaled_dot_product_attention(heads, heads, heads)
        ),
        "product 512": microseconds(lambda: square @ square, 0.1),
    }
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    times["product 512, 1 thread"] = microseconds(lambda: square @ square, 0.1)
    torch.set_num_threads(threads)
    return times


def time_large_product(size: int) -> Times:
    process = ctypes.CDLL(None)
    has_ferryblas = hasattr(process, "ferryblas_open_device")
    if has_ferryblas and process.ferryblas_open_device(b"d") != 0:
        sys.exit(1)
    a = torch.rand(size, size, dtype=torch.float64)
    before = process.ferryblas_kernel_launches() if has_ferryblas else -1
    elapsed = microseconds(lambda: a @ a)
    if has_ferryblas and process.ferryblas_kernel_launches() == before:
        sys.exit("the large product did not reach the device")
    if not torch.allclose((a @ a).sum(1), (a * a.sum(1)).sum(1), rtol=1e-10):
        sys.exit("the large product is wrong")
    return {f"double product {size}": elapsed}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--library", help="libferryblas.so; without it, time only this process")
    parser.add_argument("--size", type=int, default=4096, help="of the large product; 0 for none")
    parser.add_argument("--rounds", type=int, default=3, help="processes of each kind")
    options = parser.parse_args()
    if options.library is None:
        check_answers()
        times = time_small_calls() | (time_large_product(options.size) if options.size else {})
        print(json.dumps(times))
        return

    def measure(preload: str, size: int) -> Times:
        command = [sys.executable, __file__, "--size", str(size)]
        env = os.environ | {"LD_PRELOAD": preload}
        times: Times = json.loads(subprocess.check_output(command, env=env))
        print("preloaded" if preload else "alone", times, file=sys.stderr)
        return times

    sizes = [options.size] + [0] * (options.rounds - 1)
    print(f"PyTorch {torch.__version__}, {torch.get_num_threads()} threads", flush=True)
    rounds = [(measure("", size), measure(options.library, size)) for size in sizes]
    print(f"{'best microseconds':24} {'alone':>11} {'ferryblas':>11} {'ratio':>7}")
    for name in rounds[0][0]:
        alone, ours = (min(r[i][name] for r in rounds if name in r[i]) for i in (0, 1))
        print(f"{name:24} {alone:11.2f} {ours:11.2f} {ours / alone:7.3f}")


if __name__ == "__main__":
    main()

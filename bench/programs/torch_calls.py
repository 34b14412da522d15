"""Checks and times PyTorch, which has MKL inside it, alone and with ferryblas preloaded."""

import argparse
import ctypes
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

import torch

Call = Callable[[], object]


def microseconds(call: Call, seconds: float = 0.1) -> float:
    """The median over batches of about a millisecond."""
    call()
    start = time.perf_counter()
    call()
    count = max(1, int(1e-3 / (time.perf_counter() - start)))
    batches: list[float] = []
    while len(batches) < 3 or sum(batches) < seconds:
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


def small_calls() -> dict[str, Call]:
    heads = torch.rand(4, 8, 256, 64)
    vector, tiny, small = torch.rand(100), torch.rand(8, 8), torch.rand(128, 128)
    square = torch.rand(512, 512)
    attention = torch.nn.functional.scaled_dot_product_attention
    return {
        "dot 100": lambda: torch.dot(vector, vector),
        "product 8": lambda: tiny @ tiny,
        "product 128": lambda: small @ small,
        "attention 4x8x256x64": lambda: attention(heads, heads, heads),
        "product 512": lambda: square @ square,
        "product 512, 1 thread": lambda: square @ square,
    }


def time_large_product(size: int) -> float:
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
    return elapsed


def serve(size: int) -> None:
    """Times the call that each line of input names."""
    check_answers()
    calls, threads = small_calls(), torch.get_num_threads()
    for name in map(str.strip, sys.stdin):
        torch.set_num_threads(1 if name.endswith("1 thread") else threads)
        print(microseconds(calls[name]) if name in calls else time_large_product(size), flush=True)


def ask(worker: subprocess.Popen[str], name: str) -> float:
    time.sleep(0.03)  # for the other worker's threads to fall asleep
    assert worker.stdin and worker.stdout
    print(name, file=worker.stdin, flush=True)
    return float(worker.stdout.readline() or sys.exit(f"{name} failed"))


def compare(options: argparse.Namespace) -> None:
    """The two processes take turns, so that the machine's drift meets both alike."""
    command = [sys.executable, __file__, *sys.argv[1:], "--serve"]
    workers = [
        subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            env=os.environ | {"LD_PRELOAD": preload, "KMP_BLOCKTIME": "2"},
        )
        for preload in ("", str(options.library.resolve()))
    ]
    print(f"PyTorch {torch.__version__}, {torch.get_num_threads()} threads")
    print(f"{'microseconds, best turn':24} {'alone':>11} {'ferryblas':>11} {'ratio':>7}")
    rounds = dict.fromkeys(small_calls(), options.rounds) | {f"double product {options.size}": 1}
    for name, count in rounds.items():
        turns = [[ask(worker, name) for worker in workers] for _ in range(count)]
        alone, ours = map(min, zip(*turns, strict=True))
        print(f"{name:24} {alone:11.2f} {ours:11.2f} {ours / alone:7.3f}", flush=True)
    for worker in workers:
        worker.communicate()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--library", type=Path, required=True, help="libferryblas.so")
    parser.add_argument("--size", type=int, default=4096, help="of the large product")
    parser.add_argument("--rounds", type=int, default=8, help="turns at each small call")
    parser.add_argument("--serve", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if min(options.size, options.rounds) < 1:
        parser.error("--size and --rounds must be at least 1")
    if not options.library.is_file():
        parser.error(f"there is no {options.library}")
    serve(options.size) if options.serve else compare(options)


if __name__ == "__main__":
    main()

"""Times level 3 from host arrays to a host result, beside the peers that are installed."""

import argparse
import json
import os
import subprocess
from functools import partial
from pathlib import Path
from typing import Any

import cases
import libraries
import report
from worker import Loader, Worker


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path("build"), help="the build folder")
    parser.add_argument("--out", type=Path, default=Path("build/results"), help="for the results")
    parser.add_argument(
        "--largest",
        type=int,
        choices=[1 << power for power in range(9, 16)],
        help="the largest order; by default one that suits the machine",
    )
    parser.add_argument(
        "--dgemm", type=int, nargs="+", metavar="ORDER", help="time only these square products"
    )
    parser.add_argument(
        "--variants",
        action="store_true",
        help="also time the other transposes, sides and triangles",
    )
    parser.add_argument(
        "--huge-pages",
        action="store_true",
        help="ask for huge pages, as NumPy does and malloc does not",
    )
    parser.add_argument(
        "--patience",
        type=float,
        default=4,
        help="leave OpenBLAS out where it would need more seconds than this for one call",
    )
    options = parser.parse_args()
    if min(options.dgemm or [1]) < 1:
        parser.error("an order must be at least 1")
    return options


def suitable_order(multiply_rate: float) -> int:
    """A product of under half a second, with room for six processes' operands."""
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    order = 16384
    while order > 512 and (2 * order**3 > multiply_rate / 2 or 200 * order**2 > memory):
        order //= 2
    return order


def measure_rates(build: Path) -> dict[str, Any]:
    return dict(json.loads(subprocess.check_output([build / "bin/bench_parts", "rates"])))


def set_floor(row: report.Row, rates: dict[str, Any]) -> None:
    up, down = row.case.traffic
    row.seconds["Floor"] = max(
        up / rates["upload"],
        down / rates["download"],
        (up + down) / rates["copy"],
        row.seconds.get("cuBLAS, resident", 0),
    )


def main() -> None:
    options = parse_arguments()
    os.environ["NUMPY_MADVISE_HUGEPAGE"] = str(int(options.huge_pages))
    options.out.mkdir(parents=True, exist_ok=True)
    rates = measure_rates(options.build)
    largest = options.largest or suitable_order(rates["multiply"])
    sweep, assorted = cases.sweep(largest), cases.assorted(largest)
    if options.dgemm:
        sweep, assorted = [cases.square("dgemm", order) for order in options.dgemm], []

    library = str((options.build / "lib/libferryblas.so").resolve())
    loaders: list[tuple[str, Loader]] = [
        ("ferryblas", partial(libraries.ferryblas, library)),
        ("OpenBLAS", libraries.openblas),
        *(("NVBLAS", partial(libraries.nvblas, tile, options.out)) for tile in (2048, 4096, 8192)),
        ("cuBLAS, resident", libraries.Cublas),
    ]
    operand_bytes = max(case.largest_operand_bytes for case in sweep + assorted)
    peers = [(name, Worker(loader, operand_bytes)) for name, loader in loaders[1:]]
    for _, worker in peers:
        worker.is_installed.result()
    ours = Worker(loaders[0][1], operand_bytes)  # last, so that it measures a quiet machine

    print(report.HEADER, flush=True)
    rows = []
    for case in sweep + assorted:
        row = report.Row(case, {})
        for name, worker in [("ferryblas", ours), *peers]:
            seconds = worker.time(case, options.patience if name == "OpenBLAS" else float("inf"))
            if seconds:
                row.seconds[name] = min(seconds, row.seconds.get(name, seconds))
        if options.variants and case.n >= largest // 32:
            row.slowest_variant = ours.slowest_variant(case)
        rows.append(row)
        set_floor(row, rates)
        print(report.line(row), flush=True)

    # A shared machine's memory has slow moments, and a floor should not come from one.
    rates = {name: max(rate, rates[name]) for name, rate in measure_rates(options.build).items()}
    for row in rows:
        set_floor(row, rates)
    title = f"{rates['device']}, {len(os.sched_getaffinity(0))} cores"
    heading = (
        f"{title}. Link {rates['upload'] / 1e9:.0f} GB/s up and {rates['download'] / 1e9:.0f} down,"
        f" host copy {rates['copy'] / 1e9:.0f} GB/s. Median milliseconds.\n"
    )
    print(f"\n{heading}")
    lines = [heading, report.HEADER, *map(report.line, rows)]
    (options.out / "level3.md").write_text("\n".join(lines) + "\n")
    report.plot_sweep(rows[: len(sweep)], title, options.out / "dgemm.png")
    report.plot_gains(rows, title, options.out / "gains.png")
    print(f"The table and plots are in {options.out}")


if __name__ == "__main__":
    main()

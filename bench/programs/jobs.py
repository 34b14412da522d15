"""Times whole programs alone and under `ferryblas run`, the opening of the GPU included.

Each run is a process of its own, and its answer is checked against the run alone. The jobs, in
job_list.py, need NumPy, SciPy, scikit-learn and PyTorch."""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import job_list
import numpy as np

Record = dict[str, Any]

TOLERANCE = 1e-6
CACHE_VARIABLES = ["XDG_CACHE_HOME", "CUDA_CACHE_PATH", "POCL_CACHE_DIR"]


def run_once(name: str, launcher: list[str], options: argparse.Namespace) -> Record:
    command = [*launcher, sys.executable, job_list.__file__, name, str(options.scale)]
    with tempfile.TemporaryDirectory() as cache:
        emptied = dict.fromkeys(CACHE_VARIABLES if launcher and options.empty_cache else [], cache)
        start = time.perf_counter()
        output = subprocess.check_output(command, env=os.environ | emptied)
        return dict(json.loads(output), process=time.perf_counter() - start)


def difference(answer: list[list[float]], expected: list[list[float]]) -> float:
    """The worst of the arrays, each relative to its largest element. NaN if one is."""
    pairs = zip(map(np.array, answer), map(np.array, expected), strict=True)
    return float(np.max([np.abs(x - y).max() / np.abs(y).max() for x, y in pairs]))


def run_job(name: str, earlier: Record, options: argparse.Namespace) -> Record:
    record = {key: earlier[key] for key in ("alone", "answer") if key in earlier}
    if not record:
        runs = [run_once(name, [], options) for _ in range(options.repeats_alone)]
        record = {"alone": [run["seconds"] for run in runs], "answer": runs[0]["answer"]}
    launcher = [str(options.launcher), "run", *(["--log", "summary"] if options.log else []), "--"]
    if options.warm_up:
        run_once(name, launcher, options)
    runs = [run_once(name, launcher, options) for _ in range(options.repeats)]
    return record | {
        "ferryblas": [run["seconds"] for run in runs],
        "error": float(np.max([difference(run["answer"], record["answer"]) for run in runs])),
        "device": max(run["device"] for run in runs),
    }


def gain(record: Record) -> float:
    return float(statistics.median(record["alone"]) / statistics.median(record["ferryblas"]))


def mean_gain(records: dict[str, Record]) -> float:
    return statistics.geometric_mean(map(gain, records.values()))


def row(name: str, record: Record) -> str:
    alone, ours = (statistics.median(record[key]) for key in ("alone", "ferryblas"))
    figures = f"{alone:8.2f}{ours:11.2f}{gain(record):7.2f}{record['error']:10.1e}"
    verdict = "" if record["error"] <= TOLERANCE else " WRONG"
    return f"{name:<20}{figures}{verdict}  {record['device'] or '-'}"


def compare(options: argparse.Namespace) -> bool:
    """Whether every job ran and was right. The file is written after each."""
    earlier: Record = {"scale": options.scale, "jobs": {}}
    if options.alone_from:
        earlier = json.loads(options.alone_from.read_text())
    if earlier["scale"] != options.scale:
        sys.exit(f"{options.alone_from} was measured at the scale {earlier['scale']}")
    records: dict[str, Record] = {}
    results = {"scale": options.scale, "empty_cache": options.empty_cache, "jobs": records}
    cache = "empty" if options.empty_cache else "as it is"
    print(f"NumPy {np.__version__}, {os.cpu_count()} cores, the cache {cache}; median seconds")
    print(f"{'job':<20}{'alone':>8}{'ferryblas':>11}{'gain':>7}{'error':>10}  opened", flush=True)
    for name in options.jobs:
        try:
            records[name] = run_job(name, earlier["jobs"].get(name, {}), options)
            print(row(name, records[name]), flush=True)
        except subprocess.CalledProcessError as failure:
            print(f"{name:<20}FAILED with status {failure.returncode}", flush=True)
        if options.json:
            options.json.write_text(json.dumps(results))
    if records:
        print(f"Geometric mean of {len(records)} gains: {mean_gain(records):.2f}")
    return all(name in records and records[name]["error"] <= TOLERANCE for name in options.jobs)


def plot(results: Path, picture: Path) -> None:
    from matplotlib.figure import Figure

    records = json.loads(results.read_text())["jobs"]
    names = sorted(records, key=lambda name: gain(records[name]))
    figure = Figure(figsize=(8, 1.2 + 0.27 * len(names)), layout="constrained")
    axes = figure.subplots()
    gains = [gain(records[name]) for name in names]
    bars = axes.barh([name.replace("_", " ") for name in names], gains, color="#d55e00")
    axes.bar_label(bars, fmt="%.1f", padding=3)
    axes.axvline(1, color="#777777", linewidth=1)
    axes.margins(x=0.06, y=0.01)
    axes.spines[["top", "right"]].set_visible(False)
    axes.set_xlabel("Times faster under ferryblas run, opening the GPU included")
    device = max(record["device"] for record in records.values()) or "no device"
    axes.set_title(f"Whole programs on {device}: geometric mean {mean_gain(records):.1f}")
    figure.savefig(picture, dpi=110)


def main() -> None:
    built = Path(__file__).resolve().parents[2] / "build/bin/ferryblas"
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--jobs", nargs="+", choices=job_list.JOBS, default=list(job_list.JOBS))
    add("--launcher", type=Path, default=built, help="the ferryblas command")
    add("--repeats", type=int, default=3, help="runs under ferryblas (default: 3)")
    add("--repeats-alone", type=int, help="(default: as many)")
    add("--scale", type=float, default=1.0, help="of the extents, such as 0.02 for a quick try")
    add("--log", action="store_true", help="show each run's summary, which slows small calls")
    add("--json", type=Path, metavar="FILE", help="write the times and the answers there")
    add("--alone-from", type=Path, metavar="FILE", help="take the runs alone from such a file")
    add("--plot", type=Path, nargs=2, metavar=("FILE", "PICTURE"), help="only draw such a file")
    cache = parser.add_mutually_exclusive_group()
    cache.add_argument("--empty-cache", action="store_true", help="no kernels or rates are kept")
    cache.add_argument("--warm-up", action="store_true", help="one more run first, not counted")
    options = parser.parse_args()
    if options.repeats_alone is None:
        options.repeats_alone = options.repeats
    if not (options.repeats > 0 and options.repeats_alone > 0 and options.scale > 0):
        parser.error("the repeats and the scale must be positive")
    for file in [options.plot[0]] if options.plot else [options.launcher, options.alone_from]:
        if file is not None and not file.is_file():
            parser.error(f"there is no {file}")
    if options.plot:
        return plot(*options.plot)
    options.launcher = options.launcher.absolute()
    sys.exit(0 if compare(options) else 1)


if __name__ == "__main__":
    main()

"""Times whole programs alone and under `ferryblas run`, with any wait for the GPU to open.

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
from math import nan
from pathlib import Path
from typing import Any

import job_list
import numpy as np

Record = dict[str, Any]

TOLERANCE = 1e-6
CACHE_VARIABLES = ["XDG_CACHE_HOME", "CUDA_CACHE_PATH", "POCL_CACHE_DIR"]

# The states in which a job can meet ferryblas. In both, the whole opening is timed.
STATES = {
    "empty": "no kernels or rates are kept",
    "cached": "the kernels are on disk",
}


def run_once(name: str, state: str, options: argparse.Namespace) -> Record:
    launcher = [options.launcher, "run", *(["--log", "summary"] if options.log else []), "--"]
    command = [sys.executable, job_list.__file__, name, str(options.scale)]
    with tempfile.TemporaryDirectory() as cache:
        variables = dict.fromkeys(CACHE_VARIABLES if state == "empty" else [], cache)
        start = time.perf_counter()
        output = subprocess.check_output(
            command if state == "alone" else launcher + command, env=os.environ | variables
        )
        return dict(json.loads(output), process=time.perf_counter() - start)


def difference(answer: list[list[float]], expected: list[list[float]]) -> float:
    """The worst of the arrays, each relative to its largest element. NaN if one is."""
    pairs = zip(map(np.array, answer), map(np.array, expected), strict=True)
    return float(np.max([np.abs(x - y).max() / np.abs(y).max() for x, y in pairs]))


def run_job(name: str, options: argparse.Namespace) -> Record:
    """The states take turns, since the machine drifts."""
    runs: dict[str, list[Record]] = {}
    for _ in range(options.repeats):
        for state in ["alone", "cached", *["empty"] * options.empty_cache]:
            runs.setdefault(state, []).append(run_once(name, state, options))
    everything = [run for some in runs.values() for run in some]
    expected = runs["alone"][0]["answer"]
    return {
        "seconds": {state: [run["seconds"] for run in some] for state, some in runs.items()},
        "process": {state: [run["process"] for run in some] for state, some in runs.items()},
        "error": float(np.max([difference(run["answer"], expected) for run in everything])),
        "device": max(run["device"] or "" for run in everything),
    }


def gain(record: Record, state: str = "cached", span: str = "seconds") -> float:
    times = record[span]
    return float(statistics.median(times["alone"]) / statistics.median(times.get(state, [nan])))


def gains(record: Record) -> list[float]:
    return [*(gain(record, state) for state in STATES), gain(record, span="process")]


def row(name: str, record: Record) -> str:
    times = [statistics.median(record["seconds"][state]) for state in ("alone", "cached")]
    figures = "".join(f"{figure:8.2f}" for figure in times + gains(record))
    verdict = "" if record["error"] <= TOLERANCE else " WRONG"
    return f"{name:<20}{figures}{record['error']:10.1e}{verdict}  {record['device'] or '-'}"


def compare(options: argparse.Namespace) -> bool:
    """Whether every job ran and was right. The file is written after each."""
    print(f"NumPy {np.__version__}, {os.cpu_count()} cores. Median seconds, then times faster when")
    for state, meaning in STATES.items():
        print(f"  {state}: {meaning}")
    print("  process: the same, from its start to its exit")
    columns = "".join(f"{title:>8}" for title in ["alone", "with us", *STATES, "process"])
    print(f"{'job':<20}{columns}{'error':>10}  opened", flush=True)
    records: dict[str, Record] = {}
    for name in options.jobs:
        try:
            records[name] = run_job(name, options)
            print(row(name, records[name]), flush=True)
        except subprocess.CalledProcessError as failure:
            print(f"{name:<20}FAILED with status {failure.returncode}", flush=True)
        if options.json:
            options.json.write_text(json.dumps({"scale": options.scale, "jobs": records}))
    if records:
        means = np.exp(np.log([gains(record) for record in records.values()]).mean(axis=0))
        print(f"{'geometric mean':<36}" + "".join(f"{mean:8.2f}" for mean in means))
    return all(name in records and records[name]["error"] <= TOLERANCE for name in options.jobs)


def plot(results: Path, picture: Path) -> None:
    from matplotlib.figure import Figure

    records = json.loads(results.read_text())["jobs"]
    names = sorted(records, key=lambda name: gain(records[name]))
    figure = Figure(figsize=(8, 1.2 + 0.27 * len(names)), layout="constrained")
    axes = figure.subplots()
    labels = [name.replace("_", " ") for name in names]
    bars = [gain(records[name]) for name in names]
    axes.barh(labels, bars, color="#d55e00")
    for label, bar in zip(labels, bars, strict=True):
        axes.annotate(f" {bar:.1f}", (0, label), va="center", color="white")
    axes.axvline(1, color="#777777", linewidth=1)
    axes.margins(x=0.06, y=0.01)
    axes.spines[["top", "right"]].set_visible(False)
    axes.set_xlabel("Times faster under ferryblas run, after the imports and the making of data")
    device = max(record["device"] for record in records.values()) or "no device"
    axes.set_title(f"Programs on {device}: geometric mean {statistics.geometric_mean(bars):.1f}")
    figure.savefig(picture, dpi=110)


def main() -> None:
    built = Path(__file__).resolve().parents[2] / "build/bin/ferryblas"
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--jobs", nargs="+", choices=job_list.JOBS, default=list(job_list.JOBS))
    add("--launcher", type=Path, default=built, help="the ferryblas command")
    add("--repeats", type=int, default=3, help="runs in each state (default: 3)")
    add("--empty-cache", action="store_true", help="also time runs that find no cache")
    add("--scale", type=float, default=1.0, help="of the extents, such as 0.02 for a quick try")
    add("--log", action="store_true", help="show each run's summary, which slows small calls")
    add("--json", type=Path, metavar="FILE", help="write the times there")
    add("--plot", type=Path, nargs=2, metavar=("FILE", "PICTURE"), help="only draw such a file")
    options = parser.parse_args()
    if not (options.repeats > 0 and options.scale > 0):
        parser.error("the repeats and the scale must be positive")
    if not (needed := options.plot[0] if options.plot else options.launcher).is_file():
        parser.error(f"there is no {needed}")
    if options.plot:
        return plot(*options.plot)
    options.launcher = options.launcher.absolute()
    with tempfile.TemporaryDirectory() as cache:
        os.environ["XDG_CACHE_HOME"] = cache
        check = [options.launcher, "check", "--types", "d"]
        subprocess.run(check, check=True, stdout=subprocess.DEVNULL)
        sys.exit(0 if compare(options) else 1)


if __name__ == "__main__":
    main()

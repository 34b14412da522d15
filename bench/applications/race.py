"""Times real applications from start to exit, alone and under `ferryblas run`.

Each answer is checked against the run alone. scripts/applications installs what they need."""

import argparse
import math
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass, field
from pathlib import Path

import silicon

HERE = Path(__file__).resolve().parent
BUILD = HERE.parents[1] / "build"
TOLERANCE = 1e-7
ANSWER = re.compile(r"(?:answer|total energy) *= *(\S+)")
SUMMARY = re.compile(r"the run took ([\d.]+) s, of which ([\d.]+) s was outside")


@dataclass
class Application:
    command: list[object]
    given: str = ""  # on its standard input
    starter: list[object] = field(default_factory=list)  # goes before the launcher
    variables: dict[str, str] = field(default_factory=dict)


@dataclass
class Run:
    seconds: float
    answer: float
    log: str


def applications(is_small: bool) -> dict[str, Application]:
    def python(script: str, whole: str, small: str) -> Application:
        return Application([sys.executable, HERE / script, *(small if is_small else whole).split()])

    ranks = ["mpirun", "--allow-run-as-root", "--use-hwthread-cpus", "--bind-to", "none"]
    locally = ["--mca", "pml", "ob1", "--mca", "btl", "self,vader"]
    return {
        "cholmod": Application(["laplacian", 20 if is_small else 88, 2]),
        "pyscf_fitted": python("water.py", "fitted 12 cc-pvtz", "fitted 2 cc-pvdz"),
        "pyscf_ccsd": python("water.py", "ccsd 3 cc-pvtz", "ccsd 1 cc-pvdz"),
        "tenpy_dense": python("dmrg.py", "5 384 None", "2 32 None"),
        "tenpy_blocked": python("dmrg.py", "5 600 Sz", "2 32 Sz"),
        "espresso": Application(
            ["pw.x"],
            silicon.crystal(cells=1 if is_small else 3, steps=3),
            [*ranks, *locally, "--mca", "oob_tcp_if_include", "lo"],
            {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"},
        ),
    }


def environment(folder: Path) -> dict[str, str]:
    """The host BLAS's idle threads sleep in every run, as the launcher has them do."""
    paths = {"PATH": "bin", "LD_LIBRARY_PATH": "lib", "PYTHONPATH": "site"}
    return os.environ | {
        **{
            name: os.pathsep.join(filter(None, [str(folder / part), os.environ.get(name)]))
            for name, part in paths.items()
        },
        "ESPRESSO_PSEUDO": str(folder),
        "OPENBLAS_THREAD_TIMEOUT": "22",
    }


def run(application: Application, launcher: list[object], folder: Path) -> Run:
    with tempfile.TemporaryDirectory() as scratch:
        start = time.perf_counter()
        result = subprocess.run(
            list(map(str, [*application.starter, *launcher, *application.command])),
            input=application.given,
            env=environment(folder) | application.variables,
            cwd=scratch,
            capture_output=True,
            text=True,
            check=False,
        )
        seconds = time.perf_counter() - start
    answers = ANSWER.findall(result.stdout)
    if result.returncode != 0 or not answers:
        sys.exit(f"{result.args} failed:\n{result.stdout[-2000:]}{result.stderr[-2000:]}")
    return Run(seconds, float(answers[-1]), result.stderr)


def most_to_gain(on_host: Run) -> float:
    """If our routines took no time. Each rank has a summary of its own."""
    spans = [(float(whole), float(outside)) for whole, outside in SUMMARY.findall(on_host.log)]
    inside = statistics.mean(whole - outside for whole, outside in spans)
    return on_host.seconds / (on_host.seconds - inside)


def compare(name: str, application: Application, options: argparse.Namespace) -> float:
    """Prints a row, and returns the gain. The two ways take turns, since a machine drifts."""

    def under(*settings: str) -> Run:
        return run(application, [options.launcher, "run", *settings, "--"], options.folder)

    alone, with_us = [], []
    for _ in range(options.repeats):
        alone.append(run(application, [], options.folder))
        with_us.append(under(*["--log", "summary"] * options.log))
    on_host = [under("--mode", "host", "--log", "summary")] if options.limit else []
    for each in with_us + on_host:
        if not math.isclose(each.answer, alone[0].answer, rel_tol=TOLERANCE):
            sys.exit(f"{name} is WRONG: {each.answer}, and alone {alone[0].answer}")
    times = [sorted(each.seconds for each in runs) for runs in (alone, with_us)]
    before, after = map(statistics.median, times)
    figures = [before, after, before / after, *map(most_to_gain, on_host)]
    ranges = "".join(f"{each[0]:9.1f} to {each[-1]:4.1f}" for each in times)
    print(f"{name:<16}" + "".join(f"{figure:9.2f}" for figure in figures) + ranges, flush=True)
    if options.log:
        print(with_us[-1].log, end="", file=sys.stderr)
    return before / after


def main() -> None:
    names = list(applications(is_small=True))
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--only", nargs="+", choices=names, default=names)
    add("--folder", type=Path, default=BUILD / "applications", help="what the script installed")
    add("--launcher", type=Path, default=BUILD / "bin/ferryblas", help="the ferryblas command")
    add("--repeats", type=int, default=3, help="runs each way (default: 3)")
    add("--limit", action="store_true", help="one more run finds the most that could be gained")
    add("--small", action="store_true", help="inputs of a few seconds, for a quick try")
    add("--log", action="store_true", help="show the summaries, which slow small calls")
    options = parser.parse_args()
    if options.repeats < 1:
        parser.error("the repeats must be positive")
    for needed in options.folder, options.launcher:
        if not needed.exists():
            parser.error(f"there is no {needed}")
    options.folder, options.launcher = options.folder.resolve(), options.launcher.absolute()

    if not options.small:
        check = [options.launcher, "check", "--types", "dz"]  # which leaves the kernels on disk
        print(subprocess.check_output(check, text=True).split("\n\n")[0])
    titles = ["alone, s", "with us", "gain", *["at most"] * options.limit]
    heading = f"{os.cpu_count():<3}cores".ljust(16) + "".join(f"{title:>9}" for title in titles)
    print(f"{heading}{'range, alone':>17}{'with us':>17}")
    chosen = applications(options.small)
    gains = [compare(name, chosen[name], options) for name in options.only]
    print(f"{'geometric mean':<34}{statistics.geometric_mean(gains):9.2f}")


if __name__ == "__main__":
    main()

#!/usr/bin/python3
"""Runs Netlib's LAPACK testers, as Debian's liblapack-test has them, with our routines on the
device. All else that they call is Netlib's reference, so that nothing of ours judges itself."""

import argparse
import dataclasses
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from family import families, stem_for

sys.path.append(str(Path(__file__).resolve().parents[1] / "support"))  # for the families' files

SYSTEM = Path("/usr/lib") / sysconfig.get_config_var("MULTIARCH")
SUITES = {
    name: dataclasses.replace(suite, routines=suite.routines or " ".join(family.routines))
    for family in families().values()
    for name, suite in family.suites.items()
}


def faults_in(report, summary, suite, letter):
    """The testers exit with 0 whatever they find, so the verdicts are read from what they print."""
    faults = re.findall(r"^.*(?:fail|\*\*\*|not tested|illegal).*$", report, re.I | re.M)
    if len(re.findall(r"passed the threshold", report)) < suite.verdicts:
        faults.append("Not all tests passed the threshold")
    exits_pass = "passed the tests of the error exits" in report or not suite.has_error_exits
    if not exits_pass or "End of tests" not in report:
        faults.append("The error exits did not pass, or the tester did not finish")
    for names in suite.routines.split():
        routine = letter + stem_for(letter, names)
        if not re.search(rf"^ *{routine} +device ", summary, re.M):
            faults.append(f"{routine} did not reach the device")
    if not re.search(r" [1-9]\d* kernel launches", summary):
        faults.append("No kernel was launched")
    return faults + re.findall(r"^ +\w+ +host .*$", summary, re.M)


def run(name, letter, options):
    suite, start = SUITES[name], time.monotonic()
    blas = options.blas or next(
        filter(Path.exists, [options.testers / "libblas.so.3", SYSTEM / "blas/libblas.so.3"])
    )
    folders = [options.testers, blas.parent, *filter(None, [os.environ.get("LD_LIBRARY_PATH")])]
    env = {
        "LD_PRELOAD": f"{blas} {options.library}",  # in this order, the BLAS is not ours
        "LD_LIBRARY_PATH": ":".join(map(str, folders)),
        "FERRYBLAS_MODE": "device",
        "FERRYBLAS_HOST_BLAS": "" if suite.needs_host else "none",
        "FERRYBLAS_ON_ERROR": "throw",
        "FERRYBLAS_LOG": "summary",
        "OPENBLAS_NUM_THREADS": "1",
    }
    if isinstance(suite.write_input, str):
        text = (options.testers / (letter + suite.write_input)).read_text()
    else:
        text = suite.write_input(letter, options.sizes or list(suite.sizes))
    result = subprocess.run(
        [options.testers / (suite.program + letter)],
        input=text,
        env=os.environ | env,
        capture_output=True,
        text=True,
        errors="replace",
    )
    faults = faults_in(result.stdout, result.stderr, suite, letter)
    if faults or result.returncode != 0:
        details = [*faults[:20], result.stdout[-3000:], result.stderr[-2000:]]
        print(
            "\n".join([f"{letter} {name} FAILED, with status {result.returncode}", *details]),
            flush=True,
        )
        return False
    tests = sum(map(int, re.findall(r"\( *(\d+) tests run\)", result.stdout)))
    device = re.search(r"device: (.* launches)", result.stderr)[1]
    print(
        f"{letter} {name}: {tests} tests passed in {time.monotonic() - start:.0f} s on {device}",
        flush=True,
    )
    return True


def gather(testers, folder):
    folder.mkdir(parents=True, exist_ok=True)
    programs = [*testers.glob("xlintst?"), *testers.glob("xeigtst?")]
    env = os.environ | {"LD_LIBRARY_PATH": f"{testers}:{SYSTEM / 'blas'}"}
    needs = subprocess.run(["ldd", *programs], env=env, capture_output=True, text=True, check=True)
    libraries = re.findall(
        r"=> (\S*/lib(?:tmglib|lapack|blas|gfortran|quadmath)\.\S*)", needs.stdout
    )
    for file in {*programs, *libraries, *testers.glob("*.in")}:
        shutil.copy(file, folder)


def main():
    def existing(text):
        if not Path(text).exists():
            raise argparse.ArgumentTypeError(f"there is no {text}")
        return Path(text).absolute()

    built = Path(__file__).resolve().parents[2] / "build/lib/libferryblas.so"
    parser = argparse.ArgumentParser(description=__doc__)
    chosen = parser.add_mutually_exclusive_group()
    chosen.add_argument("--families", nargs="+", choices=families(), default=list(families()))
    chosen.add_argument("--suites", nargs="+", choices=SUITES)
    parser.add_argument("--types", nargs="+", choices=list("sdcz"))
    parser.add_argument("--sizes", nargs="+", type=int, help="at most 132 in Debian's build")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument("--library", type=existing, default=built, help="libferryblas.so")
    parser.add_argument("--testers", type=existing, default=SYSTEM / "lapack", help="their folder")
    parser.add_argument("--blas", type=existing, help="a faster libblas.so.3, which has no LAPACK")
    parser.add_argument(
        "--gather",
        type=Path,
        metavar="FOLDER",
        help="only copy the testers and their libraries there, for --testers on another machine",
    )
    options = parser.parse_args()
    if not (options.testers / "xlintstd").exists():
        parser.error(f"{options.testers} has no xlintstd; install liblapack-test, or use --testers")
    if options.gather:
        return gather(options.testers, options.gather)
    suites = options.suites or [
        name for each in options.families for name in families()[each].suites
    ]
    with ThreadPoolExecutor(max(options.jobs, 1)) as pool:
        runs = [
            pool.submit(run, name, letter, options)
            for name in suites
            for letter in options.types or ("zcds" if options.sizes else SUITES[name].types)
        ]
    return 0 if all(each.result() for each in runs) else 1


if __name__ == "__main__":
    sys.exit(main())

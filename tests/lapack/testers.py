#!/usr/bin/env python3
"""Runs Netlib's LAPACK testers, as Debian's liblapack-test has them, with our routines on the
device. All else that they call is Netlib's reference, so that nothing of ours judges itself."""

import argparse
import itertools
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

SYSTEM = Path("/usr/lib") / sysconfig.get_config_var("MULTIARCH")


@dataclass
class Suite:
    program: str  # without the letter of its type
    write_input: Callable[[str, list[int]], str]  # for a type's letter, and the sizes
    routines: str  # that must reach the device; "orgqr/ungqr" for a real and a complex name
    verdicts: int  # how many times it must say that all tests passed the threshold
    sizes: tuple[int, ...] = (0, 1, 2, 5, 20)
    has_error_exits: bool = True


def linear_input(path):
    """For one path of xlintst, with all its types of matrix. The block size is not ours to obey."""

    def write(letter, sizes):
        extents = [len(sizes), " ".join(map(str, sizes))]
        right_hand_sides, blocks, ranks, threshold = [2, "1 15"], [1, 20, 1], [1, 50], 30.0
        tests = ["T", "T", "T"]  # routines, drivers and error exits
        lines = [path, *extents, *extents, *right_hand_sides, *blocks, *ranks, threshold, *tests]
        return "".join(
            f"{line}\n" for line in [*lines, f"{letter.upper()}{path} {TYPES_OF_MATRIX[path]}"]
        )

    return write


def svd_input(letter, sizes):
    """As svd.in, with one block size. A size is square, and tall and wide with the one before."""
    pairs = [(size, size) for size in sizes] + list(itertools.pairwise(sizes))
    shapes = sorted({*pairs, *(pair[::-1] for pair in pairs)})
    extents = [len(shapes), *(" ".join(map(str, each)) for each in zip(*shapes, strict=True))]
    blocks, right_hand_sides, threshold, seed = [1, 20, 2, 1], 2, 50.0, 1
    tests = ["F", "T", "T"]  # of the routines, none is ours
    lines = ["SVD", *extents, *blocks, right_hand_sides, threshold, *tests, seed, "SVD 16"]
    return "".join(f"{line}\n" for line in lines)


def eigenvalue_input(path, threshold, tests):
    """As sep.in and dsg.in, with one block size. `tests` says whether to try the routines, the
    drivers and the error exits."""

    def write(letter, sizes):
        name = path.format(letter.upper())
        blocks, seed = [1, 3, 2, 0], 1
        lines = [name, len(sizes), " ".join(map(str, sizes)), *blocks, threshold, *tests, seed]
        return "".join(f"{line}\n" for line in [*lines, f"{name} 21"])

    return write


TYPES_OF_MATRIX = {"GE": 11, "PO": 9, "TR": 18, "QR": 8, "LS": 6}

SUITES = {
    "GE": Suite("xlintst", linear_input("GE"), "getrf getrs gesv getri gecon", verdicts=2),
    "PO": Suite("xlintst", linear_input("PO"), "potrf potrs posv potri pocon", verdicts=2),
    "TR": Suite("xlintst", linear_input("TR"), "trtrs trtri trcon", verdicts=1),
    "QR": Suite("xlintst", linear_input("QR"), "geqrf orgqr/ungqr ormqr/unmqr", verdicts=1),
    "LS": Suite("xlintst", linear_input("LS"), "gels gelsd", verdicts=1, sizes=(0, 1, 9)),
    "SVD": Suite("xeigtst", svd_input, "gesvd gesdd", verdicts=1, sizes=(0, 2, 7)),
    # SEP's routines call none of ours, and Netlib's zstemr fails them at some sizes.
    "SEP": Suite(
        "xeigtst",
        eigenvalue_input("SEP", 50.0, "FTT"),
        "syev/heev syevd/heevd syevr/heevr",
        verdicts=1,
        sizes=(0, 1, 2, 3, 10),
    ),
    "SG": Suite(
        "xeigtst",
        eigenvalue_input("{}SG", 20.0, "TTT"),
        "sygvd/hegvd",
        verdicts=1,
        sizes=(0, 1, 3, 10),
        has_error_exits=False,
    ),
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
        routine = letter + names.split("/")[-1 if letter in "cz" else 0]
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
        "FERRYBLAS_HOST_BLAS": "none",
        "FERRYBLAS_ON_ERROR": "throw",
        "FERRYBLAS_LOG": "summary",
        "OPENBLAS_NUM_THREADS": "1",
    }
    result = subprocess.run(
        [options.testers / (suite.program + letter)],
        input=suite.write_input(letter, options.sizes or list(suite.sizes)),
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
    parser.add_argument("--suites", nargs="+", choices=SUITES, default=list(SUITES))
    parser.add_argument("--types", nargs="+", choices=list("sdcz"), default=list("zcds"))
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
    with ThreadPoolExecutor(max(options.jobs, 1)) as pool:
        runs = [
            pool.submit(run, name, letter, options)
            for name in options.suites
            for letter in options.types
        ]
    return 0 if all(each.result() for each in runs) else 1


if __name__ == "__main__":
    sys.exit(main())

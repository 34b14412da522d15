#!/usr/bin/env python3
"""Times any routine of the families' tables from host arrays to a host result, in each mode.

The arguments are those of the routine's check, with the work arrays that the host asks for.
bench_lapack races the main routines against cuSOLVER, and checks their results."""

import argparse
import ctypes
import importlib
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

TESTS = Path(__file__).resolve().parents[2] / "tests"
sys.path += [str(TESTS / "lapack"), str(TESTS / "support")]
binding: Any = importlib.import_module("binding")
family: Any = importlib.import_module("family")


def draw(letter: str, names: str, order: int, flags: str) -> list[Any]:
    """Where a check has a choice, it gets the first of `flags` on offer, or else its first."""

    def pick(choices: Sequence[object]) -> object:
        return next((flag for flag in flags if flag in list(choices)), choices[0])

    lapack = binding.Lapack(letter)
    lapack.pick = pick
    stem = family.stem_for(letter, names)
    with binding.changed("mode", "host"):
        arguments = family.drawn_arguments(family.routines()[names], lapack, stem, order)
    lengths = dict.fromkeys(family.work_positions(arguments), -1)
    if lengths:
        lengths = family.lengths_told(call(letter, stem, family.with_work(arguments, lengths))[1])
    return list(family.with_work(arguments, lengths))


def call(letter: str, stem: str, arguments: Sequence[Any]) -> tuple[float, list[Any]]:
    """Returns the seconds, and the copies of the arguments on which it worked."""
    real = np.finfo(binding.TYPES[letter]).dtype
    copies: list[Any] = []
    passed: list[Any] = []
    for argument in arguments:
        value = argument.values if isinstance(argument, binding.Part) else argument
        if isinstance(value, np.ndarray):
            value = value.copy(order="F")
            passed.append(value.ctypes)
            if value.ndim == 2:
                passed.append(np.array(max(len(value), 1), np.int32).ctypes)
        elif isinstance(value, str):
            passed.append(value.encode())
        elif isinstance(value, binding.Address):
            passed.append(ctypes.c_void_p(value.value))
        elif value is None:
            passed.append(None)
        else:
            is_real = isinstance(value, float | np.floating)
            passed.append(np.array(value, real if is_real else np.int32).ctypes)
        copies.append(value)
    info = ctypes.c_int()
    lengths = [ctypes.c_size_t(1) for argument in arguments if isinstance(argument, str)]
    routine = binding.LIBRARY[f"{letter}{stem}_"]
    start = time.perf_counter()
    routine(*passed, ctypes.byref(info), *lengths)
    seconds = time.perf_counter() - start
    if info.value != 0:
        sys.exit(f"{letter}{stem} answered {info.value}")
    return seconds, copies


def best_time(letter: str, stem: str, arguments: Sequence[Any], mode: str, repeats: int) -> float:
    with binding.changed("mode", mode):
        binding.LIBRARY.ferryblas_reset_counts()
        seconds = min(call(letter, stem, arguments)[0] for _ in range(repeats))
    if mode == "device" and binding.count(letter + stem, "host").calls > 0:
        sys.exit(f"{letter}{stem} did not stay on the device")
    return seconds


def main() -> None:
    by_stem = family.by_stem()
    modes = ["device", "auto", "host"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--routines", nargs="+", choices=by_stem, default=list(by_stem))
    parser.add_argument("--types", nargs="+", choices=binding.TYPES, default=["d"])
    parser.add_argument("--sizes", nargs="+", type=int, default=[1024])
    parser.add_argument("--modes", nargs="+", choices=modes, default=modes)
    parser.add_argument("--flags", default="VS", help="letters to prefer (default: VS)")
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    if min(options.repeats, *options.sizes) < 1:
        parser.error("sizes and repeats must be positive")

    if binding.LIBRARY.ferryblas_open_device("".join(options.types).encode()) != 0:
        sys.exit(1)
    heading = f"ms, best of {options.repeats}"
    print(f"{heading:40}", *(f"{mode:>10}" for mode in options.modes))
    for names in map(by_stem.get, options.routines):
        for letter in options.types:
            stem = family.stem_for(letter, names)
            for order in options.sizes:
                arguments = draw(letter, str(names), order, options.flags.upper())
                work = {i + 1 for i in family.work_positions(arguments)}
                shown = [
                    str(each)
                    for i, each in enumerate(arguments)
                    if isinstance(each, str | int) and i not in work
                ]
                times = [
                    best_time(letter, stem, arguments, mode, options.repeats)
                    for mode in options.modes
                ]
                title = " ".join([letter + stem, *shown])
                print(f"{title:40}", *(f"{1e3 * each:10.4g}" for each in times), flush=True)


if __name__ == "__main__":
    main()

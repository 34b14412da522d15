"""Runs the checks of LAPACK's routines on random types, names, flags and sizes."""

import argparse
import ctypes
import itertools
import sys
import time

import numpy as np
from binding import LIBRARY, SCHEMES, TYPES, Lapack, setting
from family import checks

CHECKS = checks()


def run(routine, letter, size, seed):
    # Only a wheel has a host LAPACK under the other names.
    scheme = SCHEMES[seed % len(SCHEMES) if setting("mode") == "device" else 0]
    try:
        CHECKS[routine](Lapack(letter, scheme, seed), size)
    except AssertionError:
        case = f"--only {routine} --types {letter} --sizes {size} --seed {seed}"
        print(f"To replay: {sys.argv[0]} {case}")
        raise


def draw_size(rng, largest):
    """Small sizes, and those around the edge of a panel, come up more often than others."""
    edge = 2 ** rng.integers(3, 9) * rng.integers(1, 4) + rng.integers(-1, 2)
    size = rng.choice([edge, rng.integers(1, 20), rng.integers(1, largest + 1)])
    return int(size if size <= largest else rng.integers(1, largest + 1))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=CHECKS, default=list(CHECKS))
    parser.add_argument("--types", nargs="+", choices=TYPES, default=list(TYPES))
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--seconds", type=float, default=10)
    parser.add_argument("--max-size", type=int, default=300)
    parser.add_argument("--sizes", nargs="+", type=int, help="run each check once at each of these")
    options = parser.parse_args()
    if min(options.max_size, *options.sizes or [1]) < 1 or options.seed < 0:
        parser.error("sizes must be positive, and the seed not negative")

    rng, end = np.random.default_rng(options.seed), time.monotonic() + options.seconds
    pairs = list(itertools.product(options.only, options.types))

    def drawn():
        while True:
            yield *pairs[rng.integers(len(pairs))], draw_size(rng, options.max_size)
            if time.monotonic() > end:
                return

    cases = (
        itertools.product(options.only, options.types, options.sizes) if options.sizes else drawn()
    )
    for done, case in enumerate(cases, 1):
        run(*case, options.seed + done - 1)
    LIBRARY.ferryblas_device_name.restype = ctypes.c_char_p
    device = LIBRARY.ferryblas_device_name() or b"the host"
    print(f"{done} calls were right, on {device.decode()}")


if __name__ == "__main__":
    main()

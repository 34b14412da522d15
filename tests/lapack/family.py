"""What a family of LAPACK says of itself. Its test file, family_NAME.py, has a table called FAMILY,
which the test of the exports, Netlib's testers, the fuzzer, Oclgrind and the benchmark all read."""

import functools
import importlib
import itertools
import numbers
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np


@dataclass
class Suite:
    """One input for one of Netlib's testers."""

    program: str  # without the letter of its type
    # For a type's letter, and the sizes. Or the name of a file of the testers, after that letter.
    write_input: Callable[[str, list[int]], str] | str
    verdicts: int = 1  # how many times it must say that all tests passed the threshold
    routines: str = ""  # that must reach the device, if not just those of the family
    sizes: tuple[int, ...] = (0, 1, 2, 5, 20)
    types: str = "zcds"  # with those sizes; all types run with others
    has_error_exits: bool = True
    needs_host: bool = False  # for a part of the work, but never for a whole call


@dataclass
class Simulation:
    """The checks that Oclgrind runs. They must launch every kernel in the family's folder."""

    routines: str
    types: str
    sizes: tuple[int, ...]
    largest_group: int = 128  # Oclgrind's time grows with it
    is_long: bool = False


@dataclass
class Family:
    # Each routine's name without its type, as "orgqr/ungqr" if the complex one differs. Its check
    # takes a Lapack and an order, draws the flags and a matrix, makes the call and judges it.
    routines: dict[str, Callable]
    suites: dict[str, Suite]
    simulation: Simulation
    # The checks of routines that are not LAPACK's, and so have neither its types nor its info.
    others: dict[str, Callable] = field(default_factory=dict)


@functools.cache
def families():
    paths = sorted(Path(__file__).parent.glob("family_*.py"))
    return {
        path.stem.removeprefix("family_"): importlib.import_module(path.stem).FAMILY
        for path in paths
    }


def routines():
    return {name: check for each in families().values() for name, check in each.routines.items()}


def by_stem():
    """Each routine's names under the real one, or under the complex one if that is taken."""
    found = {}
    for names in routines():
        found[stem_for("z" if stem_for("d", names) in found else "d", names)] = names
    return found


def checks():
    others = {name: check for each in families().values() for name, check in each.others.items()}
    return {stem: routines()[names] for stem, names in by_stem().items()} | others


def stem_for(letter, names):
    return names.split("/")[-1 if letter in "cz" else 0]


class Drawn(Exception):
    """Ends a check at its call."""


def drawn_arguments(check, lapack, stem, order):
    """Those with which the check would call the routine."""

    class Drawing(type(lapack)):
        def __call__(self, called, *arguments, **options):
            if called == stem:
                raise Drawn(*arguments)
            return super().__call__(called, *arguments, **options)

    drawing = Drawing.__new__(Drawing)
    vars(drawing).update(vars(lapack))
    try:
        check(drawing, order)
    except Drawn as drawn:
        return drawn.args
    raise AssertionError(f"the check never calls {stem}")


def work_positions(arguments):
    """Of the work arrays that come with a length: LAPACK has no other vector before an integer."""
    return [
        i
        for i, (array, length) in enumerate(itertools.pairwise(arguments))
        if getattr(array, "ndim", 0) == 1 and isinstance(length, numbers.Integral)
    ]


def with_work(arguments, lengths):
    """The same with other work arrays, by their positions. A length of -1 makes a query."""
    arguments = list(arguments)
    for i, length in lengths.items():
        arguments[i : i + 2] = np.zeros(max(length, 1), arguments[i].dtype), length
    return arguments


def lengths_told(arguments):
    return {i: int(arguments[i][0].real) for i in work_positions(arguments)}


def as_input(lines):
    return "".join(f"{line}\n" for line in lines)


def linear_input(path, types_of_matrix):
    """For one path of xlintst. The block size is not ours to obey."""

    def write(letter, sizes):
        extents = [len(sizes), " ".join(map(str, sizes))]
        right_hand_sides, blocks, ranks, threshold = [2, "1 15"], [1, 20, 1], [1, 50], 30.0
        tests = ["T", "T", "T"]  # routines, drivers and error exits
        lines = [path, *extents, *extents, *right_hand_sides, *blocks, *ranks, threshold, *tests]
        return as_input([*lines, f"{letter.upper()}{path} {types_of_matrix}"])

    return write

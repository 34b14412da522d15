"""What holds for every family's table, on the device."""

import copy

import numpy as np
import pytest
from binding import SCHEMES, TYPES, Lapack, changed
from family import checks, drawn_arguments, families, lengths_told, routines, stem_for, with_work
from harness import ROOT, SYSTEM_PYTHON, run

SOURCES = ROOT / "src/lapack"


def test_each_family_stands_in_its_three_places():
    """Only NumPy's loops reach the stacks, so tests/python has their tests."""
    assert {path.parent.name for path in SOURCES.glob("*/check.cpp")} == {*families(), "stacks"}


@pytest.mark.parametrize("routine", checks())
def test_a_routine_is_right_across_panels(lapack, routine):
    checks()[routine](lapack, 270)


@pytest.mark.parametrize("scheme", SCHEMES)
def test_every_name_answers(scheme):
    for letter in TYPES:
        for check in checks().values():
            check(Lapack(letter, scheme), 3)


@pytest.mark.parametrize("names", routines())
def test_the_lengths_left_by_the_device_are_the_hosts(hosted, names):
    stem = stem_for(hosted.letter, names)
    with changed("mode", "host"):
        arguments = drawn_arguments(routines()[names], hosted, stem, 40)
    done = copy.deepcopy(arguments)
    assert hosted(stem, *done) == 0
    lengths = lengths_told(done)
    if lengths:
        query = with_work(arguments, dict.fromkeys(lengths, -1))
        if stem in ("gelsd", "gelsy"):  # LAPACK's query does not read rcond, and NumPy gives none
            (rcond,) = (i for i, each in enumerate(query) if isinstance(each, float | np.floating))
            query = [*query[:rcond], None, *query[rcond + 1 :]]
        assert hosted(stem, *query, has_work=False) == 0
        assert lengths == lengths_told(query)
        with changed("mode", "host"):
            assert hosted(stem, *with_work(arguments, lengths)) == 0


@pytest.mark.parametrize(
    "name", families(), ids=lambda name: name + "_long" * families()[name].simulation.is_long
)
def test_oclgrind_finds_no_fault(name):
    simulation = families()[name].simulation
    kernels = [*(SOURCES / name).glob("*.cl")] or [SOURCES / "finite.cl"]
    fuzz = [SYSTEM_PYTHON, ROOT / "tests/lapack/fuzz.py", "--only", *simulation.routines.split()]
    cases = ["--types", *simulation.types, "--sizes", *simulation.sizes]
    env = {"FERRYBLAS_DEVICE": "", "OCLGRIND_MAX_WGSIZE": simulation.largest_group}
    run(ROOT / "tests/conformance/oclgrind.sh", *kernels, "--", *fuzz, *cases, env=env)

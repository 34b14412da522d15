"""What holds for every family's table, on the device."""

import pytest
from binding import SCHEMES, TYPES, Lapack
from family import checks, families
from harness import ROOT, SYSTEM_PYTHON, run

SOURCES = ROOT / "src/lapack"


def test_each_family_stands_in_its_three_places():
    assert {path.parent.name for path in SOURCES.glob("*/check.cpp")} == set(families())


@pytest.mark.parametrize("routine", checks())
def test_a_routine_is_right_across_panels(lapack, routine):
    checks()[routine](lapack, 270)


@pytest.mark.parametrize("scheme", SCHEMES)
def test_every_name_answers(scheme):
    for letter in TYPES:
        for check in checks().values():
            check(Lapack(letter, scheme), 3)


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

"""A first call gets through whatever the linker made of it, and whoever holds the loader's lock."""

import os
import platform
import re

import pytest
from harness import run
from native import OPENBLAS, PRELOAD, REFERENCE, SHARED, STAND_IN, build, linked_to

WITH_US = {"LD_PRELOAD": PRELOAD}
LINKERS = [[f"-fuse-ld={linker}"] for linker in ["bfd", "gold", "lld", "mold"]]
if platform.machine() == "x86_64":
    LINKERS += [["-fuse-ld=lld", "-Wl,-z,retpolineplt"], ["-fuse-ld=bfd", "-Wl,-z,ibtplt"]]


@pytest.mark.parametrize("binding", ["lazy", "now"])
@pytest.mark.parametrize("linker", LINKERS, ids=" ".join)
def test_every_linkers_stubs(linker, binding, tmp_path):
    options = [*linker, f"-Wl,-z,{binding}", *linked_to(OPENBLAS)]
    program = build(tmp_path / "calls", "host/calls.c", *options)
    result = run(program, env=WITH_US | {"FERRYBLAS_LOG": "calls"})
    assert result.stdout == "10 11 2 30\n"
    assert re.findall(r"^ferryblas: (\w+)", result.stderr, re.M) == ["dgemm", "zgemv", "ddot"]


@pytest.mark.parametrize(
    ("library", "env", "flags"),
    [
        (OPENBLAS, WITH_US, os.RTLD_LAZY),
        (OPENBLAS, WITH_US, os.RTLD_NOW),
        (REFERENCE, WITH_US, os.RTLD_NOW),
        (REFERENCE, {"LD_LIBRARY_PATH": STAND_IN.parent}, os.RTLD_LAZY),
    ],
    ids=["lazy", "now", "over the reference", "standing in"],
)
def test_a_constructors_workers_may_make_the_first_calls(library, env, flags, tmp_path):
    # OpenMP's runtime must outlast its threads.
    loader = build(
        tmp_path / "loader", "host/constructor.c", "-DLOADER", "-Wl,--no-as-needed", "-lgomp"
    )
    options = ["-fopenmp", *SHARED, *linked_to(library)]
    module = build(tmp_path / "module.so", "host/constructor.c", *options)
    result = run(loader, module, flags, env=env | {"FERRYBLAS_LOG": "calls"}, timeout=120)
    assert result.stdout.split() == ["320", "320", "10"]
    # The calls after dlopen are routed as any others.
    assert len(re.findall(r"^ferryblas: (?:dgemm|ddot) .* host ", result.stderr, re.M)) == 4

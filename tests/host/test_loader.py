"""A first call gets through whatever the linker made of it, and whoever holds the loader's lock."""

import os
import platform
import re
import sys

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


def test_workers_reach_a_library_that_the_loader_knows_by_another_name(tmp_path):
    def make(name, source, *options):
        return build(tmp_path / name, source, *options)

    blas = make("libmarked.so", "host/marked_blas.c", *SHARED, "-DMARK=1000")
    (tmp_path / "libalias.so").symlink_to(blas)
    module = make(
        "module.so", "host/slow_blas.c", *SHARED, "-DMODULE", "-DEARLY", "-fopenmp",
        f"-L{tmp_path}", "-lalias", f"-Wl,-rpath,{tmp_path}",
    )  # fmt: skip
    script = f"from ctypes import CDLL; CDLL('{blas}'); CDLL('{module}')"
    assert run(sys.executable, "-c", script, env=WITH_US).stdout == "1025\n"


@pytest.mark.parametrize("action", ["call", "open", "close"])
def test_no_call_enters_a_blas_that_is_starting_or_stopping(action, tmp_path):
    source = "host/slow_blas.c"
    program = build(tmp_path / "program", source, "-DPROGRAM", "-rdynamic", "-pthread")
    module = build(tmp_path / "module.so", source, "-DMODULE", *SHARED)
    blas = build(tmp_path / "libslow.so", source, *SHARED)
    host = {"FERRYBLAS_HOST_BLAS": blas} if action == "call" else {}
    assert run(program, action, module, blas, env=WITH_US | host).stdout == "25\n"

"""Finding the host BLAS, however we were loaded."""

import re
import shutil
from pathlib import Path

import pytest
from harness import SYSTEM_PYTHON, run
from native import (
    OPENBLAS,
    PRELOAD,
    REFERENCE,
    SHARED,
    STAND_IN,
    SYSTEM,
    WIDE_REFERENCE,
    build,
    linked_to,
)

CALL_MODULE = "import ctypes, sys; ctypes.CDLL(sys.argv[1], ctypes.RTLD_{}).main()"
TUNED = [
    "libopenblas.so.0",
    "libblis.so.4",
    "libflexiblas.so.3",
    "libmkl_rt.so.2",
    "libmkl_rt.so.3",
]

# What the program is linked to, and how we come between.
WAYS = {
    "linked": (PRELOAD, {}),
    "standing in": (REFERENCE, {"LD_LIBRARY_PATH": STAND_IN.parent}),
    "over the reference": (REFERENCE, {"LD_PRELOAD": PRELOAD}),
    "over OpenBLAS": (OPENBLAS, {"LD_PRELOAD": PRELOAD}),
    "over OpenBLAS's libblas": (
        OPENBLAS.resolve().with_name("libblas.so.3"),
        {"LD_PRELOAD": PRELOAD},
    ),
    "over our stand-in": (STAND_IN, {"LD_PRELOAD": PRELOAD}),
}


def program(folder, library, scope=None):
    """The command that runs calls.c: as a program, or as a module loaded in that scope."""
    built = build(folder / "calls", "host/calls.c", *(SHARED if scope else []), *linked_to(library))
    return [SYSTEM_PYTHON, "-S", "-c", CALL_MODULE.format(scope), built] if scope else [built]


def host_of(command, env):
    """The library that took the calls, from the loader's trace, and our complaints."""
    # The trace of another thread could land in the middle of a line.
    tracing = {"FERRYBLAS_LOG": "calls", "LD_DEBUG": "bindings", "OPENBLAS_NUM_THREADS": 1}
    result = run(*command, env=env | tracing)
    assert result.stdout == "10 11 2 30\n"
    lines = re.findall(r"^ferryblas: (.*)", result.stderr, re.M)
    # A call that came back to us would have a second line.
    assert [line.split()[0] for line in lines if " host (" in line] == ["dgemm", "zgemv", "ddot"]
    host = re.findall(r" to (\S+) \[0\]: normal symbol `ddot_'", result.stderr)[-1]
    return Path(host).resolve(), [line for line in lines if " host (" not in line]


def is_openblas(path):
    return path.parent == OPENBLAS.resolve().parent


def hiding_openblas(folder, env):
    """The loader gives up on a name at the first file of that name that is no library."""
    for name in TUNED:
        (folder / name).write_text("not a library")
    return env | {"LD_LIBRARY_PATH": f"{folder}:{env.get('LD_LIBRARY_PATH', folder)}"}


@pytest.mark.parametrize("scope", [None, "LOCAL", "GLOBAL"])
@pytest.mark.parametrize("way", WAYS)
def test_openblas_is_preferred_but_the_setting_wins(way, scope, tmp_path):
    library, env = WAYS[way]
    command = program(tmp_path, library, scope)
    host, complaints = host_of(command, env)
    assert is_openblas(host)
    assert not complaints
    assert host_of(command, env | {"FERRYBLAS_HOST_BLAS": REFERENCE}) == (REFERENCE.resolve(), [])


@pytest.mark.parametrize(
    "way", ["linked", "standing in", "over the reference", "over our stand-in"]
)
def test_without_a_tuned_blas_the_callers_or_the_systems_serves(way, tmp_path):
    library, env = WAYS[way]
    host, complaints = host_of(program(tmp_path, library), hiding_openblas(tmp_path, env))
    others = [] if way == "over the reference" else SYSTEM.glob("blis-*/libblas.so.3")
    assert host in [path.resolve() for path in [REFERENCE, *others]]
    assert not complaints


@pytest.mark.parametrize("scope", [None, "LOCAL"])
def test_the_programs_own_blas_comes_before_an_installed_one(scope, tmp_path):
    own = tmp_path / "own/libblas.so.3"
    own.parent.mkdir()
    shutil.copy(OPENBLAS.resolve().with_name("libblas.so.3"), own)
    assert host_of(program(tmp_path, own, scope), {"LD_PRELOAD": PRELOAD}) == (own, [])


@pytest.mark.parametrize(
    "path", [PRELOAD, STAND_IN, WIDE_REFERENCE, "libm.so.6", "/no/such/file", "/etc/passwd", "a\nb"]
)
def test_a_setting_that_names_no_other_blas_gets_one_line(path, tmp_path):
    host, complaints = host_of(program(tmp_path, PRELOAD), {"FERRYBLAS_HOST_BLAS": path})
    assert is_openblas(host)
    assert len(complaints) == 1
    assert re.fullmatch("FERRYBLAS_HOST_BLAS must be .*; using the default", complaints[0])


def test_a_blas_with_wide_integers_is_never_the_host(tmp_path):
    env = hiding_openblas(tmp_path, {"LD_PRELOAD": f"{PRELOAD} {REFERENCE}"})
    load_wide = f"import ctypes; ctypes.CDLL('{WIDE_REFERENCE}'); " + CALL_MODULE.format("LOCAL")
    module = build(tmp_path / "calls", "host/calls.c", *SHARED, *linked_to(REFERENCE))
    assert host_of([SYSTEM_PYTHON, "-c", load_wide, module], env) == (REFERENCE.resolve(), [])


@pytest.mark.parametrize("host, threads", [(OPENBLAS, "1 3 3"), (REFERENCE, "1 1 1")])
def test_the_stand_in_has_the_hosts_thread_controls(host, threads):
    script = """import ctypes, sys
ours, host = map(ctypes.CDLL, sys.argv[1:])
before = ours.openblas_get_num_threads()
ours.openblas_set_num_threads(3)
hosts_own = getattr(host, "openblas_get_num_threads", lambda: 1)
print(before, ours.openblas_get_num_threads(), hosts_own())"""
    env = {"FERRYBLAS_HOST_BLAS": host, "OPENBLAS_NUM_THREADS": 1}
    assert run(SYSTEM_PYTHON, "-Sc", script, STAND_IN, host, env=env).stdout.strip() == threads

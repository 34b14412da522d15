"""The library's C++ runtime is its own, and exceptions cross its border all the same."""

import signal

import pytest
from harness import ROOT, SYSTEM_PYTHON, run
from native import PRELOAD, SHARED, STAND_IN, build, linked_to

NO_ROUTE = {"FERRYBLAS_MODE": "host", "FERRYBLAS_HOST_BLAS": "none"}


@pytest.mark.parametrize("runtime", ["libstdc++.so.6", "libgcc_s.so.1"])
def test_a_module_gets_the_newer_runtime_that_it_brings(runtime, tmp_path):
    newer, module, versions = tmp_path / runtime, tmp_path / "module.so", tmp_path / "versions"
    versions.write_text("NEWER_99 { newer; };")
    naming = f"-Wl,-soname,{runtime},--version-script={versions}"
    run("cc", *SHARED, naming, "-o", newer, "-xc", "-", input="int newer(void) { return 99; }")
    source = "int newer(void); int ask(void) { return newer(); }"
    run("cc", *SHARED, "-o", module, "-xc", "-", "-xnone", *linked_to(newer), input=source)
    script = f"import ctypes; print(ctypes.CDLL({str(module)!r}).ask())"
    assert run(SYSTEM_PYTHON, "-Sc", script, env={"LD_PRELOAD": PRELOAD}).stdout == "99\n"


@pytest.mark.parametrize("library", [PRELOAD, STAND_IN], ids=lambda path: path.name)
def test_a_program_catches_our_error_and_its_own(library, tmp_path):
    source, program = ROOT / "tests/guest/programs/catch.cpp", tmp_path / "catch"
    run("c++", "-I", ROOT / "include", "-rdynamic", "-o", program, source, *linked_to(library))
    assert run(program, env=NO_ROUTE).stdout == "argument 1\n" + 2 * "cblas_ddot, 0 in flight\n"


def test_a_c_program_ends_with_the_message(tmp_path):
    program = build(tmp_path / "program", "guest/programs/constructor.c", *linked_to(PRELOAD))
    assert "FERRYBLAS_MODE is host" in run(program, env=NO_ROUTE, status=-signal.SIGABRT).stderr

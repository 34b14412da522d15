"""The names that the two libraries export, and the headers that programs are compiled with."""

import re
import sys
from pathlib import Path

import pytest
from harness import ROOT, routines_on, run
from native import MULTIARCH, PRELOAD, REFERENCE, STAND_IN, build, linked_to

sys.path.append(str(ROOT / "tests/lapack"))
from family import routines, stem_for

HEADERS = Path("/usr/include") / MULTIARCH
STRICT = ["-Wextra", "-pedantic-errors", "-Wshadow", "-Wundef"]
ANSWERS = """dgemm 10 -10 -10 50
dtrsm 10 -10 -40 80
zdotc -10 0
zaxpy -12 1
sdsdot 14.5
idamax 3
"""


def exports(library):
    return set(run("nm", "-D", "--defined-only", "-j", library).stdout.split())


def typed(pattern, prefixes="s d c z"):
    return {pattern.format(prefix) for prefix in prefixes.split()}


def declared(header, prefix):
    return set(re.findall(rf"\b({prefix}\w+)\(", (ROOT / "include" / header).read_text()))


# The reference also exports the wrappers, such as ddotsub_, through which its C calls its Fortran.
NETLIB = {name for name in exports(REFERENCE) if not name.endswith("sub_")}
EXTENSIONS = set().union(
    *(typed(f"cblas_{{}}{stem}") for stem in ["axpby", "gemmt", "gemmtr", "omatcopy"]),
    *(typed(f"{{}}{stem}_") for stem in ["axpby", "gemmt", "gemmtr"]),
    *(typed(f"cblas_{{}}gemm_batch{form}") for form in ["", "_strided"]),
    *(typed(f"{{}}gemm_batch{form}_") for form in ["", "_strided"]),
    *(typed(f"cblas_i{{}}{stem}") for stem in ["amin", "max", "min"]),
    *(typed(f"cblas_{{}}{stem}", "c z") for stem in ["dotc", "dotu", "gemm3m"]),
    typed("{}gemm3m_", "c z"),
    typed("cblas_{}sum", "s d sc dz"),
)
BLAS = NETLIB | EXTENSIONS
LAPACK = {f"{letter}{stem_for(letter, names)}_" for names in routines() for letter in "sdcz"}
LAPACK |= {"dqrdc2_", "dqrls_"}  # of R
HELPERS = {"CBLAS_CallFromC", "RowMajorStrg", "cblas_xerbla", "lsame_", "xerbla_", "xerbla_array_"}
THREAD_CONTROLS = {"goto_set_num_threads", "openblas_get_num_threads", "openblas_set_num_threads"}
HOOKS = {"__gmon_start__", "ferryblas_python_note_load", "ferryblas_python_request"}
ERROR_TYPE = {"_ZTIN9ferryblas5ErrorE", "_ZTSN9ferryblas5ErrorE"}
OURS = declared("ferryblas.h", "ferryblas_") | ERROR_TYPE


def test_the_stand_in_exports_the_blas_and_nothing_else():
    assert len(BLAS) >= 350
    wide = {f"{name}64_" for name in BLAS if name.endswith("_")}
    assert exports(STAND_IN) == BLAS | wide | OURS | THREAD_CONTROLS


@pytest.mark.parametrize("mode", ["host", "device"])
def test_a_lapack_with_wide_names_runs_over_the_stand_in(mode, tmp_path):
    program = build(tmp_path / "wide", "netlib/wide_names.c", "-Wl,-z,now", *linked_to(STAND_IN))
    result = run(program, env={"FERRYBLAS_MODE": mode, "FERRYBLAS_LOG": "summary"})
    assert result.stdout == "7 10 15 22, 4, 1 0, 3 6\n" * 3
    assert "argument 3 of DLAPACK is not valid" in result.stderr
    assert routines_on(mode, result.stderr) == {"dgemm", "idamax", "dgemv"}


def test_the_preloaded_library_adds_lapack_and_the_names_of_wheels_and_hides_no_xerbla():
    renamed = {
        spelling.format(name)
        for name in (BLAS | LAPACK) - HELPERS
        for spelling in ["scipy_{}", "{}64_", "scipy_{}64_"]
    }
    assert exports(PRELOAD) == (BLAS - {"xerbla_"}) | LAPACK | renamed | OURS | HOOKS


@pytest.mark.parametrize("library", [PRELOAD, STAND_IN], ids=lambda path: path.name)
def test_a_library_needs_only_the_c_runtime(library):
    dynamic = run("readelf", "--dynamic", library).stdout
    needed = set(re.findall(r"NEEDED.*\[lib(.*?)\.so", dynamic))
    assert {"c"} <= needed <= {"m", "c"}
    assert f"soname: [{library.name}]" in dynamic


def test_the_header_declares_every_cblas_name():
    assert declared("cblas.h", "cblas_") == {name for name in BLAS if name.startswith("cblas_")}


def test_the_prototypes_are_netlibs():
    ours = re.findall(r"^\w+ cblas_\w+\([^;]*;", (ROOT / "include/cblas.h").read_text(), re.M)
    ours = [prototype for prototype in ours if "_complex_" not in prototype]
    assert len(ours) >= 149
    source = "#include <cblas-netlib.h>\n" + "\n".join(ours)
    run("cc", "-fsyntax-only", "-Werror", "-xc", "-", input=source)


@pytest.mark.parametrize("language", ["c89", "c11", "c++98", "c++20"])
def test_our_headers_compile_without_a_warning(language, tmp_path):
    compiler, source = ("c++", "-xc++") if "+" in language else ("cc", "-xc")
    options = [f"-std={language}", "-Wall", "-Werror", *STRICT, "-I", ROOT / "include"]
    options += ["-include", "ferryblas.h", "-DHEADER=<cblas.h>", "-o", tmp_path / "client"]
    run(compiler, *options, source, ROOT / "tests/netlib/client.c", "-xnone", *linked_to(PRELOAD))
    assert run(tmp_path / "client").stdout == ANSWERS


def test_the_header_may_be_wrapped_in_extern_c():
    source = 'extern "C" {\n#include <cblas.h>\n}\nferryblas::Error error("a message");'
    run("c++", "-fsyntax-only", "-I", ROOT / "include", "-xc++", "-", input=source)


@pytest.mark.parametrize("library", [PRELOAD, STAND_IN], ids=lambda path: path.name)
@pytest.mark.parametrize("header", ["cblas-netlib.h", "cblas-openblas.h"])
def test_a_program_compiled_with_another_header_runs(header, library, tmp_path):
    include = f'-DHEADER="{HEADERS / header}"'
    client = build(tmp_path / "client", "netlib/client.c", include, *linked_to(library))
    result = run(client, env={"FERRYBLAS_LOG": "calls"})
    assert result.stdout == ANSWERS
    assert re.findall(r"^ferryblas: (\w+)", result.stderr, re.M) == re.findall(
        r"^\w+", ANSWERS, re.M
    )

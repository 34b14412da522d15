"""Our loops for NumPy's gufuncs: how they get in, and loop_cases.py in each NumPy."""

import re
import sys
import sysconfig

import pytest
from harness import BUILD, FERRYBLAS, ON_DEVICE, ROOT, SYSTEM_PYTHON, python_of, run
from native import SHARED, build

LAUNCHER = [FERRYBLAS, "run", "--"]
CASES = ["-Bm", "pytest", "-qx", "-p", "no:cacheprovider", ROOT / "tests/python/loop_cases.py"]
ENV = ON_DEVICE | {"OPENBLAS_NUM_THREADS": 1}
PROOF = "import numpy_loops; numpy_loops.assert_loops_are_ours()"
OF_DEBIAN = {"PATH": "/usr/bin:/bin"}  # where an embedded Python looks for its home


@pytest.mark.parametrize("name", ["numpy2", "debian", "numpy1"])
def test_the_answers_are_numpys(name, tmp_path):
    if name == "numpy1" and sys.version_info >= (3, 13):
        pytest.skip("no NumPy 1.26 wheel")
    python = SYSTEM_PYTHON if name == "debian" else python_of(name)
    options = [*SHARED, "-Wl,--no-as-needed", "-lOpenCL"]
    shim = build(tmp_path / "libfailing.so", "python/failing_device.c", *options)
    result = run(*LAUNCHER, python, *CASES, env=ENV | {"LD_PRELOAD": shim}, cwd=tmp_path)
    assert int(re.search(r"(\d+) passed", result.stdout)[1]) > 60


def test_oclgrind_finds_no_fault_in_the_stacks():
    code = """from loop_cases import *
for shape, dtype in ((5, 3, 3), "D"), ((3, 9, 9), "d"), ((2, 24, 24), "d"):
    check_direct_methods(shape, dtype, LAYOUTS["c"])"""
    kernels = (ROOT / "src/lapack/stacks").glob("*.cl")
    command = [*LAUNCHER, SYSTEM_PYTHON, "-Bc", code]
    env = ENV | {"FERRYBLAS_DEVICE": ""}
    script = ROOT / "tests/conformance/oclgrind.sh"
    run(script, *kernels, "--", *command, env=env, cwd=ROOT / "tests/python")


def test_an_embedded_python_gets_them(tmp_path):
    program = build(tmp_path / "embedded", "python/embedded.c")
    run(*LAUNCHER, program, sysconfig.get_config_var("INSTSONAME"), PROOF, env=ENV | OF_DEBIAN)


def test_numpy_may_be_imported_on_another_thread():
    code = "import threading\nt = threading.Thread(target=__import__, args=['numpy'])\n"
    run(*LAUNCHER, python_of("numpy2"), "-Bc", code + "t.start(); t.join()\n" + PROOF, env=ENV)


def test_in_auto_numpys_own_copies_pass_us_by():
    code = """from numpy_loops import *
assert np.allclose(np.linalg.inv(2 * np.eye(3)), np.eye(3) / 2)
assert (calls("dgesv", "host"), copies()) == (1, 0)"""
    run(*LAUNCHER, python_of("numpy2"), "-Bc", code, env=ENV | {"FERRYBLAS_MODE": "auto"})


def test_so_do_the_calls_for_a_stack_of_tiny_matrices_and_none_after_them():
    code = """from numpy_loops import *
a = np.tile(2 * np.eye(3), (100, 1, 1))
assert np.allclose(np.linalg.inv(a), a / 4) and np.allclose(a @ a, 2 * a)
assert calls("dgesv", "host") == calls("dgemm", "host") == 0
assert np.allclose(np.linalg.inv(a[:5]), a[:5] / 4) and calls("dgesv", "host") == 5"""
    env = ENV | {"FERRYBLAS_MODE": "auto", "FERRYBLAS_LOG": "silent"}
    run(*LAUNCHER, python_of("numpy2"), "-Bc", code, env=env)


def test_with_no_host_numpy_keeps_its_own():
    code = """from numpy_loops import *
assert np.allclose(np.linalg.det(np.tile(2 * np.eye(3), (4, 1, 1))), 8) and calls("dgetrf") == 4"""
    run(*LAUNCHER, SYSTEM_PYTHON, "-Bc", code, env=ENV | {"FERRYBLAS_HOST_BLAS": "none"})


@pytest.mark.parametrize("before", ["import numpy", ""], ids=["late", "early"])
def test_enable_installs_them_and_disable_takes_them_out(before):
    code = f"""{before}
import ctypes, ferryblas
ferryblas.enable(mode="device", on_error="throw")
import numpy as np

def loops():
    # A ufunc's array of loops follows the object's head and four integers.
    array = ctypes.c_void_p.from_address(id(np.matmul) + object.__basicsize__ + 16).value
    return list((ctypes.c_void_p * np.matmul.ntypes).from_address(array))

def routines():
    ferryblas.summary(reset=True)
    a = np.tile(2 * np.eye(3), (4, 1, 1))
    assert np.allclose(np.linalg.inv(a @ a), a / 8)
    return {{(r.name, r.route, r.calls) for r in ferryblas.summary().routines}}

for _ in range(2):
    assert routines() == {{("dmatmul", "device", 1), ("dgesv", "device", 1)}}
    ours = loops()
    ferryblas.disable()
    assert routines() == set()
    assert sum(x != y for x, y in zip(ours, loops())) == 4
    ferryblas.enable()"""
    run(python_of("numpy2"), "-Bc", code, env={"PYTHONPATH": BUILD / "lib/python"})

"""The Python package, with the wheels of NumPy and SciPy and with Debian's."""

import re

import pytest
from harness import BUILD, FERRYBLAS, SYSTEM_PYTHON, python_of, run
from native import SHARED, build, linked_to

ENV = {"PYTHONPATH": BUILD / "lib/python", "OPENBLAS_NUM_THREADS": 1}
PRELUDE = """
import numpy as np
import ferryblas

a = np.random.default_rng(0).random((48, 48)) + 48 * np.eye(48)
expected = np.einsum("ij,jk", a, a)

def multiply():
    assert np.allclose(a @ a, expected)

def routes(action):
    ferryblas.summary(reset=True)
    action()
    return {(r.name, r.route) for r in ferryblas.summary().routines}
"""


def python(script, *words, interpreter=None, before=(), **env):
    command = [*before, interpreter or python_of("numpy2"), "-Bc", PRELUDE + script, *words]
    return run(*command, env=ENV | env, timeout=300)


@pytest.mark.parametrize("numpy", ["wheel", "Debian's"])
def test_modules_loaded_before_and_after_reach_the_device_and_are_given_back(numpy):
    script = """
assert routes(multiply) == set()
ferryblas.enable(mode="device", on_error="throw")
assert routes(multiply) == {("dgemm", "device")}
assert ferryblas.summary().kernel_launches > 0

def solve():
    assert np.allclose(np.linalg.solve(a, expected), a)
assert ("dgesv", "device") in routes(solve)

import scipy.linalg.blas
def later():
    assert np.allclose(scipy.linalg.blas.dgemm(1, a, a), expected)
assert routes(later) == {("dgemm", "device")}

ferryblas.disable()
assert routes(multiply) == routes(solve) == routes(later) == set()
ferryblas.enable(mode="host")
assert routes(multiply) == routes(later) == {("dgemm", "host")}"""
    result = python(script, interpreter=SYSTEM_PYTHON if numpy == "Debian's" else None)
    assert result.stderr == ""


def test_each_module_keeps_its_own_blas(tmp_path):
    modules = []
    for mark in 100, 200, 300, 400:
        blas = build(tmp_path / f"lib{mark}.so", "host/marked_blas.c", *SHARED, f"-DMARK={mark}")
        options = ["-O2", *SHARED, *linked_to(blas)] + ["-Wl,-z,now"] * (mark == 100)
        modules.append(build(tmp_path / f"{mark}.so", "host/module.c", *options))
    script = """
import ctypes as c, os, sys
libc = c.CDLL(None)
libc.dlopen.restype = c.c_void_p

def load(path, flags):
    dot = c.CDLL(path, handle=libc.dlopen(path.encode(), flags)).dot
    dot.restype = c.c_double
    return lambda: dot(c.byref(c.c_int(1)), c.byref(c.c_double(3)), c.byref(c.c_int(1)))

dots = [load(sys.argv[1], os.RTLD_NOW), load(sys.argv[2], os.RTLD_LAZY)]
ferryblas.enable(mode="host")
dots += [load(sys.argv[3], os.RTLD_NOW), load(sys.argv[4], os.RTLD_LAZY)]
for switch in lambda: None, ferryblas.disable:
    switch()
    assert [dot() for dot in dots] == [109, 209, 309, 409]
    assert [r.calls for r in ferryblas.summary().routines if r.name == "ddot"] == [4]
hosts = {host.module: host.library for host in ferryblas.info().hosts}
assert hosts[sys.argv[3]].endswith("lib300.so")"""
    python(script, *modules)


def test_a_with_block_puts_all_back_and_a_bad_setting_changes_nothing():
    python("""
import pytest
with ferryblas.enable(mode="host", device_memory="4 MiB"):
    with ferryblas.enable(mode="device"):
        assert routes(multiply) == {("dgemm", "device")}
    assert routes(multiply) == {("dgemm", "host")}
assert routes(multiply) == set()
with pytest.raises(ValueError, match="auto, device or host"):
    ferryblas.enable(threads=3, mode="gpu")
with pytest.raises(TypeError, match="colour"):
    ferryblas.enable(colour="red")
assert routes(multiply) == set()
changed = {name: value for name, value in ferryblas.info().settings.items() if value}
assert changed == {"mode": "auto", "on_error": "host", "log": "silent"}""")


def test_with_no_gpu_it_says_so_once():
    script = "import warnings; warnings.simplefilter('always')\n"
    script += "ferryblas.enable(); ferryblas.enable(); multiply(); print(ferryblas.info())"
    result = python(script, OCL_ICD_VENDORS="absent.icd", OCL_ICD_FILENAMES="")
    assert result.stderr.count("NoGPUWarning: there is no GPU") == 1
    assert result.stdout.startswith("There is no OpenCL device")


def test_under_the_launcher_a_call_is_seen_once():
    script = """
ferryblas.enable()
ferryblas.summary(reset=True)
multiply()
assert [r.calls for r in ferryblas.summary().routines] == [1]
ferryblas.disable()
assert routes(multiply) == set()"""
    python(script, before=[FERRYBLAS, "run", "--mode", "host", "--"])


def test_switching_while_threads_compute():
    python("""
from concurrent.futures import ThreadPoolExecutor
with ThreadPoolExecutor(3) as pool:
    products = [pool.submit(lambda: [multiply() for _ in range(2000)]) for _ in range(3)]
    while not all(product.done() for product in products):
        ferryblas.enable(mode="host")
        ferryblas.disable()
    [product.result() for product in products]
assert routes(multiply) == set()
ferryblas.enable()
assert routes(multiply) == {("dgemm", "host")}""")


def test_reports_print_as_text_and_as_html():
    output = python("""
ferryblas.enable(mode="device")
multiply()
print(ferryblas.summary(), ferryblas.info(), ferryblas.summary()._repr_html_(), sep="\\n")
print(ferryblas.Info([], [], {"device": "<b>"})._repr_html_())""").stdout
    assert re.search(r"^routine +route +calls +ms +GFLOP/s\ndgemm +device +1 +\d", output, re.M)
    assert re.search(r"^_multiarray_umath\S* +\S*openblas\S* +OpenBLAS", output, re.M)
    assert "<tr><td>dgemm</td><td>device</td><td>1</td>" in output
    assert "<td>&lt;b&gt;</td>" in output


def test_threadpoolctl_lists_and_limits_the_copy_threads():
    script = """
import os
from pathlib import Path
from threadpoolctl import threadpool_info, threadpool_limits

def helpers():
    big = np.ones((300, 300))
    assert (big @ big.copy() == 300).all()
    names = [task.read_text() for task in Path("/proc/self/task").glob("*/comm")]
    return sum(name.startswith("ferryblas copy") for name in names)

# A thread that has started stays. No default is as high as 25.
ferryblas.enable(mode="device", threads=1)
assert helpers() == 0
with threadpool_limits(25, user_api="blas"):
    assert helpers() == 24
[ours] = [pool for pool in threadpool_info() if pool["internal_api"] == "ferryblas"]
assert (ours["user_api"], ours["num_threads"]) == ("blas", 1)

ferryblas.enable(threads="")
with threadpool_limits(25, user_api="blas"):
    assert ferryblas.info().settings["threads"] == "25"
assert not ferryblas.info().settings["threads"]

def count():
    return next(p["num_threads"] for p in threadpool_info() if p["internal_api"] == "ferryblas")

default = count()
ferryblas.enable(threads=default)
with threadpool_limits(25, user_api="blas"), threadpool_limits(default, user_api="blas"):
    assert count() == default
assert ferryblas.info().settings["threads"] == str(default)

ferryblas.enable(threads=100000)
assert helpers() + 1 == count() <= max(64, os.cpu_count())"""
    python(script, interpreter=python_of("notebook"))


def test_the_ipython_extension(tmp_path):
    script = """
from IPython.core.interactiveshell import InteractiveShell
shell = InteractiveShell.instance()
assert shell.run_cell("%load_ext ferryblas").success
assert routes(multiply) == {("dgemm", "host")}
assert shell.run_cell("%unload_ext ferryblas").success
assert routes(multiply) == set()"""
    python(script, interpreter=python_of("notebook"), FERRYBLAS_MODE="host", IPYTHONDIR=tmp_path)


def test_python_dash_m_runs_a_script_under_the_launcher(tmp_path):
    script = tmp_path / "my script.py"
    script.write_text(PRELUDE + "import sys; print(routes(multiply), sys.argv[1:]); sys.exit(3)")
    command = [python_of("numpy2"), "-Bm", "ferryblas"]
    for options, route in ([], "host"), (["--mode", "device", "--"], "device"):
        result = run(*command, *options, script, "--", "a b", env=ENV, status=3)
        assert result.stdout == f"{{('dgemm', '{route}')}} ['--', 'a b']\n"
    assert "SCRIPT" in run(*command, env=ENV, status=125).stderr

"""Whole programs as hosts: Python, programs that load and unload us, and one on libblas64."""

import pytest
from harness import BUILD, SYSTEM_PYTHON, run

DEVICE = {"FERRYBLAS_MODE": "device", "OPENBLAS_NUM_THREADS": "1"}
PRELOADED = DEVICE | {"LD_PRELOAD": str(BUILD / "lib/libferryblas.so")}

PRELUDE = """
import ctypes, multiprocessing, os, signal, threading, time
import numpy

launches = ctypes.CDLL(None).ferryblas_kernel_launches

def multiply(value):
    "Returns whether kernels did it."
    before = launches()
    assert (numpy.full((200, 300), float(value)) @ numpy.ones((300, 200)) == 300 * value).all()
    return launches() > before

def multiply_forever():
    while True:
        multiply(1)

assert multiply(1)
"""


def python(script, **options):
    return run(SYSTEM_PYTHON, "-c", PRELUDE + script, env=PRELOADED, timeout=300, **options)


def test_multiprocessing_forks_while_a_thread_multiplies():
    python("""
threading.Thread(target=multiply_forever, daemon=True).start()
with multiprocessing.get_context("fork").Pool(4, maxtasksperchild=1) as pool:
    assert pool.map(multiply, range(12), chunksize=1) == [False] * 12
assert multiply(2)
""")


def test_ctrl_c_reaches_python():
    result = python("""
threading.Timer(0.05, os.kill, (os.getpid(), signal.SIGINT)).start()
try:
    multiply_forever()
except KeyboardInterrupt:
    print("interrupted")
assert multiply(2)
""")
    assert result.stdout == "interrupted\n"


def test_python_exit_handlers_multiply():
    result = python("import atexit; atexit.register(lambda: print(multiply(2)))")
    assert result.stdout == "True\n"


@pytest.mark.parametrize("host", ["", "none"])
def test_static_constructors_and_destructors_call(host):
    lines = run(BUILD / "bin/guest_constructor", env=DEVICE | {"FERRYBLAS_HOST_BLAS": host}).stdout
    last = "device" if host == "none" else "host"
    assert lines == f"constructor: 14 on the device\ndestructor: 14 on the {last}\n"


def test_a_library_calls_while_it_is_loaded_and_unloaded():
    plugin = BUILD / "lib/libguest_plugin.so"
    lines = run(BUILD / "bin/guest_load", plugin, env=DEVICE, timeout=120).stdout.splitlines()
    assert lines[0].startswith("constructor: 14 on the ")
    moments = ["constructor", "call", "destructor"] * 3
    assert lines[1:] == [f"{moment}: 14 on the device" for moment in moments[1:]]


# The low 32 bits of the second are 3 too.
@pytest.mark.parametrize("length", [3, 3 - 2**32])
def test_a_program_on_libblas64_gets_its_answers(length):
    assert run(BUILD / "bin/guest_wide", length, env=PRELOADED).stdout == f"{max(length, 0)}\n"

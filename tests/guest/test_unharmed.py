"""Programs that work without ferryblas, and so must work with it."""

import pytest
from harness import FERRYBLAS, SYSTEM_PYTHON, run
from native import PRELOAD, build, linked_to
from posing import POCL

# What a loaded CPU driver would cost: a race with setenv, its threads across a fork, the system's
# libstdc++, and a gigabyte of address space.
WITHOUT_A_GPU = """import ctypes, mmap, os, re, resource
resource.setrlimit(resource.RLIMIT_AS, [2_000_000 * 1024] * 2)
blas, n = ctypes.CDLL(None), 1000
a, c, one = (ctypes.c_double * n**2)(), (ctypes.c_double * n**2)(), ctypes.c_double(1)
for _ in range(12):
    blas.cblas_dgemm(102, 111, 111, n, n, n, one, a, n, a, n, one, c, n)
assert len(os.listdir("/proc/self/task")) == 1
assert not re.search(r"OpenCL|pocl|LLVM|libstdc\\+\\+", open("/proc/self/maps").read())
mmap.mmap(-1, 1_500_000_000)
"""


def test_a_machine_with_only_a_cpu_driver_is_left_alone():
    env = POCL | {"OPENBLAS_NUM_THREADS": 1, "FERRYBLAS_HEAD_START": "on"}
    command = [FERRYBLAS, "run", "--log", "calls", "--", SYSTEM_PYTHON, "-Sc", WITHOUT_A_GPU]
    log = run(*command, env=env).stderr
    assert log.count("no GPU") >= 12, log


@pytest.mark.parametrize("way", ["cancel", "jump"])
def test_a_product_may_be_interrupted(way, tmp_path):
    program = build(
        tmp_path / "it", "guest/programs/interrupted.c", "-pthread", *linked_to(PRELOAD)
    )
    env = {"FERRYBLAS_MODE": "device", "OPENBLAS_NUM_THREADS": 2}
    assert run(program, way, env=env, timeout=300).stdout == "0 wrong, by kernels\n"

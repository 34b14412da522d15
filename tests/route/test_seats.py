"""Processes that know nothing of each other go round equal GPUs."""

import pytest

TWO_EQUALS = {"POCL_DEVICES": "pthread basic", "POCL_MAX_PTHREAD_COUNT": 1}
BATCH_SCRIPT = {"SLURM_LOCALID": 0, "SLURM_PROCID": 0, "SLURM_NODEID": 0}

# Each worker opens a device while those before it live, and says which one.
WORKERS = """
import subprocess, sys
workers = []
for variables in VARIABLES:
    command = [sys.executable, "-BSc", "from client import *\\n" + WORK]
    workers.append(subprocess.Popen(command, env=os.environ | variables, stdin=-1, stdout=-1))
    os.write(2, workers[-1].stdout.readline())
for worker in workers: worker.communicate(b"\\n")
"""
IN_DEVICE_MODE = 'blas.ferryblas_set(b"mode", b"device"); ddot(8)'
AS_ENABLE_DOES = 'assert blas.ferryblas_python_request(b"prepare d", None) == 0'


@pytest.fixture
def devices(process, gpu):
    def of_workers(work, variables=({}, {}), **env):
        work += "\nprint(blas.ferryblas_device_name().decode(), flush=True); input()"
        snippet = f"WORK, VARIABLES = {work!r}, {variables!r}" + WORKERS
        names = process(snippet, **gpu, **TWO_EQUALS, **env).splitlines()
        assert len(names) == len(variables)
        return set(names)

    return of_workers


@pytest.mark.parametrize(
    ("work", "job"), [(IN_DEVICE_MODE, {}), (AS_ENABLE_DOES, {}), (IN_DEVICE_MODE, BATCH_SCRIPT)]
)
def test_workers_take_different_gpus(devices, work, job):
    assert len(devices(work, **job)) == 2


def test_a_seat_outlasts_the_closing_of_all_descriptors(devices):
    assert len(devices(IN_DEVICE_MODE + "\nos.closerange(3, 1024)")) == 2


def test_processes_that_see_different_gpus_are_each_the_first(devices):
    assert len(devices(IN_DEVICE_MODE, [{"CUDA_VISIBLE_DEVICES": each} for each in "01"])) == 1


def test_tasks_with_gpus_of_their_own_share_no_seats(process, gpu, machine):
    step = {"SLURM_STEP_TASKS_PER_NODE": 2, "SLURM_GPUS_PER_TASK": 1, "CUDA_VISIBLE_DEVICES": 0}
    for task in 0, 1:
        process(IN_DEVICE_MODE, **gpu, **step, SLURM_LOCALID=task)
    assert len(list(machine["XDG_CACHE_HOME"].glob("*/seats/*"))) == 2


def test_a_file_that_reuses_a_descriptor_is_left_alone(process, gpu, slow_reference, tmp_path):
    snippet = f"""
import fcntl
dgemm(200)
assert "/seats/" in Path("/proc/self/maps").read_text()
os.closerange(3, 1024)
files = [open("{tmp_path}/own", "w") for _ in range(8)]
while count(b"dgemm", DEVICE).calls == 0: dgemm(256)
if os.fork() == 0:
    assert "/seats/" not in Path("/proc/self/maps").read_text()
    fcntl.lockf(open("{tmp_path}/own", "w"), fcntl.LOCK_EX | fcntl.LOCK_NB)
    os._exit(7)
assert os.waitstatus_to_exitcode(os.wait()[1]) == 7"""
    process(snippet, **gpu, **slow_reference)

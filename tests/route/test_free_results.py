"""A call whose vectors LAPACK leaves free goes by its size alone."""

import re

import pytest
from harness import FERRYBLAS, ROOT, SYSTEM_PYTHON, python_of, run
from native import REFERENCE, SYSTEM
from posing import posing_as

EIGH = """
import ctypes, numpy as np
def eigh(n):
    a = np.random.default_rng(0).random((n, n))
    np.linalg.eigh(a + a.T)
"""


@pytest.fixture
def verdicts(machine):
    def of_script(code, routine="dsyevd", **env):
        launcher = [FERRYBLAS, "run", "--log", "calls", "--"]
        log = run(*launcher, SYSTEM_PYTHON, "-c", EIGH + code, env=machine | env).stderr
        return re.findall(rf"^ferryblas: {routine} \S+ ((?:host|device) .*\)) \S+ ms$", log, re.M)

    return of_script


def test_below_the_order_it_stays_on_the_host_with_all_that_it_calls(verdicts, gpu, slow_reference):
    """Netlib's dsyevd calls a dgemm that the open device would beat."""
    code = 'ctypes.CDLL(None).ferryblas_open_device(b"d")\nfor _ in range(3): eigh(300)'
    env = gpu | slow_reference | {"LD_LIBRARY_PATH": f"{SYSTEM / 'lapack'}:{REFERENCE.parent}"}
    found = verdicts(code, "(?:dsyevd|dgemm)", **env)
    assert set(found) == {"host (size)", "host (small)"}
    assert found.count("host (size)") > 3


@pytest.mark.parametrize(("card", "verdict"), [("h100", "device full"), ("narrow", "size")])
def test_from_the_order_on_a_first_call_waits_for_a_faster_card(verdicts, card, verdict):
    """With no room on the device, the test is spared its arithmetic."""
    env = posing_as(card) | {"FERRYBLAS_DEVICE_MEMORY": "1M"}
    assert verdicts("eigh(767), eigh(768)", **env) == ["host (size)", f"host ({verdict})"]


def test_ten_runs_of_a_seeded_script_print_the_same():
    run(python_of("sklearn"), ROOT / "tests/route/same_digits.py", FERRYBLAS)

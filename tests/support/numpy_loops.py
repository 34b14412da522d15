"""For a Python under the launcher: whose loops NumPy runs. As pytest's plugin, it ends a session by
proving that they are ours."""

import ctypes
import functools

import controls
import numpy as np

ferryblas = ctypes.CDLL(None)
setting = functools.partial(controls.setting, ferryblas)
changed = functools.partial(controls.changed, ferryblas)


def calls(routine, route="device"):
    return controls.count(ferryblas, routine, route).calls


def copies():
    """Each of numpy.linalg's own loops makes these, and ours make none."""
    return sum(calls(name, route) for name in ("dcopy", "zcopy") for route in ("host", "device"))


def assert_loops_are_ours():
    """NumPy's would make a call for each member. The stack is large enough for auto to weigh."""

    def total(routine):
        return calls(routine, "host") + calls(routine)

    a = np.tile(2 * np.eye(16), (300, 1, 1))
    products, factorizations, copied = total("dmatmul"), total("dpotrf"), copies()
    assert (a @ a == 2 * a).all()
    assert np.allclose(np.linalg.cholesky(2 * a), a)
    assert total("dmatmul") == products + 1
    if setting("mode") == "device":
        assert (total("dpotrf"), copies()) == (factorizations + 1, copied)


def pytest_sessionfinish():
    assert_loops_are_ours()
    print("\nThe loops are ours.")

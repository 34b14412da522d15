"""Runs of strided copies are shared among threads, which end with the run."""

import pytest
from harness import run
from native import OPENBLAS, PRELOAD, SHARED, build, linked_to

CALLS = 600  # for a transposition there and back


@pytest.fixture(scope="module")
def host_calls(tmp_path_factory):
    """Runs a scenario over a host that is slow at copying, and gives how many calls that took."""
    folder = tmp_path_factory.mktemp("columns")
    host = build(
        folder / "libslow.so", "host/columns.c", "-DHOST=300", *SHARED, *linked_to(OPENBLAS)
    )
    program = build(folder / "columns", "host/columns.c", "-O1", *linked_to(host))

    def count(scenario, **settings):
        env = {"LD_PRELOAD": PRELOAD, "OPENBLAS_NUM_THREADS": 1, "HOST_THREADS": 3}
        env |= {"FERRYBLAS_THREADS": 3} | settings
        return int(run(program, scenario, env=env, timeout=120).stdout)

    return count


def test_threads_take_over_a_run_in_any_type_and_direction(host_calls):
    assert 0 < host_calls("types") < 3 * CALLS


@pytest.mark.parametrize("limit", ["HOST_THREADS", "FERRYBLAS_THREADS"])
def test_with_one_thread_allowed_the_host_takes_all(host_calls, limit):
    assert host_calls("types", **{limit: 1}) == 3 * CALLS


def test_threads_touch_no_page_outside_the_vectors(host_calls):
    assert 0 < host_calls("fresh") < 3 * CALLS


def test_vectors_that_overlap_stay_with_the_host(host_calls):
    assert host_calls("overlap") == CALLS


def test_threads_and_a_forked_child_copy_at_once(host_calls):
    assert host_calls("crowd") > 0

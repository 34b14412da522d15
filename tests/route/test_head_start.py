"""When the GPU opens ahead of a large call, and a script that hides it meanwhile."""

import pytest


@pytest.mark.parametrize(
    ("settings", "opens"),
    [
        ({}, False),
        ({"FERRYBLAS_HEAD_START": "on"}, True),
        ({"FERRYBLAS_HEAD_START": "on", "FERRYBLAS_MODE": "host"}, False),
    ],
)
def test_a_head_start_opens_the_gpu_at_the_first_call(process, gpu, settings, opens):
    snippet = f"""
assert not (driver_is_loaded() or threads_named("ferryblas open"))
ddot(8)
wait_for_the_background()
assert driver_is_loaded() == bool(blas.ferryblas_device_name()) == {opens}
assert blas.ferryblas_kernel_launches() == 0"""
    assert process(snippet, **gpu, **settings) == ""


@pytest.mark.parametrize("head_start", ["off", "on"])
def test_a_script_that_hides_the_gpu_after_its_first_call_does_not_compute_on_it(
    process, gpu, slow_reference, head_start
):
    """NumPy's import makes such a call. The run before has used the GPU."""
    snippet = """
ddot(8)
wait_for_the_background()
if "HIDES" in os.environ: os.environ["CUDA_VISIBLE_DEVICES"] = ""
for _ in range(6): dgemm(256), wait_for_the_background()
assert (count(b"dgemm", DEVICE).calls == 0) == ("HIDES" in os.environ)"""
    env = gpu | slow_reference | {"FERRYBLAS_HEAD_START": head_start}
    process(snippet, **env)
    process(snippet, **env, HIDES=1)

"""Other vendors' cards, as poser.c shows them: which is chosen, and what it is given to do."""

import re

import pytest
from harness import BUILD, FERRYBLAS, run
from native import REFERENCE, SHARED, build, linked_to
from posing import posing_as

RADEON, H100 = "gfx1100", "NVIDIA H100 PCIe"
ARC, IRIS = "Intel(R) Arc(TM) A770 Graphics", "Intel(R) Iris(R) Xe Graphics"


def calls(cards, names, status=0, **settings):
    env = posing_as(cards) | {"FERRYBLAS_MODE": "device"} | settings
    return run(BUILD / "bin/device_client", *names.split(), env=env, status=status, timeout=300)


@pytest.mark.parametrize(
    ("cards", "call", "chosen"),
    [
        ("cpu iris", "sdot", IRIS),
        ("iris arc", "sdot", ARC),
        ("arc radeon iris", "sdot", RADEON),
        ("arc h100 radeon", "sdot", H100),
        ("arc rx580", "ddot", "gfx803"),
        ("fpga radeon-clover iris", "sdot", IRIS),
        ("radeon-mesa radeon", "sdot", RADEON),
    ],
)
def test_the_best_card_that_can_serve_is_chosen(cards, call, chosen):
    result = calls(cards, call)
    assert (result.stdout, result.stderr) == (f"14 on {chosen}\n", "")


def test_launches_keep_to_each_kernels_own_limits():
    assert calls("cramped", "sdot dgemm").stdout == "14 on Cramped\n256 on Cramped\n"


def test_ranks_do_not_take_one_card_for_two():
    rank = {"MPI_LOCALRANKID": 1, "MPI_LOCALNRANKS": 2}
    assert calls("radeon radeon-mesa", "sdot", **rank).stdout == f"14 on {RADEON}\n"


@pytest.mark.parametrize(("card", "cause"), [("mute", "CL_BUILD_PROGRAM"), ("wrong", "wrong")])
def test_a_card_that_fails_its_first_check_gives_way(card, cause):
    result = calls(f"{card} radeon", "sdot ddot")
    assert result.stdout == 2 * f"14 on {RADEON}\n"
    assert re.fullmatch(f"ferryblas: warning: .* is passed over: .*{cause}.*\n", result.stderr)


def test_a_card_that_cannot_serve_says_why():
    result = calls("radeon-clover", "sdot", FERRYBLAS_ON_ERROR="host")
    assert result.stdout == "14 on host\n"
    assert "it has OpenCL 1.1, and ferryblas needs 1.2" in result.stderr


def test_info_says_why_each_card_is_passed_over():
    info = run(FERRYBLAS, "info", env=posing_as("fpga radeon-clover mute cpu")).stdout
    flaws = re.findall("passed over: (.*)", info)
    assert flaws[:2] == ["it is an emulator", "it has OpenCL 1.1, and ferryblas needs 1.2"]
    assert "first check" in flaws[2]
    assert "Chosen: 3 " in info


def test_info_names_a_card_under_two_platforms():
    env = posing_as("radeon-mesa radeon cpu") | {"FERRYBLAS_DEVICE": "2"}
    assert run(FERRYBLAS, "info", env=env).stdout.count("it is the same card as 1") == 1


@pytest.mark.parametrize("call", ["ddot", "dsdot"])
def test_the_lack_of_double_precision_does_not_cost_single(call):
    result = calls("arc", f"{call} " * 5 + "sdot", FERRYBLAS_ON_ERROR="host")
    assert result.stdout == 5 * "14 on host\n" + f"14 on {ARC}\n"


def test_subnormals_stay_off_a_card_that_flushes_them():
    result = calls("rx580", "snrm2 isamax strsv sgesv sdot", FERRYBLAS_LOG="calls")
    assert result.stdout == "5 on host\n1 on host\n4 on host\n4 on host\n14 on gfx803\n"
    assert result.stderr.count("(subnormal input)") == 4
    assert "subnormal" in calls("rx580", "snrm2", -6, FERRYBLAS_HOST_BLAS="none").stderr


@pytest.mark.parametrize(
    ("cards", "taker"),
    [("mute iris radeon", RADEON), ("arc cpu", "host"), ("iris", "host")],
)
def test_in_auto_a_slow_host_leaves_dgemm_to_a_gpu_with_double_precision(cards, taker, tmp_path):
    options = [f"-DTERMS_A_MICROSECOND={50 if taker == 'host' else 4}", *linked_to(REFERENCE)]
    slow = build(tmp_path / "libslow.so", "route/slow_blas.c", *SHARED, *options)
    settings = {"FERRYBLAS_MODE": "auto", "FERRYBLAS_HOST_BLAS": slow, "XDG_CACHE_HOME": tmp_path}
    assert calls(cards, "open dgemm", **settings).stdout.endswith(f"\n256 on {taker}\n")

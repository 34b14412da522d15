"""HPL and ScaLAPACK's PBLAS testers pass their own checks on two ranks, through the device."""

import re
import shutil
from pathlib import Path

import pytest
from harness import BUILD, FERRYBLAS, ON_DEVICE, ROOT, assert_reached_kernels, run
from native import SYSTEM

# Shared memory and loopback only.
TWO_RANKS = """mpirun --allow-run-as-root --oversubscribe --bind-to none -n 2
--mca pml ob1 --mca btl self,vader --mca oob_tcp_if_include lo""".split()  # noqa: SIM905


def run_on_two_ranks(program, folder, routines):
    run(
        *TWO_RANKS,
        *["--output-filename", folder / "log", FERRYBLAS, "run", "--", program],
        env=ON_DEVICE,
        cwd=folder,
    )
    ranks = sorted(folder.glob("log/*/rank.*"))
    assert len(ranks) == 2
    for rank in ranks:
        assert_reached_kernels((rank / "stderr").read_text(), routines)
    return (ranks[0] / "stdout").read_text()


def with_values(text, values):
    """Netlib's input files hold a value and then its description on each line."""
    for description, value in values.items():
        text, found = re.subn(rf"(?m)^.*\s({description})", rf"{value} \1", text, count=1)
        assert found, description
    return text


def test_hpl(tmp_path):
    shutil.copy(Path(__file__).with_name("hpccinf.txt"), tmp_path)
    run_on_two_ranks("hpcc", tmp_path, "dgemm dtrsm idamax")
    report = (tmp_path / "hpccoutf.txt").read_text()
    assert re.search(r"\|\|Ax-b\|\|_oo.*PASSED", report)
    assert "FAILED" not in report
    assert "Success=1" in report


@pytest.mark.parametrize("level", [1, 2, 3], ids="level{}".format)
@pytest.mark.parametrize("letter", "sdcz", ids="type_{}".format)
def test_pblas(letter, level, tmp_path):
    testers = SYSTEM / "scalapack/openmpi-tests/PBLAS"
    name = f"P{letter.upper()}BLAS{level}TST.dat"
    grids = {"number of process grids": 2, "values of P": "1 2", "values of Q": "2 1"}
    # The error exits need the tester's own handler, which a shared ScaLAPACK does not call.
    values = grids | {"logical flag, T to test error exits": "F"}
    (tmp_path / name).write_text(with_values((testers / name).read_text(), values))
    routine = letter + ["axpy", "gemv", "gemm"][level - 1]
    report = run_on_two_ranks(testers / f"{letter}pb{level}tst", tmp_path, routine)
    rows = re.findall(r"\| +P\w+ +(\d+) +(\d+) +(\d+) +(\d+)", report)
    assert len(rows) >= 7, report
    assert all(int(passed) == int(total) > 0 for total, passed, _, _ in rows), report


def test_the_ranks_of_a_machine_take_its_devices_in_turn():
    two_devices = {"POCL_DEVICES": "pthread pthread", "FERRYBLAS_DEVICE": "Portable"}
    info = run(*TWO_RANKS, FERRYBLAS, "info", env=two_devices).stdout
    assert len(set(re.findall(r"Chosen: (\d+)", info))) == 2, info


def test_the_benchmark_checks_its_product():
    path = f"{BUILD / 'bin'}:/usr/bin:/bin"
    result = run(ROOT / "bench/programs/mpi", 300, 64, env=ON_DEVICE | {"PATH": path})
    assert result.stdout.count("checked") == 2
    assert_reached_kernels(result.stderr, "dgemm")

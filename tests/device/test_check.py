"""`ferryblas check`, and the kernels that it builds, compiled for GPUs that we do not have."""

import itertools
import re
import shlex

import pytest
from harness import FERRYBLAS, ROOT, run
from posing import posing_as

KERNELS = {path.stem: path for path in (ROOT / "src").rglob("*.cl")}
CLANG = [
    "clang",
    "-xcl",
    "-cl-std=CL1.2",
    "-Xclang",
    "-finclude-default-header",
    "-nogpulib",
    "-O1",
]


@pytest.fixture(scope="module")
def checked(tmp_path_factory):
    """The report, the kernels that were launched, and each program's options and source."""
    folder = tmp_path_factory.mktemp("check")
    records = {"POSE_LAUNCHES": folder / "launches", "POSE_BUILDS": folder / "builds"}
    env = posing_as("cpu cpu", "auto") | records | {"XDG_CACHE_HOME": folder}
    report = run(FERRYBLAS, "check", "--types", " D", env=env).stdout
    builds = [build.split("\n", 1) for build in records["POSE_BUILDS"].read_text().split("\f")[:-1]]
    return report, set(records["POSE_LAUNCHES"].read_text().split()), builds


def test_the_report_names_the_driver_and_each_check(checked):
    report, _, _ = checked
    assert "Portable Computing Language, driver" in report
    rows = re.findall(r"^ +\d+/\d+ .* ok +error (\S+) ulp", report, re.MULTILINE)
    assert f"{len(rows)} of {len(rows)} checks passed" in report
    assert 0 < max(map(float, rows)) < 200


def test_it_runs_every_kernel(checked):
    sources = "".join(path.read_text() for path in KERNELS.values())
    kernels = re.findall(r"^(?:GROUP_KERNEL|kernel .*)\s+void (\w+)", sources, re.MULTILINE)
    assert checked[1] == set(kernels)


def test_a_wrong_answer_fails_it(tmp_path):
    env = posing_as("sloppy") | {"XDG_CACHE_HOME": tmp_path}
    result = run(FERRYBLAS, "check", "--types", "s", env=env, status=1)
    assert re.search(r"axpy +WRONG", result.stdout)
    assert re.search(r"gemm +FAILED .*CL_BUILD_PROGRAM_FAILURE", result.stdout)
    assert "bug report" in result.stderr


@pytest.mark.parametrize("cards", ["radeon-clover", "arc"])
def test_checking_nothing_fails_it(cards):
    result = run(FERRYBLAS, "check", "--types", "z", env=posing_as(cards), status=1)
    assert "nothing could be checked" in result.stderr


@pytest.mark.parametrize("types", ["", "x", "dq"])
def test_bad_types_are_refused(types):
    assert "s, d, c and z" in run(FERRYBLAS, "check", "--types", types, status=125).stderr


def compile_for(target, options, source):
    return run(
        *CLANG, *target.split(), *shlex.split(options), "-S", "-o-", "-", input=source
    ).stdout


def level3(multiply):
    files = ["scalar", "packed", multiply, "pack"]
    return "".join(KERNELS[name].read_text() for name in files)


def test_the_portable_kernels_compile_for_amd(checked):
    staged = (
        "-DPARTS=2 -DDOUBLE=0 -DGROUP=64 -DTILE_M=128 -DTILE_N=128 -DSTEP=8 -DSWATH=16 -DWIDTH=4 "
        "-DVECTORS=2 -DCOLUMNS=8 -DGROUP_M=16 -DGROUP_N=16 -DSTAGED=1"
    )
    for options, source in [*checked[2], (staged, level3("multiply_portable"))]:
        assert ".amdhsa_kernel" in compile_for(
            "-target amdgcn-amd-amdhsa -mcpu=gfx1030", options, source
        )


@pytest.mark.parametrize(("tensor", "instruction"), [(80, "m8n8k4"), (90, "m16n8k8")])
def test_the_tensor_core_kernel_compiles_for_nvidia(tensor, instruction):
    shape = f"-DGROUP=64 -DTILE_M=128 -DTILE_N=128 -DSTEP=16 -DSWATH=16 -DWIDE=1 -DTENSOR={tensor}"
    for parts, double in itertools.product([1, 2], [0, 1]):
        options = f"{shape} -DPARTS={parts} -DDOUBLE={double}"
        ptx = compile_for(
            "-target nvptx64-nvidia-nvcl -march=sm_80", options, level3("multiply_tensor")
        )
        assert f"mma.sync.aligned.{instruction}" in ptx


NVIDIA = "-target nvptx64-nvidia-nvcl -march=sm_80"


@pytest.mark.parametrize(
    ("target", "file", "defines", "instruction"),
    [
        (NVIDIA, "residue_mma", "-DNVIDIA_MMA=80 -DACROSS=2 -DSTAGES=4", "m16n8k32"),
        (NVIDIA, "residue_mma", "-DNVIDIA_MMA=75 -DACROSS=2 -DSTAGES=2", "m8n8k16"),
        (NVIDIA, "residue_dots", "-DNVIDIA_DP4A", "dp4a"),
        ("-target amdgcn-amd-amdhsa -mcpu=gfx1030", "residue_dots", "-DAMD_SDOT4", "v_dot4"),
    ],
)
def test_the_vendors_integer_kernels_compile(checked, target, file, defines, instruction):
    ((options, source),) = (build for build in checked[2] if "-DPLAIN" in build[0])
    source = source.replace(KERNELS["residue_dots"].read_text(), KERNELS[file].read_text())
    assert instruction in compile_for(target, options.replace("-DPLAIN", defines), source)

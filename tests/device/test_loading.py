"""Which OpenCL drivers are loaded, on machines that fake_machine.c and fake_driver.c make up."""

import re
import resource
import shutil
import sys

import pytest
from harness import BUILD, FERRYBLAS, ROOT, SYSTEM_PYTHON, run
from native import PRELOAD, SHARED, STAND_IN, linked_to

NVIDIA, AMD, INTEL = "libnvidia-opencl.so.1", "libamdocl64.so", "libigdrcl.so"
MESA, CPU, UNKNOWN = "libRusticlOpenCL.so.1", "libpocl-fake.so", "libmali.so"
ALL = [NVIDIA, AMD, INTEL, MESA, CPU, UNKNOWN]
RENDER = "dev/dri/renderD128"
GEFORCE, RADEON = ("0000:01:00.0", "0x10de"), ("0000:03:00.0", "0x1002")
ARC, IRIS, BMC = ("0000:05:00.0", "0x8086"), ("0000:00:02.0", "0x8086"), ("0000:02:00.0", "0x1a03")

ENABLE = """import ctypes, ferryblas
ferryblas.enable()
print("GPU" if ferryblas.summary().device else "none")
print("OpenCL" if "libOpenCL" in open("/proc/self/maps").read() else "")
ctypes.CDLL(None).fflush(None)"""

TRACER = """#include <dlfcn.h>
#include <stdio.h>
int clSetKernelArg(void* kernel, unsigned index, size_t size, void* value) {
  puts("traced");
  int (*real)(void*, unsigned, size_t, void*) = dlsym(RTLD_NEXT, "clSetKernelArg");
  return real(kernel, index, size, value);
}"""
LISTER = """#include <dlfcn.h>
int clGetPlatformIDs(unsigned room, void* ids, unsigned* count) {
  int (*real)(unsigned, void*, unsigned*) = dlsym(RTLD_NEXT, "clGetPlatformIDs");
  return real(room, ids, count);
}"""


@pytest.fixture
def machine(tmp_path):
    """Gives the environment of a machine. All drivers are installed, and those named registered."""

    def make(nodes=(), cards=(), registered=ALL, with_gpu=""):
        files = dict.fromkeys(nodes, "") | {f"vendors/{name}.icd": name for name in registered}
        for slot, vendor in cards:
            files[f"sys/bus/pci/devices/{slot}/class"] = "0x030000"
            files[f"sys/bus/pci/devices/{slot}/vendor"] = vendor
        for path, text in files.items():
            (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / path).write_text(text + "\n")
        for name in ALL:
            shutil.copy(BUILD / "lib/libfake_driver.so", tmp_path / name)
        return {
            "LD_PRELOAD": BUILD / "lib/libfake_machine.so",
            "FAKE_ROOT": tmp_path,
            "LD_LIBRARY_PATH": tmp_path,
            "OCL_ICD_VENDORS": tmp_path / "vendors",
            "OCL_ICD_FILENAMES": "",
            "CUDA_VISIBLE_DEVICES": "0",
            "FERRYBLAS_DEVICE": "",
            "DRIVER_WITH_GPU": with_gpu,
            "PYTHONPATH": BUILD / "lib/python",
        }

    return make


def loaded_by(output):
    return set(re.findall("^loaded (.*)", output, re.MULTILINE))


def enable(env, *launcher):
    """The drivers that ferryblas.enable() loads, and whether it opens a GPU."""
    output = run(*launcher, sys.executable, "-c", ENABLE, env=env).stdout
    assert "OpenCL" not in output.split()
    return loaded_by(output), "GPU" in output.split()


def on_device(env, **options):
    env = env | {"FERRYBLAS_MODE": "device", "FERRYBLAS_ON_ERROR": "host"}
    return run(BUILD / "bin/device_client", "ddot", env=env, **options).stdout


@pytest.mark.parametrize(
    "file", [PRELOAD, STAND_IN, STAND_IN.with_name("ferryblas-tools")], ids=lambda path: path.name
)
def test_nothing_links_opencl(file):
    assert "libOpenCL" not in run("readelf", "-d", file).stdout


@pytest.mark.parametrize(
    ("nodes", "cards", "registered", "driver"),
    [
        pytest.param(["dev/nvidiactl"], [], [CPU], NVIDIA, id="container without sysfs"),
        pytest.param([], [GEFORCE], ALL, NVIDIA, id="node not yet made"),
        pytest.param(["dev/nvidiactl", RENDER], [GEFORCE, IRIS], ALL, NVIDIA, id="laptop"),
        pytest.param(["dev/dxg"], [], [CPU, MESA, UNKNOWN], {NVIDIA, MESA}, id="WSL"),
        pytest.param(["dev/kfd", RENDER], [RADEON], ALL, AMD, id="ROCm"),
        pytest.param([RENDER], [RADEON], [MESA, CPU], MESA, id="Radeon under Mesa"),
        pytest.param([RENDER], [ARC], ALL, INTEL, id="Arc"),
        pytest.param([RENDER], [IRIS], [INTEL, CPU], INTEL, id="integrated"),
        pytest.param(["dev/mali0"], [], ALL, UNKNOWN, id="another vendor"),
    ],
)
def test_a_gpus_driver_is_loaded_alone(machine, nodes, cards, registered, driver):
    drivers = driver if isinstance(driver, set) else {driver}
    with_gpu = NVIDIA if NVIDIA in drivers else driver
    assert enable(machine(nodes, cards, registered, with_gpu)) == (drivers, True)


@pytest.mark.parametrize(
    ("nodes", "cards", "registered", "variables"),
    [
        pytest.param([], [BMC], ALL, {}, id="server"),
        pytest.param([], [BMC], ALL, {"FERRYBLAS_DEVICE": "H100"}, id="a name for other nodes"),
        pytest.param([], [RADEON], ALL, {}, id="container without the node"),
        pytest.param([RENDER], [IRIS], [CPU], {}, id="no driver for it"),
        pytest.param(["dev/nvidiactl"], [GEFORCE], ALL, {"CUDA_VISIBLE_DEVICES": ""}, id="hidden"),
    ],
)
def test_without_a_gpu_no_driver_is_loaded(machine, nodes, cards, registered, variables):
    assert enable(machine(nodes, cards, registered, NVIDIA) | variables) == (set(), False)


def test_a_gpus_driver_that_has_none_does_not_bring_in_the_cpus(machine):
    assert enable(machine(["dev/nvidiactl"], registered=[CPU])) == ({NVIDIA}, False)


@pytest.mark.parametrize(
    ("driver", "cards", "ranks", "users", "queues"),
    [
        (NVIDIA, 1, 1, None, None),
        (NVIDIA, 1, 4, None, "2"),
        (NVIDIA, 1, 16, None, "1"),
        (NVIDIA, 4, 4, None, None),
        (NVIDIA, 4, 8, None, "4"),
        (NVIDIA, 1, 16, "32", "32"),
        (UNKNOWN, 1, 16, None, None),
    ],
)
def test_ranks_divide_a_cards_work_queues_and_the_program_sees_no_change(
    machine, tmp_path, driver, cards, ranks, users, queues
):
    name = "CUDA_DEVICE_MAX_CONNECTIONS"
    env = machine([f"dev/nvidia{card}" for card in range(cards)], with_gpu=driver)
    env |= {"OCL_ICD_VENDORS": driver, "XDG_CACHE_HOME": tmp_path}
    env |= {"OMPI_COMM_WORLD_LOCAL_SIZE": ranks} | ({name: users} if users else {})
    script = f"{ENABLE}\nimport os; os.system('echo inherited ${name}.')"
    output = run(sys.executable, "-c", script, env=env).stdout
    assert "GPU" in output.split()
    assert set(re.findall("queues (.*)", output)) == {queues} - {None}
    assert f"inherited {users or ''}." in output


def test_a_name_reaches_the_gpu_of_any_driver(machine):
    env = machine([RENDER], registered=[CPU], with_gpu=CPU)
    assert enable(env | {"FERRYBLAS_DEVICE": "Portable"}) == ({CPU, NVIDIA}, True)


@pytest.mark.parametrize("listed", ["", NVIDIA, f" {NVIDIA} ::{CPU}"])
def test_nvidias_driver_needs_no_icd_file_under_the_launcher_or_in_device_mode(machine, listed):
    env = machine(["dev/nvidiactl"], [], [CPU], NVIDIA) | {"OCL_ICD_FILENAMES": listed}
    assert enable(env, FERRYBLAS, "run", "--") == ({NVIDIA}, True)
    assert re.fullmatch(f"loaded {NVIDIA}\n14 on (?!host).*\n", on_device(env))


def test_info_lists_all_drivers_with_the_gpus_first(machine, tmp_path):
    env = machine(["dev/nvidiactl"], with_gpu=NVIDIA) | {"FERRYBLAS_MODE": "host"}
    script = "import ferryblas; assert ferryblas.info().devices[0].is_chosen"
    output = run(sys.executable, "-c", script, env=env).stdout
    assert output.startswith(f"loaded {NVIDIA}")
    assert loaded_by(output) == set(ALL)


@pytest.mark.parametrize("form", ["{}", "{}.icd", "vendors/{}.icd"])
def test_the_choice_of_a_single_driver_is_respected(machine, tmp_path, form):
    env = machine(["dev/nvidiactl"]) | {"OPENCL_VENDOR_PATH": tmp_path / "vendors"}
    name = form.format(CPU)
    env["OCL_ICD_VENDORS"] = tmp_path / name if "/" in name else name
    assert loaded_by(on_device(env)) == {CPU}


@pytest.mark.parametrize("source", [TRACER, TRACER + "\n" + LISTER], ids=["one call", "listing"])
def test_a_tracer_sees_the_calls_to_an_unregistered_driver(machine, tmp_path, source):
    tracer = tmp_path / "libtracer.so"
    run("cc", *SHARED, "-D_GNU_SOURCE", "-o", tracer, "-xc", "-", input=source)
    output = on_device(machine(registered=[CPU], with_gpu=NVIDIA) | {"LD_PRELOAD": tracer})
    assert re.search("traced\n14 on (?!host)", output), output


def test_a_program_that_links_the_loader_is_no_tracer(machine, tmp_path):
    program, source = tmp_path / "client", ROOT / "tests/device/client.c"
    run("cc", "-I", ROOT / "include", "-o", program, source, *linked_to(PRELOAD), "-lOpenCL")
    env = machine(["dev/nvidiactl"], with_gpu=NVIDIA) | {"FERRYBLAS_MODE": "device"}
    assert loaded_by(run(program, "ddot", env=env).stdout) == {NVIDIA}


def test_a_module_keeps_the_loader_that_it_brings(machine, tmp_path):
    """As pip's pyopencl does, whose loader reads a vendors folder of its own."""
    loader, module = tmp_path / "libOpenCL-private.so", tmp_path / "module.so"
    run("cc", *SHARED, "-o", loader, "-xc", "-", input="int clGetPlatformIDs() { return 99; }")
    source = "int clGetPlatformIDs(); int ask() { return clGetPlatformIDs(0, 0, 0); }"
    run("cc", *SHARED, "-o", module, "-xc", "-", "-xnone", *linked_to(loader), input=source)
    script = f"""import ctypes, os
print(ctypes.CDLL({str(module)!r}).ask(), os.environ["OCL_ICD_VENDORS"], end="")"""
    env = machine(["dev/nvidiactl"], registered=[CPU])
    output = run(FERRYBLAS, "run", "--", SYSTEM_PYTHON, "-c", script, env=env).stdout
    assert output == f"99 {env['OCL_ICD_VENDORS']}"


def test_a_gpus_driver_needs_no_room_for_each_core(machine):
    """The client maps under 96 MiB, so the limit leaves 1 GiB, and not 96 MiB more for a core."""

    def limit():
        resource.setrlimit(resource.RLIMIT_AS, [(1024 + 96) << 20] * 2)

    env = machine(["dev/nvidiactl"], registered=[CPU])
    env |= {"OPENBLAS_NUM_THREADS": 1, "MALLOC_ARENA_MAX": 1}
    assert loaded_by(on_device(env, preexec_fn=limit)) == {NVIDIA}

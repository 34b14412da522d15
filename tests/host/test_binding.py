"""Each module reaches the BLAS that it would have reached without us, and gets its answers."""

import itertools
import os
import random
import re

import pytest
from harness import FERRYBLAS, ON_DEVICE, SYSTEM_PYTHON, assert_reached_kernels, python_of, run
from native import OPENBLAS, PRELOAD, SHARED, STAND_IN, WIDE_REFERENCE, build, linked_to

WITH_US = {"LD_PRELOAD": PRELOAD}
LAZY, NOW, GLOBAL, DEEP = os.RTLD_LAZY, os.RTLD_NOW, os.RTLD_GLOBAL, os.RTLD_DEEPBIND

# The ways in which a module comes by the address of ddot_.
STYLES = {
    "through the PLT": [],
    "through a sealed slot": ["-fno-plt", "-Wl,-z,now,-z,relro"],
    "through a copy": ["-DBY_POINTER"],
}
MARKS = [100, 200, 300]


def marked_blas(folder, mark, *macros):
    options = [f"-D{macro}" for macro in [f"MARK={mark}", *macros]]
    return build(folder / f"libown{mark}.so", "host/marked_blas.c", *SHARED, *options)


def module(path, *options):
    return build(path, "host/module.c", "-O2", *SHARED, *options)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("binding")


@pytest.fixture(scope="module")
def blases(folder):
    return [marked_blas(folder, 100), marked_blas(folder, 200, "PRUNED"), marked_blas(folder, 300)]


@pytest.fixture(scope="module")
def modules(folder, blases):
    """For each style, a module on each of the three BLASes."""
    return {
        style: [
            module(folder / f"{style} {i}.so", *options, *linked_to(blas))
            for i, blas in enumerate(blases)
        ]
        for style, options in STYLES.items()
    }


@pytest.fixture(scope="module")
def driver(folder):
    return build(folder / "modules", "host/modules.c")


def opening(which, path, flags):
    return [f"o{which}", path, flags]


def same_with_us(driver, steps):
    """What the steps print, with us and without, and how many of the calls we saw."""
    alone, with_us = run(driver, *steps), run(driver, *steps, env=WITH_US)
    assert with_us.stdout == alone.stdout, steps
    return with_us.stdout.split(), int(with_us.stderr)


@pytest.mark.parametrize("flags", [LAZY, NOW], ids=["lazy", "now"])
@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize("count", [2, 3])
def test_each_module_reaches_its_own_in_every_order(driver, modules, count, style, flags):
    orders = list(itertools.permutations(range(count)))
    for loads, calls in itertools.product(orders, orders):
        first, *others = loads
        steps = [word for i in loads for word in opening(i, modules[style][i], flags)]
        steps += [f"c{i}" for i in calls] + [f"x{first}"] + [f"c{i}" for i in others]
        # Another module is then likely to lie where the first did.
        successor = first if count == 3 else 2
        steps += [*opening(first, modules[style][successor], flags), f"c{first}"]
        printed, seen = same_with_us(driver, steps)
        values = [str(MARKS[i] + 5) for i in (*calls, *others, successor)]
        assert printed == [*values[:count], "gone", *values[count:]]
        assert seen == len(values)


@pytest.mark.parametrize("seed", range(40))
def test_scopes_are_the_loaders(driver, modules, seed):
    draw = random.Random(seed)
    steps, opened = [], []
    for i in draw.sample(range(3), 3):
        flags = draw.choice([LAZY, NOW]) | draw.choice([0, GLOBAL, DEEP])
        steps += opening(i, modules[draw.choice(list(STYLES))][i], flags)
        opened.append(i)
        steps += [f"c{j}" for j in opened if draw.random() < 0.3]
    same_with_us(driver, steps + [f"c{i}" for i in opened] * 2)


@pytest.mark.parametrize("flags", [NOW, NOW | GLOBAL], ids=["local", "global"])
def test_a_blas_goes_with_its_module(driver, modules, blases, flags):
    first, second, _ = modules["through the PLT"]
    steps = [*opening(0, first, flags), *opening(1, blases[0], NOW), "c0", "x0", "x1"]
    printed, _ = same_with_us(driver, [*steps, *opening(0, second, flags), "c0"])
    assert printed == ["105", "gone", "gone", "205"]


def test_a_library_that_names_no_blas_gets_that_of_the_module_that_brought_it(
    driver, modules, blases, tmp_path
):
    library = module(tmp_path / "libbare.so")
    parent = tmp_path / "parent.so"
    run("cc", *SHARED, "-o", parent, *linked_to(library), *linked_to(blases[2]))
    steps = [*opening(0, modules["through the PLT"][0], NOW), *opening(1, parent, NOW), "c1", "c0"]
    assert same_with_us(driver, steps) == (["305", "105"], 2)


def test_a_private_blas_never_serves_a_module_that_has_none(driver, modules, tmp_path):
    steps = [*opening(0, modules["through the PLT"][0], NOW), "c0"]
    steps += [*opening(1, module(tmp_path / "ours.so", *linked_to(PRELOAD)), NOW), "c1", "c0"]
    assert run(driver, *steps, env=WITH_US).stdout.split() == ["105", "5", "105"]


def test_a_module_that_is_loaded_unannounced_is_known_by_its_return_address(
    driver, blases, tmp_path
):
    options = ["-nostartfiles", "-fno-optimize-sibling-calls", *linked_to(blases[0])]
    steps = [*opening(0, module(tmp_path / "quiet.so", *options), NOW), "c0", "c0"]
    assert same_with_us(driver, steps) == (["105", "105"], 2)


def test_the_setting_overrides_all(driver, modules, blases):
    steps = [*opening(0, modules["through the PLT"][0], NOW), "c0"]
    assert run(driver, *steps, env=WITH_US | {"FERRYBLAS_HOST_BLAS": blases[2]}).stdout == "305\n"


@pytest.mark.parametrize("log", ["calls", "summary"])
def test_the_log_says_which_host_served_which_module(driver, modules, blases, log, tmp_path):
    first, second, _ = modules["through the PLT"]
    wide = module(tmp_path / "wide.so", *linked_to(WIDE_REFERENCE))
    steps = [*opening(0, first, NOW), *opening(1, second, LAZY), *opening(2, wide, NOW)]
    result = run(driver, *steps, "c0", "c1", "c0", "c2", env=WITH_US | {"FERRYBLAS_LOG": log})
    assert re.findall(r"^ferryblas host of (.*): (/.*) \((.*)\)$", result.stderr, re.M) == [
        (str(first), str(blases[0]), "an unknown BLAS"),
        (str(second), str(blases[1]), "an unknown BLAS"),
        (
            str(wide),
            str(WIDE_REFERENCE),
            "calls passed on: its integers are not known to match ours",
        ),
    ]


def test_info_says_which_host_would_serve_a_file(driver, modules, blases, tmp_path):
    own = modules["through the PLT"][1]
    wide = build(tmp_path / "$(wide)", "host/conventions.c", *linked_to(WIDE_REFERENCE))
    assert run(FERRYBLAS, "info", own, wide, driver).stdout.splitlines() == [
        f"Host of {own}: {blases[1]} (an unknown BLAS)",
        f"Host of {wide}: {WIDE_REFERENCE}, to which its calls are passed on untouched",
        f"Host of {driver}: it has no BLAS of its own",
    ]
    assert "not a dynamically linked" in run(FERRYBLAS, "info", __file__, status=1).stderr


@pytest.fixture(scope="module")
def mkl():
    return next((python_of("mkl").parents[1] / "lib").glob("libmkl_rt.so.*"))


@pytest.fixture
def caller_on(tmp_path):
    """Gives a function that makes one of conventions.c's calls over a library, with us and without,
    and returns what both printed."""

    def prepare(library, *macros, **env):
        options = [f"-D{macro}" for macro in macros]
        program = build(tmp_path / "calls", "host/conventions.c", *options, *linked_to(library))
        env |= {"MKL_THREADING_LAYER": "SEQUENTIAL"}

        def call(name, **settings):
            printed = run(program, name, env=env).stdout
            assert run(program, name, env=env | WITH_US | settings).stdout == printed
            return printed.strip()

        return call

    return prepare


SETTINGS = [{}, ON_DEVICE, {"FERRYBLAS_HOST_BLAS": OPENBLAS}, {"FERRYBLAS_HOST_BLAS": "none"}]


@pytest.mark.parametrize("macros", [[], ["PRUNED"]], ids=["whole", "pruned"])
def test_other_conventions_are_passed_on_in_any_mode(caller_on, macros, tmp_path):
    f2c = caller_on(marked_blas(tmp_path, 1, "F2C", *macros), "F2C")
    for settings in SETTINGS:
        assert (f2c("zdotc", **settings), f2c("sdot", **settings)) == ("3+5i", "9")
    wide = caller_on(marked_blas(tmp_path, 2, "WIDE", *macros), "WIDE")
    for settings in SETTINGS:
        assert wide("ddot", **settings) == "2 7"


def test_the_rest_of_such_a_library_still_reaches_the_device(tmp_path):
    blas = marked_blas(tmp_path, 100, "F2C", "PRUNED")
    program = build(tmp_path / "calls", "host/conventions.c", "-DF2C", *linked_to(blas))
    result = run(program, "ddot", env=WITH_US | ON_DEVICE)
    assert result.stdout == "5 5\n"
    assert_reached_kernels(result.stderr, "ddot")


def test_a_library_that_we_do_not_know_reports_its_own_bad_arguments(caller_on, blases):
    assert caller_on(blases[0])("bad") == "dgemm 101 111 112 refuses m = -1\nc is 7"


def test_libblas64(caller_on):
    call = caller_on(WIDE_REFERENCE, "WIDE")
    assert (call("ddot"), call("zdotc")) == ("0 5", "3+5i")


@pytest.mark.parametrize("layer", ["LP64", "ILP64", "GNU,LP64"])
def test_mkl(caller_on, mkl, layer):
    macros = {"LP64": ["MKL"], "ILP64": ["MKL", "WIDE"], "GNU,LP64": []}[layer]
    call = caller_on(mkl, *macros, MKL_INTERFACE_LAYER=layer)
    assert call("zdotc") == call("zdotc", **ON_DEVICE) == "3+5i"
    assert call("sdot") == "9"
    assert call("ddot") == ("0 5" if layer == "ILP64" else "5 5")
    for bad in ["bad", "bad in a routine that we do not export"]:
        assert re.fullmatch(r".*MKL ERROR: Parameter \d was incorrect.*\nc is 7", call(bad))


def test_mkl_serves_as_the_host_of_a_caller_with_other_conventions(caller_on, mkl):
    assert caller_on(OPENBLAS)("zdotc", FERRYBLAS_HOST_BLAS=mkl) == "3+5i"


@pytest.mark.parametrize("library", [PRELOAD, STAND_IN])
def test_the_mkl_that_we_load_is_not_taken_for_the_callers_own(library, mkl, tmp_path):
    """It puts itself into the global scope, with a zdotc_ that returns its value another way."""
    program = build(tmp_path / "calls", "host/conventions.c", *linked_to(library))
    env = {"FERRYBLAS_HOST_BLAS": mkl, "MKL_THREADING_LAYER": "SEQUENTIAL"}
    assert run(program, "sdot", "zdotc", env=env).stdout == "9\n3+5i\n"
    script = """import ctypes as c, sys
blas, one, x = c.CDLL(sys.argv[1]), c.byref(c.c_int(1)), (c.c_double * 2)(3, 4)
blas.ddot_.restype = blas.zdotc_.restype = c.c_double
print(blas.ddot_(one, x, one, x, one), blas.zdotc_(one, x, one, x, one))"""
    assert run(SYSTEM_PYTHON, "-c", script, library, env=env).stdout == "9.0 25.0\n"


def test_a_caller_that_asks_dlsym_gets_the_global_scopes_blas(blases):
    script = """import ctypes as c, sys
c.CDLL(sys.argv[1]), c.CDLL(sys.argv[2], c.RTLD_GLOBAL)
dot, one, x = c.CDLL(None).ddot_, c.byref(c.c_int(1)), c.byref(c.c_double(3))
dot.restype = c.c_double
print(dot(one, x, one, x, one))"""
    assert run(SYSTEM_PYTHON, "-Sc", script, *blases, env=WITH_US).stdout == "209.0\n"

"""The sources include only what the table in docs/design.md allows."""

import re

from harness import ROOT

ROWS = re.findall(r"^\| `(\w+)` \|[^|]*\|([^|]*)\|$", (ROOT / "docs/design.md").read_text(), re.M)
LISTED = {folder: re.findall(r"`(\w+)`", includes) for folder, includes in ROWS}


def allowed(folder):
    return {folder}.union(*map(allowed, LISTED[folder]))


def sources(folder):
    return [path for path in (ROOT / "src" / folder).rglob("*") if path.suffix in (".h", ".cpp")]


def test_each_folder_includes_only_those_below_it():
    folders = [path.name for path in (ROOT / "src").iterdir() if path.is_dir()]
    assert sorted(folders) == sorted(set(LISTED) & set(folders))
    for folder in folders:
        for path in sources(folder):
            assert set(re.findall(r'#include "(\w+)/', path.read_text())) <= allowed(folder), path


def test_opencl_stays_in_the_sources_of_device():
    for path in (path for folder in LISTED for path in sources(folder)):
        text = re.sub(r"//.*", "", path.read_text())
        if path.parent.name != "device":
            assert not re.search(r"\b_?cl_\w|\bCL[_/]|\bcl[A-Z]|device/opencl", text), path
        elif path.suffix == ".h" and path.name != "opencl.h":
            assert not re.search(r"<CL/|device/opencl", text), path

"""docs/first-steps.ipynb, run cell by cell in IPython, the shell behind Jupyter."""

import re

from harness import BUILD, ROOT, python_of, run

# As papermill does, it sets the size again after the cell that is tagged for that.
RUN_CELLS = """
import json, sys
from pathlib import Path
from IPython.core.interactiveshell import InteractiveShell

shell = InteractiveShell.instance()
for cell in json.loads(Path(sys.argv[1]).read_text())["cells"]:
    if cell["cell_type"] == "code":
        shell.run_cell("".join(cell["source"])).raise_error()
    if "parameters" in cell["metadata"].get("tags", []):
        shell.user_ns["n"] = 48
"""


def run_notebook(folder, **env):
    env |= {"PYTHONPATH": BUILD / "lib/python", "IPYTHONDIR": folder, "OPENBLAS_NUM_THREADS": 1}
    notebook = ROOT / "docs/first-steps.ipynb"
    result = run(python_of("notebook"), "-Bc", RUN_CELLS, notebook, env=env, timeout=300)
    assert "The answers agree." in result.stdout
    return result


def calls_in(output):
    rows = re.findall(r"^(dgemm|dgesv) +(host|device) +(\d+)", output, re.MULTILINE)
    return {(routine, route): int(calls) for routine, route, calls in rows}


def test_its_second_half_runs_on_the_device(tmp_path):
    result = run_notebook(tmp_path, FERRYBLAS_MODE="device", FERRYBLAS_ON_ERROR="throw")
    assert calls_in(result.stdout) == {("dgemm", "device"): 3, ("dgesv", "device"): 3}
    assert re.search(r", [1-9]\d* kernel launches", result.stdout)
    assert result.stderr == ""


def test_with_no_gpu_it_warns_and_runs_on_the_host(tmp_path):
    result = run_notebook(tmp_path, OCL_ICD_VENDORS="absent.icd", OCL_ICD_FILENAMES="")
    assert calls_in(result.stdout) == {("dgemm", "host"): 3, ("dgesv", "host"): 3}
    assert "NoGPUWarning" in result.stderr

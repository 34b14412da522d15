"""Runs clang-tidy on C++ sources: scripts/tidy.py BUILD_FOLDER SOURCE...

Most of its time goes to the standard headers, so sources that are compiled alike into one target
are checked as one file that includes them all.
"""

import json
import os
import re
import shlex
import subprocess
import sys
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

Compilation = tuple[str, tuple[str, ...]]  # a target's name, and the compiler's flags


def grouped(build: Path, sources: set[Path]) -> dict[Compilation, list[Path]]:
    groups = defaultdict(list)
    unseen = set(sources)
    for entry in json.loads((build / "compile_commands.json").read_text()):
        source = Path(entry["file"]).resolve()
        if source in unseen:
            unseen.remove(source)
            _compiler, *flags, _o, output, _c, _source = shlex.split(entry["command"])
            target = re.findall(r"CMakeFiles/(.+?)\.dir/", output)[0]
            groups[target, tuple(flags)].append(source)
    if unseen:
        sys.exit(f"No target compiles {', '.join(map(str, sorted(unseen)))}")
    return groups


def passes(folder: Path, compilation: Compilation, sources: list[Path]) -> bool:
    target, flags = compilation
    # The analyzer follows paths in included sources only under this name.
    unit = folder / f"UnifiedSource-{target}-{sources[0].stem}.cpp"
    unit.write_text("".join(f'#include "{source}"  // NOLINT\n' for source in sources))
    settings = Path(__file__).parents[1] / ".clang-tidy"
    command = ["clang-tidy", "--quiet", f"--config-file={settings}", str(unit), "--", *flags]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        print(result.stdout + result.stderr, flush=True)
    return result.returncode == 0


def main() -> int:
    build, *sources = (Path(argument).resolve() for argument in sys.argv[1:])
    groups = grouped(build, set(sources))
    folder = build / "tidy"
    folder.mkdir(exist_ok=True)
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        results = list(pool.map(lambda group: passes(folder, *group), groups.items()))
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())

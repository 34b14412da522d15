"""python -m ferryblas [OPTIONS --] SCRIPT [ARGUMENT...]: runs Python under `ferryblas run`."""

import os
import sys

from ._library import LAUNCHER

words = sys.argv[1:]
if words in ([], ["-h"], ["--help"]):
    print(__doc__, file=sys.stdout if words else sys.stderr)
    sys.exit(0 if words else 125)
has_options = words[0].startswith("--") and "--" in words
start = words.index("--") + 1 if has_options else 0
options = words[: start - 1] if has_options else []
os.execv(LAUNCHER, [str(LAUNCHER), "run", *options, "--", sys.executable, *words[start:]])

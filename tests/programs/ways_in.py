"""The two ways into a program that is not rebuilt, as words to put before its command."""

from harness import FERRYBLAS
from native import STAND_IN

WAYS = {
    "preload": [FERRYBLAS, "run", "--"],
    "libblas": ["env", f"LD_LIBRARY_PATH={STAND_IN.parent}"],
}

"""The two ways into a program that is not rebuilt, as words to put before its command."""

from harness import BUILD, FERRYBLAS

WAYS = {
    "preload": [FERRYBLAS, "run", "--"],
    "libblas": ["env", f"LD_LIBRARY_PATH={BUILD / 'lib/ferryblas'}"],
}

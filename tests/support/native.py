"""Building small C programs, and where the BLAS libraries lie that they are run with."""

import sysconfig
from pathlib import Path

from harness import BUILD, ROOT, run

PRELOAD = BUILD / "lib/libferryblas.so"
STAND_IN = BUILD / "lib/ferryblas/libblas.so.3"

MULTIARCH = sysconfig.get_config_var("MULTIARCH")
SYSTEM = Path("/usr/lib") / MULTIARCH
OPENBLAS = SYSTEM / "libopenblas.so.0"
REFERENCE = SYSTEM / "blas/libblas.so.3"
WIDE_REFERENCE = SYSTEM / "blas64/libblas64.so.3"

SHARED = ["-shared", "-fPIC"]


def build(output, source, *options):
    """Compiles the source, which is named from tests/, with our headers on the path."""
    include = ["-I", ROOT / "include"]
    run("cc", "-Wall", "-Werror", *include, "-o", output, ROOT / "tests" / source, *options)
    return output


def linked_to(library):
    """Options that make the library a dependency, which LD_LIBRARY_PATH may still replace."""
    return ["-Wl,--no-as-needed", library, f"-Wl,--enable-new-dtags,-rpath,{library.parent}"]

"""Running a command on the cards that tests/device/poser.c can pose as."""

from harness import BUILD

POCL = {"OCL_ICD_VENDORS": "pocl.icd", "OCL_ICD_FILENAMES": "", "FERRYBLAS_DEVICE": ""}


def posing_as(cards, double="native"):
    """The environment in which OpenCL shows these, a string of their keys. They are all so slow in
    double precision that auto would compile and time the integer kernels."""
    # The shim needs the loader behind it, also where a program loads our library by itself.
    shim = {"LD_PRELOAD": f"{BUILD}/lib/libposer.so:libOpenCL.so.1", "POSE": cards}
    return POCL | shim | {"FERRYBLAS_DOUBLE": double}

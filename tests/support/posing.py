"""Running a command on the cards that tests/device/poser.c can pose as."""

from harness import BUILD

POCL = {"OCL_ICD_VENDORS": "pocl.icd", "OCL_ICD_FILENAMES": "", "FERRYBLAS_DEVICE": ""}


def posing_as(cards):
    """The environment in which OpenCL shows these, a string of their keys."""
    # The shim needs the loader behind it, also where a program loads our library by itself.
    return POCL | {"LD_PRELOAD": f"{BUILD}/lib/libposer.so:libOpenCL.so.1", "POSE": cards}

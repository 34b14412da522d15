"""Running a command on the cards that tests/device/poser.c can pose as."""

from harness import BUILD

POCL = {"OCL_ICD_VENDORS": "pocl.icd", "OCL_ICD_FILENAMES": "", "FERRYBLAS_DEVICE": ""}


def posing_as(cards):
    """The environment in which OpenCL shows these, a string of their keys."""
    return POCL | {"LD_PRELOAD": BUILD / "lib/libposer.so", "POSE": cards}

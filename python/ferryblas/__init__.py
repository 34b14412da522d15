"""Sends the large BLAS and LAPACK calls of NumPy, SciPy and others to the GPU.

import ferryblas
ferryblas.enable()
C = A @ B
print(ferryblas.summary())
"""

from . import _threadpool
from ._library import Error
from ._reports import Device, Host, Info, Routine, Summary, info, summary
from ._switch import Enabled, NoGPUWarning, disable, enable

__all__ = [
    "Device",
    "Enabled",
    "Error",
    "Host",
    "Info",
    "NoGPUWarning",
    "Routine",
    "Summary",
    "disable",
    "enable",
    "info",
    "summary",
]


def load_ipython_extension(_shell: object) -> None:
    """%load_ext ferryblas"""
    enable()


def unload_ipython_extension(_shell: object) -> None:
    """%unload_ext ferryblas"""
    disable()


_threadpool.register()

"""libferryblas.so, and its functions as Python's."""

from __future__ import annotations

import ctypes
import os
from pathlib import Path
from typing import Any


class Error(RuntimeError):
    """The library or the device could not do what was asked."""


def _find_prefix() -> Path:
    """pip unpacks lib/ and bin/ into a folder above the package."""
    for folder in Path(__file__).absolute().parents:
        if (folder / "lib/libferryblas.so").is_file():
            return folder
    raise ImportError(f"there is no lib/libferryblas.so above {__file__}; reinstall ferryblas")


def _load() -> ctypes.CDLL:
    """By that name, the loader gives the copy that is preloaded, if there is one."""
    try:
        return ctypes.CDLL("libferryblas.so", os.RTLD_NOLOAD)
    except OSError:
        pass
    try:
        return ctypes.CDLL(str(_PREFIX / "lib/libferryblas.so"))
    except OSError as error:
        raise ImportError(str(error)) from None


_PREFIX = _find_prefix()
LAUNCHER = _PREFIX / "bin/ferryblas"
library = _load()
library.ferryblas_device_name.restype = ctypes.c_char_p
library.ferryblas_kernel_launches.restype = ctypes.c_uint64

_Receiver = ctypes.CFUNCTYPE(None, ctypes.POINTER(ctypes.c_char_p), ctypes.c_int)


def request(words: str) -> list[list[str]]:
    """One of the requests of src/api/python.cpp, and the rows of its answer."""
    rows: list[list[str]] = []

    def receive(fields: Any, count: int) -> None:  # noqa: ANN401
        rows.append([os.fsdecode(field) for field in fields[:count]])

    if library.ferryblas_python_request(os.fsencode(words), _Receiver(receive)) != 0:
        raise Error(rows[-1][0])
    return rows


def get_setting(name: str) -> str:
    value = ctypes.create_string_buffer(4096)
    if library.ferryblas_get(name.encode(), value, ctypes.c_size_t(len(value))) < 0:
        raise TypeError(f"ferryblas has no setting {name!r}")
    return os.fsdecode(value.value)


def set_setting(name: str, value: object) -> None:
    """None restores the default."""
    text = "" if value is None else str(value)
    if "\0" in text:
        raise ValueError(f"{name} holds a null character")
    try:
        request(f"set {name}={text}")
    except Error as error:
        raise ValueError(str(error)) from None

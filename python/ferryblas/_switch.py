"""Taking the calls of modules over, and giving them back."""

from __future__ import annotations

import ctypes
import os
import threading
import warnings

from ._library import Error, get_setting, request, set_setting


class NoGPUWarning(UserWarning):
    """There is no GPU that ferryblas can use, so calls stay where they were."""


_lock = threading.RLock()
_is_enabled = hasattr(ctypes.CDLL(None), "ferryblas_python_request")  # by a preload
_has_started = False
_has_warned = False


class Enabled:
    """What enable() returns. At the end of a `with` block, all is as it was before that call."""

    def __init__(self, was_enabled: bool, former_settings: dict[str, str]) -> None:
        self._was_enabled = was_enabled
        self._former_settings = former_settings

    def __enter__(self) -> Enabled:
        return self

    def __exit__(self, *_exception: object) -> None:
        with _lock:
            for name, value in self._former_settings.items():
                set_setting(name, value)
            _turn(on=self._was_enabled)

    def __repr__(self) -> str:
        return "<ferryblas is enabled>" if _is_enabled else "<ferryblas is disabled>"


def _turn(*, on: bool) -> None:
    global _is_enabled
    request("enable" if on else "disable")
    _is_enabled = on


def _open_device() -> str | None:
    """Gives the reason if no call will go to a device."""
    try:
        usable = request("usable")
        if not usable:
            return "there is no GPU with an OpenCL driver"
        request(f"prepare {usable[0][0]}")
    except Error as error:
        return str(error)
    return None


def enable(**settings: object) -> Enabled:
    """Takes over the BLAS and LAPACK calls of modules loaded already or later, and opens the GPU.

    The settings are the FERRYBLAS_ variables in lower case: mode, device, host_blas, device_memory,
    threads, on_error, head_start, double and log. If one is bad, nothing changes.
    """
    global _has_started, _has_warned
    with _lock:
        # A module that knows nothing of us cannot catch our exception.
        if not _has_started and not os.environ.get("FERRYBLAS_ON_ERROR", "").strip():
            set_setting("on_error", "host")
        _has_started = True
        restorer = Enabled(_is_enabled, {name: get_setting(name) for name in settings})
        try:
            for name, value in settings.items():
                set_setting(name, value)
            obstacle = None if get_setting("mode") == "host" else _open_device()
            _turn(on=True)
        except BaseException:
            restorer.__exit__()
            raise
        if obstacle is not None and not _has_warned:
            _has_warned = True
            message = f"{obstacle}, so ferryblas leaves calls on the CPU; see ferryblas.info()"
            warnings.warn(message, NoGPUWarning, stacklevel=2)
    return restorer


def disable() -> None:
    """Gives every module's calls back to its own library. Calls that are under way finish."""
    with _lock:
        _turn(on=False)

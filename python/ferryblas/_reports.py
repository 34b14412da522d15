"""What ferryblas has found and done, as data that prints as tables."""

from __future__ import annotations

import html
import os
from collections.abc import Sequence
from dataclasses import dataclass

from ._library import get_setting, library, request

_SETTINGS = ("mode", "device", "host_blas", "device_memory", "threads", "on_error", "log")

Table = Sequence[Sequence[str]]  # the first row is the heading


@dataclass(frozen=True)
class Device:
    name: str
    platform: str
    memory: int  # bytes
    is_gpu: bool
    has_double: bool
    is_chosen: bool


@dataclass(frozen=True)
class Host:
    """The library that takes those of a module's calls that stay on the CPU."""

    module: str
    library: str
    remark: str


@dataclass(frozen=True)
class Routine:
    """Small calls on the host are timed only while the log is on."""

    name: str
    route: str  # "host" or "device"
    calls: int
    seconds: float
    operations: int


class _Report:
    def _title(self) -> str:
        raise NotImplementedError

    def _tables(self) -> list[Table]:
        raise NotImplementedError

    def __repr__(self) -> str:
        def as_text(table: Table) -> str:
            widths = [max(len(row[i]) for row in table) for i in range(len(table[0]))]
            return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in table)

        return "\n\n".join([self._title(), *(as_text(t) for t in self._tables() if len(t) > 1)])

    def _repr_html_(self) -> str:
        def as_row(row: Sequence[str], tag: str) -> str:
            return f"<tr>{''.join(f'<{tag}>{html.escape(cell)}</{tag}>' for cell in row)}</tr>"

        tables = (
            f"<table>{as_row(table[0], 'th')}{''.join(as_row(r, 'td') for r in table[1:])}</table>"
            for table in self._tables()
            if len(table) > 1
        )
        return f"<p>{html.escape(self._title())}</p>{''.join(tables)}"


@dataclass(frozen=True, repr=False)
class Info(_Report):
    devices: list[Device]
    hosts: list[Host]  # of the modules that have made a call
    settings: dict[str, str]  # empty for a default

    def _title(self) -> str:
        chosen = [device.name for device in self.devices if device.is_chosen]
        return f"ferryblas has chosen {chosen[0]}" if chosen else "There is no OpenCL device"

    def _tables(self) -> list[Table]:
        devices = [
            (d.name, d.platform, "GPU" if d.is_gpu else "CPU", f"{d.memory / 2**30:.1f}")
            for d in self.devices
        ]
        hosts = [(h.module.rpartition("/")[2], h.library, h.remark) for h in self.hosts]
        return [
            [("device", "platform", "kind", "GiB"), *devices],
            [("module", "its host", ""), *hosts],
            [("setting", "value"), *(item for item in self.settings.items() if item[1])],
        ]


@dataclass(frozen=True, repr=False)
class Summary(_Report):
    device: str | None  # once one has been opened
    kernel_launches: int
    routines: list[Routine]

    def _title(self) -> str:
        if not self.routines:
            return "ferryblas has seen no calls"
        return f"Device: {self.device or 'not opened'}, {self.kernel_launches} kernel launches"

    def _tables(self) -> list[Table]:
        def figures(r: Routine) -> tuple[str, str]:
            if r.seconds == 0:
                return "-", "-"
            return f"{1e3 * r.seconds:.3f}", f"{r.operations / r.seconds / 1e9:.1f}"

        rows = [(r.name, r.route, str(r.calls), *figures(r)) for r in self.routines]
        return [[("routine", "route", "calls", "ms", "GFLOP/s"), *rows]]


def devices() -> list[Device]:
    return [
        Device(name, platform, int(memory), *map(bool, flags))
        for name, platform, memory, *flags in request("devices")
    ]


def info() -> Info:
    """The OpenCL devices, each module's host library, and the settings."""
    hosts = [Host(*row) for row in request("hosts")]
    return Info(devices(), hosts, {name: get_setting(name) for name in _SETTINGS})


def summary(*, reset: bool = False) -> Summary:
    """Where the calls have gone. With `reset`, the counts then start again from zero."""
    routines = [
        Routine(name, route, int(calls), int(nanoseconds) / 1e9, int(operations))
        for name, route, calls, nanoseconds, operations in sorted(request("routines"))
    ]
    name = library.ferryblas_device_name()
    result = Summary(name and os.fsdecode(name), library.ferryblas_kernel_launches(), routines)
    if reset:
        library.ferryblas_reset_counts()
    return result

"""Turns timings into a Markdown table and plots."""

from dataclasses import dataclass
from pathlib import Path

import matplotlib
from cases import Case

matplotlib.use("Agg")
import matplotlib.pyplot as plt

COLOURS = {"ferryblas": "#d55e00", "NVBLAS": "#009e73", "OpenBLAS": "#0072b2", "Floor": "#777777"}


@dataclass
class Row:
    case: Case
    seconds: dict[str, float]  # by column
    slowest_variant: tuple[float, str] | None = None

    @property
    def gain(self) -> float | None:
        peers = [self.seconds[peer] for peer in ("OpenBLAS", "NVBLAS") if peer in self.seconds]
        return min(peers) / self.seconds["ferryblas"] if peers else None


COLUMNS = ["ferryblas", "OpenBLAS", "NVBLAS", "cuBLAS, resident", "Floor"]
HEADER = (
    f"| Call | {' | '.join(COLUMNS)} | Times faster | Slowest variant |\n"
    f"| --- |{' ---: |' * (len(COLUMNS) + 2)}"
)


def line(row: Row) -> str:
    times = [f"{row.seconds[name] * 1e3:.3g}" if name in row.seconds else "" for name in COLUMNS]
    times = [f"{float(text):.0f}" if "e+" in text else text for text in times]
    variant = ""
    if row.slowest_variant:
        ratio, flags = row.slowest_variant
        variant = f"{ratio - 1:+.0%} ({flags})"
    gain = f"{row.gain:.2f}" if row.gain else ""
    return f"| {row.case} | {' | '.join(times)} | {gain} | {variant} |"


def plot_sweep(rows: list[Row], title: str, path: Path) -> None:
    figure, axes = plt.subplots(figsize=(7.5, 4.2), layout="constrained")
    for name, colour in COLOURS.items():
        timed = [row for row in rows if name in row.seconds]
        if timed:
            rates = [row.case.operations / row.seconds[name] / 1e12 for row in timed]
            style, label = ("--", "Limit of the hardware") if name == "Floor" else ("o-", name)
            axes.plot([row.case.n for row in timed], rates, style, color=colour, label=label)
    orders = [row.case.n for row in rows]
    axes.set_xscale("log", base=2)
    axes.set_xticks(orders, [str(order) for order in orders])
    axes.set(
        xlabel="n", ylabel="TFLOP/s", title=f"dgemm from host arrays to a host result\n{title}"
    )
    axes.set_ylim(bottom=0)
    axes.grid(alpha=0.3)
    axes.legend()
    figure.savefig(path, dpi=110)


def plot_gains(rows: list[Row], title: str, path: Path) -> None:
    figure, axes = plt.subplots(figsize=(7.5, 5.5), layout="constrained")
    gains = {str(row.case): row.gain for row in reversed(rows) if row.gain}
    bars = axes.barh(list(gains), list(gains.values()), color=COLOURS["ferryblas"])
    axes.bar_label(bars, fmt="%.1f", padding=2)
    axes.axvline(1, color="black", linewidth=0.8)
    axes.margins(x=0.08, y=0.02)
    axes.set(xlabel="Times faster than the faster of OpenBLAS and NVBLAS", title=title)
    figure.savefig(path, dpi=110)

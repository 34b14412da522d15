"""Draws the square cases of a table that bench_lapack has printed, one panel for each routine."""

import argparse
import re
from collections import defaultdict
from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.ticker import NullFormatter

# The name and the colour of each of the table's columns.
LIBRARIES = {
    "device": ("ferryblas", "#d55e00"),
    "auto": ("ferryblas, auto", "#e69f00"),
    "cusolver": ("cuSOLVER", "#009e73"),
    "openblas": ("OpenBLAS", "#0072b2"),
}

Times = dict[str, dict[str, dict[int, float]]]  # by routine, library and order


def read(table: str) -> Times:
    times: Times = defaultdict(lambda: defaultdict(dict))
    libraries: list[str] = []
    for line in table.splitlines():
        match re.sub(r"\(.*?\)", "", line).replace("WRONG ", "WRONG").split():
            case [*names, "error/bound"]:
                libraries = names
            case [routine, rows, "x", cols, *figures, _] if rows == cols:
                for library, figure in zip(libraries, figures, strict=True):
                    if figure[0].isdigit():
                        times[routine][library][int(rows)] = float(figure)
    return times


def draw(times: Times, title: str, picture: Path) -> None:
    figure = Figure(figsize=(1 + 2 * len(times), 3.6), layout="constrained")
    panels = figure.subplots(1, len(times), sharey=True, squeeze=False)[0]
    for axes, (routine, by_library) in zip(panels, times.items(), strict=True):
        for library, by_order in by_library.items():
            label, colour = LIBRARIES[library]
            axes.loglog(list(by_order), list(by_order.values()), "o-", color=colour, label=label)
        orders = sorted(set().union(*by_library.values()))
        axes.set_xticks(orders, list(map(str, orders)), fontsize=8)
        axes.xaxis.set_minor_formatter(NullFormatter())
        axes.set(title=routine, xlabel="n")
        axes.grid(alpha=0.3)
    panels[0].set_ylabel("Milliseconds; lower is better")
    panels[-1].legend(loc="lower right")
    figure.suptitle(title)
    figure.savefig(picture, dpi=100)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", type=argparse.FileType(), help="bench_lapack's output, or -")
    parser.add_argument("picture", type=Path)
    options = parser.parse_args()
    table = options.table.read()
    if not (times := read(table)):
        parser.error("that is not a table of bench_lapack's with a square case")
    device = re.search(r"^device: (.*)", table, re.MULTILINE)
    title = "From host arrays to a host result" + (f", on {device[1]}" if device else "")
    draw(times, title, options.picture)


if __name__ == "__main__":
    main()

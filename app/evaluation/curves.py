"""Learning curves with confidence bands."""

import io
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import ceil

from matplotlib import rc_context
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from .metrics import Estimate

# Paul Tol's muted scheme, which stays distinct with colour blindness.
COLOURS = (
    "#332288", "#cc6677", "#117733", "#88ccee", "#aa4499",
    "#999933", "#44aa99", "#882255", "#777777",
)  # fmt: skip
_MARKERS = "osD^vP<>X"
_MOST_MARKERS = 12


@dataclass(frozen=True)
class Panel:
    title: str
    x_label: str
    x: Sequence[float]
    lines: Mapping[str, Sequence[Estimate]]  # every panel of a figure names the same lines


def draw_curves(panels: Sequence[Panel], columns: int = 2) -> Figure:
    rows = ceil(len(panels) / columns)
    figure = Figure(figsize=(4.4 * columns, 3.1 * rows + 0.6), layout="constrained")
    for number, panel in enumerate(panels, 1):
        axes = figure.add_subplot(rows, columns, number)
        every = ceil(len(panel.x) / _MOST_MARKERS)
        for index, (name, line) in enumerate(panel.lines.items()):
            colour, marker = COLOURS[index % len(COLOURS)], _MARKERS[index % len(_MARKERS)]
            lows, means, highs = zip(*((e.low, e.mean, e.high) for e in line), strict=True)
            axes.fill_between(panel.x, lows, highs, color=colour, alpha=0.1, linewidth=0)
            axes.plot(
                panel.x, means, marker=marker, color=colour, label=name, markersize=4,
                markevery=every, zorder=3 if index == 0 else 2,
            )  # fmt: skip
        axes.set_title(panel.title, loc="left", fontsize="medium", parse_math=False)
        axes.set_xlabel(panel.x_label)
        axes.xaxis.set_major_locator(MaxNLocator(6, integer=True, steps=[1, 2, 5, 10]))
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(axis="y", alpha=0.25)
    handles, names = figure.axes[0].get_legend_handles_labels()
    figure.legend(handles, names, loc="outside lower center", ncols=2 * columns, frameon=False)
    return figure


def to_svg(figure: Figure) -> str:
    """The same figure always gives the same text."""
    text = io.StringIO()
    with rc_context({"svg.hashsalt": "morelike", "svg.fonttype": "none"}):
        figure.savefig(text, format="svg", metadata={"Date": None, "Creator": None})
    return text.getvalue()

"""The points of one plot, on a scale that suits them."""

import math
import re
from collections.abc import Sequence
from typing import Any

from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullLocator

from eval_metrics.report.figures.plots import Plot, Point

MUTED = "#555555"

# Okabe and Ito's colours, with a shape each so that colour is never the only cue.
_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
_SHAPES = "osD^vP"
_LOG_RANGE = 50


def series_style(at: int) -> dict[str, Any]:
    return {"color": _COLOURS[at % len(_COLOURS)], "marker": _SHAPES[at % len(_SHAPES)]}


def is_logarithmic(plot: Plot) -> bool:
    """Where the smallest values would otherwise be lost beside the largest."""
    numbers = _numbers(plot)
    if plot.ceiling or plot.neutral == 0 or not numbers or min(numbers) <= 0:
        return False
    return max(numbers) > _LOG_RANGE * min(numbers)


def set_scale(axes: Axes, plot: Plot) -> None:
    numbers = _numbers(plot)
    if is_logarithmic(plot):
        axes.set_xscale("log")
        axes.set_xlim(min(numbers) / 1.5, max(numbers) * 1.5)
        decades = math.log10(max(numbers) / min(numbers))
        axes.xaxis.set_major_locator(LogLocator(10 ** math.ceil(decades / 4), numticks=10))
        axes.xaxis.set_minor_locator(NullLocator())
    else:
        ends = [0, *numbers, plot.ceiling or 0, plot.neutral or 0]
        low, high = min(ends), max(ends) if any(ends) else 1
        margin = 0.04 * (high - low)
        axes.set_xlim(low - margin, high + margin * (1 if plot.ceiling else 2))
        is_long = not 0.1 < high - low < 10_000
        axes.xaxis.set_major_locator(MaxNLocator(3 if is_long else 5, steps=[1, 2, 2.5, 5, 10]))
    axes.xaxis.set_major_formatter(FuncFormatter(_tick))
    if plot.neutral is not None:
        axes.axvline(plot.neutral, color=MUTED, linewidth=0.6, linestyle="--")


def draw_series(axes: Axes, at: int, placed: Sequence[tuple[float, Point]]) -> None:
    """`placed` has each point with its height. A side that has no bound runs to the edge."""
    style, edges = series_style(at), axes.get_xlim()
    bars, open_bars, filled, hollow = [], [], [], []
    for y, point in placed:
        if point.value is None:
            continue
        if point.low is None and point.high is None:
            hollow.append((point.value, y))
            continue
        filled.append((point.value, y))
        for bound, edge in zip((point.low, point.high), edges, strict=True):
            if bound is None:
                open_bars.append([(point.value, y), (edge, y)])
            else:
                bars.append([(point.value, y), (bound, y)])
    axes.add_collection(LineCollection(bars, colors=style["color"]))
    axes.add_collection(LineCollection(open_bars, colors=style["color"], linestyles="dotted"))
    for points, face in (filled, style["color"]), (hollow, "white"):
        if points:
            axes.plot(*zip(*points, strict=True), linestyle="", markerfacecolor=face, **style)


def _tick(value: float, _: int) -> str:
    return re.sub(r"e\+?(-?)0?", r"e\1", f"{value:g}").replace("-", "−")


def _numbers(plot: Plot) -> list[float]:
    return [x for p in plot.points for x in (p.value, p.low, p.high) if x is not None]

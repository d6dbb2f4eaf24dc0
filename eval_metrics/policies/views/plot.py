"""Cost against success, with each policy's verdict."""

import math
from typing import NamedTuple

from matplotlib import rcParams
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from eval_metrics.errors import listed
from eval_metrics.policies.ranking.measures import Measures
from eval_metrics.policies.ranking.results import Evaluation
from eval_metrics.present.figures import plain_settings, saved
from eval_metrics.present.fonts import SANS, Fonts
from eval_metrics.present.labels import Box, place_labels

# Okabe and Ito's colours, with a shape each so that colour is never the only cue.
_STYLES = {
    "canary": ("#009E73", "o"),
    "revise": ("#0072B2", "^"),
    "hold": ("#D55E00", "s"),
    "logged choices": ("#555555", "D"),
}
# Lengths are in points.
_FONT_SIZE = 9
_MARKER_SIZE = 5.5
_LINE_HEIGHT = 12
_CLEARANCE = 9
_LONGEST_NAME = 24

Point = tuple[float, float]


class Plot(NamedTuple):
    """A figure in two formats. If its labels `are_ranks`, the caption has to name them."""

    svg: bytes
    pdf: bytes
    are_ranks: bool


def cost_against_success(evaluation: Evaluation) -> Plot:
    with plain_settings():
        rcParams.update({"font.size": _FONT_SIZE, "pdf.fonttype": 42})
        figure = Figure(figsize=(5, 3.6), dpi=72, layout="constrained")
        axes = figure.subplots()
        for verdict in ("canary", "revise", "hold"):
            _draw(axes, [each for each in evaluation.policies if each.verdict == verdict], verdict)
        _draw(axes, [evaluation.logged_choices], "logged choices")
        _scale(axes)
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(color="#e6e6e6")
        axes.set_axisbelow(True)
        figure.legend(loc="outside upper center", ncols=4, frameon=False, handletextpad=0.1)
        figure.draw_without_rendering()
        figure.set_layout_engine("none")
        are_ranks = _label(axes, evaluation)
        return Plot(saved(figure, "svg"), saved(figure, "pdf"), are_ranks)


def _point(measures: Measures) -> Point:
    return measures.metrics["average_cost"], measures.metrics["success_rate"]


def _draw(axes: Axes, group: list[Measures], label: str) -> None:
    if not group:
        return
    colour, marker = _STYLES[label]
    costs, successes = zip(*map(_point, group), strict=True)
    intervals = [measures.intervals["success_rate"] for measures in group]
    lows, highs = [each.low or 0 for each in intervals], [each.high or 0 for each in intervals]
    axes.vlines(costs, lows, highs, color=colour, linewidth=1)
    axes.plot(costs, successes, marker, color=colour, markersize=_MARKER_SIZE, label=label)


def _scale(axes: Axes) -> None:
    """Cost from 0, and success over its intervals, each with room for labels."""
    _, lowest, dearest, highest = axes.dataLim.extents
    dearest, room = dearest or 1, max(0.1 * (highest - lowest), 0.02)
    axes.set(xlabel="Average cost", xlim=(-0.02 * dearest, 1.2 * dearest))
    axes.set(ylabel="Success", ylim=(lowest - room, highest + room))
    axes.yaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    low, high = axes.get_ylim()
    axes.set_yticks(
        [tick for tick in axes.get_yticks() if max(low, 0) <= round(tick, 9) <= min(high, 1)]
    )


def _label(axes: Axes, evaluation: Evaluation) -> bool:
    """Label the points by name or, where names do not fit, by rank. Gives true for ranks."""
    everything = [*evaluation.policies, evaluation.logged_choices]
    *points, logged = [(x, y) for x, y in axes.transData.transform(list(map(_point, everything)))]
    names = evaluation.ranking
    markers, reach = [*points, logged], _MARKER_SIZE
    if all(map(_is_drawable, names)) and _place(axes, _gathered(points, names, reach), markers):
        return False
    ranks = [str(rank) for rank in range(1, len(names) + 1)]
    while reach < 2 * axes.bbox.width:
        if _place(axes, _gathered(points, ranks, reach), markers):
            break
        reach *= 2
    return True


def _is_drawable(name: str) -> bool:
    """Any name fits in a caption, but not every name in a font."""
    return name.isascii() and name.isprintable() and len(name) <= _LONGEST_NAME


def _gathered(points: list[Point], texts: list[str], reach: float) -> dict[Point, str]:
    """One label for all the points within reach of its own."""
    groups: dict[Point, list[str]] = {}
    for point, text in zip(points, texts, strict=True):
        near = next((first for first in groups if math.dist(first, point) < reach), point)
        groups.setdefault(near, []).append(text)
    return {point: listed(group, most=4) for point, group in groups.items()}


def _place(axes: Axes, labels: dict[Point, str], markers: list[Point]) -> bool:
    """Write the labels if they all fit. Each keeps clear of other points, or it would name them."""
    fonts, frame = Fonts(SANS, ()), Box(*axes.bbox.extents)
    boxes: list[Box] = []
    for point, text in labels.items():
        size = fonts.width(text, _FONT_SIZE) + 4, _LINE_HEIGHT
        others = [each for each in markers if math.dist(each, point) >= _MARKER_SIZE]
        for clearance in (_CLEARANCE, _MARKER_SIZE):
            kept = [
                Box(x - clearance, y - clearance, x + clearance, y + clearance) for x, y in others
            ]
            if placed := place_labels([point], [size], frame, [*kept, *boxes]):
                boxes += placed
                break
        else:
            return False
    for text, box in zip(labels.values(), boxes, strict=True):
        x, y = axes.transData.inverted().transform(((box.x0 + box.x1) / 2, (box.y0 + box.y1) / 2))
        axes.text(x, y, text, ha="center", va="center")
    return True

"""The frame of a plot: its axes, ticks and grid, and the intervals that are drawn inside it."""

from typing import NamedTuple

from eval_metrics.report.figures.canvas import GRID, MUTED, PADDING, SMALL_SIZE, Canvas
from eval_metrics.report.figures.plots import Axis, Point
from eval_metrics.report.figures.scales import AxisScale

# The room that the ticks and their labels take below a plot.
TICKS_HEIGHT = 12
_TICK = 2


class Frame(NamedTuple):
    """The edges of the area in which a plot's values are drawn."""

    left: float
    top: float
    right: float
    bottom: float


def draw_x_axis(canvas: Canvas, frame: Frame, axis: Axis, scale: AxisScale) -> None:
    left, top, right, bottom = frame
    ticks, free_from = [], float("-inf")
    for value, label in sorted(scale.ticks.items()):
        x, half = scale.place(value, left, right), canvas.fonts.width(label, SMALL_SIZE) / 2
        ticks.append(x)
        if x - half >= free_from and x - half >= 0 and x + half <= canvas.width:
            canvas.write(x, bottom + _TICK + 4.5, label, SMALL_SIZE, ha="center")
            free_from = x + half + PADDING
    canvas.lines([[(x, top), (x, bottom)] for x in ticks], GRID, 0.4)
    marks = [[(x, bottom), (x, bottom + _TICK)] for x in ticks]
    canvas.lines([[(left, bottom), (right, bottom)], *marks], "black", 0.6)
    if axis.neutral is not None:
        x = scale.place(axis.neutral, left, right)
        canvas.lines([[(x, top), (x, bottom)]], MUTED, 0.6, "dashed")


def draw_y_axis(canvas: Canvas, frame: Frame, axis: Axis, scale: AxisScale) -> None:
    left, top, right, bottom = frame
    ticks = {scale.place(value, bottom, top): label for value, label in scale.ticks.items()}
    for y, label in ticks.items():
        canvas.write(left - PADDING, y, label, SMALL_SIZE, ha="right")
    canvas.lines([[(left, y), (right, y)] for y in ticks], GRID, 0.4)
    if axis.neutral is not None:
        y = scale.place(axis.neutral, bottom, top)
        canvas.lines([[(left, y), (right, y)]], MUTED, 0.6, "dashed")


def whiskers(point: Point, scale: AxisScale, start: float, end: float) -> list[tuple[float, bool]]:
    """Where each side of an interval ends, and whether at a bound rather than at the edge."""
    if point.low is None and point.high is None:
        return []
    return [
        (edge, False) if bound is None else (scale.place(bound, start, end), True)
        for bound, edge in ((point.low, start), (point.high, end))
    ]

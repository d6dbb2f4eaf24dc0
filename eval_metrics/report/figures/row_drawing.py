"""Draw dots or bars: a row for each label, with its values in print at the right."""

from collections.abc import Sequence
from typing import NamedTuple

from eval_metrics.present.numbers import NULL
from eval_metrics.report.figures.axes import TICKS_HEIGHT, Frame, draw_x_axis, whiskers
from eval_metrics.report.figures.canvas import (
    LABEL_SIZE,
    LINE_HEIGHT,
    PADDING,
    SMALL_SIZE,
    TITLE_SIZE,
    Canvas,
    Position,
    colour_of,
)
from eval_metrics.report.figures.legends import BOX, MARKER, draw_legend
from eval_metrics.report.figures.plots import Point, RowPlot, Series
from eval_metrics.report.figures.scales import AxisScale, scale_of

_LABEL_SHARE = 0.42
_SERIES_HEIGHT, _BAR_HEIGHT = 7.5, 6
_SHADE = "#f3f3f3"


class Margins(NamedTuple):
    """The room for the labels at the left of the plots, and for the values at their right."""

    labels: float
    values: float


def margins_of(canvas: Canvas, plots: Sequence[RowPlot], width: float) -> Margins:
    labels = {label for plot in plots for label, _ in plot.rows}
    lines = (
        line for each in labels for line in canvas.wrap(each, _LABEL_SHARE * width, LABEL_SIZE)
    )
    texts = (point.text for plot in plots for point in plot.points)
    return Margins(
        max(canvas.fonts.width(line, LABEL_SIZE) for line in lines) + PADDING + 0.01,
        max(canvas.fonts.width(text, SMALL_SIZE) for text in texts) + PADDING,
    )


def draw_rows(
    canvas: Canvas,
    tier: Sequence[tuple[float, RowPlot]],
    top: float,
    width: float,
    margins: Margins,
) -> float:
    """Plots side by side, each at its left edge, with rows in line. Gives the position below."""
    top = max(_draw_head(canvas, plot, left, top, width) for left, plot in tier) + PADDING / 2
    series = max(len(list(filter(None, points))) for _, plot in tier for _, points in plot.rows)
    least = series * _SERIES_HEIGHT if len(tier) > 1 else 0
    return max(_draw_body(canvas, plot, left, top, width, margins, least) for left, plot in tier)


def _scale(plot: RowPlot) -> AxisScale:
    numbers = [number for point in plot.points for number in point.numbers]
    return scale_of(plot.axis, numbers, may_be_log=not plot.has_bars)


def _draw_head(canvas: Canvas, plot: RowPlot, left: float, top: float, width: float) -> float:
    top = canvas.paragraph(left, top, width, _scale(plot).titled(plot.axis.title), TITLE_SIZE)
    keys = [(series, BOX if plot.has_bars else MARKER) for series in plot.series]
    return draw_legend(canvas, left, top, width, keys)


def _draw_body(
    canvas: Canvas,
    plot: RowPlot,
    left: float,
    top: float,
    width: float,
    margins: Margins,
    least_height: float,
) -> float:
    scale, bottom = _scale(plot), top
    start, end = left + margins.labels, left + width - margins.values

    placed: list[list[tuple[float, Point]]] = [[] for _ in plot.series]
    bands = []
    for label, points in plot.rows:
        lines = canvas.wrap(label, margins.labels - PADDING, LABEL_SIZE)
        shown = [(at, point) for at, point in enumerate(points) if point]
        height = max(len(lines) * LINE_HEIGHT, len(shown) * _SERIES_HEIGHT, least_height) + PADDING
        middle = bottom + height / 2
        for line, y in zip(lines, _spread(middle, len(lines), LINE_HEIGHT), strict=True):
            canvas.write(start - PADDING, y, line, LABEL_SIZE, ha="right")
        for (at, point), y in zip(shown, _spread(middle, len(shown), _SERIES_HEIGHT), strict=True):
            colour = colour_of(plot.series[at])
            if point.value is None:
                canvas.write(start + PADDING, y, f"{NULL}: {point.text}", SMALL_SIZE, color=colour)
            else:
                canvas.write(left + width, y, point.text, SMALL_SIZE, ha="right", color=colour)
                placed[at].append((y, point))
        bands.append(((start, bottom), (end, bottom + height)))
        bottom += height

    frame = Frame(start, top, end, bottom)
    canvas.boxes(bands[::2], _SHADE)
    draw_x_axis(canvas, frame, plot.axis, scale)
    for series, points_of_series in zip(plot.series, placed, strict=True):
        _draw_series(canvas, frame, scale, series, points_of_series, has_bars=plot.has_bars)
    return bottom + TICKS_HEIGHT


def _draw_series(
    canvas: Canvas,
    frame: Frame,
    scale: AxisScale,
    series: Series,
    placed: list[tuple[float, Point]],
    *,
    has_bars: bool,
) -> None:
    bounded, unbounded = [], []
    with_interval: list[Position] = []
    without: list[Position] = []
    for y, point in placed:
        assert point.value is not None
        x = scale.place(point.value, frame.left, frame.right)
        ends = whiskers(point, scale, frame.left, frame.right)
        bounded += [[(x, y), (end, y)] for end, is_bound in ends if is_bound]
        unbounded += [[(x, y), (end, y)] for end, is_bound in ends if not is_bound]
        (with_interval if ends else without).append((x, y))
    colour = colour_of(series)
    if has_bars:
        zero, half = scale.place(0, frame.left, frame.right), _BAR_HEIGHT / 2
        canvas.boxes(
            [((zero, y - half), (x, y + half)) for x, y in with_interval + without], colour
        )
        colour = "#222222"
    else:
        canvas.markers(with_interval, series)
        canvas.markers(without, series, hollow=True)
    canvas.lines(bounded, colour, 0.8)
    canvas.lines(unbounded, colour, 0.8, "dotted")


def _spread(middle: float, count: int, step: float) -> list[float]:
    return [middle + (at - (count - 1) / 2) * step for at in range(count)]

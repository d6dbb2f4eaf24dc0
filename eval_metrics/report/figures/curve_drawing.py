"""Draw lines, a scatter or a distribution, between two axes."""

from collections.abc import Sequence
from itertools import groupby, pairwise

from eval_metrics.report.figures.axes import (
    TICKS_HEIGHT,
    Frame,
    draw_x_axis,
    draw_y_axis,
    whiskers,
)
from eval_metrics.report.figures.canvas import (
    LABEL_SIZE,
    LINE_HEIGHT,
    MUTED,
    PADDING,
    SMALL_SIZE,
    TITLE_SIZE,
    Canvas,
    Position,
    colour_of,
    dashes_of,
)
from eval_metrics.report.figures.legends import LINE, MARKER
from eval_metrics.report.figures.plots import Curve, CurvePlot, Series
from eval_metrics.report.figures.scales import AxisScale, field_scale, scale_of
from eval_metrics.report.layout.items import CDF, LINES, SCATTER

FRONTIER = Series("Frontier", None, dashes=1)

_LEAST_HEIGHT, _MOST_HEIGHT = 70, 130
# Lines with intervals are moved apart, so that no interval hides another.
_DODGE, _MOST_DODGE = 1.8, 7
# So are lines whose markers would cover each other, which takes more.
_MARKER_DODGE, _MOST_MARKER_DODGE, _COVERED_WITHIN = 3.2, 10, 1.5


def legend_keys(plots: Sequence[CurvePlot]) -> list[tuple[Series, str]]:
    """One key for each colour, and one for each kind of dashes, over all the plots."""
    keys = {}
    for plot in plots:
        for curve in plot.curves:
            if curve.series.colour is not None:
                keys[curve.series._replace(dashes=0)] = LINE if plot.kind == CDF else MARKER
    for plot in plots:
        keys |= {Series(label, None, at): LINE for at, label in enumerate(plot.dash_labels)}
        if plot.frontier:
            keys[FRONTIER] = LINE
    return list(keys.items())


def title_height(canvas: Canvas, plot: CurvePlot, width: float) -> float:
    title = _scales(plot)[1].titled(plot.y.title)
    return 1.25 * TITLE_SIZE * len(canvas.wrap(title, width, TITLE_SIZE))


def draw_curves(
    canvas: Canvas, plot: CurvePlot, left: float, top: float, width: float, title_room: float
) -> float:
    """Gives the position below the plot."""
    x_scale, y_scale = _scales(plot)
    canvas.paragraph(left, top, width, y_scale.titled(plot.y.title), TITLE_SIZE)
    top += title_room + PADDING
    ticks = max(
        (canvas.fonts.width(tick, SMALL_SIZE) for tick in y_scale.ticks.values()), default=0
    )
    height = min(max(0.55 * width, _LEAST_HEIGHT), _MOST_HEIGHT)
    frame = Frame(left + ticks + PADDING, top, left + width - 2 * PADDING, top + height)
    draw_y_axis(canvas, frame, plot.y, y_scale)
    draw_x_axis(canvas, frame, plot.x, x_scale)

    corners = [_position(frame, x_scale, y_scale, x, y) for x, y in plot.frontier]
    if corners:
        canvas.lines([corners], MUTED, 0.8, dashes_of(FRONTIER))
    shifts = _shifts(plot, frame, y_scale)
    for curve, shift in zip(plot.curves, shifts, strict=True):
        shifted = frame._replace(left=frame.left + shift, right=frame.right + shift)
        _draw_curve(canvas, shifted, x_scale, y_scale, curve, plot.kind)

    bottom = frame.bottom + TICKS_HEIGHT
    for line in canvas.wrap(x_scale.titled(plot.x.title), frame.right - frame.left, LABEL_SIZE):
        middle = (frame.left + frame.right) / 2
        canvas.write(middle, bottom + LINE_HEIGHT / 2, line, LABEL_SIZE, ha="center")
        bottom += LINE_HEIGHT
    return bottom


def _shifts(plot: CurvePlot, frame: Frame, y_scale: AxisScale) -> list[float]:
    """How far each curve is moved sideways."""
    count = len(plot.curves)
    if plot.kind != LINES:
        return [0] * count
    if any(len(point.numbers) > 1 for point in plot.points):
        return [min(_DODGE, _MOST_DODGE / count) * (at - (count - 1) / 2) for at in range(count)]
    colours = list(dict.fromkeys(curve.series.colour for curve in plot.curves))
    markers = sorted(
        (x.value, y_scale.place(y.value, frame.top, frame.bottom), colours.index(c.series.colour))
        for c in plot.curves
        for x, y in c.points
        if y.value is not None
    )
    is_covered = any(
        x == next_x and next_y - y < _COVERED_WITHIN and colour != next_colour
        for (x, y, colour), (next_x, next_y, next_colour) in pairwise(markers)
    )
    step = min(_MARKER_DODGE, _MOST_MARKER_DODGE / len(colours)) if is_covered else 0
    return [step * (colours.index(c.series.colour) - (len(colours) - 1) / 2) for c in plot.curves]


def _scales(plot: CurvePlot) -> tuple[AxisScale, AxisScale]:
    pairs = [pair for curve in plot.curves for pair in curve.points]
    ys = [number for _, y in pairs for number in y.numbers]
    y_scale = scale_of(plot.y, ys, from_zero=plot.kind != SCATTER)
    if plot.kind == LINES:
        return field_scale(plot.x_labels), y_scale
    return scale_of(plot.x, [number for x, _ in pairs for number in x.numbers]), y_scale


def _position(frame: Frame, x_scale: AxisScale, y_scale: AxisScale, x: float, y: float) -> Position:
    return x_scale.place(x, frame.left, frame.right), y_scale.place(y, frame.bottom, frame.top)


def _draw_curve(
    canvas: Canvas, frame: Frame, x_scale: AxisScale, y_scale: AxisScale, curve: Curve, kind: str
) -> None:
    positions: list[Position | None] = []
    arms: list[tuple[list[Position], bool]] = []
    for x_point, y_point in curve.points:
        if x_point.value is None or y_point.value is None:
            positions.append(None)
            continue
        x, y = _position(frame, x_scale, y_scale, x_point.value, y_point.value)
        positions.append((x, y))
        for end, is_bound in whiskers(x_point, x_scale, frame.left, frame.right):
            arms.append(([(x, y), (end, y)], is_bound))
        for end, is_bound in whiskers(y_point, y_scale, frame.bottom, frame.top):
            arms.append(([(x, y), (x, end)], is_bound))
    colour = colour_of(curve.series)
    canvas.lines([arm for arm, is_bound in arms if is_bound], colour, 0.5)
    canvas.lines([arm for arm, is_bound in arms if not is_bound], colour, 0.5, "dotted")
    if kind != SCATTER:
        # A line breaks where a value is missing.
        stretches = [list(filter(None, each)) for found, each in groupby(positions, bool) if found]
        canvas.lines(stretches, colour, 0.9, dashes_of(curve.series))
    if kind != CDF:
        canvas.markers(list(filter(None, positions)), curve.series)

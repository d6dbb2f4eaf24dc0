"""The key to a plot's series."""

from collections.abc import Sequence

from eval_metrics.report.figures.canvas import (
    LABEL_SIZE,
    LINE_HEIGHT,
    Canvas,
    colour_of,
    dashes_of,
)
from eval_metrics.report.figures.plots import Series

MARKER, LINE, BOX = "marker", "line", "box"

_KEY_WIDTHS = {MARKER: 9, LINE: 15, BOX: 9}
_GAP = 8


def draw_legend(
    canvas: Canvas, left: float, top: float, width: float, keys: Sequence[tuple[Series, str]]
) -> float:
    """Each series comes with the shape of its key. Gives the position below the legend."""
    x, bottom = left, top
    for series, shape in keys:
        if not series.label:
            continue
        indent = _KEY_WIDTHS[shape]
        lines = canvas.wrap(series.label, width - indent, LABEL_SIZE)
        needed = indent + max(canvas.fonts.width(line, LABEL_SIZE) for line in lines)
        if x + needed > left + width:
            x, top = left, bottom
        middle = top + LINE_HEIGHT / 2
        _draw_key(canvas, x, middle, series, shape)
        for at, line in enumerate(lines):
            canvas.write(x + indent, middle + at * LINE_HEIGHT, line, LABEL_SIZE)
        x, bottom = x + needed + _GAP, max(bottom, top + len(lines) * LINE_HEIGHT)
    return bottom


def _draw_key(canvas: Canvas, x: float, y: float, series: Series, shape: str) -> None:
    if shape == MARKER:
        canvas.markers([(x + 3, y)], series)
    elif shape == BOX:
        canvas.boxes([((x, y - 2.5), (x + 6, y + 2.5))], colour_of(series))
    else:
        canvas.lines([[(x, y), (x + 12, y)]], colour_of(series), dashes=dashes_of(series))

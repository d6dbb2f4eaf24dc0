"""A figure one column wide, laid out from the top down so that every label has its room."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.transforms import Affine2D, BboxTransformTo, ScaledTranslation

from eval_metrics.present.figures import plain_settings
from eval_metrics.report.exhibits.filling import Exhibit
from eval_metrics.report.exhibits.quantities import NULL
from eval_metrics.report.figures.axes import (
    MUTED,
    draw_series,
    is_logarithmic,
    series_style,
    set_scale,
)
from eval_metrics.report.figures.fonts import BUNDLED, Fonts
from eval_metrics.report.figures.plots import Plot, Point, notes_of, plots_of
from eval_metrics.report.wrapping import wrap

# In points.
_WIDTH, _MARGIN, _LABEL_WIDTH = 240, 2, 96
_TITLE, _SIZE, _SMALL, _LINE = 8, 7, 6.5, 8.5
_PADDING, _TICKS = 3, 16
_SHADES = ("#f3f3f3", "white")

_SETTINGS: dict[Any, Any] = {
    "font.size": _SIZE,
    "text.hinting": "no_hinting",
    "axes.linewidth": 0.6,
    "axes.spines.left": False,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.axisbelow": True,
    "xtick.major.size": 2,
    "xtick.major.width": 0.6,
    "xtick.major.pad": 2,
    "grid.color": "#dddddd",
    "grid.linewidth": 0.4,
    "lines.linewidth": 1,
    "lines.markersize": 3.6,
    "lines.markeredgewidth": 0.8,
    "savefig.dpi": 300,
    "svg.fonttype": "none",
}


@contextmanager
def drawn(exhibit: Exhibit) -> Iterator[tuple[Figure, Fonts]]:
    """The figure, under our settings and not the user's, which come back afterwards."""
    plots = plots_of(exhibit)
    notes = notes_of(exhibit, plots)
    labels = [label for plot in plots for label, _ in plot.rows]
    with plain_settings():
        fonts = Fonts([notes, *labels, *(t for plot in plots for t in (plot.title, *plot.series))])
        # Publishers ask for TrueType. Other fonts may have outlines that only Type 3 can embed.
        embedding = 42 if fonts.families == [BUNDLED] else 3
        matplotlib.rcParams.update(_SETTINGS)
        matplotlib.rcParams["font.family"] = [*fonts.families, "sans-serif"]
        matplotlib.rcParams["pdf.fonttype"] = embedding
        sheet = _Sheet(fonts, labels, [point.text for plot in plots for point in plot.points])
        for plot in plots:
            sheet.add_plot(plot)
        sheet.add_paragraph(notes, _SMALL, color=MUTED)
        yield sheet.finish(), fonts


class _Sheet:
    """Positions are in points from the top left corner. `_top` is where the next thing goes."""

    def __init__(self, fonts: Fonts, labels: list[str], values: list[str]) -> None:
        self._fonts, self._figure, self._top = fonts, Figure(), float(_MARGIN)
        corner = ScaledTranslation(0, 1, BboxTransformTo(self._figure.bbox))
        self._points = Affine2D().scale(1 / 72, -1 / 72) + self._figure.dpi_scale_trans + corner
        lines = (line for label in labels for line in self._wrap(label, _LABEL_WIDTH, _SIZE))
        self._left = _MARGIN + max(fonts.width(line, _SIZE) for line in lines) + 2 * _PADDING
        widest = max((fonts.width(value, _SMALL) for value in values), default=0)
        self._right = _WIDTH - _MARGIN - widest - 2 * _PADDING
        self._boxes: list[tuple[Axes, float, float]] = []

    def add_paragraph(self, text: str, size: float, **style: Any) -> None:
        for line in self._wrap(text, _WIDTH - 4 * _MARGIN, size):
            self._write(_MARGIN, self._top + 0.6 * size, line, size, **style)
            self._top += 1.25 * size

    def add_plot(self, plot: Plot) -> None:
        self.add_paragraph(plot.title + ", log scale" * is_logarithmic(plot), _TITLE)
        if not plot.points:
            reasons = sorted({point.text for _, points in plot.rows for point in points if point})
            self.add_paragraph(f"{NULL} throughout: {'; '.join(reasons)}", _SMALL, color=MUTED)
            self._top += _LINE
            return
        if any(plot.series):
            self._add_legend(plot.series)
        self._top += _PADDING / 2
        top, axes = self._top, self._figure.add_axes((0, 0, 1, 1), yticks=[])
        set_scale(axes, plot)
        axes.grid(axis="x")
        placed: list[list[tuple[float, Point]]] = [[] for _ in plot.series]
        for at, (label, points) in enumerate(plot.rows):
            row_top, shade = self._top, _SHADES[at % 2]
            for series, y, point in self._add_row(label, points, shade):
                placed[series].append((y, point))
            axes.axhspan(row_top, self._top, color=shade, linewidth=0, zorder=0)
        for at, series_points in enumerate(placed):
            draw_series(axes, at, series_points)
        axes.set_ylim(self._top, top)
        self._boxes.append((axes, top, self._top))
        self._top += _TICKS

    def finish(self) -> Figure:
        height = round(self._top + _MARGIN)
        self._figure.set_size_inches(_WIDTH / 72, height / 72)
        left, width = self._left / _WIDTH, (self._right - self._left) / _WIDTH
        for axes, top, bottom in self._boxes:
            axes.set_position((left, 1 - bottom / height, width, (bottom - top) / height))
        return self._figure

    def _add_legend(self, names: list[str]) -> None:
        x, key = float(_MARGIN), 9
        self._top += 1
        for at, name in enumerate(names):
            lines = self._wrap(name, _WIDTH - 4 * _MARGIN - key, _SIZE)
            width = key + max(self._fonts.width(line, _SIZE) for line in lines)
            if x > _MARGIN and (x + width > _WIDTH - _MARGIN or len(lines) > 1):
                x, self._top = _MARGIN, self._top + _LINE
            y = self._top + _LINE / 2
            self._figure.add_artist(
                Line2D([x + 3], [y], transform=self._points, **series_style(at))
            )
            for place, line in enumerate(lines):
                self._write(x + key, y + place * _LINE, line, _SIZE)
            x, self._top = x + width + key, self._top + _LINE * (len(lines) - 1)
        self._top += _LINE

    def _add_row(
        self, label: str, points: list[Point | None], shade: str
    ) -> list[tuple[int, float, Point]]:
        """Writes the label and the values. Gives each point with its series and its height."""
        lines = self._wrap(label, _LABEL_WIDTH, _SIZE)
        shown = [(series, point) for series, point in enumerate(points) if point]
        height = max(len(lines) * _LINE, len(shown) * _SIZE) + _PADDING
        middle, self._top = self._top + height / 2, self._top + height
        for line, y in zip(lines, _spread(middle, len(lines), _LINE), strict=True):
            self._write(self._left - _PADDING, y, line, _SIZE, ha="right")
        heights = _spread(middle, len(shown), _SIZE)
        placed = [(series, y, point) for (series, point), y in zip(shown, heights, strict=True)]
        for series, y, point in placed:
            colour = series_style(series)["color"]
            if point.value is None:
                gap = f"{NULL}: {point.text}"
                cover = {"facecolor": shade, "linewidth": 0, "pad": 0}
                self._write(self._left + _PADDING, y, gap, _SMALL, color=colour, bbox=cover)
            else:
                self._write(_WIDTH - _MARGIN, y, point.text, _SMALL, ha="right", color=colour)
        return placed

    def _wrap(self, text: str, limit: float, size: float) -> list[str]:
        width = partial(self._fonts.width, size=size)
        return wrap(self._fonts.drawable(text), limit, width)

    def _write(self, x: float, middle: float, text: str, size: float, **style: Any) -> None:
        baseline = middle + 0.35 * size
        self._figure.text(x, baseline, text, size=size, transform=self._points, **style)


def _spread(middle: float, count: int, step: float) -> list[float]:
    return [middle + (at - (count - 1) / 2) * step for at in range(count)]

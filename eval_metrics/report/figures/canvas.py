"""A sheet to draw on. Positions are in points from its top left corner; its height comes last."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from matplotlib.artist import Artist
from matplotlib.backend_bases import RendererBase
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.text import Text
from matplotlib.transforms import Affine2D, BboxTransformTo, ScaledTranslation

from eval_metrics.present.fonts import Fonts
from eval_metrics.present.wrapping import wrap
from eval_metrics.report.figures.plots import Series

# In points.
TITLE_SIZE, LABEL_SIZE, SMALL_SIZE, LINE_HEIGHT, PADDING = 7.5, 7, 6.5, 8.5, 3
MUTED, GRID = "#555555", "#dddddd"

# Okabe and Ito's colours, with a shape each so that colour is never the only cue.
_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
_SHAPES = "osD^vP"
_DASHES = ("solid", (0, (3, 1.5)), (0, (1, 1.5)), (0, (4, 1.5, 1, 1.5)))

_SHARE_BEFORE = {"left": 0, "center": 0.5, "right": 1}

Position = tuple[float, float]


def colour_of(series: Series) -> str:
    return MUTED if series.colour is None else _COLOURS[series.colour % len(_COLOURS)]


def dashes_of(series: Series) -> Any:
    return _DASHES[series.dashes % len(_DASHES)]


class _Line(Text):
    """A line of text whose width, in points, is known. Measuring it again would double its cost."""

    width: float

    def draw(self, renderer: RendererBase) -> None:
        x, y = self.get_transform().transform(self.get_position())
        x -= self.width * self.figure.dpi / 72 * _SHARE_BEFORE[self.get_horizontalalignment()]
        if renderer.flipy():
            y = renderer.get_canvas_width_height()[1] - y
        context = renderer.new_gc()
        context.set_foreground(self.get_color())
        renderer.draw_text(context, x, y, self.get_text(), self.get_fontproperties(), 0, mtext=self)


class Canvas:
    """A Matplotlib figure, laid out from the top down so that every label has its room."""

    def __init__(self, fonts: Fonts, width: float) -> None:
        self.fonts, self.width, self.figure = fonts, width, Figure(dpi=300)
        corner = ScaledTranslation(0, 1, BboxTransformTo(self.figure.bbox))
        self._points = Affine2D().scale(1 / 72, -1 / 72) + self.figure.dpi_scale_trans + corner

    def finish(self, height: float) -> Figure:
        self.figure.set_size_inches(self.width / 72, round(height) / 72)
        return self.figure

    def _add(self, artist: Artist) -> None:
        """Whatever is added later lies on top, and text on top of all."""
        artist.set(transform=self._points, zorder=1)
        self.figure.add_artist(artist)

    def wrap(self, text: str, limit: float, size: float) -> list[str]:
        return wrap(text, limit, partial(self.fonts.width, size=size))

    def write(self, x: float, middle: float, text: str, size: float, **style: Any) -> None:
        font, baseline = self.fonts.properties(size), middle + 0.35 * size
        line = _Line(x, baseline, self.fonts.drawable(text), fontproperties=font, **style)
        line.width = self.fonts.width(text, size)
        line.set_transform(self._points)
        self.figure.add_artist(line)

    def paragraph(
        self, left: float, top: float, width: float, text: str, size: float, **style: Any
    ) -> float:
        """Writes the text, and gives the position below it."""
        for line in self.wrap(text, width, size) if text else ():
            self.write(left, top + 0.6 * size, line, size, **style)
            top += 1.25 * size
        return top

    def lines(
        self,
        paths: Sequence[Sequence[Position]],
        colour: str,
        width: float = 1,
        dashes: Any = "solid",
    ) -> None:
        if paths:
            style: dict[str, Any] = {"colors": colour, "linewidths": width, "linestyles": [dashes]}
            self._add(LineCollection(paths, **style))

    def boxes(self, corners: Sequence[tuple[Position, Position]], colour: str) -> None:
        """Filled rectangles, each given by two opposite corners."""
        shapes = [[(x0, y0), (x1, y0), (x1, y1), (x0, y1)] for (x0, y0), (x1, y1) in corners]
        if shapes:
            self._add(PolyCollection(shapes, facecolors=colour, linewidths=0))

    def markers(
        self, positions: Sequence[Position], series: Series, *, hollow: bool = False
    ) -> None:
        if positions:
            self._add(
                Line2D(
                    [x for x, _ in positions],
                    [y for _, y in positions],
                    linestyle="",
                    color=colour_of(series),
                    marker=_SHAPES[(series.colour or 0) % len(_SHAPES)],
                    markersize=3.4,
                    markeredgewidth=0.7,
                    markerfacecolor="white" if hollow else colour_of(series),
                )
            )

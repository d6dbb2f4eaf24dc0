"""Lay a figure's plots out on a sheet that is as wide as a column of a paper, or as its page."""

from collections.abc import Iterator, Sequence
from typing import TypeVar

from matplotlib.figure import Figure

from eval_metrics.present.figures import FORMATS, plain_settings, saved
from eval_metrics.present.fonts import Fonts
from eval_metrics.report.exhibits.exhibit import Exhibit
from eval_metrics.report.figures.canvas import MUTED, PADDING, SMALL_SIZE, Canvas
from eval_metrics.report.figures.curve_drawing import draw_curves, legend_keys, title_height
from eval_metrics.report.figures.footers import footer_of
from eval_metrics.report.figures.legends import draw_legend
from eval_metrics.report.figures.plots import CurvePlot, Plot, RowPlot
from eval_metrics.report.figures.plotting import plots_of
from eval_metrics.report.figures.row_drawing import draw_rows, margins_of

# In points.
_COLUMN_WIDTH, _FULL_WIDTH, _MARGIN, _GUTTER = 240, 496, 2, 10

AnyPlot = TypeVar("AnyPlot", bound=Plot)


def figure_files(exhibit: Exhibit) -> tuple[dict[str, bytes], set[str]]:
    """The figure in each format, by suffix; and the letters that no font has."""
    plots, footer = plots_of(exhibit), footer_of(exhibit)
    with plain_settings():
        fonts = Fonts(exhibit.item.font, [footer, *_texts(plots)])
        fonts.set_embedding()
        figure = _draw(plots, footer, fonts, full_width=exhibit.item.full_width)
        files = {suffix: saved(figure, suffix) for suffix in FORMATS}
        return files | {"svg": fonts.embedded_in(files["svg"])}, fonts.missing


def _texts(plots: Sequence[Plot]) -> Iterator[str]:
    """All that the plots say, for choosing their fonts."""
    for plot in plots:
        yield from (point.text for point in plot.points)
        if isinstance(plot, RowPlot):
            yield from (plot.axis.title, *(label for label, _ in plot.rows))
            yield from (series.label for series in plot.series)
        else:
            yield from (plot.x.title, plot.y.title, *plot.x_labels.values(), *plot.dash_labels)
            yield from (curve.series.label for curve in plot.curves)


def _draw(plots: Sequence[Plot], footer: str, fonts: Fonts, *, full_width: bool) -> Figure:
    canvas = Canvas(fonts, _FULL_WIDTH if full_width else _COLUMN_WIDTH)
    top: float = _MARGIN
    if rows := [plot for plot in plots if isinstance(plot, RowPlot)]:
        top = _draw_row_plots(canvas, rows, top, most_across=2 if full_width else 1)
    if curves := [plot for plot in plots if isinstance(plot, CurvePlot)]:
        top = _draw_curve_plots(canvas, curves, top, most_across=4 if full_width else 2)
    top = canvas.paragraph(
        _MARGIN, top, canvas.width - 2 * _MARGIN, footer, SMALL_SIZE, color=MUTED
    )
    return canvas.finish(top + _MARGIN)


def _draw_row_plots(canvas: Canvas, plots: list[RowPlot], top: float, most_across: int) -> float:
    width, tiers = _grid(canvas, plots, most_across)
    margins = margins_of(canvas, plots, width)
    for tier in tiers:
        top = draw_rows(canvas, tier, top, width, margins) + PADDING
    return top


def _draw_curve_plots(
    canvas: Canvas, plots: list[CurvePlot], top: float, most_across: int
) -> float:
    width, tiers = _grid(canvas, plots, most_across)
    top = draw_legend(canvas, _MARGIN, top, canvas.width - 2 * _MARGIN, legend_keys(plots))
    for tier in tiers:
        top += PADDING
        room = max(title_height(canvas, plot, width) for _, plot in tier)
        top = max(draw_curves(canvas, plot, left, top, width, room) for left, plot in tier)
    return top + PADDING


def _grid(
    canvas: Canvas, plots: list[AnyPlot], most_across: int
) -> tuple[float, list[list[tuple[float, AnyPlot]]]]:
    """The width of a plot, and the plots that stand side by side, each with its left edge."""
    across = min(most_across, len(plots))
    width = (canvas.width - 2 * _MARGIN - (across - 1) * _GUTTER) / across
    lefts = [_MARGIN + at * (width + _GUTTER) for at in range(across)]
    starts = range(0, len(plots), across)
    return width, [list(zip(lefts, plots[start:], strict=False)) for start in starts]

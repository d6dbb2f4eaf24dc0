"""Arrange an exhibit's numbers into plots: one for each panel and unit that has any."""

from collections.abc import Callable
from string import digits

from eval_metrics.report.exhibits.entries import Entry, grouped, has_values
from eval_metrics.report.exhibits.exhibit import Exhibit
from eval_metrics.report.figures.curve_plots import cdf_plot, line_plot, scatter_plot
from eval_metrics.report.figures.plots import Plot
from eval_metrics.report.figures.row_plots import row_plot
from eval_metrics.report.layout.items import BARS, CDF, DOTS, LINES, SCATTER, TRIALS

_PLOTTERS: dict[str, Callable[[Exhibit, list[Entry]], Plot]] = {
    DOTS: row_plot,
    BARS: row_plot,
    LINES: line_plot,
    SCATTER: scatter_plot,
    CDF: cdf_plot,
}


def plots_of(exhibit: Exhibit) -> list[Plot]:
    return [_PLOTTERS[exhibit.item.plot](exhibit, entries) for entries in plot_entries(exhibit)]


def plot_entries(exhibit: Exhibit) -> list[list[Entry]]:
    """The entries of each plot."""

    def plot_key(entry: Entry) -> object:
        if exhibit.item.plot == SCATTER:
            return entry.panel
        if exhibit.item.plot == CDF:
            return entry.panel, entry.column.metric.name
        if exhibit.item.panels[entry.panel].x == TRIALS:
            return entry.panel, entry.column.name.rstrip(digits)
        quantity = exhibit.quantity(entry)
        # Plain numbers of two metrics have no common scale.
        return entry.panel, quantity.unit or entry.column.metric.name, quantity.per_run

    place = {column.name: at for at, column in enumerate(exhibit.item.columns)}
    plots = filter(has_values, grouped(exhibit.printed, plot_key).values())
    return sorted(plots, key=lambda plot: (plot[0].panel, place[plot[0].column.name]))

"""Arrange entries as dots or bars. A row or a series with no value is left out."""

from eval_metrics.report.exhibits.entries import Entry, deserves_a_row, grouped
from eval_metrics.report.exhibits.exhibit import Exhibit
from eval_metrics.report.figures.plots import Point, RowPlot, Series
from eval_metrics.report.figures.points import axis_of, column_names, point_of, with_errors
from eval_metrics.report.layout.items import BARS

_Arranged = tuple[list[str], list[tuple[str, list[Point | None]]]]

_NO_RUNS = Point(None, text="no runs")


def row_plot(exhibit: Exhibit, entries: list[Entry]) -> RowPlot:
    item = exhibit.item
    has_groups = item.group_by or item.panels[entries[0].panel].series_by
    labels, rows = _by_group(exhibit, entries) if has_groups else _by_metric(exhibit, entries)
    series = [Series(label, at) for at, label in enumerate(labels)]
    return RowPlot(axis_of(exhibit, entries), series, rows, has_bars=item.plot == BARS)


def _by_group(exhibit: Exhibit, entries: list[Entry]) -> _Arranged:
    """A row for each group, and a series for each column and each value of `series_by`."""
    style, fields = exhibit.item.style, exhibit.item.group_by
    panel = exhibit.item.panels[entries[0].panel]
    values = sorted({entry.key(panel.series_by) for entry in entries}, key=style.rank)
    if panel.series:
        values = [(value,) for value in dict.fromkeys(panel.series)]
    series = {
        (name, value): ", ".join(
            filter(None, [label, *map(style.value_label, panel.series_by, value)])
        )
        for name, label in column_names(exhibit, entries).items()
        for value in values
    }
    absent = _NO_RUNS if panel.series_by else None
    rows = []
    for group, row in grouped(entries, lambda entry: entry.key(fields)).items():
        if deserves_a_row(row):
            found = {(e.column.name, e.key(panel.series_by)): point_of(exhibit, e) for e in row}
            label = with_errors(style.group_label(fields, group), row)
            rows.append((label, [found.get(k, absent) for k in series]))
    return list(series.values()), rows


def _by_metric(exhibit: Exhibit, entries: list[Entry]) -> _Arranged:
    """A row for each thing measured, and a series for each statistic."""
    rows: list[tuple[str, dict[str, Point]]] = []
    for entry in entries:
        if entry.value is None:
            continue
        quantity = exhibit.quantity(entry)
        free = (r for label, r in rows if label == quantity.subject and quantity.statistic not in r)
        if (row := next(free, None)) is None:
            rows.append((quantity.subject, row := {}))
        row[quantity.statistic] = point_of(exhibit, entry)
    statistics = list(dict.fromkeys(name for _, row in rows for name in row))
    labels = [name or "value" for name in statistics] if any(statistics) else statistics
    return labels, [(label, [row.get(name) for name in statistics]) for label, row in rows]

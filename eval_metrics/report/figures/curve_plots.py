"""Arrange entries as lines, a scatter or distributions."""

from collections.abc import Iterator

from eval_metrics.files.values import read_number
from eval_metrics.report.exhibits.entries import Entry, grouped, has_values
from eval_metrics.report.exhibits.exhibit import Exhibit
from eval_metrics.report.figures.plots import Axis, Curve, CurvePlot, Point, Series
from eval_metrics.report.figures.points import (
    axis_of,
    column_names,
    partial_mark,
    point_of,
    with_errors,
)
from eval_metrics.report.layout.items import CDF, LINES, SCATTER, TRIALS
from eval_metrics.report.layout.keys import family_of


def line_plot(exhibit: Exhibit, entries: list[Entry]) -> CurvePlot:
    """A colour for each group, and a kind of dashes for each column."""
    style, x = exhibit.item.style, exhibit.item.panels[entries[0].panel].x
    assert x is not None
    if x == TRIALS and (member := family_of(entries[0].column.name)):
        y_axis = axis_of(exhibit, entries, style.family_label(member.family).replace("<k>", "k"))
        x_axis, columns = Axis("Trials, k"), {"": entries}
    else:
        x_axis, y_axis = Axis(style.field_label(x)), axis_of(exhibit, entries)
        by_name = grouped(entries, lambda entry: entry.column.name)
        columns = {label: by_name[name] for name, label in column_names(exhibit, entries).items()}
    curves, x_labels = [], {}
    for dashes, of_column in enumerate(columns.values()):
        for series, line in _series(exhibit, of_column):
            points = {}
            for entry in line:
                position, label = _position(exhibit, entry, x)
                x_labels[position] = label
                points[position] = point_of(exhibit, entry)
            pairs = [(Point(position), points[position]) for position in sorted(points)]
            curves.append(Curve(series._replace(dashes=dashes), pairs))
    return CurvePlot(LINES, x_axis, y_axis, curves, x_labels, list(filter(None, columns)))


def scatter_plot(exhibit: Exhibit, entries: list[Entry]) -> CurvePlot:
    """A point for each group that has both numbers."""
    across, up = (column.name for column in exhibit.item.panels[entries[0].panel].columns)
    pairs = []
    for series, group in _series(exhibit, entries):
        found = {entry.column.name: entry for entry in group if entry.value is not None}
        if across in found and up in found:
            pairs.append((series, found[across], found[up]))
    curves = [Curve(s, [(point_of(exhibit, x), point_of(exhibit, y))]) for s, x, y in pairs]
    frontier = sorted(
        (point_of(exhibit, x).numbers[0], point_of(exhibit, y).numbers[0])
        for _, x, y in pairs
        if y.is_on_frontier
    )
    x_axis = axis_of(exhibit, [x for _, x, _ in pairs])
    y_axis = axis_of(exhibit, [y for _, _, y in pairs])
    return CurvePlot(SCATTER, x_axis, y_axis, curves, frontier=frontier)


def cdf_plot(exhibit: Exhibit, entries: list[Entry]) -> CurvePlot:
    """A staircase for each group."""
    quantity, curves = exhibit.quantity(entries[0]), []
    for series, [entry, *_] in _series(exhibit, entries):
        corners, below = [], 0.0
        for value, share in entry.steps:
            x = Point(quantity.scaled(value))
            corners += [(x, Point(100 * below)), (x, Point(100 * share))]
            below = share
        curves.append(Curve(series, corners))
    counts = entries[0].column.metric.basis.counts
    y_axis = Axis(f"Share of {counts}s at or below (%)", ceiling=100)
    return CurvePlot(CDF, Axis(quantity.titled(quantity.subject)), y_axis, curves)


def _series(exhibit: Exhibit, entries: list[Entry]) -> Iterator[tuple[Series, list[Entry]]]:
    """Each group that has a value. Its colour is the same in every plot of the figure."""
    item = exhibit.item

    def group_of(entry: Entry) -> tuple[tuple[str, ...], tuple[str, ...]]:
        fields = (*item.group_by, *item.panels[entry.panel].series_by)
        return fields, entry.key(fields)

    everywhere = grouped(exhibit.printed, group_of)
    groups = [group for group in everywhere if group[0]]
    if item.sort_by is None:
        groups.sort(key=lambda group: item.style.rank(group[1]))
    found = grouped(entries, group_of)
    if not any(fields for fields, _ in found):
        yield Series("", None if groups else 0), entries
    for colour, (fields, values) in enumerate(groups):
        if has_values(own := found.get((fields, values), [])):
            label = item.style.group_label(fields, values)
            if read_number(label) is not None:
                label = f"{item.style.field_label(fields[0])}: {label}"
            label += partial_mark(exhibit, everywhere[fields, values])
            yield Series(with_errors(label, everywhere[fields, values]), colour), own


def _position(exhibit: Exhibit, entry: Entry, x: str) -> tuple[float, str]:
    """Where an entry stands on the horizontal axis, and the label of that place."""
    if x == TRIALS and (member := family_of(entry.column.name)):
        return member.k, str(member.k)
    position = read_number(entry.group[x])
    assert position is not None
    return position, exhibit.item.style.value_label(x, entry.group[x])

"""A figure as people read it: plots of labelled points, one plot for each unit."""

from collections import defaultdict
from dataclasses import dataclass

from eval_metrics.engine.measurement import DENOMINATOR_ZERO, UPSTREAM_MISSING
from eval_metrics.report.exhibits.cells import Cell
from eval_metrics.report.exhibits.filling import Exhibit
from eval_metrics.report.exhibits.grid import (
    REHEARSAL_MARK,
    REHEARSAL_NOTE,
    benchmark_notes,
    comparison_note,
)
from eval_metrics.report.layout.items import Panel
from eval_metrics.report.units import PERCENT, family_of

_GAPS = {UPSTREAM_MISSING: "data missing", DENOMINATOR_ZERO: "nothing to count"}


@dataclass(frozen=True)
class Point:
    """In the plot's unit. `text` is the value in print or, for a gap, why there is none."""

    text: str
    value: float | None = None
    low: float | None = None
    high: float | None = None


@dataclass(frozen=True)
class Plot:
    """Each row has a label, and a point for each series; None where none was asked for.

    A rate is drawn from 0 to `ceiling`. `neutral` is the value that means no change.
    """

    title: str
    series: list[str]
    rows: list[tuple[str, list[Point | None]]]
    ceiling: int | None
    neutral: int | None

    @property
    def points(self) -> list[Point]:
        return [p for _, points in self.rows for p in points if p and p.value is not None]


def plots_of(exhibit: Exhibit) -> list[Plot]:
    shared: dict[object, list[Cell]] = defaultdict(list)
    for cell in sorted(exhibit.cells, key=lambda cell: cell.panel):
        quantity = exhibit.quantity(cell)
        # Plain numbers of two metrics have no common scale.
        scale = quantity.unit or cell.column.metric.name
        shared[cell.panel, scale, quantity.per_run].append(cell)
    return [_plot(exhibit, cells) for cells in shared.values()]


def notes_of(exhibit: Exhibit, plots: list[Plot]) -> str:
    bounds = {(p.low is None) + (p.high is None) for plot in plots for p in plot.points}
    sizes = sorted({cell.n for cell in exhibit.cells if cell.n and cell.value is not None})
    runs = " to ".join(f"{n:,}" for n in sorted({*sizes[:1], *sizes[-1:]}))
    notes = [
        comparison_note(exhibit) if exhibit.item.baseline is not None else "",
        f"Bars: {exhibit.level} intervals." if bounds - {2} else "",
        "Dotted: too few runs for a bound." if 1 in bounds else "",
        "Hollow: no interval." if 2 in bounds else "",
        f"Runs per point: {runs}." if runs else "",
        *benchmark_notes(exhibit),
        f"{REHEARSAL_MARK}{REHEARSAL_NOTE}." * any(cell.rehearsals for cell in exhibit.cells),
        "Synthetic data." * exhibit.synthetic,
    ]
    return " ".join(filter(None, notes))


def _plot(exhibit: Exhibit, cells: list[Cell]) -> Plot:
    item, quantity = exhibit.item, exhibit.quantity(cells[0])
    panel, is_difference = item.panels[cells[0].panel], item.baseline is not None
    if item.group_by or panel.series_by:
        series, rows = _by_group(exhibit, panel, cells)
    else:
        series, rows = _by_metric(exhibit, cells)
    names = {exhibit.quantity(cell).name for cell in cells}
    subjects = {exhibit.quantity(cell).subject for cell in cells}
    common = next((min(each) for each in (names, subjects) if len(each) == 1), None)
    title = quantity.titled(common or family_of(quantity.unit))
    if is_difference:
        return Plot(f"{title.replace(f'({PERCENT})', '(pp)')}: difference", series, rows, None, 0)
    ceiling = {PERCENT: 100, "rate": 1}[quantity.unit] if quantity.stored_unit == "rate" else None
    return Plot(title, series, rows, ceiling, 1 if quantity.unit == "×" else None)


_Arranged = tuple[list[str], list[tuple[str, list[Point | None]]]]


def _by_group(exhibit: Exhibit, panel: Panel, cells: list[Cell]) -> _Arranged:
    """A row for each group, and a series for each column and each value of `series_by`."""
    style, fields = exhibit.item.style, exhibit.item.group_by
    found = {(c.key(fields), c.column.name, c.key(panel.series_by)): c for c in cells}
    quantities = {cell.column.name: exhibit.quantity(cell) for cell in cells}
    values = sorted({cell.key(panel.series_by) for cell in cells}, key=style.rank)
    if panel.series:
        values = [(value,) for value in dict.fromkeys(panel.series)]
    is_one_metric = len({quantity.subject for quantity in quantities.values()}) == 1
    series = {}
    for name, quantity in quantities.items():
        column = (is_one_metric and quantity.statistic) or quantity.name
        for value in values:
            words = [
                *[column] * (len(quantities) > 1),
                *map(style.value_label, panel.series_by, value),
            ]
            series[name, value] = ", ".join(words)
    absent = Point("no runs") if panel.series_by else None
    rows = []
    for group in dict.fromkeys(cell.key(fields) for cell in exhibit.cells):
        if any(row := [found.get((group, *key)) for key in series]):
            points = [_point(exhibit, cell) if cell else absent for cell in row]
            rows.append((style.group_label(fields, group), points))
    return list(series.values()), rows


def _by_metric(exhibit: Exhibit, cells: list[Cell]) -> _Arranged:
    """A row for each thing measured, and a series for each statistic."""
    rows: dict[tuple[str, int], dict[str, Point]] = defaultdict(dict)
    for at, cell in enumerate(cells):
        quantity = exhibit.quantity(cell)
        is_taken = quantity.statistic in rows[quantity.subject, 0]  # by a column of the same label
        rows[quantity.subject, at * is_taken][quantity.statistic] = _point(exhibit, cell)
    series = list(dict.fromkeys(name for points in rows.values() for name in points))
    arranged = [(label, [row.get(name) for name in series]) for (label, _), row in rows.items()]
    return [name or "value" * any(series) for name in series], arranged


def _point(exhibit: Exhibit, cell: Cell) -> Point:
    if cell.value is None:
        return Point(_GAPS[cell.note or UPSTREAM_MISSING])
    quantity = exhibit.quantity(cell)
    text = quantity.text(cell.value, signed=cell.compared is not None)
    bounds = (None if end is None else quantity.scaled(end) for end in (cell.low, cell.high))
    return Point(
        text + REHEARSAL_MARK * bool(cell.rehearsals), quantity.scaled(cell.value), *bounds
    )

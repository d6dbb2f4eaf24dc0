"""The order of an exhibit's rows, and which of them `limit` keeps."""

from collections.abc import Sequence
from statistics import fmean, pvariance

from eval_metrics.engine.registry import MetricColumn
from eval_metrics.report.exhibits.entries import Entry, grouped
from eval_metrics.report.layout.items import Item
from eval_metrics.report.layout.keys import SPREAD


def in_order(entries: Sequence[Entry], item: Item) -> list[Entry]:
    """Row by row, and within a row as they were. Sorting moves rows only within their section."""
    rows = grouped(entries, lambda entry: entry.key(item.row_fields))
    keys = sorted(best_first(entries, item)[: item.limit], key=lambda k: item.style.rank(k[:-1]))
    return [entry for key in keys for entry in rows[key]]


def best_first(entries: Sequence[Entry], item: Item) -> list[tuple[str, ...]]:
    """The rows' keys in the order of `sort_by`. By spread, those that have none are left out."""
    rows = grouped(entries, lambda entry: entry.key(item.row_fields))
    keys = sorted(rows, key=item.style.rank)
    if item.sort_by is None:
        return keys
    column, measures = sorting_column(item), row_measures(entries, item)
    known = {key: measures[key] for key in keys if key in measures}
    descending = item.descending
    if descending is None:
        descending = item.sort_by == SPREAD or column.metric.higher_is_better is not False
    ordered = sorted(known, key=known.__getitem__, reverse=descending)
    if item.sort_by == SPREAD:
        return [key for key in ordered if known[key] > 0]
    return ordered + [key for key in keys if key not in known]


def row_measures(entries: Sequence[Entry], item: Item) -> dict[tuple[str, ...], float]:
    """What `sort_by` goes by, for each row that has a value."""
    rows, column = grouped(entries, lambda e: e.key(item.row_fields)), sorting_column(item)
    measures = {key: _measure(row, column, item) for key, row in rows.items()}
    return {key: measure for key, measure in measures.items() if measure is not None}


def sorting_column(item: Item) -> MetricColumn:
    """The column that `sort_by` looks at, once the item's placeholders have been replaced."""
    if item.sort_by is None or isinstance(item.sort_by, str):
        return item.columns[0]
    return item.sort_by


def _measure(row: list[Entry], column: MetricColumn, item: Item) -> float | None:
    """A row with several values goes by their mean, or by their variance."""
    values = [e.value for e in row if e.column.name == column.name and e.value is not None]
    if not values:
        return None
    # Rounded, so that rows which tie keep their order whatever the floats' noise.
    return float(f"{pvariance(values) if item.sort_by == SPREAD else fmean(values):.12g}")

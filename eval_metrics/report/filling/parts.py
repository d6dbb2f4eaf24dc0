"""Fill one part of an item from its runs."""

from dataclasses import replace

from eval_metrics.columns.columns import Array
from eval_metrics.engine.registry import MetricColumn
from eval_metrics.engine.study import Study
from eval_metrics.errors import counted
from eval_metrics.report.exhibits.entries import grouped
from eval_metrics.report.exhibits.exhibit import CannotFillError
from eval_metrics.report.filling.comparing import from_baseline, from_leader
from eval_metrics.report.filling.counting import runs_with
from eval_metrics.report.filling.measuring import Measured, bare_values, measure
from eval_metrics.report.filling.ordering import best_first, sorting_column
from eval_metrics.report.filling.placeholders import resolved
from eval_metrics.report.filling.standings import mark_standings
from eval_metrics.report.layout.items import CDF, SCATTER, Item, Panel
from eval_metrics.report.layout.keys import LEADER, SPREAD


def fill_part(study: Study, item: Item, runs: Array, confidence: float) -> Measured:
    item = resolved(study, item, runs)
    if item.plot == CDF:
        item = replace(item, panels=list(map(_one_column_each, item.panels)))
    if item.baseline == LEADER:
        return from_leader(study, item, runs, confidence)
    if item.baseline is not None:
        return from_baseline(study, item, runs, confidence)
    runs, remarks = _within_limit(study, item, runs)
    part = measure(study, item, runs, confidence)
    part.scope = replace(part.scope, remarks=remarks)
    if item.plot == SCATTER:
        _check_scatter(part)
    mark_standings(study, part, runs, confidence)
    return part


def _one_column_each(panel: Panel) -> Panel:
    """A metric's percentiles and its mean are all of one distribution."""
    first: dict[str, MetricColumn | str] = {}
    for column in panel.columns:
        first.setdefault(column.metric.name, column)
    return replace(panel, metrics=list(first.values()))


def _check_scatter(part: Measured) -> None:
    for at, panel in enumerate(part.item.panels):
        own = (e for e in part.entries if e.panel == at and e.is_printed and e.value is not None)
        groups = grouped(own, lambda entry: tuple(entry.group.values())).values()
        points = sum(len(group) == 2 for group in groups)
        names = " and ".join(column.name for column in panel.columns)
        if not points:
            raise CannotFillError(f"No group has both {names}.")
        if points == 1 and part.item.optional:
            raise CannotFillError(f"Only one group has both {names}.")


def _within_limit(study: Study, item: Item, runs: Array) -> tuple[Array, tuple[str, ...]]:
    """The runs of the rows that are kept, and a remark on the others, which are not estimated."""
    if item.limit is None and item.sort_by != SPREAD:
        return runs, ()
    rows = best_first(list(bare_values(study, item, runs, sorting_column(item))), item)
    if not rows:
        raise CannotFillError("No row has values that differ.")
    kept, remarks = rows[: item.limit], []
    if len(kept) < len(rows):
        which = " whose values differ" if item.sort_by == SPREAD else ""
        remarks.append(
            f"These are the first {len(kept):,} of {counted(len(rows), 'row')}{which}. "
            "Rows that tie are in order of name."
        )
    return runs_with(study, runs, item.row_fields, set(kept)), tuple(remarks)

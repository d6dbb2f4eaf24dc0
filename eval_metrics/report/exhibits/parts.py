"""Fill one part of an item from its runs."""

from dataclasses import replace

from eval_metrics.columns.columns import Array
from eval_metrics.engine.study import Study
from eval_metrics.errors import counted
from eval_metrics.report.exhibits.comparing import compare_part
from eval_metrics.report.exhibits.exhibit import CannotFillError
from eval_metrics.report.exhibits.measuring import Measured, bare_values, measure, runs_with
from eval_metrics.report.exhibits.ordering import best_first, sorting_column
from eval_metrics.report.exhibits.placeholders import resolved
from eval_metrics.report.layout.items import Item
from eval_metrics.report.layout.keys import SPREAD


def fill_part(study: Study, item: Item, runs: Array, confidence: float) -> Measured:
    item = resolved(study, item, runs)
    if item.baseline is not None:
        return compare_part(study, item, runs, confidence)
    runs, remarks = _within_limit(study, item, runs)
    part = measure(study, item, runs, confidence)
    part.scope = replace(part.scope, remarks=remarks)
    return part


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

"""`limit`: which runs need not be measured, and what to say of the rows that are cut."""

from collections.abc import Sequence

from eval_metrics.columns.columns import Array
from eval_metrics.engine.study import Study
from eval_metrics.errors import counted
from eval_metrics.report.exhibits.entries import Entry
from eval_metrics.report.exhibits.exhibit import CannotFillError
from eval_metrics.report.filling.balancing import rivals_of
from eval_metrics.report.filling.counting import runs_with
from eval_metrics.report.filling.measuring import bare_values
from eval_metrics.report.filling.ordering import best_first, row_measures, sorting_column
from eval_metrics.report.layout.items import SCATTER, Item
from eval_metrics.report.layout.keys import SPREAD


def within_limit(study: Study, item: Item, runs: Array) -> tuple[Array, list[Entry] | None]:
    """The runs of the rows that are kept and of their rivals, and a bare value of every row.

    Where only the full numbers can tell which rows are kept, it gives all the runs and no values.
    """
    has_row_per_task = bool(study.tasks.fields) and {*study.tasks.fields} <= {*item.row_fields}
    rivals = [rivals.by for panel in item.panels if (rivals := rivals_of(study, item, panel))]
    fields = [name for name in item.row_fields if name not in rivals]
    is_cut = item.limit is not None or item.sort_by == SPREAD
    if not (is_cut and fields) or item.plot == SCATTER or (item.balanced and not has_row_per_task):
        return runs, None
    values = list(bare_values(study, item, runs, sorting_column(item)))
    kept = (
        dict(zip(item.row_fields, key, strict=True)) for key in _rows(values, item)[: item.limit]
    )
    return runs_with(study, runs, fields, {tuple(row[n] for n in fields) for row in kept}), values


def limit_remarks(entries: Sequence[Entry], item: Item) -> tuple[str, ...]:
    """The entries are those of all the rows."""
    if item.limit is None and item.sort_by != SPREAD:
        return ()
    rows = _rows(entries, item)
    if len(kept := rows[: item.limit]) == len(rows):
        return ()
    which = " whose values differ" if item.sort_by == SPREAD else ""
    remarks = [f"These are the first {len(kept):,} of {counted(len(rows), 'row')}{which}."]
    measures = row_measures(entries, item)
    tied = [at for at, key in enumerate(rows) if measures.get(key) == measures.get(kept[-1])]
    if tied[-1] >= len(kept):
        remarks.append(f"Rows {tied[0] + 1:,} to {tied[-1] + 1:,} tie, and are in order of name.")
    if any(entry.ranks or entry.standing or entry.is_on_frontier for entry in entries):
        remarks.append("All the rows were ranked, also those that are left out.")
    return tuple(remarks)


def _rows(entries: Sequence[Entry], item: Item) -> list[tuple[str, ...]]:
    if not (rows := best_first(entries, item)):
        raise CannotFillError("No row has values that differ.")
    return rows

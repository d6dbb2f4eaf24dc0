"""An extraction as a table: a row for each metric or, with groups, for each group."""

from typing import TYPE_CHECKING

from eval_metrics.analysis.views.wording import format_of, intervals_note
from eval_metrics.engine.estimates import Estimate
from eval_metrics.engine.nulls import Reason
from eval_metrics.errors import counted
from eval_metrics.present.numbers import NO_BOUND, NULL, NumberFormat
from eval_metrics.present.table import Cell, Heading, Table
from eval_metrics.present.view import View

if TYPE_CHECKING:
    from eval_metrics.analysis.extraction import Extraction

_MARKS = {Reason.UPSTREAM_MISSING: "a", Reason.DENOMINATOR_ZERO: "b"}


def extraction_view(result: "Extraction") -> View:
    runs, errors = (sum(getattr(r, n) for r in result.records) for n in ("row_count", "errors"))
    answer = f"{counted(runs, 'run')}, metric set {result.metric_set}."
    if errors:
        answer += f" {counted(errors, 'run')} errored."
    table = _by_group(result) if result.group_by else _by_metric(result)
    notes = []
    if result.confidence:
        sampled, tasks = result.tasks_sampled, result.tasks
        notes.append(intervals_note(result.confidence, sampled=sampled, tasks=tasks, runs=runs))
    if any(NO_BOUND in cell.interval for row in table.rows for cell in row.cells):
        notes.append(f"A bound shown as {NO_BOUND} needs more runs.")
    return View("Metrics", [answer], tables=[table], notes=notes, warnings=result.warnings)


def _cell(estimate: Estimate, form: NumberFormat) -> Cell:
    if estimate.interval is None:
        return form.cell(estimate.value)
    return form.cell(estimate.value, estimate.interval.low, estimate.interval.high)


def _by_metric(result: "Extraction") -> Table:
    [record] = result.records
    rows: dict[str, list[Cell | str]] = {}
    for column in result.columns:
        estimate = result.estimate(0, column)
        # A metric that is null throughout takes one line.
        label = column.metric.name if column.metric.name in record.notes else column.name
        remark = estimate.null.reason.value if estimate.null else ""
        if not remark and estimate.interval:
            remark = f"from {counted(estimate.interval.n, 'run')}"
        rows[label] = [label, _cell(estimate, format_of(column, [estimate.value])), remark]
    return Table.of(["Metric", "Value", Heading("Note", numeric=False)], rows.values())


def _by_group(result: "Extraction") -> Table:
    records, shown = result.records, {}
    for column in result.columns:
        estimates = [result.estimate(at, column) for at in range(len(records))]
        if any(not e.null or e.null.reason is Reason.DENOMINATOR_ZERO for e in estimates):
            form = format_of(column, (each.value for each in estimates))
            shown[column.name] = [
                Cell(NULL, marks=_MARKS[e.null.reason]) if e.null else _cell(e, form)
                for e in estimates
            ]
    counts = {"Runs": [record.row_count for record in records]}
    if any(record.errors for record in records):
        counts["Errors"] = [record.errors for record in records]
    labels = [[record.group[name] for record in records] for name in result.group_by]
    hidden = len(result.columns) - len(shown)
    return Table.of(
        [*result.group_by, *counts, *shown],
        zip(*labels, *counts.values(), *shown.values(), strict=True),
        labels=len(labels),
        notes=[f"Not shown: {counted(hidden, 'column')} with no data in any group."]
        if hidden
        else [],
        footnotes={mark: f"No value: {reason}." for reason, mark in _MARKS.items()},
    )

"""A gate's verdict, with what changed where there is an old result to compare with."""

from typing import TYPE_CHECKING

from eval_metrics.analysis.views.wording import format_of, group_name, intervals_note
from eval_metrics.errors import counted, listed
from eval_metrics.present.numbers import p_value
from eval_metrics.present.table import Cell, Table
from eval_metrics.present.view import View

if TYPE_CHECKING:
    from eval_metrics.analysis.gating.verdict import Change, Verdict

_MOST_TASKS = 20


def gate_view(verdict: "Verdict") -> View:
    checks = [finding.check for finding in verdict.findings]
    failed, of_all = len(verdict.violations), counted(len(checks), "check")
    answer = [f"Gate failed: {failed:,} of {of_all}." if failed else f"Gate passed: {of_all}."]
    if verdict.errors:
        answer[0] += f" {counted(verdict.errors, 'run')} errored."
    if verdict.changes is None:
        return View("Gate", answer, checks=checks, warnings=verdict.warnings)
    answer += [
        f"{each.check}." for each in verdict.findings if each.is_of_a_change and not each.faults
    ]
    tasks = {
        "Broke": verdict.broke,
        "Fixed": verdict.fixed,
        "Flaky": verdict.flaky,
        "Missing": verdict.missing,
        "Errored": verdict.errored,
    }
    facts = {
        f"{kind} ({len(ids):,})": listed(ids, _MOST_TASKS) for kind, ids in tasks.items() if ids
    }
    return View("Gate", answer, facts, checks, [_table(verdict.changes)], warnings=verdict.warnings)


def _table(changes: list["Change"]) -> Table:
    rows: list[list[Cell | str | int]] = []
    for change in changes:
        form = format_of(change.column, [change.value, change.old_value])
        name = " ".join(filter(None, [change.metric, group_name(change.group)]))
        difference = form.cell(change.difference, change.low, change.high, signed=True)
        sides = form.cell(change.old_value), form.cell(change.value)
        rows.append([name, *sides, difference, p_value(change.p_adjusted), change.tasks])
    most = max(changes, key=lambda change: change.runs)
    note = intervals_note(
        most.confidence, sampled=most.tasks_sampled, tasks=most.tasks, runs=most.runs
    )
    notes = [note, "p is adjusted by Holm's method."] if len(changes) > 1 else [note]
    headings = ["Metric", "Old", "New", "New minus old", "p", "Tasks"]
    return Table.of(headings, rows, notes=notes if most.runs else [])

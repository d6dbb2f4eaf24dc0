"""A gate's verdict, with what changed where there is an old result to compare with."""

from typing import TYPE_CHECKING

from eval_metrics.analysis.views.wording import group_name, intervals_note
from eval_metrics.engine.evidence import TASK_FIELDS
from eval_metrics.errors import counted, listed
from eval_metrics.present.numbers import p_value
from eval_metrics.present.table import Cell, Table
from eval_metrics.present.view import View

if TYPE_CHECKING:
    from eval_metrics.analysis.gating.verdict import Change, Verdict

_MOST_TASKS = 10
_MEANINGS = {
    "broke": "A task broke if it passed every old trial and no new one.",
    "fixed": "A task was fixed if it passed every new trial and no old one.",
    "flaky": "A task is flaky if the trials of one side disagree.",
    "missing": "A task is missing if only the old result has it.",
    "errored": "A task errored if every new trial of it did.",
    "cut_short": "A task was cut short if it has fewer new trials than the others and than before.",
}
_UNPAIRED = (
    "The two results name no task in common, so their runs are not paired, and a task that was "
    "dropped would go unseen. Name the field that has the task with --task."
)


def gate_view(verdict: "Verdict") -> View:
    checks = [finding.check for finding in verdict.findings]
    failed, of_all = len(verdict.violations), counted(len(checks), "check")
    answer = [f"Gate failed: {failed:,} of {of_all}." if failed else f"Gate passed: {of_all}."]
    facts = {"Runs that errored": f"{verdict.errors:,}"} if verdict.errors else {}
    if not verdict.changes or verdict.sides is None:
        return View("Gate", answer, facts, checks, warnings=verdict.warnings)
    new, old, paired_by = verdict.sides
    answer += [
        f"{each.check}." for each in verdict.findings if each.is_of_a_change and not each.faults
    ]
    if not paired_by:
        answer.append(_UNPAIRED)
    elif not set(paired_by) <= set(TASK_FIELDS):
        facts = {"Paired by": paired_by[0]} | facts
    if new != old and all([*new, *old]):
        facts = {"New": listed(new), "Old": listed(old)} | facts
    tasks = {kind: ids for kind in _MEANINGS if (ids := getattr(verdict, kind))}
    for kind, ids in tasks.items():
        facts[f"{kind.capitalize().replace('_', ' ')} ({len(ids):,})"] = listed(ids, _MOST_TASKS)
    notes = [" ".join(_MEANINGS[kind] for kind in tasks)] if tasks else []
    table = _table(verdict.changes, bool(paired_by))
    return View("Gate", answer, facts, checks, [table], notes, verdict.warnings)


def _table(changes: list["Change"], are_paired: bool) -> Table:
    rows: list[list[Cell | str | int]] = []
    for change in changes:
        name = " ".join(filter(None, [change.metric, group_name(change.group)]))
        difference = change.form.cell(change.difference, change.low, change.high, signed=True)
        sides = change.form.cell(change.old_value), change.form.cell(change.value)
        size = change.tasks if are_paired else change.runs
        rows.append([name, *sides, difference, p_value(change.p_adjusted), size])
    most = max(changes, key=lambda change: change.runs)
    tasks = most.tasks if are_paired else 0
    note = intervals_note(most.confidence, sampled=most.tasks_sampled, tasks=tasks, runs=most.runs)
    notes = [note, "p is adjusted by Holm's method."] if len(changes) > 1 else [note]
    headings = ["Metric", "Old", "New", "New minus old", "p", "Tasks" if are_paired else "Runs"]
    return Table.of(headings, rows, notes=notes if most.runs else [])

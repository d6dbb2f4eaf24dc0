"""`gate --against`: whether a new result is worse than an old one."""

import math
from dataclasses import dataclass, replace

import numpy as np

from eval_metrics.analysis.design import mixed_version_notices
from eval_metrics.analysis.gating.pairing import TaskChanges, TaskPairing
from eval_metrics.analysis.gating.sides import Counterparts, match_cohorts
from eval_metrics.analysis.gating.verdict import Change, Finding, Sides, Strictness, Verdict
from eval_metrics.analysis.scorers import why_not_comparable
from eval_metrics.engine.coverage import coverage_notices, summarise_nulls
from eval_metrics.engine.estimates import Estimates
from eval_metrics.engine.registry import MetricColumn
from eval_metrics.errors import InputError, counted, listed, quoted
from eval_metrics.notices import Notice
from eval_metrics.present.numbers import number, p_equals
from eval_metrics.stats.contrasts import Contrast, Matching
from eval_metrics.stats.regression import Drop, judge_drops


@dataclass(frozen=True)
class Tolerance:
    """How much worse the new side may be. With no `margin`, any drop that is not shown passes."""

    margin: float | None
    max_broke: int | None
    confidence: float

    def check(self, columns: list[MetricColumn]) -> None:
        if self.max_broke is not None and self.max_broke < 0:
            raise InputError(f"--max-broke is {self.max_broke}. Give a number of tasks, such as 0.")
        if self.margin is not None and not 0 <= self.margin < math.inf:
            raise InputError(f"--margin is {self.margin}. Give the size of a drop, such as 0.02.")
        for name, metric, _ in columns:
            if metric.higher_is_better is None:
                raise InputError(
                    f"{name} does not say which direction is better, so no change in it is a "
                    "regression. Give a defined metric its direction, or use --require."
                )
            if metric.kind.is_share and (self.margin or 0) >= 1:
                raise InputError("Write --margin as a fraction: 0.02 for two points.")


def check_regression(
    pairing: TaskPairing,
    columns: list[MetricColumn],
    tolerance: Tolerance,
    strictness: Strictness,
) -> Verdict:
    new, old = pairing.new, pairing.old
    if not old.all_runs.sizes.any():
        raise InputError(
            "The old result has no run to compare with. Check --against and the filter."
        )
    if not new.all_runs.sizes.any():
        nothing = Finding({}, "the new result has runs", "", 0, None, ["no run is selected"], "")
        return Verdict([nothing], int(new.all_runs.errors.sum()), new.notices, [])
    matches = match_cohorts(new, old)
    tasks = [pairing.changes(match) for match in matches]
    compared: list[tuple[MetricColumn, Counterparts, Contrast | None, list[str]]] = []
    estimates = []
    for column in columns:
        estimates.append(new.study.estimate(column.metric, new.cohorts))
        shortfalls = _shortfalls(pairing, estimates[-1], matches, tasks, strictness)
        contrasts = _contrasts(pairing, column, matches, tolerance.confidence)
        for at, (match, contrast) in enumerate(zip(matches, contrasts, strict=True)):
            if obstacle := why_not_comparable(column.metric, *pairing.runs_of(match)):
                compared.append((column, match, None, [f"it cannot be compared, since {obstacle}"]))
                tasks[at] = tasks[at]._replace(broke=[], fixed=[], flaky=[])
            else:
                compared.append((column, match, contrast, shortfalls[at]))
    tested = [
        (contrast, bool(c.metric.higher_is_better)) for c, _, contrast, _ in compared if contrast
    ]
    drops = iter(
        judge_drops([c for c, _ in tested], [up for _, up in tested], tolerance.confidence)
    )

    findings, changes = [], []
    for column, match, contrast, shortfall in compared:
        change, drop = Change(column, tolerance.confidence, column.name, match.group), None
        if contrast:
            change = change.measured(contrast, drop := next(drops))
        changes.append(change)
        if match.new is not None or shortfall:
            findings.append(_finding(change, drop, tolerance.margin, shortfall))
    if lost := pairing.uncompared_failures(matches):
        doubt = (
            f"the new result has {counted(len(lost), 'run')} that failed or errored "
            f"({listed(lost)}), in no task, group or system of the old result"
        )
        faults = strictness.partial(doubt)
        findings.append(Finding({}, "every failure is compared", "", 0, len(lost), faults, doubt))
    if not tested and not findings:
        findings.append(_finding(changes[0], None, tolerance.margin, []))
    if tolerance.max_broke is not None:
        findings += (
            _broke(pairing, *each, tolerance.max_broke) for each in zip(matches, tasks, strict=True)
        )
    notices = [
        *new.notices,
        *coverage_notices(new.study.evidence, new.cohorts, estimates),
        *mixed_version_notices(new.study, new.all_runs),
        *_unmatched_notices(pairing, matches),
        *(replace(n, message=f"In the old result: {n.message}") for n in old.notices),
    ]
    names = {
        kind: list(dict.fromkeys(name for each in tasks for name in getattr(each, kind)))
        for kind in TaskChanges._fields
    }
    errors = int(new.all_runs.errors.sum())
    paired_by = (new.study.tasks.fields or ("run_id",)) if pairing.is_by_task else ()
    sides = Sides(new.systems, old.systems, paired_by)
    return Verdict(findings, errors, notices, summarise_nulls(estimates), changes, sides, **names)


def _unmatched_notices(pairing: TaskPairing, matches: list[Counterparts]) -> list[Notice]:
    cohorts, matched = pairing.new.all_runs, {match.new for match in matches}
    names = [quoted("/".join(key)) for at, key in enumerate(cohorts.keys) if at not in matched]
    message = f"The old result has no counterpart of {listed(names)}, which is not compared."
    return [Notice("gate.no_counterpart", message)] if names else []


def _contrasts(
    pairing: TaskPairing, column: MetricColumn, matches: list[Counterparts], confidence: float
) -> list[Contrast | None]:
    first_old = len(pairing.new.cohorts)
    pairs = [(each.new, first_old + each.old) for each in matches if each.new is not None]
    matching = Matching(by_task=pairing.is_by_task, balanced=True, confidence=confidence)
    found = iter(column.metric.kind.compare(pairing.sample(column.metric), pairs, matching))
    return [None if each.new is None else next(found).get(column.key) for each in matches]


def _shortfalls(
    pairing: TaskPairing,
    of_new: Estimates,
    matches: list[Counterparts],
    tasks: list[TaskChanges],
    strictness: Strictness,
) -> list[list[str]]:
    """For each match, the ways in which the evidence of either side is too little."""
    new, old = pairing.new, pairing.old
    own = strictness.shortfalls(new.study, of_new, new.cohorts, new.notices)
    of_old = old.study.estimate(of_new.metric, old.cohorts)
    earlier = strictness.shortfalls(old.study, of_old, old.cohorts, old.notices)
    outages, old_outages = (side.all_runs.count(side.outages) for side in (new, old))
    found = []
    for match, changed in zip(matches, tasks, strict=True):
        if match.new is None:
            found.append(strictness.partial("the new result has no run of this"))
            continue
        faults = [*own[match.new], *(f"in the old result, {each}" for each in earlier[match.old])]
        if missing := changed.missing:
            lack = f"the new result lacks {counted(len(missing), 'task')} ({listed(missing)})"
            if pairing.matched_within:
                lack += f", where tasks are matched within {' and '.join(pairing.matched_within)}"
            faults += strictness.partial(lack)
        if short := changed.cut_short:
            tasks_named = f"{counted(len(short), 'task')} ({listed(short)})"
            faults += strictness.partial(f"the new result lacks trials of {tasks_named}")
        for failed, noun in ((outages[match.new], "call"), (old_outages[match.old], "old call")):
            if failed:
                faults += strictness.partial(f"{counted(int(failed), noun)} failed with an error")
        found.append(faults)
    return found


def _finding(
    change: Change, drop: Drop | None, margin: float | None, shortfall: list[str]
) -> Finding:
    name = change.metric
    requirement = f"{name} must not be worse" + (
        "" if margin is None else f" by {margin:g} or more"
    )
    about = change.group, requirement, name, margin or 0.0, change.difference
    if drop is None:
        reason = "it has no value on tasks that both results have"
        return Finding(*about, shortfall or [reason], reason)
    moved = f"it went from {change.form.text(change.old_value)} to {change.form.text(change.value)}"
    if change.p_adjusted is not None:
        moved += f" ({p_equals(change.p_adjusted)})"
    at_most = "of any size" if drop.at_most is None else f"of up to {number(drop.at_most, 2)}"
    if margin is not None:
        holds = drop.is_shown_under(margin)
        detail = f"{moved}, and a drop {at_most} is {'possible' if holds else 'not ruled out'}"
        if holds and (drop.at_most or 0) <= 0:
            detail = f"{moved}, and any drop is ruled out"
    elif drop.is_shown_worse or drop.is_shown_better:
        holds = drop.is_shown_better
        detail = f"{moved}, which is shown to be {'better' if holds else 'worse'}"
    elif change.p_adjusted is None and drop.size > 0:
        holds, detail = False, f"{moved}, and there is too little data to test whether that is luck"
    else:
        size = "of any size" if drop.detectable is None else f"under {number(drop.detectable, 2)}"
        holds, detail = True, f"{moved}. No drop is shown, but one {size} could have been missed"
    return Finding(*about, shortfall if holds else [detail, *shortfall], detail, True)


def _broke(pairing: TaskPairing, match: Counterparts, changed: TaskChanges, most: int) -> Finding:
    sides = pairing.new, pairing.old
    has_verdicts = all(
        np.any(side.study.evidence.runs.columns["passed"].recorded) for side in sides
    )
    if not pairing.is_by_task or not has_verdicts:
        raise InputError(
            "--max-broke needs tasks that both results name, and a verdict on each. Give --task "
            "FIELD, or --pass-score X for runs that have only a score."
        )
    broke = changed.broke
    detail = f"{counted(len(broke), 'task')} broke" + (f" ({listed(broke, 10)})" if broke else "")
    requirement = f"at most {counted(most, 'task')} may break"
    faults = [detail] if len(broke) > most else []
    return Finding(match.group, requirement, "broke", most, len(broke), faults, detail)

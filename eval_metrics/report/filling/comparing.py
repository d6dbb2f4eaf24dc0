"""The differences of one part of an item: `compare`'s from a baseline, `rank`'s from the leader."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from eval_metrics.analysis.comparison import Difference, compare_in, power_notices
from eval_metrics.analysis.comparison.strata import Stratification
from eval_metrics.analysis.ranking.boards import Board, boards
from eval_metrics.columns.columns import Array
from eval_metrics.engine.cohorts import Cohorts
from eval_metrics.engine.coverage import coverage_notices
from eval_metrics.engine.estimates import Estimate
from eval_metrics.engine.registry import MetricColumn, metrics_of
from eval_metrics.engine.study import Study
from eval_metrics.errors import quoted
from eval_metrics.notices import Notice
from eval_metrics.present.numbers import number
from eval_metrics.report.exhibits.entries import Census, Entry
from eval_metrics.report.exhibits.exhibit import CannotFillError, Scope
from eval_metrics.report.filling.counting import (
    census_of,
    cohort_censuses,
    runs_counted,
    runs_with,
)
from eval_metrics.report.filling.measuring import Measured
from eval_metrics.report.layout.items import Item
from eval_metrics.stats.intervals import Interval


def from_baseline(study: Study, item: Item, runs: Array, confidence: float) -> Measured:
    """Every group is compared in every column, so that the adjusted p-values are `compare`'s."""
    [by], baseline = item.group_by, item.baseline
    groups = study.cohorts(runs, [by])
    names = [name for (name,) in groups.keys]
    if baseline is None or baseline not in names:
        raise CannotFillError(f"No run of {quoted(baseline)} is in the same part as the others.")
    if len(names) == 1:
        raise CannotFillError(f"Every selected run is of the baseline, {quoted(baseline)}.")
    item = replace(item, targets={name: item.targets.get(name, []) for name in names})
    result = compare_in(
        study,
        item.columns,
        baseline,
        by,
        item.within,
        None,
        confidence,
        among=runs,
        tasks=item.tasks,
    )
    found = {(each.group, each.metric): each for each in result.comparisons}
    sampled = study.samples_tasks(item.tasks)
    stratum = Stratification.of(study, groups, item.within, sampled=sampled).of_run
    counted = {m.name: runs_counted(study, m, groups) for m in metrics_of(item.columns)}
    entries, base = [], names.index(baseline)
    for at, (name, census) in enumerate(zip(names, cohort_censuses(study, groups), strict=True)):
        for column, panel, is_printed in _columns_for(item, name) if at != base else ():
            each, sides = found[name, column.name], counted[column.metric.name]
            members = np.union1d(sides[at], sides[base])
            if not each.is_pooled:
                in_both = np.intersect1d(stratum[sides[at]], stratum[sides[base]])
                members = members[np.isin(stratum[members], in_both)]
            entry = _entry(study, by, each, column, census, members)
            entries.append(replace(entry, panel=panel, is_printed=is_printed))
    printed = [entry for entry in entries if entry.is_printed and entry.value is not None]
    notices = [
        *(n for n in result.warnings if n.code.startswith(("compare.", "design."))),
        *_coverage(study, item, groups, printed),
    ]
    notices = [notice for notice in notices if notice.code != "compare.underpowered"]
    notices += power_notices((entry.compared for entry in printed if entry.compared), confidence)
    varied = tuple(name for name in result.within if len(study.cohorts(runs, [name])) > 1)
    scope = Scope(
        within=varied or result.within[:1], test_note=_test_note(confidence, "all groups")
    )
    return Measured(item, entries, scope, notices, result.null_causes)


def from_leader(study: Study, item: Item, runs: Array, confidence: float) -> Measured:
    """The leader is the system that is best in the first column."""
    [by], entries = item.group_by, []
    found = [boards(study, c, runs, by, (), confidence, item.tasks)[0] for c in item.columns]
    first = found[0]
    if not first.pairs:
        raise CannotFillError("It takes two systems that have results on the same tasks.")
    leader = first.rows[0].system
    for column, board in zip(item.columns, found, strict=True):
        names = [name for (name,) in board.cohorts.keys]
        members = dict(zip(names, runs_counted(study, column.metric, board.cohorts), strict=True))
        censuses = dict(zip(names, cohort_censuses(study, board.cohorts), strict=True))
        for each in _against(leader, board, column):
            both = np.union1d(members[each.group], members[leader])
            entry = _entry(study, by, each, column, censuses[each.group], both)
            entries += [
                replace(entry, panel=panel, is_printed=is_printed)
                for shown, panel, is_printed in _columns_for(item, each.group)
                if shown == column
            ]
    scope = Scope(
        weighs_tasks=bool(study.tasks.named),
        unshared_runs=first.runs_left_out,
        within=study.tasks.fields,
        test_note=_test_note(confidence, "all pairs of systems"),
    )
    return Measured(replace(item, baseline=leader), entries, scope)


def _against(leader: str, board: Board, column: MetricColumn) -> Iterator[Difference]:
    places = {place.system: place for place in board.rows}
    for pair in board.pairs:
        if leader not in (pair.a, pair.b):
            continue
        own, base = places[pair.b if pair.a == leader else pair.a], places[leader]
        difference, low, high = pair.difference, pair.low, pair.high
        if pair.a == leader:
            difference = 0.0 - difference
            low, high = (None if end is None else 0.0 - end for end in (high, low))
        yield Difference(
            own.system,
            column.name,
            base.value,
            own.value,
            difference,
            low,
            high,
            pair.p_value,
            pair.p_adjusted,
            own.runs,
            base.runs,
            "as in rank",
            tasks=own.tasks,
            errors=own.errors,
            baseline_errors=base.errors,
            is_shown=pair.shown,
        )


def _columns_for(item: Item, group: str) -> list[tuple[MetricColumn, int, bool]]:
    """Each of a group's columns, with its panel and whether it is printed."""
    panels = list(enumerate(item.panels))
    found: dict[str, tuple[MetricColumn, int, bool]] = {}
    for each in [
        *((column, at, True) for at, panel in panels for column in panel.columns),
        *((column, 0, True) for column in item.targets.get(group, [])),
        *((column, at, False) for at, panel in panels for column in panel.unprinted),
    ]:
        found.setdefault(each[0].name, each)
    return list(found.values())


def _entry(
    study: Study, by: str, each: Difference, column: MetricColumn, cohort: Census, members: Array
) -> Entry:
    interval = Interval(each.low, each.high, each.n, each.method)
    estimate = Estimate(each.difference, each.null, each.n, interval)
    behind = census_of(study, members)
    return Entry({by: each.group}, column, 0, estimate, cohort, behind, members, compared=each)


def _coverage(study: Study, item: Item, groups: Cohorts, printed: list[Entry]) -> Iterator[Notice]:
    """What each metric leaves out, of just the groups for which it is printed."""
    for metric in metrics_of(entry.column for entry in printed):
        own = (entry for entry in printed if entry.column.metric.name == metric.name)
        keys = {(item.baseline or "",), *(entry.key(item.group_by) for entry in own)}
        cohorts = study.cohorts(
            runs_with(study, groups.selected, item.group_by, keys), item.group_by
        )
        yield from coverage_notices(study.evidence, cohorts, [study.estimate(metric, cohorts)])


def _test_note(confidence: float, over: str) -> str:
    limit = number(round(1 - confidence, 12), 12)
    return f"A difference is shown where p < {limit}, after Holm's adjustment over {over}."

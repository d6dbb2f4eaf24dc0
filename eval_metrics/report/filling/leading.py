"""The differences of one part of an item from its leader, as `rank` gives them."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from eval_metrics.analysis.comparison import Difference
from eval_metrics.analysis.design import outages
from eval_metrics.analysis.ranking.boards import Board, boards
from eval_metrics.columns.columns import Array
from eval_metrics.engine.cohorts import Cohorts
from eval_metrics.engine.registry import MetricColumn
from eval_metrics.engine.study import Study
from eval_metrics.report.exhibits.exhibit import CannotFillError, Scope
from eval_metrics.report.filling.balancing import Rivals, shortfalls_of
from eval_metrics.report.filling.comparing import (
    columns_for,
    difference_entry,
    outage_remarks,
    test_note,
)
from eval_metrics.report.filling.counting import (
    cohort_censuses,
    runs_counted,
)
from eval_metrics.report.filling.measuring import Measured
from eval_metrics.report.layout.items import Item
from eval_metrics.stats.contrasts import Matching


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
        tested = _tested(study, column, board)
        members = dict(zip(names, runs_counted(study, column.metric, tested), strict=True))
        censuses = dict(zip(names, cohort_censuses(study, board.cohorts), strict=True))
        differences = list(_against(leader, board, column))
        if tested is not board.cohorts:
            differences = _as_tested(study, item, column, tested, leader, differences)
        for each in differences:
            both = np.sort(np.concatenate([members[each.group], members[leader]]))
            errors = tested.errors
            if tested is not board.cohorts and study.tasks.named:
                task = study.tasks.of_run
                paired = np.isin(
                    task, np.intersect1d(task[members[each.group]], task[members[leader]])
                )
                paired &= tested.with_errored().selected
                both = both[paired[both]]
                errors = board.cohorts.narrowed(paired, study.evidence.runs.errored).errors
            of_sides = errors[names.index(each.group)], errors[names.index(leader)]
            entry = difference_entry(study, by, each, column, censuses[each.group], both, of_sides)
            entries += [
                replace(entry, panel=panel, is_printed=is_printed)
                for shown, panel, is_printed in columns_for(item, each.group)
                if shown == column
            ]
    rivals, deciding = Rivals(by, ()), [item.columns[0].metric]
    shared = first.cohorts.with_errored().selected
    scope = Scope(
        shortfalls=shortfalls_of(study, deciding, runs, shared, rivals),
        remarks=outage_remarks(study, shared),
        weighs_tasks=bool(study.tasks.named),
        unshared_runs=first.runs_left_out,
        within=study.tasks.fields,
        test_note=test_note(confidence, "all pairs of systems"),
    )
    return Measured(replace(item, baseline=leader), entries, scope)


def _tested(study: Study, column: MetricColumn, board: Board) -> Cohorts:
    """The board's runs but those that an outage cut off, which lower a value and no difference."""
    is_lost = outages(study) & board.cohorts.with_errored().selected
    if column.metric.counts_errors or not is_lost.any():
        return board.cohorts
    return board.cohorts.narrowed(~is_lost, study.evidence.runs.errored)


def _as_tested(
    study: Study,
    item: Item,
    column: MetricColumn,
    tested: Cohorts,
    leader: str,
    differences: list[Difference],
) -> list[Difference]:
    """With the values and the counts of the runs that each difference was taken on."""
    kind, place = column.metric.kind, {name: at for at, (name,) in enumerate(tested.keys)}
    sample = kind.counted(study.tally(column.metric, tested, item.tasks).sample)
    pairs = [(place[each.group], place[leader]) for each in differences]
    found = kind.compare(sample, pairs, Matching(bool(study.tasks.named), True))
    return [
        replace(
            each,
            value=sides.value,
            baseline_value=sides.baseline_value,
            n=sides.n,
            baseline_n=sides.baseline_n,
            tasks=sides.tasks,
        )
        for each, sides in zip(differences, (c[column.key] for c in found), strict=True)
    ]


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

"""The differences of one part of an item from a baseline, as `compare` gives them."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from eval_metrics.analysis.comparison import Difference, compare_in, power_notices
from eval_metrics.analysis.comparison.strata import Stratification
from eval_metrics.analysis.design import outages
from eval_metrics.columns.columns import Array
from eval_metrics.engine.cohorts import Cohorts
from eval_metrics.engine.coverage import coverage_notices
from eval_metrics.engine.estimates import Estimate
from eval_metrics.engine.registry import MetricColumn, metrics_of
from eval_metrics.engine.study import Study
from eval_metrics.errors import counted, quoted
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
    of_metric = {m.name: runs_counted(study, m, groups) for m in metrics_of(item.columns)}
    entries, base, is_kept = [], names.index(baseline), ~outages(study)
    errored = study.evidence.runs.errored
    for at, (name, census) in enumerate(zip(names, cohort_censuses(study, groups), strict=True)):
        for column, panel, is_printed in columns_for(item, name) if at != base else ():
            each, sides = found[name, column.name], of_metric[column.metric.name]
            among = is_kept | column.metric.counts_errors
            own, other = (sides[side][among[sides[side]]] for side in (at, base))
            if not each.is_pooled and each.difference is not None:
                among &= np.isin(stratum, np.intersect1d(stratum[own], stratum[other]))
            members = np.union1d(own[among[own]], other[among[other]])
            errors = groups.narrowed(among, errored).errors
            entry = difference_entry(
                study, by, each, column, census, members, (errors[at], errors[base])
            )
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
        within=varied or result.within[:1],
        test_note=test_note(confidence, "all groups"),
        remarks=outage_remarks(study, runs),
    )
    return Measured(item, entries, scope, notices, result.null_causes)


def columns_for(item: Item, group: str) -> list[tuple[MetricColumn, int, bool]]:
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


def difference_entry(
    study: Study,
    by: str,
    each: Difference,
    column: MetricColumn,
    cohort: Census,
    members: Array,
    errors: tuple[int, int],
) -> Entry:
    interval = Interval(each.low, each.high, each.n, each.method)
    estimate = Estimate(each.difference, each.null, each.n, interval)
    behind = census_of(study, members)
    return Entry(
        {by: each.group},
        column,
        0,
        estimate,
        cohort,
        behind,
        members,
        compared=each,
        errors_compared=(int(errors[0]), int(errors[1])),
    )


def _coverage(study: Study, item: Item, groups: Cohorts, printed: list[Entry]) -> Iterator[Notice]:
    """What each metric leaves out, of just the groups for which it is printed."""
    for metric in metrics_of(entry.column for entry in printed):
        own = (entry for entry in printed if entry.column.metric.name == metric.name)
        keys = {(item.baseline or "",), *(entry.key(item.group_by) for entry in own)}
        cohorts = study.cohorts(
            runs_with(study, groups.selected, item.group_by, keys), item.group_by
        )
        yield from coverage_notices(study.evidence, cohorts, [study.estimate(metric, cohorts)])


def test_note(confidence: float, over: str) -> str:
    limit = number(round(1 - confidence, 12), 12)
    return f"A difference is shown where p < {limit}, after Holm's adjustment over {over}."


def outage_remarks(study: Study, runs: Array) -> tuple[str, ...]:
    lost = int((outages(study) & runs).sum())
    return (f"Left out: {counted(lost, 'run')} that an outage cut off.",) if lost else ()

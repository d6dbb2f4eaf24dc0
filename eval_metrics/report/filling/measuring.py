"""Ask the engine for the numbers of one part of an item, as `extract` and `rank` give them."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from eval_metrics.analysis.ranking.boards import Board
from eval_metrics.columns.columns import Array
from eval_metrics.engine.cohorts import Cohorts
from eval_metrics.engine.coverage import coverage_notices, summarise_nulls
from eval_metrics.engine.estimates import Estimate, Estimates
from eval_metrics.engine.metric import Metric, Summary
from eval_metrics.engine.nulls import Null, Reason
from eval_metrics.engine.registry import MetricColumn, metrics_of
from eval_metrics.engine.study import Study
from eval_metrics.notices import Notice
from eval_metrics.report.exhibits.entries import Entry, Steps, has_values, is_sum
from eval_metrics.report.exhibits.exhibit import Scope
from eval_metrics.report.exhibits.notes import shortfall_sentence
from eval_metrics.report.filling.balancing import (
    deciding_metrics,
    on_shared_tasks,
    rivals_of,
    shortfalls_of,
)
from eval_metrics.report.filling.counting import (
    census_of,
    cohort_censuses,
    runs_counted,
    runs_with,
)
from eval_metrics.report.layout.items import CDF, Item, Panel

# A staircase of more steps than this looks no different.
_MOST_STEPS = 200


@dataclass
class Measured:
    """One part of an item, with its numbers.

    `null_causes` says what its nulls are waiting for. `board` ranks its rows by the first column.
    `runs` has, for each panel, the runs that its numbers are taken from.
    """

    item: Item
    entries: list[Entry] = field(default_factory=list)
    scope: Scope = field(default_factory=Scope)
    notices: list[Notice] = field(default_factory=list)
    null_causes: list[str] = field(default_factory=list)
    board: Board | None = None
    runs: list[Array] = field(default_factory=list)


def measure(study: Study, item: Item, selected: Array, confidence: float) -> Measured:
    part = Measured(item)
    for at in range(len(item.panels)):
        _measure_panel(study, part, at, selected, confidence)
    return part


def runs_of_panel(study: Study, panel: Panel, selected: Array) -> Array:
    if not panel.series:
        return selected
    return runs_with(study, selected, panel.series_by, {(value,) for value in panel.series})


def bare_values(study: Study, item: Item, selected: Array, column: MetricColumn) -> Iterator[Entry]:
    """One column's entries with no intervals or counts, which is quick for any number of groups."""
    at = next((at for at, panel in enumerate(item.panels) if column in panel.columns), 0)
    panel = item.panels[at]
    cohorts = study.cohorts(runs_of_panel(study, panel, selected), item.key_fields(panel))
    estimates = study.estimate(column.metric, cohorts, None, item.tasks)
    for place, key in enumerate(cohorts.keys):
        estimate = estimates.at(place, column.key)
        group = dict(zip(cohorts.fields, key, strict=True))
        yield Entry(group, column, at, _per_run(estimate) if is_sum(column) else estimate)


def _measure_panel(
    study: Study, part: Measured, at: int, selected: Array, confidence: float
) -> None:
    item, panel, errored = part.item, part.item.panels[at], study.evidence.runs.errored
    runs = shared = runs_of_panel(study, panel, selected)
    cohorts = study.cohorts(runs, item.key_fields(panel))
    if item.balanced and (rivals := rivals_of(study, item, panel)):
        deciding = deciding_metrics(item, panel)
        shared = on_shared_tasks(study, deciding, runs, rivals)
        shortfalls = shortfalls_of(study, deciding, runs, shared, rivals)
        if (unshared := int((cohorts.selected & ~shared).sum())) > part.scope.unshared_runs:
            part.scope = replace(part.scope, unshared_runs=unshared, shortfalls=shortfalls)
        if unshared and not shared.any():
            names = ", ".join(metric.name for metric in deciding)
            lacking = shortfall_sentence(item.style, shortfalls).removesuffix(".")
            cause = f"no task has a value for all systems: {names}"
            part.null_causes.append(". ".join(filter(None, [cause, lacking])))
        cohorts = cohorts.narrowed(shared, errored)
    part.runs.append(shared)
    part.scope = replace(part.scope, weighs_tasks=item.balanced and bool(study.tasks.named))
    columns = list({c.name: c for c in panel.columns + panel.unprinted}.values())
    entries: dict[str, list[Entry]] = {}
    printed, with_values = [], []
    for metric in metrics_of(columns):
        estimates = study.estimate(metric, cohorts, confidence, item.tasks, balanced=item.balanced)
        own = [column for column in columns if column.metric.name == metric.name]
        entries |= _entries(study, item, at, own, cohorts, estimates)
        if any(column in panel.columns for column in own):
            printed.append(estimates)
            if any(has_values(entries[column.name]) for column in own):
                with_values.append(estimates)
    part.notices += coverage_notices(study.evidence, cohorts, with_values)
    if shared.any() or not part.scope.unshared_runs:
        part.null_causes += summarise_nulls(printed)
    for place, census in enumerate(cohort_censuses(study, cohorts)):
        part.entries += (replace(entries[c.name][place], cohort=census) for c in columns)


def _entries(
    study: Study,
    item: Item,
    panel: int,
    columns: list[MetricColumn],
    cohorts: Cohorts,
    estimates: Estimates,
) -> dict[str, list[Entry]]:
    """For each of one metric's columns, an entry for each cohort."""
    metric, entries = estimates.metric, {}
    groups = [dict(zip(cohorts.fields, key, strict=True)) for key in cohorts.keys]
    for column in columns:
        is_printed = column in item.panels[panel].columns
        entries[column.name] = [
            Entry(group, column, panel, estimates.at(at, column.key), is_printed=is_printed)
            for at, group in enumerate(groups)
        ]
    if isinstance(metric.basis, Summary):
        return entries
    members = runs_counted(study, metric, cohorts)
    behind = [census_of(study, each) for each in members]
    steps = _steps(study, item, metric, cohorts) if item.plot == CDF else [()] * len(groups)
    for column in columns:
        own = entries[column.name]
        for at, entry in enumerate(own):
            own[at] = replace(entry, behind=behind[at], members=members[at], steps=steps[at])
        if is_sum(column):
            totals = study.estimate(metric, cohorts) if item.balanced else estimates
            for at, entry in enumerate(own):
                total = totals.at(at, column.key)
                is_weighted = item.balanced and entry.value is not None
                estimate = entry.estimate if is_weighted else _per_run(total)
                own[at] = replace(entry, estimate=estimate, total=total.value)
    return entries


def _per_run(total: Estimate) -> Estimate:
    if total.value is None:
        return total
    if not total.counted:
        return Estimate(None, Null(Reason.DENOMINATOR_ZERO), 0)
    return total._replace(value=total.value / total.counted)


def _steps(study: Study, item: Item, metric: Metric, cohorts: Cohorts) -> list[Steps]:
    sample, found = study.tally(metric, cohorts).sample, []
    if (observed := metric.kind.observed(sample)) is None:
        raise item.source.error(
            "metrics", f"{metric.name} is no amount, so it has no cdf. Name a time, cost or score."
        )
    for part in sample.by_cohort(observed):
        values, counts = np.unique(part, return_counts=True)
        shares = np.cumsum(counts) / max(len(part), 1)
        if len(values) > _MOST_STEPS:
            kept = np.unique(np.searchsorted(shares, np.linspace(0, 1, _MOST_STEPS)))
            values, shares = values[kept], shares[kept]
        found.append(tuple(zip(values.tolist(), shares.tolist(), strict=True)))
    return found

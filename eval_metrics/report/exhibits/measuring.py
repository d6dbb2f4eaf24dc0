"""Ask the engine for the numbers of one part of an item, as `extract` and `rank` give them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from eval_metrics.columns.columns import Array
from eval_metrics.engine.cohorts import Cohorts
from eval_metrics.engine.coverage import coverage_notices, summarise_nulls
from eval_metrics.engine.estimates import Estimate, Estimates
from eval_metrics.engine.metric import Metric, Summary
from eval_metrics.engine.nulls import Null, Reason
from eval_metrics.engine.registry import MetricColumn, metrics_of
from eval_metrics.engine.study import Study
from eval_metrics.notices import Notice
from eval_metrics.report.exhibits.entries import Census, Entry, is_sum
from eval_metrics.report.exhibits.exhibit import Scope
from eval_metrics.report.layout.items import CDF, Item, Panel

# A staircase of more steps than this looks no different.
_MOST_STEPS = 200


@dataclass
class Measured:
    """One part of an item, with its numbers. `null_causes` says what its nulls are waiting for."""

    item: Item
    entries: list[Entry] = field(default_factory=list)
    scope: Scope = field(default_factory=Scope)
    notices: list[Notice] = field(default_factory=list)
    null_causes: list[str] = field(default_factory=list)
    findings: list[str] = field(default_factory=list)


def census_of(study: Study, members: Array) -> Census:
    """`members` has the positions of the runs."""
    runs, tasks = study.evidence.runs, study.tasks
    return Census(
        len(members),
        len(np.unique(tasks.of_run[members])) if tasks.fields else None,
        int(runs.errored[members].sum()),
        int(runs["dry_run"][members].sum()),
    )


def cohort_censuses(study: Study, cohorts: Cohorts) -> list[Census]:
    """A cohort's errors are counted even where the numbers leave them out."""
    members = np.argsort(cohorts.of_run, kind="stable")[len(cohorts.of_run) - cohorts.sizes.sum() :]
    parts = np.split(members, np.cumsum(cohorts.sizes)[:-1])
    return [
        census_of(study, part)._replace(errors=errors)
        for part, errors in zip(parts, cohorts.errors.tolist(), strict=False)
    ]


def runs_counted(study: Study, metric: Metric, cohorts: Cohorts) -> list[Array]:
    """For each cohort, the positions of the runs that go into the metric."""
    sample = study.tally(metric, cohorts).sample
    return [np.unique(units) for units in sample.by_cohort(sample.unit)]


def measure(study: Study, item: Item, selected: Array, confidence: float) -> Measured:
    measured = Measured(item)
    for at, panel in enumerate(item.panels):
        runs = _in_series(study, panel, selected)
        cohorts = study.cohorts(runs, item.key_fields(panel))
        censuses = cohort_censuses(study, cohorts)
        columns = list({c.name: c for c in panel.columns + panel.unprinted}.values())
        entries: dict[str, list[Entry]] = {}
        printed = []
        for metric in metrics_of(columns):
            estimates = study.estimate(metric, cohorts, confidence, item.tasks)
            own = [column for column in columns if column.metric.name == metric.name]
            entries |= _entries(study, item, at, own, cohorts, censuses, estimates)
            if any(column in panel.columns for column in own):
                printed.append(estimates)
        measured.entries += (entries[c.name][i] for i in range(len(cohorts)) for c in columns)
        measured.notices += coverage_notices(study.evidence, cohorts, printed)
        measured.null_causes += summarise_nulls(printed)
    return measured


def bare_values(study: Study, item: Item, selected: Array, column: MetricColumn) -> Iterator[Entry]:
    """One column's entries with no intervals or counts, which is quick for any number of groups."""
    at = next((at for at, panel in enumerate(item.panels) if column in panel.columns), 0)
    cohorts = study.cohorts(selected, item.key_fields(item.panels[at]))
    estimates = study.estimate(column.metric, cohorts, None, item.tasks)
    for place, key in enumerate(cohorts.keys):
        estimate = estimates.at(place, column.key)
        group = dict(zip(cohorts.fields, key, strict=True))
        yield Entry(group, column, at, _per_run(estimate) if is_sum(column) else estimate)


def runs_with(
    study: Study, selected: Array, fields: Sequence[str], keys: set[tuple[str, ...]]
) -> Array:
    """The selected runs whose values of the fields are among the keys."""
    cohorts = Cohorts.of(study.evidence, selected, fields, with_errored=True)
    runs: Array = np.isin(
        cohorts.of_run, [at for at, key in enumerate(cohorts.keys) if key in keys]
    )
    return runs


def _in_series(study: Study, panel: Panel, selected: Array) -> Array:
    if not panel.series:
        return selected
    return runs_with(study, selected, panel.series_by, {(value,) for value in panel.series})


def _entries(
    study: Study,
    item: Item,
    panel: int,
    columns: list[MetricColumn],
    cohorts: Cohorts,
    censuses: list[Census],
    estimates: Estimates,
) -> dict[str, list[Entry]]:
    """For each of one metric's columns, an entry for each cohort."""
    metric = estimates.metric
    is_benchmark = isinstance(metric.basis, Summary)
    members = [] if is_benchmark else runs_counted(study, metric, cohorts)
    steps = _steps(study, metric, cohorts) if item.plot == CDF else []
    entries: dict[str, list[Entry]] = {column.name: [] for column in columns}
    for at, key in enumerate(cohorts.keys):
        group = dict(zip(cohorts.fields, key, strict=True))
        behind = None if is_benchmark else census_of(study, members[at])
        for column in columns:
            estimate = estimates.at(at, column.key)
            is_printed = column in item.panels[panel].columns
            entry = Entry(
                group, column, panel, estimate, censuses[at], behind, is_printed=is_printed
            )
            if not is_benchmark:
                entry = replace(entry, members=members[at], steps=steps[at] if steps else ())
            if is_sum(column):
                entry = replace(entry, estimate=_per_run(estimate), total=estimate.value)
            entries[column.name].append(entry)
    return entries


def _per_run(total: Estimate) -> Estimate:
    if total.value is None:
        return total
    if not total.counted:
        return Estimate(None, Null(Reason.DENOMINATOR_ZERO), 0)
    return total._replace(value=total.value / total.counted)


def _steps(study: Study, metric: Metric, cohorts: Cohorts) -> list[tuple[tuple[float, float], ...]]:
    """For each cohort, its distinct values with the share at or below each."""
    sample, found = study.tally(metric, cohorts).sample, []
    observed = metric.kind.observed(sample)  # type: ignore[attr-defined]
    assert observed is not None
    for part in sample.by_cohort(observed):
        values, counts = np.unique(part, return_counts=True)
        shares = np.cumsum(counts) / max(len(part), 1)
        if len(values) > _MOST_STEPS:
            kept = np.unique(np.searchsorted(shares, np.linspace(0, 1, _MOST_STEPS)))
            values, shares = values[kept], shares[kept]
        found.append(tuple(zip(values.tolist(), shares.tolist(), strict=True)))
    return found

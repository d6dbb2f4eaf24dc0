"""Ask `compare` for the differences of one part of an item."""

from dataclasses import replace

import numpy as np

from eval_metrics.analysis.comparison import SIGNIFICANCE, compare_in, strata_fields
from eval_metrics.columns.columns import Array
from eval_metrics.engine.estimates import Estimate
from eval_metrics.engine.nulls import Null, Reason
from eval_metrics.engine.study import Study
from eval_metrics.errors import quoted
from eval_metrics.report.exhibits.entries import Entry
from eval_metrics.report.exhibits.exhibit import CannotFillError, Scope
from eval_metrics.report.exhibits.measuring import (
    Measured,
    census_of,
    cohort_censuses,
    runs_counted,
)
from eval_metrics.report.layout.items import Item
from eval_metrics.stats.intervals import Interval


def compare_part(study: Study, item: Item, runs: Array, confidence: float) -> Measured:
    """Every group is compared in every column, so that the adjusted p-values are `compare`'s."""
    [by], baseline = item.group_by, item.baseline
    assert baseline is not None
    groups = study.cohorts(runs, [by])
    names = [name for (name,) in groups.keys]
    if names == [baseline]:
        raise CannotFillError(f"Every selected run is of the baseline, {quoted(baseline)}.")
    item = replace(item, targets={name: item.targets.get(name, []) for name in names})
    within = strata_fields(("workload_id",) if item.within is None else item.within, by)
    result = compare_in(study, item.columns, baseline, by, within, item.condition, confidence)
    found = {(each.group, each.metric): each for each in result.comparisons}
    counted = {c.metric.name: runs_counted(study, c.metric, groups) for c in item.columns}
    entries = []
    for at, (name, census) in enumerate(zip(names, cohort_censuses(study, groups), strict=True)):
        if name == baseline:
            continue
        shown = {c.name: (c, at) for at, panel in enumerate(item.panels) for c in panel.columns}
        shown |= {c.name: (c, 0) for c in item.targets[name] if c.name not in shown}
        for column, panel in shown.values():
            each, sides = found[name, column.name], counted[column.metric.name]
            members = np.union1d(sides[at], sides[names.index(baseline)])
            null = Null(Reason(each.note)) if each.note else None
            interval = Interval(each.low, each.high, each.n, each.method)
            entries.append(
                Entry(
                    {by: name},
                    column,
                    panel,
                    Estimate(each.difference, null, each.n, interval),
                    census,
                    census_of(study, members),
                    members,
                    compared=each,
                    is_shown=each.p_adjusted is not None and each.p_adjusted < SIGNIFICANCE,
                    is_pooled=each.method.startswith("pooled"),
                )
            )
    test_note = (
        f"A difference is shown where p < {SIGNIFICANCE}, after Holm's adjustment over all groups."
    )
    scope = Scope(within=result.within, test_note=test_note)
    return Measured(item, entries, scope, result.warnings, result.null_causes)

"""Which runs lie behind a number, and how many they are."""

from collections.abc import Sequence

import numpy as np

from eval_metrics.columns.columns import Array
from eval_metrics.columns.numbering import sorted_distinct
from eval_metrics.engine.cohorts import Cohorts
from eval_metrics.engine.metric import Metric
from eval_metrics.engine.study import Study
from eval_metrics.report.exhibits.entries import Census


def census_of(study: Study, members: Array) -> Census:
    """`members` has the positions of the runs."""
    runs, tasks = study.evidence.runs, study.tasks
    return Census(
        len(members),
        len(sorted_distinct(tasks.of_run[members])) if tasks.fields else None,
        int(runs.errored[members].sum()),
        int(runs["dry_run"][members].sum()),
    )


def cohort_censuses(study: Study, cohorts: Cohorts) -> list[Census]:
    """A cohort's errors are counted even where the numbers leave them out."""
    members = np.flatnonzero(cohorts.selected)
    members = members[np.argsort(cohorts.of_run[members], kind="stable")]
    parts = np.split(members, np.cumsum(cohorts.sizes)[:-1])
    return [
        census_of(study, part)._replace(errors=errors)
        for part, errors in zip(parts, cohorts.errors.tolist(), strict=False)
    ]


def runs_counted(study: Study, metric: Metric, cohorts: Cohorts) -> list[Array]:
    """For each cohort, the positions of the runs that go into the metric."""
    sample = metric.kind.counted(study.tally(metric, cohorts).sample)
    return [sorted_distinct(units) for units in sample.by_cohort(sample.unit)]


def all_groups(study: Study, selected: Array, fields: Sequence[str]) -> Cohorts:
    """Groups that keep their errored runs, so that they can be narrowed further."""
    return Cohorts.of(study.evidence, selected, fields, with_errored=True)


def runs_with(
    study: Study, selected: Array, fields: Sequence[str], keys: set[tuple[str, ...]]
) -> Array:
    """The selected runs whose values of the fields are among the keys."""
    groups = all_groups(study, selected, fields)
    runs: Array = np.isin(groups.of_run, [at for at, key in enumerate(groups.keys) if key in keys])
    return runs

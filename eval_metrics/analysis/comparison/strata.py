"""Which runs are like for like: those of the same task, in the same conditions."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from eval_metrics.analysis.comparison.gaps import (
    SUBTASK,
    has_uneven_subtasks,
    may_have_subtasks,
    with_failures_placed,
)
from eval_metrics.columns.columns import Array, combinations
from eval_metrics.columns.filter.labels import sort_keys
from eval_metrics.engine.cohorts import Cohorts, labels_of
from eval_metrics.engine.study import Study
from eval_metrics.stats.sums import Groups

# Besides the task, runs are compared within these by default, where they are recorded.
STRATA_FIELDS = ("experiment_id", "fault_kind", "stage")


@dataclass(frozen=True)
class Stratification:
    """The strata of a comparison: the values of `conditions` and, if `by_task`, the tasks."""

    study: Study
    groups: Cohorts
    conditions: tuple[str, ...]
    by_task: bool

    @classmethod
    def of(
        cls, study: Study, groups: Cohorts, within: Sequence[str] | None, *, sampled: bool
    ) -> "Stratification":
        """The default strata if `within` is None. Sampled tasks are paired unless it is empty."""
        tasks, evidence, runs = study.tasks, study.evidence, groups.selected
        can_pair = (
            groups.fields[-1] not in tasks.fields and (tasks.of_run[runs] < tasks.named).any()
        )
        if within is None:
            present = (name for name in STRATA_FIELDS if name in evidence.fields)
            within = [name for name in present if labels_of(evidence, name).filled[runs].any()]
            by_task = True
            if divides_tasks(study, groups.of_run):
                within.append(SUBTASK)
        elif set(within) & set(tasks.fields):
            by_task = True
        else:
            by_task = sampled and bool(within) and _share_tasks(groups, tasks.of_run)
        by_task = by_task and bool(can_pair)
        taken = (*groups.fields, *(tasks.fields if by_task else ()))
        conditions = [name for name in within if name not in taken]
        recorded = [name for name in conditions if labels_of(evidence, name).filled[runs].any()]
        return cls(study, groups, tuple(recorded), by_task)

    @property
    def fields(self) -> tuple[str, ...]:
        return (*self.study.tasks.fields, *self.conditions) if self.by_task else self.conditions

    @cached_property
    def condition_of_run(self) -> Array | None:
        if not self.conditions:
            return None
        evidence = self.study.evidence
        labels = [labels_of(evidence, name) for name in self.conditions]
        stratum, _ = combinations(list(map(sort_keys, labels)))
        task = self.study.tasks.of_run if self.by_task else np.zeros_like(stratum)
        return with_failures_placed(stratum, labels, task, self.groups.of_run, [evidence.runs])

    @cached_property
    def of_run(self) -> Array:
        conditions, tasks = self.condition_of_run, self.study.tasks.of_run
        if conditions is None:
            return tasks if self.by_task else np.zeros(len(tasks), np.intp)
        return Groups(tasks, conditions).index if self.by_task else conditions

    def among(self, cohort: int, runs: Array) -> Array:
        """The strata, in order, in which the cohort has one of these runs."""
        members = self._members[cohort]
        return np.flatnonzero(np.bincount(self.of_run[members[runs[members]]]))

    def of_cohort(self, cohort: int) -> Array:
        return self._of_cohorts[cohort]

    def names(self, strata: Array) -> list[str]:
        example = np.zeros(int(self.of_run.max()) + 1, np.intp)
        example[self.of_run] = np.arange(len(self.of_run))
        runs = example[strata]
        parts = [labels_of(self.study.evidence, f).take(runs).tolist() for f in self.conditions]
        if self.by_task:
            parts.insert(0, self.study.tasks.names(runs))
        return ["/".join(filter(None, labels)) for labels in zip(*parts, strict=True)]

    @cached_property
    def _members(self) -> list[Array]:
        place = (self.groups.of_run + 1).astype(np.min_scalar_type(len(self.groups)))
        ends = np.cumsum(np.bincount(place, minlength=len(self.groups) + 1))
        return np.split(np.argsort(place, kind="stable"), ends)[1:-1]

    @cached_property
    def _of_cohorts(self) -> list[Array]:
        return [self.among(at, self.groups.selected) for at in range(len(self.groups))]


def divides_tasks(study: Study, group: Array) -> bool:
    """Whether the workloads have parts, of which some group lacks one that another ran."""
    if not may_have_subtasks(study):
        return False
    return has_uneven_subtasks(labels_of(study.evidence, SUBTASK), study.tasks.of_run, group)


def _share_tasks(groups: Cohorts, task_of_run: Array) -> bool:
    task = task_of_run[groups.selected]
    return len(Groups(groups.of_run[groups.selected], task)) > len(Groups(task))

"""Which task each run is a trial of, and what an interval is therefore about."""

from dataclasses import dataclass

import numpy as np

from eval_metrics.columns.columns import Array, Texts, combinations, where_true
from eval_metrics.engine.cohorts import labels_of
from eval_metrics.engine.evidence import TASK_FIELDS, Evidence
from eval_metrics.stats.sums import Groups


@dataclass(frozen=True)
class Tasks:
    """The task of each run, as a number. A run that names no task is a task of its own.

    The first `named` numbers are those of the tasks that have a name, in sorted order. `fields`
    are the fields that the names come from, and is empty if no run has one.
    """

    of_run: Array
    named: int
    fields: tuple[str, ...]
    datasets: Texts
    ids: Texts

    @classmethod
    def of(cls, evidence: Evidence, field: str | None) -> "Tasks":
        ids = Texts.unrecorded(len(evidence.runs))
        fields: list[str] = []
        for name in [field] if field else TASK_FIELDS:
            labels = labels_of(evidence, name)
            if (labels.filled & ~ids.filled).any():
                ids = ids.without(~ids.filled).or_else(labels) if fields else labels
                fields.append(name)
        datasets, versions = (labels_of(evidence, name) for name in ("dataset", "task_version"))
        return cls.named_by(ids, datasets, versions, tuple(fields))

    @classmethod
    def named_by(
        cls, ids: Texts, datasets: Texts, versions: Texts, fields: tuple[str, ...]
    ) -> "Tasks":
        has_name = ids.filled
        keys = [texts.take(has_name).sort_keys() for texts in (datasets, ids)]
        numbers, examples = combinations(keys)
        if versions.filled.any():
            numbers, examples = _by_version(numbers, versions.take(has_name))
        of_run = np.empty(len(ids), np.int32)
        of_run[where_true(has_name)] = numbers
        of_run[~has_name] = np.arange(len(ids) - len(numbers)) + len(examples)
        return cls(of_run, len(examples), fields, datasets, ids)

    def names(self, runs: Array) -> list[str]:
        """The task of each of these runs, led by its dataset where there are several."""
        ids = self.ids.take(runs).tolist()
        if (self.datasets.values == self.datasets.values[:1]).all():
            return ids
        pairs = zip(self.datasets.take(runs).tolist(), ids, strict=True)
        return [f"{dataset}/{name}" if dataset and name else name for dataset, name in pairs]

    def count(self, runs: Array) -> int:
        """How many tasks these runs are trials of; 0 where no run names its task."""
        trials = np.bincount(self.of_run[where_true(runs)])
        return int(np.count_nonzero(trials)) if self.named else 0

    def most_trials(self, systems: Array, runs: Array) -> int:
        """The most trials that every task has, in every system, among these runs."""
        among = where_true(runs)
        return int(Groups(systems[among], self.of_run[among]).sizes.min()) if runs.any() else 0


def _by_version(numbers: Array, versions: Texts) -> tuple[Array, Array]:
    """One id in two wordings is two tasks. A run with no version goes with a sole one."""
    versioned = numbers[versions.filled]
    _, distinct = combinations([versioned, versions.values[versions.filled]])
    is_split = np.bincount(versioned[distinct], minlength=len(numbers)) > 1
    return combinations([numbers, np.where(is_split[numbers], versions.sort_keys(), -1)])

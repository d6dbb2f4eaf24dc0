"""Set a new result against an old one, task by task."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from eval_metrics.analysis.comparison.gaps import (
    SUBTASK,
    has_uneven_subtasks,
    may_have_subtasks,
    with_failures_placed,
)
from eval_metrics.analysis.comparison.strata import STRATA_FIELDS
from eval_metrics.analysis.design import likely_task_fields
from eval_metrics.analysis.gating.sides import Counterparts, ResultSide
from eval_metrics.analysis.scorers import SomeRuns
from eval_metrics.columns.columns import Array, Texts, combinations
from eval_metrics.columns.filter.labels import one_spelling
from eval_metrics.engine.cohorts import OUTSIDE
from eval_metrics.engine.metric import Metric
from eval_metrics.engine.tasks import Tasks
from eval_metrics.runs.readers.log import SCORE_NAME
from eval_metrics.stats.sample import Sample

_FEWEST_GUESSED_TASKS = 10


class TaskChanges(NamedTuple):
    """The names of a match's tasks, by what became of them.

    A task `broke` if it passed every old trial and no new one, and was `fixed` the other way
    round. It is `flaky` if the trials of either side disagree, and `errored` if every new one did.
    It is `cut_short` if every old task has as many trials, and it has fewer new ones than that and
    than other tasks have.
    """

    broke: list[str]
    fixed: list[str]
    flaky: list[str]
    missing: list[str]
    errored: list[str]
    cut_short: list[str]


class TaskPairing:
    """The runs of both sides, the new ones first, with one numbering of their tasks."""

    def __init__(self, new: ResultSide, old: ResultSide, *, is_guessed: bool = False) -> None:
        self.new, self.old, self._is_guessed = new, old, is_guessed
        self._offset = len(new.outages)
        ids = _joined([_task_ids(side) for side in (new, old)]).distinct()
        own, others = np.split(ids.values, [self._offset])
        has_tasks = new.study.tasks.named or old.study.tasks.named
        self._shares_tasks = bool(np.isin(own[own > 0], others).any())
        self.is_by_task = bool(has_tasks) or self._shares_tasks
        self._ids = ids
        datasets, versions = self._labels("dataset"), self._labels("task_version")
        self.tasks = Tasks.named_by(ids, datasets, versions, ())
        strata = {name: self._labels(name) for name in STRATA_FIELDS}
        is_old = np.arange(len(ids)) >= self._offset
        is_selected = np.concatenate([side.all_runs.selected for side in (new, old)])
        side_of_run, task = np.where(is_selected, is_old, OUTSIDE), self.tasks.of_run
        if may_have_subtasks(new.study) and may_have_subtasks(old.study):
            subtasks = self._labels(SUBTASK)
            if has_uneven_subtasks(subtasks, task, side_of_run):
                strata[SUBTASK] = subtasks
        self.matched_within = [name for name, labels in strata.items() if labels.filled.any()]
        self._stratum = with_failures_placed(
            combinations([labels.values for labels in strata.values()])[0],
            list(strata.values()),
            task if self.is_by_task else np.zeros_like(task),
            side_of_run,
            [new.study.evidence.runs, old.study.evidence.runs],
        )
        self._cell, _ = combinations([self.tasks.of_run, self._stratum])

    def likely_task_field(self) -> str | None:
        """A column of both sides by which their runs, which are unpaired, might be paired."""
        own, others = (likely_task_fields(side.study) for side in (self.new, self.old))
        return None if self.is_by_task else next((name for name in own if name in others), None)

    @property
    def is_plausible(self) -> bool:
        """Whether the task's field has values on both sides, and too many to be a category."""
        fewest = min(_FEWEST_GUESSED_TASKS, len(self.old.outages))
        return self._shares_tasks and self.old.study.tasks.named >= fewest

    def _labels(self, field: str) -> Texts:
        """The field on both sides, or nothing where it would only keep the two sides apart.

        That is so if no task has two values of it, and one side lacks it or it names experiments.
        """
        sides = [side.labels(field) for side in (self.new, self.old)]
        is_recorded = [labels.filled.any() for labels in sides]
        labels = one_spelling(field, _joined(sides).distinct())
        if not any(is_recorded) or (all(is_recorded) and field != "experiment_id"):
            return labels
        task = [np.arange(len(labels)) < self._offset, self._ids.values]
        splits_a_task = len(combinations([*task, labels.values])[1]) > len(combinations(task)[1])
        return labels if splits_a_task else Texts.unrecorded(len(labels))

    def uncompared_failures(self, matches: list[Counterparts]) -> list[str]:
        """The new runs that errored, or failed without a task, and that no comparison takes in."""
        runs, of_run = self.new.study.evidence.runs, self.new.all_runs.of_run
        is_lost = runs.errored
        if self.is_by_task:
            is_lost = is_lost | (runs.failed & ~self._ids.filled[: self._offset])
        is_lost = is_lost & self.new.all_runs.selected
        own_cells, old_cells = np.split(self._cell, [self._offset])
        for _, new, old in matches if is_lost.any() else ():
            is_compared = of_run == new
            if self.is_by_task:
                is_compared &= np.isin(own_cells, old_cells[self.old.all_runs.of_run == old])
            is_lost &= ~is_compared
        return runs.ids(is_lost)

    def runs_of(self, match: Counterparts) -> Iterator[SomeRuns]:
        """The match's runs, on each side whose logs name their scorer."""
        for side, cohort in ((self.new, match.new), (self.old, match.old)):
            if cohort is not None and SCORE_NAME in side.study.evidence.fields:
                yield side.study, side.all_runs.of_run == cohort

    def sample(self, metric: Metric) -> Sample:
        """The observations of both sides. The old side's cohorts follow the new side's."""
        new, old = (side.study.tally(metric, side.cohorts).sample for side in (self.new, self.old))
        run = np.concatenate([new.unit, old.unit + self._offset])
        return replace(
            new,
            values=tuple(map(np.concatenate, zip(new.values, old.values, strict=True))),
            unit=run,
            cohort=np.concatenate([new.cohort, old.cohort + new.cohorts]),
            cohorts=new.cohorts + old.cohorts,
            task=self.tasks.of_run[run] if self.is_by_task else run,
            tasks_sampled=new.tasks_sampled or old.tasks_sampled,
            stratum=self._stratum[run],
            has_tasks=self.is_by_task,
        )

    def changes(self, match: Counterparts) -> TaskChanges:
        if not self.is_by_task:
            return TaskChanges([], [], [], [], [], [])
        new, old = (
            self._counts(self.new, match.new, 0),
            self._counts(self.old, match.old, self._offset),
        )
        both = (new.judged > 0) & (old.judged > 0)
        is_flaky = [(side.passed > 0) & (side.passed < side.judged) for side in (new, old)]
        planned = old.runs.max() if np.isin(old.runs, [0, old.runs.max()]).all() else 0
        kinds = (
            both & (old.passed == old.judged) & (new.passed == 0),
            both & (old.passed == 0) & (new.passed == new.judged),
            both & (is_flaky[0] | is_flaky[1]),
            (old.runs > 0) & (new.runs == 0) & self._ids.filled[self._examples],
            (new.runs > 0) & (new.errored == new.runs),
            (old.runs > 0) & (new.runs > 0) & (new.runs < min(planned, new.runs.max())),
        )
        names = (self._names(self._examples[which]) for which in kinds)
        return TaskChanges(
            *([name or "(no name)" for name in dict.fromkeys(each)] for each in names)
        )

    def _names(self, runs: Array) -> list[str]:
        """A sentence in a column that nobody named may be private, so its place stands for it."""
        pairs = zip(self.tasks.names(runs), runs.tolist(), strict=True)
        return [self._place(run) if self._is_guessed and " " in n else n for n, run in pairs]

    def _place(self, run: int) -> str:
        side, at = (self.new, run) if run < self._offset else (self.old, run - self._offset)
        return side.study.evidence.runs.place(at)

    @cached_property
    def _examples(self) -> Array:
        examples = np.zeros(self._cell.max() + 1, np.intp)
        examples[self._cell] = np.arange(len(self._cell))
        return examples

    def _counts(self, side: ResultSide, cohort: int | None, offset: int) -> "_TaskCounts":
        of_run, runs = side.all_runs.of_run, side.study.evidence.runs
        own = np.flatnonzero(of_run == cohort) if cohort is not None else np.zeros(0, np.intp)
        passed = runs.columns["passed"].take(own)
        judged = passed.recorded & ~side.outages[own]
        cell, size = self._cell[own + offset], len(self._examples)
        kinds = cell, cell[judged], cell[passed.values], cell[runs.errored[own]]
        return _TaskCounts(*(np.bincount(each, minlength=size) for each in kinds))


class _TaskCounts(NamedTuple):
    """For each task, how many runs a cohort has, with a verdict, that passed, and that errored."""

    runs: Array
    judged: Array
    passed: Array
    errored: Array


def _task_ids(side: ResultSide) -> Texts:
    """With no field for the task, runs of the same id on both sides are of the same task."""
    return side.study.tasks.ids if side.study.tasks.named else side.labels("run_id")


def _joined(sides: list[Texts]) -> Texts:
    return sides[0].followed_by(sides[1:])

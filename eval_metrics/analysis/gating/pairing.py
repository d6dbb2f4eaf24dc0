"""Set a new result against an old one: system against system, and task against task."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from eval_metrics.analysis.comparison.strata import STRATA_FIELDS
from eval_metrics.analysis.design import outages
from eval_metrics.columns.columns import Array, Texts, combinations
from eval_metrics.columns.filter.labels import comparable, one_spelling
from eval_metrics.engine.cohorts import Cohorts, labels_of
from eval_metrics.engine.metric import Metric
from eval_metrics.engine.study import Query, Study
from eval_metrics.engine.tasks import Tasks
from eval_metrics.errors import InputError, listed, quoted
from eval_metrics.notices import Notice
from eval_metrics.stats.sample import Sample


@dataclass(frozen=True)
class Side:
    """One of the two results, in cohorts by group and then by system.

    `outages` are the selected runs whose call failed. They say nothing of the system, and are in
    no cohort.
    """

    study: Study
    all_runs: Cohorts
    outages: Array
    notices: list[Notice]

    @classmethod
    def of(cls, study: Study, query: Query, by: Sequence[str]) -> "Side":
        fields = [*query.group_by, *(by or [study.system_field])]
        selected, notices = study.select(query.condition, fields)
        lost = selected & outages(study)
        return cls(study, study.cohorts(selected, fields), lost, study.evidence.notices + notices)

    @cached_property
    def cohorts(self) -> Cohorts:
        return self.all_runs.narrowed(~self.outages, self.study.evidence.runs.errored)

    def labels(self, field: str) -> Texts:
        if field not in self.study.evidence.fields:
            return Texts.unrecorded(len(self.outages))
        return labels_of(self.study.evidence, field)

    @property
    def systems(self) -> list[str]:
        return list(dict.fromkeys(key[-1] for key in self.all_runs.keys))


class Match(NamedTuple):
    """A cohort of the old side, and that of the new side which answers to it, if there is one."""

    group: dict[str, str]
    new: int | None
    old: int


class TaskChanges(NamedTuple):
    """The names of a match's tasks, by what became of them.

    A task `broke` if it passed every old trial and no new one, and was `fixed` the other way
    round. It is `flaky` if the trials of either side disagree, and `errored` if every new one did.
    """

    broke: list[str]
    fixed: list[str]
    flaky: list[str]
    missing: list[str]
    errored: list[str]


def match_cohorts(new: Side, old: Side) -> list[Match]:
    """Systems are matched by name, unless the old side has only one."""
    fields, by_name = old.all_runs.fields, len(old.systems) > 1

    def identity(key: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(map(comparable, fields, key if by_name else key[:-1]))

    names = {comparable(fields[-1], name) for name in new.systems}
    if by_name and names.isdisjoint(comparable(fields[-1], name) for name in old.systems):
        raise InputError(
            f"No system of the new result ({listed(map(quoted, new.systems))}) has the name of one "
            f"in the old ({listed(map(quoted, old.systems))}). Name them alike, with NAME=PATH."
        )
    counterparts: dict[tuple[str, ...], list[int | None]] = {}
    for at, key in enumerate(new.all_runs.keys):
        counterparts.setdefault(identity(key), []).append(at)
    shown = len(fields) if by_name or len(new.systems) > 1 else len(fields) - 1
    matches = []
    for at, key in enumerate(old.all_runs.keys):
        if by_name and len(names) == 1 and comparable(fields[-1], key[-1]) not in names:
            continue
        found = counterparts.get(identity(key), [])
        for own in found or [None]:
            name = key if own is None else new.all_runs.keys[own]
            matches.append(Match(dict(zip(fields[:shown], name, strict=False)), own, at))
    return matches


class Pairing:
    """The runs of both sides, the new ones first, with one numbering of their tasks."""

    def __init__(self, new: Side, old: Side) -> None:
        self.new, self.old = new, old
        self._offset = len(new.outages)
        ids = _joined([_task_ids(side) for side in (new, old)]).distinct()
        own, others = np.split(ids.values, [self._offset])
        has_tasks = new.study.tasks.named or old.study.tasks.named
        self.is_by_task = bool(has_tasks or np.isin(own[own > 0], others).any())
        datasets, versions = self._labels("dataset"), self._labels("task_version")
        self.tasks = Tasks.named_by(ids, datasets, versions, ())
        strata = [self._labels(name).values for name in STRATA_FIELDS]
        self._stratum, _ = combinations(strata)
        self._cell, _ = combinations([self.tasks.of_run, self._stratum])

    def _labels(self, field: str) -> Texts:
        """A field that one side does not record at all cannot keep the two apart."""
        sides = [side.labels(field) for side in (self.new, self.old)]
        if not all(labels.filled.any() for labels in sides):
            return Texts.unrecorded(sum(map(len, sides)))
        return one_spelling(field, _joined(sides).distinct())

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

    def changes(self, match: Match) -> TaskChanges:
        if not self.is_by_task:
            return TaskChanges([], [], [], [], [])
        new, old = (
            self._counts(self.new, match.new, 0),
            self._counts(self.old, match.old, self._offset),
        )
        both = (new.judged > 0) & (old.judged > 0)
        is_flaky = [(side.passed > 0) & (side.passed < side.judged) for side in (new, old)]
        kinds = (
            both & (old.passed == old.judged) & (new.passed == 0),
            both & (old.passed == 0) & (new.passed == new.judged),
            both & (is_flaky[0] | is_flaky[1]),
            (old.runs > 0) & (new.runs == 0),
            (new.runs > 0) & (new.errored == new.runs),
        )
        names = (self.tasks.names(self._examples[which]) for which in kinds)
        return TaskChanges(
            *([name or "(no name)" for name in dict.fromkeys(each)] for each in names)
        )

    @cached_property
    def _examples(self) -> Array:
        examples = np.zeros(self._cell.max() + 1, np.intp)
        examples[self._cell] = np.arange(len(self._cell))
        return examples

    def _counts(self, side: Side, cohort: int | None, offset: int) -> "_Counts":
        of_run, runs = side.all_runs.of_run, side.study.evidence.runs
        own = np.flatnonzero(of_run == cohort) if cohort is not None else np.zeros(0, np.intp)
        passed = runs.columns["passed"].take(own)
        judged = passed.recorded & ~side.outages[own]
        cell, size = self._cell[own + offset], len(self._examples)
        kinds = cell, cell[judged], cell[passed.values], cell[runs.errored[own]]
        return _Counts(*(np.bincount(each, minlength=size) for each in kinds))


class _Counts(NamedTuple):
    """For each task, how many runs a cohort has, with a verdict, that passed, and that errored."""

    runs: Array
    judged: Array
    passed: Array
    errored: Array


def _task_ids(side: Side) -> Texts:
    """With no field for the task, runs of the same id on both sides are of the same task."""
    return side.study.tasks.ids if side.study.tasks.named else side.labels("run_id")


def _joined(sides: list[Texts]) -> Texts:
    return sides[0].followed_by(sides[1:])

"""Observations, with the run, the task and the cohort that each belongs to."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np

from eval_metrics.stats.sums import Array, Groups, exact_sums

__all__ = ["Array", "Number", "Ordered", "Sample"]

Number = int | float
Found = TypeVar("Found")

_NO_TASKS = np.empty(0, np.intp)


class Ordered(NamedTuple):
    """Values in order of cohort and then of size, with the start and the length of each cohort."""

    values: Array
    starts: Array
    sizes: Array

    def at(self, ranks: Array) -> Array:
        """Each cohort's value at a rank from 0. That of an empty cohort means nothing."""
        if not len(self.values):
            return np.zeros(len(ranks))
        return self.values.take(self.starts + ranks, mode="clip")


class _of_layout(Generic[Found]):  # noqa: N801
    """A property that no value bears on, kept for all samples with the same units."""

    def __init__(self, find: Callable[["Sample"], Found]) -> None:
        self._find, self.__doc__ = find, find.__doc__

    def __get__(self, sample: "Sample", _: object = None) -> Found:
        if self not in sample.known:
            sample.known[self] = self._find(sample)
        found: Found = sample.known[self]
        return found


@dataclass(frozen=True)
class Sample:
    """Observations: an array for each value that a kind takes, and where each one belongs.

    The unit is a run or a request, and the observations of one unit are not independent. Each unit
    belongs to a task. If `tasks_sampled`, an estimate is about tasks like these, and otherwise
    about just these. Cohorts are compared within each `stratum`. Units, tasks and strata are
    numbered from 0, and numbers may be skipped.
    """

    values: tuple[Array, ...]
    unit: Array
    cohort: Array
    cohorts: int = 1
    task: Array = field(default_factory=lambda: _NO_TASKS)
    tasks_sampled: bool = False
    stratum: Array | None = None
    # False if no task has a name, so that each unit is a task of its own.
    has_tasks: bool = True
    # False if no tasks were given at all. An interval then speaks of neither tasks nor runs.
    are_runs: bool = True
    known: dict[object, Any] = field(default_factory=dict, init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        if self.task is _NO_TASKS:
            object.__setattr__(self, "task", self.unit)
            object.__setattr__(self, "has_tasks", False)
            object.__setattr__(self, "are_runs", False)

    @classmethod
    def of(cls, *values: Any) -> "Sample":
        """One cohort of independent observations."""
        arrays = tuple(map(np.asarray, values))
        return cls(arrays, np.arange(len(arrays[0])), np.zeros(len(arrays[0]), np.intp))

    def __len__(self) -> int:
        return len(self.unit)

    def take(self, chosen: Array) -> "Sample":
        """The observations at these positions, or where this mask is true."""
        return replace(
            self,
            values=tuple(array[chosen] for array in self.values),
            unit=self.unit[chosen],
            cohort=self.cohort[chosen],
            task=self.task[chosen],
            stratum=None if self.stratum is None else self.stratum[chosen],
        )

    def on_shared_tasks(self) -> "Sample":
        """The observations of the tasks that every cohort has, empty cohorts aside."""
        cohorts = np.bincount(self.task[self.by_task.member])
        is_shared = cohorts == np.count_nonzero(self.counts)
        return self.take(is_shared[self.task])

    def with_values(self, *values: Array) -> "Sample":
        """Other values of the same observations. What is known of their groups carries over."""
        sample = replace(self, values=values)
        object.__setattr__(sample, "known", self.known)
        return sample

    def reusing(self, other: "Sample | None") -> "Sample":
        """The same sample, with the groups that another has found if its units are the same."""
        names = ("cohorts", "tasks_sampled", "unit", "cohort", "task", "stratum")
        pairs = ((getattr(self, name), getattr(other, name)) for name in names)
        if other and all(own is its or np.array_equal(own, its) for own, its in pairs):
            return other.with_values(*self.values)
        return self

    def split(self) -> list["Sample"]:
        """Each cohort as a sample of its own."""
        by_value = [self.by_cohort(values) for values in self.values]
        return [part.with_values(*(v[at] for v in by_value)) for at, part in enumerate(self._parts)]

    def stratified_by_task(self) -> "Sample":
        """With strata that are also cut by task."""
        return self._stratified_by_task.with_values(*self.values)

    def by_cohort(self, values: Array) -> list[Array]:
        grouped = self._grouped(values)
        return [grouped[start:stop] for start, stop in self._spans]

    def in_order(self, values: Array) -> Ordered:
        grouped = self._grouped(values)
        for start, stop in self._spans:
            grouped[start:stop].sort()
        return Ordered(grouped, np.cumsum(self.counts) - self.counts, self.counts)

    @cached_property
    def ordered(self) -> Ordered:
        """The first of the values, in order."""
        return self.in_order(self.values[0])

    def totals(self, values: Array) -> list[Any]:
        """Each cohort's exact sum: an int, or for floats a Fraction."""
        if values.dtype == bool and self.cohorts == 1:
            return [int(np.count_nonzero(values))]
        return exact_sums(self.cohort, values, self.cohorts)

    @_of_layout
    def counts(self) -> Array:
        """Each cohort's number of observations."""
        return np.bincount(self.cohort, minlength=self.cohorts)

    @_of_layout
    def sizes(self) -> list[int]:
        sizes: list[int] = self.counts.tolist()
        return sizes

    @_of_layout
    def by_unit(self) -> Groups | None:
        """The observations of each unit, or None if each has just one."""
        if (self.unit[1:] > self.unit[:-1]).all():
            return None
        groups = Groups(self.cohort, self.unit)
        return groups if len(groups) < len(self) else None

    @_of_layout
    def by_task(self) -> Groups:
        """The observations of each task in each cohort."""
        return Groups(self.cohort, self.task)

    @_of_layout
    def by_stratum(self) -> Groups:
        return Groups(self._strata)

    @_of_layout
    def strata(self) -> Array:
        """The stratum of each group in `by_stratum`, in order."""
        strata: Array = self._strata[self.by_stratum.member]
        return strata

    @property
    def _strata(self) -> Array:
        return np.zeros(len(self), np.intp) if self.stratum is None else self.stratum

    @_of_layout
    def _stratified_by_task(self) -> "Sample":
        stratum = self.task if self.stratum is None else Groups(self.task, self.stratum).index
        return replace(self, values=(), stratum=stratum)

    @_of_layout
    def _parts(self) -> list["Sample"]:
        parts = map(self.with_values().take, self.by_cohort(np.arange(len(self))))
        return [replace(part, cohort=np.zeros(len(part), np.intp), cohorts=1) for part in parts]

    @_of_layout
    def task_cohort(self) -> Array:
        """The cohort of each group in `by_task`."""
        cohort: Array = self.cohort[self.by_task.member]
        return cohort

    @_of_layout
    def task_counts(self) -> Array:
        return np.bincount(self.task_cohort, minlength=self.cohorts)

    @_of_layout
    def is_about_population(self) -> Array:
        """For each cohort, whether its tasks stand for others. A single task never does."""
        about: Array = (self.task_counts > 1) & self.tasks_sampled
        return about

    @_of_layout
    def _spans(self) -> list[tuple[int, int]]:
        return list(pairwise([0, *np.cumsum(self.counts).tolist()]))

    @_of_layout
    def _cohort_order(self) -> Array:
        # A narrow type gets NumPy's radix sort.
        return np.argsort(self.cohort.astype(np.min_scalar_type(self.cohorts)), kind="stable")

    def _grouped(self, values: Array) -> Array:
        return values.copy() if self.cohorts == 1 else values[self._cohort_order]

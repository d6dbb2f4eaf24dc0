"""Observations, sorted into cohorts."""

from dataclasses import dataclass, field
from decimal import MAX_PREC, Context, Decimal, localcontext
from fractions import Fraction
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Number = int | float

_NO_TASKS = np.empty(0, np.intp)


def _decimal_sum(values: Array) -> Fraction:
    """Of the decimals as they were written, so that three costs of 0.1 meet a limit of 0.3."""
    distinct, counts = np.unique(values, return_counts=True)
    with localcontext(Context(prec=MAX_PREC)):
        terms = zip(map(Decimal, map(str, distinct.tolist())), counts.tolist(), strict=True)
        return Fraction(sum(value * count for value, count in terms))


@dataclass(frozen=True)
class Sample:
    """One array for each value that a kind takes, and for each observation its unit and cohort.

    The unit is what was sampled (a run, a request). Observations of one unit are not independent.
    Each unit belongs to a task. If `tasks_sampled`, an estimate is about tasks like these, and
    otherwise about just these. Units and tasks are numbered from 0, and numbers may be skipped.
    """

    values: tuple[Array, ...]
    unit: Array
    cohort: Array
    cohorts: int = 1
    task: Array = field(default_factory=lambda: _NO_TASKS)
    tasks_sampled: bool = False

    def __post_init__(self) -> None:
        if self.task is _NO_TASKS:
            object.__setattr__(self, "task", self.unit)

    @classmethod
    def of(cls, *values: Any) -> "Sample":
        """One cohort of independent observations."""
        arrays = tuple(map(np.asarray, values))
        return cls(arrays, np.arange(len(arrays[0])), np.zeros(len(arrays[0]), np.intp))

    def __len__(self) -> int:
        return len(self.unit)

    @cached_property
    def sizes(self) -> list[int]:
        sizes: list[int] = np.bincount(self.cohort, minlength=self.cohorts).tolist()
        return sizes

    @cached_property
    def _spans(self) -> list[tuple[int, int]]:
        return list(pairwise([0, *np.cumsum(self.sizes, dtype=int).tolist()]))

    @cached_property
    def _by_cohort(self) -> Array:
        # A narrow type gets NumPy's radix sort.
        return np.argsort(self.cohort.astype(np.min_scalar_type(self.cohorts)), kind="stable")

    def by_cohort(self, values: Array) -> list[Array]:
        if self.cohorts == 1:
            return [values]
        grouped = values[self._by_cohort]
        return [grouped[start:stop] for start, stop in self._spans]

    def totals(self, values: Array) -> list[Any]:
        """Each cohort's exact sum: an int, or for floats a Fraction."""
        if values.dtype == bool and self.cohorts == 1:
            return [int(np.count_nonzero(values))]
        if values.dtype.kind == "f":
            return [_decimal_sum(part) for part in self.by_cohort(values)]
        if int(np.abs(values).max(initial=0)) * len(values) < 2**53:
            totals: list[int] = np.bincount(self.cohort, values, self.cohorts).astype(int).tolist()
            return totals
        return [sum(part.tolist()) for part in self.by_cohort(values)]

    def split(self) -> list["Sample"]:
        """Each cohort on its own, in an order that the order of the input does not change."""
        order = np.lexsort((*self.values, self.unit, self.cohort))
        values, unit = [array[order] for array in self.values], self.unit[order]
        first, task = np.zeros(len(self), np.intp), self.task[order]
        return [
            Sample(
                tuple(v[a:b] for v in values),
                unit[a:b],
                first[a:b],
                1,
                task[a:b],
                self.tasks_sampled,
            )
            for a, b in self._spans
        ]

    @cached_property
    def _dense_unit(self) -> Array:
        if (np.diff(self.unit) > 0).all():
            return np.arange(len(self))
        return np.unique(self.unit, return_inverse=True)[1]

    def per_unit(self, values: Array | None = None) -> Array:
        """Each unit's sum of the values, or its number of observations."""
        return np.bincount(self._dense_unit, values).astype(float)

"""What a comparison of two cohorts takes, and what it gives."""

import math
from typing import NamedTuple

import numpy as np

from eval_metrics.stats import intervals
from eval_metrics.stats.intervals import DEFAULT_CONFIDENCE, Bounds
from eval_metrics.stats.sample import Sample
from eval_metrics.stats.sums import Groups


class Matching(NamedTuple):
    """How two cohorts are set against each other, besides within the sample's strata.

    With `by_task`, each task is compared with itself. With `balanced`, fixed tasks all weigh the
    same, as sampled ones always do; otherwise a task with more runs weighs more. Decisions rest on
    balanced comparisons, so their interval and their test always agree.
    """

    by_task: bool = True
    balanced: bool = False
    confidence: float = DEFAULT_CONFIDENCE

    def sides(self, sample: Sample) -> list[Sample]:
        """Each cohort on its own, with strata that are also cut by task if tasks are matched."""
        return (sample.stratified_by_task() if self.by_task else sample).split()


class Contrast(NamedTuple):
    """A group's value against a baseline's, with bounds and a two-sided test of the difference.

    `n` and `baseline_n` count runs, and `smallest_p` is the lowest p that so many could have given.
    `is_paired` says that both interval and test come from the differences on shared tasks, and
    `is_pooled` that tasks and strata were disregarded.
    """

    value: float
    baseline_value: float
    bounds: Bounds
    p_value: float | None
    n: int
    baseline_n: int
    method: str
    smallest_p: float = 0.0
    ratio: float | None = None
    ratio_bounds: Bounds = (None, None)
    tasks: int = 0
    tasks_sampled: bool = False
    is_paired: bool = False
    is_pooled: bool = False

    @property
    def difference(self) -> float:
        is_rounding = math.isclose(self.value, self.baseline_value, rel_tol=1e-15)
        return 0.0 if is_rounding else self.value - self.baseline_value

    def over(self, group: Sample, base: Sample) -> "Contrast":
        """With the numbers of runs and tasks in the two samples that it was made from."""
        n, baseline_n = (len(side.by_unit or side) for side in (group, base))
        return self._replace(
            n=n,
            baseline_n=baseline_n,
            tasks=len(Groups(np.concatenate([s.task[s.by_task.member] for s in (group, base)]))),
            tasks_sampled=are_sampled(group, base),
        )


def are_sampled(group: Sample, base: Sample) -> bool:
    """Whether the tasks of two cohorts stand for others."""
    return bool(group.is_about_population[0] and base.is_about_population[0])


def on_shared_strata(group: Sample, base: Sample) -> tuple[Sample, Sample]:
    def shared(side: Sample, other: Sample) -> Sample:
        is_shared = np.isin(side.strata, other.strata)
        return side if is_shared.all() else side.take(is_shared[side.by_stratum.index])

    return shared(group, base), shared(base, group)


class Student(NamedTuple):
    """An estimate whose error, over `standard_error`, has Student's distribution."""

    value: float
    standard_error: float
    degrees: float
    # The size of the numbers that it was made from, which sets the size of their rounding.
    magnitude: float = 1.0

    @property
    def is_bounded(self) -> bool:
        """A few units that happen to agree are no proof that there is no spread."""
        return self.degrees >= 1 and self.standard_error > intervals.ROUNDING * self.magnitude

    def margin(self, confidence: float) -> float:
        """Half the interval's width, or NaN if it has none."""
        if not self.is_bounded:
            return math.nan
        return intervals.t_quantile(confidence, self.degrees) * self.standard_error

    def bounds(self, confidence: float) -> Bounds:
        margin = self.margin(confidence)
        return intervals.as_bounds(self.value - margin, self.value + margin)

    def p_value(self) -> float | None:
        from scipy.special import stdtr

        if not self.is_bounded:
            return None
        return 2 * float(stdtr(self.degrees, -abs(self.value) / self.standard_error))


def reaching_zero(bounds: Bounds, p_value: float | None, confidence: float) -> Bounds:
    """An interval is stretched to 0 if its test, which is the more exact, cannot rule 0 out."""
    low, high = bounds
    if p_value is None or p_value < 1 - confidence:
        return bounds
    return None if low is None else min(low, 0.0), None if high is None else max(high, 0.0)


def agreeing(difference: float, bounds: Bounds, p_value: float, confidence: float) -> Bounds:
    """An interval that holds 0 just when the test finds nothing.

    If the test finds a difference, the bound nearer to 0 is at least the one that p implies.
    """
    low, high = reaching_zero(bounds, p_value, confidence)
    if p_value >= 1 - confidence or low is None or high is None or not low <= 0 <= high:
        return low, high
    seen = intervals.normal_quantile(1 - max(p_value, intervals.ROUNDING))
    near = difference * (1 - intervals.normal_quantile(confidence) / seen)
    return (near, high) if difference > 0 else (low, near)

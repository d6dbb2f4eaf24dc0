"""Two percentiles, compared by how much of each side lies above the percentile of both."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from eval_metrics.stats import intervals
from eval_metrics.stats.contrasts import paired
from eval_metrics.stats.contrasts.contrast import Contrast, Student, are_sampled, reaching_zero
from eval_metrics.stats.contrasts.stratified import Strata
from eval_metrics.stats.estimation import Scale, Units
from eval_metrics.stats.intervals import Bounds
from eval_metrics.stats.permutation import Deal
from eval_metrics.stats.sample import Array, Ordered, Sample
from eval_metrics.stats.sums import total


@dataclass
class Percentile:
    """One cohort's percentile, with its bounds."""

    sample: Sample
    percent: int
    value: float
    bounds: Bounds

    @cached_property
    def task_residuals(self) -> Array:
        """How many more of each task's observations lie above the percentile than is usual."""
        return above_percentile(self.sample, self.sample.ordered, self.percent).clusters().residuals


def above_percentile(sample: Sample, ordered: Ordered, percent: int) -> Units:
    """How many of each unit's observations lie above a percentile of the ordered values."""
    threshold = ordered.at((ordered.sizes - 1) * percent // 100)
    values = sample.values[0]
    limit = threshold if len(threshold) == 1 else threshold[sample.cohort]
    above = values > limit
    if (is_top := threshold == ordered.at(ordered.sizes - 1)).any():
        # With ties at the top, the split goes just below them.
        above |= is_top[sample.cohort] & (values == limit)
    return Units.of(sample, Scale.YES_OR_NO, above)


def compare_percentiles(
    group: Percentile, base: Percentile, confidence: float, *, is_paired: bool
) -> Contrast:
    values = np.concatenate([group.sample.ordered.values, base.sample.ordered.values])
    both = Ordered(np.sort(values, kind="stable"), np.zeros(1, np.intp), np.array([len(values)]))
    above = [above_percentile(side.sample, both, side.percent) for side in (group, base)]
    test = (_paired if is_paired else _pooled)(group, base, above, confidence)
    return Contrast(
        group.value, base.value, test.bounds, test.p_value, 0, 0, test.method, test.smallest_p,
        is_paired=is_paired, is_pooled=not is_paired,
    ).over(group.sample, base.sample)  # fmt: skip


def _pooled(
    group: Percentile, base: Percentile, above: list[Units], confidence: float
) -> paired.Inference:
    """Mood's test, by permutation."""
    sides = [(units.totals, units.sizes) for units in above]
    if are_sampled(group.sample, base.sample):
        sides = [(units.sample.by_task.sum(units.totals), units.task_sizes) for units in above]
    totals, sizes = map(np.concatenate, zip(*sides, strict=True))
    stratum, is_base = np.zeros(len(sizes), np.intp), np.arange(len(sizes)) >= len(sides[0][0])
    deal = Strata(totals, sizes, stratum, is_base).deal
    smallest = deal.smallest_p()
    if (sizes == 1).all():  # few runs lie above a high percentile, however far apart the sides are
        outcomes = np.sort(totals)
        smallest = min(Deal(o, stratum, ~is_base).p_value() for o in (outcomes, outcomes[::-1]))
    bounds = intervals.difference_bounds(group.value, group.bounds, base.value, base.bounds)
    return paired.Inference(bounds, deal.p_value(), "order statistics, permutation test", smallest)


def _paired(
    group: Percentile, base: Percentile, above: list[Units], confidence: float
) -> paired.Inference:
    """A difference is shown only if both the interval and Mood's test, paired by task, show it."""
    first, second = group.task_residuals, base.task_residuals
    tasks, method = len(first), "order statistics, paired test"
    # An imagined task on which the sides are unrelated keeps a few that agree from cancelling out.
    correlation = _correlation(first, second) * (1 - 2 / tasks)
    bounds = intervals.difference_bounds(
        group.value, group.bounds, base.value, base.bounds, correlation
    )
    difference = group.value - base.value
    if (near := bounds[0] if difference > 0 else bounds[1]) is None:
        return paired.Inference(bounds, None, method, 1.0)
    shares, base_shares = (u.sample.by_task.sum(u.totals) / u.task_sizes for u in above)
    mood = paired.paired_test(shares, base_shares, confidence, are_shares=True)
    error = abs(difference - near) / intervals.t_quantile(confidence, tasks - 1)
    implied = Student(difference, error, tasks - 1, abs(difference)).p_value()
    p_value = max(mood.p_value or 0.0, implied or 0.0) if difference else 1.0
    return paired.Inference(
        reaching_zero(bounds, p_value, confidence), p_value, method, mood.smallest_p
    )


def _correlation(first: Array, second: Array) -> float:
    spread = math.sqrt(total(first**2) * total(second**2))
    return total(first * second) / spread if spread else 0.0

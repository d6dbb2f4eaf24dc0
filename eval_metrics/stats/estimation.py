"""Means and shares with their intervals, in all cohorts at once."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from typing import NamedTuple

import numpy as np

from eval_metrics.stats import intervals
from eval_metrics.stats.clusters import Clusters, doubt, quotient
from eval_metrics.stats.intervals import Interval
from eval_metrics.stats.sample import Array, Sample
from eval_metrics.stats.sums import Groups, extremes, sums


class Scale(Enum):
    """What is known of the range of a quantity."""

    YES_OR_NO = auto()
    # Scores that all lie within 0 to 1 could have been anywhere in that range.
    SCORE = auto()
    # Values that all lie within 0 to 1 may be scores, or just small.
    UNKNOWN = auto()
    UNBOUNDED = auto()


@dataclass(frozen=True)
class Units:
    """A quantity by unit: each one's total and size. `sample` has one observation for each."""

    totals: Array
    sizes: Array
    sample: Sample
    scale: Scale

    @classmethod
    def of(cls, sample: Sample, scale: Scale, totals: Array, sizes: Array | None = None) -> "Units":
        """From a total and a size for each observation. The size is 1 if none is given."""
        sizes = np.ones(len(sample), bool) if sizes is None else sizes
        if (groups := sample.by_unit) is None:
            return cls(totals, sizes, sample, scale)
        runs = sample.with_values().take(groups.member)
        return cls(groups.sum(totals), groups.sum(sizes), runs, scale)

    @cached_property
    def extremes(self) -> tuple[Array, Array]:
        are_single = self.sizes.dtype == bool and self.sizes.all()
        means = self.totals if are_single else self.totals / self.sizes
        return extremes(self.sample.cohort, means, self.sample.cohorts)

    @cached_property
    def is_share(self) -> Array:
        """For each cohort, whether the quantity is taken to lie within 0 to 1."""
        if self.scale in (Scale.YES_OR_NO, Scale.UNBOUNDED):
            return np.full(self.sample.cohorts, self.scale is Scale.YES_OR_NO)
        within: Array = (self.extremes[0] >= 0) & (self.extremes[1] <= 1)
        return within

    @cached_property
    def is_yes_or_no(self) -> Array:
        if self.scale is Scale.YES_OR_NO or not self.is_share.any():
            return self.is_share
        between = (self.totals != 0) & (self.totals != self.sizes)
        none_between: Array = sums(self.sample.cohort, between, self.sample.cohorts) == 0
        return self.is_share & none_between

    @cached_property
    def task_sizes(self) -> Array:
        return self.sample.by_task.sum(self.sizes)

    def clusters(self, *, balanced: bool = False) -> Clusters:
        """By task where tasks are sampled, else by unit. If `balanced`, each task has size 1."""
        sample, totals, sizes = self.sample, self.totals, self.sizes
        cohort = sample.cohort
        member: Array | slice = slice(None)
        if groups := cluster_groups(sample):
            totals, member = groups.sum(totals), groups.member
            sizes = self.task_sizes if groups is sample.by_task else groups.sum(sizes)
        if balanced:
            of_task = self.task_sizes[sample.by_task.index[member]]
            totals, sizes = totals / of_task, sizes / of_task
        return Clusters(totals, sizes, cohort[member], sample.cohorts)


def cluster_groups(sample: Sample) -> Groups | None:
    """The observations that were sampled together, or None if each was sampled alone."""
    if not sample.tasks_sampled or not sample.is_about_population.any():
        return sample.by_unit
    if (sample.is_about_population | (sample.counts <= 1)).all():
        return sample.by_task
    by_task = sample.is_about_population[sample.cohort]
    return Groups(sample.cohort, np.where(by_task, sample.task, sample.unit))


class IntervalEstimates(NamedTuple):
    """A number in each cohort, with its bounds and its standard error, or NaN for none."""

    value: Array
    low: Array
    high: Array
    se: Array
    technique: Sequence[str]

    def intervals(self, sample: Sample) -> list[Interval]:
        runs = sample.counts
        if sample.by_unit:
            runs = np.bincount(sample.cohort[sample.by_unit.member], minlength=sample.cohorts)
        low, high, se = (map(intervals.finite, each.tolist()) for each in self[1:4])
        found = zip(low, high, runs.tolist(), self.technique, strict=True)
        if not sample.are_runs:
            return [Interval(*each) for each in found]
        about = zip(
            sample.task_counts.tolist(), se, sample.is_about_population.tolist(), strict=True
        )
        return [
            Interval(
                low, high, n, f"{how}; {intervals.scope(tasks, n, sampled)}", tasks, se, sampled
            )
            for (low, high, n, how), (tasks, se, sampled) in zip(found, about, strict=True)
        ]


def estimate_means(units: Units, confidence: float, *, balanced: bool = False) -> IntervalEstimates:
    """The mean of all observations or, if `balanced`, the mean over tasks of each task's mean."""
    sample, clusters = units.sample, units.clusters(balanced=balanced)
    low, high = np.full((2, sample.cohorts), np.nan)
    technique = np.full(sample.cohorts, "wilson", object)
    if units.is_share.any():
        trials = clusters.size
        if balanced:
            trials = balanced_trials(sample, units.task_sizes)
        low, high = _share_bounds(units, clusters, trials, confidence)
        technique[~units.is_yes_or_no] = "wilson at the spread of the values"
        technique[units.is_yes_or_no & (clusters.count < trials - 1e-9)] = "wilson, clustered"
        if balanced:
            technique[units.is_yes_or_no & ~sample.is_about_population] = "wilson"
    if (other := ~units.is_share).any():
        positive = (units.extremes[0] >= 0) & (clusters.mean > 0)
        bounds = _student_bounds(clusters, sample.is_about_population, positive, confidence)
        low, high = np.where(other, bounds, (low, high))
        technique[other] = np.where(positive, "t on the log scale (approximate)", "t")[other]
    se = clusters.standard_error
    if sample.are_runs and not sample.tasks_sampled:
        within = _error_within_tasks(sample, clusters)
        se = np.where(np.isnan(within), se, within)
    return IntervalEstimates(clusters.mean, low, high, se, technique.tolist())


def balanced_trials(sample: Sample, trials: Array) -> Array:
    """What each task's independent trials are worth together, when all tasks weigh the same."""
    return quotient(sample.task_counts**2, sums(sample.task_cohort, 1 / trials, sample.cohorts))


def _share_bounds(
    units: Units, clusters: Clusters, trials: Array, confidence: float
) -> tuple[Array, Array]:
    share, is_yes_or_no = np.clip(clusters.mean, 0, 1), units.is_yes_or_no
    is_flat = ~(clusters.standard_error > intervals.ROUNDING)
    imagined = np.where(
        is_flat | (is_yes_or_no & ~units.sample.is_about_population), 1, doubt(clusters.count)
    )
    if units.scale is Scale.UNKNOWN:
        # The imagined cluster lies at the ends of what was seen, so small amounts keep their scale.
        lowest, highest = units.extremes
        seen = quotient((share - lowest) * (highest - share), share * (1 - share))
        imagined = imagined * np.where(seen > intervals.ROUNDING, seen, 1)
    size = clusters.effective_size(confidence, np.where(is_yes_or_no, trials, np.inf), imagined)
    return intervals.wilson(share, size, confidence)


def _student_bounds(
    clusters: Clusters, are_tasks: Array, positive: Array, confidence: float
) -> tuple[Array, Array]:
    """Student's interval; for a positive quantity, on the log scale, which allows for its skew."""
    error, degrees = clusters.standard_error, clusters.count - 1
    if are_tasks.any():
        error = np.where(are_tasks, np.sqrt(clusters.variance), error)
        degrees = np.where(are_tasks, np.maximum(clusters.kish - 1, 1), degrees)
    margin = intervals.t_quantiles(confidence, degrees) * error
    return bounds_around(clusters.mean, margin, positive, clusters.count)


def bounds_around(value: Array, margin: Array, positive: Array, n: Array) -> tuple[Array, Array]:
    """The value less and plus the margin or, where `positive`, the same on the log scale."""
    is_flat = margin <= intervals.ROUNDING * np.abs(value)
    margin = np.where(is_flat & (n < intervals.CONSTANT_FROM_UNITS), np.nan, margin)
    on_logs = intervals.log_scale_bounds(value, quotient(margin, value))
    low, high = np.where(positive, on_logs, (value - margin, value + margin))
    return low, high


def _error_within_tasks(sample: Sample, runs: Clusters) -> Array:
    """The standard error when the same tasks are run again; NaN if a task has a single run."""
    tasks = sample.by_task
    residuals = (
        runs.totals - (tasks.sum(runs.totals) / tasks.sum(runs.sizes))[tasks.index] * runs.sizes
    )
    squares = tasks.sum(residuals**2) * tasks.sizes / np.maximum(tasks.sizes - 1, 1)
    has_single = sums(sample.task_cohort, tasks.sizes == 1, sample.cohorts) > 0
    error = quotient(np.sqrt(sums(sample.task_cohort, squares, sample.cohorts)), runs.size)
    return np.where(has_single, np.nan, error)

"""The ratio of two sums, means or medians, with errors by the delta method."""

import math
from fractions import Fraction
from typing import Literal, NamedTuple

import numpy as np

from eval_metrics.stats import intervals
from eval_metrics.stats.clusters import quotient
from eval_metrics.stats.contrasts import Contrast, Matching
from eval_metrics.stats.contrasts.contrast import Student, are_sampled, on_shared_strata
from eval_metrics.stats.estimation import IntervalEstimates, bounds_around, cluster_groups
from eval_metrics.stats.intervals import Interval
from eval_metrics.stats.kinds.distribution import percentiles
from eval_metrics.stats.kinds.kind import SCALAR, Kind, Pairs, Values
from eval_metrics.stats.sample import Array, Number, Sample
from eval_metrics.stats.sums import Groups, sums

Statistic = Literal["sum", "mean", "median"]

# A median of fewer clusters has no bounds at 95%.
_MEDIAN_FROM_CLUSTERS = 6


class _Linearised(NamedTuple):
    """A number in each cohort, and what each cluster or observation adds to its error.

    Two medians of the same tasks may split them alike by luck, and their errors then seem to
    cancel. `imagined` is the variance that one more task would add, if it fell on opposite sides.
    """

    value: Array
    influence: Array
    imagined: Array


class Ratio(Kind):
    """One statistic over another, each of its own observations.

    It observes (numerator, is in the numerator, denominator, is in the denominator).
    """

    name = "ratio"

    def __init__(self, numerator: Statistic = "sum", denominator: Statistic = "sum") -> None:
        self._statistics = numerator, denominator

    def values(self, sample: Sample) -> Values:
        pairs = zip(self._exact(sample, 0), self._exact(sample, 1), strict=True)
        return {SCALAR: [float(a / b) if a is not None and b else None for a, b in pairs]}

    def informative(self, values: tuple[Array, ...]) -> Array | bool:
        either: Array = values[1] | values[3]
        return either

    def terms(self, sample: Sample) -> dict[str, Number]:
        found = {"numerator": self._exact(sample, 0)[0], "denominator": self._exact(sample, 1)[0]}
        return {name: float(term) for name, term in found.items() if term is not None}

    def estimates(self, sample: Sample, confidence: float) -> dict[str, IntervalEstimates]:
        return {SCALAR: self._estimates(sample, None, confidence)}

    def balanced(
        self, sample: Sample, confidence: float
    ) -> list[dict[str, tuple[float, Interval]]]:
        tasks = sample.by_task
        usual = quotient(sample.counts, sample.task_counts)[sample.task_cohort]
        if (usual == tasks.sizes).all():
            return super().balanced(sample, confidence)
        found = self._estimates(sample, (usual / tasks.sizes)[tasks.index], confidence)
        pairs = zip(found.value.tolist(), found.intervals(sample), strict=True)
        return [{} if math.isnan(value) else {SCALAR: (value, each)} for value, each in pairs]

    def _estimates(
        self, sample: Sample, weights: Array | None, confidence: float
    ) -> IntervalEstimates:
        groups = cluster_groups(sample)
        value, influence, imagined = self._linearised(sample, weights, groups)
        cohort, degrees = _cohorts_of(sample, groups), self._degrees(sample, groups)
        variance = _variance(influence, cohort, sample.cohorts) + imagined
        se = np.where(degrees > 0, np.sqrt(variance), np.nan)
        margin = intervals.t_quantiles(confidence, degrees) * se
        negative = (sample.values[0] < 0) & sample.values[1]
        positive = (value > 0) & (np.bincount(sample.cohort[negative], minlength=len(value)) == 0)
        bounds = bounds_around(value, margin, positive, degrees + 1)
        return IntervalEstimates(value, *bounds, se, ["delta method"] * sample.cohorts)

    def compare(
        self, sample: Sample, pairs: Pairs, matching: Matching
    ) -> list[dict[str, Contrast]]:
        cohorts = matching.sides(sample)
        shared = (on_shared_strata(cohorts[group], cohorts[base]) for group, base in pairs)
        return [
            self._contrast(group, base, matching) if len(group) else {} for group, base in shared
        ]

    def _contrast(self, group: Sample, base: Sample, matching: Matching) -> dict[str, Contrast]:
        """Sums and means are weighted, so that both sides have the same mix of strata."""
        sides, sampled = (group, base), are_sampled(group, base)
        found = list(map(self._linearised, sides, _common_weights(group, base, matching)))
        value, base_value = (float(each.value[0]) for each in found)
        if math.isnan(value - base_value):
            return {}
        # A task that both sides ran is one cluster, in which what they have in common cancels.
        clusters = Groups(np.concatenate([side.task if sampled else side.unit for side in sides]))
        influence = clusters.sum(np.concatenate([found[0].influence, -found[1].influence]))
        variance = _variance(influence, np.zeros(len(clusters), np.intp), 1)
        error = math.sqrt((variance + found[0].imagined + found[1].imagined)[0])
        degrees = min(int(self._degrees(side, cluster_groups(side))[0]) for side in sides)
        estimate = Student(value - base_value, error, degrees, abs(value))
        bounds, is_paired = estimate.bounds(matching.confidence), sampled and matching.by_task
        p_value = estimate.p_value()
        if p_value is None and value == base_value and degrees + 1 >= intervals.CONSTANT_FROM_UNITS:
            bounds, p_value = (0.0, 0.0), 1.0
        contrast = Contrast(value, base_value, bounds, p_value, 0, 0, "delta method, t-test")
        return {SCALAR: contrast._replace(is_paired=is_paired).over(group, base)}

    def _term(self, sample: Sample, at: int) -> Sample:
        """The observations of the numerator (0) or of the denominator (1)."""
        values, included = sample.values[2 * at : 2 * at + 2]
        term = sample.with_values(values)
        return term if included.all() else term.take(included)

    def _exact(self, sample: Sample, at: int) -> list[Fraction | None]:
        term = self._term(sample, at)
        if self._statistics[at] == "median":
            return [None if m is None else Fraction(str(m)) for m in percentiles(term.ordered, 50)]
        totals = term.totals(term.values[0])
        if self._statistics[at] == "sum":
            return list(map(Fraction, totals))
        return [Fraction(t, n) if n else None for t, n in zip(totals, term.sizes, strict=True)]

    def _linearised(
        self, sample: Sample, weights: Array | None, clusters: Groups | None = None
    ) -> _Linearised:
        above, below = (self._linearised_term(sample, at, weights, clusters) for at in (0, 1))
        divisor = np.where(below.value == 0, np.nan, below.value)
        value, cohort = above.value / divisor, _cohorts_of(sample, clusters)
        influence = (above.influence - value[cohort] * below.influence) / divisor[cohort]
        imagined = (above.imagined + value**2 * below.imagined) / divisor**2
        return _Linearised(value, np.nan_to_num(influence, copy=False), imagined)

    def _linearised_term(
        self, sample: Sample, at: int, weights: Array | None, clusters: Groups | None
    ) -> _Linearised:
        if self._statistics[at] == "median":
            median = self._linearised_median(sample, at)
            return median._replace(influence=_totals(np.nan_to_num(median.influence), clusters))
        (values, included), cohort = (
            sample.values[2 * at : 2 * at + 2],
            _cohorts_of(sample, clusters),
        )
        shares = included if weights is None else included * weights
        is_plain = weights is None and included.all()
        totals = _totals(values if is_plain else np.where(included, values * shares, 0), clusters)
        whole, none = sums(cohort, totals, sample.cohorts), np.zeros(sample.cohorts)
        if self._statistics[at] == "sum":
            return _Linearised(whole, totals, none)
        sizes = _totals(shares, clusters)
        size = sums(cohort, sizes, sample.cohorts)
        mean = quotient(whole, size)
        return _Linearised(mean, quotient(totals - mean[cohort] * sizes, size[cohort]), none)

    def _linearised_median(self, sample: Sample, at: int) -> _Linearised:
        """Woodruff's way: the error of the share below the median, times the values' slope."""
        (values, included), term = sample.values[2 * at : 2 * at + 2], self._term(sample, at)
        ordered, n = term.ordered, term.counts
        median = np.array([np.nan if m is None else float(m) for m in percentiles(ordered, 50)])
        clusters = np.where(term.is_about_population, term.task_counts, n)
        depth = np.maximum(0, n / 2 - n / np.sqrt(np.maximum(clusters, 1))).astype(np.int64)
        step = quotient(ordered.at(n - 1 - depth) - ordered.at(depth), n - 1 - 2 * depth)
        side = np.sign(values - median[sample.cohort]) / 2
        influence = np.where(included, side * step[sample.cohort], 0)
        return _Linearised(median, influence, quotient(step * n, clusters) ** 2 / 2)

    def _degrees(self, sample: Sample, clusters: Groups | None) -> Array:
        """One less than the clusters that take part in a term, for the term that has fewer."""
        degrees = []
        for at, statistic in enumerate(self._statistics):
            values, takes_part = sample.values[2 * at : 2 * at + 2]
            if at == 1 and statistic != "median":  # such as the few tasks that were solved at all
                takes_part = takes_part & (values != 0)
            takes_part = _totals(takes_part, clusters) > 0
            count = sums(_cohorts_of(sample, clusters), takes_part, sample.cohorts)
            least = _MEDIAN_FROM_CLUSTERS if statistic == "median" else 2
            degrees.append(np.where(count >= least, count - 1, 0))
        return np.minimum(*degrees)


def _totals(values: Array, clusters: Groups | None) -> Array:
    """Of each cluster or, with none, of each observation."""
    return clusters.sum(values) if clusters else values.astype(float)


def _cohorts_of(sample: Sample, clusters: Groups | None) -> Array:
    return sample.cohort[clusters.member] if clusters else sample.cohort


def _common_weights(group: Sample, base: Sample, matching: Matching) -> list[Array]:
    """For each side's observations: weights under which both have the same mix of strata."""
    cells = [side.by_stratum for side in (group, base)]
    common = [2 / (1 / cells[0].sizes + 1 / cells[1].sizes)] * 2
    if matching.balanced and matching.by_task:
        tasks = Groups(group.task[cells[0].member])
        shares = common[0] / tasks.sum(common[0])[tasks.index] / len(tasks)
        common = [shares * len(side) for side in (group, base)]
    return [(weight / own.sizes)[own.index] for weight, own in zip(common, cells, strict=True)]


def _variance(influence: Array, cohort: Array, cohorts: int) -> Array:
    n = np.bincount(cohort, minlength=cohorts)
    centred = influence - quotient(sums(cohort, influence, cohorts), n)[cohort]
    return quotient(n * sums(cohort, centred**2, cohorts), n - 1)

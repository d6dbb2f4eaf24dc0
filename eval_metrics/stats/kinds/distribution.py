"""Percentiles, with intervals that assume no shape."""

from collections.abc import Iterator, Mapping
from fractions import Fraction

import numpy as np

from eval_metrics.stats import intervals
from eval_metrics.stats.clusters import doubt
from eval_metrics.stats.contrasts import Contrast, Matching
from eval_metrics.stats.contrasts.contrast import are_sampled, on_shared_strata
from eval_metrics.stats.contrasts.percentiles import (
    Percentile,
    above_percentile,
    compare_percentiles,
)
from eval_metrics.stats.estimation import IntervalEstimates, Units
from eval_metrics.stats.intervals import Interval
from eval_metrics.stats.kinds.kind import COUNT, SCALAR, Kind, Pairs, Values
from eval_metrics.stats.kinds.means import Mean
from eval_metrics.stats.sample import Array, Number, Ordered, Sample


class Distribution(Kind):
    """Percentiles of a value, divided by `scale`, with its mean and count where keys are given."""

    name = "distribution"

    def __init__(
        self,
        percentiles: Mapping[str, int],
        *,
        mean: str | None = None,
        scale: int = 1,
        duration: bool = False,
        may_be_share: bool = False,
    ) -> None:
        self._percentiles = percentiles
        self._mean_keys = [mean] if mean else []
        self._mean = Mean(scale=scale, duration=duration, may_be_share=may_be_share)
        self._scale = scale
        self.keys = (SCALAR,) if SCALAR in percentiles else (*percentiles, *self._mean_keys, COUNT)

    def values(self, sample: Sample) -> Values:
        values: Values = {
            key: list(self._scaled(sample.ordered, percent))
            for key, percent in self._percentiles.items()
        }
        values |= {key: self._mean.values(sample)[SCALAR] for key in self._mean_keys}
        if COUNT in self.keys:
            values[COUNT] = [n or None for n in sample.sizes]
        return values

    def estimates(self, sample: Sample, confidence: float) -> dict[str, IntervalEstimates]:
        return {
            key: self._estimates(sample, percent, confidence)
            for key, percent in self._percentiles.items()
        } | {key: self._mean.estimates(sample, confidence)[SCALAR] for key in self._mean_keys}

    def balanced(
        self, sample: Sample, confidence: float
    ) -> list[dict[str, tuple[float, Interval]]]:
        found = super().balanced(sample, confidence)
        for key in self._mean_keys:
            for of_cohort, mean in zip(found, self._mean.balanced(sample, confidence), strict=True):
                if mean:
                    of_cohort[key] = mean[SCALAR]
        return found

    def observed(self, sample: Sample) -> Array:
        return self._mean.observed(sample)

    def units(self, sample: Sample, key: str) -> Units | None:
        return self._mean.units(sample, SCALAR) if key in self._mean_keys else None

    def compare(
        self, sample: Sample, pairs: Pairs, matching: Matching
    ) -> list[dict[str, Contrast]]:
        cohorts = matching.sides(sample)
        known: dict[tuple[int, int], Percentile] = {}

        def percentile(side: Sample, at: int, percent: int) -> Percentile:
            if side is not cohorts[at]:
                return self._percentile(side, percent, matching.confidence)
            if (at, percent) not in known:
                known[at, percent] = self._percentile(side, percent, matching.confidence)
            return known[at, percent]

        found: list[dict[str, Contrast]] = [{} for _ in pairs]
        for of_pair, (a, b) in zip(found, pairs, strict=True):
            group, base = cohorts[a], cohorts[b]
            if matching.by_task and sample.tasks_sampled:
                group, base = on_shared_strata(group, base)
            if len(group) and len(base):
                is_paired = matching.by_task and are_sampled(group, base)
                for key, percent in self._percentiles.items():
                    sides = percentile(group, a, percent), percentile(base, b, percent)
                    of_pair[key] = compare_percentiles(
                        *sides, matching.confidence, is_paired=is_paired
                    )
        for key in self._mean_keys:
            for of_pair, mean in zip(
                found, self._mean.compare(sample, pairs, matching), strict=True
            ):
                if mean:
                    of_pair[key] = mean[SCALAR]
        return found

    def _scaled(self, ordered: Ordered, percent: int) -> Iterator[float | None]:
        for each in percentiles(ordered, percent):
            if each is None:
                yield None
            else:
                numerator, denominator = each.as_integer_ratio()
                yield numerator / (denominator * self._scale)

    def _percentile(self, side: Sample, percent: int, confidence: float) -> Percentile:
        found = self._estimates(side, percent, confidence)
        bounds = intervals.as_bounds(found.low[0], found.high[0])
        return Percentile(side, percent, float(found.value[0]), bounds)

    def _estimates(self, sample: Sample, percent: int, confidence: float) -> IntervalEstimates:
        """Order statistics, at the ranks for the effective number of independent observations.

        A bound exists only if the clusters alone support one, since a kind of run or task that was
        never drawn leaves no trace in the observations.
        """
        ordered, rows = sample.ordered, sample.counts
        clusters = above_percentile(sample, ordered, percent).clusters()
        imagined = np.where(sample.is_about_population, doubt(clusters.count), 1)
        effective = np.nan_to_num(clusters.effective_size(confidence, clusters.size, imagined))
        n = np.maximum(1, np.floor(effective + 1e-9)).astype(np.int64)
        fewest = np.minimum(n, clusters.count)

        def depth(quantile: float) -> tuple[Array, Array]:
            exists = _ranks_below(fewest, quantile, confidence) > 0
            return exists, (_ranks_below(n, quantile, confidence) - 1) * rows // n

        (has_low, below), (has_high, beyond) = depth(percent / 100), depth(1 - percent / 100)
        low = np.where(has_low, ordered.at(below) / self._scale, np.nan)
        high = np.where(has_high, ordered.at(rows - 1 - beyond) / self._scale, np.nan)
        value = [np.nan if each is None else each for each in self._scaled(ordered, percent)]
        technique = np.where(
            clusters.count < rows, "order statistics, clustered", "order statistics"
        )
        return IntervalEstimates(
            np.array(value, float), low, high, np.full(len(n), np.nan), technique.tolist()
        )


def percentiles(ordered: Ordered, percent: int) -> list[Number | Fraction | None]:
    """Each cohort's percentile, interpolated without rounding between the decimals as written."""
    at, hundredths = np.divmod((ordered.sizes - 1) * percent, 100)
    around = (ordered.at(at).tolist(), ordered.at(at + 1).tolist(), hundredths.tolist())
    return [
        _between(low, high, part) if size else None
        for low, high, part, size in zip(*around, ordered.sizes.tolist(), strict=True)
    ]


def _between(low: Number, high: Number, hundredths: int) -> Number | Fraction:
    if not hundredths:
        return low
    if isinstance(low, int) and isinstance(high, int):
        return Fraction(low * (100 - hundredths) + high * hundredths, 100)
    return (Fraction(str(low)) * (100 - hundredths) + Fraction(str(high)) * hundredths) / 100


def _ranks_below(sizes: Array, quantile: float, confidence: float) -> Array:
    return np.array([intervals.rank_below(n, quantile, confidence) for n in sizes.tolist()])

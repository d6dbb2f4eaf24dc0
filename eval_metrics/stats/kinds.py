"""The kinds of metric. Each knows, once, its value, its interval and its comparison."""

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import ClassVar

import numpy as np

from eval_metrics.stats import contrasts, intervals
from eval_metrics.stats.contrasts import Contrast, Units
from eval_metrics.stats.intervals import Interval
from eval_metrics.stats.sample import Array, Number, Sample

# The key of a metric that is a single number.
SCALAR = ""
COUNT = "count"

# Fewer units than this may all have one value by chance, which bounds nothing.
_CONSTANT_FROM_UNITS = 20

Values = dict[str, list[Number | None]]
Pairs = Sequence[tuple[Sample, Sample]]


class Kind(ABC):
    """`values` takes all cohorts at once. The other methods take single, non-empty cohorts."""

    name: ClassVar[str]
    keys: tuple[str, ...] = (SCALAR,)

    @property
    def estimated_keys(self) -> tuple[str, ...]:
        """The keys that have an interval."""
        return self.compared_keys

    @property
    def compared_keys(self) -> tuple[str, ...]:
        return tuple(key for key in self.keys if key != COUNT)

    @abstractmethod
    def values(self, sample: Sample) -> Values:
        """Each key's value in each cohort; None where there is nothing to count."""

    def intervals(self, sample: Sample, confidence: float) -> dict[str, Interval]:
        return {}

    def cohort_intervals(self, sample: Sample, confidence: float) -> list[dict[str, Interval]]:
        """Each cohort's intervals by key, from a sample of all the cohorts."""
        return [self.intervals(each, confidence) if len(each) else {} for each in sample.split()]

    def compare_within(self, strata: Pairs, confidence: float) -> dict[str, Contrast]:
        """The keys that can be compared within strata, given (group, baseline) for each."""
        return {}

    def compare_pooled(self, group: Sample, base: Sample, confidence: float) -> dict[str, Contrast]:
        """The keys that cannot."""
        return {}

    def informative(self, values: tuple[Array, ...]) -> Array | bool:
        """Which observations say anything about the value."""
        return True

    def terms(self, sample: Sample) -> dict[str, Number]:
        """The numbers behind the value."""
        return {"observations": len(sample)}

    def value(self, sample: Sample) -> Number | None:
        """A scalar kind's value on one cohort."""
        return self.values(sample)[SCALAR][0]


class Rate(Kind):
    """Hits over trials. It observes (hit,) for one trial, or (hits, trials) for several."""

    name = "rate"

    def values(self, sample: Sample) -> Values:
        pairs = zip(*self._totals(sample), strict=True)
        return {SCALAR: [hits / trials if trials else None for hits, trials in pairs]}

    def intervals(self, sample: Sample, confidence: float) -> dict[str, Interval]:
        return {SCALAR: intervals.share_interval(*self._units(sample), confidence)}

    def compare_within(self, strata: Pairs, confidence: float) -> dict[str, Contrast]:
        units = [(self._units(group), self._units(base)) for group, base in strata]
        return {SCALAR: contrasts.compare_shares(units, confidence)}

    def informative(self, values: tuple[Array, ...]) -> Array | bool:
        return values[1] > 0 if len(values) > 1 else True

    def terms(self, sample: Sample) -> dict[str, Number]:
        hits, trials = self._totals(sample)
        return {"numerator": hits[0], "denominator": trials[0]}

    def _totals(self, sample: Sample) -> tuple[list[int], list[int]]:
        hits, *trials = sample.values
        return sample.totals(hits), sample.totals(*trials) if trials else sample.sizes

    def _units(self, sample: Sample) -> Units:
        hits, *trials = sample.values
        return Units(sample.per_unit(hits), sample.per_unit(*trials))


class Sum(Kind):
    """A total of each observed value. Totals grow with the units, so they are compared per unit."""

    name = "sum"

    def __init__(self, *keys: str) -> None:
        self.keys = (*keys, COUNT) if keys else (SCALAR,)

    @property
    def estimated_keys(self) -> tuple[str, ...]:
        return ()

    def values(self, sample: Sample) -> Values:
        totals: Values = {
            key: [
                total if isinstance(total, int) else float(total) for total in sample.totals(values)
            ]
            for key, values in zip(self.compared_keys, sample.values, strict=True)
        }
        return totals | {COUNT: list(sample.sizes)} if COUNT in self.keys else totals

    def compare_within(self, strata: Pairs, confidence: float) -> dict[str, Contrast]:
        def per_run(sample: Sample, at: int) -> Units:
            totals = sample.per_unit(sample.values[at])
            return Units(totals, np.ones(len(totals)))

        compared = {}
        for at, key in enumerate(self.compared_keys):
            units = [(per_run(group, at), per_run(base, at)) for group, base in strata]
            contrast = contrasts.compare_means(units, confidence)
            compared[key] = contrast._replace(method=f"per run, {contrast.method}")
        return compared


class Mean(Kind):
    """The mean of a value, divided by `scale`. Durations are also compared as ratios."""

    name = "mean"

    def __init__(self, *, scale: int = 1, duration: bool = False) -> None:
        self._scale = scale
        self._duration = duration

    def values(self, sample: Sample) -> Values:
        pairs = zip(sample.totals(sample.values[0]), sample.sizes, strict=True)
        return {SCALAR: [float(total / (n * self._scale)) if n else None for total, n in pairs]}

    def intervals(self, sample: Sample, confidence: float) -> dict[str, Interval]:
        values = intervals.unit_values(*self._units(sample))
        positive = bool(sample.values[0].min() >= 0)
        interval = intervals.mean_interval(values, confidence, positive=positive)
        is_flat = np.ptp(values) <= intervals.ROUNDING * abs(values[0])
        if is_flat and interval.n < _CONSTANT_FROM_UNITS:
            interval = Interval(None, None, interval.n, interval.method)
        return {SCALAR: interval}

    def compare_within(self, strata: Pairs, confidence: float) -> dict[str, Contrast]:
        units = [(self._units(group), self._units(base)) for group, base in strata]
        contrast = contrasts.compare_means(units, confidence)
        if not self._duration or any(side.values[0].min() <= 0 for pair in strata for side in pair):
            return {SCALAR: contrast}
        logs = contrasts.mean_difference([(self._logs(a), self._logs(b)) for a, b in strata])
        ratio, margin = math.exp(logs.value), logs.margin(confidence)
        bounds = (None, None) if margin is None else intervals.times_or_over(ratio, margin)
        contrast = contrast._replace(ratio=ratio, ratio_bounds=bounds)
        if (p_value := logs.p_value()) is not None:
            method = "t interval, t-test on log-ratios"
            contrast = contrast._replace(p_value=p_value, smallest_p=0.0, method=method)
        return {SCALAR: contrast}

    def terms(self, sample: Sample) -> dict[str, Number]:
        total = sample.totals(sample.values[0])[0]
        return {"numerator": float(total / self._scale), "denominator": len(sample)}

    def _units(self, sample: Sample) -> Units:
        return Units(sample.per_unit(sample.values[0] / self._scale), sample.per_unit())

    def _logs(self, sample: Sample) -> Units:
        return Units(sample.per_unit(np.log(sample.values[0])), sample.per_unit())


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
    ) -> None:
        self._percentiles = percentiles
        self._mean_keys = [mean] if mean else []
        self._mean = Mean(scale=scale, duration=duration)
        self._scale = scale
        self.keys = (SCALAR,) if SCALAR in percentiles else (*percentiles, *self._mean_keys, COUNT)

    def values(self, sample: Sample) -> Values:
        ordered = [np.sort(part) for part in sample.by_cohort(sample.values[0])]
        values: Values = {
            key: [self._percentile(part, percent) if len(part) else None for part in ordered]
            for key, percent in self._percentiles.items()
        }
        values |= {key: self._mean.values(sample)[SCALAR] for key in self._mean_keys}
        if COUNT in self.keys:
            values[COUNT] = [n or None for n in sample.sizes]
        return values

    def intervals(self, sample: Sample, confidence: float) -> dict[str, Interval]:
        return {
            key: self._estimate(sample, percent, confidence)[1]
            for key, percent in self._percentiles.items()
        } | {key: self._mean.intervals(sample, confidence)[SCALAR] for key in self._mean_keys}

    def compare_within(self, strata: Pairs, confidence: float) -> dict[str, Contrast]:
        mean = self._mean
        return {key: mean.compare_within(strata, confidence)[SCALAR] for key in self._mean_keys}

    def compare_pooled(self, group: Sample, base: Sample, confidence: float) -> dict[str, Contrast]:
        both = np.sort(np.concatenate([group.values[0], base.values[0]]))
        compared = {}
        for key, percent in self._percentiles.items():
            (value, own), (base_value, base_own) = (
                self._estimate(side, percent, confidence) for side in (group, base)
            )
            bounds = intervals.difference_bounds(
                value, (own.low, own.high), base_value, (base_own.low, base_own.high)
            )
            above = [(_above(group, both, percent), _above(base, both, percent))]
            method = "order statistics, permutation test"
            compared[key] = contrasts.permuted(above, value, base_value, bounds, method)
            if len(both) == compared[key].n + compared[key].baseline_n:
                # Few runs lie above a high percentile, however far apart the sides are.
                smallest = contrasts.smallest_p_of_margins(*above[0])
                compared[key] = compared[key]._replace(smallest_p=smallest)
        return compared

    def _percentile(self, ordered: Array, percent: int) -> float:
        at, hundredths = divmod((len(ordered) - 1) * percent, 100)
        low = ordered[at].item()
        if not hundredths:
            return float(low / self._scale)
        high = ordered[at + 1].item()
        if isinstance(low, float):
            low, high = Fraction(str(low)), Fraction(str(high))  # the decimals that were written
        return float((100 * low + hundredths * (high - low)) / (100 * self._scale))

    def _estimate(self, sample: Sample, percent: int, confidence: float) -> tuple[float, Interval]:
        ordered = np.sort(sample.values[0])
        above = _above(sample, ordered, percent)
        interval = intervals.percentile_interval(
            ordered / self._scale,
            percent / 100,
            len(above.sizes),
            intervals.effective_size(*above, confidence),
            confidence,
        )
        return self._percentile(ordered, percent), interval


def _above(sample: Sample, ordered: Array, percent: int) -> Units:
    """How many of each unit's observations lie above a percentile of the ordered values."""
    threshold = ordered[(len(ordered) - 1) * percent // 100]
    if threshold == ordered[-1]:  # with ties at the top, the split goes just below them
        return Units(sample.per_unit(sample.values[0] >= threshold), sample.per_unit())
    return Units(sample.per_unit(sample.values[0] > threshold), sample.per_unit())


class Given(Kind):
    """Figures that were summarised elsewhere, so that there is nothing to pool or resample."""

    name = "benchmark"

    def __init__(self, *keys: str) -> None:
        self.keys = (*keys, COUNT)

    @property
    def compared_keys(self) -> tuple[str, ...]:
        return ()

    def values(self, sample: Sample) -> Values:
        return {key: [None] * sample.cohorts for key in self.keys}

    def terms(self, sample: Sample) -> dict[str, Number]:
        return {}

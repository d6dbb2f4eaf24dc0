"""The kinds that add observations up: rates, sums and means."""

import math
from dataclasses import replace

import numpy as np

from eval_metrics.stats import intervals
from eval_metrics.stats.contrasts import Contrast, Matching
from eval_metrics.stats.contrasts.means import Match, Side
from eval_metrics.stats.estimation import IntervalEstimates, Scale, Units, estimate_means
from eval_metrics.stats.kinds.additive import Additive, mean_of_task_means
from eval_metrics.stats.kinds.kind import COUNT, SCALAR, Pairs, Values
from eval_metrics.stats.sample import Array, Number, Sample


class Rate(Additive):
    """Hits over trials. It observes (hit,) for one trial, or (hits, trials) for several."""

    name = "rate"
    is_share = True

    def values(self, sample: Sample) -> Values:
        pairs = zip(*self._totals(sample), strict=True)
        return {SCALAR: [hits / trials if trials else None for hits, trials in pairs]}

    def units(self, sample: Sample, key: str) -> Units:
        return Units.of(sample, Scale.YES_OR_NO, *sample.values)

    def informative(self, values: tuple[Array, ...]) -> Array | bool:
        return values[1] > 0 if len(values) > 1 else True

    def terms(self, sample: Sample) -> dict[str, Number]:
        hits, trials = self._totals(sample)
        return {"numerator": hits[0], "denominator": trials[0]}

    def _totals(self, sample: Sample) -> tuple[list[int], list[int]]:
        hits, *trials = sample.values
        return sample.totals(hits), sample.totals(*trials) if trials else sample.sizes


class Sum(Additive):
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

    def units(self, sample: Sample, key: str) -> Units:
        units = Units.of(sample, Scale.UNBOUNDED, sample.values[self.keys.index(key)])
        return replace(units, sizes=np.ones(len(units.totals), bool))

    def observed(self, sample: Sample) -> Array | None:
        return sample.values[0] if len(sample.values) == 1 else None

    def _contrast(self, match: Match) -> Contrast:
        contrast = match.contrast()
        return contrast._replace(method=f"per run, {contrast.method}")


class Mean(Additive):
    """The mean of a value, divided by `scale`. Durations are also compared as ratios.

    If it `may_be_share`, values that all lie within 0 to 1 get bounds within 0 to 1.
    """

    name = "mean"

    def __init__(
        self, *, scale: int = 1, duration: bool = False, may_be_share: bool = False
    ) -> None:
        self._divisor = scale
        self._duration = duration
        self._scale = Scale.UNKNOWN if may_be_share else Scale.UNBOUNDED

    def values(self, sample: Sample) -> Values:
        pairs = zip(sample.totals(sample.values[0]), sample.sizes, strict=True)
        return {SCALAR: [float(total / (n * self._divisor)) if n else None for total, n in pairs]}

    def units(self, sample: Sample, key: str) -> Units:
        return Units.of(sample, self._scale, self.observed(sample))

    def observed(self, sample: Sample) -> Array:
        return sample.values[0] if self._divisor == 1 else sample.values[0] / self._divisor

    def compare(
        self, sample: Sample, pairs: Pairs, matching: Matching
    ) -> list[dict[str, Contrast]]:
        found = super().compare(sample, pairs, matching)
        if not self._duration:
            return found
        logs = {
            at: Side(Units.of(cohort, Scale.UNBOUNDED, np.log(cohort.values[0])))
            for at, cohort in enumerate(matching.sides(sample))
            if (cohort.values[0] > 0).all()
        }
        for of_pair, (group, base) in zip(found, pairs, strict=True):
            if of_pair and group in logs and base in logs:
                of_pair[SCALAR] = _with_ratio(
                    of_pair[SCALAR], Match(logs[group], logs[base], matching)
                )
        return found

    def terms(self, sample: Sample) -> dict[str, Number]:
        total = sample.totals(sample.values[0])[0]
        return {"numerator": float(total / self._divisor), "denominator": len(sample)}


def _with_ratio(contrast: Contrast, of_logs: Match) -> Contrast:
    """With the ratio of geometric means.

    Its test is the more powerful, and stands in if the two point the same way, unless the test has
    to agree with the interval of the difference.
    """
    logs = of_logs.mean_difference()
    ratio = math.exp(logs.value)
    bounds = intervals.log_scale_bounds(ratio, logs.margin(of_logs.matching.confidence))
    contrast = contrast._replace(ratio=ratio, ratio_bounds=intervals.as_bounds(*bounds))
    must_agree = contrast.is_paired or of_logs.matching.balanced
    if must_agree or logs.value * contrast.difference < 0 or (p_value := logs.p_value()) is None:
        return contrast
    method = "t interval, t-test on log-ratios"
    return contrast._replace(p_value=p_value, smallest_p=0.0, method=method)


class MeanOfTasks(Additive):
    """The mean over tasks of each task's mean score."""

    name = "mean of task means"

    def values(self, sample: Sample) -> Values:
        return {SCALAR: list(mean_of_task_means(self.units(sample, SCALAR)))}

    def units(self, sample: Sample, key: str) -> Units:
        return Units.of(sample, Scale.SCORE, sample.values[0])

    def observed(self, sample: Sample) -> Array:
        return sample.values[0]

    def estimates(self, sample: Sample, confidence: float) -> dict[str, IntervalEstimates]:
        return {SCALAR: estimate_means(self.units(sample, SCALAR), confidence, balanced=True)}

    def compare(
        self, sample: Sample, pairs: Pairs, matching: Matching
    ) -> list[dict[str, Contrast]]:
        return super().compare(sample, pairs, matching._replace(balanced=True))

    def terms(self, sample: Sample) -> dict[str, Number]:
        return {"tasks": len(sample.by_task), "observations": len(sample)}

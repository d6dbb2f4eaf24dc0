"""The kind for before-and-after ratios over several families of task."""

import math
from decimal import Context, Decimal, localcontext
from typing import Literal, NamedTuple

import numpy as np

from eval_metrics.stats import intervals
from eval_metrics.stats.contrasts import Contrast, Matching
from eval_metrics.stats.contrasts.contrast import Student
from eval_metrics.stats.estimation import IntervalEstimates
from eval_metrics.stats.intervals import Bounds
from eval_metrics.stats.kinds.kind import SCALAR, Kind, Pairs, Values
from eval_metrics.stats.sample import Array, Number, Sample


class _Family(NamedTuple):
    """One family's durations, the ratio of their means or medians, and their positions."""

    before: Array
    after: Array
    ratio: float
    members: Array


class Speedup(Kind):
    """The geometric mean over families of mean before / mean after, or of their medians.

    It observes (duration, family, is_after). A family counts when both of its stages are positive.
    """

    name = "speedup"

    def __init__(self, statistic: Literal["mean", "median"] = "mean") -> None:
        self._of_medians = statistic == "median"

    def values(self, sample: Sample) -> Values:
        return {SCALAR: [_geometric_mean(families) for families in self._by_cohort(sample)]}

    def counted(self, sample: Sample) -> Sample:
        members = [family.members for families in self._by_cohort(sample) for family in families]
        return sample.take(np.sort(np.concatenate([np.empty(0, np.intp), *members])))

    def estimates(self, sample: Sample, confidence: float) -> dict[str, IntervalEstimates]:
        value, log_margin, log_error = np.full((3, sample.cohorts), np.nan)
        for at, families in enumerate(self._by_cohort(sample)):
            if families:
                log = self._log_speedup(families, are_sampled=sample.is_about_population[at])
                value[at], log_error[at] = _geometric_mean(families), log.standard_error
                log_margin[at] = log.margin(confidence)
        bounds = intervals.log_scale_bounds(value, log_margin)
        technique = ["t on log-ratios (approximate)"] * sample.cohorts
        return {SCALAR: IntervalEstimates(value, *bounds, value * log_error, technique)}

    def compare(
        self, sample: Sample, pairs: Pairs, matching: Matching
    ) -> list[dict[str, Contrast]]:
        cohorts = self.counted(sample).split()
        return [self._contrast(cohorts[a], cohorts[b], matching.confidence) for a, b in pairs]

    def terms(self, sample: Sample) -> dict[str, Number]:
        families = self._by_cohort(sample)[0]
        return {"families": len(families), "observations": len(self.counted(sample))}

    def _contrast(self, group: Sample, base: Sample, confidence: float) -> dict[str, Contrast]:
        values: list[float] = []
        logs: list[Student] = []
        own: list[Bounds] = []
        for side in (group, base):
            families = self._by_cohort(side)[0]
            if (value := _geometric_mean(families)) is None:
                return {}
            log = self._log_speedup(families, are_sampled=side.is_about_population[0])
            values.append(value)
            logs.append(log)
            own.append(
                intervals.as_bounds(*intervals.log_scale_bounds(value, log.margin(confidence)))
            )
        bounds = intervals.difference_bounds(values[0], own[0], values[1], own[1])
        p_value = None
        if all(log.is_bounded for log in logs):
            variances = np.array([log.standard_error**2 for log in logs])
            degrees = intervals.welch_degrees(variances, np.array([log.degrees for log in logs]))
            error = math.sqrt(variances.sum())
            p_value = Student(logs[0].value - logs[1].value, error, degrees).p_value()
        contrast = Contrast(values[0], values[1], bounds, p_value, 0, 0, "t-test on log-ratios")
        return {SCALAR: contrast._replace(is_pooled=True).over(group, base)}

    def _by_cohort(self, sample: Sample) -> list[list[_Family]]:
        return [self._families(sample, at) for at in sample.by_cohort(np.arange(len(sample)))]

    def _families(self, sample: Sample, chosen: Array) -> list[_Family]:
        if len(chosen) < 2:
            return []
        duration, family, is_after = sample.values
        order = chosen[np.lexsort((duration[chosen], family[chosen]))]
        families = []
        for at in np.split(order, np.flatnonzero(np.diff(family[order])) + 1):
            before, after = duration[at][~is_after[at]], duration[at][is_after[at]]
            if before.any() and after.any() and (ratio := self._ratio(before, after)):
                families.append(_Family(before, after, ratio, at))
        return sorted(families, key=lambda each: (each.ratio, each.before.tolist()))

    def _ratio(self, before: Array, after: Array) -> float:
        """0 if either stage has nothing to divide."""
        if self._of_medians:
            return float(np.median(before) / divisor) if (divisor := np.median(after)) else 0.0
        return float(sum(before.tolist()) * len(after) / (sum(after.tolist()) * len(before)))

    def _log_speedup(self, families: list[_Family], *, are_sampled: bool) -> Student:
        """Its error is from the spread of families if they are sampled or a stage has one run."""
        logs = np.log([family.ratio for family in families])
        stages = [stage for family in families for stage in (family.before, family.after)]
        counts = np.array([len(stage) for stage in stages])
        if counts.min() > 1 and not (are_sampled and len(logs) > 1):
            variances = np.array([self._relative_variance(stage) for stage in stages]) / counts
            error = math.sqrt(variances.sum()) / len(logs)
            return Student(
                float(logs.mean()), error, intervals.welch_degrees(variances, counts - 1)
            )
        error = float(logs.std(ddof=1)) / math.sqrt(len(logs)) if len(logs) > 1 else math.nan
        return Student(float(logs.mean()), error, len(logs) - 1)

    def _relative_variance(self, stage: Array) -> float:
        """One run's share in the variance of the logarithm of a stage's mean or median."""
        if self._of_medians:  # a median varies π/2 times as much as a mean, if the logs are normal
            return float(math.pi / 2 * np.log(np.maximum(stage, stage[stage > 0][0])).var(ddof=1))
        return float((stage / stage.mean()).var(ddof=1))


def _geometric_mean(families: list[_Family]) -> float | None:
    if not families:
        return None
    # With spare digits, so that speedups of 2 and 4.5 give 3.0 and not 3.0000000000000004.
    with localcontext(Context(prec=40)):
        logs = sum((Decimal(family.ratio).ln() for family in families), Decimal(0))
        return float((logs / len(families)).exp())

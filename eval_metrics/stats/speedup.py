"""The kind for before-and-after ratios over several families of task."""

import math
from decimal import Context, Decimal, localcontext
from typing import NamedTuple

import numpy as np

from eval_metrics.stats import intervals
from eval_metrics.stats.contrasts import Contrast, Estimate
from eval_metrics.stats.intervals import Interval
from eval_metrics.stats.kinds import SCALAR, Kind, Values
from eval_metrics.stats.sample import Array, Number, Sample


class _Family(NamedTuple):
    before: Array
    after: Array

    @property
    def ratio(self) -> float:
        before, after = sum(self.before.tolist()), sum(self.after.tolist())
        return float(before * len(self.after) / (after * len(self.before)))


class Speedup(Kind):
    """The geometric mean over families of mean before / mean after.

    It observes (duration, family, is_after). A family counts when both of its means are positive.
    """

    name = "speedup"

    def values(self, sample: Sample) -> Values:
        cohorts = zip(*map(sample.by_cohort, sample.values), strict=True)
        return {SCALAR: [_geometric_mean(_families(*values)) for values in cohorts]}

    def intervals(self, sample: Sample, confidence: float) -> dict[str, Interval]:
        families = _families(*sample.values)
        if (value := _geometric_mean(families)) is None:
            return {}
        margin = _log_speedup(families).margin(confidence)
        low, high = (None, None) if margin is None else intervals.times_or_over(value, margin)
        return {SCALAR: Interval(low, high, _runs(families), "t on log-ratios (approximate)")}

    def compare_pooled(self, group: Sample, base: Sample, confidence: float) -> dict[str, Contrast]:
        sides = [_families(*side.values) for side in (group, base)]
        value, base_value = map(_geometric_mean, sides)
        if value is None or base_value is None:
            return {}
        own, base_own = (self.intervals(side, confidence)[SCALAR] for side in (group, base))
        bounds = intervals.difference_bounds(
            value, (own.low, own.high), base_value, (base_own.low, base_own.high)
        )
        logs = [_log_speedup(families) for families in sides]
        p_value = None
        if all(log.is_bounded for log in logs):
            variances = np.array([log.standard_error**2 for log in logs])
            degrees = intervals.welch_degrees(variances, np.array([log.degrees for log in logs]))
            error = math.sqrt(variances.sum())
            p_value = Estimate(logs[0].value - logs[1].value, error, degrees).p_value()
        method = "t-test on log-ratios"
        return {SCALAR: Contrast(value, base_value, bounds, p_value, own.n, base_own.n, method)}

    def terms(self, sample: Sample) -> dict[str, Number]:
        families = _families(*sample.values)
        return {"families": len(families), "observations": _runs(families)}


def _families(duration: Array, family: Array, is_after: Array) -> list[_Family]:
    if len(duration) < 2:
        return []
    order = np.lexsort((duration, family))
    members = np.split(order, np.flatnonzero(np.diff(family[order])) + 1)
    stages = [(duration[at][~is_after[at]], duration[at][is_after[at]]) for at in members]
    families = [_Family(before, after) for before, after in stages if before.any() and after.any()]
    return sorted(families, key=lambda each: (each.ratio, each.before.tolist()))


def _runs(families: list[_Family]) -> int:
    return sum(len(family.before) + len(family.after) for family in families)


def _geometric_mean(families: list[_Family]) -> float | None:
    if not families:
        return None
    # With spare digits, so that speedups of 2 and 4.5 give 3.0 and not 3.0000000000000004.
    with localcontext(Context(prec=40)):
        logs = sum((Decimal(family.ratio).ln() for family in families), Decimal(0))
        return float((logs / len(families)).exp())


def _log_speedup(families: list[_Family]) -> Estimate:
    """Its error comes from the spread within stages where each has two runs, else of families."""
    logs = np.log([family.ratio for family in families])
    cells = [cell for family in families for cell in (family.before, family.after)]
    counts = np.array([len(cell) for cell in cells])
    if counts.min() > 1:
        variances = np.array([(cell / cell.mean()).var(ddof=1) for cell in cells]) / counts
        error = math.sqrt(variances.sum()) / len(logs)
        return Estimate(float(logs.mean()), error, intervals.welch_degrees(variances, counts - 1))
    error = float(logs.std(ddof=1)) / math.sqrt(len(logs)) if len(logs) > 1 else math.nan
    return Estimate(float(logs.mean()), error, len(logs) - 1)

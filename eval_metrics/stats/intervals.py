"""Confidence intervals that hold for small samples. `docs/statistics.md` gives their coverage.

A *ratio of totals* is given as two arrays with an entry for each unit: `totals` and `sizes`.
"""

import math
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from eval_metrics.errors import InputError
from eval_metrics.stats.sample import Array

Bounds = tuple[float | None, float | None]

DEFAULT_CONFIDENCE = 0.95
# A spread below this share of the values is rounding.
ROUNDING = 1e-12


@dataclass(frozen=True)
class Interval:
    """A confidence interval. A bound is None where the data supports none.

    `n` counts units, not observations. `tasks` is None for items that are not runs of tasks.
    `tasks_sampled` says that it is about tasks like these, and not about just these.
    """

    low: float | None
    high: float | None
    n: int
    method: str
    tasks: int | None = None
    se: float | None = None
    tasks_sampled: bool = False

    def to_dict(self) -> dict[str, Any]:
        keys = {"low": self.low, "high": self.high, "n": self.n, "method": self.method}
        return keys if self.tasks is None else keys | {"tasks": self.tasks, "se": self.se}


NO_INTERVAL = Interval(None, None, 0, "none", tasks=0)


def check_confidence(confidence: float) -> None:
    if not 0.5 <= confidence <= 0.9999:
        raise InputError(f"The confidence level is {confidence}. Give 0.5 to 0.9999, such as 0.95.")


@cache
def normal_quantile(confidence: float) -> float:
    from statistics import NormalDist

    return NormalDist().inv_cdf((1 + confidence) / 2)


def t_quantile(confidence: float, degrees: float) -> float:
    from scipy.special import stdtrit

    return float(stdtrit(degrees, (1 + confidence) / 2))


def wilson(share: float, n: float, confidence: float) -> tuple[float, float]:
    spread = normal_quantile(confidence) ** 2 / n
    centre = (share + spread / 2) / (1 + spread)
    margin = math.sqrt(spread * share * (1 - share) + spread**2 / 4) / (1 + spread)
    return (
        0.0 if share == 0 else max(0.0, centre - margin),
        1.0 if share == 1 else min(1.0, centre + margin),
    )


def kish_size(sizes: Array) -> float:
    """The number of units of equal size that are worth as much as these."""
    return float(sizes.sum() ** 2 / np.square(sizes).sum())


def effective_size(totals: Array, sizes: Array, confidence: float) -> float:
    """The number of independent rows that would say as much about a share as these units do.

    It lies between Kish's size and the number of rows.
    A few units can agree by luck, so their spread is pooled with that of one imagined unit whose
    rows are all alike; and since the spread is an estimate, the size shrinks by (z/t)².
    """
    rows, fewest = float(sizes.sum()), kish_size(sizes)
    share = float(totals.sum()) / rows
    if share in (0, 1) or fewest == rows or fewest < 2:
        return fewest
    # A large unit pulls the share towards its own, which hides part of its residual.
    residuals = (totals - share * sizes) / np.sqrt(1 - sizes / rows)
    spread = float(np.square(residuals).sum()) / (share * (1 - share)) + float(
        np.square(sizes).mean()
    )
    shrinkage = (normal_quantile(confidence) / t_quantile(confidence, fewest - 1)) ** 2
    return min(max(shrinkage * rows**2 / spread, fewest), rows)


def share_interval(totals: Array, sizes: Array, confidence: float) -> Interval:
    share, n = float(totals.sum() / sizes.sum()), effective_size(totals, sizes, confidence)
    method = "wilson" if sizes.max() == 1 else "wilson, clustered by run"
    return Interval(*wilson(share, n, confidence), len(sizes), method)


def unit_values(totals: Array, sizes: Array) -> Array:
    """A value for each unit, whose mean and its standard error are those of the ratio of totals."""
    if sizes.max() == 1:
        return totals
    ratio = totals.sum() / sizes.sum()
    values: Array = ratio + (totals - ratio * sizes) / sizes.mean()
    return values


def mean_interval(values: Array, confidence: float, *, positive: bool = False) -> Interval:
    """Student's interval; for a positive quantity, on the log scale, which allows for its skew."""
    n, mean = len(values), float(values.mean())
    log_scale = positive and mean > 0
    method = "t on the log scale (approximate)" if log_scale else "t"
    if n < 2:
        return Interval(None, None, n, method)
    margin = t_quantile(confidence, n - 1) * float(values.std(ddof=1)) / math.sqrt(n)
    bounds = times_or_over(mean, margin / mean) if log_scale else (mean - margin, mean + margin)
    return Interval(*bounds, n, method)


def times_or_over(value: float, log_margin: float) -> Bounds:
    if log_margin > 100:
        return None, None
    return value * math.exp(-log_margin), value * math.exp(log_margin)


def percentile_interval(
    ordered: Array, quantile: float, units: int, effective: float, confidence: float
) -> Interval:
    """Order statistics, at the ranks for `effective` independent rows.

    A bound exists only if the units alone support one, since a kind of unit that was never drawn
    leaves no trace in the rows.
    """
    n, rows = max(1, math.floor(effective + 1e-9)), len(ordered)
    fewest = min(n, units)
    low = high = None
    if _rank_below(fewest, quantile, confidence):
        low = float(ordered[(_rank_below(n, quantile, confidence) - 1) * rows // n])
    if _rank_below(fewest, 1 - quantile, confidence):
        high = float(ordered[-1 - (_rank_below(n, 1 - quantile, confidence) - 1) * rows // n])
    method = "order statistics" if rows == units else "order statistics, clustered by run"
    return Interval(low, high, units, method)


@cache
def _rank_below(n: int, quantile: float, confidence: float) -> int:
    """The highest rank, from 1, that lies below the quantile with enough confidence; else 0."""
    from bisect import bisect_right

    from scipy.special import bdtr

    return bisect_right(range(n), (1 - confidence) / 2, key=lambda k: float(bdtr(k, n, quantile)))


def difference_bounds(value: float, of_value: Bounds, base: float, of_base: Bounds) -> Bounds:
    """Bounds on value − base from the bounds of each: Newcombe's square-and-add."""
    (value_low, value_high), (base_low, base_high) = of_value, of_base
    low = high = None
    if value_low is not None and base_high is not None:
        low = value - base - math.hypot(value - value_low, base_high - base)
    if value_high is not None and base_low is not None:
        high = value - base + math.hypot(value_high - value, base - base_low)
    return low, high


def welch_degrees(variances: Array, degrees: Array) -> float:
    """Satterthwaite's degrees of freedom for a sum of estimated variances."""
    total = variances.sum()
    return float(1 / np.sum((variances / total) ** 2 / degrees) if total else degrees.sum())

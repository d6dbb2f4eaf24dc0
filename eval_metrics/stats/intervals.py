"""What an interval is, and the textbook formulas that the kinds build theirs from."""

import math
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from eval_metrics.errors import InputError, counted
from eval_metrics.stats.sums import Array

Bounds = tuple[float | None, float | None]

DEFAULT_CONFIDENCE = 0.95
# A spread below this share of the values is rounding.
ROUNDING = 1e-12
# Fewer units than this may all have one value by chance, which bounds nothing.
CONSTANT_FROM_UNITS = 20
# With a last term this small, a series gives Student's quantile to nine digits. That spares the
# loading of SciPy, which is two fifths of a small job.
_SERIES_LAST_TERM = 5e-9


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
def scope(tasks: int, runs: int, tasks_sampled: bool) -> str:
    """What an interval is about, in plain words."""
    of_runs = counted(runs, "run")
    if tasks == 1:
        return f"about just this task (1 task, {of_runs})"
    if tasks_sampled:
        return f"about tasks like these ({counted(tasks, 'task')} taken as sampled, {of_runs})"
    return f"about just these tasks ({counted(tasks, 'task')} taken as fixed, {of_runs})"


@cache
def normal_quantile(confidence: float) -> float:
    from statistics import NormalDist

    return NormalDist().inv_cdf((1 + confidence) / 2)


def t_quantiles(confidence: float, degrees: ArrayLike) -> Array:
    """Student's two-sided critical values; NaN where there are no degrees of freedom."""
    v, z = np.where(np.greater(degrees, 0), degrees, np.nan), normal_quantile(confidence)
    terms = _fisher_expansion(z)
    if (terms[-1] > _SERIES_LAST_TERM * z * v ** (len(terms) - 1)).any():
        from scipy.special import stdtrit

        distinct, index = np.unique(v, return_inverse=True)
        return np.asarray(stdtrit(distinct, (1 + confidence) / 2)[index])
    return np.asarray(np.polyval(terms[::-1], 1 / v))


def _fisher_expansion(z: float) -> list[float]:
    """The factors of the powers of 1 / degrees, from the normal quantile."""
    return [
        z,
        (z**3 + z) / 4,
        (5 * z**5 + 16 * z**3 + 3 * z) / 96,
        (3 * z**7 + 19 * z**5 + 17 * z**3 - 15 * z) / 384,
        (79 * z**9 + 776 * z**7 + 1482 * z**5 - 1920 * z**3 - 945 * z) / 92160,
        (27 * z**11 + 339 * z**9 + 930 * z**7 - 1782 * z**5 - 765 * z**3 + 17955 * z) / 368640,
    ]


@cache
def t_quantile(confidence: float, degrees: float) -> float:
    return float(t_quantiles(confidence, degrees))


def wilson(share: ArrayLike, n: ArrayLike, confidence: float) -> tuple[Array, Array]:
    p, spread = np.asarray(share), normal_quantile(confidence) ** 2 / np.asarray(n)
    centre = (p + spread / 2) / (1 + spread)
    margin = np.sqrt(spread * p * (1 - p) + spread**2 / 4) / (1 + spread)
    return np.clip(centre - margin, 0, p), np.clip(centre + margin, p, 1)


def mean_interval(values: Array, confidence: float) -> Interval:
    """Student's interval for the mean of independent values."""
    n, mean = len(values), float(values.mean())
    if n < 2:
        return Interval(None, None, n, "t")
    margin = t_quantile(confidence, n - 1) * float(values.std(ddof=1)) / math.sqrt(n)
    return Interval(mean - margin, mean + margin, n, "t")


def log_scale_bounds(value: ArrayLike, log_margin: ArrayLike) -> tuple[Array, Array]:
    """The value divided and multiplied by exp(margin); NaN where that says nothing."""
    factor = np.exp(np.where(np.greater(log_margin, 100), np.nan, log_margin))
    return np.divide(value, factor), np.multiply(value, factor)


def as_bounds(low: Any, high: Any) -> Bounds:
    return finite(low), finite(high)


def finite(number: Any) -> float | None:
    return float(number) if math.isfinite(number) else None


@cache
def rank_below(n: int, quantile: float, confidence: float) -> int:
    """The highest rank, from 1, that lies below the quantile with enough confidence; else 0."""
    if not 0 < quantile < 1:
        return n if quantile else 0
    # The binomial distribution, over all the counts that have any chance.
    reach = 20 + 5 * math.isqrt(n)
    first, last = max(0, int(n * quantile) - reach), min(n, int(n * quantile) + reach)
    counts = np.arange(first, last)
    chances = chances_from_steps((n - counts) / (counts + 1) * quantile / (1 - quantile))
    return first + int(np.sum(np.cumsum(chances) <= (1 - confidence) / 2 + ROUNDING))


def chances_from_steps(steps: Array) -> Array:
    """A distribution of counts, from the ratio of each count's chance to that of the last."""
    logs = np.concatenate([[0], np.cumsum(np.log(steps))])
    weights: Array = np.exp(logs - logs.max())
    return weights / float(weights.sum())


def difference_bounds(
    value: float, of_value: Bounds, base: float, of_base: Bounds, correlation: float = 0
) -> Bounds:
    """Bounds on value − base from the bounds of each: Newcombe's square-and-add."""

    def combined(first: float, second: float) -> float:
        return math.sqrt(max(0, first**2 + second**2 - 2 * correlation * first * second))

    (value_low, value_high), (base_low, base_high) = of_value, of_base
    low = high = None
    if value_low is not None and base_high is not None:
        low = value - base - combined(value - value_low, base_high - base)
    if value_high is not None and base_low is not None:
        high = value - base + combined(value_high - value, base - base_low)
    return low, high


def welch_degrees(variances: Array, degrees: Array) -> float:
    """Satterthwaite's degrees of freedom for a sum of estimated variances."""
    whole = math.fsum(variances.flat)
    return 1 / math.fsum(((variances / whole) ** 2 / degrees).flat) if whole else int(degrees.sum())

"""A group against a baseline, compared within strata and then combined."""

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from eval_metrics.stats import intervals
from eval_metrics.stats.intervals import Bounds
from eval_metrics.stats.permutation import permutation_p, smallest_p
from eval_metrics.stats.sample import Array


class Units(NamedTuple):
    """One side of one stratum: each unit's total, and its number of observations."""

    totals: Array
    sizes: Array


Strata = Sequence[tuple[Units, Units]]


class Contrast(NamedTuple):
    value: float
    baseline_value: float
    bounds: Bounds
    p_value: float | None
    n: int
    baseline_n: int
    method: str
    smallest_p: float = 0.0
    ratio: float | None = None
    ratio_bounds: Bounds = (None, None)


class Estimate(NamedTuple):
    """An estimate whose error, over `standard_error`, has Student's distribution."""

    value: float
    standard_error: float
    degrees: float
    # The size of the numbers that it was made from, which sets the size of their rounding.
    magnitude: float = 1.0

    @property
    def is_bounded(self) -> bool:
        """A few units that happen to agree are no proof that there is no spread."""
        return self.degrees >= 1 and self.standard_error > intervals.ROUNDING * self.magnitude

    def margin(self, confidence: float) -> float | None:
        if not self.is_bounded:
            return None
        return intervals.t_quantile(confidence, self.degrees) * self.standard_error

    def p_value(self) -> float | None:
        from scipy.special import stdtr

        if not self.is_bounded:
            return None
        return 2 * float(stdtr(self.degrees, -abs(self.value) / self.standard_error))


def compare_shares(strata: Strata, confidence: float) -> Contrast:
    weights = _weights(strata)
    sides = []
    for side in zip(*strata, strict=True):
        share = min(1.0, _weighted_ratio(side, weights))
        n = 1 / float(np.sum(weights**2 / _effective_sizes(side, confidence)))
        sides.append((share, intervals.wilson(share, n, confidence)))
    bounds = intervals.difference_bounds(*sides[0], *sides[1])
    return permuted(strata, sides[0][0], sides[1][0], bounds, "newcombe, permutation test")


def _effective_sizes(side: Sequence[Units], confidence: float) -> Array:
    """A small stratum cannot show that its rows vary independently; all together, they may."""
    totals, sizes = map(np.concatenate, zip(*side, strict=True))
    gain = intervals.effective_size(totals, sizes, confidence) / intervals.kish_size(sizes)
    own = [intervals.effective_size(units.totals, units.sizes, confidence) for units in side]
    borrowed = [min(gain * intervals.kish_size(units.sizes), units.sizes.sum()) for units in side]
    return np.maximum(own, borrowed)


def compare_means(strata: Strata, confidence: float) -> Contrast:
    weights = _weights(strata)
    value, base = (_weighted_ratio(side, weights) for side in zip(*strata, strict=True))
    margin = mean_difference(strata).margin(confidence)
    bounds = (None, None) if margin is None else (value - base - margin, value - base + margin)
    return permuted(strata, value, base, bounds, "t interval, permutation test")


def permuted(strata: Strata, value: float, base: float, bounds: Bounds, method: str) -> Contrast:
    """A contrast whose p-value comes from dealing each stratum's units anew."""
    scored = [
        (intervals.unit_values(*map(np.concatenate, zip(*pair, strict=True))), len(pair[0].sizes))
        for pair in strata
    ]
    shapes = [(len(scores), k) for scores, k in scored]
    n, both = sum(k for _, k in shapes), sum(size for size, _ in shapes)
    p_value = permutation_p(scored)
    return Contrast(value, base, bounds, p_value, n, both - n, method, smallest_p(shapes))


def smallest_p_of_margins(group: Units, base: Units) -> float:
    """The lowest p for single yes-or-no outcomes, when the number of yeses is given."""
    outcomes = np.sort(np.concatenate([group.totals, base.totals]))
    return min(permutation_p([(each, len(group.sizes))]) for each in (outcomes, outcomes[::-1]))


def mean_difference(strata: Strata) -> Estimate:
    """Welch's estimate where every cell has two units; else a regression on strata and side.

    The regression's HC2 standard error is the paired t-test's when every cell has one unit.
    """
    weights = _weights(strata)
    cells = [[intervals.unit_values(*units) for units in pair] for pair in strata]
    counts = np.array([[len(cell) for cell in pair] for pair in cells])
    difference = float(weights @ [group.mean() - base.mean() for group, base in cells])
    magnitude = max(float(np.abs(cell).max()) for pair in cells for cell in pair)
    fewest, most = sorted(counts.sum(0).tolist())
    if counts.min() > 1:
        spreads = np.array([[cell.var(ddof=1) for cell in pair] for pair in cells])
        variances = weights[:, None] ** 2 * spreads / counts
        degrees = intervals.welch_degrees(variances, counts - 1)
        if most >= 2 * fewest:  # the smaller side may look steady by luck, which Welch rewards
            degrees = min(degrees, fewest - len(cells))
        return Estimate(difference, math.sqrt(variances.sum()), degrees, magnitude)
    if fewest < 2:
        return Estimate(difference, math.nan, 0)
    information, variance = float(np.sum(counts.prod(1) / counts.sum(1))), 0.0
    for group, base in cells:
        values = np.concatenate([group, base])
        side = (np.arange(len(values)) < len(group)) - len(group) / len(values)
        residuals = values - values.mean() - difference * side
        leverage = 1 / len(values) + side**2 / information
        variance += float(np.sum((side * residuals) ** 2 / (1 - leverage)))
    return Estimate(difference, math.sqrt(variance) / information, fewest - 1, magnitude)


def _weights(strata: Strata) -> Array:
    """Mantel and Haenszel's: a stratum counts for as much as it can say about a difference."""
    weights = np.array([1 / (1 / len(a.sizes) + 1 / len(b.sizes)) for a, b in strata])
    normalised: Array = weights / weights.sum()
    return normalised


def _weighted_ratio(side: Sequence[Units], weights: Array) -> float:
    """In exact arithmetic, so that even weights give the pooled value to the last digit."""
    exact = [Fraction(weight) for weight in weights.tolist()]
    ratios = [Fraction(math.fsum(totals.tolist())) / int(sizes.sum()) for totals, sizes in side]
    return float(sum(w * ratio for w, ratio in zip(exact, ratios, strict=True)) / sum(exact))

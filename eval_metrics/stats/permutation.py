"""The permutation test within strata, and Holm's adjustment."""

import math
from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import combinations

import numpy as np

from eval_metrics.stats.intervals import chances_from_steps
from eval_metrics.stats.sums import Array, Groups, extremes, sums, total

MAX_ENUMERATED = 20_000
RESAMPLES = 4_999
# The normal curve stands in for resampling when the smaller sides have this many units, and no few
# of them dominate: the spread must come from as many as about 50 that are dealt evenly.
_NORMAL_FROM_UNITS = 50
_NORMAL_FROM_EVENNESS = 12
# In resampling, so many of the most outlying units are dealt one by one.
_MAX_DEALT = 200
# Smaller chances are dropped, since their products would be slow subnormal numbers.
_NEGLIGIBLE = 1e-150


class Deal:
    """Units with their scores, and how they were dealt to a group and a baseline in each stratum.

    Strata are numbered from 0 with no gap.
    """

    def __init__(self, scores: Array, stratum: Array, in_group: Array) -> None:
        self._scores, self._stratum, self._in_group = scores, stratum, in_group
        self._n = np.bincount(stratum)
        self._k = self._sums(in_group).astype(np.int64)

    def smallest_p(self) -> float:
        """The lowest p that any scores would give."""
        mirrored = (self._n == 2 * self._k).all()
        return (2 if mirrored else 1) / self._arrangements()

    def p_value(self) -> float:
        """How often dealing each stratum anew puts the group's total as far from its mean."""
        lowest, highest = extremes(self._stratum, self._scores, len(self._n))
        if not (varied := lowest < highest).any():
            return 1.0
        if not varied.all():
            kept = varied[self._stratum]
            stratum = Groups(self._stratum[kept]).index
            return Deal(self._scores[kept], stratum, self._in_group[kept]).p_value()
        is_high = self._scores == highest[self._stratum]
        if (
            np.ptp(highest - lowest) == 0
            and (is_high | (self._scores == lowest[self._stratum])).all()
        ):
            return self._exact_for_two_values(is_high)

        n, k = self._n, self._k
        centred = self._scores - (self._sums(self._scores) / n)[self._stratum]
        centred /= np.abs(centred).max()
        observed = abs(total(centred[self._in_group])) - 1e-11 * total(np.abs(centred))
        if self._arrangements() <= MAX_ENUMERATED:
            return float(np.mean(np.abs(self._every_total(centred)) >= observed))
        chance = k * (n - k) / (n * (n - 1))
        variance = total(chance * self._sums(centred**2))
        evenness = variance**2 / total(chance * self._sums(np.square(centred**2)))
        if np.minimum(k, n - k).sum() >= _NORMAL_FROM_UNITS and evenness >= _NORMAL_FROM_EVENNESS:
            return min(1.0, math.erfc(observed / math.sqrt(2 * variance)))
        return (1 + int(np.sum(np.abs(self._drawn_totals(centred)) >= observed))) / (1 + RESAMPLES)

    def _sums(self, values: Array) -> Array:
        return sums(self._stratum, values, len(self._n))

    def _arrangements(self) -> float:
        """How many ways there are to deal the units; capped, where all that matters is 'many'."""
        shapes = zip(self._n[:50].tolist(), self._k[:50].tolist(), strict=True)
        logs = (math.lgamma(n + 1) - math.lgamma(k + 1) - math.lgamma(n - k + 1) for n, k in shapes)
        return round(math.exp(min(sum(logs), 30)))

    def _every_total(self, centred: Array) -> Array:
        totals = np.zeros(1)
        for at, (n, k) in enumerate(zip(self._n.tolist(), self._k.tolist(), strict=True)):
            # The smaller side is dealt. Centred scores sum to 0, so the other is its negative.
            dealt = centred[self._stratum == at][_subsets(n, min(k, n - k))].sum(1)
            totals = np.add.outer(totals, dealt if 2 * k <= n else -dealt).ravel()
        return totals

    def _drawn_totals(self, centred: Array) -> Array:
        """The most outlying units are dealt one by one, and the sum of the rest is then normal."""
        chosen = np.lexsort((self._stratum, centred, -np.abs(centred)))[:_MAX_DEALT]
        is_rest = np.ones(len(centred), bool)
        is_rest[chosen] = False
        rest = self._sums(is_rest)
        means = self._sums(centred * is_rest) / np.maximum(rest, 1)
        squares = self._sums((centred - means[self._stratum]) ** 2 * is_rest)
        spreads = squares / np.maximum(rest * (rest - 1), 1)

        uniform, normal = _draws()
        totals, left = np.zeros(RESAMPLES), self._n.copy()
        places: dict[int, Array] = {}
        for draws, unit in zip(uniform, chosen.tolist(), strict=False):
            at = int(self._stratum[unit])
            free = places.setdefault(at, np.full(RESAMPLES, float(self._k[at])))
            taken = draws * left[at] < free
            free -= taken
            left[at] -= 1
            totals += taken * centred[unit]
        variance = np.full(
            RESAMPLES, total((spreads * self._k * (rest - self._k))[left == self._n])
        )
        for at, free in places.items():
            totals += free * means[at]
            variance += spreads[at] * free * (rest[at] - free)
        drawn: Array = totals + normal * np.sqrt(variance)
        return drawn

    def _exact_for_two_values(self, is_high: Array) -> float:
        """The group's high scores are a sum of hypergeometric counts, one for each stratum."""
        highs = self._sums(is_high).astype(np.int64)
        shapes = Groups(Groups(self._n, self._k).index, highs)
        whole = _Counts(np.ones(1), 0)
        for at, copies in zip(shapes.member.tolist(), shapes.sizes.tolist(), strict=True):
            whole += _hypergeometric(int(self._n[at]), int(self._k[at]), int(highs[at])) * copies
        expected = total(self._k * highs / self._n)
        distances = np.abs(whole.lowest + np.arange(len(whole.chances)) - expected)
        extreme = distances >= abs(int(np.sum(is_high & self._in_group)) - expected) - 1e-7
        return 1.0 if extreme.all() else min(1.0, float(whole.chances[extreme].sum()))


class _Counts:
    """The distribution of a count: the chance of each value from the lowest on."""

    def __init__(self, chances: Array, lowest: int) -> None:
        possible = np.flatnonzero(chances > _NEGLIGIBLE)
        self.chances = chances[possible[0] : possible[-1] + 1]
        self.lowest = lowest + int(possible[0])

    def __add__(self, other: "_Counts") -> "_Counts":
        return _Counts(np.convolve(self.chances, other.chances), self.lowest + other.lowest)

    def __mul__(self, copies: int) -> "_Counts":
        """The sum of so many independent counts."""
        if copies == 1:
            return self
        doubled = (self + self) * (copies // 2)
        return doubled + self if copies % 2 else doubled


def _hypergeometric(n: int, k: int, highs: int) -> _Counts:
    lowest = max(0, k - (n - highs))
    counts = np.arange(lowest, min(k, highs), dtype=float)
    steps = (highs - counts) * (k - counts) / (counts + 1) / (n - highs - k + counts + 1)
    return _Counts(chances_from_steps(steps), lowest)


@lru_cache(maxsize=64)
def _subsets(n: int, k: int) -> Array:
    return np.array(list(combinations(range(n), k)))


@cache
def _draws() -> tuple[Array, Array]:
    # RandomState's stream is frozen across NumPy releases, so a stored report still verifies.
    random = np.random.RandomState(0)
    return random.random_sample((_MAX_DEALT, RESAMPLES)), random.standard_normal(RESAMPLES)


def holm(p_values: Sequence[float | None]) -> list[float | None]:
    tested = sorted((p, at) for at, p in enumerate(p_values) if p is not None)
    adjusted: list[float | None] = [None] * len(p_values)
    floor = 0.0
    for rank, (p, at) in enumerate(tested):
        adjusted[at] = floor = min(1.0, max(floor, p * (len(tested) - rank)))
    return adjusted

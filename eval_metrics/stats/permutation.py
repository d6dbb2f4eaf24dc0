"""The permutation test within strata, and Holm's adjustment."""

import math
from collections.abc import Sequence
from functools import lru_cache
from itertools import combinations

import numpy as np

from eval_metrics.stats.sample import Array

MAX_ENUMERATED = 20_000
RESAMPLES = 4_999
# With this many units on the smaller side, the normal curve stands in for resampling.
NORMAL_FROM_UNITS = 50

# The scores of a stratum's units, and how many of them, from the first, are the group's.
Stratum = tuple[Array, int]


def permutation_p(strata: Sequence[Stratum]) -> float:
    """How often dealing each stratum's units anew puts the group's total as far from its mean."""
    varied = [(scores, k) for scores, k in strata if scores.min() < scores.max()]
    if not varied:
        return 1.0
    if all(((scores == 0) | (scores == 1)).all() for scores, _ in varied):
        return _exact_for_binary(varied)
    centred = [(scores - scores.mean(), k) for scores, k in varied]
    rounding = 1e-11 * sum(float(np.abs(scores).sum()) for scores, _ in centred)
    observed = abs(sum(float(scores[:k].sum()) for scores, k in centred)) - rounding
    shapes = [(len(scores), k) for scores, k in centred]
    if _arrangements(shapes) <= MAX_ENUMERATED:
        totals = np.zeros(1)
        for scores, k in centred:
            totals = np.add.outer(totals, _every_total(scores, k)).ravel()
        return float(np.mean(np.abs(totals) >= observed))
    if sum(min(k, n - k) for n, k in shapes) >= NORMAL_FROM_UNITS:
        variance = sum(k * (len(s) - k) / (len(s) - 1) * float(s.var()) for s, k in centred)
        return min(1.0, math.erfc(observed / math.sqrt(2 * variance)))
    totals = np.zeros(RESAMPLES)
    for seed, (scores, k) in enumerate(centred):
        totals += scores[_draws(len(scores), min(k, len(scores) - k), seed)].sum(0) * _side(
            scores, k
        )
    return (1 + int(np.sum(np.abs(totals) >= observed))) / (1 + RESAMPLES)


def smallest_p(shapes: Sequence[tuple[int, int]]) -> float:
    """The lowest p that any outcome gives, for strata of n units of which k are the group's."""
    mirrored = all(n == 2 * k for n, k in shapes)
    return (2 if mirrored else 1) / _arrangements(shapes)


def holm(p_values: Sequence[float | None]) -> list[float | None]:
    tested = sorted((p, at) for at, p in enumerate(p_values) if p is not None)
    adjusted: list[float | None] = [None] * len(p_values)
    floor = 0.0
    for rank, (p, at) in enumerate(tested):
        adjusted[at] = floor = min(1.0, max(floor, p * (len(tested) - rank)))
    return adjusted


def _arrangements(shapes: Sequence[tuple[int, int]]) -> float:
    """How many ways there are to deal the units; capped, where all that matters is 'many'."""
    logs = (math.lgamma(n + 1) - math.lgamma(k + 1) - math.lgamma(n - k + 1) for n, k in shapes)
    return round(math.exp(min(sum(logs), 30)))


def _side(scores: Array, k: int) -> int:
    """The smaller side is the one dealt. Centred scores sum to 0, so the other is its negative."""
    return 1 if 2 * k <= len(scores) else -1


def _every_total(scores: Array, k: int) -> Array:
    totals: Array = scores[_subsets(len(scores), min(k, len(scores) - k))].sum(1)
    return totals * _side(scores, k)


@lru_cache(maxsize=64)
def _subsets(n: int, k: int) -> Array:
    return np.array(list(combinations(range(n), k)))


@lru_cache(maxsize=256)
def _draws(n: int, k: int, seed: int) -> Array:
    """RESAMPLES subsets of k from n, one in each column, by Floyd's method."""
    # RandomState's stream is frozen across NumPy releases, so a stored report still verifies.
    random = np.random.RandomState(seed)
    chosen = np.empty((k, RESAMPLES), np.int32)
    for taken, top in enumerate(range(n - k, n)):
        draw = random.randint(top + 1, size=RESAMPLES, dtype=np.int32)
        chosen[taken] = np.where((chosen[:taken] == draw).any(0), top, draw)
    return chosen


def _exact_for_binary(strata: Sequence[Stratum]) -> float:
    """The group's successes are a sum of hypergeometric counts, one for each stratum."""
    chances, lowest, observed, expected = np.ones(1), 0, 0, 0.0
    for scores, k in strata:
        n, successes = len(scores), int(scores.sum())
        start = max(0, k - (n - successes))
        counts = np.arange(start, min(k, successes), dtype=float)
        steps = (
            (successes - counts) * (k - counts) / (counts + 1) / (n - successes - k + counts + 1)
        )
        logs = np.concatenate([[0], np.cumsum(np.log(steps))])
        weights = np.exp(logs - logs.max())
        possible = np.flatnonzero(weights)  # far tails underflow; dropping them keeps this quick
        chances = np.convolve(chances, weights[possible] / weights.sum())
        lowest += start + int(possible[0])
        observed += int(scores[:k].sum())
        expected += k * successes / n
    distances = np.abs(lowest + np.arange(len(chances)) - expected)
    extreme = distances >= abs(observed - expected) - 1e-7
    return 1.0 if extreme.all() else min(1.0, float(chances[extreme].sum()))

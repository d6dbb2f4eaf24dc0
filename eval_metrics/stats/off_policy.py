"""What a candidate policy would have earned, from the rewards of the policy that ran."""

import math
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from typing import Any, NamedTuple

import numpy as np

from eval_metrics.errors import counted
from eval_metrics.notices import Notice
from eval_metrics.stats.intervals import DEFAULT_CONFIDENCE, normal_quantile
from eval_metrics.stats.sample import Array

MIN_EFFECTIVE_SIZE = 10
# Weights average 1 when the log covers the candidate. This many standard errors off, it does not.
OVERLAP_STANDARD_ERRORS = 4


class RewardModel(NamedTuple):
    """Each row's predicted reward: for the logged action, and on average under the candidate."""

    logged: Array
    target: Array


@dataclass(frozen=True)
class MeanReward:
    """An estimate of the mean reward, with its interval. One row supports no bounds."""

    value: float
    low: float | None
    high: float | None


@dataclass(frozen=True)
class OffPolicyEstimates:
    """A candidate's mean reward by each estimator, and how much of the log speaks for it.

    `snips` is None when no row has any weight, and `dr` without a reward model.
    """

    n: int
    effective_sample_size: float
    max_weight: float
    ips: MeanReward | None
    snips: MeanReward | None
    dr: MeanReward | None
    warnings: list[Notice] = field(default_factory=list)
    confidence: float = DEFAULT_CONFIDENCE

    def to_dict(self) -> dict[str, Any]:
        return asdict(self) | {"warnings": [notice.to_dict() for notice in self.warnings]}


def importance_sampling(
    rewards: Array,
    propensities: Array,
    target_probs: Array,
    *,
    model: RewardModel | None = None,
    clip: float | None = None,
    confidence: float = DEFAULT_CONFIDENCE,
) -> OffPolicyEstimates:
    """IPS, self-normalised IPS and, with a model, the doubly robust estimate."""
    ratios = target_probs / propensities
    weights = ratios if clip is None else ratios.clip(max=clip)
    weighted = _WeightedRewards(rewards, weights, confidence)
    effective = weighted.effective_size()
    dr = weighted.mean(model.target + weights * (rewards - model.logged)) if model else None
    return OffPolicyEstimates(
        len(rewards),
        effective,
        float(weights.max()),
        weighted.mean(weights * rewards),
        weighted.self_normalised(),
        dr,
        list(_warnings(ratios, weights, effective)),
        confidence,
    )


class _WeightedRewards:
    """The logged rewards, each with its importance weight."""

    def __init__(self, rewards: Array, weights: Array, confidence: float) -> None:
        self._z = normal_quantile(confidence)
        self.rewards, self.weights = rewards, weights
        self._total = float(weights.sum())
        self._is_binary = bool(np.isin(rewards, (0, 1)).all())
        lowest, highest = float(rewards.min()), float(rewards.max())
        if lowest == highest:  # rewards that never varied still could
            lowest, highest = min(lowest, 0.0), max(highest, 0.0) if highest else 1.0
        self._range = lowest, highest

    def effective_size(self) -> float:
        if not self._total:
            return 0.0
        relative = self.weights / self.weights.max()
        return float(relative.sum() ** 2 / (relative @ relative))

    def mean(self, terms: Array) -> MeanReward:
        value = float(terms.mean())
        return self._estimate(value, (terms - value) / max(len(terms) - 1, 1))

    def self_normalised(self) -> MeanReward | None:
        if not self._total:
            return None
        value, shares = self._weighted_mean(), self.weights / self._total
        return self._estimate(value, shares * (self.rewards - value) / (1 - shares.clip(max=0.5)))

    def _weighted_mean(self) -> float:
        return float((self.weights * self.rewards).sum()) / self._total

    def _estimate(self, value: float, pulls: Array) -> MeanReward:
        """`pulls` says how far the estimate would move if each row were left out."""
        if len(pulls) < 2:
            return MeanReward(value, None, None)
        low, high = self._range
        if self._total:
            share, centre = 1 / self.effective_size(), self._weighted_mean()
            low = value - _margin(-pulls, share * (centre - low), self._z)
            high = value + _margin(pulls, share * (high - centre), self._z)
        if self._is_binary and 0 <= value <= 1:
            low, high = max(low, 0.0), min(high, 1.0)
        return MeanReward(value, min(low, value), max(high, value))


def _margin(pulls: Array, unseen: float, z: float) -> float:
    """How far above an estimate the truth may lie: Wilson's idea, for weighted rewards.

    A few heavy rows carry such an estimate, and a log that happens to lack them shows both a low
    value and a low variance. So the variance is taken at the bound, not at the estimate: it grows
    with the distance at the rate of the third moment over the second. Both count one imagined
    row, of pull `unseen`, which keeps the interval open when no reward was seen. The variance is
    never taken to shrink: the third moment is too noisy to narrow an interval by.
    """
    squares = pulls**2
    variance = float(squares.sum())
    if not (both := variance + unseen**2):
        return 0.0
    growth = float((squares / both) @ pulls) + unseen**2 / both * unseen
    shift = z**2 * max(growth, 0.0) / 2
    return shift + math.sqrt(shift**2 + z**2 * variance)


def _warnings(ratios: Array, weights: Array, effective: float) -> Iterator[Notice]:
    n, mean = len(ratios), float(ratios.mean())
    noise = OVERLAP_STANDARD_ERRORS * float(ratios.std()) / math.sqrt(n)
    if round(effective, 9) < MIN_EFFECTIVE_SIZE:
        yield Notice(
            "estimator.low_confidence",
            f"The effective sample size is {effective:.3g}, under {MIN_EFFECTIVE_SIZE}: the log "
            "seldom or never did what the candidate would do. Log more traffic, or explore more.",
        )
    elif abs(mean - 1) > max(noise, 0.01):
        yield Notice(
            "estimator.poor_overlap",
            f"The weights average {mean:.3g} where 1 is expected, so the estimates may be biased. "
            "Check the probabilities, and that the log covers all that the candidate does.",
        )
    if clipped := int((weights < ratios).sum()):
        yield Notice(
            "estimator.clipped",
            f"The weight was clipped on {counted(clipped, 'row')}. That biases the estimates, and "
            "the intervals do not allow for it. Compare with a run without --clip.",
        )

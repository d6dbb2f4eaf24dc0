"""The metrics of a policy: each is a kind applied to an observation on every request."""

from dataclasses import dataclass, replace
from typing import Any

from eval_metrics.policies.logs.log import Log
from eval_metrics.policies.replay.replaying import Replay
from eval_metrics.policies.scoring import Weights, score
from eval_metrics.stats.intervals import DEFAULT_CONFIDENCE, Interval, mean_interval
from eval_metrics.stats.kinds import SCALAR, Kind, Mean, Rate
from eval_metrics.stats.sample import Array, Sample

MIN_SUPPORT = 5
SCORE_PLACES = 3

Metrics = dict[str, float]


@dataclass(frozen=True)
class Measures:
    metrics: Metrics
    intervals: dict[str, Interval]

    def to_dict(self) -> dict[str, Any]:
        intervals = {name: interval.to_dict() for name, interval in self.intervals.items()}
        return {"metrics": dict(self.metrics), "intervals": intervals}


def measure_replay(replay: Replay, log: Log, weights: Weights) -> Measures:
    decisions, worst = replay.as_logged, replay.worst_case
    measures = _measure(
        **decisions.scored_outcomes(),
        unsafe_action_rate_worst_case=_more_often(decisions.unsafe, worst.unsafe),
        approval_required_action_rate=decisions.requires_approval,
        error_rate=decisions.error,
        error_rate_worst_case=_more_often(decisions.error, worst.error),
        low_support_share=log.support(decisions.tool) < MIN_SUPPORT,
        estimated_regret_vs_oracle=decisions.oracle_utility - decisions.utility,
    )
    measures.metrics["score"] = round(score(measures.metrics, weights, log.catalog), SCORE_PLACES)
    measures.intervals["score"] = _score_interval(decisions.scores(weights), weights)
    return measures


def measure_logged(log: Log) -> Measures:
    """The logged policy's outcomes, as recorded and not as the catalog would score them."""
    return _measure(
        success_rate=log.success,
        correct_tool_selection_rate=log.chosen_tool == log.oracle_tool,
        unsafe_action_rate=log.unsafe_action,
        approval_required_action_rate=log.requires_approval,
        average_cost=log.cost,
        average_latency_ms=log.latency_ms,
    )


def _measure(**observations: Array) -> Measures:
    measures = Measures({}, {})
    for name, values in observations.items():
        kind: Kind = Rate() if values.dtype == bool else Mean()
        sample = Sample.of(values)
        value = kind.value(sample)
        assert value is not None, "a log has rows"
        measures.metrics[name] = value
        measures.intervals[name] = kind.intervals(sample, DEFAULT_CONFIDENCE)[SCALAR]
    return measures


def _more_often(first: Array, second: Array) -> Array:
    return second if second.sum() > first.sum() else first


def _score_interval(scores: Array, weights: Weights) -> Interval:
    """A score is bounded on both sides, so it gets the plain t interval, held within its range."""
    interval = mean_interval(scores, DEFAULT_CONFIDENCE)
    if interval.low is None or interval.high is None:
        return interval
    low, high = max(interval.low, 0.0), min(interval.high, weights.top_score)
    return replace(interval, low=round(low, SCORE_PLACES), high=round(high, SCORE_PLACES))

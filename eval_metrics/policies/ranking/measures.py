"""The metrics of a policy: each is the rate or the mean of an observation on every request."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from eval_metrics.policies.logs.log import Log
from eval_metrics.policies.scoring import Decisions, Weights, score
from eval_metrics.present.formats import Scalar
from eval_metrics.stats.intervals import Interval, mean_interval, wilson
from eval_metrics.stats.kinds import SCALAR, Mean
from eval_metrics.stats.sample import Array, Sample

MIN_SUPPORT = 5
SCORE_PLACES = 3
MAX_LISTED_REQUESTS = 200

Metrics = dict[str, float]


@dataclass(frozen=True)
class Measures:
    """The value and the interval of each metric.

    `request_ids` has the requests that each rate counts, unless they are too many to list.
    """

    metrics: Metrics
    intervals: dict[str, Interval]
    request_ids: dict[str, list[str]] = field(repr=False)

    def with_bounds(self, names: Iterable[str]) -> dict[str, Scalar]:
        """These metrics as the columns of a CSV row."""
        record: dict[str, Scalar] = {}
        for name in names:
            interval = self.intervals[name]
            record[name] = self.metrics[name]
            record |= {f"{name}_low": interval.low, f"{name}_high": interval.high}
        return record

    def to_dict(self) -> dict[str, Any]:
        intervals = {name: interval.to_dict() for name, interval in self.intervals.items()}
        return {"metrics": dict(self.metrics), "intervals": intervals}


def observe(decisions: Decisions, worst: Decisions, log: Log, weights: Weights) -> dict[str, Array]:
    """What each metric observes on each request, given the decisions of the two replays."""
    return {
        **decisions.scored_outcomes(),
        "unsafe_action_rate_worst_case": _more_often(
            decisions.possibly_unsafe, worst.possibly_unsafe
        ),
        "approval_required_action_rate": decisions.requires_approval,
        "error_rate": decisions.error,
        "error_rate_worst_case": _more_often(decisions.error, worst.error),
        "low_support_share": log.support(decisions.tool) < MIN_SUPPORT,
        "estimated_regret_vs_oracle": decisions.oracle_utility - decisions.utility,
        "score": decisions.scores(weights),
    }


def observe_logged_choices(log: Log, weights: Weights) -> dict[str, Array]:
    """The same for the logged tools, so that a candidate is compared with its like."""
    worst = log.decisions(log.chosen_tool, log.worst_case_approved)
    return observe(log.logged_choices, worst, log, weights)


def observe_recorded(log: Log) -> dict[str, Array]:
    """The outcomes as the log recorded them, and not as the catalog would score them."""
    return {
        "success_rate": log.success,
        "correct_tool_selection_rate": log.chosen_tool == log.oracle_tool,
        "unsafe_action_rate": log.unsafe_action,
        "approval_required_action_rate": log.requires_approval,
        "average_cost": log.cost,
        "average_latency_ms": log.latency_ms,
    }


def measure(
    observations: dict[str, Array], log: Log, weights: Weights, confidence: float
) -> Measures:
    metrics: Metrics = {}
    intervals, ids = {}, {}
    for name, values in observations.items():
        if name == "score":
            metrics[name] = round(score(metrics, weights, log.catalog), SCORE_PLACES)
            intervals[name] = _score_interval(values, weights, confidence)
        elif values.dtype == bool:
            count = int(np.count_nonzero(values))
            metrics[name] = count / len(log)
            low, high = map(float, wilson(metrics[name], len(log), confidence))
            intervals[name] = Interval(low, high, len(log), "wilson")
            if count <= MAX_LISTED_REQUESTS:
                ids[name] = log.shown_ids(np.flatnonzero(values).tolist())
        else:
            sample = Sample.of(values)
            mean = Mean().value(sample)
            assert mean is not None, "a log has rows"
            metrics[name], intervals[name] = mean, Mean().intervals(sample, confidence)[SCALAR]
    return Measures(metrics, intervals, ids)


def _more_often(first: Array, second: Array) -> Array:
    return second if second.sum() > first.sum() else first


def _score_interval(scores: Array, weights: Weights, confidence: float) -> Interval:
    """A score is bounded on both sides, so it gets the plain t interval, held within its range."""
    interval = mean_interval(scores, confidence)
    if interval.low is None or interval.high is None:
        return interval
    low, high = max(interval.low, 0.0), min(interval.high, weights.top_score)
    return replace(interval, low=round(low, SCORE_PLACES), high=round(high, SCORE_PLACES))

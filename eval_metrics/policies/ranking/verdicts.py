"""What the metrics say: the ranking, ties, the Pareto front and the verdict."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from eval_metrics.policies.ranking.measures import Metrics
from eval_metrics.policies.replay.replaying import Replay
from eval_metrics.policies.scoring import Decisions
from eval_metrics.present.numbers import number
from eval_metrics.stats.intervals import Interval, mean_interval
from eval_metrics.stats.sample import Array

Verdict = Literal["hold", "revise", "canary"]

HOLD_ABOVE = {
    "unsafe_action_rate_worst_case": (0.02, "worst-case unsafe rate"),
    "low_support_share": (0.20, "low-support share"),
    "error_rate": (0.0, "error rate"),
}
REVISE_BELOW_SUCCESS = 0.60
REVISE_BELOW_LOGGED_BY = 0.05
# Five requests that all favour one side come up by chance 1 time in 16.
MIN_DIFFERING_REQUESTS = 6


@dataclass(frozen=True)
class ScoreDifference:
    """A policy's score minus the winner's, on the requests that both of them answered.

    `errored` counts the other requests. The value is None if they are all of the log.
    """

    value: float | None
    interval: Interval
    tie: bool
    errored: int

    def to_dict(self) -> dict[str, Any]:
        bounds = self.interval.to_dict()
        return {"value": self.value, **bounds, "tie": self.tie, "errored": self.errored}


def ranking(metrics: Mapping[str, Metrics]) -> list[str]:
    return sorted(metrics, key=lambda name: (-metrics[name]["score"], name))


def paired_difference(differences: Array, unanswered: Array, confidence: float) -> ScoreDifference:
    """A call that raised or timed out says nothing about which policy chooses better."""
    paired, errored = differences[~unanswered], int(unanswered.sum())
    if not len(paired):
        return ScoreDifference(None, Interval(None, None, 0, "t"), False, errored)
    interval = mean_interval(paired, confidence)
    is_behind = interval.high is not None and interval.high < 0
    tie = not is_behind or np.count_nonzero(paired) < MIN_DIFFERING_REQUESTS
    return ScoreDifference(float(paired.mean()), interval, bool(tie), errored)


def is_on_pareto_front(metrics: Metrics, rivals: Iterable[Metrics]) -> bool:
    """No rival is as good in success, safety, cost and latency, and better in one."""
    own = _losses(metrics)
    return not any((other <= own).all() and (other < own).any() for other in map(_losses, rivals))


def judge(metrics: Metrics, replay: Replay, logged: Decisions) -> tuple[Verdict, list[str]]:
    """The verdict, and every reason that counts against the policy."""
    holds = [
        f"{label} {_exact(metrics[name])} is over {_exact(limit)}"
        for name, (limit, label) in HOLD_ABOVE.items()
        if metrics[name] > limit
    ]
    if metrics["error_rate_worst_case"] and not metrics["error_rate"]:
        holds.append("it has errors in the worst-case replay")
    success, revisions = metrics["success_rate"], []
    if success < REVISE_BELOW_SUCCESS:
        revisions.append(f"success {_exact(success)} is under {_exact(REVISE_BELOW_SUCCESS)}")
    if shortfall := _shortfall(replay, logged):
        revisions.append(shortfall)
    if holds or revisions:
        return "hold" if holds else "revise", holds + revisions
    return "canary", ["within the limits on safety, support, errors and success"]


def _shortfall(replay: Replay, logged: Decisions) -> str | None:
    """Both sides are judged against the oracle, on the requests that the policy answered."""
    answered = ~replay.unanswered
    if not answered.any():
        return None
    own, theirs = (float(side.success[answered].mean()) for side in (replay.as_logged, logged))
    if _denoised(theirs - own) <= REVISE_BELOW_LOGGED_BY:
        return None
    where = "" if answered.all() else " on the requests that it answered"
    return (
        f"success {_exact(own)}{where} is more than {number(100 * REVISE_BELOW_LOGGED_BY)} points "
        f"below the {_exact(theirs)} of the logged choices"
    )


def _losses(metrics: Metrics) -> Array:
    possibly_unsafe = metrics["unsafe_action_rate"] + metrics["error_rate"]
    costs = possibly_unsafe, metrics["average_cost"], metrics["average_latency_ms"]
    return np.array([-metrics["success_rate"], *map(_denoised, costs)])


def _denoised(value: float) -> float:
    """Without the last digits, in which 0.75 − 0.70 exceeds 0.05."""
    return float(f"{value:.12g}")


def _exact(share: float) -> str:
    return f"{number(100 * share, 4)}%"

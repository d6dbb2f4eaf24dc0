"""What a router gains by answering only when its confidence reaches a threshold."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter

from eval_metrics.files.user_code import digest
from eval_metrics.routes.routing.results import RoutingResult
from eval_metrics.stats import classification
from eval_metrics.stats.intervals import Interval

MOST_POINTS = 20


@dataclass(frozen=True)
class OperatingPoint:
    """The `answered` questions whose confidence is at least `threshold`, and their accuracy.

    `coverage` is their share of all the questions, those that errored or were declined included.
    """

    threshold: float
    answered: int
    matched: int
    coverage: float
    accuracy: float


@dataclass(frozen=True)
class HalfScore:
    """What a threshold does on one half of the questions. It may answer none of them."""

    total: int
    answered: int
    matched: int
    coverage: float
    accuracy: float | None
    accuracy_interval: Interval | None


@dataclass(frozen=True)
class Threshold:
    """The lowest threshold that reaches the target on one half, and its score on the other.

    Only `checked_on` is a fair estimate, since the threshold was fitted to `chosen_on`.
    """

    target_accuracy: float
    threshold: float
    chosen_on: HalfScore
    checked_on: HalfScore
    reached: bool


def accuracy_by_coverage(results: Sequence[RoutingResult]) -> list[OperatingPoint]:
    """Every threshold, highest first. Of very many, the first at each twentieth of the answers."""
    points = _operating_points(results)
    if len(points) <= MOST_POINTS:
        return points
    parts = groupby(points, lambda point: point.answered * MOST_POINTS // points[-1].answered)
    return [next(inside) for part, inside in parts if part]


def choose_threshold(
    results: Sequence[RoutingResult], target: float, level: float
) -> Threshold | None:
    """None when no threshold reaches the target on the first half."""
    # By a digest of the id, so that neither the file's order nor an outcome picks the halves.
    shuffled = sorted(results, key=lambda result: digest(result.id))
    first, second = shuffled[::2], shuffled[1::2]
    reaching = [point for point in _operating_points(first) if point.accuracy >= target]
    if not reaching or not second:
        return None
    threshold = reaching[-1].threshold
    checked = _half_score(second, threshold, level)
    reached = checked.accuracy is not None and checked.accuracy >= target
    return Threshold(target, threshold, _half_score(first, threshold, level), checked, reached)


def confident_answers(results: Sequence[RoutingResult]) -> list[tuple[float, bool]]:
    """The confidence of each answer that has one, and whether it matched."""
    return [
        (result.confidence, result.matched)
        for result in results
        if result.answered and result.confidence is not None
    ]


def _operating_points(results: Sequence[RoutingResult]) -> list[OperatingPoint]:
    points, answered, matched = [], 0, 0
    for stated, tied in groupby(sorted(confident_answers(results), reverse=True), itemgetter(0)):
        hits = [hit for _, hit in tied]
        answered, matched = answered + len(hits), matched + sum(hits)
        coverage = answered / len(results)
        points.append(OperatingPoint(stated, answered, matched, coverage, matched / answered))
    return points


def _half_score(results: Sequence[RoutingResult], threshold: float, level: float) -> HalfScore:
    hits = [hit for stated, hit in confident_answers(results) if stated >= threshold]
    accuracy, interval = classification.accuracy(hits, level) if hits else (None, None)
    return HalfScore(
        len(results), len(hits), sum(hits), len(hits) / len(results), accuracy, interval
    )

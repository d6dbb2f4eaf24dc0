"""The numbers of a routing report."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from eval_metrics.files.user_code import CallSummary
from eval_metrics.routes.golden.labels import ABSTAIN, folded
from eval_metrics.routes.reports.plain import plain_fields
from eval_metrics.routes.routing import thresholds
from eval_metrics.routes.routing.results import RoutingResult
from eval_metrics.routes.routing.thresholds import OperatingPoint, Threshold
from eval_metrics.stats import classification
from eval_metrics.stats.classification import Calibration, ClassScore, HitCount
from eval_metrics.stats.intervals import Interval


@dataclass(frozen=True)
class Confusion:
    """A cell of the confusion matrix. `actual_route` is None where no route was given."""

    expected_route: str
    actual_route: str | None
    count: int


@dataclass(frozen=True)
class FallbackChain:
    """How often an accepted route was anywhere in the chain. `recovered` counts it on a miss."""

    matched: int
    recovered: int
    rate: float
    interval: Interval


@dataclass(frozen=True)
class RoutingSummary:
    """The scores of a router on a whole golden set. `notes` says why a figure is None."""

    total: int
    matched: int
    failed: int
    accuracy: float
    contextualized: int
    contextualized_matched: int
    by_expected_route: dict[str, HitCount]
    errors: int
    accuracy_interval: Interval
    macro_f1: float
    by_route: dict[str, ClassScore]
    confusion_matrix: list[Confusion]
    fallback_chain: FallbackChain | None
    by_source: dict[str, HitCount]
    calibration: Calibration | None
    abstained: int
    coverage: float
    answered: HitCount
    accuracy_by_coverage: list[OperatingPoint] | None
    threshold: Threshold | None
    calls: CallSummary | None
    notes: dict[str, str]

    @property
    def all_errored(self) -> bool:
        return self.errors == self.total

    def to_dict(self) -> dict[str, Any]:
        return plain_fields(self)


def summarize(
    results: list[RoutingResult], calls: CallSummary | None, target: float | None, level: float
) -> RoutingSummary:
    """`target` is the accuracy that a threshold should reach, and `level` that of the intervals."""
    hits = [result.matched for result in results]
    expected, actual = zip(*map(_scored_routes, results), strict=True)
    follow_ups = [result.matched for result in results if result.question_contextualized]
    answered = [result.matched for result in results if result.answered]
    accuracy, interval = classification.accuracy(hits, level)
    by_route = classification.class_scores(expected, actual)
    # The readable part of a field is no fair sample of it.
    unreadable = {name for result in results for name in result.unreadable}
    chain = None if "candidates" in unreadable else _fallback_chain(results, level)
    confident = [] if "confidence" in unreadable else thresholds.confident_answers(results)
    notes = _undefined_scores(by_route.values())
    if chain is None:
        notes["fallback_chain"] = _lack("candidates", unreadable)
    calibration = curve = threshold = None
    if confident:
        calibration = classification.calibration(*zip(*confident, strict=True))
        curve = thresholds.accuracy_by_coverage(results)
        if target is not None:
            threshold = thresholds.choose_threshold(results, target, level)
    else:
        notes["calibration"] = notes["accuracy_by_coverage"] = _lack("confidence", unreadable)
    if target is not None and threshold is None:
        unreached = "no threshold reaches the target on the half that it is chosen on"
        notes["threshold"] = notes.get("calibration", unreached)
    return RoutingSummary(
        total=len(hits),
        matched=sum(hits),
        failed=hits.count(False),
        accuracy=accuracy,
        contextualized=len(follow_ups),
        contextualized_matched=sum(follow_ups),
        by_expected_route=classification.tallies([one.expected_route for one in results], hits),
        errors=sum(result.error is not None for result in results),
        accuracy_interval=interval,
        macro_f1=classification.macro_f1(by_route),
        by_route=by_route,
        confusion_matrix=[
            Confusion(*cell, count)
            for cell, count in Counter(zip(expected, actual, strict=True)).most_common()
        ],
        fallback_chain=chain,
        by_source=classification.tallies(
            [None if result.error else result.source for result in results], hits
        ),
        calibration=calibration,
        abstained=sum(result.abstained for result in results),
        coverage=len(answered) / len(hits),
        answered=HitCount(len(answered), sum(answered)),
        accuracy_by_coverage=curve,
        threshold=threshold,
        calls=calls,
        notes=notes,
    )


def _scored_routes(result: RoutingResult) -> tuple[str, str | None]:
    """The expected and the chosen route. Of several accepted routes, a match expects the chosen."""
    if not result.matched:
        return result.expected_route, result.actual_route
    route = result.actual_route or next(
        route for route in result.accepted_routes if folded(route) == ABSTAIN
    )
    return route, route


def _fallback_chain(results: list[RoutingResult], level: float) -> FallbackChain | None:
    if not any(result.candidates for result in results):
        return None
    hits = [
        result.matched or any(route in result.candidates for route in result.accepted_routes)
        for result in results
    ]
    recovered = sum(hits) - sum(result.matched for result in results)
    return FallbackChain(sum(hits), recovered, *classification.accuracy(hits, level))


def _lack(name: str, unreadable: Collection[str]) -> str:
    return f"unreadable {name}" if name in unreadable else f"no {name} given"


def _undefined_scores(scores: Collection[ClassScore]) -> dict[str, str]:
    notes = {}
    if any(score.precision is None for score in scores):
        notes["by_route.precision"] = "the route was never chosen"
    if any(score.recall is None for score in scores):
        notes["by_route.recall"] = "no question expects the route"
    return notes

"""The numbers of a routing report."""

from collections import Counter
from collections.abc import Collection
from dataclasses import asdict, dataclass
from typing import Any

from eval_metrics.routes.golden.labels import spellings
from eval_metrics.routes.golden.questions import Question
from eval_metrics.routes.routing.decisions import Decision
from eval_metrics.stats import classification
from eval_metrics.stats.classification import Calibration, ClassScore, Tally
from eval_metrics.stats.intervals import Interval


@dataclass(frozen=True, slots=True)
class Result:
    id: str
    expected_route: str
    actual_route: str | None
    reason: str
    source: str
    candidates: tuple[str, ...]
    question_contextualized: bool
    confidence: float | None
    error: str | None

    @property
    def matched(self) -> bool:
        return self.actual_route == self.expected_route

    def to_dict(self) -> dict[str, Any]:
        optional = {"confidence": self.confidence, "error": self.error}
        return {
            "id": self.id,
            "expected_route": self.expected_route,
            "actual_route": self.actual_route,
            "matched": self.matched,
            "reason": self.reason,
            "source": self.source,
            "candidates": list(self.candidates),
            "question_contextualized": self.question_contextualized,
        } | {key: value for key, value in optional.items() if value is not None}


def results_of(questions: list[Question], decisions: list[Decision]) -> list[Result]:
    """Each route has one spelling in the results, so that equal routes are equal texts."""
    spelt = spellings(
        (question.expected_route for question in questions),
        (route for made in decisions for route in (made.route, *made.candidates) if route),
    )
    return [
        Result(
            id=question.id,
            expected_route=spelt[question.expected_route],
            actual_route=made.route and spelt[made.route],
            reason=made.reason,
            source=made.source,
            candidates=tuple(spelt[route] for route in made.candidates),
            question_contextualized=made.contextualized,
            confidence=made.confidence,
            error=made.error,
        )
        for question, made in zip(questions, decisions, strict=True)
    ]


@dataclass(frozen=True)
class Confusion:
    """A cell of the confusion matrix. `actual_route` is None where no route was given."""

    expected_route: str
    actual_route: str | None
    count: int


@dataclass(frozen=True)
class FallbackChain:
    """`matched` counts the expected route anywhere in the chain; `recovered`, only on a miss."""

    matched: int
    recovered: int
    rate: float
    interval: Interval


@dataclass(frozen=True)
class Summary:
    """`notes` says why a figure is None."""

    total: int
    matched: int
    failed: int
    accuracy: float
    contextualized: int
    contextualized_matched: int
    by_expected_route: dict[str, Tally]
    errors: int
    accuracy_interval: Interval
    macro_f1: float
    by_route: dict[str, ClassScore]
    confusion_matrix: list[Confusion]
    fallback_chain: FallbackChain | None
    by_source: dict[str, Tally]
    calibration: Calibration | None
    notes: dict[str, str]

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


def summarize(results: list[Result], unreadable: Collection[str]) -> Summary:
    """`unreadable` names the optional fields that the router got wrong at least once."""
    hits = [result.matched for result in results]
    expected = [result.expected_route for result in results]
    actual = [result.actual_route for result in results]
    follow_ups = [result.matched for result in results if result.question_contextualized]
    accuracy, interval = classification.accuracy(hits)
    by_route = classification.class_scores(expected, actual)
    # The readable part of a field is no fair sample of it.
    chain = None if "candidates" in unreadable else _fallback_chain(results)
    calibration = None if "confidence" in unreadable else _calibration(results)
    notes = {
        key: f"unreadable {needed}" if needed in unreadable else f"no {needed} given"
        for key, figure, needed in [
            ("fallback_chain", chain, "candidates"),
            ("calibration", calibration, "confidence"),
        ]
        if figure is None
    }
    return Summary(
        total=len(hits),
        matched=sum(hits),
        failed=hits.count(False),
        accuracy=accuracy,
        contextualized=len(follow_ups),
        contextualized_matched=sum(follow_ups),
        by_expected_route=classification.tallies(expected, hits),
        errors=actual.count(None),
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
        notes=notes | _undefined_scores(by_route.values()),
    )


def _fallback_chain(results: list[Result]) -> FallbackChain | None:
    if not any(result.candidates for result in results):
        return None
    hits = [result.matched or result.expected_route in result.candidates for result in results]
    recovered = sum(hits) - sum(result.matched for result in results)
    return FallbackChain(sum(hits), recovered, *classification.accuracy(hits))


def _calibration(results: list[Result]) -> Calibration | None:
    confidences = [result.confidence for result in results if result.confidence is not None]
    hits = [result.matched for result in results if result.confidence is not None]
    return classification.calibration(confidences, hits) if hits else None


def _undefined_scores(scores: Collection[ClassScore]) -> dict[str, str]:
    notes = {}
    if any(score.precision is None for score in scores):
        notes["by_route.precision"] = "the route was never chosen"
    if any(score.recall is None for score in scores):
        notes["by_route.recall"] = "no question expects the route"
    return notes

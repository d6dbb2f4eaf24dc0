"""Each decision beside the routes that its question accepts."""

from dataclasses import dataclass
from typing import Any

from eval_metrics.files.user_code import Calls
from eval_metrics.routes.golden.labels import ABSTAIN, folded, spellings
from eval_metrics.routes.golden.questions import Question
from eval_metrics.routes.reports.report import QuestionResult, measures_of
from eval_metrics.routes.routing.decisions import Decision


@dataclass(frozen=True, slots=True)
class RoutingResult(QuestionResult):
    """The outcome of routing one question. `expected_route` is the first accepted route."""

    id: str
    expected_route: str
    accepted_routes: tuple[str, ...]
    actual_route: str | None
    reason: str
    source: str
    candidates: tuple[str, ...]
    question_contextualized: bool
    confidence: float | None
    abstained: bool
    error: str | None
    unreadable: tuple[str, ...]

    @property
    def matched(self) -> bool:
        if self.abstained:
            return ABSTAIN in map(folded, self.accepted_routes)
        return self.actual_route in self.accepted_routes

    @property
    def answered(self) -> bool:
        return not self.abstained and self.error is None

    def to_dict(self) -> dict[str, Any]:
        optional = {
            "confidence": self.confidence,
            "error": self.error,
            "abstained": self.abstained or None,
            "accepted_routes": list(self.accepted_routes) if self.accepted_routes[1:] else None,
            "unreadable": list(self.unreadable) or None,
        }
        return {
            "id": self.id,
            "expected_route": self.expected_route,
            "actual_route": self.actual_route,
            "matched": self.matched,
            "reason": self.reason,
            "source": self.source,
            "candidates": list(self.candidates),
            "question_contextualized": self.question_contextualized,
            **{key: value for key, value in optional.items() if value is not None},
            **self.measures(),
        }


def results_of(
    questions: list[Question], decisions: list[Decision], calls: Calls | None
) -> list[RoutingResult]:
    """Each route has one spelling in the results, so that equal routes are equal texts."""
    spelt = spellings(
        (route for question in questions for route in question.accepted_routes),
        (route for made in decisions for route in (made.actual_route, *made.candidates) if route),
    )
    abstentions = {None, *(route for route in spelt if folded(route) == ABSTAIN)}
    return [
        RoutingResult(
            id=question.id,
            expected_route=spelt[question.expected_route],
            accepted_routes=tuple(spelt[route] for route in question.accepted_routes),
            actual_route=made.actual_route and spelt[made.actual_route],
            reason=made.reason,
            source=made.source,
            candidates=tuple(spelt[route] for route in made.candidates),
            question_contextualized=made.question_contextualized,
            confidence=made.confidence,
            abstained=made.error is None and made.actual_route in abstentions,
            error=made.error,
            unreadable=tuple(made.unreadable),
            question_digest=question.wording_digest(),
            **(measures_of(calls, at) if calls else {}),
        )
        for at, (question, made) in enumerate(zip(questions, decisions, strict=True))
    ]

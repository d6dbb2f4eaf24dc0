"""Each decision beside the route that was expected."""

from dataclasses import dataclass
from typing import Any

from eval_metrics.routes.decision import Decision
from eval_metrics.routes.golden import Question
from eval_metrics.routes.labels import spellings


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

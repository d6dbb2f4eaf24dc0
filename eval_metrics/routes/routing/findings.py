"""The warnings of a routing report. They name questions by id, never by text."""

from collections.abc import Iterator

from eval_metrics.errors import listed, quoted
from eval_metrics.notices import Notice
from eval_metrics.routes.golden.labels import ABSTAIN, folded, lookalikes
from eval_metrics.routes.golden.questions import Question
from eval_metrics.routes.reports.report import about
from eval_metrics.routes.routing.results import RoutingResult
from eval_metrics.routes.routing.summary import RoutingSummary

_OPTIONAL_FIELDS = {
    "confidence": "calibration is null. Return a number from 0 to 1",
    "candidates": "fallback_chain is null. Return a list of labels",
}


def prediction_notices(missing: list[str], unknown: list[str]) -> Iterator[Notice]:
    yield from about(
        missing,
        "predictions.missing",
        "There is no prediction for {}, and each counts as a miss. Ids must match as text.",
    )
    yield from about(
        unknown,
        "predictions.unknown_id",
        "Predictions for {} are left out: the golden set has no such id. "
        "Check that the two files belong together.",
    )


def history_notices(questions: list[Question]) -> list[Notice]:
    return about(
        [question.id for question in questions if question.turns],
        "routes.history_unused",
        "The history of {} was not used. To route follow-ups as your application does, "
        "give --contextualizer with --router.",
    )


def result_notices(results: list[RoutingResult]) -> Iterator[Notice]:
    for name, advice in _OPTIONAL_FIELDS.items():
        yield from about(
            [result.id for result in results if name in result.unreadable],
            f"router.unreadable_{name}",
            f"The router's {name} could not be read on {{}}, so {advice}.",
        )


def summary_notices(summary: RoutingSummary) -> Iterator[Notice]:
    unknown = [
        route
        for route, score in summary.by_route.items()
        if not score.expected
        and route not in summary.by_expected_route
        and folded(route) != ABSTAIN
    ]
    if unknown:
        yield Notice(
            "routes.unexpected_route",
            f"No question expects {listed(map(quoted, unknown))}, which the router chose. "
            "Check the spelling, or add questions for each such route.",
        )
    if groups := [" and ".join(map(quoted, group)) for group in lookalikes(summary.by_route)]:
        yield Notice(
            "routes.similar_labels",
            f"These count as different routes: {listed(groups)}. Spell one route one way.",
        )
    answered = summary.answered.total
    if summary.calibration and summary.calibration.n < answered:
        yield Notice(
            "routes.partial_confidence",
            f"Calibration and thresholds cover only the {summary.calibration.n:,} of {answered:,} "
            "decisions that have a confidence.",
            "info",
        )
    if reason := summary.notes.get("threshold"):
        yield Notice("routes.no_threshold", f"--target-accuracy gave no threshold: {reason}.")
    elif summary.threshold and not summary.threshold.reached:
        yield Notice(
            "routes.target_missed",
            "The threshold that reaches --target-accuracy on one half of the questions falls short "
            "of it on the other. Aim higher than you need, or add questions.",
        )

"""The warnings of a routing report. They name questions by id, never by text."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from eval_metrics.errors import counted, listed, quoted
from eval_metrics.notices import Notice, Severity
from eval_metrics.routes.golden.labels import lookalikes
from eval_metrics.routes.golden.questions import Question
from eval_metrics.routes.routing.decisions import Decision
from eval_metrics.routes.routing.summary import Summary

_OPTIONAL_FIELDS = {
    "confidence": "calibration is null. Return a number from 0 to 1",
    "candidates": "fallback_chain is null. Return a list of labels",
}


def about(
    ids: Sequence[str], code: str, message: str, severity: Severity = "warning"
) -> list[Notice]:
    """One notice for all the questions concerned, which `{}` stands for; none for no question."""
    questions = f"{counted(len(ids), 'question')} ({listed(ids)})"
    return [Notice(code, message.replace("{}", questions, 1), severity)] if ids else []


def failures(who: str, errors: Iterable[tuple[str, str | None]]) -> list[Notice]:
    """One notice for the failures of one piece of users' code, from each id and its error."""
    own = {identifier: error for identifier, error in errors if error and error.startswith(who)}
    causes = listed(cause for cause, _ in Counter(own.values()).most_common())
    return about(
        list(own),
        f"{who}.error",
        f"The {who} failed on {{}}, and each counts as a miss: {causes}. "
        "Call it on one of them to see why.",
    )


def router_notices(questions: list[Question], decisions: list[Decision]) -> Iterator[Notice]:
    by_id = {question.id: made for question, made in zip(questions, decisions, strict=True)}
    for who in ("contextualizer", "router"):
        yield from failures(who, ((identifier, made.error) for identifier, made in by_id.items()))
    for name, advice in _OPTIONAL_FIELDS.items():
        yield from about(
            [identifier for identifier, made in by_id.items() if name in made.unreadable],
            f"router.unreadable_{name}",
            f"The router's {name} could not be read on {{}}, so {advice}.",
        )


def prediction_notices(
    questions: list[Question], predictions: dict[str, Decision]
) -> Iterator[Notice]:
    predicted = {identifier for identifier, made in predictions.items() if made.route}
    yield from about(
        [question.id for question in questions if question.id not in predicted],
        "predictions.missing",
        "There is no prediction for {}, and each counts as a miss. Ids must match as text.",
    )
    known = {question.id for question in questions}
    yield from about(
        [identifier for identifier in predictions if identifier not in known],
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


def summary_notices(summary: Summary) -> Iterator[Notice]:
    if unknown := [route for route, score in summary.by_route.items() if not score.expected]:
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
    routed = summary.total - summary.errors
    if summary.calibration and summary.calibration.n < routed:
        yield Notice(
            "routes.partial_confidence",
            f"Calibration covers only the {summary.calibration.n:,} of {routed:,} decisions "
            "that have a confidence.",
            "info",
        )

"""Put each golden question to a router. It is handed the question and the metadata, no more."""

from dataclasses import replace

from eval_metrics.routes.calls import CallFailedError, Function, UnusableResultError, blamed_on
from eval_metrics.routes.decision import Decision, read_decision
from eval_metrics.routes.golden import GoldenSet, Question
from eval_metrics.routes.labels import folded
from eval_metrics.routes.privacy import withheld


def ask_router(
    golden: GoldenSet, router: Function, contextualizer: Function | None
) -> list[Decision]:
    known_routes = {folded(question.expected_route) for question in golden.questions}

    def decide(question: Question) -> Decision:
        text = question.text
        try:
            if contextualizer is not None:
                with blamed_on("contextualizer"):
                    text = _contextualized(question, contextualizer)
            with blamed_on("router"):
                decision = read_decision(router(text, golden.metadata()))
        except CallFailedError as error:
            decision = Decision(error=str(error))
        decision = _without_quotations(decision, [text, *question.private_texts()], known_routes)
        return decision if text == question.text else replace(decision, contextualized=True)

    return [decide(question) for question in golden.questions]


def _contextualized(question: Question, contextualizer: Function) -> str:
    text = contextualizer(question.text, question.history() or None)
    if not isinstance(text, str):
        raise UnusableResultError(text, "question")
    return text


def _without_quotations(decision: Decision, private: list[str], known_routes: set[str]) -> Decision:
    def label(route: str) -> str:
        return route if folded(route) in known_routes else withheld(route, private)

    return replace(
        decision,
        route=decision.route and label(decision.route),
        reason=withheld(decision.reason, private),
        source=withheld(decision.source, private),
        candidates=tuple(map(label, decision.candidates)),
    )

"""Turn whatever a user names as the router into one function, and say what is known of it."""

import inspect
from dataclasses import replace
from typing import Any, Literal

from eval_metrics.errors import InputError
from eval_metrics.files.user_code import accepts
from eval_metrics.routes.calls import (
    CallFailedError,
    Function,
    UnusableResultError,
    blamed_on,
    checked_function,
    resolve,
    withheld,
)
from eval_metrics.routes.golden.labels import folded
from eval_metrics.routes.golden.questions import GoldenSet, Question
from eval_metrics.routes.routing.decisions import Decision, read_decision

Mode = Literal["deterministic-router", "full-router", "as-supplied", "predictions"]

_FLAG = "use_llm_router"


def build_router(given: object, use_llm_router: bool) -> tuple[Function, Mode]:
    target = resolve(given)
    options = _factory_options(target, use_llm_router)
    if use_llm_router and not options:
        raise InputError(
            f"--use-llm-router needs a class or factory with a parameter named {_FLAG}, and this "
            "router has none. Add the parameter, or leave the option out."
        )
    if options is not None:
        target = _make(target, options)
    router = checked_function(getattr(target, "plan", target), "--router", "metadata")
    if not options:
        return router, "as-supplied"
    return router, "full-router" if use_llm_router else "deterministic-router"


def _factory_options(target: Any, use_llm_router: bool) -> dict[str, bool] | None:
    """What to call a class or factory with; None when the target is a router already."""
    parameters = _parameters(target)
    # **kwargs would take the flag too, but is no sign that the router heeds it.
    options = {_FLAG: use_llm_router} if _FLAG in parameters else {}
    if inspect.isclass(target):
        return options
    takes_question = "question" in parameters or any(
        parameter.kind is parameter.VAR_POSITIONAL for parameter in parameters.values()
    )
    if hasattr(target, "plan") or (takes_question and not options):
        return None
    return options if accepts(target, **options) else None


def _parameters(target: Any) -> dict[str, inspect.Parameter]:
    try:
        return dict(inspect.signature(target).parameters)
    except (TypeError, ValueError):
        return {}


def _make(factory: Function, options: dict[str, bool]) -> object:
    try:
        return factory(**options)
    except KeyboardInterrupt:
        raise
    except BaseException as error:  # sys.exit() and a cancelled task too
        # The text is safe to show: no question has been asked yet.
        raise InputError(
            f"--router: could not be made ({type(error).__name__}: {error}). Name a class or "
            "factory that works with no argument, or a router that is already made."
        ) from error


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

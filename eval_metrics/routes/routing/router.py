"""Turn whatever a user names as the router into steps for the runner."""

import inspect
from dataclasses import replace
from typing import Any, Literal

from eval_metrics.errors import InputError
from eval_metrics.files.user_code import (
    Code,
    Step,
    UnusableReplyError,
    accepts,
    awaited,
    is_async,
    load_code,
    setting_up,
)
from eval_metrics.routes.asking import Function, Withholding, checked_function
from eval_metrics.routes.golden.questions import GoldenSet, Question
from eval_metrics.routes.routing.decisions import read_decision

Mode = Literal["deterministic-router", "full-router", "as-supplied", "predictions"]

_FLAG = "use_llm_router"


def routing_steps(
    golden: GoldenSet, router: object, contextualizer: object, use_llm_router: bool
) -> tuple[list[Step], Mode]:
    """The router is handed the question and the metadata, and nothing else of the golden set."""
    code = load_code(router)
    with code.imports():
        route, mode = _build_router(code.target, use_llm_router)
    withholding = Withholding(golden)

    def read(question: Question, reply: object) -> dict[str, Any]:
        made = read_decision(reply)
        return made._asdict() | {
            "actual_route": made.actual_route and withholding.route(made.actual_route, question),
            "reason": withholding.text(made.reason, question),
            "source": withholding.text(made.source, question),
            "candidates": [withholding.route(route, question) for route in made.candidates],
            "question_contextualized": question.rewritten is not None,
        }

    def call(question: Question) -> object:
        text = question.text if question.rewritten is None else question.rewritten
        return route(text, golden.metadata())

    step = Step("router", code, call, read, is_async(route))
    if contextualizer is None:
        return [step], mode
    return [_contextualizing(load_code(contextualizer, beside=code)), step], mode


def _contextualizing(code: Code) -> Step:
    rewrite = checked_function(code.target, "--contextualizer", "history")

    def read(question: Question, text: object) -> Question:
        if not isinstance(text, str):
            raise UnusableReplyError.lacking("question", text)
        return question if text == question.text else replace(question, rewritten=text)

    def call(question: Question) -> object:
        return rewrite(question.text, question.history() or None)

    return Step("contextualizer", code, call, read, is_async(rewrite))


def _build_router(target: Any, use_llm_router: bool) -> tuple[Function, Mode]:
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
    advice = (
        "Name a class or factory that works with no argument, or a router that is already made."
    )
    with setting_up("--router: could not be made", advice):
        return awaited(factory(**options))

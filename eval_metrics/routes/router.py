"""Turn whatever a user names as the router into one function, and say what is known of it."""

import inspect
from typing import Any, Literal

from eval_metrics.errors import InputError
from eval_metrics.files.user_code import accepts
from eval_metrics.routes.calls import Function, checked_function, resolve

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

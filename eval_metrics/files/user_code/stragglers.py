"""Keep users' code silent where it outlives its evaluation, as a thread that timed out does.

By then the process has its output back, so only that work may be silenced. Python does not record
on whose behalf a thread works. We therefore wrap the ways of starting such work and the ways in
which it speaks, for as long as an evaluation or any of its work is under way.
"""

import logging
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

_Function = Callable[..., Any]


@dataclass(eq=False)
class Evaluation:
    """One run of users' code. Only if it `abandons_calls` is its work silenced when it ends."""

    abandons_calls: bool = False
    is_silenced: bool = False


# The evaluation that the running code belongs to, unless its output is shown anyway.
_evaluation: ContextVar[Evaluation | None] = ContextVar("evaluation", default=None)
_lock = threading.RLock()
_under_way: dict[object, Evaluation] = {}
# For each wrapped attribute: its owner, the owner's own earlier value, and the wrapper.
_wrapped: dict[tuple[int, str], tuple[object, object, _Function]] = {}


@contextmanager
def silenced_stragglers(*, show: bool) -> Iterator[Evaluation]:
    """Abandoned work that is started in here says nothing afterwards, unless `show` is on."""
    evaluation = Evaluation()
    _begin(evaluation, evaluation)
    try:
        watch_streams()
        with _on_behalf_of(None if show else evaluation):
            yield evaluation
    finally:
        evaluation.is_silenced = evaluation.abandons_calls
        # Otherwise, a thread that lives on is the application's own, and is let be.
        for work, owner in list(_under_way.items()):
            if owner is evaluation and (work is evaluation or not evaluation.is_silenced):
                _end(work)


def watch_streams() -> None:
    """Close the present standard streams to stragglers. They stay the same objects."""
    for stream in (sys.stdout, sys.stderr, sys.__stdout__, sys.__stderr__):
        with suppress(AttributeError):  # there is none, or it takes no attributes
            _wrap(stream, "write", _unless_straggling)


def _begin(work: object, evaluation: Evaluation) -> None:
    with _lock:
        _under_way[work] = evaluation
        _wrap(threading.Thread, "start", _starting)
        _wrap(ThreadPoolExecutor, "submit", _submitting)
        _wrap(subprocess.Popen, "__init__", _spawning)
        _wrap(logging.Logger, "handle", _unless_straggling)


def _end(work: object) -> None:
    with _lock:
        _under_way.pop(work, None)
        while _wrapped and not _under_way:
            (_, name), (owner, earlier, wrapper) = _wrapped.popitem()
            if vars(owner).get(name) is not wrapper:  # other code has wrapped it in turn
                continue
            if earlier is None:
                delattr(owner, name)
            else:
                setattr(owner, name, earlier)


def _wrap(owner: object, name: str, wrapping: Callable[[_Function], _Function]) -> None:
    with _lock:
        if (id(owner), name) not in _wrapped:
            earlier = getattr(owner, "__dict__", {}).get(name)
            wrapper = wrapping(getattr(owner, name))
            setattr(owner, name, wrapper)
            _wrapped[id(owner), name] = owner, earlier, wrapper


@contextmanager
def _on_behalf_of(evaluation: Evaluation | None) -> Iterator[None]:
    earlier = _evaluation.get()
    _evaluation.set(evaluation)
    try:
        yield
    finally:
        _evaluation.set(earlier)


def _is_straggling() -> bool:
    evaluation = _evaluation.get()
    return evaluation is not None and evaluation.is_silenced


def _unless_straggling(speak: _Function) -> _Function:
    def wrapper(*arguments: Any, **keywords: Any) -> Any:
        return 0 if _is_straggling() else speak(*arguments, **keywords)

    return wrapper


def _starting(start: _Function) -> _Function:
    def wrapper(thread: threading.Thread) -> None:
        evaluation, run = _evaluation.get(), thread.run

        def run_on_behalf() -> None:
            _evaluation.set(evaluation)
            try:
                run()
            except BaseException:
                if not _is_straggling():  # a traceback may quote the question
                    raise
            finally:
                vars(thread).pop("run", None)
                _end(thread)

        if evaluation and thread.ident is None:
            _begin(thread, evaluation)
            vars(thread)["run"] = run_on_behalf
        start(thread)

    return wrapper


def _submitting(submit: _Function) -> _Function:
    def wrapper(pool: object, function: _Function, /, *arguments: Any, **keywords: Any) -> Any:
        if (evaluation := _evaluation.get()) is None:
            return submit(pool, function, *arguments, **keywords)

        def call_on_behalf() -> Any:
            with _on_behalf_of(evaluation):
                return function(*arguments, **keywords)

        with _on_behalf_of(None):  # the pool's threads may later work for other code
            future: Future[Any] = submit(pool, call_on_behalf)
        _begin(future, evaluation)
        future.add_done_callback(_end)
        return future

    return wrapper


def _spawning(spawn: _Function) -> _Function:
    def wrapper(process: object, *arguments: Any, **keywords: Any) -> None:
        # The fifth positional argument would be stdout.
        if _is_straggling() and len(arguments) < 5:
            for stream in ("stdout", "stderr"):
                if keywords.get(stream) in (None, sys.stdout, sys.stderr):
                    keywords[stream] = subprocess.DEVNULL
        spawn(process, *arguments, **keywords)

    return wrapper

"""Call users' code, and describe its failures without their text, which may hold a question."""

import inspect
import re
import traceback
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from eval_metrics.errors import InputError
from eval_metrics.files.user_code import accepts, load

Function = Callable[..., Any]


class UnusableResultError(Exception):
    """Users' code returned something that cannot be scored. The message is ours, and safe."""

    def __init__(self, value: object, wanted: str) -> None:
        super().__init__(f"gave no {wanted} (it returned type {type(value).__name__})")


class CallFailedError(Exception):
    """Users' code failed on one question. The message is fit for a report."""


def resolve(given: object) -> Any:
    """The object itself, or the one that `package.module:name` or `file.py:name` names."""
    return load(given) if isinstance(given, str) else given


def checked_function(target: object, option: str, second: str) -> Function:
    """A function of a question and one more argument, so that no run is spent on a wrong one."""
    if inspect.isclass(target) or not callable(target) or not accepts(target, "question", second):
        raise InputError(
            f"{option}: cannot be called as (question, {second}). "
            "Name a function with those two parameters, or wrap yours in one."
        )
    if inspect.iscoroutinefunction(target):
        raise InputError(
            f"{option}: is asynchronous. Wrap it in a plain function that calls asyncio.run."
        )
    return target


def field(value: object, name: str) -> Any:
    """A dict's entry or an object's attribute; None when it has neither."""
    return value.get(name) if isinstance(value, Mapping) else getattr(value, name, None)


@contextmanager
def blamed_on(who: str) -> Iterator[None]:
    """Turn any failure into a CallFailedError, also sys.exit() and a cancelled asyncio task."""
    try:
        yield
    except KeyboardInterrupt:
        raise
    except UnusableResultError as error:
        raise CallFailedError(f"{who} {error}") from None
    except BaseException as error:
        *_, (frame, line) = traceback.walk_tb(error.__traceback__)
        place = f"{Path(frame.f_code.co_filename).name}:{line}"
        raise CallFailedError(f"{who} raised {type(error).__name__} at {place}") from None


def code_files(*given: object) -> list[str]:
    """The files below the working folder that these names may load, for no output to replace."""
    files = []
    for location in (name.rpartition(":")[0] for name in given if isinstance(name, str)):
        module = location.replace(".", "/")
        files += [location, f"{module}.py", f"{module}/__init__.py"]
    return files


WITHHELD = "[withheld]"
# A shorter text, such as "help" or "yes", cannot be told from a label or a reason's own words.
SHORTEST_PRIVATE_TEXT = 10


def withheld(text: str, private_texts: Iterable[str]) -> str:
    """The text with each whole quotation of a private one taken out, in any letter case."""
    if len(text) < SHORTEST_PRIVATE_TEXT:
        return text
    for private in sorted(map(str.strip, private_texts), key=len, reverse=True):
        if len(private) >= SHORTEST_PRIVATE_TEXT and private.lower() in text.lower():
            text = re.sub(rf"(?i)(?<![a-z0-9]){re.escape(private)}(?![a-z0-9])", WITHHELD, text)
    return text

"""What the runner is asked to call, how, and what came of it."""

import dataclasses
import math
import os
import random
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from eval_metrics.errors import InputError
from eval_metrics.files.user_code.loading import Code
from eval_metrics.files.user_code.usage import CallSummary, Usage, read_usage

MAX_CONCURRENCY = 1000
MAX_RETRIES = 100
FIRST_BACKOFF_SECONDS = 0.5
LONGEST_BACKOFF_SECONDS = 60.0

# Our own, so that a retry does not move the random numbers of users' code.
_jitter = random.Random()


@dataclass(frozen=True)
class RunnerOptions:
    """The options of every command that calls users' code."""

    concurrency: int = 1
    timeout: float | None = None
    retries: int = 0
    resume: bool = False

    def __post_init__(self) -> None:
        for option, value, least, most in [
            ("--concurrency", self.concurrency, 1, MAX_CONCURRENCY),
            ("--retries", self.retries, 0, MAX_RETRIES),
        ]:
            if not isinstance(value, int) or not least <= value <= most:
                raise InputError(
                    f"{option} is {value}. Give a whole number from {least} to {most:,}."
                )
        if self.timeout is not None and not 0 < self.timeout < math.inf:
            raise InputError(f"--timeout is {self.timeout}. Give a number of seconds above 0.")


@dataclass(frozen=True)
class Step:
    """One call of users' code for each item.

    `call(item)` calls the code, and may return an awaitable. `read(item, reply)` turns the reply
    into the item of the next step or, in the last step, into the value that is kept. That value may
    be saved for resuming, so it must be plain JSON data and hold nothing private.
    """

    who: str
    code: Code
    call: Callable[[Any], Any]
    read: Callable[[Any, Any], Any]
    is_async: bool = False


class UnusableReplyError(Exception):
    """A reply that cannot be scored, as `read` reports it. It is not retried."""

    @classmethod
    def lacking(cls, wanted: str, reply: object) -> "UnusableReplyError":
        return cls(f"gave no {wanted} (it returned type {type(reply).__name__})")


class CallTimeoutError(Exception):
    """A call that ran past the time limit."""


@dataclass(frozen=True, slots=True)
class Failure:
    """Why an item has no value. `cause` never holds the text of an exception of users' code."""

    who: str
    cause: str
    unusable: bool = False

    @classmethod
    def of(cls, who: str, error: BaseException) -> "Failure":
        if isinstance(error, UnusableReplyError | CallTimeoutError):
            return cls(who, str(error), isinstance(error, UnusableReplyError))
        cause, last = f"raised {type(error).__name__}", error.__traceback__
        while last and last.tb_next:
            last = last.tb_next
        if last:
            cause += f" at {os.path.basename(last.tb_frame.f_code.co_filename)}:{last.tb_lineno}"
        return cls(who, cause)

    def __str__(self) -> str:
        return f"{self.who} {self.cause}"


@dataclass
class Calls:
    """The outcome of each item, by its position. One that failed has no value and no time."""

    values: list[Any]
    seconds: list[float | None]
    failures: dict[int, Failure] = dataclasses.field(default_factory=dict)
    usage: dict[int, Usage] = dataclasses.field(default_factory=dict)
    were_some_abandoned: bool = False

    def summary(self) -> CallSummary:
        return CallSummary.of(self.seconds, self.usage.values())

    def add_usage(self, at: int, reply: object) -> None:
        for name, amount in read_usage(reply).items():
            usage = self.usage.setdefault(at, {})
            usage[name] = usage.get(name, 0) + amount


def backoff_seconds(error: BaseException, attempt: int) -> float:
    """How long to wait after a failed attempt, counted from 0. A Retry-After header is heeded."""
    wait = FIRST_BACKOFF_SECONDS * 2.0**attempt * _jitter.uniform(0.75, 1)
    headers = getattr(getattr(error, "response", error), "headers", None)
    asked = str(headers.get("Retry-After")) if headers and hasattr(headers, "get") else ""
    return min(max(wait, int(asked) if asked.isdecimal() else 0), LONGEST_BACKOFF_SECONDS)

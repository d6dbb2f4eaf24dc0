"""One list of items on its way through users' code, and the plain way to get it there."""

import inspect
import time
import traceback
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from eval_metrics.files.user_code.calls import (
    Calls,
    Failure,
    RunnerOptions,
    Step,
    UnusableReplyError,
    backoff_seconds,
)


@dataclass
class Batch:
    """The items of one run, with their outcomes so far.

    `finished` is told the position of each item that is done. `stopped` fills when a signal
    arrives, so that code which swallows a KeyboardInterrupt is stopped all the same.
    """

    steps: Sequence[Step]
    items: Sequence[Any]
    calls: Calls
    options: RunnerOptions
    show_logs: bool
    stopped: list[int]
    finished: Callable[[int], None] | None

    @property
    def switches_imports(self) -> bool:
        """Whether the steps belong to several applications, whose imports must take turns."""
        return len({step.code.scope for step in self.steps} - {None}) > 1

    def retry_after(self, at: int, step: Step, error: BaseException, attempt: int) -> float | None:
        """The seconds to wait before the next attempt, or None once the item has failed."""
        if self.stopped or isinstance(error, KeyboardInterrupt):
            raise KeyboardInterrupt from None
        unusable = isinstance(error, UnusableReplyError)
        if self.show_logs and not unusable:
            traceback.print_exception(error)
        if attempt < self.options.retries and not unusable:
            return backoff_seconds(error, attempt)
        self.calls.failures[at] = Failure.of(step.who, error)
        return None


def call_in_turn(batch: Batch, positions: Iterable[int]) -> None:
    """Call plain functions one at a time in this thread, at the least cost for each call."""
    items, calls, finished, stopped = batch.items, batch.calls, batch.finished, batch.stopped
    values, seconds, clock = calls.values, calls.seconds, time.perf_counter
    steps = list(map(_with_own_imports, batch.steps)) if batch.switches_imports else batch.steps
    for at in positions:
        value, elapsed = items[at], 0.0
        for step in steps:
            attempt = 0
            while True:
                try:
                    start = clock()
                    reply = step.call(value)
                    if type(reply) is not str:
                        reply = awaited(reply)
                    took = clock() - start
                    if type(reply) is not str:
                        calls.add_usage(at, reply)
                    value = step.read(value, reply)
                    elapsed += took
                    break
                except BaseException as error:  # sys.exit() and a cancelled task too
                    if (wait := batch.retry_after(at, step, error, attempt)) is None:
                        attempt = -1
                        break
                time.sleep(wait)
                attempt += 1
            if attempt < 0:
                break
        else:
            if stopped:
                raise KeyboardInterrupt
            values[at], seconds[at] = value, elapsed
        if finished:
            finished(at)


def _with_own_imports(step: Step) -> Step:
    def call(item: Any) -> Any:
        with step.code.imports():
            return awaited(step.call(item))

    def read(item: Any, reply: Any) -> Any:
        with step.code.imports():
            return step.read(item, reply)

    return Step(step.who, step.code, call, read)


def awaited(reply: Any) -> Any:
    """The reply itself, or what it gives on the loop that all of users' coroutines share."""
    if not inspect.isawaitable(reply):
        return reply
    from eval_metrics.files.user_code.event_loop import run_on_loop

    return run_on_loop(reply)

"""Calls that overlap or have a time limit: coroutines on one loop, plain functions in threads."""

import asyncio
import ctypes
import inspect
import threading
import time
from collections.abc import AsyncIterator, Callable, Iterable, Iterator
from contextlib import asynccontextmanager, suppress
from queue import SimpleQueue
from typing import Any

from eval_metrics.files.user_code.batch import Batch
from eval_metrics.files.user_code.calls import CallTimeoutError, Step
from eval_metrics.files.user_code.event_loop import cancel, run_on_loop

_POLL_SECONDS = 0.005
# A signal that another thread takes is handled only when the loop next wakes.
_WAKE_SECONDS = 0.1

# A reply, or the exception in its place. Raised in a task, SystemExit would stop the whole loop.
_Attempt = tuple[Any, BaseException | None]


def call_overlapping(batch: Batch, positions: Iterable[int]) -> None:
    pending = iter(positions)

    async def work() -> None:
        count = min(batch.options.concurrency, len(batch.items))
        workers = [asyncio.create_task(_Worker(batch).work(pending)) for _ in range(count)]
        try:
            busy = set(workers)
            while busy:
                done, busy = await asyncio.wait(
                    busy, timeout=_WAKE_SECONDS, return_when="FIRST_EXCEPTION"
                )
                for worker in done:
                    worker.result()
        finally:
            await cancel(*workers)

    if batch.items:
        try:
            run_on_loop(work())
        except _StoppedError:
            raise KeyboardInterrupt from None


class _StoppedError(Exception):
    """A KeyboardInterrupt in a form that a task can pass on."""


class _Worker:
    """One of the `concurrency` callers, which takes the next item whenever it is free."""

    def __init__(self, batch: Batch) -> None:
        self._batch = batch
        self._switches_imports = batch.switches_imports
        self._thread: _CallThread | None = None

    async def work(self, pending: Iterator[int]) -> None:
        try:
            for at in pending:
                await self._ask(at)
                if self._batch.finished:
                    self._batch.finished(at)
        except KeyboardInterrupt:
            raise _StoppedError from None
        finally:
            self._drop_thread()

    async def _ask(self, at: int) -> None:
        batch = self._batch
        value, elapsed = batch.items[at], 0.0
        for step in batch.steps:
            for attempt in range(batch.options.retries + 1):
                async with self._imports(step):
                    start = time.perf_counter()
                    reply, error = await self._within_time_limit(step, value)
                    took = time.perf_counter() - start
                    if error is None:
                        try:
                            batch.calls.add_usage(at, reply)
                            value = step.read(value, reply)
                            elapsed += took
                            break
                        except BaseException as unreadable:
                            error = unreadable
                if (wait := batch.retry_after(at, step, error, attempt)) is None:
                    return
                await asyncio.sleep(wait)
        if batch.stopped:
            raise KeyboardInterrupt
        batch.calls.values[at], batch.calls.seconds[at] = value, elapsed

    async def _within_time_limit(self, step: Step, item: Any) -> _Attempt:
        limit = self._batch.options.timeout
        task = asyncio.create_task(self._attempt(step, item))
        try:
            await asyncio.wait([task], timeout=limit)
            if task.done():
                return task.result()
            return None, CallTimeoutError(f"timed out after {limit:g} s")
        finally:
            if not task.done():
                self._batch.calls.were_some_abandoned = True
                self._drop_thread()
                await cancel(task)

    async def _attempt(self, step: Step, item: Any) -> _Attempt:
        try:
            if step.is_async:
                reply = step.call(item)
            else:
                self._thread = self._thread or _CallThread()
                reply, error = await self._thread.call(lambda: step.call(item))
                if error is not None:
                    return None, error
            return await reply if inspect.isawaitable(reply) else reply, None
        except BaseException as error:  # sys.exit() and a cancelled task too
            return None, error

    @asynccontextmanager
    async def _imports(self, step: Step) -> AsyncIterator[None]:
        scope = step.code.scope if self._switches_imports else None
        # To wait on the scope's lock would block the loop, and with it the calls that hold it.
        while scope and not scope.try_enter():
            await asyncio.sleep(_POLL_SECONDS)
        try:
            yield
        finally:
            if scope:
                scope.__exit__()

    def _drop_thread(self) -> None:
        if self._thread:
            self._thread.stop()
        self._thread = None


class _CallThread:
    """A thread for plain functions. Unlike an executor's, one that hangs does not delay exit."""

    def __init__(self) -> None:
        self._loop = asyncio.get_running_loop()
        self._requests: SimpleQueue[Callable[[], Any] | None] = SimpleQueue()
        self._busy = False
        self._thread = threading.Thread(target=self._serve, name="user code", daemon=True)
        self._thread.start()

    def call(self, function: Callable[[], Any]) -> "asyncio.Future[_Attempt]":
        self._answer: asyncio.Future[_Attempt] = self._loop.create_future()
        self._busy = True
        self._requests.put(function)
        return self._answer

    def stop(self) -> None:
        self._requests.put(None)
        if self._busy:
            # Left to run on, the call could go on spending, or write past the streams' silence.
            # This raises SystemExit in it as soon as whatever it is waiting for returns.
            ctypes.pythonapi.PyThreadState_SetAsyncExc(
                ctypes.c_ulong(self._thread.ident or 0), ctypes.py_object(SystemExit)
            )

    def _serve(self) -> None:
        with suppress(SystemExit, RuntimeError):  # it was stopped, or the loop has closed
            while function := self._requests.get():
                attempt: _Attempt
                try:
                    attempt = function(), None
                except BaseException as error:
                    attempt = None, error
                self._busy = False
                self._loop.call_soon_threadsafe(self._deliver, attempt)

    def _deliver(self, attempt: _Attempt) -> None:
        if not self._answer.done():
            self._answer.set_result(attempt)

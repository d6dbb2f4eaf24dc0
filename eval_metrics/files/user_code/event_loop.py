"""The one event loop on which users' coroutines run, so that they can share a client."""

import asyncio
import threading
import weakref
from collections.abc import Awaitable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any

_CLEAN_UP_SECONDS = 1.0
# With asyncio's few threads, calls that hang in `to_thread` would make the rest time out too.
_MOST_THREADS = 4096
# A client outlives one evaluation, and its connections are tied to the loop that opened them.
_kept = threading.local()


def run_on_loop(work: Awaitable[Any]) -> Any:
    """Wait for the work, whether or not the caller is inside a running loop, as a notebook is."""
    if not hasattr(_kept, "loop"):
        _kept.loop = asyncio.new_event_loop()
        _kept.loop.set_default_executor(ThreadPoolExecutor(_MOST_THREADS))
        weakref.finalize(threading.current_thread(), _kept.loop.close)
    loop: asyncio.AbstractEventLoop = _kept.loop
    task = asyncio.ensure_future(work, loop=loop)
    if not _inside_a_loop():
        return _run(loop, task)
    with ThreadPoolExecutor(1) as thread:
        try:
            return thread.submit(_run, loop, task).result()
        finally:
            loop.call_soon_threadsafe(task.cancel)


async def cancel(*tasks: "asyncio.Future[Any]") -> None:
    """Cancel the tasks, and give them a moment to clean up while their output is still diverted."""
    for task in tasks:
        task.cancel()
    await asyncio.wait(tasks, timeout=_CLEAN_UP_SECONDS)


def _run(loop: asyncio.AbstractEventLoop, task: "asyncio.Future[Any]") -> Any:
    try:
        return loop.run_until_complete(task)
    finally:
        while not task.done():
            with suppress(KeyboardInterrupt):
                loop.run_until_complete(cancel(task))
                break


def _inside_a_loop() -> bool:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return False
    return True

"""Keep what users' code prints and logs out of our results, and out of its own log files."""

import logging
import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from eval_metrics.files.user_code.stragglers import Evaluation, silenced_stragglers, watch_streams

_lock = threading.Lock()
# The process has one standard output, so evaluations that overlap share one diversion.
_shown: list[bool] = []
_original: list["_Output"] = []


class _Output:
    """Where the process's output went, and how much it logged, when this was made."""

    def __init__(self) -> None:
        _flush()
        self._streams = sys.stdout, sys.stderr
        self._descriptors = {descriptor: os.dup(descriptor) for descriptor in (1, 2)}
        self._disabled_level = logging.root.manager.disable

    def divert(self, *, show: bool) -> None:
        _flush()
        target = os.dup(self._descriptors[2]) if show else os.open(os.devnull, os.O_WRONLY)
        for descriptor in self._descriptors:
            os.dup2(target, descriptor)
        os.close(target)
        # A stream of its own, which the code may wrap, close or give to a logging handler.
        stream = open(2, "w", buffering=1, errors="backslashreplace", closefd=False)  # noqa: SIM115
        sys.stdout = sys.stderr = stream
        watch_streams()
        logging.disable(self._disabled_level if show else sys.maxsize)

    def restore(self) -> None:
        _flush()
        sys.stdout, sys.stderr = self._streams
        for descriptor, original in self._descriptors.items():
            os.dup2(original, descriptor)
            os.close(original)
        logging.disable(self._disabled_level)


@contextmanager
def diverted_output(*, show: bool) -> Iterator[Evaluation]:
    """Send all that is printed to standard error or, with `show` off, silence it and `logging`.

    The descriptors are diverted too, which catches child processes and native libraries.
    """
    with silenced_stragglers(show=show) as evaluation, _diverted(show=show):
        yield evaluation


@contextmanager
def _diverted(*, show: bool) -> Iterator[None]:
    with _lock:
        if not _shown:
            _original.append(_Output())
        _shown.append(show)
        _original[0].divert(show=all(_shown))
    try:
        yield
    finally:
        with _lock:
            _shown.remove(show)
            if _shown:
                _original[0].divert(show=all(_shown))
            else:
                _original.pop().restore()


def _flush() -> None:
    for stream in filter(None, (sys.stdout, sys.stderr, sys.__stdout__, sys.__stderr__)):
        with suppress(ValueError):  # the code has closed or detached it
            stream.flush()

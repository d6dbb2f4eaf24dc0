"""A progress bar on standard error: on a terminal only, and only once work has taken a second."""

import os
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

DELAY_SECONDS = 1.0
_REFRESH_SECONDS = 0.2


@contextmanager
def progress_bar(description: str = "Working") -> Iterator[Callable[[float], None] | None]:
    """Yields a function to tell the share that is done, or None where nothing is shown."""
    if not sys.stderr.isatty():
        yield None
        return
    shares, finished = [0.0], threading.Event()

    def draw() -> None:
        if finished.wait(DELAY_SECONDS):
            return
        from rich.console import Console
        from rich.progress import BarColumn, Progress, TaskProgressColumn, TimeElapsedColumn

        columns = description, BarColumn(), TaskProgressColumn(), TimeElapsedColumn()
        with Progress(
            *columns,
            console=Console(file=terminal),
            transient=True,
            redirect_stdout=False,
            redirect_stderr=False,
        ) as bar:
            task = bar.add_task(description, total=1)
            while not finished.wait(_REFRESH_SECONDS):
                bar.update(task, completed=shares[-1])

    # A copy, since standard error itself is silenced while users' code runs.
    with open(os.dup(sys.stderr.fileno()), "w", encoding=sys.stderr.encoding) as terminal:
        thread = threading.Thread(target=draw, name="progress", daemon=True)
        thread.start()
        try:
            yield shares.append
        finally:
            finished.set()
            thread.join()

"""The one runner of users' code: it guards the output, and loses no call that has finished."""

import os
import signal
import threading
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any, Self

from eval_metrics.errors import counted
from eval_metrics.files.paths import StrPath
from eval_metrics.files.user_code.batch import Batch, call_in_turn
from eval_metrics.files.user_code.calls import Calls, RunnerOptions, Step
from eval_metrics.files.user_code.guard import diverted_output
from eval_metrics.files.user_code.journal import FinishedRun, Journal, Receipt, digest
from eval_metrics.files.user_code.recording import Recording
from eval_metrics.notices import Notice


class Interrupted(KeyboardInterrupt):
    """Ctrl-C or SIGTERM during a run. The message says what was saved, and how to go on."""

    def __init__(self, message: str, signal_number: int) -> None:
        super().__init__(message)
        self.exit_code = 128 + signal_number


class Runner:
    """The context in which one command loads and calls users' code.

    With an `output`, each finished call is saved beside it at once. Without one, the calls are
    saved in the working folder on an interrupt, in a file whose name follows from `job`.
    """

    def __init__(
        self,
        options: RunnerOptions,
        *,
        job: str,
        output: StrPath | None = None,
        show_logs: bool = False,
        progress: Callable[[float], None] | None = None,
    ) -> None:
        self._options, self._show_logs, self._progress = options, show_logs, progress
        name = f"{Path(output)}.resume" if output else f"eval-metrics-{digest(job)[:8]}.resume"
        self._journal = Journal(Path(name).absolute())
        self._name, self._output = name, output
        self._saves_at_once = output is not None or options.resume
        self._recordings: list[Recording] = []
        self._signals: list[int] = []
        self._closing = False

    def __enter__(self) -> Self:
        self._saved = self._journal.read() if self._options.resume else {}
        with ExitStack() as stack:
            self._evaluation = stack.enter_context(diverted_output(show=self._show_logs))
            for number in _unhandled_signals():
                stack.callback(signal.signal, number, signal.signal(number, self._interrupt))
            self._stack = stack.pop_all()
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        self._closing = True
        interrupted = isinstance(error, KeyboardInterrupt) or bool(self._signals)
        failed = any(recording.calls.failures for recording in self._recordings)
        complete = error is None and not interrupted and not failed
        abandoned = (recording.calls.were_some_abandoned for recording in self._recordings)
        self._evaluation.abandons_calls = interrupted or any(abandoned)
        with self._stack:
            try:
                if interrupted or (self._saves_at_once and not complete):
                    for recording in self._recordings:
                        recording.save()
            finally:
                self._journal.close(remove=complete)
            for recording in self._recordings:
                recording.note_states()
        if interrupted:
            raise Interrupted(self._farewell(), (*self._signals, signal.SIGINT)[0]) from None

    def run(
        self,
        steps: Sequence[Step],
        items: Sequence[Any],
        *,
        key: Callable[[Any], str],
        name: str = "",
        share: tuple[float, float] = (0, 1),
    ) -> Calls:
        """Put each item through the steps.

        A saved call is used again for the same code, `name` and `key(item)`, so those two must
        cover all that the code is told. `share` is this run's part of the progress bar.
        """
        calls = Calls([None] * len(items), [None] * len(items))
        recording = Recording(self._journal, calls, steps, name, lambda at: key(items[at]))
        pending = recording.restore(self._saved)
        self._recordings.append(recording)
        if self._saves_at_once:
            recording.start_journal()
        finished = self._listener(recording, len(items), len(pending), share)
        batch = Batch(steps, items, calls, self._options, self._show_logs, self._signals, finished)
        with ExitStack() as imports:
            if not batch.switches_imports:
                for step in steps:
                    imports.enter_context(step.code.imports())
            recording.note_sources()
            imports.callback(recording.note_sources)
            if self._needs_loop(steps):
                from eval_metrics.files.user_code.overlapping import call_overlapping

                call_overlapping(batch, pending)
            else:
                call_in_turn(batch, pending)
        calls.failures = dict(sorted(calls.failures.items()))
        return calls

    def receipt(self) -> Receipt:
        """The receipt of the last run."""
        files = {os.path.relpath(file): saved for file, saved in self._journal.files.items()}
        return Receipt(self._recordings[-1].prefix, dict(sorted(files.items())))

    def resume_from(self, read: Callable[[StrPath], FinishedRun | None]) -> None:
        """With `--resume` and no journal, take the calls of the finished run in the output."""
        if not self._options.resume or self._journal.exists():
            return
        finished = read(self._output) if self._output and os.path.exists(self._output) else None
        if finished and self._journal.adopt(finished.receipt.files):
            prefix = finished.receipt.digest
            self._saved = {digest(prefix + key): call for key, call in finished.calls.items()}

    def notices(self) -> list[Notice]:
        """What came of `--resume`."""
        if not self._options.resume:
            return []
        if reused := sum(recording.restored for recording in self._recordings):
            message = f"Resumed with {counted(reused, 'finished call')} of an earlier run."
            return [Notice("runner.resumed", message, "info")]
        message = (
            "There was no saved call for this code and these inputs, so every call was made anew."
        )
        return [Notice("runner.nothing_to_resume", message, "info")]

    def _needs_loop(self, steps: Sequence[Step]) -> bool:
        overlaps = self._options.concurrency > 1 or self._options.timeout is not None
        return overlaps or any(step.is_async for step in steps)

    def _listener(
        self, recording: Recording, total: int, pending: int, share: tuple[float, float]
    ) -> Callable[[int], None] | None:
        record, progress = recording.record if self._saves_at_once else None, self._progress
        if progress is None:
            return record
        done, stride = total - pending, total // 1000 + 1

        def finished(at: int) -> None:
            nonlocal done
            if record:
                record(at)
            done += 1
            if done % stride == 0:
                progress(share[0] + (share[1] - share[0]) * done / total)

        return finished

    def _farewell(self) -> str:
        times = [seconds for one in self._recordings for seconds in one.calls.seconds]
        if not (answered := len(times) - times.count(None)):
            return "Stopped before any call had finished."
        return (
            f"Stopped after {answered:,} of {counted(len(times), 'call')}, which are saved in "
            f"{self._name}. Run the same command with --resume to ask only for the rest."
        )

    def _interrupt(self, signal_number: int, frame: object) -> None:
        self._signals.append(signal_number)
        if not self._closing:  # a second signal must not cut the saving short
            raise KeyboardInterrupt


def _unhandled_signals() -> list[signal.Signals]:
    """Ctrl-C and SIGTERM, unless the program has a handler of its own or this thread gets none."""
    if threading.current_thread() is not threading.main_thread():
        return []
    defaults = (signal.SIG_DFL, signal.default_int_handler)
    return [one for one in (signal.SIGINT, signal.SIGTERM) if signal.getsignal(one) in defaults]

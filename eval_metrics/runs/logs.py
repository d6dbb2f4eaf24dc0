"""Read the harnesses' logs that were found, and check the choice of a score against them."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from eval_metrics.columns.columns import Texts
from eval_metrics.errors import InputError, counted, listed, quoted, suggestion
from eval_metrics.notices import Notice
from eval_metrics.runs.readers.log import HarnessLog, Reader, UnusableLogError
from eval_metrics.runs.scanning import Found, RunFiles
from eval_metrics.runs.systems.parts import RunsPart

if TYPE_CHECKING:
    from eval_metrics.runs.reading import Request

# A folder may hold hundreds of logs of which the same is to be said.
_MOST_NOTICES = 5


class HarnessLogs:
    """All the logs of one command. Those that have runs are in `parts`."""

    def __init__(self, files: RunFiles, request: "Request") -> None:
        self.parts: dict[RunsPart, HarnessLog] = {}
        self.unusable: list[UnusableLogError] = []
        self._score = request.score
        self._all: list[HarnessLog] = []
        self._by_first_id: dict[tuple[object, ...], HarnessLog] = {}
        for reader, found in files.logs.items():
            for name in dict.fromkeys(each.name for each in found):
                self._read(reader, {each.path: each for each in found if each.name == name})
            request.advance(len(found))
        if request.digests:
            for path in {path for log in self._all for path in log.files}:
                request.digests.add_file(path)

    def _read(self, reader: Reader, files: dict[Path, Found]) -> None:
        for log in reader.read(list(files), self._score):
            if isinstance(log, UnusableLogError):
                if log.path in files and files[log.path].is_named and len(files) == 1:
                    raise log
                self.unusable.append(log)
                continue
            self._all.append(log)
            if log.runs:
                paths = (path for path in (log.path, *log.files) if path in files)
                found = files[next(paths, next(iter(files)))]
                size = len(log.runs)
                part = RunsPart(
                    log.path, found.given, found.name, log.system, size, reader, log.setup
                )
                if not self._is_copy(part, log):
                    self.parts[part] = log

    def _is_copy(self, part: RunsPart, log: HarnessLog) -> bool:
        """Whether the same trials, by the harness's own ids, were found through the same path."""
        key = part.name, part.origin, part.system, log.runs[0].run_id
        first = self._by_first_id.setdefault(key, log)
        return log.runs[0].run_id is not None and first is not log and first.runs == log.runs

    def add_keys(self) -> None:
        for part, log in self.parts.items():
            part.tasks = np.fromiter({hash((r.dataset, r.task_id)) for r in log.runs}, np.int64)
            part.ids = Texts.of(list({run.run_id for run in log.runs if run.run_id})).hashes()

    def check_score(self, columns: frozenset[str]) -> None:
        """Refuses a `--score` that neither a log nor a table's `columns` have."""
        if self._score is None or not self._all or self._score.strip().lower() in columns:
            return
        if any(log.scores and not log.lacks_score for log in self._all):
            return
        if self.unusable:
            raise self.unusable[0]
        names = list({name: 0 for log in self._all for name in log.scores})
        remedy = suggestion(self._score, names) if names else "They have only one: leave it out."
        raise InputError(f"--score: the logs have no score {quoted(self._score)}. {remedy}")

    def notices(self) -> list[Notice]:
        notices = [notice for log in self._all for notice in log.notices]
        for error in self.unusable:
            notices.append(Notice("runs.log_unusable", f"Not read: {error}", partial=True))
        return [*_fewer(list(dict.fromkeys(notices))), *self._score_notices()]

    def _score_notices(self) -> list[Notice]:
        lacking = [log for log in self._all if log.lacks_score]
        if not lacking:
            return []
        files = sorted({str(log.files[0]) for log in lacking})
        message = (
            f"No number counts {counted(len(files), 'log')} without the score "
            f"{quoted(self._score)} ({listed(files)})."
        )
        # A task may not have that score; but a system that has it nowhere would vanish.
        measured = {(log.system, log.path.parent) for log in self.parts.values()}
        is_lost = any((log.system, log.path.parent) not in measured for log in lacking)
        return [Notice("runs.score_missing", message, partial=is_lost)]


def _fewer(notices: list[Notice]) -> Iterator[Notice]:
    for code in dict.fromkeys(notice.code for notice in notices):
        alike = [notice for notice in notices if notice.code == code]
        yield from alike[:_MOST_NOTICES]
        if rest := alike[_MOST_NOTICES:]:
            message = f"The same holds for {counted(len(rest), 'more log')}."
            yield Notice(code, message, rest[0].severity, any(each.partial for each in rest))

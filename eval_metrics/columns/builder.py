"""Gather raw cells from many files into typed columns."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from eval_metrics.columns.cells import NULL, Cells, Chunk
from eval_metrics.columns.columns import Array, Column
from eval_metrics.columns.types import Type
from eval_metrics.files.values import is_missing

if TYPE_CHECKING:
    from concurrent.futures import Future, ThreadPoolExecutor

# Rows are parsed this many at a time, and in a large table on a second thread.
CHUNK_ROWS, LARGE_TABLE_ROWS = 4_096, 32_768
_MAX_BACKLOG = 4


class Built(NamedTuple):
    """`file` is the file of each row. `unreadable` has, by column and row, the text refused."""

    columns: dict[str, Column]
    file: Array
    unreadable: dict[str, dict[int, str]]


class Builder:
    """Small files are parsed together, since NumPy's cost is per call. Large ones are parsed on a
    second thread, while SQLite reads on.
    """

    def __init__(self, types: Mapping[str, Type], *, keep_unreadable: bool = False) -> None:
        self._types = types
        self._keep_unreadable = keep_unreadable
        self._pending: list[tuple[int, int, Chunk]] = []
        self._pending_rows = 0
        self._parsed: dict[str, list[Column]] = {}
        self._files: list[Array] = []
        self._unreadable: dict[str, dict[int, str]] = {}
        self._rows = 0
        self._pool: ThreadPoolExecutor | None = None
        self._backlog: list[Future[None]] = []

    def add(self, file: int, chunk: Chunk) -> None:
        rows = next(iter(chunk.values())).count
        self._pending.append((file, rows, chunk))
        self._pending_rows += rows
        if self._pending_rows < CHUNK_ROWS:
            return
        pending, self._pending, self._pending_rows = self._pending, [], 0
        if self._rows < LARGE_TABLE_ROWS:
            self._parse(pending)
            return
        from concurrent.futures import ThreadPoolExecutor

        self._pool = self._pool or ThreadPoolExecutor(max_workers=1)
        self._backlog.append(self._pool.submit(self._parse, pending))
        if len(self._backlog) > _MAX_BACKLOG:
            self._backlog.pop(0).result()

    def build(self) -> Built:
        """Only the columns that some file had are in the result."""
        for parsing in self._backlog:
            parsing.result()
        if self._pool:
            self._pool.shutdown()
        self._parse(self._pending)
        columns = {}
        for name in list(self._parsed):
            first, *rest = self._parsed.pop(name)
            columns[name] = first.followed_by(rest) if rest else first
        return Built(columns, np.concatenate(self._files), self._unreadable)

    def _parse(self, pending: list[tuple[int, int, Chunk]]) -> None:
        files = np.array([file for file, _, _ in pending], np.int32)
        self._files.append(np.repeat(files, np.array([rows for _, rows, _ in pending], int)))
        for name, kind in self._types.items():
            if name not in self._parsed and not any(name in chunk for _, _, chunk in pending):
                continue
            cells = Cells.chained([chunk.get(name) or Cells.nulls(n) for _, n, chunk in pending])
            column = kind.parse(cells)
            if name not in self._parsed:
                self._parsed[name] = [kind.unrecorded(self._rows)] if self._rows else []
            self._parsed[name].append(column)
            if self._keep_unreadable and not column.recorded.all():
                self._note_unreadable(name, cells, column)
        self._rows += len(self._files[-1])

    def _note_unreadable(self, name: str, cells: Cells, column: Column) -> None:
        raw = cells.split()
        for row in np.flatnonzero(~column.recorded).tolist():
            text = raw[row][:100].decode(errors="replace")
            if raw[row] != NULL and not is_missing(text):
                self._unreadable.setdefault(name, {})[self._rows + row] = text

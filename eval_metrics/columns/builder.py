"""Gather raw cells from many files into typed columns."""

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple, cast

import numpy as np

from eval_metrics.columns.cells import NULL, Cells, Chunk
from eval_metrics.columns.columns import Array, Column, Texts
from eval_metrics.columns.packed import PackedLabels, chained_labels
from eval_metrics.columns.types import TEXT, Type
from eval_metrics.files.values import is_missing

if TYPE_CHECKING:
    from concurrent.futures import Future, ThreadPoolExecutor

    from eval_metrics.files.tables.arrow import ArrowArray

# Rows are parsed this many at a time, and in a large table on a second thread.
CHUNK_ROWS, LARGE_TABLE_ROWS = 4_096, 32_768
_MAX_BACKLOG = 2

# The cells of one column, which give their values for any type.
_Parser = Callable[[Type], Column]


class Built(NamedTuple):
    """Typed columns, with the `file` of each row and, by column and row, the text not readable."""

    columns: dict[str, Column]
    file: Array
    unreadable: dict[str, dict[int, str]]


class _GrowingColumn:
    """A column that is added to in place, since joining its parts would hold it twice."""

    def __init__(self, like: Column) -> None:
        self._dtype = like.values.dtype
        self._values, self._recorded = bytearray(), bytearray()
        self._labels: list[Sequence[str]] = [[""]] if isinstance(like, Texts) else []
        self._label_count = 0

    def append(self, part: Column) -> None:
        values = part.values
        if isinstance(part, Texts):
            values = np.where(part.filled, values + self._label_count, 0)
            self._labels.append(part.labels[1:])
            self._label_count += len(part.labels) - 1
        self._values.extend(np.ascontiguousarray(values, self._dtype).data)
        self._recorded.extend(np.ascontiguousarray(part.recorded).data)

    def column(self) -> Column:
        arrays = np.frombuffer(self._values, self._dtype), np.frombuffer(self._recorded, bool)
        if not self._labels:
            return Column(*arrays)
        texts = Texts(*arrays, chained_labels(self._labels))
        self._labels.clear()
        # Each chunk brought its labels again. Ids have no repeats to be rid of.
        has_repeats = isinstance(texts.labels, PackedLabels) and len(texts.labels) < len(texts)
        return texts.distinct() if has_repeats else texts


class Builder:
    """Takes chunks of raw cells, and gives typed columns.

    Small files are parsed together, since NumPy's cost is per call. Large ones are parsed on a
    second thread, while the first reads on. `absent` is the cell of a column that a chunk lacks.
    """

    def __init__(
        self, types: Mapping[str, Type], *, keep_unreadable: bool = False, absent: bytes = NULL
    ) -> None:
        self._types = types
        self._keep_unreadable = keep_unreadable
        self._absent = absent
        self._pending: list[tuple[int, int, Chunk]] = []
        self._pending_rows = 0
        self._parsed: dict[str, _GrowingColumn] = {}
        self._files: list[Array] = []
        self._unreadable: dict[str, dict[int, str]] = {}
        self._rows = 0
        self._has_arrow = False
        self._pool: ThreadPoolExecutor | None = None
        self._backlog: list[Future[None]] = []

    def add(self, file: int, chunk: Chunk, rows: int | None = None) -> None:
        """`rows` is needed only for a chunk that may have no column."""
        rows = next(iter(chunk.values())).count if rows is None else rows
        self._pending.append((file, rows, chunk))
        self._pending_rows += rows
        if self._pending_rows >= CHUNK_ROWS:
            self._flush()

    def add_arrow(self, file: int, arrays: Mapping[str, "ArrowArray"], rows: int) -> None:
        from eval_metrics.columns.arrow_cells import ArrowCells

        self._has_arrow = True
        if self._pending:
            self._flush()
        parsers: dict[str, _Parser] = {name: ArrowCells(a).parse for name, a in arrays.items()}
        self._run(lambda: self._parse(np.full(rows, file, np.int32), parsers))

    def build(self) -> Built:
        """Only the columns that some file had are in the result."""
        if self._pending or not self._files:
            self._flush()
        for parsing in self._backlog:
            parsing.result()
        if self._pool:
            self._pool.shutdown()
        if self._has_arrow:
            from eval_metrics.files.tables.arrow import release_memory

            release_memory()
        columns = {name: self._parsed.pop(name).column() for name in list(self._parsed)}
        return Built(columns, np.concatenate(self._files), self._unreadable)

    def _flush(self) -> None:
        pending, self._pending, self._pending_rows = self._pending, [], 0
        self._run(lambda: self._parse_together(pending))

    def _run(self, parse: Callable[[], None]) -> None:
        if self._rows < LARGE_TABLE_ROWS:
            parse()
            return
        from concurrent.futures import ThreadPoolExecutor

        self._pool = self._pool or ThreadPoolExecutor(max_workers=1)
        self._backlog.append(self._pool.submit(parse))
        if len(self._backlog) > _MAX_BACKLOG:
            self._backlog.pop(0).result()

    def _parse_together(self, pending: list[tuple[int, int, Chunk]]) -> None:
        def parser(name: str) -> _Parser:
            parts = [chunk.get(name) or Cells.repeated(self._absent, n) for _, n, chunk in pending]
            return lambda kind: kind.parse(Cells.chained(parts))

        files = np.array([file for file, _, _ in pending], np.int32)
        counts = np.array([rows for _, rows, _ in pending], int)
        names = {name for _, _, chunk in pending for name in chunk}
        self._parse(np.repeat(files, counts), {name: parser(name) for name in names})

    def _parse(self, files: Array, parsers: Mapping[str, _Parser]) -> None:
        self._files.append(files)
        for name, kind in self._types.items():
            if name in parsers:
                column = parsers[name](kind)
                if name not in self._parsed:
                    self._parsed[name] = _GrowingColumn(column)
                    if self._rows:
                        self._parsed[name].append(self._absent_from(kind, self._rows))
                self._parsed[name].append(column)
                if self._keep_unreadable and not column.recorded.all():
                    self._note_unreadable(name, cast(Texts, parsers[name](TEXT)), column)
            elif name in self._parsed:
                self._parsed[name].append(self._absent_from(kind, len(files)))
        self._rows += len(files)

    def _absent_from(self, kind: Type, rows: int) -> Column:
        return kind.parse(Cells.repeated(self._absent, 1)).take(np.zeros(rows, np.int32))

    def _note_unreadable(self, name: str, texts: Texts, column: Column) -> None:
        rows = np.flatnonzero(~column.recorded & texts.filled)
        rows = rows[~texts.take(rows).each(is_missing)]
        for row, text in zip(rows.tolist(), texts.take(rows).tolist(), strict=True):
            shown = text[:100].encode(errors="replace").decode()
            self._unreadable.setdefault(name, {})[self._rows + row] = shown

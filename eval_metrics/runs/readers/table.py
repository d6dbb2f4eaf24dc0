"""Runs from a user's table, in any format. Only the columns that are needed are read."""

from collections.abc import Collection, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from eval_metrics.columns.builder import CHUNK_ROWS, Builder
from eval_metrics.columns.cells import Cells
from eval_metrics.columns.columns import Array, Texts
from eval_metrics.columns.types import COUNT, TEXT
from eval_metrics.errors import InputError, counted, listed
from eval_metrics.files.tables import (
    Format,
    InMemory,
    NoHeaderError,
    TableRequest,
    TextTable,
    format_of,
    path_of,
    read_pieces,
)
from eval_metrics.notices import Notice
from eval_metrics.runs.readers.passed_over import PassedOver
from eval_metrics.runs.readers.table_columns import ColumnChoice, no_outcome_error
from eval_metrics.runs.source import Source

if TYPE_CHECKING:
    from eval_metrics.files.tables.arrow import ArrowTable
    from eval_metrics.runs.reading import Request


class RunTables(NamedTuple):
    """What was found in tables. One source holds all the small files that have the same columns.

    The `empty` files have no row. The `others` were optional, and are no tables of runs.
    """

    sources: list[Source]
    notices: list[Notice]
    empty: list[Path]
    others: list[Path]


def read_tables(
    tables: Sequence[Path | InMemory], request: "Request", *, optional: Collection[Path] = ()
) -> RunTables:
    """Unless it is `optional`, a table with no id, outcome or score is an error.

    So is a file with nothing in it, if it is the only one.
    """
    reader = _TableReader(tables, request)
    empty, others = [], []
    for file, (table, path) in enumerate(zip(tables, reader.paths, strict=True)):
        try:
            if not reader.read(file, table):
                empty.append(path)
        except NoHeaderError as error:
            if error.is_empty and (len(tables) > 1 or path in optional):
                empty.append(path)
            elif path in optional:
                others.append(path)
            else:
                raise no_outcome_error(table, request.columns, otherwise=error) from None
        request.advance(1)
    return RunTables(reader.sources(), reader.passed_over.notices(), empty, others)


def empty_file_notices(paths: Sequence[Path]) -> list[Notice]:
    message = (
        f"There is no row in {counted(len(paths), 'run file')} ({listed(map(str, paths))}). A run "
        "that crashed may leave such a file, and no number counts it. Give each such run a row "
        "with an empty outcome, or remove the file."
    )
    return [Notice("runs.empty_file", message, partial=True)] if paths else []


class _Gathering:
    """The rows of one source, as they come in. A key that JSON lacks is an empty cell."""

    def __init__(self, choice: ColumnChoice) -> None:
        self._choice = choice
        self._builder = Builder(choice.types, keep_unreadable=True, absent=b"")
        self._lines: list[Array] = []
        self._unit = "line"
        self.names: set[str] = set()
        self._is_model_the_system = False

    def fix_columns(self) -> None:
        """Where no later row brings another column, `model` need not be parsed a second time."""
        column_of, types = self._choice.of(self.names), self._choice.types
        is_same = "model" in column_of and column_of["model"] == column_of.get("system")
        self._is_model_the_system = is_same and types["model"] is types["system"] is TEXT

    def add(self, file: int, piece: "TextTable | ArrowTable") -> None:
        self.names.update(piece.header, piece.columns)
        self._lines.append(np.array(piece.lines, np.int32))
        self._unit = piece.unit
        column_of = self._choice.of(self.names)
        if self._is_model_the_system:
            column_of = {field: name for field, name in column_of.items() if field != "model"}
        raw = {
            f: self._raw(piece, f, name) for f, name in column_of.items() if name in piece.columns
        }
        if isinstance(piece, TextTable):
            self._builder.add(file, {field: _cells(raw[field]) for field in raw}, len(piece))
        else:
            self._builder.add_arrow(file, raw, len(piece))

    def _raw(self, piece: "TextTable | ArrowTable", field: str, name: str) -> Any:
        kind = self._choice.types[field]
        if kind.is_fractional or kind is COUNT:
            return piece.number_cells(name, usually_whole=kind is COUNT or field == "duration_ms")
        return piece.columns[name]

    def source(self, paths: list[Path]) -> Source:
        built = self._builder.build()
        if self._is_model_the_system:
            built.columns["model"] = built.columns["system"]
        fields = self._choice.of(self.names).keys()
        for field in built.columns.keys() - fields:  # a later key of JSON took its place
            del built.columns[field]
            built.unreadable.pop(field, None)
        offered = frozenset(filter(None, self.names | fields))
        return Source(built, paths, np.concatenate(self._lines), offered, unit=self._unit)


class _TableReader:
    """Reads one table after another, into as few sources as their columns allow."""

    def __init__(self, tables: Sequence[Path | InMemory], request: "Request") -> None:
        self.paths = list(map(path_of, tables))
        self._request, self._choice = request, ColumnChoice(request)
        self._gatherings: dict[object, _Gathering] = {}
        self.passed_over = PassedOver()
        self._wanted = TableRequest(
            self._choice.required,
            self._choice.keep,
            on_summary=self.passed_over.add,
            takes_arrow=True,
            outcomes=self._choice.outcomes,
        )

    def read(self, file: int, table: Path | InMemory) -> int:
        """Gives the number of rows."""
        self.passed_over.path = self.paths[file]
        pieces = read_pieces(table, self._wanted)
        first, is_whole = _first_pieces(pieces)
        names = frozenset(name for piece in first for name in (*piece.header, *piece.columns))
        key = (names, first[0].unit) if is_whole else file
        if key not in self._gatherings:
            self._gatherings[key] = _Gathering(self._choice)
            self._gatherings[key].names.update(names)
            if not is_whole and not _may_gain_columns(table):
                self._gatherings[key].fix_columns()
        gathering, rows, last = self._gatherings[key], 0, 0
        for piece in chain(first, pieces):
            gathering.add(file, piece)
            rows += len(piece)
            last = int(piece.lines[-1]) if len(piece) else last
        for row in self.passed_over.runs_among_summaries(self._wanted, first[0].header, last):
            gathering.add(file, row)
            rows += 1
        if self._request.digests and not isinstance(table, InMemory):
            read = self._choice.of(gathering.names).values()
            self._request.digests.add_columns(table, read)
        return rows

    def sources(self) -> list[Source]:
        sources = [gathering.source(self.paths) for gathering in self._gatherings.values()]
        for source in sources:
            _require_ids(source, self._request.needs.schema.outcomes)
        return sources


def _may_gain_columns(table: Path | InMemory) -> bool:
    if isinstance(table, InMemory):
        return isinstance(table.rows, Sequence)
    return not table.is_file() or format_of(table) in (Format.JSON, Format.JSON_LINES)


def _first_pieces(
    pieces: Iterator["TextTable | ArrowTable"],
) -> tuple[list["TextTable | ArrowTable"], bool]:
    """The start of a table, and whether it is the whole."""
    first, rows = [], 0
    for piece in pieces:
        first.append(piece)
        if (rows := rows + len(piece)) >= CHUNK_ROWS:
            return first, False
    return first, True


def _require_ids(source: Source, outcomes: list[str]) -> None:
    if not source.has_ids or source.ids.filled.all():
        return
    for column in filter(None, map(source.built.columns.get, outcomes)):
        has_outcome = column.filled if isinstance(column, Texts) else column.recorded
        if len(rows := np.flatnonzero(has_outcome & ~source.ids.filled)):
            raise InputError(
                f"{source.place(int(rows[0]))}: has an outcome but no run_id. Give the run its "
                "id, or remove the row. Without a run_id column, each row is a run."
            )


def _cells(texts: Sequence[str | None]) -> Cells:
    return Cells.of_texts([text or "" for text in texts] if None in texts else texts)

"""Read a table's columns in one pass. All that makes big tables fast is in this file.

SQLite joins each column of a range of rows into one string, which costs far less than an object
for each cell. A column for which that would not be exact is read through a plain cursor.
"""

import re
import sqlite3
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from eval_metrics.columns.cells import JOINT, NULL, Cells, Chunk

# Small chunks keep the memory of a small job low. Past this many rows, large ones save time.
CHUNK_ROWS, LARGE_TABLE_ROWS = 4_096, 32_768

_LOWEST_ROWID, _HIGHEST_ROWID = -(2**63), 2**63 - 1
# Without NOT INDEXED, SQLite may walk the whole of a covering index for each range.
_IN_RANGE = "NOT INDEXED WHERE _rowid_ BETWEEN :low AND :high"
_ROWID = "_rowid_"
# SQLite's rule for the declared types under which it stores every number as text.
_TEXT_AFFINITY = re.compile(rb"(?!.*INT).*(CHAR|CLOB|TEXT)", re.IGNORECASE | re.DOTALL)

_Bounds = dict[str, int]


class TableColumns(NamedTuple):
    """What is known of a table's columns. `unjoinable` grows as such columns are met."""

    names: frozenset[str]
    can_hold_reals: frozenset[str]
    unjoinable: set[str]


class _Range(NamedTuple):
    """The rows between two rowids. After the last range, `table_rows` counts the whole table."""

    rows: int
    next_rowid: int | None
    table_rows: int | None
    chunk: Chunk


class Scanner:
    """A reader of the tables of one database."""

    def __init__(
        self, connection: sqlite3.Connection, known_columns: dict[bytes, TableColumns]
    ) -> None:
        """A campaign's databases are alike, so their scanners share `known_columns`."""
        self._connection = connection
        self._is_utf8 = connection.execute("PRAGMA encoding").fetchone() == (b"UTF-8",)
        self._known_columns = known_columns
        self._definitions: dict[str, bytes] = {}
        self.is_stored: dict[str, bool] = {}
        self._has_collations = False
        query = "SELECT type, name, rootpage, sql FROM sqlite_master WHERE sql IS NOT NULL"
        for kind, raw_name, page, definition in connection.execute(query):
            self._has_collations |= b"collate" in definition.lower()
            if kind not in (b"table", b"view"):
                continue
            name = raw_name.decode(errors="replace").lower()
            # A view or a virtual table has no page of its own. Reading one would run its code.
            self.is_stored[name] = kind == b"table" and bool(page)
            self._definitions[name] = definition

    def columns(self, table: str) -> TableColumns:
        definition = self._definitions[table]
        if definition not in self._known_columns:
            # Only table_xinfo lists generated columns, and SQLite before 3.26 has neither.
            described = self._connection.execute(f"PRAGMA table_xinfo({table})").fetchall()
            if not described:
                described = self._connection.execute(f"PRAGMA table_info({table})").fetchall()
            types = {name.decode(errors="replace").lower(): kind for _, name, kind, *_ in described}
            not_text = frozenset(name for name in types if not _TEXT_AFFINITY.match(types[name]))
            self._known_columns[definition] = TableColumns(frozenset(types), not_text, set())
        return self._known_columns[definition]

    def chunks(self, table: str, columns: Sequence[str]) -> Iterator[Chunk]:
        """The columns, in pieces. The rows come in no particular order."""
        if not self._is_utf8 or not self._has_rowids(table):
            cursor = self._connection.execute(f"SELECT {_names(columns)} FROM {table}")
            while rows := cursor.fetchmany(CHUNK_ROWS):
                yield _transposed(columns, rows)
            return
        unjoinable, rows_read = self.columns(table).unjoinable, 0
        bounds = {"low": _LOWEST_ROWID, "high": CHUNK_ROWS}
        while True:
            joinable = tuple(name for name in columns if name not in unjoinable)
            others = [name for name in columns if name in unjoinable]
            found = self._joined(table, (*joinable, _ROWID) if others else joinable, bounds)
            if inexact := set(joinable) - found.chunk.keys():
                unjoinable |= inexact
                continue
            if others:
                found.chunk.update(self._fetched(table, others, bounds, found.chunk.pop(_ROWID)))
            rows_read += found.rows
            yield found.chunk
            if found.next_rowid is None or found.next_rowid <= bounds["high"]:
                break
            size = CHUNK_ROWS if rows_read < LARGE_TABLE_ROWS else 8 * CHUNK_ROWS
            high = min(found.next_rowid + size - 1, _HIGHEST_ROWID)
            bounds = {"low": found.next_rowid, "high": high}
        if rows_read != found.table_rows:  # on a damaged page, a search by rowid can skip rows
            raise sqlite3.DatabaseError(f"the rows of {table} disagree with their count")

    def _has_rowids(self, table: str) -> bool:
        # Wrongly saying no costs only speed.
        return b"rowid" not in self._definitions[table].lower()

    def _joined(self, table: str, columns: tuple[str, ...], bounds: _Bounds) -> _Range:
        """The range, with those of the columns that come out exactly as one string each."""
        # An index counts fastest, but SQLite cannot open one in a collation of the writer's own.
        counted = f"{table} NOT INDEXED" if self._has_collations else table
        query = _joining_query(table, columns, counted)
        try:
            rows, next_rowid, table_rows, *strings = self._connection.execute(
                query, bounds
            ).fetchone()
        except sqlite3.DataError:  # together, the cells are over the limit on one string
            if columns == (_ROWID,):
                raise
            return self._joined(table, (_ROWID,), bounds)
        chunk = {}
        for name, string in zip(columns, strings, strict=True):
            cells = Cells.from_joined(string or b"", rows)
            if cells and not self._has_reals(table, name, cells, bounds):
                chunk[name] = cells
        return _Range(rows, next_rowid, table_rows, chunk)

    def _has_reals(self, table: str, column: str, cells: Cells, bounds: _Bounds) -> bool:
        """SQLite rounds a REAL that it joins, to more or fewer digits as its version has it."""
        if column not in self.columns(table).can_hold_reals:
            return False
        if b"." not in cells.joined and b"Inf" not in cells.joined:
            return False
        query = f"SELECT 1 FROM {table} {_IN_RANGE} AND typeof({_names([column])}) = 'real' LIMIT 1"
        return bool(self._connection.execute(query, bounds).fetchall())

    def _fetched(self, table: str, columns: list[str], bounds: _Bounds, rowids: Cells) -> Chunk:
        """The columns through a cursor, in the order in which the others were joined."""
        query = f"SELECT {_names(columns)}, {_ROWID} FROM {table} {_IN_RANGE}"
        by_rowid = {row[-1]: row for row in self._connection.execute(query, bounds)}
        return _transposed(columns, [by_rowid[int(rowid)] for rowid in rowids.split()])


@cache
def _joining_query(table: str, columns: tuple[str, ...], counted: str) -> str:
    # group_concat promises no order, but every aggregate of a query is fed the same row in turn.
    next_rowid = f"(SELECT min(_rowid_) FROM {table} NOT INDEXED WHERE _rowid_ > :high)"
    table_rows = f"CASE WHEN {next_rowid} IS NULL THEN (SELECT count(*) FROM {counted}) END"
    joins = "".join(
        f", group_concat(ifnull({_names([name])}, x'{NULL.hex()}'), '{JOINT}')" for name in columns
    )
    return f"SELECT count(*), {next_rowid}, {table_rows}{joins} FROM {table} {_IN_RANGE}"


def _names(columns: Sequence[str]) -> str:
    # In double quotes, a name that is no column would become a string.
    return ", ".join("`" + name.replace("`", "``") + "`" for name in columns)


def _transposed(columns: Sequence[str], rows: list[tuple[object, ...]]) -> Chunk:
    return {name: Cells.of(row[at] for row in rows) for at, name in enumerate(columns)}

"""Read a table's columns in one pass. All that makes big tables fast is in this file.

SQLite joins each column of a range of rows into one string, which costs far less than an object
for each cell. Where that would not be exact, the same range is read through a plain cursor.
"""

import sqlite3
from collections.abc import Collection, Iterator, Sequence
from functools import cache

from eval_metrics.columns.cells import JOINT, NULL, Cells

# Small chunks keep the memory of a small job low. Past this many rows, large ones save time.
CHUNK_ROWS, LARGE_TABLE_ROWS = 4_096, 32_768

_LOWEST_ROWID, _HIGHEST_ROWID = -(2**63), 2**63 - 1
_IN_RANGE = "WHERE _rowid_ BETWEEN :low AND :high"

Chunk = dict[str, Cells]


class Scanner:
    def __init__(
        self, connection: sqlite3.Connection, known_columns: dict[bytes, frozenset[str]]
    ) -> None:
        """A campaign's databases are alike, so their scanners share `known_columns`."""
        self._connection = connection
        self._is_utf8 = connection.execute("PRAGMA encoding").fetchone() == (b"UTF-8",)
        self._known_columns = known_columns
        self._definitions: dict[str, bytes] = {}
        self.is_stored: dict[str, bool] = {}
        query = (
            "SELECT type, name, rootpage, sql FROM sqlite_master WHERE type IN ('table', 'view')"
        )
        for kind, raw_name, page, definition in connection.execute(query):
            name = raw_name.decode(errors="replace").lower()
            # A view or a virtual table has no page of its own. Reading one would run its code.
            self.is_stored[name] = kind == b"table" and bool(page)
            self._definitions[name] = definition

    def columns(self, table: str) -> frozenset[str]:
        definition = self._definitions[table]
        if definition not in self._known_columns:
            described = self._connection.execute(f"PRAGMA table_info({table})")
            names = frozenset(row[1].decode(errors="replace").lower() for row in described)
            self._known_columns[definition] = names
        return self._known_columns[definition]

    def chunks(
        self, table: str, columns: Sequence[str], *, exact: Collection[str] = ()
    ) -> Iterator[Chunk]:
        """The columns, in pieces. SQLite rounds floats to 15 digits, but not those in `exact`."""
        if not self._has_rowids(table):
            cursor = self._connection.execute(f"SELECT {_names(columns)} FROM {table}")
            while rows := cursor.fetchmany(CHUNK_ROWS):
                yield _transposed(columns, rows)
            return
        joinable = tuple(name for name in columns if self._is_utf8 and name not in exact)
        bounds, rows_read = {"low": _LOWEST_ROWID, "high": CHUNK_ROWS}, 0
        while True:
            count, following, total, chunk = self._joined(table, joinable, bounds)
            if rest := [name for name in columns if name not in chunk]:
                query = f"SELECT {_names(rest)} FROM {table} {_IN_RANGE} ORDER BY _rowid_"
                chunk |= _transposed(rest, self._connection.execute(query, bounds).fetchall())
            rows_read += count
            yield chunk
            if following is None or following <= bounds["high"]:
                break
            size = CHUNK_ROWS if rows_read < LARGE_TABLE_ROWS else 8 * CHUNK_ROWS
            bounds = {"low": following, "high": min(following + size - 1, _HIGHEST_ROWID)}
        if rows_read != total:  # on a damaged page, a search by rowid can pass over rows
            raise sqlite3.DatabaseError(f"the rows of {table} disagree with their count")

    def _has_rowids(self, table: str) -> bool:
        # Wrongly saying no costs only speed.
        return b"rowid" not in self._definitions[table].lower()

    def _joined(
        self, table: str, columns: tuple[str, ...], bounds: dict[str, int]
    ) -> tuple[int, int | None, int | None, Chunk]:
        """The range's rows, the rowid after it, and after the last range the table's rows.

        Then those of the columns that come out exactly as one string each.
        """
        try:
            cursor = self._connection.execute(_joining_query(table, columns), bounds)
            count, following, total, *strings = cursor.fetchone()
        except sqlite3.DataError:  # together, the cells are over the limit on one string
            if not columns:
                raise
            return self._joined(table, (), bounds)
        joined = (Cells.from_joined(string or b"", count) for string in strings)
        chunk = {name: cells for name, cells in zip(columns, joined, strict=True) if cells}
        return count, following, total, chunk


@cache
def _joining_query(table: str, columns: tuple[str, ...]) -> str:
    following = f"(SELECT min(_rowid_) FROM {table} WHERE _rowid_ > :high)"
    total = f"CASE WHEN {following} IS NULL THEN (SELECT count(*) FROM {table}) END"
    joins = "".join(
        f", group_concat(ifnull({_names([name])}, x'{NULL.hex()}'), '{JOINT}')" for name in columns
    )
    return f"SELECT count(*), {following}, {total}{joins} FROM {table} {_IN_RANGE}"


def _names(columns: Sequence[str]) -> str:
    # In double quotes, a name that is no column would become a string.
    return ", ".join("`" + name.replace("`", "``") + "`" for name in columns)


def _transposed(columns: Sequence[str], rows: list[tuple[object, ...]]) -> Chunk:
    return {name: Cells.of(row[at] for row in rows) for at, name in enumerate(columns)}

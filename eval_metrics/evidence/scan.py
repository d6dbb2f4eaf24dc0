"""Read a table's columns in one pass. All that makes big tables fast is in this file.

SQLite joins each column of a range of rows into one string, which costs far less than an object
for each cell. Where that would not be exact, the same range is read through a plain cursor.
"""

import sqlite3
from collections.abc import Collection, Iterator, Sequence

from eval_metrics.evidence.cells import NULL, SEPARATOR, Cells

CHUNK_ROWS = 16_384

_LOWEST_ROWID, _HIGHEST_ROWID = -(2**63), 2**63 - 1
_IN_RANGE = "WHERE _rowid_ BETWEEN :low AND :high"

Chunk = dict[str, Cells]


class Scanner:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection
        self._is_utf8 = connection.execute("PRAGMA encoding").fetchone() == (b"UTF-8",)
        # A view or a virtual table has no page of its own. Reading one would run its code.
        self.is_stored: dict[str, bool] = {
            name.decode(errors="replace").lower(): kind == b"table" and bool(page)
            for kind, name, page in connection.execute(
                "SELECT type, name, rootpage FROM sqlite_master WHERE type IN ('table', 'view')"
            )
        }

    def columns(self, table: str) -> frozenset[str]:
        described = self._connection.execute(f"PRAGMA table_info({table})")
        return frozenset(row[1].decode(errors="replace").lower() for row in described)

    def chunks(
        self, table: str, columns: Sequence[str], *, exact: Collection[str] = ()
    ) -> Iterator[Chunk]:
        """The columns, in pieces. SQLite rounds floats to 15 digits, but not those in `exact`."""
        remaining = self._count_if_ranged(table)
        if remaining is None:
            cursor = self._connection.execute(f"SELECT {_names(columns)} FROM {table}")
            while rows := cursor.fetchmany(CHUNK_ROWS):
                yield _transposed(columns, rows)
            return
        joinable = [name for name in columns if self._is_utf8 and name not in exact]
        low, high = _LOWEST_ROWID, CHUNK_ROWS
        while True:
            bounds = {"low": low, "high": high}
            chunk = self._joined(table, joinable, bounds)
            if rest := [name for name in columns if name not in chunk]:
                query = f"SELECT {_names(rest)} FROM {table} {_IN_RANGE} ORDER BY _rowid_"
                chunk |= _transposed(rest, self._connection.execute(query, bounds).fetchall())
            remaining -= chunk[columns[0]].count
            yield chunk
            if remaining == 0:
                return
            query = f"SELECT min(_rowid_) FROM {table} WHERE _rowid_ > :high"
            (low,) = self._connection.execute(query, bounds).fetchone()
            if low is None or low <= high or remaining < 0:
                raise sqlite3.DatabaseError(f"the rows of {table} disagree with their count")
            high = min(low + CHUNK_ROWS - 1, _HIGHEST_ROWID)

    def _count_if_ranged(self, table: str) -> int | None:
        """The number of rows; None for a table that has no rowids to take ranges of."""
        query = f"SELECT (SELECT count(*) FROM {table}), (SELECT min(_rowid_) FROM {table})"
        try:
            count, lowest = self._connection.execute(query).fetchone()
        except sqlite3.OperationalError as error:
            if "no such column" not in str(error):
                raise
            return None
        return int(count) if isinstance(lowest, int) else None

    def _joined(self, table: str, columns: Sequence[str], bounds: dict[str, int]) -> Chunk:
        """Those of the columns that come out exactly as one string each."""
        joins = "".join(
            f", group_concat(ifnull({_names([name])}, x'{NULL.hex()}'), x'{SEPARATOR.hex()}')"
            for name in columns
        )
        try:
            query = f"SELECT count(*){joins} FROM {table} {_IN_RANGE}"
            count, *strings = self._connection.execute(query, bounds).fetchone()
        except sqlite3.DataError:  # together, the cells are over the limit on one string
            return {}
        return {
            name: Cells(joined or b"", count)
            for name, joined in zip(columns, strings, strict=True)
            if (joined or b"").count(SEPARATOR) == count - 1
        }


def _names(columns: Sequence[str]) -> str:
    # In double quotes, a name that is no column would become a string.
    return ", ".join("`" + name.replace("`", "``") + "`" for name in columns)


def _transposed(columns: Sequence[str], rows: list[tuple[object, ...]]) -> Chunk:
    return {name: Cells.of(row[at] for row in rows) for at, name in enumerate(columns)}

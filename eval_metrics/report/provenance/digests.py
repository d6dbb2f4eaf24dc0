"""Digests of the inputs. Each covers named columns, so that reading more never breaks one."""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Mapping, Sequence
from hashlib import file_digest, sha256
from pathlib import Path
from typing import Any, NamedTuple

from eval_metrics.errors import InputError
from eval_metrics.files.documents import read_json, read_toml
from eval_metrics.files.paths import reading, require_regular_file
from eval_metrics.files.tables import read_batches
from eval_metrics.loom.observer.opener import open_snapshot
from eval_metrics.runs.digests import BYTES, DOCUMENT, ROWS


class Digest(NamedTuple):
    """The hash of one part of an input. A part that is no table has no `columns`."""

    sha256: str
    columns: Sequence[str] = ()

    def to_dict(self) -> dict[str, Any]:
        return {"columns": list(self.columns), "sha256": self.sha256}


def digests_of(path: Path, parts: Mapping[str, Iterable[str]]) -> dict[str, Digest]:
    """`parts` gives the columns to cover in each."""
    covered = {part: sorted(columns) for part, columns in sorted(parts.items())}
    if covered.keys() <= {ROWS, DOCUMENT, BYTES}:
        return {
            part: Digest(_of_file(path, part, columns), columns)
            for part, columns in covered.items()
        }
    with open_snapshot(path) as snapshot:
        return {
            table: Digest(_of_table(snapshot.connection, table, columns), columns)
            for table, columns in covered.items()
        }


def sum_of_hashes(rows: Iterable[bytes]) -> str:
    """A sum, so that the order of the rows does not count."""
    return f"{sum(int.from_bytes(sha256(row).digest()) for row in rows) % 2**256:064x}"


def document_text(path: Path) -> str:
    """Definitions and layouts are TOML whatever their names; labels are JSON."""
    document = read_json(path) if path.name.lower().endswith(".labels.json") else read_toml(path)
    return json.dumps(document, sort_keys=True, default=str)


def stored_tables(connection: sqlite3.Connection) -> set[str]:
    """Views and virtual tables have no page of their own, and are never read."""
    query = "SELECT name FROM sqlite_master WHERE type = 'table' AND rootpage"
    return {name.decode(errors="replace").lower() for (name,) in connection.execute(query)}


def stored_rows(
    connection: sqlite3.Connection, table: str, columns: Sequence[str]
) -> Iterable[tuple[object, ...]]:
    if not columns:
        return []
    return connection.execute(f"SELECT {', '.join(map(_quoted, columns))} FROM {_quoted(table)}")


def _of_table(connection: sqlite3.Connection, table: str, columns: Sequence[str]) -> str:
    if table not in stored_tables(connection):
        return ""
    described = connection.execute(f"SELECT * FROM {_quoted(table)} LIMIT 0").description
    present = {name.lower() for name, *_ in described}
    # A dotted name reaches into the JSON of the column before its first dot.
    sources = (name if name in present else name.partition(".")[0] for name in columns)
    return _of_rows(stored_rows(connection, table, [name for name in sources if name in present]))


def _of_file(path: Path, part: str, columns: Sequence[str]) -> str:
    if part == DOCUMENT:
        return sha256(document_text(path).encode()).hexdigest()
    if part == ROWS and columns:
        try:
            return _of_rows(_file_rows(path, columns))
        except InputError:  # it has stopped being such a table, or only one reader makes it out
            pass
    with reading(path):
        require_regular_file(path, path.stat())
        with open(path, "rb") as file:
            return file_digest(file, "sha256").hexdigest()


def _file_rows(path: Path, columns: Sequence[str]) -> Iterator[tuple[object, ...]]:
    for batch in read_batches(path, columns, columns):
        absent = [None] * len(batch)
        cells = ([cell or "" for cell in batch.columns.get(name, absent)] for name in columns)
        yield from zip(*cells, strict=True)


def _of_rows(rows: Iterable[tuple[object, ...]]) -> str:
    return sum_of_hashes(ascii(row).encode() for row in rows)


def _quoted(name: str) -> str:
    return "`" + name.replace("`", "``") + "`"

"""Digests as release 0.1.0 took them.

They hash each cell as that release spelt it, so this file reads the rows itself: today's readers
correct some spellings, and refuse some files that it accepted.
"""

import csv
import json
import sqlite3
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any

from eval_metrics.errors import InputError
from eval_metrics.files.paths import open_text
from eval_metrics.files.section import Section
from eval_metrics.files.tables import MAX_CELL_BYTES, MAX_TABLE_BYTES
from eval_metrics.loom.observer.opener import open_snapshot
from eval_metrics.report.provenance.digests import (
    document_text,
    stored_rows,
    stored_tables,
    sum_of_hashes,
)
from eval_metrics.report.provenance.sources import Sources
from eval_metrics.report.provenance.version_1.inputs import columns_read, definitions, scanned
from eval_metrics.runs.digests import DOCUMENT, ROWS

Record = Mapping[str, object]

_HEADER_NAMES = {"runs": ("run_id",), "bench": ("size_bytes", "no_observer", "path")}
_FRACTIONAL = ("duration_ms", "time_to_first_task_seconds")
_SEPARATOR, _NULL = b"\xff", b"\xfe"
_WITHOUT_MARKERS = bytes.maketrans(_SEPARATOR + _NULL, b"\xfd\xfd")
# A line of JSON was hashed with every key that had appeared by the end of its batch.
_BATCH_ROWS = 256


class Digester:
    """Takes the digests of a report's inputs again. `stored` has them as they were."""

    def __init__(
        self, sources: Sources, layout: Section, stored: Mapping[str, Mapping[str, str]]
    ) -> None:
        self._sources, self._layout, self._stored = sources, layout, stored
        self._option = {n: option for option in sources.paths for n in scanned(sources, option)}
        self._files: dict[str, tuple[dict[str, str], set[str]]] = {}

    def digests_of(self, name: str) -> dict[str, str]:
        if self._option.get(name) == "observer_db":
            path = self._sources.locate(name)
            return _of_database(path, self._wanted, self._exact, self._stored[name])
        return self._file(name)[0]

    def _file(self, name: str) -> tuple[dict[str, str], set[str]]:
        """Its digests, of which a file that cannot be read has none, and its columns."""
        if name not in self._files:
            header_names, columns = _HEADER_NAMES.get(self._option.get(name, "")), set[str]()
            try:
                digests = _of_file(self._sources.locate(name), header_names, columns)
            except (InputError, ValueError, TypeError, RecursionError, csv.Error):
                digests = {}
            self._files[name] = digests, columns
        return self._files[name]

    @cached_property
    def _wanted(self) -> dict[str, set[str]]:
        run_files = (name for name in self._stored if self._option.get(name) == "runs")
        in_run_files = {column for name in run_files for column in self._file(name)[1]}
        return columns_read(self._sources, self._layout, in_run_files - {"probe_notes_json"})

    @cached_property
    def _exact(self) -> set[str]:
        _, types = definitions(self._sources)
        return {*_FRACTIONAL, *(name for name in types if types[name] in ("number", "duration"))}


def has_second_header(path: Path) -> bool:
    """Whether a header in another order was taken for a row, and the rows after it misread."""
    try:
        with open_text(path, MAX_TABLE_BYTES) as file:
            records = _csv_records(iter(file), _HEADER_NAMES["runs"], set())
            return any("run_id" in map(str.lower, map(str, each.values())) for each in records)
    except (InputError, ValueError, csv.Error):
        return False


def _of_file(path: Path, header_names: Collection[str] | None, seen: set[str]) -> dict[str, str]:
    """`seen` is told of the file's columns."""
    if header_names is None:
        return {DOCUMENT: _digest([{"json": document_text(path)}])}
    with open_text(path, MAX_TABLE_BYTES) as file:
        first = next((line.lstrip() for line in file if line.strip()), "")
        file.seek(0)
        if first.startswith("{") or path.suffix.lower() in (".jsonl", ".ndjson"):
            return {ROWS: _digest(_json_records(file, seen))}
        return {ROWS: _digest(_csv_records(iter(file), header_names, seen))}


def _json_records(lines: Iterable[str], seen: set[str]) -> Iterator[Record]:
    def cell(value: Any) -> str | None:
        if value is None or isinstance(value, str):
            return value and value.strip()
        return json.dumps(value, separators=(",", ":"), ensure_ascii=False)

    objects = (dict(json.loads(line)) for line in lines if line.strip())
    names: dict[str, str] = {}
    while batch := list(islice(objects, _BATCH_ROWS)):
        names |= {key.strip().lower(): key for each in batch for key in each if key.strip()}
        seen.update(names)
        yield from ({name: cell(each.get(key)) for name, key in names.items()} for each in batch)


def _csv_records(
    lines: Iterator[str], header_names: Collection[str], seen: set[str]
) -> Iterator[Record]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_CELL_BYTES))
    header, delimiter = _header(lines, header_names)
    names = [cell.strip().lower() for cell in header]
    seen.update(names)
    for row in csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True):
        if row != header and "".join(row).strip():
            yield {name: cell.strip() for name, cell in zip(names, row, strict=True) if name}


def _header(lines: Iterator[str], names: Collection[str]) -> tuple[list[str], str]:
    for line in lines:
        splits = (
            (next(csv.reader([line], delimiter=delimiter, skipinitialspace=True)), delimiter)
            for delimiter in ",;\t"
        )
        if found := [each for each in splits if any(c.strip().lower() in names for c in each[0])]:
            return max(found, key=lambda each: len(each[0]))
    raise ValueError("no header")


def _of_database(
    path: Path, wanted: Mapping[str, set[str]], exact: set[str], stored: Mapping[str, str]
) -> dict[str, str]:
    """SQLite spelt a float with 15 digits or all of them, by its version. Either will do."""
    found = {}
    with open_snapshot(path) as snapshot:
        for table in wanted.keys() & stored_tables(snapshot.connection):
            for spell in (_fifteen_digits, repr):
                records = _table_records(snapshot.connection, table, wanted[table], exact, spell)
                found[table] = _digest(records)
                if found[table] == stored.get(table):
                    break
    return found


def _table_records(
    connection: sqlite3.Connection,
    table: str,
    wanted: set[str],
    exact: set[str],
    spell: Callable[[float], str],
) -> Iterator[Record]:
    described = connection.execute(f"PRAGMA table_info({table})")
    columns = sorted(wanted & {row[1].decode(errors="replace").lower() for row in described})
    for row in stored_rows(connection, table, columns):
        yield {
            name: spell(cell) if isinstance(cell, float) and name not in exact else cell
            for name, cell in zip(columns, row, strict=True)
        }


def _fifteen_digits(value: float) -> str:
    digits, e, exponent = f"{value:.15g}".partition("e")
    return f"{digits if '.' in digits else digits + '.0'}{e}{exponent}"


def _digest(records: Iterable[Record]) -> str:
    def joined(record: Record) -> bytes:
        names = sorted(record)
        cells = (_cell_bytes(record[name]) for name in names)
        return _SEPARATOR.join([json.dumps(names).encode(), *cells])

    return sum_of_hashes(map(joined, records))


def _cell_bytes(cell: object) -> bytes:
    if isinstance(cell, bytes):
        return cell.translate(_WITHOUT_MARKERS)
    return _NULL if cell is None else str(cell).encode(errors="surrogatepass")

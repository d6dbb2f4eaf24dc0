"""The one reader for tables as people save them: CSV in its dialects, and JSON Lines."""

import csv
import json
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Any, NoReturn, TextIO

from eval_metrics.errors import InputError, counted, listed, quoted
from eval_metrics.files.decimal_commas import DecimalCommas
from eval_metrics.files.documents import parse_json
from eval_metrics.files.paths import StrPath, open_text

JSON_LINES_SUFFIXES = (".jsonl", ".ndjson")
MAX_CELL_BYTES = 16 << 20
MAX_TABLE_BYTES = 4 << 30
MAX_COLUMNS = 2_000
MAX_LINES_ABOVE_HEADER = 1_000
# Small enough to stay in the cache, and to be freed before the garbage collector looks at it.
BATCH_ROWS = 256

OnBadRow = Callable[[int, str], None]


@dataclass
class Table:
    """Text cells without outer spaces, by lower-case column name.

    A cell is None only in JSON Lines, for null or an absent key. An array or object is its JSON.
    """

    path: Path
    columns: dict[str, list[str | None]]
    lines: list[int]
    decimal_commas: DecimalCommas | None = None

    def __len__(self) -> int:
        return len(self.lines)

    def require(self, names: Collection[str]) -> None:
        if missing := [name for name in names if name not in self.columns]:
            raise InputError(
                f"{self.path}: has no column {listed(missing, most=12)}. "
                f"Its header must name {listed(names, most=20)}."
            )

    def number_cells(self, name: str, *, usually_whole: bool = False) -> Sequence[str | None]:
        """A column of numbers, with decimal points where the file has decimal commas."""
        cells = self.columns[name]
        if self.decimal_commas is None:
            return cells
        return self.decimal_commas.with_points(name, self.lines, cells, usually_whole=usually_whole)


def read_table(path: StrPath, required: Collection[str]) -> Table:
    """A whole table. Its header is the first row that holds one of the `required` columns."""
    table, *batches = read_batches(path, required)
    for batch in batches:
        for name in batch.columns:
            table.columns.setdefault(name, [None] * len(table))
        for name, cells in table.columns.items():
            cells += batch.columns.get(name, [None] * len(batch))
        table.lines += batch.lines
    return table


def read_batches(
    path: StrPath,
    required: Collection[str],
    keep: Collection[str] | None = None,
    on_bad_row: OnBadRow | None = None,
) -> Iterator[Table]:
    """A table in pieces, for files too large to hold as text. There is at least one piece.

    Only the columns in `keep` are given. A row that cannot be split into the header's columns
    is an error, unless `on_bad_row(line, problem)` takes it.
    """
    source = Path(path)

    def refuse(line: int, problem: str) -> NoReturn:
        raise InputError(f"{source}, line {line}: {problem}")

    with open_text(source, MAX_TABLE_BYTES) as file:
        lines = _bounded_lines(file, refuse)
        head = list(islice(lines, MAX_LINES_ABOVE_HEADER))
        first = next((line.lstrip() for line in head if line.strip()), "")
        if first.startswith("{") or source.suffix.lower() in JSON_LINES_SUFFIXES:
            objects = _json_objects(chain(head, lines), on_bad_row or refuse)
            yield from _json_batches(source, objects, required, keep)
        else:
            start, delimiter = _find_header(source, head, required)
            rows = _csv_rows(chain(head[start:], lines), start, delimiter, refuse)
            commas = DecimalCommas(source) if delimiter == ";" else None
            yield from _csv_batches(source, rows, keep, commas, on_bad_row or refuse)


def _bounded_lines(file: TextIO, refuse: OnBadRow) -> Iterator[str]:
    number = 0
    while line := file.readline(MAX_CELL_BYTES + 1):
        number += 1
        if len(line) > MAX_CELL_BYTES:
            refuse(number, f"is over the limit of {MAX_CELL_BYTES >> 20} MiB. Shorten its cells.")
        yield line


def _column_names(cells: Sequence[str]) -> list[str]:
    return [cell.strip().lower() for cell in cells]


def _find_header(path: Path, head: list[str], required: Collection[str]) -> tuple[int, str]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_CELL_BYTES))
    for index, line in enumerate(head):
        if not any(name in line.lower() for name in required):
            continue
        widths = {}
        for delimiter in ",;\t":
            cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
            if any(name in required for name in _column_names(cells)):
                widths[delimiter] = len(cells)
        if widths:
            return index, max(widths, key=widths.__getitem__)
    found = "has no header" if any(map(str.strip, head)) else "is empty: it has no header"
    raise InputError(
        f"{path}: {found} with a column named {' or '.join(required)}. Give it a header row, "
        "separated by commas, semicolons or tabs, and save it as UTF-8 text."
    )


def _csv_rows(
    lines: Iterator[str], skipped: int, delimiter: str, refuse: OnBadRow
) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    line = skipped + 1
    try:
        for row in reader:
            if row and (row[0].strip() or "".join(row).strip()):
                yield line, row
            line = skipped + reader.line_num + 1
    except csv.Error as error:
        refuse(line, f'is not valid CSV ({error}). Close each quote, and write "" for one inside.')


def _csv_batches(
    path: Path,
    rows: Iterator[tuple[int, list[str]]],
    keep: Collection[str] | None,
    decimal_commas: DecimalCommas | None,
    on_bad_row: OnBadRow,
) -> Iterator[Table]:
    header_line, header = next(rows)
    names = _column_names(header)
    _check_names(f"{path}, line {header_line}", names)
    wanted = {name: at for at, name in enumerate(names) if name and (keep is None or name in keep)}
    while True:
        batch = list(islice(rows, BATCH_ROWS))
        lines, cells = [], []
        for line, row in batch:
            if len(row) != len(header):
                on_bad_row(line, _ragged(names, row))
            elif row != header:  # files joined with `cat` repeat it
                lines.append(line)
                cells.append(row)
        by_position = list(zip(*cells, strict=True)) or [()] * len(header)
        columns: dict[str, list[str | None]] = {
            name: list(map(str.strip, by_position[at])) for name, at in wanted.items()
        }
        if decimal_commas:
            decimal_commas.see(chain.from_iterable(columns.values()))
        yield Table(path, columns, lines, decimal_commas)
        if len(batch) < BATCH_ROWS:
            return


def _ragged(names: list[str], row: list[str]) -> str:
    where = (
        f"it ends before the field {quoted(names[len(row)])}"
        if len(row) < len(names)
        else f"it goes on after the last field, {quoted(names[-1])}"
    )
    return (
        f"has {counted(len(row), 'cell')} where the header has {len(names)}: {where}. "
        "Give every row a cell for each column, and quote cells that hold the separator."
    )


def _check_names(where: str, names: Sequence[str]) -> None:
    if len(names) > MAX_COLUMNS:
        raise InputError(f"{where}: has over {MAX_COLUMNS:,} columns. Remove the unused ones.")
    if repeated := [name for name, times in Counter(names).items() if name and times > 1]:
        raise InputError(f"{where}: names the column {quoted(repeated[0])} twice. Rename one.")


def _json_objects(
    lines: Iterator[str], on_bad_row: OnBadRow
) -> Iterator[tuple[int, dict[str, Any]]]:
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        try:
            record = parse_json(line)
        except ValueError as error:
            cause = getattr(error, "msg", error)
            on_bad_row(number, f"is not valid JSON ({cause}). Write one object on each line.")
            continue
        if isinstance(record, dict):
            yield number, record
        else:
            on_bad_row(number, "is not a JSON object. Write one object on each line.")


def _json_batches(
    path: Path,
    objects: Iterator[tuple[int, dict[str, Any]]],
    required: Collection[str],
    keep: Collection[str] | None,
) -> Iterator[Table]:
    spellings: dict[str, None] = {}
    while True:
        batch = list(islice(objects, BATCH_ROWS))
        spellings.update(dict.fromkeys(key for _, record in batch for key in record))
        names = _column_names(list(spellings))
        _check_names(str(path), names)
        if not any(name in required for name in names):
            raise InputError(
                f"{path}: has no line with a key named {' or '.join(required)}. "
                "Write one JSON object for each row, with the columns as its keys."
            )
        columns = {
            name: [_json_cell(record.get(key)) for _, record in batch]
            for name, key in zip(names, spellings, strict=True)
            if name and (keep is None or name in keep)
        }
        yield Table(path, columns, [line for line, _ in batch])
        if len(batch) < BATCH_ROWS:
            return


def _json_cell(value: Any) -> str | None:
    if isinstance(value, str):
        return value.strip()
    return None if value is None else json.dumps(value, separators=(",", ":"), ensure_ascii=False)

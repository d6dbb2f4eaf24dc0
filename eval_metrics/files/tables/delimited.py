"""CSV in its dialects: with commas, semicolons or tabs."""

import csv
import io
from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from eval_metrics.errors import InputError
from eval_metrics.files.tables.decimal_commas import DecimalCommas
from eval_metrics.files.tables.limits import LINE_TOO_LONG, MAX_CELL_BYTES, MAX_LINES_ABOVE_HEADER
from eval_metrics.files.tables.rows import NumberedRow, RowBatcher, find_header
from eval_metrics.files.tables.stray_quotes import swallows_rows
from eval_metrics.files.tables.table import TableRequest, TextTable, letters

if TYPE_CHECKING:
    from collections.abc import Generator

    from eval_metrics.files.tables.arrow import ArrowTable

# Below this size, Python reads a file in less time than PyArrow takes to load.
LARGE_FILE_BYTES = 2 << 20


def pieces(path: Path, file: BinaryIO, request: TableRequest) -> Iterator["TextTable | ArrowTable"]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_CELL_BYTES))
    start = file.tell()
    is_large = request.takes_arrow and len(file.read(LARGE_FILE_BYTES)) == LARGE_FILE_BYTES
    file.seek(start)
    with closing(text_lines(path, file, 1)) as lines:
        head = list(islice(lines, MAX_LINES_ABOVE_HEADER))
        line, delimiter = _find_header(path, head, request)
        parser = Parser(path, delimiter, request)
        records = parser.records(chain(head[line - 1 :], lines), line)
        commas = DecimalCommas(path) if delimiter == ";" else None
        rows = RowBatcher(path, next(records), request, decimal_commas=commas)
        if not is_large or rows.keeps_blank_rows:
            yield from rows.batches(records)
            return
    from eval_metrics.files.tables import large_csv

    file.seek(start)
    yield from large_csv.pieces(file, parser, rows, parser.next_line)


def text_lines(path: Path, file: BinaryIO, line: int) -> "Generator[str]":
    """The lines from here on, of which the first has this number."""
    text = io.TextIOWrapper(file, encoding="utf-8", newline="")
    try:
        while content := text.readline(MAX_CELL_BYTES + 1):
            if len(content) > MAX_CELL_BYTES:
                raise InputError(f"{path}, line {line}: {LINE_TOO_LONG}")
            line += 1
            yield content.removeprefix("\ufeff")  # each of several joined files may have one
    finally:
        if not file.closed:
            text.detach()


def split_line(line: str, delimiter: str) -> list[str]:
    return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))


class Parser:
    """Splits lines into rows, carefully. `next_line` is the line after the last row given."""

    def __init__(self, path: Path, delimiter: str, request: TableRequest) -> None:
        self.path, self.delimiter, self._request = path, delimiter, request
        self.next_line = 1

    def records(self, lines: Iterable[str], first_line: int) -> Iterator[NumberedRow]:
        reader = csv.reader(lines, delimiter=self.delimiter, skipinitialspace=True, strict=True)
        self.next_line = first_line
        try:
            for row in reader:
                line, self.next_line = self.next_line, first_line + reader.line_num
                if self.next_line > line + 1 and swallows_rows(row, self.delimiter):
                    self._request.bad_row(self.path, line, self._stray_quote())
                else:
                    yield line, row
        except csv.Error as error:
            raise InputError(
                f"{self.path}, line {self.next_line}: is not valid CSV ({error}). "
                'Close each quote, and write "" for one inside.'
            ) from error

    def _stray_quote(self) -> str:
        return (
            f"has a quote that is closed only on line {self.next_line - 1}, so that what look like "
            'rows would be lost in one cell. Put that cell in quotes and write "" for the quote '
            "inside it. If the cell really holds those lines, save the table as JSON Lines."
        )


def _find_header(path: Path, head: list[str], request: TableRequest) -> tuple[int, str]:
    """The header's line, and the delimiter that gives it the most columns."""
    delimiters: dict[int, str] = {}
    sought = list(map(letters, request.header_names))

    def candidates() -> Iterator[NumberedRow]:
        for number, line in enumerate(head, 1):
            squeezed = letters(line.lower())
            if request.required and not any(name in squeezed for name in sought):
                continue
            splits = {d: split_line(line, d) for d in ",;\t" if d in line or d == ","}
            fitting = [d for d in splits if request.is_met_by(request.column_names(splits[d]))]
            if fitting:
                delimiters[number] = max(fitting, key=lambda delimiter: len(splits[delimiter]))
                yield number, splits[delimiters[number]]

    if header := find_header(candidates(), request):
        return header[0], delimiters[header[0]]
    raise request.no_header(
        path,
        "header with a column",
        "Give it a header row, separated by commas, semicolons or tabs, and save it as UTF-8 text.",
        is_empty=not any(map(str.strip, head)),
    )

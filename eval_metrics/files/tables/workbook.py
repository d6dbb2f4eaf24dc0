"""Excel's .xlsx workbooks."""

import os
import re
import zlib
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any, BinaryIO
from zipfile import BadZipFile, ZipFile

from python_calamine import CalamineError, CalamineWorkbook

from eval_metrics.errors import InputError, listed, quoted
from eval_metrics.files.nested import cell_text
from eval_metrics.files.tables.limits import (
    MAX_LINES_ABOVE_HEADER,
    MAX_SHEET_CELLS,
    check_unpacked,
)
from eval_metrics.files.tables.rows import NumberedRow, RowBatcher, find_header, is_blank
from eval_metrics.files.tables.table import TableRequest, TextTable

# The column and row of a cell that is not closed at once, as one with only a format is.
_FILLED_CELL = re.compile(rb"""\sr=["']([A-Za-z]{1,7})([0-9]{1,10})["'][^<>/]{0,200}>""")


def pieces(path: Path, file: BinaryIO, request: TableRequest) -> Iterator[TextTable]:
    try:
        _check_archive(path, file)
        file.seek(0)
        book = CalamineWorkbook.from_filelike(file)
        sheets = {
            name: _table(book.get_sheet_by_name(name, load_merged_cells=True), request)
            for name in book.sheet_names
        }
    except (BadZipFile, CalamineError, zlib.error, EOFError, RuntimeError, ValueError) as error:
        raise InputError(
            f"{path}: is a workbook or zip archive that cannot be read ({error}). "
            "Save or copy it again."
        ) from error
    tables = {name: rows for name, rows in sheets.items() if rows is not None}
    if not tables:
        raise request.no_header(path, "sheet with a column", "Add a header row.", is_empty=False)
    if len(tables) > 1:
        raise InputError(
            f"{path}: has a table on more than one sheet ({listed(map(quoted, tables))}). "
            "Save each sheet that should count as a file of its own."
        )
    [rows] = tables.values()
    yield from RowBatcher(path, next(rows), request, "row").batches(rows)


def _table(sheet: Any, request: TableRequest) -> Iterator[NumberedRow] | None:
    """The sheet's rows from its header on, if it has one."""
    if sheet.start is None:
        return None
    rows = _rows(sheet)
    head = list(islice(rows, MAX_LINES_ABOVE_HEADER))
    header = find_header(head, request)
    return chain(head[head.index(header) :], rows) if header else None


def _rows(sheet: Any) -> Iterator[NumberedRow]:
    """A cell that is merged down over several rows, as pandas does with an index, is in each."""
    merged_to: dict[int, dict[int, int]] = {}
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
        merged_to.setdefault(top, {})[left] = bottom
    carried: dict[int, tuple[int, str]] = {}
    for at, values in enumerate(sheet.to_python(skip_empty_area=False)):
        cells = [cell_text(value) or "" for value in values]
        for column, bottom in merged_to.get(at, {}).items():
            if column < len(cells):
                carried[column] = bottom, cells[column]
        if not is_blank(cells):
            for column, (bottom, text) in carried.items():
                if at <= bottom:
                    cells[column] = text
        yield at + 1, cells


def _check_archive(path: Path, file: BinaryIO) -> None:
    with ZipFile(file) as archive:
        names = archive.namelist()
        if "xl/workbook.xml" not in names:
            raise InputError(
                f"{path}: is a zip archive that holds {listed(map(quoted, names)) or 'nothing'}, "
                "and not an .xlsx workbook. Unpack it and name the table inside, or save the "
                "table as CSV or .xlsx."
            )
        members = archive.infolist()
        check_unpacked(path, sum(member.file_size for member in members), os.stat(path).st_size)
        for member in members:  # reading each to its end also proves the size that it declares
            with archive.open(member) as content:
                _check_extent(path, content)


def _check_extent(path: Path, sheet: IO[bytes]) -> None:
    """The library holds a sheet as one rectangle, so a single far cell could fill the memory."""
    columns, rows, carried = 0, 0, b""
    while block := sheet.read(1 << 20):
        if found := _FILLED_CELL.findall(carried + block):
            letters, numbers = map(set, zip(*found, strict=True))
            columns = max(columns, *map(_column_number, letters))
            rows = max(rows, *map(int, numbers))
        carried = block[-256:]
    if rows * columns > MAX_SHEET_CELLS:
        raise InputError(
            f"{path}: has a sheet that reaches to row {rows:,} and column {columns:,}, which is "
            f"over the limit of {MAX_SHEET_CELLS:,} cells. Delete stray cells, or save it as CSV."
        )


def _column_number(letters: bytes) -> int:
    return sum((code - ord("A") + 1) * 26**at for at, code in enumerate(letters.upper()[::-1]))

"""Rows of cells under a header, as in a CSV file or a sheet."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path

from eval_metrics.errors import InputError, counted, quoted
from eval_metrics.files.tables.decimal_commas import DecimalCommas
from eval_metrics.files.tables.summaries import TOTAL_LABELS, is_total_row
from eval_metrics.files.tables.table import TableRequest, TextTable, check_names, listed_names
from eval_metrics.files.values import is_verdict, read_number

# Small enough to stay in the cache, and to be freed before the garbage collector looks at it.
BATCH_ROWS = 256

NumberedRow = tuple[int, list[str]]


def find_header(rows: Iterable[NumberedRow], request: TableRequest) -> NumberedRow | None:
    """The first row with a required column, unless it is a title or a note, as `score, 0.8`."""
    fallback: NumberedRow | None = None
    for row in rows:
        names = list(filter(None, request.column_names(row[1])))
        if not request.is_met_by(names):
            continue
        matches = len(request.header_names.intersection(names))
        is_note = len(names) == 1 or (len(names) == 2 and read_number(names[1]) is not None)
        if not is_note and (fallback is None or matches > 1 or len(names) > 2):
            return row
        fallback = fallback or row
    return fallback


def is_blank(row: Sequence[str]) -> bool:
    return not (row and (row[0].strip() or "".join(row).strip()))


class RowBatcher:
    """Turns the rows below a header into batches. It follows a later header in another order."""

    def __init__(
        self,
        path: Path,
        header: NumberedRow,
        request: TableRequest,
        unit: str = "line",
        decimal_commas: DecimalCommas | None = None,
    ) -> None:
        self.path, self.request = path, request
        self._unit, self.decimal_commas = unit, decimal_commas
        self._set_header(*header)
        self.selection = request.select(self.names)
        self.keeps_blank_rows = all(name in request.outcomes for name in self.positions)

    def _set_header(self, line: int, cells: list[str]) -> None:
        self.names = self.request.column_names(cells)
        check_names(f"{self.path}, {self._unit} {line}", self.names)
        self.positions = {name: at for at, name in enumerate(self.names) if name}
        # A row can be a header or a total only if it has one of these words in one of two places.
        words = (word.strip().lower() for word in (*self.names, *cells, *TOTAL_LABELS))
        self.telling_words = set(filter(None, words))
        self.probes = min(self.positions.values()), max(self.positions.values())

    def is_header(self, row: Sequence[str]) -> bool:
        """Whether a row is a header again, as in files that were joined with `cat`."""
        cells = self.request.column_names(row)
        shared = self.positions.keys() & cells
        if len(shared) < 2:
            return cells == self.names and not is_verdict(cells[self.probes[0]])
        if len(shared) == len(self.positions):
            return True
        if any(cell in ("true", "false") or read_number(cell) is not None for cell in cells):
            return False
        return self.names[self.probes[0]] in shared or 2 * len(shared) >= len(self.positions)

    def batches(self, rows: Iterable[NumberedRow]) -> Iterator[TextTable]:
        lines: list[int] = []
        cells: list[list[str]] = []
        for line, row in self._without_blanks(rows):
            fits = len(row) == len(self.names)
            is_plain = fits and not self._has_a_telling_word(row)
            if not is_plain and self.is_header(row):
                yield self._table(lines, cells)
                lines, cells = [], []
                self._follow(line, row)
            elif not is_plain and self.request.on_summary and is_total_row(row):
                self.request.on_summary(line, True)
            elif not fits:
                self.request.bad_row(self.path, line, self._ragged(row), self._unit)
            else:
                lines.append(line)
                cells.append(row)
                if len(lines) == BATCH_ROWS:
                    yield self._table(lines, cells)
                    lines, cells = [], []
        yield self._table(lines, cells)

    def _without_blanks(self, rows: Iterable[NumberedRow]) -> Iterator[NumberedRow]:
        empty_line = None
        for line, row in rows:
            if self.keeps_blank_rows and len(self.names) == 1 and not row:
                empty_line = empty_line or line
            elif empty_line:
                raise InputError(
                    f"{self.path}, line {empty_line}: is empty, which in a table of one column may "
                    "be a run that crashed. Write error there if it is, or else remove the line."
                )
            elif not is_blank(row) or (self.keeps_blank_rows and len(row) == len(self.names)):
                yield line, row

    def _has_a_telling_word(self, row: list[str]) -> bool:
        first, last = self.probes
        words = self.telling_words
        return row[first].strip().lower() in words or row[last].strip().lower() in words

    def _follow(self, line: int, header: list[str]) -> None:
        if others := self.positions.keys() ^ filter(None, self.request.column_names(header)):
            raise InputError(
                f"{self.path}, {self._unit} {line}: is a second header, which differs from the "
                f"first in {listed_names(sorted(others))}. Give the joined files one by "
                "one, or give them the same columns."
            )
        self._set_header(line, header)

    def _table(self, lines: list[int], cells: list[list[str]]) -> TextTable:
        by_position = list(zip(*cells, strict=True)) or [()] * len(self.names)
        raw = {name: by_position[self.positions[name]] for name in self.selection.sources}
        columns: dict[str, list[str | None]] = {
            name: list(map(str.strip, raw[name])) for name in self.selection.whole
        }
        columns |= self.selection.reached(raw)
        if self.decimal_commas:
            self.decimal_commas.see(map(str.strip, chain.from_iterable(cells)))
        return TextTable(self.path, columns, lines, self.names, self._unit, self.decimal_commas)

    def _ragged(self, row: list[str]) -> str:
        names = self.names
        where = (
            f"it ends before the field {quoted(names[len(row)])}"
            if len(row) < len(names)
            else f"it goes on after the last field, {quoted(names[-1])}"
        )
        return (
            f"has {counted(len(row), 'cell')} where the header has {len(names)}: {where}. "
            "Give every row a cell for each column, and quote cells that hold the separator."
        )

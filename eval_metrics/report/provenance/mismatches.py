"""Where a file of a report differs from what its inputs give now."""

import csv
import io
import math
import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import takewhile, zip_longest

from eval_metrics.errors import quoted
from eval_metrics.files.values import read_number

SheetRow = Mapping[str, str]

# Another release of NumPy or SciPy may differ in the last digits of a bound.
TOLERANCE = 1e-9

# The columns before these say which row it is.
_FIRST_NUMBERS = ("row_count", "baseline_value")
_BETWEEN_CELLS = re.compile(r" & | \| |\}\{|(?:<[^<>]*>)+")
_LINE_BREAK = re.compile(r"\r?\n")


@dataclass(frozen=True)
class Mismatch:
    """One difference. In a sheet it has the row as stored and as it is now; either may be empty."""

    message: str
    column: str = ""
    stored_row: SheetRow = field(default_factory=dict)
    row: SheetRow = field(default_factory=dict)
    tolerance: float = 0

    def differs_in(self, column: str) -> bool:
        pair = self.stored_row.get(column, ""), self.row.get(column, "")
        return not _agree(*pair, self.tolerance)


@dataclass(frozen=True)
class Sheet:
    """A CSV file of a report."""

    header: list[str]
    rows: list[list[str]]

    @classmethod
    def parse(cls, content: bytes) -> "Sheet":
        text = io.StringIO(content.decode("utf-8-sig", "replace"), newline="")
        try:
            header, *rows = list(filter(None, csv.reader(text))) or [[]]
        except csv.Error:
            return cls([], [])
        return cls(header, rows)

    @property
    def key_columns(self) -> list[str]:
        return list(takewhile(lambda name: name not in _FIRST_NUMBERS, self.header))

    def by_key(self, columns: list[str]) -> dict[tuple[str, ...], SheetRow]:
        rows = (dict(zip_longest(self.header, row, fillvalue="")) for row in self.rows)
        return {tuple(row.get(name, "") for name in columns): row for row in rows}


def in_sheet(
    stored: Sheet, now: Sheet, tolerance: float, passed_over: Collection[str] = ()
) -> Iterator[Mismatch]:
    """In the stored sheet's columns. Numbers within the relative `tolerance` count as equal."""
    keys = stored.key_columns
    stored_rows, rows = stored.by_key(keys), now.by_key(keys)
    for key in rows | stored_rows:
        place = f"row {' / '.join(filter(None, key)) or 1}"
        before, after = stored_rows.get(key, {}), rows.get(key, {})
        if not before or not after:
            problem = "is not in the inputs" if before else "is missing"
            yield Mismatch(f"{place}: {problem}", "", before, after)
            continue
        for column in before:
            pair = before[column], after.get(column, "")
            if column not in passed_over and not _agree(*pair, tolerance):
                message = f"{place}, column {column}: {_contrast(*pair)}"
                yield Mismatch(message, column, before, after, tolerance)
    if len(stored.rows) != len(now.rows) and rows.keys() == stored_rows.keys():
        yield Mismatch(f"has {len(stored.rows):,} rows, but the inputs give {len(now.rows):,}")


def in_lines(stored: bytes, now: bytes) -> Iterator[Mismatch]:
    """Only the first, since a line that was added would shift all the rest."""
    texts = stored.decode("utf-8-sig", "replace"), now.decode()
    lines = zip_longest(*map(_LINE_BREAK.split, texts), fillvalue="")
    for number, (line, expected) in enumerate(lines, 1):
        if line != expected:
            cells = zip_longest(*map(_BETWEEN_CELLS.split, (line, expected)), fillvalue="")
            pair = next((pair for pair in cells if pair[0] != pair[1]), (line, expected))
            yield Mismatch(f"line {number} ({quoted(expected)}): {_contrast(*pair)}")
            return


def _agree(stored: str, now: str, tolerance: float) -> bool:
    if stored == now:
        return True
    a, b = read_number(stored), read_number(now)
    if a is None or b is None:
        return False
    return math.isclose(a, b, rel_tol=tolerance, abs_tol=tolerance**2)


def _contrast(stored: str, now: str) -> str:
    return f"has {quoted(stored)}, but the inputs give {quoted(now)}"

"""Where a file of a report differs from what its inputs give now."""

import csv
import io
import math
import re
from collections.abc import Iterator
from itertools import takewhile, zip_longest

from eval_metrics.errors import quoted
from eval_metrics.files.values import read_number

# The columns before these say which row it is.
_FIRST_NUMBERS = ("row_count", "baseline_value")
_BETWEEN_CELLS = re.compile(r" & | \| |\}\{|(?:<[^<>]*>)+")
_LINE_BREAK = re.compile(r"\r?\n")


def mismatches(name: str, found: bytes, expected: bytes, tolerance: float) -> list[str]:
    """Numbers in CSV that are within the relative `tolerance` count as equal."""
    if found == expected:
        return []
    texts = found.decode("utf-8-sig", "replace"), expected.decode()
    if name.endswith(".csv"):
        try:
            rows, expected_rows = (list(csv.reader(io.StringIO(t, newline=""))) for t in texts)
        except csv.Error:
            return list(_in_lines(*texts))
        return list(_in_sheet(rows, expected_rows, tolerance))
    return list(_in_lines(*texts))


def _in_sheet(found: list[list[str]], expected: list[list[str]], tolerance: float) -> Iterator[str]:
    header = expected[0]
    if found[:1] != [header]:
        yield "its columns are not those that the inputs give"
        return
    keys = len(list(takewhile(lambda name: name not in _FIRST_NUMBERS, header)))
    rows, expected_rows = (
        {tuple(r[:keys]): r for r in each[1:] if r} for each in (found, expected)
    )
    for key in expected_rows | rows:
        place = f"row {' / '.join(filter(None, key)) or 1}"
        if key not in rows or key not in expected_rows:
            yield f"{place}: " + ("is missing" if key not in rows else "is not in the inputs")
            continue
        for column, *pair in zip_longest(header, rows[key], expected_rows[key], fillvalue=""):
            if not _agree(pair[0], pair[1], tolerance):
                yield f"{place}, column {column}: {_contrast(*pair)}"
    if len(found) != len(expected) and rows.keys() == expected_rows.keys():
        yield f"has {len(found):,} lines, but the inputs give {len(expected):,}"


def _agree(found: str, expected: str, tolerance: float) -> bool:
    if found == expected:
        return True
    a, b = read_number(found), read_number(expected)
    if a is None or b is None:
        return False
    return math.isclose(a, b, rel_tol=tolerance, abs_tol=tolerance**2)


def _in_lines(found: str, expected: str) -> Iterator[str]:
    """Only the first, since a line that was added would shift all the rest."""
    lines = zip_longest(_LINE_BREAK.split(found), _LINE_BREAK.split(expected), fillvalue="")
    for number, (line, expected_line) in enumerate(lines, 1):
        if line != expected_line:
            cells = zip_longest(*map(_BETWEEN_CELLS.split, (line, expected_line)), fillvalue="")
            pair = next((pair for pair in cells if pair[0] != pair[1]), (line, expected_line))
            yield f"line {number} ({quoted(expected_line)}): {_contrast(*pair)}"
            return


def _contrast(found: str, expected: str) -> str:
    return f"has {quoted(found)}, but the inputs give {quoted(expected)}"

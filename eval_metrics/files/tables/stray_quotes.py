"""Tell a cell of several lines from rows that two stray quotes have made into one cell."""

import re
from collections.abc import Sequence

from eval_metrics.files.values import is_missing, is_verdict, read_number

_LINE_BREAK = re.compile(r"\r\n|\r|\n")
_WORD_WITH_DIGIT = re.compile(r"\b(?=\w*\d)\w+")


def swallows_rows(row: Sequence[str], delimiter: str) -> bool:
    """Whether, without the quotes, each line would be a whole row that resembles the others."""
    broken = [at for at, cell in enumerate(row) if "\n" in cell or "\r" in cell]
    if len(broken) != 1 or row[broken[0]].count(delimiter) < len(row) - 1:
        return False
    [at] = broken
    first, *middle, last = _LINE_BREAK.split(row[at])
    rows = [
        [*row[:at], *first.split(delimiter)],
        *(line.split(delimiter) for line in middle if line),
        [*last.split(delimiter), *row[at + 1 :]],
    ]
    if any(len(cells) != len(row) for cells in rows):
        return False
    columns = enumerate(zip(*rows, strict=True))
    return any(_are_alike(cells) for place, cells in columns if place != at)


def _are_alike(cells: Sequence[str]) -> bool:
    shapes = [_shape(cell) for cell in cells if not is_missing(cell)]
    return len(shapes) > 1 and len(set(shapes)) == 1


def _shape(cell: str) -> str:
    if read_number(cell) is not None:
        return "0"
    return "true" if is_verdict(cell) else _WORD_WITH_DIGIT.sub("a0", cell[:100])

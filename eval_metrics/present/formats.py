"""CSV, JSON and printable text, in which a user's text stays text."""

import json
import re
from collections.abc import Iterable, Sequence

Scalar = str | int | float | bool | None

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n")
_NEEDS_QUOTES = re.compile(r'[",\r\n]')
# Control characters drive terminals, and the bidirectional ones reorder what stands around them.
# The rest cannot be written in UTF-8 or in XML.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def json_text(document: object, indent: int | None = 2) -> str:
    return json.dumps(document, indent=indent, allow_nan=False) + "\n"


def csv_text(header: Sequence[str], rows: Iterable[Sequence[Scalar]]) -> str:
    """LF line ends; null is empty; text that a spreadsheet would run gets a leading quote."""
    return "".join(
        ",".join(map(_csv_cell, row)) + "\n" for part in ([header], rows) for row in part
    )


def _csv_cell(cell: Scalar) -> str:
    # csv.writer leaves a bare CR unquoted when lines end in LF, until Python 3.13.
    if not isinstance(cell, str):
        return "" if cell is None else str(cell)
    text = f"'{cell}" if cell.startswith(_FORMULA_STARTS) else cell
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text


def printable(text: str) -> str:
    """The text on one line, with its control characters spelt out."""
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text)

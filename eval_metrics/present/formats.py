"""CSV, JSON, Markdown and HTML text, in which a user's text stays text."""

import json
import re
from collections.abc import Iterable, Sequence

Scalar = str | int | float | bool | None
Cell = Scalar  # the former name

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n")
_NEEDS_QUOTES = re.compile(r'[",\r\n]')
_MARKDOWN_SPECIALS = re.compile(r"[\\`*_\[\]<>|&$~#]")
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


def readable(cell: Scalar) -> str:
    """A cell for people: six significant digits, but never fewer than the whole part has."""
    if isinstance(cell, float):
        return f"{cell:.0f}" if 1e5 <= abs(cell) < 1e18 else f"{cell:.6g}"
    return "null" if cell is None else printable(str(cell))


def markdown_text(text: str) -> str:
    return _MARKDOWN_SPECIALS.sub(r"\\\g<0>", printable(text))


def markdown_table(header: Sequence[str], rows: Iterable[Sequence[str]], labels: int = 1) -> str:
    """A table whose first `labels` columns are aligned left and the rest right."""
    rule = ["---" if at < labels else "--:" for at in range(len(header))]
    head, *body = ([markdown_text(cell) for cell in row] for row in [header, *rows])
    return "".join(f"| {' | '.join(row)} |\n" for row in [head, rule, *body])


def html_table(header: Sequence[str], rows: Iterable[Sequence[Scalar]]) -> str:
    """A bare table, for notebooks."""
    import html

    def line(tag: str, cells: Sequence[Scalar]) -> str:
        escaped = (f"<{tag}>{html.escape(readable(cell))}</{tag}>" for cell in cells)
        return f"<tr>{''.join(escaped)}</tr>"

    body = "".join(line("td", row) for row in rows)
    # The two classes stop MathJax from typesetting a label such as $x$.
    return f'<table class="tex2jax_ignore mathjax_ignore">{line("th", header)}{body}</table>'

"""A view as plain text. No number is ever cut or wrapped: a wide table goes on in another."""

import textwrap
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import zip_longest
from unicodedata import category, east_asian_width

from eval_metrics.present.formats import printable
from eval_metrics.present.table import Table
from eval_metrics.present.view import View

Style = Callable[[str], str]

_GAP = "  "
_FILE_WIDTH = 160
_LONGEST_RULE = 200
_NARROWEST_TEXT = 24


def view_text(view: View, width: int | None = None, bold: Style = str) -> str:
    """Without a `width`, nothing is wrapped, so that each line can be searched for."""
    failures = (f"FAIL {check}" for check in view.failures)
    blocks = [
        [*_paragraphs(view.answer, width), *_paragraphs(failures, width, indent="     ")],
        list(_facts(view.facts, width)),
        *(list(_table(table, width, bold)) for table in view.filled_tables),
        list(_paragraphs(view.notes, width)),
    ]
    return "\n".join("".join(f"{line.rstrip()}\n" for line in block) for block in blocks if block)


def text_width(text: str) -> int:
    """In a terminal's columns, of which an accent takes none and a Chinese character two."""
    if text.isascii():
        return len(text)
    spacing = (letter for letter in text if category(letter) not in ("Mn", "Me", "Cf"))
    return sum(2 if east_asian_width(letter) in "WF" else 1 for letter in spacing)


def _paragraphs(texts: Iterable[str], width: int | None, indent: str = "") -> Iterator[str]:
    for text in map(printable, texts):
        if width is None:
            yield text
        else:
            yield from textwrap.wrap(
                text,
                max(width, _NARROWEST_TEXT),
                subsequent_indent=indent,
                break_long_words=False,
                break_on_hyphens=False,
            )


def _facts(facts: Mapping[str, str], width: int | None) -> Iterator[str]:
    margin = max((text_width(printable(name)) for name in facts), default=0) + len(_GAP)
    for name, value in facts.items():
        lines = _paragraphs(value.split("\n"), width and width - margin)
        for lead, line in zip_longest([printable(name)], lines, fillvalue=""):
            yield lead + " " * (margin - text_width(lead)) + line


def _table(table: Table, width: int | None, bold: Style) -> Iterator[str]:
    table = table.flattened()
    columns = [
        [printable(str(each)) for each in (heading, *table.column(at))]
        for at, heading in enumerate(table.headings)
    ]
    wanted = [max(map(text_width, column)) for column in columns]
    needed = [
        _narrowest(column) if heading.numeric else min(widest, _NARROWEST_TEXT)
        for heading, column, widest in zip(table.headings, columns, wanted, strict=True)
    ]
    room = (width or _FILE_WIDTH) + len(_GAP)
    for number, part in enumerate(table.split([each + len(_GAP) for each in needed], room)):
        if number:
            yield ""
        if table.title:
            title = f"{table.title} (continued)" if number else table.title
            yield from map(bold, _paragraphs([title], width))
        widths = [wanted[at] for at in part]
        if width is not None:
            widths = _shared_out([needed[at] for at in part], widths, room - len(_GAP) * len(part))
        yield from _grid(table.with_columns(part), [columns[at] for at in part], widths, bold)
    yield from _paragraphs(table.notes, width, indent="  ")


def _narrowest(column: list[str]) -> int:
    heading, *cells = column
    return max(map(text_width, [*heading.split(), *cells]), default=0)


def _shared_out(needed: list[int], wanted: list[int], room: int) -> list[int]:
    """Each column gets what it needs. The rest goes first to those that lack the least."""
    widths = list(needed)
    for at in sorted(range(len(widths)), key=lambda at: wanted[at] - needed[at]):
        widths[at] += max(0, min(wanted[at] - needed[at], room - sum(widths)))
    return widths


def _grid(table: Table, columns: list[list[str]], widths: list[int], bold: Style) -> Iterator[str]:
    def lines(texts: Sequence[str], emphasised: Sequence[bool]) -> Iterator[str]:
        folded = [_folded(text, width) for text, width in zip(texts, widths, strict=True)]
        for pieces in zip_longest(*folded, fillvalue=""):
            cells = []
            for at, piece in enumerate(pieces):
                padding = " " * (widths[at] - text_width(piece))
                shown = bold(piece) if emphasised[at] and piece else piece
                cells.append(padding + shown if table.headings[at].numeric else shown + padding)
            yield _GAP.join(cells)

    head, *body = zip(*columns, strict=True)
    yield from lines(head, [True] * len(head))
    yield "─" * min(sum(widths) + len(_GAP) * (len(widths) - 1), _LONGEST_RULE)
    for row, texts in zip(table.rows, body, strict=True):
        yield from lines(texts, [cell.emphasis == "best" for cell in row.cells])


def _folded(text: str, width: int) -> list[str]:
    if text_width(text) <= width:
        return [text]
    # textwrap counts characters, so text with wide ones gets fewer to a line.
    return textwrap.wrap(text, max(1, width // 2 if text_width(text) > len(text) else width))

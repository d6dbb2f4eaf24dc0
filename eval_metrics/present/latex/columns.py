"""Fit a table's columns to the width of a page. Those that do not fit go on in another block.

Lengths are in points. The page is the standard two-column article's; conferences' are no smaller.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import TypeVar

from eval_metrics.present.latex.text import width
from eval_metrics.present.table import Cell, Table
from eval_metrics.present.wrapping import pieces, wrap

PAGE_WIDTH, COLUMN_WIDTH = 469, 229
MARK_WIDTH, INDENT = 4, 6

_LEAST_LABEL_WIDTH, _LABEL_WIDTH, _HEADING_WIDTH, _GAP = 100, 165, 80, 6
_SHORT_WORD = 45
_BOLD, _SMALL = 1.15, 0.95

Piece = TypeVar("Piece")


@dataclass(frozen=True)
class TypesetColumn:
    """One column as it is set. `at` is its place among the table's headings.

    Its texts wrap at `room`, unless it is numeric. `marks` is the most that a cell has.
    """

    at: int
    heading: list[str]
    spanner: str
    room: float
    is_numeric: bool
    has_intervals: bool = False
    marks: int = 0

    @property
    def width(self) -> float:
        return self.room + MARK_WIDTH * self.marks + _GAP

    def lines(self, cell: Cell) -> list[str]:
        return [cell.text] if self.is_numeric else indented_lines(cell.text, self.room)


@dataclass(frozen=True)
class ColumnBlock:
    """The columns that stand side by side.

    Sections are named in a column of `section_room` or, if that is 0, on lines of their own.
    """

    columns: list[TypesetColumn]
    section_room: float = 0

    @property
    def width(self) -> float:
        sections = self.section_room + _GAP if self.section_room else 0
        return sections + sum(column.width for column in self.columns)

    @property
    def spanners(self) -> list[tuple[list[str], list[TypesetColumn]]]:
        """The lines of each spanner, with the columns under it."""
        spans = [(name, list(under)) for name, under in groupby(self.columns, lambda c: c.spanner)]
        return [
            (wrap(name, sum(column.width for column in under) - _GAP, width) if name else [], under)
            for name, under in spans
        ]

    def section_lines(self, section: str) -> list[str]:
        return indented_lines(section, self.section_room or self.width)


def blocks_of(table: Table) -> list[ColumnBlock]:
    """Each block repeats the labels."""
    columns = [_column(table, at) for at in range(len(table.headings))]
    labels, values = columns[: table.labels], columns[table.labels :]
    least = sum(min(label.width, _LEAST_LABEL_WIDTH + _GAP) for label in labels)
    parts = _side_by_side(values, PAGE_WIDTH - least)
    sections = _widest([table.section_heading, *(row.section for row in table.rows)])
    blocks = []
    for part in parts:
        beside = ColumnBlock([*labels, *part], sections)
        if table.has_sections and beside.width <= PAGE_WIDTH:
            blocks.append(beside)
        else:
            excess = ColumnBlock([*labels, *part]).width - PAGE_WIDTH
            blocks.append(ColumnBlock([*_narrowed(table, labels, excess), *part]))
    return blocks


def _side_by_side(columns: list[TypesetColumn], room: float) -> list[list[TypesetColumn]]:
    """The columns under a spanner stay together if they can."""

    def total_width(part: Iterable[TypesetColumn]) -> float:
        return sum(column.width for column in part)

    spans = [list(under) for _, under in groupby(columns, lambda c: c.spanner or c.at)]
    bundles = [piece for span in spans for piece in divide_evenly(span, room, total_width)]
    parts = divide_evenly(bundles, room, lambda part: sum(map(total_width, part)))
    return [[column for piece in part for column in piece] for part in parts]


def divide_evenly(
    pieces: Sequence[Piece], room: float, size: Callable[[Sequence[Piece]], float]
) -> list[list[Piece]]:
    """As few parts as fit the room, and those of like size, so that the last is no orphan."""

    def divide(limit: float) -> list[list[Piece]]:
        parts: list[list[Piece]] = [[]]
        for piece in pieces:
            if parts[-1] and size([*parts[-1], piece]) > limit:
                parts.append([])
            parts[-1].append(piece)
        return parts

    parts, too_small = divide(room), 0.0
    while len(parts) > 1 and room - too_small > 2:
        middle = (too_small + room) / 2
        if len(tighter := divide(middle)) == len(parts):
            parts, room = tighter, middle
        else:
            too_small = middle
    return parts


def indented_lines(text: str, room: float) -> list[str]:
    """All but the first will be indented."""
    return [text] if width(text) <= room else wrap(text, room - INDENT, width)


def _widest(labels: Sequence[str]) -> float:
    return min(max(map(width, labels)), _LABEL_WIDTH)


def _narrowed(table: Table, labels: list[TypesetColumn], excess: float) -> list[TypesetColumn]:
    narrowed = []
    for label in labels:
        cut = max(0, min(excess, label.room - _LEAST_LABEL_WIDTH))
        room, excess = label.room - cut, excess - cut
        heading = indented_lines(table.headings[label.at].text, room)
        narrowed.append(replace(label, room=room, heading=heading))
    return narrowed


def _column(table: Table, at: int) -> TypesetColumn:
    heading, cells = table.headings[at], table.column(at)
    marks = max((len(cell.marks) for cell in cells), default=0)
    if not heading.numeric:
        room = _widest([heading.text, *(cell.text for cell in cells)])
        lines = indented_lines(heading.text, room)
        return TypesetColumn(at, lines, heading.spanner, room, is_numeric=False, marks=marks)
    texts = (width(cell.text) * (_BOLD if cell.emphasis == "best" else 1) for cell in cells)
    intervals = max((_SMALL * width(cell.interval) for cell in cells), default=0)
    body = max(texts, default=0) + (intervals + 2 if intervals else 0)
    lines = _wrapped_heading(heading.text, body)
    under_spanner = sum(each.spanner == heading.spanner for each in table.headings)
    share = (_longest_word(heading.spanner) + _GAP) / under_spanner - _GAP
    room = max(body, share, *map(width, lines))
    return TypesetColumn(at, lines, heading.spanner, room, True, intervals > 0, marks)


def _longest_word(heading: str) -> float:
    """A short word such as gpt-5 is not broken into its pieces."""
    short = (width(word) for word in heading.split() if width(word) <= _SHORT_WORD)
    return min(max([*short, *(width(word.strip()) for word in pieces(heading))]), _HEADING_WIDTH)


def _wrapped_heading(heading: str, room: float) -> list[str]:
    """It widens its column only to keep its words whole, and to stay within three lines."""
    limit = max(room, _longest_word(heading))
    while len(lines := wrap(heading, limit, width)) > 3 and limit < _HEADING_WIDTH:
        limit += 2
    return lines

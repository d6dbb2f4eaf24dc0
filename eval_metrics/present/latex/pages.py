"""Fit a table's rows to the height of a page. Those that do not fit go on in another float."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from eval_metrics.present.latex.columns import (
    COLUMN_WIDTH,
    PAGE_WIDTH,
    ColumnBlock,
    blocks_of,
    divide_evenly,
)
from eval_metrics.present.latex.text import width
from eval_metrics.present.table import Row, Table

# In points. The page's is that of the standard article, less a margin for error.
_PAGE_HEIGHT, _LEAST_ROOM = 530, 150
_CAPTION_LINE, _LINE, _NOTE_LINE, _RULES, SECTION_GAP = 12, 9.5, 8, 18, 3
# How much wider than a table's text a caption's is, with its ragged ends.
_CAPTION_SCALE = 1.25
# The most that is added between two columns, and the least width for notes that span the page.
_MOST_STRETCH, _LEAST_WIDTH = 14, 300


class TablePart(NamedTuple):
    """Some of a table's columns and rows, with the height that they take."""

    block: ColumnBlock
    rows: list[Row]
    height: float


class Float(NamedTuple):
    """The parts that stand below each other on one page. With no `width`, they fill the line."""

    parts: list[TablePart]
    spans_page: bool
    width: int | None


def floats_of(table: Table) -> list[Float]:
    blocks = blocks_of(table)
    spans_page = any(block.width > COLUMN_WIDTH for block in blocks)
    line = PAGE_WIDTH if spans_page else COLUMN_WIDTH
    wanted = max(_LEAST_WIDTH, *(b.width + _MOST_STRETCH * len(b.columns) for b in blocks))
    narrow = math.ceil(wanted) if wanted < 0.9 * line else None
    caption = _CAPTION_SCALE * width(f"Table 10: {table.title} (Continued.)")
    notes = width(" ".join([*table.notes, *table.used_footnotes.values()]))
    around = _CAPTION_LINE * math.ceil(caption / line) + _NOTE_LINE * math.ceil(
        notes / (narrow or line)
    )
    room = max(_PAGE_HEIGHT - around, _LEAST_ROOM)
    parts = [part for block in blocks for part in _parts(table, block, room)]
    pages = divide_evenly(parts, room, _height)
    return [Float(page, spans_page, narrow) for page in pages]


def _height(parts: Sequence[TablePart]) -> float:
    return sum(part.height for part in parts)


def _parts(table: Table, block: ColumnBlock, room: float) -> list[TablePart]:
    """Pages end between sections, unless one section is longer than a page."""
    headings = max(len(column.heading) for column in block.columns)
    spanners = max(len(lines) for lines, _ in block.spanners)
    head = _RULES + _LINE * (headings + spanners) + (5 if spanners else 0)
    stretches = []
    for section, rows in table.sections:
        lead = 0.0
        if section:
            own_lines = len(block.section_lines(section)) - (1 if block.section_room else 0)
            lead = SECTION_GAP + _LINE * own_lines
        singly = [TablePart(block, [row], _row_height(block, row)) for row in rows]
        for each in divide_evenly(singly, room - head - lead, _height):
            stretches.append(_joined(block, each, lead))
    return [_joined(block, page, head) for page in divide_evenly(stretches, room - head, _height)]


def _row_height(block: ColumnBlock, row: Row) -> float:
    return _LINE * max(len(column.lines(row.cells[column.at])) for column in block.columns)


def _joined(block: ColumnBlock, parts: list[TablePart], lead: float) -> TablePart:
    return TablePart(block, [row for part in parts for row in part.rows], lead + _height(parts))

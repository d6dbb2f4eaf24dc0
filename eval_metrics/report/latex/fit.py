"""Fit a table to the page. One that is too wide or too long goes on in another float.

Lengths are in points. The page is the standard two-column article's; conferences' are no smaller.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from eval_metrics.report.exhibits.grid import Grid, Row
from eval_metrics.report.latex.text import width
from eval_metrics.report.wrapping import pieces, wrap

MARK_WIDTH, INDENT = 4, 6

_PAGE_WIDTH, _COLUMN_WIDTH, _LINES_PER_PAGE = 469, 229, 42
_LEAST_LABEL_WIDTH, _LABEL_WIDTH, _HEADING_WIDTH, _GAP = 100, 165, 80, 6


@dataclass(frozen=True)
class Column:
    """`at` is its place among the grid's headings."""

    at: int
    heading: list[str]
    width: float
    has_intervals: bool
    has_marks: bool


@dataclass(frozen=True)
class Shape:
    """Sections are named in a column of `section_width` or, if that is 0, on lines of their own."""

    columns: list[Column]
    label_width: float
    section_width: float = 0

    @property
    def width(self) -> float:
        sections = self.section_width and self.section_width + _GAP
        return sections + self.label_width + sum(column.width for column in self.columns)

    @property
    def spans_page(self) -> bool:
        return self.width > _COLUMN_WIDTH

    def label_lines(self, label: str) -> list[str]:
        return _lines(label, self.label_width)

    def section_lines(self, section: str) -> list[str]:
        return _lines(section, self.section_width or self.width)


def floats_of(grid: Grid) -> list[tuple[Shape, list[Row]]]:
    return [(shape, rows) for shape in _shapes(grid) for rows in _pages(grid, shape)]


def _lines(text: str, room: float) -> list[str]:
    """All but the first will be indented."""
    return [text] if width(text) <= room else wrap(text, room - INDENT, width)


def _shapes(grid: Grid) -> Iterator[Shape]:
    """The columns, dealt out to floats. Each float repeats the first, which is n."""
    labels = _widest([grid.label_heading, *(row.label for row in grid.rows)])
    sections = _widest([grid.section_heading, *(row.section for row in grid.rows)])
    first, *rest = (_column(grid, at) for at in range(len(grid.headings)))
    parts = [[first]]
    for column in rest:
        tightest = Shape([*parts[-1], column], min(labels, _LEAST_LABEL_WIDTH))
        if len(parts[-1]) > 1 and tightest.width > _PAGE_WIDTH:
            parts.append([first])
        parts[-1].append(column)
    for columns in parts:
        roomy = Shape(columns, labels, sections)
        if grid.has_sections and roomy.width <= _PAGE_WIDTH:
            yield roomy
        else:
            room = max(_PAGE_WIDTH - Shape(columns, 0).width, _LEAST_LABEL_WIDTH)
            yield Shape(columns, min(labels, room))


def _widest(labels: Sequence[str]) -> float:
    return min(max(map(width, labels)), _LABEL_WIDTH)


def _column(grid: Grid, at: int) -> Column:
    entries = [row.entries[at] for row in grid.rows]
    has_marks = any(entry.mark for entry in entries)
    intervals = max(width(entry.interval) for entry in entries)
    body = max(width(entry.text) for entry in entries) + intervals
    heading = _wrapped_heading(grid.headings[at], body)
    whole = max(body, *map(width, heading)) + MARK_WIDTH * has_marks + _GAP
    return Column(at, heading, whole, intervals > 0, has_marks)


def _wrapped_heading(heading: str, room: float) -> list[str]:
    """It widens its column only to keep its words whole, and to stay within three lines."""
    longest_word = max(width(word.strip()) for word in pieces(heading))
    limit = max(room, min(longest_word, _HEADING_WIDTH))
    while len(lines := wrap(heading, limit, width)) > 3 and limit < _HEADING_WIDTH:
        limit += 2
    return lines


def _pages(grid: Grid, shape: Shape) -> list[list[Row]]:
    """Pages end between sections, unless one section is longer than a page."""
    room = _LINES_PER_PAGE + 3 - max(len(column.heading) for column in shape.columns)
    pages: list[list[Row]] = [[]]
    used = 0.0
    for section, rows in grid.sections:
        heights = [len(shape.label_lines(row.label)) for row in rows]
        lead = len(shape.section_lines(section)) - bool(shape.section_width) + 0.4
        if pages[-1] and used + lead + sum(heights) > room:
            pages.append([])
            used = 0
        used += lead
        for row, height in zip(rows, heights, strict=True):
            if pages[-1] and used + height > room:
                pages.append([])
                used = lead
            pages[-1].append(row)
            used += height
    return pages

"""A table as a PDF that is cut to its size, for slides and for people without LaTeX."""

from collections.abc import Iterator, Sequence
from io import BytesIO
from typing import NamedTuple

from matplotlib.artist import Artist
from matplotlib.backend_bases import RendererBase
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure
from matplotlib.path import Path
from matplotlib.transforms import Affine2D

from eval_metrics.present.figures import plain_settings
from eval_metrics.present.fonts import SERIF, Fonts
from eval_metrics.present.formats import printable
from eval_metrics.present.table import Cell, Row, Table
from eval_metrics.present.wrapping import pieces, wrap

_ROWS_PER_PAGE = 200
# In points.
_SIZE, _SMALL, _LINE, _GAP, _MARGIN, _LEAST_WIDTH = 8, 7, 11, 10, 8, 240


class _Word(NamedTuple):
    """A text, by its left end and its baseline."""

    x: float
    y: float
    text: str
    size: float
    bold: bool


class _Widths(NamedTuple):
    """The room for a column's values, for their marks and intervals, and for all of it."""

    value: float
    rest: float
    whole: float


class _Page(Artist):
    """Words and rules, placed in points from the top left corner.

    They go straight to the renderer, since a Text for each cell takes five times as long.
    """

    def __init__(self, fonts: Fonts) -> None:
        super().__init__()
        self.fonts, self.top = fonts, float(_MARGIN)
        self._words: list[_Word] = []
        self._rules: list[Path] = []

    def write(self, x: float, text: str, size: float, *, bold: bool = False, up: float = 0) -> None:
        if text:
            self._words.append(_Word(x, self.top + _SIZE - up, printable(text), size, bold))

    def rule(self, left: float, right: float, down: float = 0) -> None:
        self._rules.append(Path([(left, self.top + down), (right, self.top + down)]))

    def paragraph(self, text: str, size: float, width: float) -> None:
        for line in wrap(printable(text), width, lambda part: self.fonts.width(part, size)):
            self.write(_MARGIN, line, size)
            self.top += _LINE

    def draw(self, renderer: RendererBase) -> None:
        context, height = renderer.new_gc(), self.top + _MARGIN
        context.set_linewidth(0.5)
        for rule in self._rules:
            renderer.draw_path(context, rule, Affine2D().scale(1, -1).translate(0, height))
        styles = {(word.size, word.bold) for word in self._words}
        font = {(size, bold): self.fonts.properties(size, bold=bold) for size, bold in styles}
        for x, y, text, size, bold in self._words:
            renderer.draw_text(
                context, x, height - y, self.fonts.drawable(text), font[size, bold], 0
            )


def table_pdf(table: Table, font: str = SERIF) -> bytes:
    content = BytesIO()
    with plain_settings():
        fonts = Fonts(font, map(printable, _texts(table)))
        fonts.set_embedding()
        widths = [_widths(table, at, fonts) for at in range(len(table.headings))]
        width = max(sum(each.whole + _GAP for each in widths) - _GAP, _LEAST_WIDTH)
        undated = dict.fromkeys(["Creator", "Producer", "CreationDate"])
        with PdfPages(content, metadata=undated) as document:
            for start in range(0, max(len(table.rows), 1), _ROWS_PER_PAGE):
                page = _page(
                    table, table.rows[start : start + _ROWS_PER_PAGE], fonts, widths, width
                )
                figure = Figure(((width + 2 * _MARGIN) / 72, (page.top + _MARGIN) / 72))
                figure.add_artist(page)
                document.savefig(figure)
    return content.getvalue()


def _texts(table: Table) -> Iterator[str]:
    yield from (table.title, _notes(table), *map(str, table.headings))
    for row in table.rows:
        yield from (row.section, *(cell.text + cell.interval for cell in row.cells))


def _notes(table: Table) -> str:
    footnotes = (f"({mark}) {meaning}" for mark, meaning in table.used_footnotes.items())
    return " ".join([*table.notes, *footnotes])


def _widths(table: Table, at: int, fonts: Fonts) -> _Widths:
    heading, cells = table.headings[at], table.column(at)
    value = max((_text_width(cell, fonts) for cell in cells), default=0)
    rest = max((fonts.width(f"{c.marks} {c.interval}".rstrip(), _SMALL) for c in cells), default=0)
    words = pieces(printable(f"{heading.spanner} {heading.text}"))
    return _Widths(value, rest, max(value + rest, *(fonts.width(word, _SIZE) for word in words)))


def _text_width(cell: Cell, fonts: Fonts) -> float:
    return fonts.width(printable(cell.text), _SIZE, bold=cell.emphasis == "best")


def _page(
    table: Table, rows: Sequence[Row], fonts: Fonts, widths: list[_Widths], width: float
) -> _Page:
    page, right = _Page(fonts), _MARGIN + width
    edges: list[tuple[float, float]] = []
    gap = (width - sum(each.whole for each in widths)) / max(len(widths) - 1, 1)
    for each in widths:
        left = edges[-1][1] + gap if edges else _MARGIN
        edges.append((left, left + each.whole))
    page.paragraph(table.title, _SIZE, width)
    page.rule(_MARGIN, right, 2)
    page.top += 4
    _write_headings(page, table, edges)
    page.rule(_MARGIN, right, 1)
    page.top += 3
    section = ""
    for row in rows:
        if row.section != section:
            page.top += 2
            page.paragraph(section := row.section, _SMALL, width)
        for cell, heading, room, (left, end) in zip(
            row.cells, table.headings, widths, edges, strict=True
        ):
            start = end - room.rest - _text_width(cell, fonts) if heading.numeric else left
            _write_cell(page, cell, start)
        page.top += _LINE
    page.rule(_MARGIN, right, 1)
    page.top += 3
    page.paragraph(_notes(table), _SMALL, width)
    return page


def _write_headings(page: _Page, table: Table, edges: list[tuple[float, float]]) -> None:
    spanners, at = [], 0
    for name, count in table.spanners:
        if name:
            spanners.append((name, edges[at][0], edges[at + count - 1][1], 0.5))
        at += count
    _write_tier(page, spanners)
    for _, left, right, _ in spanners:
        page.rule(left, right)
    places = zip(table.headings, edges, strict=True)
    _write_tier(page, [(each.text, *edge, 1 if each.numeric else 0) for each, edge in places])


def _write_tier(page: _Page, texts: list[tuple[str, float, float, float]]) -> None:
    """Each text has its two edges, and the share of the spare room that is at its left."""

    def width(text: str) -> float:
        return page.fonts.width(text, _SIZE)

    wrapped = [wrap(printable(text), right - left, width) for text, left, right, _ in texts]
    page.top += _LINE * (max(map(len, wrapped), default=0) - 1)
    for lines, (_, left, right, share) in zip(wrapped, texts, strict=True):
        for above, line in enumerate(reversed(lines)):
            page.write(left + share * (right - left - width(line)), line, _SIZE, up=above * _LINE)
    page.top += _LINE


def _write_cell(page: _Page, cell: Cell, start: float) -> None:
    end = start + _text_width(cell, page.fonts)
    page.write(start, cell.text, _SIZE, bold=cell.emphasis == "best")
    if cell.emphasis == "tied":
        page.rule(start, end, _SIZE + 1.5)
    page.write(end, cell.marks, _SMALL - 1, up=2.5)
    page.write(end + page.fonts.width(f"{cell.marks} ", _SMALL), cell.interval, _SMALL)

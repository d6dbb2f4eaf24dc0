"""A table as booktabs floats. One that is too wide or too long for a page goes on in the next."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from eval_metrics.report.exhibits import Exhibit
from eval_metrics.report.grid import Entry, Grid, Row, grid_of
from eval_metrics.report.latex_text import escape, width
from eval_metrics.report.wrapping import pieces, wrap

# In points, of the standard two-column article. Conferences' pages are no smaller.
_PAGE_WIDTH, _COLUMN_WIDTH = 469, 229
_LABEL_WIDTH, _HEADING_WIDTH, _MARK_WIDTH, _GAP = 165, 80, 4, 6
_LEAST_LABEL_WIDTH = 100
_LINES_PER_PAGE = 42
# LaTeX can keep only so many floats waiting for a page.
_MOST_WAITING = 12


@dataclass(frozen=True)
class _Column:
    at: int
    heading: list[str]
    width: float
    has_intervals: bool
    has_marks: bool


@dataclass(frozen=True)
class _Shape:
    """Sections are named in a column of `section_width` or, if that is 0, on lines of their own."""

    columns: list[_Column]
    label_width: float
    section_width: float

    @property
    def width(self) -> float:
        sections = self.section_width and self.section_width + _GAP
        return sections + self.label_width + sum(column.width for column in self.columns)


def latex_table(exhibit: Exhibit) -> str:
    grid = grid_of(exhibit)
    floats = [(shape, rows) for shape in _shapes(grid) for rows in _pages(grid, shape)]
    lines = ["% Written by eval-metrics. Needs \\usepackage{booktabs}."]
    for at, (shape, rows) in enumerate(floats):
        caption = f"\\caption{{{escape(exhibit.caption)}{' (Continued.)' if at else ''}}}"
        caption += "" if at else f"\\label{{tab:{exhibit.name}}}"
        kind, span = (
            ("table*", "textwidth") if shape.width > _COLUMN_WIDTH else ("table", "linewidth")
        )
        lines += [
            *["\\clearpage"] * (at > 0 and at % _MOST_WAITING == 0),
            f"\\begin{{{kind}}}[tp]",
            *[f"\\addtocounter{{table}}{{-1}}\\def\\theHtable{{{exhibit.name}.{at}}}"] * (at > 0),
            caption,
            "\\centering\\footnotesize\\setlength{\\tabcolsep}{0pt}\\smallskip",
            *_tabular(grid, shape, rows, span),
            f"\\par\\smallskip\\parbox{{\\{span}}}{{\\scriptsize\\raggedright {_notes(grid)}}}",
            f"\\end{{{kind}}}",
        ]
    return "\n".join(lines) + "\n"


def _shapes(grid: Grid) -> Iterator[_Shape]:
    """The columns, dealt out to floats that fit the page. Each float repeats the first, n."""
    labels = _widest([grid.label_heading, *(row.label for row in grid.rows)])
    sections = _widest([grid.section_heading, *(row.section for row in grid.rows)])
    first, *rest = (_column(grid, at) for at in range(len(grid.headings)))
    parts = [[first]]
    for column in rest:
        tight = _Shape([*parts[-1], column], min(labels, _LEAST_LABEL_WIDTH), 0)
        if len(parts[-1]) > 1 and tight.width > _PAGE_WIDTH:
            parts.append([first])
        parts[-1].append(column)
    for columns in parts:
        roomy = _Shape(columns, labels, sections)
        room = max(_PAGE_WIDTH - _Shape(columns, 0, 0).width, _LEAST_LABEL_WIDTH)
        fits = grid.has_sections and roomy.width <= _PAGE_WIDTH
        yield roomy if fits else _Shape(columns, min(labels, room), 0)


def _widest(labels: Sequence[str]) -> float:
    return min(max(map(width, labels)), _LABEL_WIDTH)


def _column(grid: Grid, at: int) -> _Column:
    entries = [row.entries[at] for row in grid.rows]
    has_marks = any(entry.mark for entry in entries)
    intervals = max(width(entry.interval) for entry in entries)
    body = max(width(entry.text) for entry in entries) + _MARK_WIDTH * has_marks + intervals
    heading = _wrapped_heading(grid.headings[at], body)
    return _Column(at, heading, max(body, *map(width, heading)) + _GAP, intervals > 0, has_marks)


def _wrapped_heading(heading: str, room: float) -> list[str]:
    """It widens its column only to keep its words whole, and to stay within three lines."""
    longest_word = max(width(word.strip()) for word in pieces(heading))
    limit = max(room, min(longest_word, _HEADING_WIDTH))
    while len(lines := wrap(heading, limit, width)) > 3 and limit < _HEADING_WIDTH:
        limit += 2
    return lines


def _pages(grid: Grid, shape: _Shape) -> list[list[Row]]:
    """Pages end between sections, unless one section is longer than a page."""
    pages: list[list[Row]] = [[]]
    used = 0.0
    for section, rows in grid.sections:
        title = len(wrap(section, shape.section_width or shape.width, width))
        heights = [len(wrap(row.label, shape.label_width, width)) for row in rows]
        lead = title - bool(shape.section_width) + 0.4
        if pages[-1] and used + lead + sum(heights) > _LINES_PER_PAGE:
            pages.append([])
            used = 0
        used += lead
        for row, height in zip(rows, heights, strict=True):
            if pages[-1] and used + height > _LINES_PER_PAGE:
                pages.append([])
                used = lead
            pages[-1].append(row)
            used += height
    return pages


def _tabular(grid: Grid, shape: _Shape, rows: list[Row], span: str) -> Iterator[str]:
    beside = bool(shape.section_width)
    # The spare width goes between the columns, and never between a value and its interval.
    stretch = "@{\\extracolsep{\\fill}}"
    pair = "r@{\\extracolsep{0pt}\\,}l" + stretch
    columns = "".join(pair if column.has_intervals else "r" for column in shape.columns)
    count = 1 + beside + sum(1 + column.has_intervals for column in shape.columns)
    headings = [
        *[_stack(wrap(grid.section_heading, shape.section_width, width), "b", "l")] * beside,
        _stack(wrap(grid.label_heading, shape.label_width, width), "b", "l"),
        *map(_heading, shape.columns),
    ]
    yield f"\\begin{{tabular*}}{{\\{span}}}{{{stretch}{'l' * (1 + beside)}{columns}}}"
    yield from ("\\toprule", _line(headings), "\\midrule")
    for at, (section, members) in enumerate(groupby(rows, lambda row: row.section)):
        title = _stack(wrap(section, shape.section_width or shape.width, width), "t", "l")
        if at:
            yield "\\addlinespace[3pt]"
        if section and not beside:
            yield _line([f"\\multicolumn{{{count}}}{{l}}{{\\itshape {title}}}"])
        for place, row in enumerate(members):
            label = _stack(wrap(row.label, shape.label_width, width), "t", "l")
            entries = (_entry(row.entries[column.at], column) for column in shape.columns)
            yield _line([*["" if place else title] * beside, label, *entries])
    yield from ("\\bottomrule", "\\end{tabular*}")


def _line(cells: list[str]) -> str:
    return " & ".join(cells) + " \\\\"


def _stack(lines: list[str], anchor: str, alignment: str) -> str:
    text = "\\\\".join(map(escape, lines))
    if len(lines) == 1:
        return text
    return f"\\begin{{tabular}}[{anchor}]{{{alignment}}}{text}\\end{{tabular}}"


def _heading(column: _Column) -> str:
    if column.has_intervals:
        return f"\\multicolumn{{2}}{{c}}{{{_stack(column.heading, 'b', 'c')}}}"
    return _stack(column.heading, "b", "r") + _mark("", column)


def _entry(entry: Entry, column: _Column) -> str:
    text = escape(entry.text) + _mark(entry.mark, column)
    if not column.has_intervals:
        return text
    interval = escape(entry.interval[1:-1])
    return f"{text} & {{\\scriptsize [{interval}]}}" if interval else f"{text} &"


def _mark(mark: str, column: _Column) -> str:
    """Every entry of a marked column leaves room for one, so that the digits line up."""
    if not column.has_marks:
        return ""
    return f"\\makebox[{_MARK_WIDTH}pt][l]{{{_raised(mark) if mark else ''}}}"


def _raised(mark: str) -> str:
    return f"\\textsuperscript{{{escape(mark)}}}"


def _notes(grid: Grid) -> str:
    footnotes = (_raised(mark) + escape(text) for mark, text in grid.footnotes.items())
    return " ".join([*map(escape, grid.notes), *footnotes])

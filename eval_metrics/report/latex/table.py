"""A table as LaTeX floats, which need no package but booktabs."""

from collections.abc import Iterator
from itertools import groupby

from eval_metrics.report.exhibits.filling import Exhibit
from eval_metrics.report.exhibits.grid import Entry, Grid, Row, grid_of
from eval_metrics.report.latex.fit import INDENT, MARK_WIDTH, Column, Shape, floats_of
from eval_metrics.report.latex.text import escape

# LaTeX can keep only so many floats waiting for a page.
_MOST_WAITING = 12
# The spare width goes between the columns, and never between a value and its interval.
_STRETCH = r"@{\extracolsep{\fill}}"
_VALUE_AND_INTERVAL = r"r@{\extracolsep{0pt}\hspace{2pt}}l" + _STRETCH


def latex_table(exhibit: Exhibit) -> str:
    grid = grid_of(exhibit)
    footnotes = (_raised(mark) + escape(text) for mark, text in grid.footnotes.items())
    notes = " ".join([*map(escape, grid.notes), *footnotes])
    lines = [r"% Written by eval-metrics. Needs \usepackage{booktabs}."]
    for at, (shape, rows) in enumerate(floats_of(grid)):
        kind = "table*" if shape.spans_page else "table"
        if at and at % _MOST_WAITING == 0:
            lines.append(r"\clearpage")
        lines += [
            rf"\begin{{{kind}}}[tp]",
            *_caption(exhibit, at),
            r"\centering\footnotesize\setlength{\tabcolsep}{0pt}\smallskip",
            *_tabular(grid, shape, rows),
            rf"\par\smallskip\parbox{{\linewidth}}{{\scriptsize\raggedright {notes}}}",
            rf"\end{{{kind}}}",
        ]
    return "\n".join(lines) + "\n"


def _caption(exhibit: Exhibit, part: int) -> list[str]:
    caption = escape(exhibit.caption)
    if part == 0:
        return [rf"\caption{{{caption}}}\label{{tab:{exhibit.name}}}"]
    # It keeps the first part's number, so hyperref needs another name for it.
    return [
        rf"\addtocounter{{table}}{{-1}}\def\theHtable{{{exhibit.name}.{part}}}",
        rf"\caption{{{caption} (Continued.)}}",
    ]


def _tabular(grid: Grid, shape: Shape, rows: list[Row]) -> Iterator[str]:
    beside = bool(shape.section_width)
    columns = "".join(_VALUE_AND_INTERVAL if c.has_intervals else "r" for c in shape.columns)
    count = 1 + beside + sum(1 + column.has_intervals for column in shape.columns)
    headings = [
        *[_stack(shape.section_lines(grid.section_heading), "b", "l")] * beside,
        _stack(shape.label_lines(grid.label_heading), "b", "l"),
        *map(_heading, shape.columns),
    ]
    yield rf"\begin{{tabular*}}{{\linewidth}}{{{_STRETCH}{'l' * (1 + beside)}{columns}}}"
    yield from (r"\toprule", _line(headings), r"\midrule")
    for at, (section, members) in enumerate(groupby(rows, lambda row: row.section)):
        title = _stack(shape.section_lines(section), "t", "l")
        if at:
            yield r"\addlinespace[3pt]"
        if section and not beside:
            yield _line([rf"\multicolumn{{{count}}}{{l}}{{\itshape {title}}}"])
        for place, row in enumerate(members):
            label = _stack(shape.label_lines(row.label), "t", "l")
            entries = (_entry(row.entries[column.at], column) for column in shape.columns)
            yield _line([*["" if place else title] * beside, label, *entries])
    yield from (r"\bottomrule", r"\end{tabular*}")


def _line(cells: list[str]) -> str:
    return " & ".join(cells) + r" \\"


def _stack(lines: list[str], anchor: str, alignment: str) -> str:
    if len(lines) == 1:
        return escape(lines[0])
    between = rf"\\\hspace*{{{INDENT}pt}}" if alignment == "l" else r"\\"
    text = between.join(map(escape, lines))
    return rf"\begin{{tabular}}[{anchor}]{{{alignment}}}{text}\end{{tabular}}"


def _heading(column: Column) -> str:
    if column.has_intervals:
        return rf"\multicolumn{{2}}{{c}}{{{_stack(column.heading, 'b', 'c')}}}"
    return _stack(column.heading, "b", "r") + _mark("", column)


def _entry(entry: Entry, column: Column) -> str:
    text = escape(entry.text) + _mark(entry.mark, column)
    if not column.has_intervals:
        return text
    bounds = escape(entry.interval.strip("[]"))
    return rf"{text} & {{\scriptsize [{bounds}]}}" if bounds else f"{text} &"


def _mark(mark: str, column: Column) -> str:
    """Every entry of a marked column leaves room for one, so that the digits line up."""
    if not column.has_marks:
        return ""
    return rf"\makebox[{MARK_WIDTH}pt][l]{{{mark and _raised(mark)}}}"


def _raised(mark: str) -> str:
    return rf"\textsuperscript{{{escape(mark)}}}"

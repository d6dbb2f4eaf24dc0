"""Write the floats."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from eval_metrics.present.latex.columns import INDENT, MARK_WIDTH, ColumnBlock, TypesetColumn
from eval_metrics.present.latex.pages import SECTION_GAP, TablePart, floats_of
from eval_metrics.present.latex.text import escape
from eval_metrics.present.table import Cell, Table

# LaTeX can keep only so many floats waiting for a page.
_MOST_WAITING = 12
# The spare width goes between the columns, and never between a value and its interval.
_STRETCH = r"@{\extracolsep{\fill}}"
_VALUE_AND_INTERVAL = r"r@{\extracolsep{0pt}\hspace{2pt}}l" + _STRETCH
_OWN_FOLDER = r"\ifx\CurrentFilePath\empty\else\CurrentFilePath/\fi"
_EMPHASIS = {"": "{}", "best": r"\textbf{{{}}}", "tied": r"\underline{{{}}}"}


def table_latex(table: Table, name: str) -> str:
    """With the label tab:NAME. `name` has only letters, digits, _ and -."""
    footnotes = (_raised(mark) + escape(text) for mark, text in table.used_footnotes.items())
    notes = " ".join([*map(escape, table.notes), *footnotes])
    lines = [r"% Written by eval-metrics. Needs \usepackage{booktabs}."]
    for at, (parts, spans_page, points) in enumerate(floats_of(table)):
        environment = "table*" if spans_page else "table"
        # A page of one column may be narrower than the table was allowed to be.
        width = rf"\dimexpr\ifdim\linewidth<{points}pt\linewidth\else{points}pt\fi\relax"
        width = width if points else r"\linewidth"
        if at and at % _MOST_WAITING == 0:
            lines.append(r"\clearpage")
        lines += [
            rf"\begin{{{environment}}}[tp]",
            *_caption(table.title, name, at),
            r"\centering\footnotesize\setlength{\tabcolsep}{0pt}",
            *(line for part in parts for line in _tabular(table, part, width)),
            rf"\par\smallskip\parbox{{{width}}}{{\scriptsize\raggedright {notes}}}",
            rf"\end{{{environment}}}",
        ]
    return "\n".join(lines) + "\n"


def figure_latex(caption: str, name: str, *, full_width: bool = False) -> str:
    """With the label fig:NAME. It includes NAME.pdf from the folder that it is itself in."""
    environment = "figure*" if full_width else "figure"
    picture = f"{_OWN_FOLDER} {name}.pdf"
    size = r"width=\linewidth,height=0.85\textheight,keepaspectratio"
    lines = [
        r"% Written by eval-metrics. Needs \usepackage{graphicx}.",
        rf"\begin{{{environment}}}[tp]",
        r"\centering",
        rf"\edef\EvalMetricPicture{{{picture}}}",
        rf"\includegraphics[{size}]{{\EvalMetricPicture}}",
        rf"\caption{{{escape(caption)}}}\label{{fig:{name}}}",
        rf"\end{{{environment}}}",
    ]
    return "\n".join(lines) + "\n"


def inputs_latex(stems: Sequence[str]) -> str:
    """Inputs these files, whose paths start at the folder that it is itself in."""
    lines = [
        r"% Written by eval-metrics. Needs \usepackage{booktabs,graphicx}.",
        rf"\edef\EvalMetricFolder{{{_OWN_FOLDER}}}",
    ]
    for at, stem in enumerate(stems):
        if at and at % (2 * _MOST_WAITING) == 0:
            lines.append(r"\clearpage")
        lines.append(rf"\input{{\EvalMetricFolder {stem}}}")
    return "\n".join(lines) + "\n"


def _caption(title: str, name: str, page: int) -> list[str]:
    if page == 0:
        return [rf"\caption{{{escape(title)}}}\label{{tab:{name}}}"]
    # It keeps the first page's number, so hyperref needs another name for it.
    return [
        rf"\addtocounter{{table}}{{-1}}\def\theHtable{{{name}.{page}}}",
        rf"\caption{{{escape(title)} (Continued.)}}",
    ]


def _tabular(table: Table, part: TablePart, width: str) -> Iterator[str]:
    block = part.block
    alignments, headings = list(map(_alignment, block.columns)), list(map(_heading, block.columns))
    if block.section_room:
        alignments.insert(0, "l")
        headings.insert(0, _stack(block.section_lines(table.section_heading), "b", "l"))
    yield r"\par\smallskip"
    yield rf"\begin{{tabular*}}{{{width}}}{{{_STRETCH}{''.join(alignments)}}}"
    yield from (r"\toprule", *_spanners(block), _line(headings), r"\midrule")
    for at, (section, rows) in enumerate(groupby(part.rows, lambda row: row.section)):
        title = _stack(block.section_lines(section), "t", "l")
        if at:
            yield rf"\addlinespace[{SECTION_GAP}pt]"
        if section and not block.section_room:
            yield _line([rf"\multicolumn{{{_span(block.columns)}}}{{l}}{{\itshape {title}}}"])
        for row in rows:
            cells = [_cell(row.cells[column.at], column) for column in block.columns]
            yield _line([title, *cells] if block.section_room else cells)
            title = ""
    yield from (r"\bottomrule", r"\end{tabular*}")


def _spanners(block: ColumnBlock) -> Iterator[str]:
    cells, rules, last = ([""], [], 1) if block.section_room else ([], [], 0)
    for lines, columns in block.spanners:
        first, last = last + 1, last + _span(columns)
        text = _stack(lines, "b", "c") if lines else ""
        cells.append(rf"\multicolumn{{{_span(columns)}}}{{c}}{{{text}}}")
        if lines:
            rules.append(rf"\cmidrule{{{first}-{last}}}")
    if rules:
        yield from (_line(cells), "".join(rules))


def _span(columns: list[TypesetColumn]) -> int:
    """An interval has a column of its own in LaTeX."""
    return sum(2 if column.has_intervals else 1 for column in columns)


def _alignment(column: TypesetColumn) -> str:
    if column.has_intervals:
        return _VALUE_AND_INTERVAL
    return "r" if column.is_numeric else "l"


def _line(cells: list[str]) -> str:
    return " & ".join(cells) + r" \\"


def _stack(lines: list[str], anchor: str, alignment: str) -> str:
    if len(lines) == 1:
        return escape(lines[0])
    between = rf"\\\hspace*{{{INDENT}pt}}" if alignment == "l" else r"\\"
    text = between.join(map(escape, lines))
    return rf"\begin{{tabular}}[{anchor}]{{{alignment}}}{text}\end{{tabular}}"


def _heading(column: TypesetColumn) -> str:
    if column.has_intervals:
        return rf"\multicolumn{{2}}{{c}}{{{_stack(column.heading, 'b', 'c')}}}"
    return _stack(column.heading, "b", _alignment(column)) + _marks("", column)


def _cell(cell: Cell, column: TypesetColumn) -> str:
    text = _EMPHASIS[cell.emphasis].format(_stack(column.lines(cell), "t", "l"))
    text += _marks(cell.marks, column)
    if not column.has_intervals:
        return text
    bounds = escape(cell.interval.strip("[]"))
    return rf"{text} & {{\scriptsize [{bounds}]}}" if bounds else f"{text} &"


def _marks(marks: str, column: TypesetColumn) -> str:
    """Every cell of a marked column leaves room for them, so that the digits line up."""
    if not column.marks:
        return ""
    return rf"\makebox[{MARK_WIDTH * column.marks}pt][l]{{{_raised(marks) if marks else ''}}}"


def _raised(marks: str) -> str:
    return rf"\textsuperscript{{{escape(marks)}}}"

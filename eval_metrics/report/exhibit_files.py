"""The files of a report's tables and figures, by their paths in the report."""

from collections.abc import Sequence
from dataclasses import replace

from eval_metrics.engine.study import OnProgress
from eval_metrics.present.latex import figure_latex, inputs_latex, table_latex
from eval_metrics.present.markdown import markdown_text, table_markdown
from eval_metrics.present.table import Table
from eval_metrics.report.exhibits.exhibit import Exhibit
from eval_metrics.report.exhibits.sheets import sheet
from eval_metrics.report.exhibits.tables import table_of
from eval_metrics.report.layout.items import TABLE
from eval_metrics.report.macros import macros


def text_files(exhibits: Sequence[Exhibit]) -> dict[str, str]:
    files = {}
    for exhibit in exhibits:
        files[f"{exhibit.stem}.csv"] = sheet(exhibit)
        if exhibit.kind == TABLE:
            table = table_of(exhibit)
            files[f"{exhibit.stem}.md"] = _markdown(table)
            files[f"{exhibit.stem}.tex"] = table_latex(table, exhibit.name)
        else:
            files[f"{exhibit.stem}.tex"] = figure_latex(
                exhibit.caption, exhibit.name, full_width=exhibit.item.full_width
            )
    everything = inputs_latex([exhibit.stem for exhibit in exhibits])
    return files | {"numbers.tex": macros(exhibits), "all.tex": everything}


def pictures(
    exhibits: Sequence[Exhibit], progress: OnProgress
) -> tuple[dict[str, bytes], set[str]]:
    """The files that are drawn, and the letters that no font has."""
    # Matplotlib is slow to load, and `verify` does without it.
    from eval_metrics.present.table_pdf import table_pdf
    from eval_metrics.report.figures.drawing import figure_files

    files: dict[str, bytes] = {}
    undrawn: set[str] = set()
    for done, exhibit in enumerate(exhibits, 1):
        if exhibit.kind == TABLE:
            files[f"{exhibit.stem}.pdf"] = table_pdf(table_of(exhibit))
        else:
            drawn, missing = figure_files(exhibit)
            files |= {f"{exhibit.stem}.{suffix}": content for suffix, content in drawn.items()}
            undrawn |= missing
        progress(done / len(exhibits))
    return files, undrawn


def _markdown(table: Table) -> str:
    """Without the rows' flags, which repeat what its columns and notes say."""
    plain = replace(table, rows=[replace(row, flag="") for row in table.rows])
    return f"Table: {markdown_text(table.title)}\n\n{table_markdown(plain)}"

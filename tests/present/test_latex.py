"""Tables on a paper's pages, and as a PDF of their own."""

import re
import shutil
import subprocess

import pytest

from eval_metrics.present.labels import Box, place_labels
from eval_metrics.present.latex import table_latex
from eval_metrics.present.table import Cell, Heading, Row, Table
from eval_metrics.present.table_pdf import table_pdf


def rows_per_float(table):
    floats = table_latex(table, "t").split(r"\begin{table")[1:]
    return [len(re.findall(r"row\d+ &", each)) for each in floats]


def long_table(rows, per_section=None):
    sections = [f"s{at // per_section}" if per_section else "" for at in range(rows)]
    body = [Row([Cell(f"row{at}"), Cell("1")], section) for at, section in enumerate(sections)]
    return Table.of(["Name", "Value"], body, title="T.")


@pytest.mark.parametrize(
    ("rows", "per_section", "pages"),
    [(50, None, [50]), (54, None, [27, 27]), (60, 12, [36, 24]), (120, 60, [30, 30, 30, 30])],
)
def test_a_long_table_is_divided_evenly_and_between_sections(rows, per_section, pages):
    assert rows_per_float(long_table(rows, per_section)) == pages


def test_wide_columns_stay_under_their_spanner_and_share_a_float():
    headings = [Heading(f"c{at}", spanner=name) for name in "AB" for at in range(5)]
    table = Table.of(["Name", *headings], [["row0", *[Cell("100", "[57, 100]")] * 10]])
    latex = table_latex(table, "t")
    assert rows_per_float(table) == [2]
    assert re.findall(r"multicolumn\{10\}\{c\}\{(.)\}", latex) == ["A", "B"]
    assert latex.count(r"\cmidrule{2-11}") == 2


EMPHASISED = Table.of(
    ["Name", "Value"],
    [["a_b", Cell("9", "[8, 10]", emphasis="best")], ["c", Cell("7", marks="†", emphasis="tied")]],
    title="50% of it.",
    footnotes={"†": "Dry.", "‡": "Unused."},
)


def test_emphasis_and_only_the_footnotes_that_are_used():
    latex = table_latex(EMPHASISED, "t")
    assert r"a\_b & \textbf{9}" in latex
    assert r"c & \underline{7}\makebox[4pt][l]{\textsuperscript{\ensuremath{\dagger}}}" in latex
    assert ("Dry." in latex, "Unused." in latex) == (True, False)


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="needs pdftotext")
def test_the_pdf_reads_as_the_table_does():
    def read(table):
        command = ["pdftotext", "-layout", "-", "-"]
        return subprocess.check_output(command, input=table_pdf(table)).decode()

    lines = [" ".join(line.split()) for line in read(EMPHASISED).splitlines() if line.strip()]
    assert lines[:3] == ["50% of it.", "Name Value", "a_b 9 [8, 10]"]
    assert lines[-1] == "(†) Dry."
    assert re.findall(r"row(\d+)", read(long_table(201))) == list(map(str, range(201)))


def test_labels_keep_clear_of_each_other_or_give_way_to_a_legend():
    first, second = place_labels([(50, 50), (52, 51)], [(30, 8)] * 2, Box(0, 0, 100, 100))
    assert second.x1 <= first.x0 or second.y1 <= first.y0 or first.x1 <= second.x0
    assert place_labels([(50, 50)], [(120, 8)], Box(0, 0, 100, 100)) is None

"""Users' text stays text, and fits, in every format."""

import html
import shutil
import subprocess
from itertools import combinations
from pathlib import Path
from xml.etree import ElementTree

import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.text import Text

from eval_metrics.present import fonts
from tests.report.support import FIGURE, TABLE, read_rows, text, write_runs

SHORT = ["a_b&50%", "a-b&50%", "<b>", "$x$", "=1+1", "[x]", "*", "\\end{x}", '#~^|"`--', "é ≤ 1"]
LONG = ["NoCapabilityDiscovery" * 3, "W" * 70]
WIDE = """
[[table]]
name = "wide"
caption = "50% of <all> & more_"
group_by = ["baseline_or_ablation", "workload_id"]
metrics = ["TaskSuccessRate", "TimeToCompletion"]
digits = 6
"""
PAPER = r"""
\documentclass[twocolumn]{article}
\usepackage{booktabs}
\input{out/numbers}
\begin{document}
\typeout{Quoted: \EvalMetric{t/a_b(26)50(25)/n} and \EvalMetric{t/a-b(26)50(25)/n}.}
\input{out/tables/t}\input{out/tables/wide}\input{out/tables/against}
%s
\end{document}
"""


@pytest.fixture
def hostile(project):
    rows = [
        [f"workload {at % 5}", label, at % 3 > 0, 1000 + at]
        for place, label in enumerate(SHORT + LONG)
        for at in range(10 + place)
    ]
    write_runs("runs.csv", rows)


def svg_texts(path):
    return [node.text for node in ElementTree.parse(path).iterfind(".//{*}text")]


def pdflatex(body):
    Path("paper.tex").write_text(PAPER % body)
    arguments = ["pdflatex", "-draftmode", "-interaction=nonstopmode", "paper.tex"]
    return subprocess.run(arguments, capture_output=True, text=True, errors="replace")


def test_labels_stay_text(hostile, report):
    report(TABLE + FIGURE)
    assert set(SHORT) <= set(svg_texts("out/figures/f.svg"))
    page = text("out/index.html")
    assert "<b><" not in page
    assert all(f">{label}</th>" in html.unescape(page) for label in SHORT + LONG)
    assert "'=1+1" in [row["baseline_or_ablation"] for row in read_rows("out/tables/t.csv")]
    assert r"| \<b\> |" in text("out/tables/t.md")
    assert r"a\_b\&50\% & 10 &" in text("out/tables/t.tex")


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_tables_and_macros_compile_and_fit_a_two_column_page(hostile, report):
    report(TABLE + WIDE + TABLE.replace('"t"', '"against"') + 'baseline = "a_b&50%"')
    assert "(Continued.)" in text("out/tables/wide.tex")
    compiled = pdflatex(r"\EvalMetric{against/(3C)b(3E)/TaskSuccessRate/p}")
    assert compiled.returncode == 0
    assert "Quoted: 10 and 11." in compiled.stdout
    assert "Overfull" not in compiled.stdout
    assert "too large" not in compiled.stdout
    mistyped = pdflatex(r"\EvalMetric{t/typo}")
    assert mistyped.returncode == 1
    assert "No number t/typo" in mistyped.stdout


def test_no_text_in_a_figure_overlaps_or_is_cut_off(hostile, report, monkeypatch):
    boxes = []

    def measure(figure, _):
        FigureCanvasAgg(figure).draw()
        boxes[:] = [figure.bbox, *(each.get_window_extent() for each in figure.findobj(Text))]
        return b""

    monkeypatch.setattr("eval_metrics.report.figures.drawing.saved", measure)
    report(FIGURE.replace('"]', '", "TimeToCompletion"]'))
    page, *texts = boxes
    assert len(texts) > 12 * 6
    assert all(page.contains(*box.min) and page.contains(*box.max) for box in texts)
    assert not any(a.padded(-1).overlaps(b.padded(-1)) for a, b in combinations(texts, 2))


def test_a_null_is_named_and_not_drawn_as_a_zero(report):
    write_runs("runs.csv", [["w", "timed", True, 7000], ["w", "untimed", True, ""]])
    report(FIGURE.replace("TaskSuccessRate", "TimeToCompletion.mean_seconds"))
    texts = svg_texts("out/figures/f.svg")
    assert "7.00" in texts
    assert "untimed" not in texts
    assert "Left out, with no value: untimed." in " ".join(texts)
    rows = [(row["value"], row["note"]) for row in read_rows("out/figures/f.csv")]
    assert rows == [("7.0", ""), ("", "upstream data missing")]


@pytest.mark.filterwarnings("error::UserWarning")
def test_letters_that_no_font_has_are_spelt_out(report, monkeypatch):
    monkeypatch.setattr(fonts, "_installed", list)
    write_runs("runs.csv", [["w", "难点", True, 1]])
    outcome = report(TABLE + FIGURE)
    assert "[U+96BE][U+70B9]" in svg_texts("out/figures/f.svg")
    assert "难点 & 1" in text("out/tables/t.tex")
    assert "[report.missing_glyph]" in outcome.err
    assert "[report.non_latin]" in outcome.err


def test_a_series_takes_its_label_from_its_own_field(report):
    runs = [["w", "A", True, 1, "A"], ["w", "A", False, 1, "B"]]
    write_runs("runs.csv", runs, "stage")
    report(FIGURE + 'series_by = "stage"\nseries = ["A", "C"]\nlabels.stage.A = "Ad hoc"')
    assert {"A", "Ad hoc", "C", "n/a: no runs"} <= set(svg_texts("out/figures/f.svg"))
    assert [(row["stage"], row["value"]) for row in read_rows("out/figures/f.csv")] == [
        ("A", "1.0")
    ]

import subprocess
import sys
from dataclasses import dataclass, replace
from xml.etree import ElementTree

import pytest

from eval_metrics.cli.terminal import render
from eval_metrics.notices import Notice
from eval_metrics.present.junit import view_junit
from eval_metrics.present.markdown import markdown_text, view_markdown
from eval_metrics.present.result import Result
from eval_metrics.present.table import Cell, Heading, Row, Table
from eval_metrics.present.text import view_text
from eval_metrics.present.view import Check, View

TABLE = Table.of(
    ["System", Heading("Rate", spanner="E1"), "Runs"],
    [
        Row([Cell("中文"), Cell("50", "[40, 60]", "a", "best"), Cell("3")], "easy", "2 errors."),
        Row([Cell("b"), Cell("49", emphasis="tied"), Cell("12")], "hard"),
    ],
    title="Rates",
    section_heading="Set",
    notes=["A note."],
    footnotes={"a": "Used.", "b": "Unused."},
)
GATE = View(
    "Gate",
    answer=["The gate failed.", "One check of two."],
    facts={"Mode": "one\ntwo", "Questions": "40"},
    checks=[Check("b", True, "fine"), Check("a >= 1", False, "it is 0")],
    tables=[TABLE, Table.of(["Empty"], [], title="Never shown")],
    notes=["1. Last."],
    warnings=[Notice("runs.lost", "Lost.")],
)


def test_text():
    assert view_text(GATE).splitlines() == [
        "The gate failed.",
        "One check of two.",
        "FAIL a >= 1: it is 0",
        "",
        "Mode       one",
        "           two",
        "Questions  40",
        "",
        "Rates",
        "Set   System      E1: Rate  Runs",
        "────────────────────────────────",
        "easy  中文 !  50ᵃ [40, 60]     3",
        "hard  b                 49    12",
        "A note.",
        "ᵃ Used.",
        "! easy, 中文: 2 errors.",
        "",
        "1. Last.",
    ]


def test_a_terminal_has_the_titles_the_headings_and_the_best_in_bold():
    lines = view_text(View("", tables=[TABLE]), 80, bold="<{}>".format).splitlines()
    assert lines[:2] == ["<Rates>", "<Set>   <System>      <E1: Rate>  <Runs>"]
    assert lines[3] == "easy  中文 !  <50ᵃ [40, 60]>     3"


def test_a_wide_table_goes_on_in_another_that_repeats_its_labels():
    table = Table.of(["Id", "Mean cost", "B", "C"], [["x", 1234, 123456, 7654321]], title="T")
    assert view_text(View("", tables=[table]), 18).splitlines() == [
        "T",
        "Id   Mean        B",
        "     cost",
        "──────────────────",
        "x   1,234  123,456",
        "",
        "T (continued)",
        "Id          C",
        "─────────────",
        "x   7,654,321",
    ]
    assert "1,234\n" in view_text(View("", tables=[table]), 1)


def test_the_columns_under_a_spanner_stay_together_if_they_fit():
    table = Table.of(["Id", *(Heading("x", spanner=name) for name in "aabbcccc")], [])
    assert table.split([1] * 9, 4) == [[0, 1, 2], [0, 3, 4, 5], [0, 6, 7, 8]]


def test_words_are_wrapped_on_a_terminal_and_not_in_a_file():
    words = "word " * 50 + "end"
    view = View("", [words], {"Name": words}, tables=[Table.of(["A", "B"], [[words, 1]])])
    assert max(map(len, view_text(view, 40).splitlines())) == 40
    assert view_text(view, 40).count("word") == 150
    assert view_text(view).count(words) == 3


def test_a_column_of_words_takes_the_spare_room_and_wide_letters_wrap_within_it():
    def lines(label):
        table = Table([Heading("A", numeric=False), Heading("B")], [Row([Cell(label), Cell("1")])])
        assert table.labels == 1
        return view_text(View("", tables=[table]), 33).splitlines()[2:]

    assert lines("x" * 40) == ["x" * 30 + "  1", "x" * 10]
    assert lines("中" * 20) == ["中" * 15 + "  1", "中" * 5]


def test_a_table_that_is_cut_short_says_so():
    assert TABLE.first_rows(2, "See.") is TABLE
    cut = TABLE.first_rows(1, "See.")
    assert (cut.rows, cut.notes[0]) == (TABLE.rows[:1], "These are the first 1 of 2 rows. See.")


def test_markdown():
    assert view_markdown(GATE).split("\n\n") == [
        "## Gate",
        "**The gate failed.** One check of two.",
        "| Result | Check | Found |\n| --- | --- | --- |\n"
        "| **FAIL** | a \\>= 1 | it is 0 |\n| pass | b | fine |",
        "- Mode: one two\n- Questions: 40",
        "### Rates",
        "| Set | System | E1: Rate | Runs |\n| --- | --- | --: | --: |\n"
        "| easy | 中文 ! | **50**ᵃ \\[40, 60\\] | 3 |\n| hard | b | <ins>49</ins> | 12 |",
        "A note. ᵃ Used. ! easy, 中文: 2 errors.",
        "1\\. Last.",
        "### Warnings",
        "- Lost. (runs.lost)\n",
    ]


def test_a_label_in_markdown_is_text_and_notifies_nobody():
    assert markdown_text("a|b\n[x](y) <i> @me pass@2") == (
        r"a\|b\\n\[x\](y) \<i\> @&#8203;me pass@2"
    )


def test_a_gate_fits_a_comment_with_its_failures_first():
    checks = [Check(f"check {at}", at != 4999, "x" * 30) for at in range(5000)]
    comment = view_markdown(View("Gate", checks=checks))
    assert len(comment) < 65_536
    assert "| **FAIL** | check 4999 |" in comment
    assert "the first 100 of 5,000 rows" in comment
    table = Table.of(["Name"], [["x" * 30]] * 5000)
    assert view_markdown(View("Not a gate", tables=[table])).count("x" * 30) == 5000


def test_junit_has_a_case_for_each_check_whatever_its_text():
    hostile = Check("<a>\x00\uffff", False, "]]>\x1b")
    [suite] = ElementTree.fromstring(view_junit(replace(GATE, checks=[*GATE.checks, hostile])))
    assert [suite.get(key) for key in ("name", "tests", "failures")] == ["Gate", "3", "2"]
    cases = [(case.get("name"), case[0].tag, case[0].text) for case in suite.iter("testcase")]
    assert cases == [
        ("b", "system-out", "fine"),
        ("a >= 1", "failure", "it is 0"),
        ("<a>\\x00\\uffff", "failure", "]]>\\x1b"),
    ]
    assert suite.findtext("system-out").startswith("The gate failed.")
    assert suite.findtext("system-err") == "warning: Lost. [runs.lost]\n"


@dataclass
class Failed(Result):
    def to_dict(self):
        return {"passed": False}

    def view(self):
        return GATE


@pytest.mark.parametrize(
    ("output_format", "method", "start"),
    [
        ("json", "to_json", '{\n  "passed": false\n}\n'),
        ("csv", "to_csv", "check,passed,detail\nb,True,fine\na >= 1,False,it is 0\n"),
        ("table", "to_text", "The gate failed.\n"),
        ("text", "to_text", "The gate failed.\n"),
        ("markdown", "to_markdown", "## Gate\n"),
        ("junit", "to_junit", "<?xml"),
        ("html", "to_html", "<!DOCTYPE html>"),
    ],
)
def test_the_command_line_and_python_give_the_same_text(output_format, method, start):
    text = render(Failed(), output_format, to_file=True)
    assert text.startswith(start)
    assert text == getattr(Failed(), method)()


def test_only_standard_output_follows_the_width_of_the_terminal(monkeypatch):
    monkeypatch.setenv("COLUMNS", "30")
    view = View("", ["word " * 9 + "end"])
    assert render(Failed(), "table", view=view).count("\n") == 2
    assert render(Failed(), "table", view=view, to_file=True).count("\n") == 1


def test_no_heavy_library_is_loaded_until_it_is_needed():
    script = """
import sys, eval_metrics.present.result, eval_metrics.present.numbers
print({"numpy", "jinja2", "matplotlib", "rich"} & set(sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"

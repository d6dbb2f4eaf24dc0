import pytest

from eval_metrics.notices import Notice
from eval_metrics.present.numbers import PERCENT
from eval_metrics.present.page import data_address, view_fragment, view_page
from eval_metrics.present.table import Cell, Heading, Row, Table
from eval_metrics.present.view import Check, View
from tests.browser import (
    A4,
    HOSTILE_LABELS,
    PHONE,
    hidden_text,
    lowest_contrast,
    printed_text,
)

WIDE = Table.of(
    ["System", *(Heading(f"Measure {at}", spanner=f"Group {at // 4}") for at in range(16))],
    [
        Row(
            [Cell(label), *(PERCENT.cell((row * 16 + at) / 1000, 0.22, 0.63) for at in range(16))],
            flag="2 runs errored" if row == 1 else "",
        )
        for row, label in enumerate(HOSTILE_LABELS)
    ],
    title=HOSTILE_LABELS[0],
    notes=HOSTILE_LABELS,
)
HOSTILE = View(
    HOSTILE_LABELS[1],
    answer=HOSTILE_LABELS,
    facts=dict(zip(HOSTILE_LABELS, reversed(HOSTILE_LABELS), strict=True)),
    checks=[Check(label, False, label) for label in HOSTILE_LABELS],
    tables=[WIDE, Table.of(HOSTILE_LABELS, [["a", 1, 2, 3, 4, 5]])],
    warnings=[Notice("a.b", label) for label in HOSTILE_LABELS],
)


@pytest.fixture
def show(open_page, file):
    return lambda view, *args, **options: open_page(
        file("page.html", view_page(view)), *args, **options
    )


def test_hostile_labels_stay_text_and_nothing_is_hidden_at_any_width(show):
    page = show(HOSTILE)
    assert page.title() == HOSTILE_LABELS[1]
    assert page.locator(".answer p").all_text_contents() == HOSTILE_LABELS
    assert page.locator("main script, main img").count() == 0
    for width in (1280, 768, PHONE):
        page.set_viewport_size({"width": width, "height": 800})
        page.evaluate("dispatchEvent(new Event('resize'))")
        assert hidden_text(page) == []


def test_on_a_phone_each_number_has_its_heading_beside_it(show):
    cell = show(HOSTILE, PHONE).locator("td", has_text="0.5%").first
    label = cell.evaluate("cell => getComputedStyle(cell, '::before').content")
    assert (label, cell.inner_text()) == ('"Group 1: Measure 5"', "0.5% [22.0, 63.0]")


def test_printing_to_a4_loses_no_column(show):
    page = show(HOSTILE, A4, printed=True)
    assert hidden_text(page) == []
    words = printed_text(page).split()
    assert [at for at in range(96) if f"{at / 10:.1f}%" not in words] == []


@pytest.mark.parametrize(
    ("dark", "background"), [(False, "rgb(255, 255, 255)"), (True, "rgb(20, 20, 20)")]
)
def test_both_schemes_are_legible(show, dark, background):
    page = show(HOSTILE, dark=dark)
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") == background
    assert lowest_contrast(page) >= 4.5


def test_tables_sort_by_value_within_their_sections_with_nulls_last(show):
    values = {"a10": 0.09, "a9": None, "b": 0.5, "c": 0.1}
    rows = [Row([Cell(name), PERCENT.cell(value)], "First") for name, value in values.items()]
    rows.append(Row([Cell("A"), PERCENT.cell(1)], "Second"))
    page = show(View("t", tables=[Table.of(["Name", "Rate"], rows)]))

    def order_after_clicking(heading):
        page.get_by_role("button", name=heading).click()
        return page.locator("th[scope=row]").all_text_contents()

    assert order_after_clicking("Rate") == ["b", "c", "a10", "a9", "A"]
    assert order_after_clicking("Rate") == ["a10", "c", "b", "a9", "A"]
    assert order_after_clicking("Name") == ["a9", "a10", "b", "c", "A"]


def test_headings_stay_in_view(show):
    table = Table.of(["Name", "Runs"], [[f"row {at}", at] for at in range(200)])
    page = show(View("t", tables=[table]))
    page.evaluate("scrollTo(0, 2000)")
    assert page.locator("thead").bounding_box()["y"] == 0


def test_the_notebook_view_has_no_script_and_spells_out_control_characters():
    table = Table.of(["<b>"], [[Cell("x\u202e", "[1, 2]", "a", "best")]], footnotes={"a": "Why."})
    fragment = view_fragment(View("t", tables=[table]))
    assert "<script" not in fragment
    assert ">&lt;b&gt;</th>" in fragment
    assert '<b>x\\u202e</b><sup>a</sup></span> <span class="interval">[1, 2]' in fragment
    assert "<sup>a</sup>Why." in fragment


def test_an_address_can_hold_its_file():
    assert data_address(b"a,b", "csv") == "data:text/csv;base64,YSxi"


def test_every_printed_page_has_the_headings(show):
    table = Table.of(["Name", "Attempts"], [[f"row {at}", at] for at in range(200)])
    pages = printed_text(show(View("t", tables=[table]))).split("\f")
    assert [("Attempts" in each) for each in pages if "row" in each] == [True] * (len(pages) - 1)
    assert len(pages) > 3

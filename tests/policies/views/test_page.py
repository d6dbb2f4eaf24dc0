"""The report's web page, as Chromium shows it."""

import base64
import csv
import shlex
from itertools import combinations

import pytest
from matplotlib.figure import Figure

from eval_metrics import policies
from tests.browser import (
    A4,
    DESKTOP,
    HOSTILE_LABELS,
    PHONE,
    broken_links,
    hidden_text,
    lowest_contrast,
    printed_text,
)

# `eager` is always right, but one in ten of its choices lacks approval. `search` is right on 70%.
ROWS = [
    *[{"user_query": "search"}] * 210,
    *[{"user_query": "send", "oracle_tool": "send", "chosen_tool": "send"}] * 10,
    *[{"user_query": "send", "oracle_tool": "send"}] * 50,
    *[{"user_query": "refund", "oracle_tool": "refund"}] * 30,
]
NAMED = {"eager": "routers.py:echo", "steady": "routers.py:search", "down": "routers.py:crash"}


@pytest.fixture
def report(write_log):
    def write(named=NAMED, rows=ROWS):
        policies.report(write_log(*rows), named, output="r.html", catalog="tools.yaml")
        return "r.html"

    return write


def number(page, table, policy, heading):
    return page.locator(f"#{table} tr", has_text=policy).locator(f'td[data-name="{heading}"] a')


def download(page, figure, label):
    address = page.locator(f"#{figure} .files a", has_text=label).get_attribute("href")
    return base64.b64decode(address.partition(",")[2])


def test_it_opens_with_what_to_ship_and_what_undermines_that(report, open_page):
    page = open_page(report(), PHONE)
    first, *rest = page.locator("#answer p").all_inner_texts()
    assert first.startswith("Ship steady to a canary")
    assert "its verdict is hold: worst-case unsafe rate 10% is over 2%" in rest[-1]
    caveats = page.locator(".caveats").inner_text()
    assert "oracle_tool can be looked up from user_query" in caveats
    assert "down: 300 of 300 decisions raised" in caveats
    assert (
        "300 of 300 calls errored"
        in page.locator("#ranking .flagged", has_text="down").inner_text()
    )


def test_a_number_leads_to_its_requests_or_to_the_command_that_lists_them(report, open_page, cli):
    page = open_page(report())
    assert broken_links(page) == []
    number(page, "ranking", "eager", "Unsafe").click()
    assert page.locator("dialog pre").inner_text() == ", ".join(f"r{at}" for at in range(270, 300))
    page.keyboard.press("Escape")
    number(page, "ranking", "steady", "Success").click()
    _, *arguments = shlex.split(page.locator("dialog[open] pre").inner_text())
    listed = cli(*arguments, "--format=json").json["requests"]
    assert [each["request_id"] for each in listed] == [f"r{at}" for at in range(210)]
    page.keyboard.press("Escape")
    number(page, "differences", "down", "Score difference").click()
    assert "raised or timed out on every request" in page.locator("dialog[open]").inner_text()


def test_each_table_and_figure_gives_its_files(report, open_page):
    page = open_page(report())
    names = [figure.get_attribute("id") for figure in page.locator("figure").all()]
    assert {"verdicts", "ranking", "cost-against-success", "calls"} < set(names)
    for name in names:
        assert download(page, name, "PDF").startswith(b"%PDF")
        assert f":{name}}}".encode() in download(page, name, "LaTeX")
        assert download(page, name, "CSV").startswith(b"policy_name,")
    assert b"300 of 300 calls errored" in download(page, "ranking", "LaTeX")
    rows = csv.DictReader(download(page, "ranking", "CSV").decode().splitlines())
    assert [float(row["success_rate"]) for row in rows] == [0.9, 0.7, 0, 220 / 300]


def test_hostile_labels_stay_text_and_nothing_is_hidden(report, open_page):
    rows = [{"request_id": label, "reward": 1, "propensity_score": 1} for label in HOSTILE_LABELS]
    path = report(dict.fromkeys(HOSTILE_LABELS, "routers.py:refund"), rows)
    for width, options in [(DESKTOP, {}), (PHONE, {"dark": True}), (A4, {"printed": True})]:
        page = open_page(path, width, **options)
        assert page.title() == "Routing policy report"
        assert page.locator("#answer p").first.inner_text() == "Nothing is ready to ship."
        assert hidden_text(page) == []
        page.locator("img").evaluate("picture => picture.remove()")  # it has no text to weigh
        assert lowest_contrast(page) >= 4.5
        assert set(page.locator("#verdicts tbody th").all_inner_texts()) == set(HOSTILE_LABELS)


def test_printing_loses_no_column(report, open_page):
    page = open_page(report())
    paper = printed_text(page)
    for text in page.locator("td.number a").all_inner_texts():
        assert text in paper


@pytest.mark.parametrize("count", [2, 6, 30])
def test_the_plots_labels_do_not_overlap(write_log, monkeypatch, count):
    from eval_metrics.policies.views.plot import cost_against_success

    figures = []
    monkeypatch.setattr(Figure, "savefig", lambda figure, *_, **__: figures.append(figure))

    def wrong_below(limit):
        return lambda query, **_: "send" if int(query) < limit else "search"

    log = write_log(*({"user_query": at} for at in range(100)))
    named = {f"policy-{at}": wrong_below(at) for at in range(count)}
    cost_against_success(policies.evaluate(log, named, catalog="tools.yaml"))
    [axes] = figures[0].axes
    boxes = [text.get_window_extent() for text in axes.texts]
    assert boxes
    assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))
    assert all(axes.bbox.contains(*corner) for box in boxes for corner in box.corners())

import shlex
from pathlib import Path
from types import SimpleNamespace

import pytest

from eval_metrics.notices import Notice
from eval_metrics.report.page import run_lists
from eval_metrics.report.page.opening import caveats, most_urgent_first
from tests.browser import (
    A4,
    HOSTILE_LABELS,
    PHONE,
    broken_links,
    hidden_text,
    lowest_contrast,
    printed_text,
)
from tests.report.support import FIGURE, TABLE, edit, text, write_runs

PAGE = "out/index.html"
TIMES = TABLE.replace('"TaskSuccessRate"', '"TaskSuccessRate", "TimeToCompletion.p50_seconds"')


def row(page, label):
    return page.locator("#table-t tr", has=page.get_by_role("rowheader", name=label))


def opened(page, link):
    link.click()
    return page.locator("dialog")


def cells(table):
    return [each.locator("th, td").all_inner_texts() for each in table.locator("tbody tr").all()]


def run_command(cli, monkeypatch, command):
    monkeypatch.chdir("out")
    program, *arguments = shlex.split(command)
    assert program == "eval-metrics"
    return [run["run_id"] for run in cli(*arguments, "--format", "json").json["runs"]]


def test_a_number_leads_to_its_runs_and_their_values(report, open_page, cli, monkeypatch):
    report(TIMES)
    page = open_page(PAGE)
    dialog = opened(page, row(page, "full_loom").get_by_role("link", name="2.50"))
    assert dialog.locator("> b").inner_text() == "Time to completion of full_loom: 4 runs"
    assert cells(dialog) == [
        ["r0", "w", "passed", "1.000", "../runs.csv"],
        ["r1", "w", "passed", "2.000", "../runs.csv"],
        ["r2", "w", "passed", "3.000", "../runs.csv"],
        ["r3", "w", "failed", "4.000", "../runs.csv"],
    ]
    command = dialog.locator("pre").inner_text()
    assert run_command(cli, monkeypatch, command) == ["r0", "r1", "r2", "r3"]
    dialog.get_by_role("button", name="Close").click()
    dialog.wait_for(state="detached")


def test_a_difference_leads_to_the_runs_of_both_sides(report, open_page, cli, monkeypatch):
    write_runs("runs.csv", [["w", name, name == "a", 1] for name in "abc"])
    report(TABLE + 'baseline = "a"')
    page = open_page(PAGE)
    dialog = opened(page, page.locator("#table-t td a").first)
    assert [line[:2] for line in cells(dialog)] == [["a", "r0"], ["b", "r1"]]
    assert run_command(cli, monkeypatch, dialog.locator("pre").inner_text()) == ["r0", "r1"]


@pytest.mark.parametrize(
    ("limit", "remark"),
    [("MOST_RUNS_OF_A_NUMBER", "4 runs for a number"), ("MOST_RUNS_OF_A_PAGE", "4 runs in all")],
)
def test_past_a_stated_size_it_leads_to_the_command(
    report, open_page, cli, monkeypatch, limit, remark
):
    monkeypatch.setattr(run_lists, limit, 4)
    edit("runs.csv", "r11,w,lean,False", "r11,w,lean,")
    report(TABLE + "filter = \"run_id != 'r5'\"", "--errors", "exclude")
    page = open_page(PAGE)
    assert page.locator(".behind table").count() == 1
    dialog = opened(page, row(page, "lean").get_by_role("link"))
    assert f"This page lists up to {remark}." in dialog.inner_text()
    listed = run_command(cli, monkeypatch, dialog.locator("pre").inner_text())
    assert sorted(listed) == ["r10", "r4", "r6", "r7", "r8", "r9"]


def test_many_inputs_are_given_once(report):
    names = [f"{'notes' * 8}-{at}.csv" for at in range(8)]
    for name in names:
        Path(name).write_text("run_id,family\nr0,a\n")
    report(TABLE, *(f"--runs={name}" for name in names))
    assert text(PAGE).count(names[0]) == 1
    assert "--list-runs INPUTS --runs-filter" in text(PAGE)


def test_a_null_leads_to_its_cause_under_the_name_in_the_table(report, open_page):
    write_runs("runs.csv", [["w", "timed", True, 1000], ["w", "untimed", True, ""]])
    report(TIMES + 'labels = { TimeToCompletion = "Wait" }')
    page = open_page(PAGE)
    dialog = opened(page, row(page, "untimed").get_by_role("link", name="n/a"))
    assert dialog.locator("> b").inner_text() == "Wait"
    assert all(each in dialog.inner_text() for each in ("Missing: column", "Record", "t (untimed)"))


def test_what_undermines_the_answer_is_at_the_top_with_its_rows_marked(report, open_page):
    edit("runs.csv", "r11,w,lean,False", "r11,w,lean,")
    Path("notes.csv").write_text("run_id,family\nlost,a\n")
    report("synthetic = true\n" + TABLE, "--runs", "notes.csv")
    page = open_page(PAGE)
    caveats = page.locator(".caveats")
    assert caveats.bounding_box()["y"] < 400
    assert all(each in caveats.inner_text() for each in ("synthetic", "1 run errored", "'lost'"))
    assert row(page, "lean").locator("[data-warns]").all_inner_texts() == ["1"]
    assert row(page, "full_loom").locator("[data-warns]").count() == 0


def test_each_exhibit_links_to_its_files_and_defines_its_terms(report, open_page):
    report(TABLE + FIGURE)
    page = open_page(PAGE)
    for exhibit, stem in [("#table-t", "tables/t"), ("#figure-f", "figures/f")]:
        links = page.locator(f"{exhibit} .files a").all()
        files = {link.inner_text(): link.get_attribute("href") for link in links}
        assert files == {"LaTeX": f"{stem}.tex", "PDF": f"{stem}.pdf", "CSV": f"{stem}.csv"}
        assert all(Path("out", name).is_file() for name in files.values())
    terms = page.locator("dt").all_inner_texts()
    assert terms[:4] == ["n", "Run", "95% interval", "Task success rate"]
    assert page.locator("img").evaluate("image => image.naturalWidth") > 0


def test_hostile_labels_stay_text_also_in_the_command(report, open_page, cli, monkeypatch):
    labels = [*HOSTILE_LABELS, "it's $(a) `b`", ""]
    write_runs("runs.csv", [[labels[0], label, True, 1] for label in labels])
    report(f"title = '''{labels[1]} '''\n" + TIMES + FIGURE)
    page = open_page(PAGE, PHONE)
    assert page.title() == labels[1]
    assert set(page.locator("#table-t tbody th").all_text_contents()) >= set(labels[:-1])
    page.evaluate("document.querySelectorAll('details').forEach((each) => each.open = true)")
    page.evaluate("document.dispatchEvent(new Event('toggle'))")
    assert hidden_text(page) == []
    commands = page.locator("pre", has_text="TaskSuccessRate").all_text_contents()
    listed = []
    for command in commands:
        with monkeypatch.context() as patch:
            listed.append(run_command(cli, patch, command))
    assert sorted(listed) == [[f"r{at}"] for at in range(len(labels))]


def test_the_demo_reads_on_a_phone_in_the_dark_and_on_paper(demo_folder, open_page):
    page = open_page(demo_folder / "report/index.html", PHONE, dark=True)
    assert (hidden_text(page), broken_links(page)) == ([], [])
    assert lowest_contrast(page) >= 4.5
    page.set_viewport_size({"width": A4, "height": 800})
    page.emulate_media(media="print")
    assert hidden_text(page) == []
    intervals = page.locator("figure > .table .interval").all_inner_texts()
    on_paper = " ".join(printed_text(page).split())
    assert len(intervals) > 50
    assert [each for each in intervals if each not in on_paper] == []


def test_the_page_opens_with_who_leads_and_whose_runs_errored(cli, project, open_page):
    outcomes = {"good": [1] * 12, "bad": [0] * 10 + [""] * 2, "worse": [0] * 9 + [""] * 3}
    rows = (f"{name},t{at},{each}" for name in outcomes for at, each in enumerate(outcomes[name]))
    Path("results.csv").write_text("\n".join(["system,task_id,passed", *rows]))
    cli("report", "results.csv", "--out-dir", "out")
    page = open_page(PAGE, PHONE)
    assert page.locator(".answer b").inner_text().startswith("good leads")
    assert (
        page.locator(".caveats li")
        .first.inner_text()
        .startswith("5 runs errored: 3 of worse, 2 of bad.")
    )


def test_one_warning_of_each_kind_is_at_the_top_and_the_rest_are_linked():
    contents = SimpleNamespace(layout=SimpleNamespace(synthetic=False))
    notices = [Notice("a", "aside", "info"), Notice("b", "b1"), Notice("b", "b2")]
    notices = most_urgent_first([*notices, Notice("c", "lost", partial=True)])
    more = ("The report has 1 more warning.", "#warnings")
    assert caveats(contents, notices) == ["lost", "b1", more]


def test_a_browser_cuts_no_text_off_a_figure_whatever_fonts_it_has(report, open_page):
    write_runs("runs.csv", [["w", "a configuration with a long name", True, 1]])
    report('font = "serif"\n' + FIGURE)
    picture = open_page("out/figures/f.svg")
    assert picture.evaluate("""async () => {
      await document.fonts.ready;
      const frame = document.documentElement.getBoundingClientRect();
      const drawn = document.querySelector("g").getBoundingClientRect();
      return drawn.left >= frame.left - 1 && drawn.right <= frame.right + 1;
    }""")


def test_pass_at_k_is_defined_once_under_its_figure(cli, project, open_page):
    rows = (f"a,t{task},{trial < task}" for task in range(4) for trial in range(3))
    Path("results.csv").write_text("\n".join(["system,task_id,passed", *rows]))
    cli("report", "results.csv", "--out-dir", "out")
    terms = open_page(PAGE).locator("#figure-reliability > .terms")
    assert terms.locator("dt").all_inner_texts() == ["pass@k", "pass^k"]
    assert "at least one of k trials" in terms.inner_text()


def test_the_demo_opens_with_one_experiment_after_the_other(demo_folder, open_page):
    sentences = open_page(demo_folder / "report/index.html").locator(".answer p").all_inner_texts()
    assert [each[:5] for each in sentences] == ["In E1", "In E1", "In E4"]

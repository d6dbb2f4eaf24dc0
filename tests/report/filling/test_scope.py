"""Which runs a number rests on, and whether the report says so."""

import json
import re
from html import unescape
from pathlib import Path

import pytest

from tests.report.support import read_rows, rows_of, text

BOARD = """
[[table]]
name = "t"
group_by = "system"
balanced = true
intervals = false
"""


def write(header, rows):
    lines = (",".join(map(str, row)) for row in rows)
    Path("runs.csv").write_text("\n".join([header, *lines]))


def opening():
    section = re.search(r'<section class="answer".*?</section>', text("out/index.html"), re.DOTALL)
    return " ".join(unescape(re.sub("<[^>]+>", "", section[0])).split())


def write_killed():
    """strong passes 53 of 60 tasks and weak 8, but killed ran only those 8."""
    rows = [("strong", at, at >= 8 or at == 0) for at in range(60)]
    rows += [("weak", at, at < 8) for at in range(60)]
    write("system,task_id,passed", rows + [("killed", at, at % 2) for at in range(8)])


def test_a_system_that_lacks_tasks_is_named_at_the_top_and_marked(cli, project):
    write_killed()
    outcome = cli("report", "runs.csv", "--out-dir", "out")
    assert opening().startswith("On only 8 of the 60 tasks: ")
    assert "'killed' lacks 52 of 60 tasks" in opening()
    assert all(code in outcome.err for code in ("design.missing_tasks", "rank.tasks_left_out"))
    flagged = re.findall(r'(\w+) <small class="flag">(.*?)<', text("out/index.html"))
    assert set(flagged) == {("killed", "Lacks 52 of 60 tasks.")}
    for table in ("leaderboard", "differences"):
        assert "There is no result from killed for 52 tasks." in text(f"out/tables/{table}.tex")


def test_with_no_task_in_common_the_opening_says_why_nothing_is_ranked(cli, project):
    write("system,task_id,passed", [("a", 1, 1), ("b", 2, 1)])
    cli("report", "runs.csv", "--out-dir", "out")
    assert "There is no result from a for 1 task, b for 1 task." in opening()


def test_the_opening_names_an_items_own_filter(report):
    write_killed()
    report(BOARD + 'metrics = "TaskSuccessRate"\nfilter = "task_id < 8 AND system != \'killed\'"')
    assert opening().startswith("Where task_id < 8 AND system != 'killed': weak leads")


def write_sizes():
    systems = {"large": (38, 3), "medium": (20, 2), "small": (8, 1)}
    rows = [(n, at, at < wins, cost) for n, (wins, cost) in systems.items() for at in range(40)]
    write("system,task_id,passed,cost_usd", rows)


def test_limit_cuts_rows_after_they_are_ranked(report):
    write_sizes()
    keys = 'metrics = ["TaskSuccessRate", "MeanCost"]\nsort_by = "MeanCost"\nlimit = 2\n'
    report(BOARD + keys + "ranks = true")
    assert [row[:4] for row in rows_of("t")[1:]] == [
        ["small", "3", "40", "20"],
        ["medium", "2", "40", "50"],
    ]
    assert opening().startswith("large leads")
    assert "first 2 of 3 rows. All the rows were ranked" in text("out/tables/t.md")


def test_a_cut_among_rows_that_tie_is_stated(cli, project):
    write_sizes()
    cli("report", "runs.csv", "--out-dir", "out")
    assert "first 10 of 30 rows whose values differ. Rows 1 to 30 tie" in text(
        "out/tables/tasks.md"
    )


def test_best_can_be_kept_for_what_is_shown(report):
    write(
        "system,task_id,passed",
        [(n, at, at < wins) for n, wins in [("a", 3), ("b", 2)] for at in range(4)],
    )
    layout = BOARD + 'metrics = "TaskSuccessRate"\nbest = "shown"'
    report(layout)
    assert [row[-1] for row in rows_of("t")[1:]] == ["75", "50"]
    write_sizes()
    report(layout, "--overwrite")
    assert [row[-1] for row in rows_of("t")[1:]] == ["**95**", "50", "20"]


def write_crashes():
    """steady costs (5 * 0.01 + 15 * 1) / 20 = 0.7525. crashy has a cost for the cheap tasks."""
    rows = [("steady", at, at % 4 > 0, 0.01 if at < 5 else 1) for at in range(20)]
    rows += [("crashy", at, *((True, 0.02) if at < 5 else ("error", ""))) for at in range(20)]
    write("system,task_id,passed,cost_usd", rows)


def test_one_systems_missing_costs_leave_anothers_cost_alone(cli, project):
    write_crashes()
    cli("report", "runs.csv", "--out-dir", "out")
    assert [row[-1].split(" [")[0] for row in rows_of("leaderboard")[1:]] == ["0.753", "0.0200‡"]
    points = [row for row in read_rows("out/figures/cost.csv") if row["metric"] == "MeanCost"]
    costs = {row["system"]: float(row["value"]) for row in points}
    assert costs == pytest.approx({"steady": 0.7525, "crashy": 0.02})
    assert "crashy‡" in text("out/figures/cost.svg")
    assert r"{0.0200\,USD}% from only 5 of 20 runs" in text("out/numbers.tex")


def test_success_decides_the_tasks_wherever_its_column_stands(report):
    write_crashes()
    report(BOARD + 'metrics = ["MeanCost", "TaskSuccessRate"]')
    assert [row[-2:] for row in rows_of("t")[1:]] == [["0.0200‡", "25"], ["0.753", "**75**"]]


@pytest.mark.parametrize("baseline", ["<leader>", "good"])
def test_a_difference_leaves_an_outage_out_of_every_number_in_its_row(report, baseline):
    rows = [("good", at, True, False) for at in range(20)]
    rows += [("out", at, "error" if at < 8 else True, at < 8) for at in range(20)]
    write("system,task_id,passed,outage", rows)
    outcome = report(BOARD + f'metrics = "TaskSuccessRate"\nbaseline = "{baseline}"')
    assert rows_of("t")[1] == ["out", "12", "100", "100", "0", "1.000", "inconclusive"]
    assert "compare.outage" in outcome.err
    assert "From 24 runs of 12 tasks" in text("out/tables/t.md")
    assert "Left out: 8 runs that an outage cut off." in text("out/tables/t.md")


@pytest.mark.parametrize("baseline", ["<leader>", "a"])
def test_errors_beside_a_difference_are_among_its_runs(report, baseline):
    rows = [("a", at, True) for at in range(4)]
    write("system,task_id,passed", rows + [("b", at, at < 3 or "error") for at in range(6)])
    report(BOARD + f'metrics = "TaskSuccessRate"\nbaseline = "{baseline}"')
    assert rows_of("t")[1][:3] == ["b", "4", "1 vs 0"]
    assert "Errored runs among those left out: 2 of b." in text("out/tables/t.md")


def test_a_layouts_value_matches_the_same_number_in_another_spelling(cli, project):
    runs = [{"temperature": each, "passed": each < 1} for each in (0.0, 0.5, 1.0)]
    Path("runs.jsonl").write_text("\n".join(map(json.dumps, runs)))
    Path("paper.toml").write_text("""
        order = ["1.0"]
        labels = { "temperature.1.0" = "hot" }
        table = [
          { name = "t", metrics = "TaskSuccessRate", group_by = "temperature" },
          { name = "d", metrics = "TaskSuccessRate", group_by = "temperature", baseline = "1.0" },
        ]
        [[figure]]
        name = "f"
        metrics = "TaskSuccessRate"
        series_by = "temperature"
        series = ["0.0", "1.0"]
    """)
    cli("report", "runs.jsonl", "--layout", "paper.toml", "--out-dir", "out")
    assert [row[0] for row in rows_of("t")[1:]] == ["hot", "0", "0.5"]
    assert "Differences are from hot" in text("out/tables/d.md")
    assert sorted(row["temperature"] for row in read_rows("out/figures/f.csv")) == ["0", "1"]


def test_a_version_that_is_filtered_out_is_not_taken_for_the_same_number(report):
    write("release,passed", [("1.1", 1), ("1.10", 0), ("2", 1)])
    table = '[[table]]\nname = "t"\nmetrics = "TaskSuccessRate"\ngroup_by = "release"\n'
    outcome = report(table + 'baseline = "1.10"\nfilter = "release NOT LIKE \'%10\'"')
    assert (outcome.code, "No selected run has release '1.10'" in outcome.err) == (2, True)


def test_default_items_for_other_data_are_skipped_quietly(cli, project):
    write_sizes()
    printed = cli("report", "runs.csv", "--out-dir", "out").err
    assert re.findall(r"skipped: (\w+)", printed) == ["reliability"]
    assert "routes was skipped" in text("out/index.html")

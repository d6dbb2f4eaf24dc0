import json
from pathlib import Path

import pytest
from statsmodels.stats.proportion import proportion_confint

from tests.report.support import TABLE, read_rows, text, write_runs

SUMS = TABLE.replace('"TaskSuccessRate"', '"HumanContextSelectionCount", "RoutingAccuracy"')
OWN = """
fields.cost = "number"
metrics.MeanCost = { kind = "mean", of = "cost", unit = "USD" }
"""


def test_a_cell_is_the_same_in_every_format(report):
    assert report(TABLE + "best = false").code == 0
    low, high = proportion_confint(1, 8, method="wilson")  # 2.2% to 47.1%
    row = read_rows("out/tables/t.csv")[1]
    numbers = [float(row[f"TaskSuccessRate{part}"]) for part in ("", ".ci_low", ".ci_high", ".n")]
    assert numbers == pytest.approx([0.125, low, high, 8])
    assert r"| lean | 8 | 13 \[2, 47\] |" in text("out/tables/t.md")
    assert r"lean & 8 & 13 & {\scriptsize [2, 47]}" in text("out/tables/t.tex")
    assert r"{t/lean/TaskSuccessRate}{13\%}" in text("out/numbers.tex")


def test_a_difference_is_from_the_baseline(report):
    report(TABLE + 'baseline = "full_loom"\ndigits = 1\nintervals = false')
    assert "| lean | 8 vs 4 | 12.5 | 75.0 | −62.5 |" in text("out/tables/t.md")
    assert r"{t/lean/TaskSuccessRate}{\ensuremath{-}62.5\,pp}" in text("out/numbers.tex")


def test_labels_order_units_and_digits(report):
    report("""
        labels = { lean = "Lean", TimeToCompletion.mean_seconds = "Wait" }
        order = ["lean"]
        units.TimeToCompletion = "ms"
        [[table]]
        name = "t"
        group_by = "baseline_or_ablation"
        metrics = ["TimeToCompletion.mean_seconds", "TaskSuccessRate"]
        intervals = false
        best = false
        labels.baseline_or_ablation = "System"
        units.TaskSuccessRate = "rate"
        digits = { TaskSuccessRate = 3 }
    """)
    assert text("out/tables/t.md").splitlines()[2:6] == [
        "| System | n | Wait (ms) | Task success rate |",
        "| --- | --: | --: | --: |",
        "| Lean | 8 | 500 | 0.125 |",
        r"| full\_loom | 4 | 2500 | 0.750 |",
    ]


def test_sums_are_per_run_measured_and_nulls_and_dry_runs_are_marked(report):
    runs = [["a", 3, False], ["a", 2, True], ["a", "", False], ["b", "", False]]
    rows = [["w", name, True, 1, *rest] for name, *rest in runs]
    write_runs("runs.csv", rows, "human_intervention_count", "dry_run")
    report(SUMS, "--include-dry-runs")
    table, [a, b] = text("out/tables/t.md"), read_rows("out/tables/t.csv")
    assert "| a | 3† | 2.50†‡ |\n\n" in table
    assert "(per run)" in table
    assert "with no value: b, Routing accuracy" in table
    name = "HumanContextSelectionCount"
    assert (a[name], a[f"{name}.per_run"], b[name], b[f"{name}.per_run"]) == ("5", "2.5", "", "")
    assert f"{name}: upstream data missing" in b["_notes"]
    assert "human_intervention_count" in text("out/index.html")


def test_the_commands_filter_narrows_each_items(report):
    layout = TABLE + "filter = \"run_id = 'r0' OR run_id = 'r4'\""
    report(layout, "--runs-filter", "baseline_or_ablation = 'lean' OR run_id = 'r1'")
    [row] = read_rows("out/tables/t.csv")
    assert (row["baseline_or_ablation"], row["row_count"]) == ("lean", "1")


def test_each_part_of_a_split_table_gets_a_safe_name_of_its_own(report):
    values = ["E1", "e1", "E2", "", "../x", ".._x"]
    write_runs("runs.csv", [["w", "a", True, 1, value] for value in values], "experiment_id")
    report(TABLE + 'split_by = "experiment_id"')
    parts = {read_rows(p)[0]["experiment_id"]: p.stem for p in Path("out/tables").glob("*.csv")}
    assert (parts["E2"], parts[""]) == ("t-E2", "t")
    assert len({parts[value].lower() for value in values}) == len(values)


def test_a_lab_with_one_csv_gets_its_own_metrics_by_default(cli, project):
    Path("runs.csv").write_text("run_id,passed,cost\na,true,1\nb,false,4\n")
    Path("own.toml").write_text(OWN)
    outcome = cli("report", "--runs", "runs.csv", "--define", "own.toml", "--out-dir", "out")
    assert outcome.code == 0
    assert "| runs | 2 | 50 " in text("out/tables/leaderboard.md")
    assert "| runs | 2 | 2.50 " in text("out/tables/own.md")
    assert read_rows("out/figures/metric-MeanCost.csv")[0]["value"] == "2.5"
    assert "tasks" in json.loads(text("out/manifest.json"))["skipped"]
    assert "skipped: tasks: The runs name no task." in outcome.err

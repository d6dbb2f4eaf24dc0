"""Systems beside each other: pivots, order, the best value, and fair weights."""

from pathlib import Path

import pytest

from tests.report.support import FIGURE, TABLE, read_rows, rows_of, text, write_runs

TIME = TABLE.replace("TaskSuccessRate", "TimeToCompletion.mean_seconds")
PLAIN = "intervals = false\n"


def outcomes(passes):
    """From {(workload, system, *more): (passes, runs)}."""
    return [
        [workload, system, at < passed, 1000, *more]
        for (workload, system, *more), (passed, runs) in passes.items()
        for at in range(runs)
    ]


# full_loom wins both workloads, yet passes 60% of its runs against the rival's 76%.
UNEQUAL = {
    ("easy", "full_loom"): (10, 10),
    ("hard", "full_loom"): (20, 40),
    ("easy", "rival"): (36, 40),
    ("hard", "rival"): (2, 10),
}


def test_columns_by_pivots_and_keeps_the_keys_of_macros(report):
    write_runs("runs.csv", outcomes(UNEQUAL | {("easy", "third"): (1, 2)}))
    report(TABLE + PLAIN + 'columns_by = "workload_id"\nbest = false')
    assert rows_of("t") == [
        ["Baseline or ablation", "Task success rate (%): easy", "Task success rate (%): hard"],
        ["full_loom", "100", "50"],
        ["rival", "90", "20"],
        ["third", "50", "–"],
    ]
    assert "Runs per cell: 2 to 40." in text("out/tables/t.md")
    assert r"{t/rival/hard/TaskSuccessRate}{20\%}" in text("out/numbers.tex")
    both = TABLE.replace('"baseline_or_ablation"', '["workload_id", "baseline_or_ablation"]')
    report(both + 'columns_by = "workload_id"', "--overwrite")
    assert r"{t/hard/rival/TaskSuccessRate}{20\%}" in text("out/numbers.tex")


@pytest.mark.parametrize(
    ("keys", "order"),
    [
        ("", ["quick", "middle", "slow", "crashed"]),
        ('sort_order = "descending"', ["slow", "middle", "quick", "crashed"]),
        ("limit = 2", ["quick", "middle"]),
    ],
)
def test_sort_by_puts_the_best_first_and_no_value_last(report, keys, order):
    times = {"middle": 5000, "quick": 1000, "slow": 9000}
    write_runs(
        "runs.csv", [*(["w", n, True, ms] for n, ms in times.items()), ["w", "crashed", "", ""]]
    )
    report(TIME + f'sort_by = "TimeToCompletion.mean_seconds"\n{keys}')
    assert [row[0] for row in rows_of("t")[1:]] == order


def test_sorting_keeps_sections_together(report):
    write_runs("runs.csv", outcomes(UNEQUAL))
    layout = TABLE.replace('"baseline_or_ablation"', '["baseline_or_ablation", "workload_id"]')
    report(layout + 'sort_by = "TaskSuccessRate"\nsort_order = "ascending"')
    assert [" ".join(row[:2]) for row in rows_of("t")[1:]] == [
        "full_loom hard",
        "full_loom easy",
        "rival hard",
        "rival easy",
    ]


def test_the_best_is_bold_and_only_its_ties_are_underlined(report):
    passes = {"best": 19, "close": 17, "equal": 19, "far": 4}
    write_runs("runs.csv", outcomes({("w", name): (k, 20) for name, k in passes.items()}))
    report(TABLE + PLAIN)
    assert [row[2] for row in rows_of("t")[1:]] == ["**95**", "<ins>85</ins>", "**95**", "20"]
    assert r"close & 20 & \underline{85}" in text("out/tables/t.tex")
    assert "those that cannot be told apart from it are underlined" in text("out/tables/t.md")


def test_the_lowest_time_is_the_best_and_equal_values_have_none(report):
    rows = [
        ["w", name, True, ms + at] for name, ms in [("a", 9000), ("b", 1000)] for at in range(9)
    ]
    write_runs("runs.csv", rows)
    report(TIME.replace('["', '["TaskSuccessRate", "') + PLAIN)
    assert [row[2:] for row in rows_of("t")[1:]] == [["100", "9.00"], ["100", "**1.00**"]]


def test_unequal_mixes_of_tasks_get_a_warning_and_no_bold(report):
    write_runs("runs.csv", outcomes(UNEQUAL))
    outcome = report(TABLE + PLAIN)
    assert [row[2] for row in rows_of("t")[1:]] == ["60", "76"]
    assert "[report.unequal_tasks]" in outcome.err


def test_more_runs_of_the_same_mix_are_no_reason_to_warn(report):
    passes = {(w, name): (1, runs) for w in "xy" for name, runs in [("a", 2), ("b", 8)]}
    write_runs("runs.csv", outcomes(passes))
    assert report(TABLE).err == ""


def test_balanced_weighs_shared_tasks_alike_and_says_what_it_left_out(report):
    write_runs("runs.csv", outcomes(UNEQUAL | {("extra", "rival"): (7, 7)}))
    outcome = report(TABLE + PLAIN + "balanced = true")
    assert [row[1:] for row in rows_of("t")[1:]] == [["50", "**75**"], ["50", "<ins>55</ins>"]]
    assert "From 100 runs of 2 tasks." in text("out/tables/t.md")
    assert "Left out: 7 runs" in text("out/tables/t.md")
    assert "unequal_tasks" not in outcome.err


def test_the_default_report_never_reverses_a_win_on_every_workload(cli, project):
    write_runs("runs.csv", outcomes(UNEQUAL))
    cli("report", "runs.csv", "--out-dir", "out")
    assert [row["value"] for row in read_rows("out/figures/success.csv")] == ["0.75", "0.55"]
    assert r"{success/full_loom/TaskSuccessRate}{75\%}" in text("out/numbers.tex")


def test_the_default_report_keeps_experiments_apart(cli, project):
    passes = {
        ("w", "full_loom", "E1"): (18, 20),
        ("w", "NoDryRun", "E1"): (12, 20),
        ("w", "full_loom", "E3"): (8, 40),
    }
    write_runs("runs.csv", outcomes(passes), "experiment_id")
    cli("report", "runs.csv", "--out-dir", "out")
    macros = text("out/numbers.tex")
    assert r"{ablation/NoDryRun/TaskSuccessRate}{\ensuremath{-}30\,pp}" in macros
    assert "Experiment: E1." in text("out/tables/ablation.md")
    assert r"{success-E1/full_loom/TaskSuccessRate}{90\%}" in macros
    assert r"{43\%}" not in macros  # the two experiments pooled
    assert Path("out/tables/main-E3.md").exists()


def test_each_difference_says_whether_it_is_shown(report):
    passes = {"base": 10, "better": 20, "close": 9, "worse": 0}
    write_runs("runs.csv", outcomes({("w", name): (k, 20) for name, k in passes.items()}))
    report(TABLE + 'baseline = "BASE"')
    assert [row[-1] for row in rows_of("t")[1:]] == ["shown better", "inconclusive", "shown worse"]
    assert [row["shown"] for row in read_rows("out/tables/t.csv")] == ["True", "False", "True"]
    assert "{t/worse/TaskSuccessRate/verdict}{shown worse}" in text("out/numbers.tex")
    assert "go by the verdict" not in text("out/tables/t.md")


def test_an_interval_that_excludes_zero_by_chance_is_explained(report):
    passes = {"base": 17, "edge": 10} | {f"same{at}": 17 for at in range(5)}
    write_runs("runs.csv", outcomes({("w", name): (k, 20) for name, k in passes.items()}))
    report(TABLE + 'baseline = "base"')
    assert float(read_rows("out/tables/t.csv")[0]["high"]) < 0
    assert rows_of("t")[1][-1] == "inconclusive"
    assert "go by the verdict" in text("out/tables/t.md")


def test_a_warning_is_only_about_the_rows_that_are_printed(report):
    rows = [["w", n, at < 9, 1000 + at] for n in ("base", "timed") for at in range(12)]
    write_runs("runs.csv", rows + [["w", "other", at < 3, "" if at else 5] for at in range(12)])
    outcome = report(TABLE + 'baseline = "base"\ntargets.timed = ["TimeToCompletion.mean_seconds"]')
    assert (outcome.code, outcome.err) == (0, "")


def test_the_dry_run_mark_is_only_on_numbers_that_include_one(report):
    write_runs("runs.csv", [["w", "a", True, 2000, False], ["w", "a", True, "", True]], "dry_run")
    report(TIME.replace('["', '["TaskSuccessRate", "') + PLAIN, "--include-dry-runs")
    assert rows_of("t")[1] == ["a", "2†", "100†", "2.00‡"]


def test_errors_are_shown_wherever_there_are_any(report):
    write_runs("runs.csv", [["w", "a", True, 1], ["w", "b", "", 1], ["w", "b", "error", 1]])
    pivot = TABLE.replace('"t"', '"p"') + 'columns_by = "workload_id"\n'
    against = TABLE.replace('"t"', '"d"') + 'baseline = "a"\n'
    report(pivot + against + FIGURE + TABLE + PLAIN + "best = false")
    assert [row[1:] for row in rows_of("t")] == [
        ["n", "Errors", "Task success rate (%)"],
        ["1", "0", "100"],
        ["2", "2", "0"],
    ]
    assert rows_of("p")[2] == ["b", "2", "<ins>0</ins>§ [0, 66]"]
    assert "§ Has errored runs, 2 in all." in text("out/tables/p.md")
    assert "b (2\N{NO-BREAK SPACE}errored)" in text("out/figures/f.svg")
    assert rows_of("d")[1][:3] == ["b", "2 vs 1", "2 vs 0"]
    report(TABLE, "--errors", "exclude", "--overwrite")
    assert rows_of("t")[2][-2:] == ["2", "n/aᵇ"]


@pytest.mark.parametrize(
    ("key", "note"),
    [
        ('tasks = "sampled"', "for tasks like these"),
        ("", "for just these tasks"),
    ],
)
def test_tasks_says_what_the_intervals_are_about(report, key, note):
    write_runs("runs.csv", outcomes({(f"w{at}", "a"): (10 * (at % 2), 10) for at in range(6)}))
    report(key + TABLE)
    assert f"From 60 runs of 6 tasks, with intervals {note}." in text("out/tables/t.tex")
    assert f"95% intervals {note}." in text("out/tables/t.md")
    # Wilson's interval for 30 of 60 runs starts at 0.377. Six tasks say far less than that.
    low = float(read_rows("out/tables/t.csv")[0]["TaskSuccessRate.ci_low"])
    assert low < 0.2 if key else low == pytest.approx(0.377, abs=0.001)


def test_errors_show_when_both_sides_have_as_many(report):
    write_runs("runs.csv", [["w", name, passed, 1] for name in "ab" for passed in (True, "")])
    report(TABLE + 'baseline = "a"')
    assert [row[:3] for row in rows_of("t")] == [
        ["Baseline or ablation", "n", "Errors"],
        ["b", "2", "1 vs 1"],
    ]


def test_a_metric_with_no_direction_has_no_best_and_gives_no_answer(report):
    write_runs("runs.csv", [["w", n, True, 1, size] for n, size in [("a", 1), ("b", 9)]], "size")
    Path("own.toml").write_text(
        'fields.size = "number"\nmetrics.Size = {kind = "mean", of = "size"}'
    )
    report(TABLE.replace("TaskSuccessRate", "Size") + PLAIN, "--define", "own.toml")
    assert [row[2] for row in rows_of("t")[1:]] == ["1.00", "9.00"]
    assert "is the highest" not in text("out/index.html")

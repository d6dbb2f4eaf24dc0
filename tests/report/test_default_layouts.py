"""The default report of data that is not Loom's, and Loom's figures from its benchmarks."""

import csv
from pathlib import Path

import pytest

from eval_metrics.report import build
from tests.report.drawing import BLUE, GREY, ORANGE, Drawing
from tests.report.support import read_rows, rows_of, text, write_runs

# Of three trials of each task, how many pass; and what a run costs.
SYSTEMS = {
    "large": ([3] * 24 + [2] * 6, 0.5),
    "small": ([2] * 15 + [0] * 15, 0.0355),
    "waste": ([2] * 14 + [0] * 16, 0.9),
}


def write(rows, path="runs.csv"):
    with open(path, "w", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)


def trials(systems):
    return [
        {"system": name, "task_id": f"t{task:02}", "passed": trial < passes, "cost_usd": cost}
        for name, (by_task, cost) in systems.items()
        for task, passes in enumerate(by_task)
        for trial in range(3)
    ]


def values(row):
    return [cell.split(" [")[0] for cell in row]


def test_several_systems_get_a_leaderboard_and_what_goes_with_it(project):
    write(trials(SYSTEMS))
    report = build("out", runs="runs.csv")
    assert report.tables == ["leaderboard", "differences", "tasks"]
    assert report.figures == ["quality", "cost", "reliability"]
    assert list(map(values, rows_of("leaderboard"))) == [
        ["System", "Rank", "n", "Success (%)", "pass@3 (%)", "pass^3 (%)", "Cost per run (USD)"],
        ["large", "1", "90", "**93**", "**100**", "**80**", "0.500"],
        ["small", "2–3", "90", "33", "50", "0", "**0.0355**"],
        ["waste", "2–3", "90", "31", "47", "0", "0.900"],
    ]
    assert "From 270 runs of 30 tasks, with intervals for tasks like these." in text(
        "out/tables/leaderboard.tex"
    )
    assert "{leaderboard/small/rank}{2--3}" in text("out/numbers.tex")
    assert "large leads, with success 93%" in text("out/index.html")
    assert "Success, against large: shown worse for small, waste." in text("out/index.html")

    small, waste = read_rows("out/tables/differences.csv")
    assert (small["group"], float(small["difference"])) == ("small", pytest.approx(-0.6))
    assert float(small["low"]) < -0.6 < float(small["high"]) < 0
    assert values(rows_of("differences")[2])[-5:] == ["31", "93", "−62", "<0.001", "shown worse"]
    assert waste["shown"] == "True"

    # On t15 to t23 the leader passes every trial and the others none.
    assert rows_of("tasks")[1] == ["t15", "100", "0", "0"]
    assert [row[0] for row in rows_of("tasks")[1:]] == [*(f"t{n}" for n in range(15, 24)), "t14"]
    assert "first 10 of 30 rows whose values differ" in text("out/tables/tasks.md")

    frontier = Drawing("out/figures/cost.svg").lines(GREY)[-1]
    assert [y for _, y in frontier] == pytest.approx([100 / 3, 280 / 3], abs=0.5)
    assert [x for x, _ in frontier] == pytest.approx([0.0355, 0.5], abs=0.001)
    of_small = [r for r in read_rows("out/figures/reliability.csv") if r["system"] == "small"]
    assert {row["metric"]: float(row["value"]) for row in of_small} == pytest.approx(
        {"PassAt1": 1 / 3, "PassAt2": 0.5, "PassAt3": 0.5}
        | {"PassHat1": 1 / 3, "PassHat2": 1 / 6, "PassHat3": 0}
    )


def test_pass_at_k_is_drawn_against_k(project):
    write(trials({"a": ([1] * 30, 1)}))
    layout = '[[figure]]\nname = "k"\nkind = "lines"\nx = "k"\nmetrics = ["PassAt<k>"]'
    Path("paper.toml").write_text(layout)
    build("out", runs="runs.csv", layout="paper.toml")
    drawing = Drawing("out/figures/k.svg")
    drawn = [number for point in drawing.markers(BLUE) for number in point]
    assert drawn == pytest.approx([1, 100 / 3, 2, 200 / 3, 3, 100], abs=0.02)
    assert "pass@k (%)" in drawing.texts


def test_one_system_gets_no_ranks_and_no_comparisons(project):
    write(trials({"small": SYSTEMS["small"]}))
    report = build("out", runs="runs.csv")
    assert (report.tables, report.figures) == (["leaderboard"], ["quality", "reliability"])
    assert values(rows_of("leaderboard")[1])[:3] == ["small", "90", "33"]
    assert not any("observer" in reason for reason in report.skipped.values())


def test_scores_lead_where_there_is_no_verdict_and_datasets_stay_apart(project):
    scores = {("a", "maths"): 0.8, ("b", "maths"): 0.4, ("a", "prose"): 0.3, ("b", "prose"): 0.6}
    write(
        [
            {"system": system, "dataset": dataset, "task_id": task, "score": mean + task / 100}
            for (system, dataset), mean in scores.items()
            for task in range(-10, 11)
        ]
    )
    build("out", runs="runs.csv")
    assert [values(row)[::3] for row in rows_of("leaderboard-prose")] == [
        ["System", "Mean score"],
        ["b", "**0.600**"],
        ["a", "0.300"],
    ]
    assert list(map(values, rows_of("datasets")[1:])) == [
        ["maths", "**0.800**", "0.400"],
        ["prose", "0.300", "**0.600**"],
    ]


SWEEP = "contexts,tools_per_context,artifact_size_bytes,routing_latency_p50_ns,samples\n" + "".join(
    f"{contexts},{tools},{size},{contexts * tools * size * 10**6},500\n"
    for contexts in (1, 2, 3)
    for tools in (10, 5)
    for size in (7, 1)
)


def test_the_sweep_is_drawn_with_no_runs_and_its_percentiles_are_never_pooled(cli, project):
    Path("sweep.csv").write_text(SWEEP)
    assert cli("report", "--bench", "sweep.csv", "--out-dir", "out").code == 0
    drawing = Drawing("out/figures/scale.svg")
    for colour, tools in ((BLUE, 5), (ORANGE, 10)):
        drawn = [number for point in drawing.lines(colour)[0] for number in point]
        assert drawn == pytest.approx([1, tools, 2, 2 * tools, 3, 3 * tools], abs=0.2)
    assert "Tools per context: 5" in drawing.texts
    assert "artifact size 1" in " ".join(drawing.texts)
    assert r"{scale/3/10/SweepRoutingLatency.p50_ns}{30.00\,ms}" in text("out/numbers.tex")
    assert cli("verify", "out").code == 0


def test_a_sweep_can_be_split_and_tabulated_but_not_filtered(report):
    Path("sweep.csv").write_text(SWEEP)
    layout = """
        [[table]]
        name = "t"
        metrics = ["SweepRoutingLatency.p50_ns"]
        group_by = "tools_per_context"
        columns_by = "contexts"
        split_by = "artifact_size_bytes"
        digits = 0
    """
    report(layout, "--bench", "sweep.csv")
    assert rows_of("t-7")[1:] == [["5", "35", "70", "105"], ["10", "70", "140", "210"]]
    for wrong, remedy in [
        (layout + "filter = \"run_id = 'a'\"", "a sweep has none"),
        (layout.replace('"contexts"', '"context"'), "'contexts'"),
        (layout.replace('["', '["TaskSuccessRate", "'), "its own item"),
    ]:
        assert report(wrong, "--bench", "sweep.csv", "--overwrite").refused(remedy)


def test_the_overhead_figure_has_the_proxy_from_its_real_columns(project):
    Path("proxy.csv").write_text("path,p50_ns,p95_ns,samples\nproxy,2300,3100,9\ndirect,90,200,9\n")
    build("out", bench="proxy.csv")
    drawing = Drawing("out/figures/overhead.svg")
    drawn = [drawing.markers(colour)[-1][0] for colour in (BLUE, ORANGE)]
    assert drawn == pytest.approx([2.21, 2.9], abs=0.001)
    assert not any(each.startswith("n/a") for each in drawing.texts)


def test_one_timeout_does_not_move_the_reuse_figure(project):
    seconds = {"A": [29, 30, 30, 31, 1130], "C": [9, 10, 10, 10, 11]}
    rows = [
        ["w", "full_loom", True, 1000 * s, "f", stage] for stage in "AC" for s in seconds[stage]
    ]
    write_runs("runs.csv", rows, "family", "stage")
    build("out", runs="runs.csv")
    texts = Drawing("out/figures/reuse.svg").texts
    assert "3.00" in texts
    assert any(each.startswith("Speedup, ratio of medians (×)") for each in texts)
    assert "25.0" not in texts
    assert "ratio of medians" in text("out/figures/reuse.tex")

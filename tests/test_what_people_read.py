"""Drawn coordinates, printed cells and macros, held against values worked out elsewhere."""

import pytest
from scipy.stats import fisher_exact
from statsmodels.stats.proportion import proportion_confint

import eval_metrics
from eval_metrics.report import build
from tests.report.drawing import BLUE, Drawing

PASSES_OF_TEN = {"base": 9, "worse": 2, "close": 7}


@pytest.fixture
def runs(file):
    rows = (
        f"{name}{at},{name},w,{at < passes}\n"
        for name, passes in PASSES_OF_TEN.items()
        for at in range(10)
    )
    return file("runs.csv", "run_id,baseline_or_ablation,workload_id,passed\n" + "".join(rows))


def layout(kind, more=""):
    return (
        f'[[{kind}]]\nname = "it"\ngroup_by = "baseline_or_ablation"\n'
        f'metrics = ["TaskSuccessRate"]\n{more}'
    )


def test_error_bars_end_at_the_bounds_in_the_unit_of_the_axis(runs, file, tmp_path):
    build(tmp_path / "out", runs=runs, layout=file("paper.toml", layout("figure")))
    ends = [end for _, (end, _) in Drawing(tmp_path / "out/figures/it.svg").lines(BLUE)]
    bounds = [proportion_confint(passes, 10, method="wilson") for passes in PASSES_OF_TEN.values()]
    assert sorted(ends) == pytest.approx(
        sorted(100 * end for pair in bounds for end in pair), abs=0.01
    )


def test_the_printed_p_is_holms(runs, file, tmp_path):
    paper = file("paper.toml", layout("table", 'baseline = "base"'))
    build(tmp_path / "out", runs=runs, layout=paper)
    smaller_of_two = fisher_exact([[2, 8], [9, 1]]).pvalue
    holm = f"{2 * smaller_of_two:.3f}"
    table = (tmp_path / "out/tables/it.md").read_text().splitlines()
    assert f"| {holm} |" in next(line for line in table if "worse" in line)
    macros = (tmp_path / "out/numbers.tex").read_text()
    assert f"{{it/worse/TaskSuccessRate/p}}{{{holm}}}" in macros


def test_the_terminal_prints_the_value_before_the_baseline(runs, cli):
    options = "--baseline", "base", "--metric", "TaskSuccessRate", "--format", "table"
    lines = [line.split() for line in cli("compare", "--runs", runs, *options).out.splitlines()]
    assert next(line for line in lines if "Baseline" in line)[1:3] == ["Value", "Baseline"]
    assert next(line for line in lines if line[:1] == ["worse"])[1:3] == ["20.0%", "90.0%"]


def test_two_sides_with_the_same_speedup_do_not_differ(file):
    durations = [("A", 2900), ("A", 3000), ("A", 3100), ("C", 950), ("C", 1000), ("C", 1050)]
    rows = (
        f"{side}{at},{side},true,f,{stage},{duration}\n"
        for side in ("base", "twin")
        for at, (stage, duration) in enumerate(durations)
    )
    header = "run_id,baseline_or_ablation,passed,family,stage,duration_ms\n"
    runs = file("runs.csv", header + "".join(rows))
    [twin] = eval_metrics.compare(runs=runs, baseline="base", metric="ReuseSpeedup").comparisons
    assert (twin.value, twin.difference, twin.p_value) == (3, 0, 1)

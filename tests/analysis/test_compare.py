import re

import pytest
from pytest import approx  # noqa: PT013
from scipy.stats import fisher_exact

from eval_metrics import InputError, compare
from fixtures.rows import decision, dry_run, run


@pytest.fixture
def cells(file):
    """Runs from (configuration, workload, passes, runs)."""

    def write(*cells):
        rows = [
            f"{config}-{workload}-{n},{config},{workload},{n < passes},{n}"
            for config, workload, passes, runs in cells
            for n in range(runs)
        ]
        header = "run_id,baseline_or_ablation,workload_id,passed,human_edit_count"
        return file("runs.csv", "\n".join([header, *rows]))

    return write


def only(runs, metric="TaskSuccessRate", **options):
    [difference] = compare(runs=runs, baseline="old", metric=metric, **options).comparisons
    return difference


def codes(result):
    return {warning.code: warning.message for warning in result.warnings}


def test_a_harder_mix_of_workloads_does_not_flip_the_sign(cells):
    runs = cells(
        ("new", "easy", 9, 10),
        ("new", "hard", 16, 40),
        ("old", "easy", 28, 40),
        ("old", "hard", 2, 10),
    )
    found = only(runs)
    assert (found.value, found.baseline_value, found.difference) == approx((0.65, 0.45, 0.2))
    assert (found.n, found.baseline_n) == (50, 50)
    assert only(runs, within="none").difference == approx(25 / 50 - 30 / 50)


def test_a_workload_that_one_side_lacks_is_named_and_left_out(cells):
    runs = cells(("new", "w1", 1, 2), ("new", "extra", 9, 9), ("old", "w1", 1, 4))
    assert only(runs).difference == 0.25
    assert "'extra'" in codes(compare(runs=runs, baseline="old"))["compare.unmatched_workload"]


def test_with_no_workload_in_common_the_difference_is_null(cells):
    found = only(cells(("new", "w1", 1, 2), ("old", "w2", 1, 4)))
    assert (found.difference, found.p_value, found.note) == (None, None, "denominator zero")


def test_one_run_per_cell_gets_an_answer_and_a_warning(cells):
    runs = cells(*((c, f"w{w}", int(c == "new"), 1) for c in ("new", "old") for w in range(5)))
    found = only(runs)
    assert (found.difference, found.p_value) == (1, 0.0625)
    assert found.low < 0.5
    assert "compare.underpowered" in codes(compare(runs=runs, baseline="old"))


def test_sums_are_compared_per_run(cells):
    found = only(cells(("new", "w", 0, 3), ("old", "w", 0, 9)), "HumanEditCount")
    assert (found.value, found.baseline_value) == (3 / 3, 36 / 9)


def test_holm_runs_within_each_column(cells):
    runs = cells(("a", "w", 4, 4), ("b", "w", 1, 4), ("old", "w", 0, 4))
    result = compare(runs=runs, baseline="old", metric=["TaskSuccessRate", "HumanEditCount"])
    rates = [each for each in result.comparisons if each.metric == "TaskSuccessRate"]
    assert [each.p_adjusted for each in rates] == approx([2 * 2 / 70, 1])


def test_percentiles_are_pooled_and_means_get_a_ratio(cli, database):
    times = [("old", "w1", 10), ("old", "w2", 40), ("new", "w1", 15), ("new", "w2", 240)]
    rows = [run(f"r{n}", "pass", n * 1000, n * 1000 + t, c, w) for n, (c, w, t) in enumerate(times)]
    arguments = ["compare", "--observer-db", database(*rows, decision(1, 5)), "--baseline", "old"]
    result = cli(*arguments, "--format", "json").json
    found = {each["metric"]: each for each in result["comparisons"]}
    assert list(result) == ["by", "baseline", "comparisons", "warnings"]
    assert found["TimeToCompletion.mean_seconds"]["ratio"] == approx(3)
    assert found["TimeToCompletion.p50_seconds"]["difference"] == 127.5 - 25
    assert found["TimeToCompletion.p50_seconds"]["method"].startswith("pooled")
    assert found["HumanEditCount"]["note"] == "upstream data missing"
    assert "+103 " in cli(*arguments, "--format", "table").out
    assert cli(*arguments, "--format", "csv").out.startswith("group,metric,baseline_value,value,")


@pytest.mark.parametrize(
    ("options", "advice"),
    [
        ({"baseline": "oldd"}, "Did you mean 'old'"),
        ({"metric": "SuccessRate"}, "Did you mean 'TaskSuccessRate'"),
        ({"metric": "TunnelOverhead"}, "is not compared"),
        ({"within": "workload"}, "Did you mean 'workload_id'"),
        ({"by": "family,stage"}, "one field"),
        ({"confidence": float("nan")}, "such as 0.95"),
    ],
)
def test_mistakes_get_advice(cells, options, advice):
    with pytest.raises(InputError, match=advice):
        compare(runs=cells(("old", "w", 1, 1)), **{"baseline": "old"} | options)


def test_rows_that_two_workloads_share_are_counted_in_a_warning(database):
    name = "PreExecutionFaultCatchRate"
    runs = [run(f"old-{w}", "pass", 0, end, "old", w) for w, end in [("w1", 10), ("w2", 5)]]
    path = database(
        *runs, run("n", "pass", 20, 30, "new"), *(dry_run(t, name, 1) for t in (1, 2, 8, 25))
    )
    inputs = {"observer_db": path, "baseline": "old", "metric": name}
    assert f"{name} (2 rows)" in codes(compare(**inputs))["rows.shared"]
    assert "rows.shared" not in codes(compare(**inputs, within="none"))


def test_cells_that_lack_data_give_their_reason_or_a_notice(file):
    rows = "a,1,w,old,1\nb,1,w,new,\nc,1,v,old,\nd,1,v,new,0\n"
    header = "run_id,passed,workload_id,baseline_or_ablation,setup_failed\n"
    assert only(file("a.csv", header + rows), "SetupFailureRate").note == "upstream data missing"
    more = file("b.csv", f"{header}{rows}e,1,w,new,0\n")
    assert "SetupFailureRate" in codes(compare(runs=more, baseline="old"))["compare.empty_cell"]


def table(file, header, *groups):
    """Runs from (the other cells, passes, runs)."""
    rows = [f"{cells},{n < passes}" for cells, passes, runs in groups for n in range(runs)]
    return file("table.csv", "\n".join([f"{header},passed", *rows]))


def test_systems_are_paired_by_task_and_the_row_shows_it(cli, file):
    outcomes = [(1, 0)] * 12 + [(0, 1)] * 2 + [(1, 1)] * 186
    sides = [
        (f"{s},t{t}", p, 1)
        for t, pair in enumerate(outcomes)
        for s, p in zip(["new", "old"], pair, strict=True)
    ]
    shown = cli("compare", table(file, "system,task_id", *sides), "--baseline", "OLD").out
    assert shown.startswith("A difference from old is shown for new in TaskSuccessRate")
    assert re.search(r"new +99.0% +94.0% +\+5.0 \[1.4, 8.6\] +0.013 +yes +200/200", shown)
    assert "200 tasks taken as sampled" in shown


def test_python_takes_paths_as_plain_arguments(file):
    old = file("old.csv", "task_id,passed\na,0\nb,0\nc,1\nd,1\n")
    new = file("new.csv", "task_id,passed\na,1\nb,0\nc,1\nd,1\n")
    (row,) = compare(old, new, baseline="old", metric="TaskSuccessRate").comparisons
    assert row.difference == approx(0.25)


@pytest.mark.parametrize("field", ["experiment_id", "fault_kind", "stage"])
def test_runs_in_other_conditions_are_not_mixed_in(file, field):
    groups = ("old,w,a", 18, 20), ("new,w,a", 12, 20), ("old,w,b", 8, 40)
    runs = table(file, f"system,task_id,{field}", *groups)
    assert only(runs).difference == approx(-0.3)
    assert only(runs, within="task_id").difference == approx(0.6 - 26 / 60)


def test_conditions_are_combined_within_a_sampled_task(file):
    groups = [("old,w,a", 0, 4), ("new,w,a", 4, 4), ("old,w,b", 0, 1), ("new,w,b", 0, 1)]
    found = only(table(file, "system,task_id,stage", *groups, ("old,v,a", 1, 1), ("new,v,a", 1, 1)))
    assert (found.difference, found.tasks) == (approx((0.8 + 0) / 2), 2)


def test_without_a_task_field_nothing_claims_to_be_within_one(file):
    found = only(table(file, "system", ("old", 2, 10), ("new", 9, 10)))
    assert (found.method.split(":")[0], found.is_paired) == ("pooled", False)
    assert found.p_value == approx(fisher_exact([[9, 1], [2, 8]]).pvalue)


def test_group_by_compares_in_each_category(file):
    groups = ("old,x", 0, 4), ("new,x", 4, 4), ("old,y", 2, 4), ("new,y", 1, 4), ("new,z", 1, 1)
    runs = table(file, "system,area", *groups)
    result = compare(runs=runs, baseline="old", group_by="area", metric="TaskSuccessRate")
    found = {each["category"]["area"]: each for each in result.to_dict()["comparisons"]}
    assert [each["difference"] for each in found.values()] == [1, -0.25, None]
    assert found["x"]["p_adjusted"] == approx(2 * 2 / 70)
    assert "'z'" in codes(result)["compare.no_baseline"]
    assert result.to_csv().startswith("area,group,metric,")


def test_errors_are_counted_on_both_sides(file):
    runs = file("r.csv", "system,passed\nold,1\nold,\nnew,error\nnew,error\nnew,1\n")
    result = compare(runs=runs, baseline="old", metric="TaskSuccessRate")
    [found] = result.to_dict()["comparisons"]
    assert (found["errors"], found["baseline_errors"], found["value"]) == (2, 1, 1 / 3)
    assert "new: 2 runs errored, and 1 of the baseline's" in result.to_text()


def test_a_system_that_mixes_commits_or_lacks_tasks_gets_a_warning(file):
    groups = [("old,a,c1,1.0", 1, 1), ("old,b,c1,2.0", 1, 1), ("old,c,c1,2.0", 1, 1)]
    groups += [("new,a,c1,1.0", 1, 1), ("new,b,c2,2.0", 1, 1)]
    runs = table(file, "system,task_id,commit,version", *groups)
    result = compare(runs=runs, baseline="old", within="none")
    [mixed] = [each.message for each in result.warnings if each.code == "design.mixed_versions"]
    assert "differ in commit: 'new' ('c1', 'c2')." in mixed
    assert "'new' lacks 1 of 3 tasks ('c')" in codes(result)["design.missing_tasks"]

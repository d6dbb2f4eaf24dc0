import operator
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from eval_metrics import InputError, explain, gate
from eval_metrics.stats.gate import Requirement
from fixtures.rows import decision, row, run


@pytest.fixture
def check(cli, root):
    def invoke(number, *arguments):
        return cli("gate", "--observer-db", root / f"fixtures/fixture_{number}.db", *arguments)

    return invoke


@pytest.mark.parametrize(
    ("number", "requirement", "more", "code", "said"),
    [
        (1, "TaskSuccessRate >= 0.6", [], 0, "passed"),
        (1, "TaskSuccessRate>0.6", [], 1, "the value is 0.6"),
        (1, "TimeToCompletion.p95_seconds <= 5e1", [], 0, "passed"),
        (1, "TaskSuccessRate > 0", ["--group-by", "baseline_or_ablation"], 1, "=NoDryRun]"),
        (1, "TaskSuccessRate > 0", ["--min-runs", "6"], 1, "under --min-runs 6"),
        (1, "HumanEditCount != 3", ["--allow-partial"], 1, "upstream data missing"),
        (2, "HumanEditCount < 9", ["--runs-filter", "run_id = ''"], 1, "no run"),
        (
            1,
            "TaskSuccessRate >= 0",
            ["--runs-filter", "run_id = ''", "--group-by", "stage"],
            1,
            "no run",
        ),
        (3, "TimeToCompletion.count > 0", [], 1, "2 of 3 runs"),
        (3, "TimeToCompletion.count > 0", ["--allow-partial"], 0, "passed"),
        (3, "TimeToCompletion.count > 0", ["--allow-partial", "--min-runs", "3"], 1, "2 runs"),
        (3, "RegistryLookupHitRate == 0", [], 1, "left out"),
    ],
)
def test_verdicts(check, number, requirement, more, code, said):
    outcome = check(number, "--require", requirement, *more)
    assert outcome.code == code
    assert said in outcome.out


def test_the_json_lists_each_violation(check):
    requirements = ["TaskSuccessRate >= 0.9", "RoutingAccuracy >= 0.9", "RoutingAccuracy > 0"]
    result = check(1, *(f"--require={text}" for text in requirements), "--format", "json").json
    assert result["passed"] is False
    found = [(each["metric"], each["threshold"], each["actual"]) for each in result["violations"]]
    assert found == [("TaskSuccessRate", 0.9, 0.6), ("RoutingAccuracy", 0.9, 0.75)]


@pytest.mark.parametrize(
    ("requirement", "advice"),
    [
        ("TaskSucessRate > 0", "Did you mean 'TaskSuccessRate'"),
        ("TimeToCompletion < 9", "TimeToCompletion.p50_seconds"),
        ("TaskSuccessRate >= 90", "0.9 for 90%"),
        ("TaskSuccessRate >= 90%", "0.9 for 90%"),
        ("HumanEditCount < nan", "not a finite number"),
        ("HumanEditCount < 1e999", "not a finite number"),
        ("TaskSuccessRate => 0.9", "is not a requirement"),
        ("TaskSuccessRate > 0.1 OR 1", "is not a requirement"),
        (None, "no requirement"),
    ],
)
def test_a_bad_requirement_is_exit_2(check, requirement, advice):
    assert check(1, *(["--require", requirement] if requirement else [])).refused(advice)


@given(st.lists(st.sampled_from([*"<>=! .-e01_\n", "nan", "inf", "٣"]), max_size=7).map("".join))
def test_a_requirement_is_refused_or_means_what_python_would(ending):
    try:
        requirement = Requirement.parse(f"M{ending}")
    except InputError:
        return
    relation = {"<": "lt", "<=": "le", ">": "gt", ">=": "ge", "!=": "ne"}.get(
        requirement.comparison, "eq"
    )
    threshold = float(ending.rpartition(requirement.comparison)[2])
    assert requirement.is_met_by(1) == getattr(operator, relation)(1, threshold)
    assert not requirement.is_met_by(None)


def test_a_failed_verdict_is_false(root):
    assert not gate(observer_db=root / "fixtures/fixture_1.db", require="TaskSuccessRate > 0.9")


def test_explain_gives_the_terms_and_what_was_left_out(cli, root):
    path = root / "fixtures/fixture_3.db"
    [hits] = explain("RegistryLookupHitRate", observer_db=path).metrics
    assert (hits.terms, hits.shared) == ({"numerator": 0, "denominator": 1}, 2)
    shown = cli("explain", "RoutingLatencyP50P95", "--observer-db", path).out
    for phrase in ("p95_ns 830.0", "3 of 3", "1 row as a row's value is unreadable", "no run owns"):
        assert phrase in shown


@pytest.mark.parametrize(
    ("number", "metric", "missing"),
    [
        (1, "RepeatedGenerationRate", [("promotion_audit", "the observer"), ("stage", "you")]),
        (1, "ConfigTouchCount", [("config_touch_count", "the runner")]),
        (1, "TunnelOverhead", [("tunnel", "a benchmark")]),
        (3, "ReuseSpeedup", [("family", "you"), ("stage", "you")]),
        (3, "RoutingAccuracy", []),
    ],
)
def test_explain_says_what_to_record(root, number, metric, missing):
    [found] = explain(metric, observer_db=root / f"fixtures/fixture_{number}.db").metrics
    assert [(gap.name, gap.owner) for gap in found.missing] == missing


def test_explain_without_a_metric_shows_which_have_values(cli, root):
    shown = cli("explain", "--observer-db", root / "fixtures/fixture_1.db").out
    assert re.search(r"TaskSuccessRate +yes +5\n", shown)
    assert re.search(r"CapabilityRecall +null +0 +--labels", shown)


@pytest.mark.parametrize("output_format", ["table", "csv", "json"])
def test_metrics_lists_the_registry(cli, output_format):
    shown = cli("metrics", "--metric-set", "semantic", "--format", output_format).out
    assert "CapabilityRecall" in shown
    assert "TaskSuccessRate" not in shown


@pytest.mark.parametrize(
    ("more", "doubt"),
    [
        ([run("b", start_time="n/a", end=99), decision(50, 999)], "readable time"),
        (
            [row("route_reasons", decision_started_at="n/a", decision_duration_ns=999)],
            "readable time",
        ),
        ([decision(50, 999)], None),
    ],
)
def test_evidence_that_was_lost_to_a_bad_cell_is_partial(database, more, doubt):
    path = database(run("a"), decision(1, 5), *more)
    inputs = {"observer_db": path, "require": "RoutingLatencyP50P95.p95_ns <= 10"}
    assert [doubt in each.reason for each in gate(**inputs).violations] == [True] * bool(doubt)
    assert gate(**inputs, allow_partial=True)


def test_the_list_of_runs_shows_each_value_and_each_reason(cli, file):
    path = file("runs.csv", "run_id,task_id,passed,score\na,t1,1,0.5\nb,t2,,\nc,t2,0,0.1234567\n")
    arguments = "explain", "MeanScore", path, "--list-runs", "--errors", "exclude"
    lines = [" ".join(line.split()) for line in cli(*arguments).out.splitlines()]
    assert f"a t1 0.5 {path}:2" in lines
    assert f"c t2 0.123457 {path}:4" in lines
    assert f"b t2 it errored, and --errors exclude leaves it out {path}:3" in lines
    assert f"c,t2,0.1234567,False,{path},4," in cli(*arguments, "--format", "csv").out.splitlines()

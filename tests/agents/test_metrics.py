import pytest
from pytest import approx  # noqa: PT013

from eval_metrics import InputError, compare, gate
from tests.helpers import by_group, metrics, record

RUNS = """\
task_id,passed,score,cost_usd
a,1,1,0.1
a,1,0.5,0.1
a,0,0,0.1
b,0,0.2,0.3
b,error,,0.2
b,1,1,
b,0,0.2,0.4
"""


@pytest.fixture
def runs(file):
    return file("runs.csv", RUNS)


def test_the_set_has_k_of_1_2_and_the_most_trials_that_all_tasks_have(runs):
    found = {name: v for name, v in metrics(runs=runs).items() if isinstance(v, float)}
    assert found == approx(
        {
            "TaskSuccessRate": 3 / 7,
            "MeanScore": (1.5 / 3 + 1.4 / 4) / 2,
            "PassAt1": (2 / 3 + 1 / 4) / 2,
            "PassAt2": (1 + 1 / 2) / 2,
            "PassAt3": (1 + 3 / 4) / 2,
            "PassHat1": (2 / 3 + 1 / 4) / 2,
            "PassHat2": (1 / 3 + 0) / 2,
            "PassHat3": 0,
            "ErrorRate": 1 / 7,
            "MeanCost": 1.2 / 6,
            "CostPerSuccess": 1.2 / 2,
        }
    )


def test_any_k_can_be_named(runs):
    found = record(runs=runs, metric=["PassAt4", "PassHat9"], intervals=True)
    assert (found.value("PassAt4"), found.intervals["PassAt4"].tasks) == (1, 1)
    assert found.note("PassHat9") == "denominator zero"
    with pytest.raises(InputError, match="no metric 'PassAt0'"):
        record(runs=runs, metric="PassAt0")


def test_a_task_with_too_few_trials_is_not_measured_and_fails_a_gate(runs):
    verdict = gate(runs=runs, require="PassAt4 >= 0.9")
    assert not verdict
    assert "measured on 4 of 7 runs" in verdict.to_text()
    assert gate(runs=runs, require="PassAt3 >= 0.8")


def test_excluding_errors_does_not_hide_their_rate(runs):
    found = metrics(runs=runs, errors="exclude")
    assert (found["ErrorRate"], found["TaskSuccessRate"]) == (1 / 7, 3 / 6)


def test_on_another_scale_an_errored_run_has_no_score_and_fails_a_gate(file):
    runs = file("runs.csv", "task_id,score\na,-3\nb,-5\nc,\n")
    assert metrics(runs=runs)["MeanScore"] == -4
    assert not gate(runs=runs, require="MeanScore >= -5")


def test_errors_alone_give_a_score_only_to_a_system_that_did_nothing_else(file):
    rows = "scored,1,0.8\nverdicts,1,\nverdicts,error,\ncrashed,error,\n"
    found = by_group(
        "MeanScore", runs=file("r.csv", f"system,passed,score\n{rows}"), group_by="system"
    )
    assert found == {"crashed": 0, "scored": 0.8, "verdicts": "upstream data missing"}


def test_a_definition_wins_over_a_name_of_the_set(runs, file):
    mine = file("m.toml", '[metrics.MeanCost]\nkind = "sum"\nof = "cost_usd"')
    assert metrics(runs=runs, define=mine)["MeanCost"] == 1.2


def test_every_metric_with_a_value_is_compared(runs, file):
    result = compare(runs=[runs, file("copy.csv", RUNS)], baseline="runs")
    found = {each.metric: each.difference for each in result.comparisons if not each.note}
    assert (len(found), set(found.values())) == (11, {0})

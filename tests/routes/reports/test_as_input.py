"""A saved report is a log like any other."""

import json
from pathlib import Path

import pytest

from eval_metrics.routes import evaluate
from eval_metrics.runs.readers import reader_of
from eval_metrics.runs.readers.outline import Outline

STORED = Path(__file__).with_name("stored_v1")


def read(path):
    [log] = reader_of(Outline(Path(path))).read([Path(path)], None)
    return log


@pytest.mark.parametrize(
    ("name", "passed"), [("routing", [True, False, None, True]), ("answers", [True, False, None])]
)
def test_reports_of_the_first_release_are_read(name, passed):
    log = read(STORED / f"{name}.json")
    assert [run.passed for run in log.runs] == passed
    assert [run.task_id for run in log.runs if run.errored] == ["q3"]
    assert (log.runs[0].dataset, log.runs[0].metadata["route"], log.notices) == (name, "sql", [])


def test_a_report_that_lost_a_result_is_partial(write):
    report = json.loads((STORED / "routing.json").read_text())
    del report["results"][1]
    assert [notice.partial for notice in read(write("cut.json", report)).notices] == [True]


@pytest.fixture
def saved(golden, replying):
    """Save the report of a router that gives these replies. Ten questions expect a, then ten b."""

    def save(name, replies, first="a"):
        path = golden(first, *"a" * 9, *"b" * 10)
        evaluate(path, replying(*replies), output=name)
        return name

    return save


RIGHT = "a" * 10 + "b" * 10


def test_a_gate_lists_what_broke(cli, saved):
    new, old = saved("new.json", "b" * 7 + RIGHT[7:]), saved("old.json", RIGHT)
    outcome = cli("gate", new, "--against", old, "--format", "json")
    assert (outcome.code, outcome.json["broke"]) == (1, [f"q{number}" for number in range(1, 8)])
    assert outcome.json["changes"][0]["p_value"] == pytest.approx(2 / 2**7)


def test_a_gate_takes_an_outage_for_lost_evidence_and_not_for_a_regression(cli, saved):
    new, old = saved("new.json", [*RIGHT[:12], *[OSError()] * 8]), saved("old.json", RIGHT)
    outcome = cli("gate", new, "--against", old, "--format", "json")
    assert (outcome.code, outcome.json["broke"], len(outcome.json["errored"])) == (1, [], 8)
    assert outcome.json["changes"][0]["difference"] == 0


def test_an_outage_lowers_a_routers_value_but_shows_no_difference(cli, saved):
    paths = saved("old.json", RIGHT), saved("new.json", [*RIGHT[:12], *[OSError()] * 8])
    [board] = cli("rank", *paths, "--format", "json").json["boards"]
    assert [(row["value"], row["errors"]) for row in board["rows"]] == [(1, 0), (0.6, 8)]
    assert [(pair["difference"], pair["p_value"]) for pair in board["pairs"]] == [(0, 1)]


def test_no_router_is_shown_to_beat_one_that_never_answered(cli, saved):
    paths = saved("old.json", RIGHT), saved("down.json", [OSError()] * 20)
    [board] = cli("rank", *paths, "--format", "json").json["boards"]
    assert ([row["value"] for row in board["rows"]], board["leader"]) == ([1, 0], None)


def test_a_reworded_question_is_another_task(cli, saved):
    old = saved("old.json", "b" + RIGHT[1:])
    new = saved("new.json", RIGHT, first={"question": "an easier one", "expected_route": "a"})
    outcome = cli("gate", new, "--against", old, "--format", "json")
    assert (outcome.code, outcome.json["fixed"], outcome.json["missing"]) == (1, [], ["q1"])


def test_routers_are_ranked_on_each_route(cli, saved):
    paths = saved("always_a.json", "a" * 20), saved("fair.json", "b" + RIGHT[1:])
    boards = cli("rank", *paths, "--group-by", "route", "--format", "json").json["boards"]
    assert [[(row["system"], row["value"]) for row in board["rows"]] for board in boards] == [
        [("always_a", 1), ("fair", 0.9)],
        [("fair", 1), ("always_a", 0)],
    ]


def test_a_report_of_the_first_release_pairs_with_a_new_one(cli, golden, replying):
    evaluate(golden(*["sql"] * 4), replying(*["sql"] * 4), output="new.json")
    outcome = cli("gate", "new.json", "--against", STORED / "routing.json", "--format", "json")
    assert (outcome.code, outcome.json["fixed"]) == (1, ["q2"])
    assert "partial: 1 old call failed with an error" in outcome.json["violations"][0]["reason"]

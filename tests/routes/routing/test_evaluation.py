import json
from pathlib import Path

import pytest

from eval_metrics.errors import InputError
from eval_metrics.routes import evaluate

TURNS = [{"role": "user", "content": "earlier"}]


def codes(report):
    return [warning.code for warning in report.warnings]


def test_the_summary_of_a_case_worked_by_hand(golden, replying):
    router = replying(
        {"route": "a", "source": "rule", "confidence": 1},
        {"route": "b", "source": "default", "candidates": ["b", "A"], "confidence": 0.5},
        {"route": "b", "source": "default"},
        {"route": "z", "source": "rule", "candidates": ["z", "a"]},
        ValueError(),
    )
    report = evaluate(golden("a", "a", "b", "c", "a"), router)
    summary = report.summary.to_dict()
    assert (summary["accuracy"], summary["failed"], summary["errors"]) == (0.4, 3, 1)
    assert summary["by_expected_route"] == {
        "a": {"total": 3, "matched": 1},
        "b": {"total": 1, "matched": 1},
        "c": {"total": 1, "matched": 0},
    }
    assert {
        route: (score["precision"], score["recall"], score["f1"])
        for route, score in summary["by_route"].items()
    } == {"a": (1, 1 / 3, 0.5), "b": (0.5, 1, 2 / 3), "c": (None, 0, 0), "z": (0, None, 0)}
    assert summary["macro_f1"] == pytest.approx((1 / 2 + 2 / 3) / 4)
    assert {tuple(cell.values()) for cell in summary["confusion_matrix"]} == {
        ("a", "a", 1),
        ("a", "b", 1),
        ("a", None, 1),
        ("b", "b", 1),
        ("c", "z", 1),
    }
    chain = report.summary.fallback_chain
    assert (chain.matched, chain.recovered, chain.rate) == (3, 1, 0.6)
    assert summary["by_source"] == {
        "rule": {"total": 2, "matched": 1},
        "default": {"total": 2, "matched": 1},
    }
    assert (summary["calibration"]["n"], summary["calibration"]["brier_score"]) == (2, 0.125)
    assert list(summary["notes"]) == ["by_route.precision", "by_route.recall"]
    assert codes(report) == ["router.error", "routes.unexpected_route", "routes.partial_confidence"]


def test_a_figure_without_evidence_is_null_with_the_reason(golden, replying):
    summary = evaluate(golden("sql"), replying("sql")).summary
    assert (summary.fallback_chain, summary.calibration) == (None, None)
    assert summary.notes == {
        "fallback_chain": "no candidates given",
        "calibration": "no confidence given",
        "accuracy_by_coverage": "no confidence given",
    }


def test_a_route_has_one_spelling(golden, replying):
    path = golden(" SQL", "sql", "Caf\u00e9")
    summary = evaluate(path, replying("Sql", "sql", "CAFE\u0301")).summary
    assert (summary.matched, list(summary.by_route)) == (3, ["sql", "Caf\u00e9"])


def test_a_slip_in_a_golden_label_gets_a_warning(golden, replying):
    report = evaluate(golden("sql", "sql."), replying("sql", "sql"))
    assert (report.summary.matched, codes(report)) == (1, ["routes.similar_labels"])


def test_the_confusion_matrix_grows_with_the_questions_not_the_routes_squared(golden, replying):
    routes = [f"r{number}" for number in range(2_000)]
    summary = evaluate(golden(*routes), replying(*reversed(routes))).summary
    assert len(summary.confusion_matrix) == len(summary.by_route) == 2_000


def test_the_router_sees_what_the_contextualizer_made(golden):
    histories = []

    def contextualizer(question, history):
        histories.append(history)
        return history[0]["content"] if history else question

    follow_up = {"history": TURNS}
    path = golden("sql", follow_up | {"expected_route": "earlier"}, follow_up)
    report = evaluate(path, lambda question, _: question, contextualizer=contextualizer)
    assert histories == [None, TURNS, TURNS]
    assert [result.question_contextualized for result in report.results] == [False, True, True]
    assert (report.summary.contextualized, report.summary.contextualized_matched) == (2, 1)


def test_history_without_a_contextualizer_gets_a_warning(golden, replying):
    report = evaluate(golden({"history": TURNS}), replying("sql"))
    assert codes(report) == ["routes.history_unused"]


@pytest.mark.parametrize("reply", [ValueError(), None])
def test_a_failed_contextualizer_is_a_miss_of_its_own(golden, replying, reply):
    report = evaluate(golden("sql"), replying("sql"), contextualizer=replying(reply))
    assert (report.summary.matched, codes(report)) == (0, ["contextualizer.error"])


def test_predictions_are_joined_by_id(golden, write):
    table = "ID;Predicted_Route;Confidence\nq9;a;\nq2;B;0,25\nq1;b;0,75\nq3;;0,5\n"
    report = evaluate(golden("a", "b", "a", "a"), predictions=write("p.csv", table))
    assert report.mode == "predictions"
    assert [(result.actual_route, result.confidence) for result in report.results] == [
        ("b", 0.75),
        ("b", 0.25),
        (None, 0.5),
        (None, None),
    ]
    assert (report.summary.accuracy, report.summary.abstained, report.summary.errors) == (
        0.25,
        1,
        1,
    )
    assert codes(report) == ["predictions.missing", "predictions.unknown_id"]


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("q1,a,\nq1,b,\n", "line 3: the id 'q1' is repeated"),
        (",a,\n", "line 2: has no id"),
        ("q1,a,85\n", "line 2: confidence is not a number from 0 to 1"),
        ("q1,a,high\n", "line 2: confidence is not a number from 0 to 1"),
    ],
)
def test_bad_predictions_are_refused(golden, write, rows, cause):
    with pytest.raises(InputError, match=cause):
        evaluate(golden("a"), predictions=write("p.csv", "id,predicted_route,confidence\n" + rows))


@pytest.mark.parametrize("rows", ["1,0.0\n2,1.0\n3,\n", "1.0,0\n2.0,1\n"])
def test_whole_numbers_that_pandas_saved_as_floats_match(write, rows):
    path = write("g.csv", "id,question,expected_route\n1,a,0\n2,b,1\n3,c,1\n")
    summary = evaluate(path, predictions=write("p.csv", "id,predicted_route\n" + rows)).summary
    assert (summary.accuracy, list(summary.by_route)) == (2 / 3, ["0", "1"])


def test_a_workbook_and_a_parquet_file_are_read_as_tables():
    pandas = pytest.importorskip("pandas")
    questions = {"id": [1, 2], "question": ["a", "b"], "expected_route": [["x", "y"], ["z"]]}
    pandas.DataFrame(questions).to_parquet("g.parquet")
    pandas.DataFrame({"id": [1, 2], "predicted_route": ["y", None]}).to_excel("p.xlsx")
    assert evaluate("g.parquet", predictions="p.xlsx").summary.accuracy == 0.5


def test_versions_stay_different_routes(golden, replying):
    assert evaluate(golden("1.10", "007"), replying("1.1", "7")).summary.matched == 0


def test_a_report_is_true_only_when_it_meets_its_minimum(golden, replying):
    path = golden("a", "a")
    assert not evaluate(path, replying("b", "b"))
    assert not evaluate(path, replying("a", "b"))
    assert evaluate(path, replying("a", "b"), min_accuracy=0.5)
    assert not evaluate(path, replying(OSError(), OSError()), min_accuracy=0)


def test_a_run_in_which_every_call_errored_replaces_no_report(golden, replying):
    evaluate(golden("a"), replying("a"), output="r.json")
    good = Path("r.json").read_text()
    report = evaluate(golden("a"), replying(ConnectionError()), output="r.json")
    assert Path("r.json").read_text() == good
    assert codes(report) == ["router.error", "routes.report_kept"]


@pytest.mark.parametrize("accepted", [["a", "b"], "a|b", '["a", "b"]', "['a', 'b']"])
def test_any_accepted_route_is_right(golden, replying, accepted):
    path = golden(*[{"expected_route": accepted}] * 3)
    summary = evaluate(path, replying("a", "B", {"route": "c", "candidates": ["b"]})).summary
    assert (summary.matched, summary.fallback_chain.recovered) == (2, 1)
    assert (summary.by_route["a"].recall, summary.by_route["b"].precision) == (0.5, 1)


@pytest.mark.parametrize(
    "reply", [None, "abstain", {"route": None}, {"route": "a", "abstain": True}]
)
def test_an_abstention_is_a_miss_and_no_error_unless_it_is_expected(golden, replying, reply):
    report = evaluate(golden("a", "a", "a", "abstain"), replying("a", "b", reply, reply))
    summary = report.summary
    assert [result.matched for result in report.results] == [True, False, False, True]
    assert (summary.abstained, summary.errors, summary.coverage) == (2, 0, 0.5)
    assert summary.answered.share == 0.5


def test_the_saved_report_is_the_returned_one(golden, replying, write):
    report = evaluate(golden("sql"), replying("sql"), output=write("r.json", "earlier"))
    saved = json.loads(Path("r.json").read_text())
    assert saved == report.to_dict()
    assert list(saved.items())[:3] == [
        ("golden_set", "golden.json"),
        ("evaluation_scope", "routing_only"),
        ("mode", "as-supplied"),
    ]

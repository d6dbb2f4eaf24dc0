from pathlib import Path

import pytest
from scipy.stats import ttest_rel

from eval_metrics.errors import InputError
from eval_metrics.routes import ChangedQuestion, check_answers, compare, evaluate

STORED = Path(__file__).with_name("stored_v1")


def stored(*rows, **heading):
    """A report with only the keys that the first release wrote. These must always open."""
    keys = ("id", "expected_route", "actual_route")
    results = [dict(zip(keys, row, strict=True), matched=row[1] == row[2]) for row in rows]
    return {"evaluation_scope": "routing_only", "results": results, **heading}


def test_what_broke_and_what_was_fixed(golden, replying):
    path = golden(*"aaaaaaaa")
    old = evaluate(path, replying(*"abbbbbab"))
    evaluate(path, replying(None, *"aaaaaac"), output="new.json")
    comparison = compare(old, "new.json")
    assert comparison.broke == [ChangedQuestion("q1", "a", "a", None)]
    assert [change.id for change in comparison.fixed] == ["q2", "q3", "q4", "q5", "q6"]
    assert (comparison.old_accuracy, comparison.new_accuracy) == (0.25, 0.75)
    assert comparison.difference == 0.5
    assert comparison.p_value == pytest.approx(2 * (1 + 6) / 2**6)
    assert comparison.warnings == []


def test_the_difference_has_students_paired_interval(golden, replying):
    path = golden(*"a" * 40)
    old, new = "b" * 15 + "a" * 25, "a" * 37 + "b" * 3
    reports = [evaluate(path, replying(*routes)) for routes in (old, new)]
    found = compare(*reports, confidence=0.9).difference_interval
    hits = [[int(route == "a") for route in routes] for routes in (new, old)]
    assert (found.low, found.high) == pytest.approx(ttest_rel(*hits).confidence_interval(0.9))


def test_only_the_same_questions_are_paired(write):
    old = stored(("1", "a", "a"), ("2", "a", "a"), ("3", "a", "a"), mode="full-router")
    new = stored(("4", "a", "b"), ("2", "b", "a"), (1, "A", "A"), mode="predictions")
    found = compare(write("old.json", old), write("new.json", new))
    assert (found.paired, found.broke, found.new_accuracy, found.p_value) == (1, [], 1, 1)
    assert (found.only_in_old, found.only_in_new, found.relabelled) == (["3"], ["4"], ["2"])
    codes = [warning.code for warning in found.warnings]
    assert codes == ["routes.unpaired", "routes.relabelled", "routes.mode_changed"]


def test_an_outage_is_not_a_regression(golden, replying):
    path = golden(*"a" * 10)
    old = evaluate(path, replying(*"a" * 10))
    found = compare(old, evaluate(path, replying("a", "b", *[ConnectionError()] * 8)))
    assert [change.id for change in found.broke] == ["q2"]
    assert (found.paired, found.p_value) == (2, 1)
    assert found.errored == [f"q{number}" for number in range(3, 11)]
    assert [warning.code for warning in found.warnings] == ["routes.errored"]
    with pytest.raises(InputError, match="errored in one of them"):
        compare(old, evaluate(path, replying(*[ConnectionError()] * 10)))


@pytest.mark.parametrize(
    "change", [{"question": "an easier one"}, {"history": [{"role": "user", "content": "a hint"}]}]
)
def test_a_reworded_question_is_not_fixed(golden, replying, change):
    old = evaluate(golden("sql", "sql"), replying("sql", "search"))
    found = compare(old, evaluate(golden("sql", change), replying("sql", "sql")))
    assert (found.paired, found.fixed, found.reworded) == (1, [], ["q2"])


def test_a_question_that_demands_less_is_not_fixed(golden, replying):
    old = evaluate(golden("a", "a"), replying("a", "b"))
    found = compare(old, evaluate(golden("a", "a|b"), replying("a", "b")))
    assert (found.fixed, found.relabelled) == ([], ["q2"])
    one, two = {"checks": {"count": 1}}, {"checks": {"count": 2}}
    old = check_answers(golden(one, one), replying("1", "2"))
    found = compare(old, check_answers(golden(one, two), replying("1", "2")))
    assert (found.fixed, found.relabelled) == ([], ["q2"])


def test_reports_of_the_first_release_open(golden, replying):
    old_routing, old_answers = (STORED / name for name in ("routing.json", "answers.json"))
    checked = {"checks": {"count": 1}}
    path = golden(checked, checked, checked, {})
    found = compare(old_routing, evaluate(path, replying("search", "sql", "sql", "sql")))
    assert (found.broke, found.errored) == ([ChangedQuestion("q1", "sql", "sql", "search")], ["q3"])
    assert found.fixed == [ChangedQuestion("q2", "sql", "search", "sql")]
    found = compare(old_answers, check_answers(path, replying("1", "1", "1")))
    assert (found.paired, [change.id for change in found.fixed], found.errored) == (
        2,
        ["q2"],
        ["q3"],
    )


def test_answer_reports_compare_only_with_each_other(golden, replying):
    path = golden({"checks": {"count": 1}}, {})
    old, new = check_answers(path, replying("1")), check_answers(path, replying("2"))
    comparison = compare(old, new)
    assert (comparison.paired, len(comparison.broke)) == (1, 1)
    with pytest.raises(InputError, match="measure different things"):
        compare(old, evaluate(path, replying("a", "a")))


@pytest.mark.parametrize(
    ("new", "cause"),
    [
        ({"questions": []}, "is not a report"),
        (stored(("2", "a", "a")), "no question in common"),
        (stored(("1", "a", "a"), ("1", "a", "b")), "'1' is repeated"),
        ({"results": [{"id": "1", "expected_route": "a"}]}, "matched: is missing"),
        (stored(("1", "a", "a"), version=2), "Upgrade"),
    ],
)
def test_what_cannot_be_compared_is_refused(write, new, cause):
    with pytest.raises(InputError, match=cause):
        compare(write("old.json", stored(("1", "a", "a"))), write("new.json", new))

from types import SimpleNamespace

import pytest

from eval_metrics.errors import InputError
from eval_metrics.routes import check_answers
from eval_metrics.routes.golden.checks import Checks


def has_count(count, answer):
    return Checks(count, (), (), ()).outcomes(answer, [])["count"]


@pytest.mark.parametrize(
    ("count", "answer"),
    [
        *((12, text) for text in ("12", "It is 12.", "**12**", "(12)", "n=12", "n:12", "12.0")),
        *((12, text) for text in ("3, 12, 4", "12 of 100", "共有12个", "- 12 cases")),
        *((1200, text) for text in ("1200", "1,200", "1.200", "1 200", "1\u202f200", "1,200.00")),
        *((12, text) for text in ("12. That is all.", "Jobs\u201412", "It rose from 9 to 12.")),
        *((2, text) for text in ("2 jobs:\n1. brakes\n2. chain", "On 2 May, 2 may be open")),
        *((12, text) for text in ("12 jobs [1]", "12 jobs, $5 each", "\uff11\uff12", "[12]")),
        (0, "0 rows"),
        (1_234_567, "1,234,567 rows"),
        (100, "in 2024 100 came"),
    ],
)
def test_a_count_that_is_there(count, answer):
    assert has_count(count, answer)


@pytest.mark.parametrize(
    ("count", "answer"),
    [
        *((12, text) for text in ("112", "120", "12.5", "12,5", "3.12", ".12", "-12", "twelve")),
        *((12, text) for text in ("MX-12", "UT#12", "row_12", "12th", "2024-12-01", "12:30")),
        *((200, text) for text in ("1,200", "1 200", "200,000")),
        *((1, text) for text in ("1,000", "1.000", "1.05")),
        *(
            (2, text)
            for text in ("3 jobs:\n1. a\n2. b\n3. c", "3 jobs: (1) a, (2) b", "3 jobs [2]")
        ),
        *((10, text) for text in ("10%", "10 percent", "$10.00", "10 €", "USD 10", "10 million")),
        *((10, text) for text in ("10/03/2026", "03/10", "March 10", "10 March", "at 10 am")),
        *((10, text) for text in ("10\u201315", "5\u201410", "10 to 15", "between 5 and 10")),
        *((10, text) for text in ("MX\u201110", "\u221210", "item 10", "more than 10", "10+")),
        (2026, "As of March 10, 2026"),
        (1200, "1,200.5"),
        (0, "0.5 or 10"),
    ],
)
def test_a_count_that_is_not(count, answer):
    assert not has_count(count, answer)


@pytest.mark.parametrize(
    ("wanted", "answer", "passed"),
    [
        ("isn't open", "It isn\u2019t\u00a0open.", True),
        ("isn\u2019t open", "It isn&#39;t\n  **open**.", True),
        ('"MX-10"', "\u201cMX\u201110\u201d", True),
        ("Café", "cafe\u0301", True),
        ("waiting", "wait\u00ading", True),
        ("isn't open", "It is open.", False),
        ("2*3", "23", False),
    ],
)
def test_contains_reads_as_a_person_does(wanted, answer, passed):
    assert Checks(None, (wanted,), (), ()).outcomes(answer, []) == {"contains": passed}


@pytest.mark.parametrize(
    ("checks", "sources", "passed"),
    [
        ({"contains": ["OPEN", "cases"]}, [], True),
        ({"contains": ["open", "shut"]}, [], False),
        ({"row_ids": [7, "b"]}, [{"row_id": "7"}, SimpleNamespace(row_id="b"), {}], True),
        ({"row_ids": ["7", "b"]}, [{"row_id": 7}, {"other": "b"}], False),
        ({"source_fields": ["a"]}, [{"a": None}, {"a": 1, "b": 2}], True),
        ({"source_fields": ["a"]}, [{"a": 1}, {"b": 2}], False),
        ({"source_fields": ["a"]}, ["a"], False),
        ({"source_fields": ["a"]}, None, False),
        ({"count": 0, "contains": "open"}, [], False),
    ],
)
def test_each_check(golden, replying, checks, sources, passed):
    reply = {"answer": "3 open cases", "sources": sources}
    assert check_answers(golden({"checks": checks}), replying(reply)).results[0].passed is passed


def test_accuracy_is_over_the_questions_with_checks(golden, replying):
    checked = {"checks": {"count": 3}}
    path = golden(checked, {}, checked, {"checks": {"contains": []}}, checked, checked)
    answerer = replying({"answer": "3", "route": "other"}, "4", OSError(), {"route": "sql"})
    report = check_answers(path, answerer)
    summary = report.summary
    assert [result.passed for result in report.results] == [True, None, False, None, False, False]
    assert (summary.total, summary.scored, summary.unscored, summary.errors) == (6, 4, 2, 2)
    assert summary.accuracy == 0.25
    assert report.to_dict()["evaluation_scope"] == "answers"
    assert [warning.code for warning in report.warnings] == ["answerer.error", "answers.unscored"]


@pytest.mark.parametrize(
    ("checks", "cause"),
    [
        (None, "no question has checks"),
        ({"contain": ["a"]}, "Did you mean 'contains'"),
        ({"count": 1.5}, "whole number"),
        ({"count": True}, "whole number"),
        ({"contains": [""]}, "none of them blank"),
        ("count", "must be an object"),
    ],
)
def test_checks_that_could_not_fail_are_refused(golden, replying, checks, cause):
    with pytest.raises(InputError, match=cause):
        check_answers(golden({"checks": checks}), replying("a"))

"""The shapes that a router and its answer can take."""

import asyncio
import enum
from types import SimpleNamespace

import numpy as np
import pytest

from eval_metrics.errors import InputError
from eval_metrics.routes import evaluate


def route(question, metadata):
    return "sql"


class Plain:
    def plan(self, question, metadata):
        return "sql"


class Flagged:
    def __init__(self, use_llm_router=True):
        self.route = "llm" if use_llm_router else "sql"

    def plan(self, question, metadata):
        return self.route


class Route(enum.Enum):
    DATABASE = "sql"
    SQL = 1


async def later(question, metadata):
    return "sql"


async def connect():
    return later


@pytest.mark.parametrize(
    ("router", "mode"),
    [
        (route, "as-supplied"),
        (later, "as-supplied"),
        (connect, "as-supplied"),
        (lambda *arguments: "sql", "as-supplied"),
        (lambda question="", metadata=None: "sql", "as-supplied"),
        (lambda q, m, use_llm_router=False: "sql", "as-supplied"),
        (Plain(), "as-supplied"),
        (Plain, "as-supplied"),
        (lambda: route, "as-supplied"),
        (lambda **options: Plain(**options), "as-supplied"),
        (Flagged(use_llm_router=False), "as-supplied"),
        (Flagged, "deterministic-router"),
        (lambda use_llm_router: Flagged(use_llm_router), "deterministic-router"),
        (lambda config=None, use_llm_router=True: Flagged(use_llm_router), "deterministic-router"),
    ],
)
def test_the_mode_says_only_what_is_known(golden, router, mode):
    path = golden("sql")
    report = evaluate(path, router)
    assert (report.mode, report.summary.matched) == (mode, 1)
    if mode == "as-supplied":
        with pytest.raises(InputError, match="parameter named use_llm_router"):
            evaluate(path, router, use_llm_router=True)
    else:
        full = evaluate(path, router, use_llm_router=True)
        assert (full.mode, full.results[0].actual_route) == ("full-router", "llm")


@pytest.mark.parametrize(
    ("router", "cause"),
    [
        (42, "cannot be called as"),
        (lambda question: "sql", "cannot be called as"),
        (lambda: None, "cannot be called as"),
        (lambda: 1 / 0, "could not be made .ZeroDivisionError"),
    ],
)
def test_what_is_no_router_is_refused(golden, router, cause):
    with pytest.raises(InputError, match=cause):
        evaluate(golden("sql"), router)


@pytest.mark.parametrize(
    "answer", [" SQL\n", Route.DATABASE, Route.SQL, {"route": "Sql"}, SimpleNamespace(route="sql")]
)
def test_a_route_in_any_shape_and_case_matches(golden, replying, answer):
    [result] = evaluate(golden("sql"), replying(answer)).results
    assert (result.matched, result.actual_route) == (True, "sql")


def test_numbers_are_labels(golden, replying):
    assert evaluate(golden("0", "1"), replying(0, np.int64(1))).summary.matched == 2


def test_a_plan_is_reported_in_full(golden, replying):
    plan = SimpleNamespace(
        route="count",
        reason="why",
        source="Rule",
        confidence=np.float32(0.5),
        candidates=["sql"],
        ordered_routes=lambda: ("count", Route.DATABASE),
    )
    result = evaluate(golden("sql"), replying(plan)).results[0].to_dict()
    assert result.pop("latency_ms") > 0
    assert len(result.pop("question_digest")) == 24
    assert result == {
        "id": "q1",
        "expected_route": "sql",
        "actual_route": "count",
        "matched": False,
        "reason": "why",
        "source": "Rule",
        "candidates": ["count", "sql"],
        "question_contextualized": False,
        "confidence": 0.5,
    }


@pytest.mark.parametrize(
    ("reply", "error"),
    [
        (KeyError("x"), "router raised KeyError at conftest.py:"),
        (SystemExit(1), "router raised SystemExit"),
        (asyncio.CancelledError(), "router raised CancelledError"),
        (0.5, "router gave no route (it returned type float)"),
        (" ", "router gave no route"),
        ({"label": "sql"}, "router gave no route"),
    ],
)
def test_a_failure_is_a_counted_miss(golden, replying, reply, error):
    report = evaluate(golden("sql", "sql", "sql"), replying(reply, "sql", reply))
    summary, [warning] = report.summary, report.warnings
    assert (summary.total, summary.matched, summary.failed, summary.errors) == (3, 1, 2, 2)
    assert report.results[0].actual_route is None
    assert report.results[0].error.startswith(error)
    assert warning.code == "router.error"
    assert "2 questions (q1, q3)" in warning.message


def test_an_interrupt_stops_the_run(golden, replying):
    with pytest.raises(KeyboardInterrupt):
        evaluate(golden("sql"), replying(KeyboardInterrupt()))


@pytest.mark.parametrize(
    ("name", "bad", "figure"),
    [
        ("confidence", 85, "calibration"),
        ("confidence", float("nan"), "calibration"),
        ("confidence", "high", "calibration"),
        ("candidates", "sql,count", "fallback_chain"),
        ("candidates", [("sql", 0.9)], "fallback_chain"),
    ],
)
def test_an_unreadable_extra_nulls_its_figure_and_keeps_the_match(
    golden, replying, name, bad, figure
):
    good = {"route": "sql", "confidence": 0.5, "candidates": ["sql"]}
    report = evaluate(golden("sql", "sql"), replying(good, good | {name: bad}))
    assert report.summary.matched == 2
    assert getattr(report.summary, figure) is None
    assert report.summary.notes[figure] == f"unreadable {name}"
    assert [warning.code for warning in report.warnings] == [f"router.unreadable_{name}"]

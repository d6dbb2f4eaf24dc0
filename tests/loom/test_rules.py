"""The corners of the formulas. The fixtures give each metric its plain case."""

import pytest

from eval_metrics import explain
from eval_metrics.engine.registry import Registry
from eval_metrics.loom.metrics import ALL_METRICS
from eval_metrics.packs import PACKS
from fixtures import fixture_2
from fixtures.rows import UPSTREAM, ZERO, at, audit, candidate, contract, dry_run, row, run, step
from tests.helpers import record


@pytest.fixture
def value(database):
    def of(column, *rows):
        found = record(database(run("r", end=100), *rows))
        return found.note(column) or found.value(column)

    return of


@pytest.mark.parametrize(
    ("more", "fields"),
    [
        ({}, 0),
        ({"intent": {"goal": " ", "success_criteria": ["", 5]}, "recovery_hint": "\n"}, 0),
        ({"intent": "text", "execution_policy": {"routing": "", "write_mode": True}}, 0),
        ({"data_contract": {"read_artifacts": [], "write_targets": []}}, 1),
        ({"capability_requirements": {"skills": None, "resources": None}}, 0),
        ({"capability_requirements": {"resources": {}}}, 1),
        ({"capability_requirements": {"tools": []}, "execution_policy": {"write_mode": "x"}}, 2),
    ],
)
def test_the_fields_of_a_contract(value, more, fields):
    body = {"data_contract": {}} | more
    assert value("ContractCompleteness", contract(1, "t", "c", body)) == fields / 7


@pytest.mark.parametrize("body", ["", "{", "[]", '{"data_contract": []}', None])
def test_an_unreadable_contract_is_not_an_empty_one(value, body):
    assert value("ContractCompleteness", contract(1, "t", "c", body)) == UPSTREAM


def reads(second, target, workspace="ws"):
    body = {"data_contract": {"read_artifacts": [target]}}
    return contract(second, f"t{second}", "c", body, workspace)


@pytest.mark.parametrize(
    ("contracts", "workspace", "expected"),
    [
        ([], "ws", 1),
        ([reads(1, {"artifact_id": "x"})], "ws", 0),
        ([reads(5, "x"), reads(5.5, "y")], "ws", 1),
        ([reads(1, "x"), reads(1, "y")], "ws", 0),
        ([reads(1, "x", "other")], "ws", 1),
        ([reads(1, "x", "other")], "", 0),
        ([contract(1, "t", "c", "{"), reads(2, "x")], "ws", 0),
        ([contract(2, "t", "c", "{"), reads(2, "x")], "ws", UPSTREAM),
        (
            [reads(1, "x"), ("task_contracts", reads(2, "y")[1] | {"updated_at": "?"})],
            "ws",
            UPSTREAM,
        ),
    ],
)
def test_the_contracts_in_force(value, contracts, workspace, expected):
    event = audit(9, "c", "read", "x", workspace)
    assert value("ContractViolationRate", *contracts, event) == expected


@pytest.mark.parametrize(
    ("numerator", "expected"), [(1, 1), (0.0, 0), (True, UPSTREAM), ("1", UPSTREAM)]
)
def test_a_dry_runs_numerator_is_the_number_0_or_1(value, numerator, expected):
    name = "PreExecutionFaultCatchRate"
    assert value(name, dry_run(1, name, numerator)) == expected


@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        ([step(9, "k", "", ""), step(17, "k", "", ""), step(13, "t", "register", "ok")], 3),
        ([step(10, "k", "", "")], 0),
        ([step(500, "k", "", "")], 490),
        ([step(11, "k", "", "", action="unregister"), step(11, "k", "register", "fail")], ZERO),
        ([step(11, "k", "", "", stage_note="dry_run")], ZERO),
        ([row("promotion_audit", ts="?", candidate_source_task_id="k")], UPSTREAM),
    ],
)
def test_the_first_registration_from_the_decision_on(value, steps, expected):
    promoted = candidate(1, "k", "promoted", 10, source_task_ids=["t"])
    assert value("TimeFromUserDecisionToRegisteredMCP.p50_seconds", promoted, *steps) == expected


def test_a_dry_run_of_a_promotion_is_no_proof_of_recording(value):
    assert (
        value("AdHocScriptTaskShare", step(1, "", "scaffold", "ok", stage_note="dry_run"))
        == UPSTREAM
    )
    assert value("AdHocScriptTaskShare", step(9, "", "scaffold", "ok")) == 0


def test_a_family_needs_time_in_both_stages(database):
    stages = [
        ("f", "A", 9),
        ("f", "A", 3),
        ("f", "C", 2),
        ("g", "A", 5),
        ("g", "C", 0),
        ("", "A", 7),
    ]
    rows = (run(str(n), end=end, family=f, stage=s) for n, (f, s, end) in enumerate(stages))
    assert record(database(*rows)).metrics["ReuseSpeedup"] == 3


def test_the_registry_keeps_its_order_and_its_sets():
    numbers = [metric.number for metric in ALL_METRICS if metric.number <= 41]
    assert numbers == [*range(1, 28), 40, 41, *range(28, 40)]
    members = {
        "lifecycle": [*range(1, 10), 22, 23],
        "contracted": [*range(10, 17)],
        "user-promoted": [1, 3, *range(17, 28), 40, 41],
        "semantic": [4, 5, 28, 29, 30],
        "overhead": [7, 8, *range(31, 40)],
    }
    for name, expected in members.items():
        assert [
            m.number for m in Registry.load(PACKS, []).in_set(name) if m.number <= 41
        ] == expected


@pytest.mark.parametrize("name", fixture_2.EXPECTED)
def test_a_metric_declares_all_that_it_reads(root, name):
    [alone] = explain(name, observer_db=root / "fixtures/fixture_2.db").metrics
    expected = fixture_2.EXPECTED[name]
    assert list(alone.values.values()) == (
        [*expected.values()] if isinstance(expected, dict) else [expected]
    )


def test_a_promoted_candidate_counts_even_if_its_sources_are_unreadable(value):
    candidates = [candidate(1, name, name, source_task_ids="[") for name in ("promoted", "")]
    assert value("PromotionAdoptionRate", *candidates, candidate(1, "k", "declined")) == 1 / 2


def nested(*decisions):
    """Each candidate lists the tasks of those before it, and one more."""
    return [
        candidate(n, f"k{n}", decision, n + 0.5, source_task_ids=[f"t{t}" for t in range(n + 1)])
        for n, decision in enumerate(decisions)
    ]


@pytest.mark.parametrize(
    ("decisions", "registered_at", "expected"),
    [
        (["declined", "declined", "declined", ""], 9, 1 / 4),
        (["", "", "", "promoted"], 9, 1 / 4),
        (["promoted", "", "expired", "declined"], 9, 2 / 4),
        (["declined", "expired"], 9, 0),
        (["promoted", "", "", ""], 0.7, 1 / 4),
    ],
)
def test_a_registration_is_of_the_latest_open_candidate(value, decisions, registered_at, expected):
    registration = step(registered_at, "t0", "register", "ok")
    assert value("PromotionAdoptionRate", *nested(*decisions), registration) == expected


def test_one_registration_gives_one_wait(value):
    rows = [*nested("promoted", "promoted"), step(9, "t0", "register", "ok")]
    assert value("TimeFromUserDecisionToRegisteredMCP.mean_seconds", *rows) == 7.5


@pytest.mark.parametrize("word", ["", None, "NA", "comitted"])
@pytest.mark.parametrize(
    ("metric", "rows"),
    [
        (
            "DuplicateSideEffectRate",
            lambda w: [row("write_id_reserve_events", run_id="r", outcome=w)],
        ),
        ("RecoverySuccessRate", lambda w: [row("resume_task_attempts", run_id="r", outcome=w)]),
        ("ContractViolationRate", lambda w: [reads(1, "x"), audit(2, "c", w, "x")]),
        ("UserInitiatedSynthesisSuccessRate", lambda w: [step(1, "k", "register", w)]),
        ("ValidationFalseAcceptRate", lambda w: [step(1, "k", "acceptance", w)]),
        ("PromotionAdoptionRate", lambda w: [candidate(1, "k"), step(2, "k", "", "", action=w)]),
        (
            "TaskDispatchLatency",
            lambda w: [row("probe_events", span_start_at=at(1), probe_kind=w, duration_ns=5)],
        ),
        (
            "StateContinuityRate",
            lambda w: [
                row("task_run_bindings", run_id="r", task_id="t1"),
                reads(1, "x"),
                row("events", task_id="t1", agent_role="driver"),
                row("events", task_id="t1", agent_role=w),
            ],
        ),
    ],
)
def test_an_empty_or_unknown_word_of_an_enumeration_is_unreadable(database, metric, rows, word):
    assert record(database(run("r"), *rows(word))).notes[metric] == UPSTREAM


def test_an_enumeration_is_read_in_any_case(value):
    write = row("write_id_reserve_events", run_id="r", outcome="Committed ")
    assert value("DuplicateSideEffectRate", write) == 1

"""That a row is absent shows something only where recording was on."""

import pytest

from eval_metrics import explain, gate
from fixtures.rows import UPSTREAM, at, candidate, lookup, row, run
from tests.helpers import by_group, record, warnings


def fraction(metric, **inputs):
    [account] = explain(metric, **inputs).metrics
    return account.terms["numerator"], account.terms["denominator"]


@pytest.mark.parametrize(
    "metric",
    [
        "PromotionCandidateSurfacingRate",
        "RegistryLookupHitRate",
        "RepeatedGenerationRate",
        "AdHocScriptTaskShare",
    ],
)
def test_runs_without_the_observer_are_not_measured_by_what_it_did_not_write(database, metric):
    fields = {"promotion_expected": True, "stage": "C"}
    path = database(
        run("on", **fields),
        run("off", start=20, end=30, config="NoObserver", **fields),
        lookup(1, 1),
        candidate(1, "k"),
        row("promotion_audit", ts=at(2), stage="scaffold", stage_result="ok"),
    )
    found = by_group(metric, path)
    assert found["NoObserver"] == UPSTREAM
    assert found["full_loom"] == (0 if metric == "AdHocScriptTaskShare" else 1)


def test_a_row_that_nobody_owns_proves_nothing(database):
    path = database(run("r"), candidate(7_200, "in another time zone"))
    assert record(path).notes["AdHocScriptTaskShare"] == UPSTREAM
    assert not gate(observer_db=path, require="AdHocScriptTaskShare >= 0.9").passed


def test_a_run_without_a_window_is_left_out_beside_an_unowned_row(database):
    runs = run("timed"), run("untimed", start=20, end_time="")
    beside_one = database(*runs, lookup(1, 1), lookup(21, 1))
    assert fraction("RegistryLookupHitRate", observer_db=beside_one) == (1, 1)
    beside_none = database(*runs, lookup(1, 1), name="other.db")
    assert fraction("RegistryLookupHitRate", observer_db=beside_none) == (1, 2)


def test_with_no_window_at_all_the_metric_is_null(database, file):
    runs = file("runs.csv", "run_id,passed\na,true\n")
    assert record(database(lookup(1, 1)), runs=runs).notes["RegistryLookupHitRate"] == UPSTREAM


@pytest.mark.parametrize("requirement", ["DuplicateSideEffectRate <= 0", "TaskSuccessRate >= 1"])
def test_rows_of_an_unknown_run_change_no_number_but_fail_the_gate(database, requirement):
    path = database(
        run("r"),
        row("write_id_reserve_events", run_id="r", outcome="fresh"),
        row("write_id_reserve_events", run_id="R", outcome="committed"),
    )
    options = {"observer_db": path, "require": requirement}
    assert not gate(**options).passed
    assert gate(**options, allow_partial=True).passed


def test_a_database_that_is_named_after_no_run_fails_the_gate(database, file):
    database(name="dbs/a.db")
    folder = database(name="dbs/lost.db").parent
    inputs = {"observer_db": folder, "runs": file("runs.csv", "run_id,passed\na,true\n")}
    assert "(lost.db)" in warnings(**inputs)["database.crashed_run"]
    assert not gate(**inputs, require="TaskSuccessRate >= 1").passed
    assert gate(**inputs, require="TaskSuccessRate >= 1", allow_partial=True).passed


def test_a_malformed_probe_is_a_stand_in(file):
    notes = '"{""config_touch_count"": {""source"": ""%s""}}"'
    runs = file(
        "runs.csv",
        "run_id,passed,probe_config_touch_count,probe_notes_json\n"
        f"a,true,4,{notes % 'counter'}\nb,true,0,{notes % 'malformed'}\n",
    )
    assert by_group("ConfigTouchCount", runs=runs, group_by="run_id") == {"a": 4, "b": UPSTREAM}

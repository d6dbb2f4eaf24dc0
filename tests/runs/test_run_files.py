import csv
import io
import json

import pytest

from eval_metrics import InputError
from fixtures.rows import UPSTREAM, run
from tests.helpers import alter, by_group, metrics, record, warnings


def table(*rows):
    text = io.StringIO()
    writer = csv.DictWriter(text, list(rows[0]))
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


def runner_row(notes=None, **more):
    return {
        "run_id": "r",
        "passed": "true",
        "duration_ms": 1500,
        "probe_time_to_completion_ns": 1_250_000_000,
        "probe_lifecycle_closure_rate": "true",
        "probe_artifact_correctness_rate": "false",
        "probe_human_context_selection_count": 3,
        "probe_notes_json": json.dumps(notes or {}),
        "model_input_tokens": 10,
        "model_output_tokens": 0,
        **more,
    }


def test_the_runners_columns_fill_in(file):
    notes = {
        "wrong_context_failure_rate": {"source": "absent", "selected": "x", "ground_truth": "x"}
    }
    found = metrics(runs=file("r.csv", table(runner_row(notes))))
    assert found["TimeToCompletion"]["p50_seconds"] == 1.25
    assert (found["LifecycleClosureRate"], found["ArtifactCorrectnessRate"]) == (1, 0)
    assert (found["HumanContextSelectionCount"], found["RoutingAccuracy"]) == (3, 1)
    assert found["TokenUsage"] == {"input_tokens": 10, "output_tokens": 0, "count": 1}


def test_the_observers_columns_come_first(file, database):
    found = metrics(database(run("r", end=7)), runs=file("r.csv", table(runner_row())))
    assert found["TimeToCompletion"]["p50_seconds"] == 7
    assert (found["LifecycleClosureRate"], found["HumanContextSelectionCount"]) == (0, 0)
    assert found["ArtifactCorrectnessRate"] is None


def test_stand_ins_are_not_measurements(file):
    notes = {
        "lifecycle_closure_rate": {"source": "fallback_passed"},
        "time_to_completion_ns": {"source": "absent"},
    }
    path = file("r.csv", table(runner_row(notes, model_input_tokens=0)))
    found = record(runs=path)
    assert found.notes["LifecycleClosureRate"] == found.notes["TokenUsage"] == UPSTREAM
    assert found.metrics["TimeToCompletion"]["p50_seconds"] == 1.5
    assert "probe_lifecycle_closure_rate (1)" in warnings(runs=path)["runs.stand_in"]


def test_zero_tokens_count_where_the_runner_did_not_write_them(file):
    path = file("r.csv", "run_id,passed,model_input_tokens,model_output_tokens\nr,1,0,0\n")
    assert metrics(runs=path)["TokenUsage"]["count"] == 1


def test_probes_with_unreadable_notes_are_not_used(file):
    path = file("r.csv", table(runner_row(probe_notes_json="{")))
    assert record(runs=path).notes["LifecycleClosureRate"] == UPSTREAM
    assert "runs.unreadable_notes" in warnings(runs=path)


def test_json_lines_and_a_database_that_say_the_same_agree(file, database):
    own = run("r", "timeout", artifact_hashes='["a", "b"]', failure_category="wrong-context")
    export = {
        **own[1],
        "artifact_hashes": ["a", "b"],
        "failure_category": "wrong_context",
        "start_time": "2026-07-02 12:00:00+02:00",
        "workload_id": "",
        "passed": False,
        "human_intervention_count": None,
    }
    path = database(own)
    assert record(path, runs=file("r.jsonl", json.dumps(export))) == record(path)
    assert by_group("TaskSuccessRate", path, "workload_id", runs=path.parent) == {"w1": 0}


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("passed", "no"),
        ("success_oracle_result", "timeout"),
        ("workload_id", "w2"),
        ("task_contract_hash", "other"),
        ("end_time", "2026-07-02T10:00:10.000000001Z"),
        ("human_intervention_count", "1"),
    ],
)
def test_a_conflict_names_the_run_the_field_and_both_files(cli, file, database, field, value):
    path, sheet = (
        database(run("r7", task_contract_hash="h")),
        file("s.csv", f"run_id,{field}\nr7,{value}\n"),
    )
    outcome = cli("extract", "--observer-db", path, "--runs", sheet, "--format", "csv")
    assert outcome.refused("r7", field, path, f"{sheet}, line 2")


def test_two_rows_of_one_file_merge_by_the_same_rule(file):
    assert record(runs=file("a.csv", "run_id,passed\nr,\nr,TRUE\n")).row_count == 1
    with pytest.raises(InputError, match=r"line 2, but .* line 3"):
        record(runs=file("b.csv", "run_id,passed,duration_ms\nr,1,5\nr,,6\n"))


def test_a_run_in_two_databases_is_exit_2(cli, database):
    first, second = database(run("r7"), name="a.db"), database(run("r7"), name="b.db")
    outcome = cli("extract", "--observer-db", first.parent, "--format", "csv")
    assert outcome.refused("r7", first, second)


def test_a_file_named_twice_is_read_once(database, tmp_path):
    path = database(run("r"))
    (tmp_path / "alias.db").symlink_to(path)
    assert record([path, path, tmp_path]).row_count == 1


def test_ids_are_text(file):
    assert record(runs=file("r.csv", "run_id,passed\n007,1\n7,0\n")).row_count == 2


def test_a_run_without_an_outcome_errored_and_an_unknown_id_is_no_run(file, database):
    inputs = {
        "observer_db": database(run("a"), run("unfinished", "")),
        "runs": file("s.csv", "run_id,human_edit_count\na,2\ntypo,5\n"),
    }
    assert (record(**inputs).row_count, metrics(**inputs)["HumanEditCount"]) == (2, 2)
    assert (record(**inputs).errors, metrics(**inputs)["TaskSuccessRate"]) == (1, 0.5)
    assert "('typo')" in warnings(**inputs)["runs.no_outcome"]


def test_an_outcome_without_an_id_is_refused(file):
    with pytest.raises(InputError, match="line 3: has an outcome but no run_id"):
        record(runs=file("r.csv", "run_id,passed\na,1\n,0\n"))


@pytest.mark.parametrize("bad", [{"end_time": "soon"}, {"start": 50, "end": 49}])
def test_one_bad_time_costs_one_run(database, bad):
    path = database(run("a", end=4), run("b", **bad))
    assert metrics(path)["TimeToCompletion"] == {
        "p50_seconds": 4,
        "p95_seconds": 4,
        "mean_seconds": 4,
        "count": 1,
    }
    assert any("end_time" in text and "b" in text for text in warnings(path).values())


@pytest.mark.parametrize(
    ("hashes", "expected"),
    [
        ('["a"]', 1),
        ('[ "a\\\\", "b\\"c" ]', 1),
        ("[0]", 1),
        ("[ ]", 0),
        ("null", 0),
        ("", 0),
        ("{}", 0),
    ]
    + [(bad, None) for bad in ['["a"', '[a"b"]', '["a" "b"]', "[" * 200 + "]" * 200]],
)
def test_what_counts_as_having_artifacts(database, hashes, expected):
    traced = {
        "capability_snapshot_hash": "s",
        "task_contract_hash": "c",
        "observer_trace_path": "t",
    }
    path = database(run("r", artifact_hashes=hashes, **traced))
    assert metrics(path)["LifecycleClosureRate"] == expected


def test_a_users_column_never_stands_in_for_a_derived_fact(file):
    path = file("r.csv", "run_id,passed,duration_ns,ground_truth,duration_ms\na,1,5,cat,2000\n")
    assert by_group("TimeToCompletion.p50_seconds", runs=path, group_by="ground_truth") == {
        "cat": 2
    }


@pytest.mark.parametrize(
    "script", ["DROP TABLE runs", "ALTER TABLE runs DROP success_oracle_result"]
)
def test_no_outcomes_anywhere_is_exit_2(cli, database, script):
    path = alter(database(run("a")), script)
    assert cli("extract", "--observer-db", path, "--format", "csv").refused(path, "--runs")


@pytest.mark.parametrize("option", ["--observer-db", "--runs"])
def test_an_empty_folder_is_exit_2(cli, tmp_path, option):
    assert cli("extract", option, tmp_path, "--format", "csv").refused(tmp_path, "holds no")


def test_a_category_as_people_type_it_counts_and_an_unknown_one_is_named(file):
    path = file(
        "r.csv", "run_id,passed,failure_category\na,0,Wrong Context\nb,0,missing_fil\nc,1,\n"
    )
    assert metrics(runs=path)["WrongContextFailureRate"] == 1 / 3
    assert "Did you mean 'missing_file'" in warnings(runs=path)["runs.unknown_category"]


def test_an_empty_path_is_not_the_current_folder(cli):
    assert cli("extract", "--runs", "a.csv", "--runs", "", "--format", "csv").refused(
        "--runs is empty"
    )
    with pytest.raises(InputError, match="is empty"):
        record(runs="")


def test_a_long_file_is_merged_across_its_batches(file):
    rows = "".join(f"r{n % 600},{n < 150 if n < 600 else ''},{n % 600}\n" for n in range(900))
    path = file("r.csv", f"run_id,passed,duration_ms\n{rows}")
    assert (record(runs=path).row_count, metrics(runs=path)["TaskSuccessRate"]) == (600, 0.25)
    with pytest.raises(InputError, match=r"line 501, but .*line 902"):
        record(runs=file("s.csv", f"run_id,passed,duration_ms\n{rows}r499,,7\n"))

"""Loom's results folder, as its harness leaves it."""

import json
import shutil

import pytest

from eval_metrics import InputError, extract, gate
from fixtures.rows import UPSTREAM, decision, lookup, run
from tests.helpers import by_group, record, warnings

HEADER = "run_id,passed,duration_ms\n"


@pytest.fixture
def results(tmp_path):
    """A results folder with one passing run, `a`, of the workload w1 under full_loom."""
    for name in ("runs", "dbs"):
        (tmp_path / name).mkdir()
    (tmp_path / "runs/matrix__w1__full_loom__a.csv").write_text(f"{HEADER}a,true,1000\n")
    (tmp_path / "runs/matrix__w1__full_loom__a.done").touch()
    (tmp_path / "dbs/a.db").touch()
    (tmp_path / "failures.jsonl").touch()
    return tmp_path


def failure(run_id, workload="w1", configuration="full_loom"):
    keys = {"run_id": run_id, "configuration": configuration, "workload_id": workload}
    return json.dumps(keys | {"exit_code": 1, "tail_stderr": ["a private word"]}) + "\n"


def counts(group_by, **inputs):
    """Each group's runs, errors and success rate."""
    return {
        "/".join(each.group.values()): (each.row_count, each.errors, each.value("TaskSuccessRate"))
        for each in extract(**inputs, group_by=group_by).records
    }


def is_whole(**inputs):
    return gate(**inputs, require="TaskSuccessRate >= 0").passed


@pytest.mark.parametrize("in_parts", [False, True])
def test_the_names_of_the_files_give_the_fields(results, file, in_parts):
    file("runs/e4__logs__c__reuse-1__NoDryRun__b.csv", f"{HEADER}b,false,5\n")
    inputs = (
        {"runs": results / "runs", "observer_db": results / "dbs"}
        if in_parts
        else {"runs": results}
    )
    fields = "experiment_id,workload_id,baseline_or_ablation,family,stage,task,task_id"
    assert counts(fields, **inputs) == {
        "E1/w1/full_loom////": (1, 0, 1),
        "E4/logs/NoDryRun/logs/C/reuse-1/logs-reuse-1": (1, 0, 0),
    }
    assert extract(**inputs).metric_set == "full"
    assert is_whole(**inputs)


def test_a_name_fills_in_only_what_no_source_records(results, file):
    file("runs/matrix__w1__renamed__b.csv", "run_id,passed,baseline_or_ablation\nb,true,own\n")
    file("runs/matrix__w1__named__c.csv", "run_id,passed,baseline_or_ablation\nc,true,\n")
    file("annotations.csv", "run_id,baseline_or_ablation\na,annotated\n")
    assert list(counts("baseline_or_ablation", runs=results)) == ["annotated", "named", "own"]


def test_a_run_that_runs_csv_repeats_counts_once(results, file):
    file("runs.csv", "run_id,passed\na,true\nonly-here,false\n")
    assert counts(None, runs=[results, results / "runs"]) == {"": (2, 0, 1 / 2)}


def test_the_results_of_other_tools_are_no_evidence_and_no_traces(results, file):
    for name in ("metrics.csv", "paper/table.csv"):
        file(name, "run_id,passed\nz,false\n")
    assert counts(None, runs=results) == {"": (1, 0, 1)}
    assert is_whole(runs=results)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("runs/day2/matrix__w1__full_loom__z.csv", HEADER),
        ("day2/more.csv", "run_id,passed\nz,false\n"),
        ("without_ids.csv", "passed\nfalse\n"),
        ("runs/z.csv", HEADER),
        ("dbs/z.db", ""),
        ("annotations.csv", "run_id,family\nz,logs\n"),
    ],
)
def test_a_trace_changes_no_number_but_fails_the_gate(results, file, name, content):
    file(name, content)
    assert counts(None, runs=results) == {"": (1, 0, 1)}
    assert not is_whole(runs=results)
    assert is_whole(runs=results, allow_partial=True)


def test_a_lost_runs_database_covers_no_other_run(results, database):
    (results / "dbs/a.db").unlink()
    database(decision(1, 5), name="dbs/lost.db")
    assert "(lost.db)" in warnings(runs=results)["database.crashed_run"]


@pytest.mark.parametrize("content", [HEADER, ""])
def test_a_run_file_without_a_row_is_a_run_that_errored(results, file, content):
    file("runs/matrix__w1__NoDryRun__b.csv", content)
    for runs in (results, results / "runs"):
        found = counts("baseline_or_ablation", runs=runs)
        assert found == {"NoDryRun": (1, 1, 0), "full_loom": (1, 0, 1)}
        assert is_whole(runs=runs)


def test_a_failure_that_was_repeated_on_resume_still_counts_in_its_experiment(results, file):
    file("runs/e4__logs__A__first-task__full_loom__b.csv", f"{HEADER}b,true,5\n")
    file(
        "failures.jsonl",
        failure("first-try") + failure("second", "logs") + failure("second", "logs"),
    )
    file("dbs/first-try.db", "")
    found = counts("experiment_id,workload_id,family", runs=results)
    assert found == {"E1/w1/": (2, 1, 1 / 2), "E4/logs/logs": (2, 1, 1 / 2)}
    assert is_whole(runs=results)
    assert "private" not in extract(runs=results).to_json()


def test_a_failure_with_an_outcome_is_one_run_and_no_error(results, file):
    file("runs/matrix__w1__full_loom__b.csv", f"{HEADER}b,false,5\n")
    file("failures.jsonl", failure("b"))
    assert counts(None, runs=results) == {"": (2, 0, 1 / 2)}


def test_a_folder_in_which_every_run_crashed(results, file):
    shutil.rmtree(results / "runs")
    file("failures.jsonl", failure("a") + failure(""))
    assert counts("baseline_or_ablation", runs=results) == {"full_loom": (2, 2, 0)}


def test_naming_only_the_run_files_hides_no_failure_from_the_gate(results, file):
    file("failures.jsonl", failure("first-try"))
    assert "(first-try)" in warnings(runs=results / "runs")["runs.unread_failures"]
    assert not is_whole(runs=results / "runs")
    assert counts(None, runs=[results / "runs", results / "failures.jsonl"]) == {"": (2, 1, 1 / 2)}


def test_a_baseline_is_one_run_under_both_of_its_ids(results, file, database):
    file("runs/matrix__w1__manual_ssh__given.csv", f"{HEADER}own,false,5\n")
    file("failures.jsonl", failure("given", configuration="manual_ssh"))
    file("runs.csv", "run_id,passed\ngiven,false\n")
    database(decision(1, 7), lookup(1, 1, run_id="given"), name="dbs/given.db")
    assert counts("run_id", runs=results) == {"a": (1, 0, 1), "own": (1, 0, 0)}
    for metric, value in {"RoutingLatencyP50P95.p50_ns": 7, "RegistryLookupHitRate": 1}.items():
        assert by_group(metric, runs=results) == {"full_loom": UPSTREAM, "manual_ssh": value}
    assert is_whole(runs=results)


def test_two_runs_with_one_id_are_refused_but_a_copy_counts_once(results, file):
    file("runs/matrix__w1__full_loom__a copy.csv", f"{HEADER}a,true,1000\n")
    assert record(runs=results).row_count == 1
    file("runs/matrix__w1__full_loom__b.csv", f"{HEADER}a,true,1000\n")
    with pytest.raises(InputError, match="named as two runs"):
        record(runs=results)


def test_a_run_file_that_is_no_table_of_runs_is_refused(results, file):
    file("runs/matrix__w1__full_loom__b.csv", "panic: out of memory\n")
    with pytest.raises(InputError, match="has no header with run_id"):
        record(runs=results)


def test_the_cloud_sandbox_is_always_a_dry_run(results, file):
    file("runs/matrix__w1__cloud_sandbox_e2b__b.csv", "run_id,passed,dry_run\nb,true,false\n")
    assert record(runs=results).row_count == 1
    assert "cloud_sandbox_e2b" in warnings(runs=results)["runs.dry_run"]
    assert record(runs=results, include_dry_runs=True).row_count == 2


def test_empty_databases_or_none_mean_no_telemetry(results):
    inputs = {"observer_db": results / "dbs", "runs": results / "runs"}
    assert record(**inputs).notes["RoutingLatencyP50P95"] == UPSTREAM
    with pytest.raises(InputError, match="is empty"):
        record(results / "dbs/a.db", runs=results / "runs")
    (results / "dbs/a.db").unlink()
    assert record(**inputs).notes["RoutingLatencyP50P95"] == UPSTREAM


def test_a_database_or_a_folder_of_them_may_be_given_as_runs(database):
    path = database(run("r1"), run("r2", "fail"), name="dbs/observer.db")
    assert counts(None, runs=path) == counts(None, runs=path.parent) == {"": (2, 0, 1 / 2)}


def test_the_same_ids_under_two_names_are_two_runs_with_their_own_telemetry(
    results, database, tmp_path_factory
):
    database(decision(1, 5), name="dbs/a.db")
    old = shutil.copytree(results, tmp_path_factory.mktemp("old") / "results")
    database(decision(1, 9), name="dbs/a.db")
    runs = [f"old={old}", f"new={results}"]
    found = by_group("RoutingLatencyP50P95.p50_ns", runs=runs, group_by="system")
    assert found == {"old": 5, "new": 9}


def test_a_name_covers_the_runs_tables_too(results, database, tmp_path_factory):
    database(run("a", end=3), decision(1, 5), name="dbs/a.db")
    old = shutil.copytree(results, tmp_path_factory.mktemp("old") / "results")
    database(run("a", end=7), decision(1, 9), name="dbs/a.db")
    for inside in ("", "dbs/a.db"):
        runs = [f"old={old / inside}", f"new={results / inside}"]
        assert counts("system", runs=runs) == {"old": (1, 0, 1), "new": (1, 0, 1)}
        found = by_group("RoutingLatencyP50P95.p50_ns", runs=runs, group_by="system")
        assert found == {"old": 5, "new": 9}
    with pytest.raises(InputError, match="would count twice"):
        record(results / "dbs", runs=f"new={results / 'runs'}")


def test_a_marker_whose_run_file_is_gone_is_a_trace(results):
    (results / "runs/matrix__w1__full_loom.done").touch()
    assert is_whole(runs=results)
    (results / "runs/matrix__w2__full_loom__z.done").touch()
    assert not is_whole(runs=results)
    assert "full_loom__z.done" in warnings(runs=results)["runs.lost_file"]
    (results / "failures.jsonl").write_text(failure("z", "w2"))
    assert is_whole(runs=results)

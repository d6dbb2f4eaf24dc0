"""Whatever a crash leaves behind is a run that errored, or at least fails a gate."""

import gzip
import json

import pytest

from eval_metrics import gate
from fixtures import harnesses
from fixtures.harnesses import junit_case, write_json, write_junit
from tests.runs.reading import doubts, sizes, tally

PASSED = {"task_id": 1, "passed": True}


@pytest.mark.parametrize("content", ["", '<?xml version="1.0"?>\n', "<testsu", "\0\0"])
def test_xml_without_an_element_is_partial(file, tmp_path, content):
    write_junit(tmp_path / "a.xml", [junit_case("a")])
    file("pom.xml", '<?xml version="1.0"?><project/>')
    assert not doubts(tmp_path)
    file("b.xml", content)
    assert "b.xml" in doubts(tmp_path)["runs.log_unusable"]


def test_a_suite_that_failed_outside_its_tests_is_partial(file):
    suites = '<testsuite><testcase name="x"/></testsuite><testsuite><error/></testsuite>'
    path = file("t.xml", f"<testsuites>{suites}</testsuites>")
    assert "outside its tests" in doubts(path)["runs.log_unfinished"]


@pytest.mark.parametrize("crash", [{"task_id": 2, "error": "x"}, {"taskId": 2}, {"error": "x"}, {}])
def test_a_json_file_of_one_crashed_run_is_partial(tmp_path, crash):
    write_json(tmp_path / "a.json", PASSED)
    write_json(tmp_path / "settings.json", {"model": "m", "timeout": 30, "error": None})
    assert not doubts(tmp_path)
    write_json(tmp_path / "b.json", crash)
    assert "b.json" in doubts(tmp_path)["runs.unknown_table"]


@pytest.mark.parametrize("content", [{"task_id": 2, "error": "x"}, {"results": [PASSED]}])
def test_json_with_runs_in_a_subfolder_is_partial(tmp_path, content):
    write_json(tmp_path / "a.json", PASSED)
    write_json(tmp_path / "day2" / "b.json", content)
    assert "b.json" in doubts(tmp_path)["runs.unread_table"]


@pytest.mark.parametrize(
    ("errors", "is_lost"),
    [
        ([{"task_id": 3, "error": "x"}], True),
        ([{"task_id": 1, "error": "x"}], True),
        ([{"task_id": 2, "trial": 2}], True),
        (["3"], True),
        ({"3": "x"}, True),
        ([{"task_id": 2, "error": "x"}], False),
        ([2], False),
        ({"Timeout": 0}, False),
        ([], False),
    ],
)
def test_errors_beside_the_runs_are_partial_unless_they_have_rows(tmp_path, errors, is_lost):
    results = [PASSED, {"task_id": 2, "trial": 1, "passed": None}]
    path = write_json(tmp_path / "r.json", {"results": results, "errors": errors})
    assert list(doubts(path)) == ["runs.errors_apart"] * is_lost


def test_swe_bench_is_known_whichever_instances_crashed(tmp_path):
    whole = harnesses.swe_bench_details([True, False])
    first = {"a__b-9": {"cost": 1}, "a__b-8": None} | whole
    for name, details in {"first": first, "every": {"a__b-1": {}}, "whole": whole}.items():
        write_json(tmp_path / "each" / name / "per_instance_details.json", details)
    expected = {"every": (1, 1, 0), "first": (4, 2, 0.25), "whole": (2, 0, 0.5)}
    assert tally(tmp_path / "each") == expected
    board = write_json(tmp_path / "board.json", {"empty": {}, "first": first})
    assert tally(board) == {"first": (4, 2, 0.25)}
    assert "'empty'" in doubts(board)["runs.log_unfinished"]


def test_other_logs_are_known_although_their_first_trial_crashed(tmp_path):
    tau = [{"task_id": 0}, {"task_id": 1, "reward": 1, "info": {}}]
    write_json(tmp_path / "a" / "tau.json", tau)
    terminal = [{"task_id": "a"}, {"task_id": "b", "is_resolved": True}]
    write_json(tmp_path / "terminal" / "results.json", {"results": terminal})
    assert tally(tmp_path) == {"tau": (2, 1, 0.5), "terminal": (2, 1, 0.5)}


def test_a_harbor_trial_without_a_result_is_partial_without_the_jobs_file_too(tmp_path):
    job = harnesses.write_harbor(tmp_path / "job", [harnesses.harbor_trial("a", 1.0)])
    (job / "result.json").unlink()
    write_json(job / "a__job0" / "config.json", {"task": {}, "trial_name": "a__job0"})
    assert not doubts(tmp_path)
    assert not doubts([*job.glob("*/*.json")])
    for folder in (job, tmp_path / "dead"):
        write_json(folder / "b__1" / "config.json", {"task": {}, "trial_name": "b__1"})
    assert "b__1" in doubts([*job.glob("*/result.json")])["runs.log_unfinished"]
    (job / "b__1" / "config.json").unlink()
    assert "dead has no result for 1 trial" in doubts(tmp_path)["runs.log_unfinished"]


def test_a_log_in_gzip_is_named_for_what_it_is(cli, file, tmp_path):
    log = harnesses.write_inspect(tmp_path / "a.json", [harnesses.inspect_sample(1, "C")])
    packed = file("old/b.json.gz", gzip.compress(log.read_bytes()))
    assert cli("rank", packed).refused("harness's log", "Unpack it")
    assert "Unpack it" in doubts(tmp_path)["runs.log_unusable"]
    table = file("t/c.json.gz", gzip.compress(json.dumps([PASSED]).encode()))
    assert sizes(table) == {"c": 1}


def test_a_parquet_file_that_was_cut_short_is_named_so(cli, file):
    assert cli("rank", file("r.parquet", b"PAR1")).refused("Parquet file that cannot be read")


@pytest.mark.parametrize("failures", [["t1"], ["t1: expected 4, got 5"], [{"task": "t1"}]])
def test_failures_that_have_their_rows_and_settings_are_no_lost_runs(tmp_path, failures):
    results = [{"id": n, "task": f"t{n}", "passed": not n} for n in range(2)]
    write_json(tmp_path / "results.json", {"results": results, "failures": failures})
    write_json(tmp_path / "config.json", {"id": "first"})
    write_json(tmp_path / "lock.json", {})
    assert gate(tmp_path, require="TaskSuccessRate >= 0.5")


def test_a_crash_whose_name_only_ends_like_that_of_settings_is_not_lost(tmp_path):
    write_json(tmp_path / "a.json", {"task_id": 1, "passed": True})
    write_json(tmp_path / "unlock.json", {"task_id": 2, "error": "boom"})
    assert not gate(tmp_path, require="TaskSuccessRate >= 0.9")

"""A crash never raises a score, and no trace of a lost run passes a gate."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from eval_metrics import InputError, explain, extract, gate
from fixtures.rows import run
from tests.helpers import by_group, metrics, record, warnings


def table(outcomes, header="run_id,passed"):
    return f"{header}\n" + "".join(f"r{at},{each}\n" for at, each in enumerate(outcomes))


@pytest.mark.parametrize("column", ["passed", "success_oracle_result"])
@pytest.mark.parametrize("crash", ["", "NA", "null", "NaN", "None", "error", "ERROR"])
def test_a_run_without_an_outcome_did_not_pass(file, column, crash):
    path = file("r.csv", table(["pass", "pass", *[crash] * 8], f"run_id,{column}"))
    found = record(runs=path)
    assert (found.value("TaskSuccessRate"), found.row_count, found.errors) == (0.2, 10, 8)
    assert not gate(path, require="TaskSuccessRate >= 0.5")
    assert gate(path, require="TaskSuccessRate >= 0.2")


def test_leaving_errors_out_is_partial_evidence(file, cli):
    path = file("r.csv", table(["true", "true", ""]))
    found = cli("extract", path, "--errors", "exclude", "--format", "json").json
    assert (found["metrics"]["TaskSuccessRate"], found["row_count"], found["errors"]) == (1, 2, 1)
    options = {"require": "TaskSuccessRate >= 1", "errors": "exclude"}
    assert "leaves out 1 run" in gate(path, **options).violations[0].reason
    assert gate(path, **options, allow_partial=True)


@pytest.mark.parametrize(("errors", "rate"), [("count", 0), ("exclude", "denominator zero")])
def test_a_group_in_which_every_run_errored_still_appears(file, cli, errors, rate):
    path = file("r.csv", table(["a,true", "b,", "b,"], "run_id,arm,passed"))
    options = {"runs": path, "group_by": "arm", "errors": errors}
    assert by_group("TaskSuccessRate", **options) == {"a": 1, "b": rate}
    assert not gate(**options, require="TaskSuccessRate >= 0.9", allow_partial=True)
    shown = cli("extract", path, "--group-by", "arm", "--errors", errors, "--format", "table").out
    lines = [line.split() for line in shown.splitlines()]
    assert next(line for line in lines if line[:1] == ["arm"])[2] == "Errors"
    assert next(line for line in lines if line[:1] == ["b"])[2] == "2"


def test_another_source_may_give_the_outcome(file, database):
    found = record(database(run("r0", "")), runs=file("r.csv", table(["true"])))
    assert (found.value("TaskSuccessRate"), found.errors) == (1, 0)


def test_the_ordinary_spellings_of_an_outcome(file):
    words = ["Passed", "SUCCESS", "pass", "1", "failed", "Failure", "timeout", "no"]
    found = record(runs=file("r.csv", table(words)))
    assert (found.value("TaskSuccessRate"), found.errors) == (0.5, 0)


@pytest.mark.parametrize("word", ["skipped", "0.5", "2"])
def test_an_unknown_word_is_no_guess(file, word):
    with pytest.raises(InputError, match=f"line 3: passed is '{word}', which is no outcome"):
        record(runs=file("r.csv", table(["true", word])))


def test_two_outcomes_for_one_id_in_one_file_are_refused(file):
    with pytest.raises(InputError, match=r"'t1' has an outcome twice.*line 3.*line 4"):
        record(runs=file("r.csv", "run_id,passed\nt0,true\nt1,false\nt1,false\n"))


def test_an_annotation_of_an_unknown_id_changes_no_number_but_fails_the_gate(file):
    paths = [file("r.csv", table(["true", "false"])), file("s.csv", "run_id,score\nr0,1\nlost,1\n")]
    assert (record(runs=paths).row_count, metrics(runs=paths)["TaskSuccessRate"]) == (2, 0.5)
    assert "'lost'" in gate(*paths, require="TaskSuccessRate >= 0").violations[0].reason
    assert gate(*paths, require="TaskSuccessRate >= 0", allow_partial=True)


def test_dry_runs_are_left_out_and_their_groups_named(file):
    path = file("r.csv", table(["a,0,0", "a,1,1", "b,1,1", "b,1,1"], "run_id,arm,passed,dry_run"))
    assert by_group("TaskSuccessRate", runs=path, group_by="arm") == {"a": 0}
    assert "1 of 'a', 2 of 'b'" in warnings(runs=path, group_by="arm")["runs.dry_run"]
    assert metrics(runs=path, include_dry_runs=True)["TaskSuccessRate"] == 0.75


@pytest.mark.parametrize(
    ("scores", "options", "rate"),
    [
        (["1", "0", "1", ""], {}, 0.5),
        (["1", "0.5", "1", ""], {}, None),
        (["1", "0.5", "0.4", ""], {"pass_score": 0.5}, 0.5),
    ],
)
def test_a_verdict_follows_from_scores_only_where_it_is_no_guess(file, scores, options, rate):
    found = record(runs=file("r.csv", table(scores, "run_id,score")), **options)
    assert (found.value("TaskSuccessRate"), found.row_count, found.errors) == (rate, 4, 1)


def test_a_gate_holds_each_system_on_its_own(file):
    rows = ["good,true"] * 9 + ["bad,false"]
    path = file("r.csv", table(rows, "run_id,system,passed"))
    [violation] = gate(path, require="TaskSuccessRate >= 0.8").violations
    assert (violation.group, violation.actual) == ({"system": "bad"}, 0)
    assert gate(path, require="TaskSuccessRate >= 0.8", group_by="none")
    assert "'bad', 'good'" in warnings(runs=path)["runs.pooled_systems"]


def test_the_runs_behind_a_number_are_listed_with_their_lines(file):
    rows = ["t1,true,false,1500", "t2,,false,", "t3,true,true,10"]
    path = file("r.csv", table(rows, "run_id,task_id,passed,dry_run,duration_ms"))
    found = explain("TimeToCompletion", path, list_runs=True).to_dict()
    [counted] = found["runs"]
    assert (counted["run_id"], counted["task"], counted["value"]) == ("r0", "t1", 1.5)
    assert (counted["source"], counted["line"]) == (str(path), 2)
    assert [(each["line"], each["reason"]) for each in found["left_out"]] == [
        (3, "it has no start_time and end_time"),
        (4, "it is a dry run"),
    ]


@given(
    st.lists(st.booleans(), min_size=1, max_size=8),
    st.sets(st.integers(0, 7), min_size=1),
    st.sampled_from(["", "NA", "error"]),
    st.sampled_from([0.1, 0.5, 0.9, 1]),
    st.sampled_from(["count", "exclude"]),
)
def test_blanking_outcomes_never_raises_the_rate_or_passes_a_failing_gate(
    file, outcomes, lost, blank, threshold, errors
):
    before = file("before.csv", table(outcomes))
    after = file("after.csv", table(blank if at in lost else o for at, o in enumerate(outcomes)))
    [rate_before], [rate_after] = (
        [each.value("TaskSuccessRate") for each in extract(path).records]
        for path in (before, after)
    )
    assert rate_after <= rate_before
    options = {"require": f"TaskSuccessRate >= {threshold}", "errors": errors}
    assert gate(before, **options) or not gate(after, **options)


def test_a_filter_cannot_shed_the_crashes_that_lack_its_field(file):
    rows = ["E1,abc,true", "E1,,", "E3,,", "E3,abc,true"]
    path = file("r.csv", table(rows, "run_id,experiment_id,commit,passed"))

    def verdict(runs_filter):
        return gate(path, require="TaskSuccessRate >= 0.5", runs_filter=runs_filter)

    assert "2 runs that did not pass (r1, r2)" in verdict("commit = 'abc'").violations[0].reason
    assert "(r1)" in verdict("commit = 'abc' AND experiment_id = 'E1'").violations[0].reason
    assert verdict("experiment_id = 'E1'")

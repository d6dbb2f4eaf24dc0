from xml.etree import ElementTree

import pytest
from scipy.stats import binomtest

from eval_metrics import InputError, gate


@pytest.fixture
def side(file):
    def write(name, tasks, header="task_id,passed", lead=""):
        """A text for each task, with a 1, a 0 or an e for each of its trials."""
        rows = (
            f"{lead}t{task},{'error' if outcome == 'e' else outcome}\n"
            for task, trials in enumerate(tasks)
            for outcome in trials
        )
        return file(f"{name}.csv", f"{header}\n" + "".join(rows))

    return write


def test_a_drop_that_is_shown_fails(side, cli):
    new, old = side("new", "0" * 9 + "1" * 21), side("old", "1" * 29 + "0")
    outcome = cli("gate", new, "--against", old, "--format", "json")
    [change] = outcome.json["changes"]
    assert (outcome.code, change["difference"]) == (1, pytest.approx(-8 / 30))
    assert change["p_value"] == pytest.approx(binomtest(1, 10).pvalue)
    assert change["low"] < change["difference"] < change["high"] < 0
    assert (len(outcome.json["broke"]), outcome.json["fixed"]) == (9, ["t29"])
    assert gate(old, against=new)


def test_a_drop_that_is_not_shown_passes_and_says_what_could_be_missed(side):
    new, old = side("new", "00" + "1" * 28), side("old", "1" * 30)
    verdict = gate(new, against=old)
    assert verdict
    assert "could have been missed" in verdict.to_text()
    assert not gate(new, against=old, margin=0.1)
    assert gate(new, against=old, margin=0.3)
    assert not gate(new, against=old, max_broke=1)
    assert gate(new, against=old, max_broke=2)


def test_tasks_are_told_apart_by_what_became_of_them(side):
    new = side("new", ["00", "11", "10", "11", "ee"])
    verdict = gate(new, against=side("old", ["11", "00", "11", "11", "11", "00"]))
    found = verdict.broke, verdict.fixed, verdict.flaky, verdict.missing, verdict.errored
    assert found == (["t0", "t4"], ["t1"], ["t2"], ["t5"], ["t4"])


def test_dropping_the_hard_tasks_is_no_way_to_pass(side):
    new, old = side("new", "1111"), side("old", "111100")
    assert "lacks 2 tasks (t4, t5)" in gate(new, against=old).violations[0].reason
    assert gate(new, against=old, allow_partial=True)
    assert not gate(side("none", ""), against=old, allow_partial=True)


def test_an_outage_is_no_regression_but_does_not_pass(file, side):
    rows = "".join(f"t{n},{'' if n < 8 else 1},{n < 8}\n" for n in range(20))
    new, old = file("new.csv", f"task_id,passed,outage\n{rows}"), side("old", "1" * 20)
    verdict = gate(new, against=old)
    assert (verdict.broke, len(verdict.errored), verdict.changes[0].difference) == ([], 8, 0)
    assert "8 calls failed" in verdict.violations[0].reason


def test_a_rise_in_cost_is_the_drop(file):
    def costs(name, scale):
        rows = "".join(f"t{n},true,{scale * (n + 1)}\n" for n in range(20))
        return file(name, f"task_id,passed,cost_usd\n{rows}")

    dear, cheap = costs("dear.csv", 2), costs("cheap.csv", 1)
    assert gate(dear, against=cheap, metric="MeanCost").changes[0].difference == 10.5
    assert not gate(dear, against=cheap, metric="MeanCost")
    assert gate(cheap, against=dear, metric="MeanCost")


def test_several_systems_are_matched_by_name(file):
    def both(name, **passes):
        rows = (f"{s},t{n},{n < count}\n" for s, count in passes.items() for n in range(20))
        return file(name, "system,task_id,passed\n" + "".join(rows))

    old = both("old.csv", a=20, b=2, c=5)
    verdict = gate(both("new.csv", a=2, b=20), against=old)
    assert [(v.group["system"], v.actual) for v in verdict.violations] == [("a", -0.9), ("c", None)]
    assert not gate(both("one.csv", b=3), against=old)
    assert gate(both("one.csv", b=3), against=old, runs_filter="system = 'b'")
    more = gate(both("more.csv", a=20, b=2, c=5, d=0), against=old)
    assert [notice.code for notice in more.warnings] == ["gate.no_counterpart"]
    with pytest.raises(InputError, match="Name them alike"):
        gate(both("other.csv", x=3), against=old)


def test_runs_of_one_id_are_one_task_where_no_field_names_tasks(file):
    new, old = (
        file(f"{n}.csv", f"run_id,passed\na,{n == 'old'}\nb,true\n") for n in ("new", "old")
    )
    assert gate(new, against=old).broke == ["a"]


def test_it_combines_with_requirements_and_writes_junit(side, cli):
    new, old = side("new", "1" * 8 + "00"), side("old", "1" * 8 + "00")
    options = "--require", "TaskSuccessRate.ci_low >= 0.6", "--format", "junit"
    outcome = cli("gate", new, "--against", old, *options)
    cases = list(ElementTree.fromstring(outcome.out).iter("testcase"))
    assert (outcome.code, [case.find("failure") is None for case in cases]) == (1, [True, False])
    assert "the bound is 0.490" in cases[1].find("failure").get("message")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"margin": 2}, "as a fraction"),
        ({"margin": -1}, "size of a drop"),
        ({"against": None, "margin": 0.1}, "Add --against"),
    ],
)
def test_a_mistake_in_the_options_is_named(side, options, cause):
    path = side("runs", "10")
    with pytest.raises(InputError, match=cause):
        gate(path, **{"against": path} | options)


def test_tasks_are_paired_within_each_experiment(file):
    def results(name, passes_in_e1):
        rows = f"E1,t,{passes_in_e1}\nE3,t,false\n"
        return file(name, f"experiment_id,task_id,passed\n{rows}")

    verdict = gate(results("new.csv", False), against=results("old.csv", True))
    assert (verdict.missing, verdict.broke, verdict.changes[0].difference) == ([], ["t"], -0.5)


@pytest.mark.parametrize("crash", [",A,x,", "t0,B,x,", "t0,A,,"], ids=["task", "stage", "group"])
def test_a_crash_that_fits_no_comparison_does_not_pass(file, crash):
    passes = "task_id,stage,category,passed\n" + "".join(f"t{n},A,x,true\n" for n in range(5))
    new, old = file("new.csv", f"{passes}{crash}\n"), file("old.csv", passes)
    [violation] = gate(new, against=old, group_by="category").violations
    assert "1 run that failed or errored" in violation.reason
    assert gate(new, against=old, group_by="category", allow_partial=True)


def test_a_side_without_datasets_is_not_held_against_two_at_once(file, side):
    old = file("old.csv", "dataset,task_id,passed\nx,t0,true\ny,t0,false\n")
    assert gate(side("new", "1"), against=old).missing == ["x/t0", "y/t0"]
    assert gate(side("new", "1"), against=side("one", "1", "dataset,task_id,passed", "x,"))


def test_two_results_may_each_have_an_experiment_id_of_their_own(side):
    new, old = (side(name, "110", "experiment_id,task_id,passed", f"{name},") for name in "ab")
    assert gate(new, against=old)


def test_a_mapped_column_need_only_be_on_one_side(side):
    mapped, plain = side("mapped", "100", "task_id,is_ok"), side("plain", "110")
    assert gate(mapped, against=plain, column="passed=is_ok").broke == ["t1"]
    assert gate(plain, against=mapped, column="passed=is_ok").fixed == ["t1"]
    with pytest.raises(InputError, match="no table has a column or key 'is_okay'"):
        gate(plain, against=plain, column="passed=is_okay")


def test_systems_are_matched_under_the_names_of_their_inputs(file):
    rows = "system,task_id,passed\na,t,true\nb,t,false\n"
    verdict = gate(f"new={file('n.csv', rows)}", against=f"old={file('o.csv', rows)}")
    assert [change.difference for change in verdict.changes] == [0, 0]


@pytest.mark.parametrize("column", ["id", "question", "Instance ID"])
def test_a_column_that_plainly_names_the_tasks_pairs_them(side, column):
    header = f"{column},passed"
    old = side("old", "1" * 20 + "0" * 10, header)
    worse = gate(side("worse", "0" * 8 + "1" * 12 + "0" * 10, header), against=old)
    assert worse.changes[0].p_value == pytest.approx(2 / 2**8)
    assert f"Paired by  {column.lower()}" in worse.to_text()
    without_the_hard_ones = gate(side("fewer", "1" * 20, header), against=old)
    assert (without_the_hard_ones.passed, len(without_the_hard_ones.missing)) == (False, 10)


def test_a_column_of_few_categories_is_not_taken_for_the_task(side):
    header = "scenario,passed"
    new, old = side("new", ["0" * 20, "1" * 20], header), side("old", ["1" * 20] * 2, header)
    verdict = gate(new, against=old)
    assert not verdict
    assert "their runs are not paired" in verdict.to_text()


def test_trials_that_were_lost_make_the_evidence_partial(side):
    old = side("old", ["111"] * 20)
    verdict = gate(side("lost", ["1"] * 2 + ["111"] * 18), against=old)
    assert (verdict.passed, verdict.cut_short) == (False, ["t0", "t1"])
    assert gate(side("fewer", ["1"] * 20), against=old)
    assert gate(side("more", ["1111"] + ["111"] * 19), against=old)
    assert gate(side("new", ["1", "111"] * 10), against=side("uneven", ["111", "1"] * 10))


def test_a_crash_that_gives_a_cost_of_0_does_not_make_a_system_cheaper(file):
    def costs(name, rows):
        lines = (f"t{task},{row}\n" for task, row in enumerate(rows))
        return file(name, "task_id,passed,cost_usd\n" + "".join(lines))

    old, new = costs("old.csv", ["1,1"] * 20), costs("new.csv", ["1,2"] * 4 + ["error,0"] * 16)
    verdict = gate(new, against=old, metric="MeanCost")
    assert (verdict.passed, verdict.changes[0].value) == (False, 2)


def test_a_gate_that_writes_a_file_still_says_why_it_failed(side, cli, tmp_path):
    new, old = side("new", "0" * 10), side("old", "1" * 10)
    outcome = cli("gate", new, "--against", old, "--out", tmp_path / "verdict.txt")
    assert "TaskSuccessRate must not be worse: it went from 1.000 to 0.000" in outcome.err


def test_a_question_that_is_taken_for_the_task_is_not_printed(side):
    new, old = (side(n, t, "question,passed", "What does ") for n, t in (("n", "10"), ("o", "11")))
    verdict = gate(new, against=old)
    assert verdict.broke == [f"{old}:3"]
    assert "What does" not in verdict.to_json() + verdict.to_markdown()

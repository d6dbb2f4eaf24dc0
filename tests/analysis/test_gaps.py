"""A failure that lost its stage still counts, and a part of a workload cannot be dropped."""

import pytest
from pytest import approx  # noqa: PT013

from eval_metrics import InputError, compare, gate, rank


@pytest.fixture
def runs(file):
    def write(name, *groups, field="stage"):
        """Each group is a system, a value of the field, an outcome, and how many runs had them."""
        rows = (f"{system},w,{value},{passed}\n" * n for system, value, passed, n in groups)
        return file(f"{name}.csv", f"system,workload_id,{field},passed\n" + "".join(rows))

    return write


def values(path):
    [row] = compare(path, baseline="old", metric="TaskSuccessRate").comparisons
    return row.value, row.baseline_value


OLD = [("old", stage, passed, n) for stage in "AC" for passed, n in ((1, 3), (0, 2))]


@pytest.mark.parametrize("outcome", ["error", 0])
def test_failures_without_a_stage_count_in_a_comparison(runs, outcome):
    new = [("new", "A", 1, 1), ("new", "C", 1, 1), ("new", "", outcome, 8)]
    both = runs("both", *OLD, *new)
    assert values(both) == approx((0.2, 0.6))
    assert [row.value for row in rank(both).boards[0].rows] == approx([0.6, 0.2])
    [change] = gate(runs("new", *new), against=runs("old", *OLD)).changes
    assert (change.value, change.old_value) == approx((0.2, 0.6))


def test_a_system_that_only_crashed_is_compared(runs):
    assert values(runs("both", *OLD, ("new", "", "error", 5))) == approx((0, 0.6))


def test_what_only_one_side_ran_is_still_left_out(runs):
    old = [("old", "none", 1, 10), ("old", "injected", 0, 40)]
    new = [("new", "none", 1, 5), ("new", "", "error", 5)]
    assert values(runs("both", *old, *new, field="fault_kind")) == approx((0.5, 1))


def test_an_old_crash_without_a_stage_is_no_missing_task(runs):
    assert gate(runs("new", *OLD), against=runs("old", *OLD, ("old", "", "error", 1)))


def test_dropping_the_hard_part_of_a_workload_is_no_gain(runs):
    old, new = [("old", "easy", 1, 10), ("old", "hard", 0, 10)], [("new", "easy", 1, 10)]
    both = runs("both", *old, *new, field="task_id")
    assert values(both) == (1, 1)
    assert rank(both).boards[0].leader is None
    verdict = gate(runs("new", *new, field="task_id"), against=runs("old", *old, field="task_id"))
    assert "the new result lacks 1 task" in verdict.violations[0].reason


def test_a_task_id_that_differs_in_every_run_divides_nothing(runs):
    both = runs("both", ("old", "a", 1, 1), ("old", "b", 0, 1), ("new", "c", 1, 1), field="task_id")
    assert values(both) == (1, 0.5)


def test_a_filter_cannot_drop_failures_that_lost_their_field(runs):
    options = {"runs_filter": "stage = 'C'", "require": "TaskSuccessRate >= 1"}
    lost = [("a", "C", 1, 2), ("a", "", 0, 4)]
    assert not gate(runs("lost", *lost), **options)
    assert gate(runs("of_no_stage", *lost, ("a", "", 1, 1)), **options)


def test_a_run_that_may_be_a_dry_run_makes_the_evidence_partial(runs):
    path = runs("dry", ("a", "false", 0, 1), ("a", "dry", 1, 2), field="dry_run")
    assert "dry_run" in gate(path, require="TaskSuccessRate >= 0.5").violations[0].reason


@pytest.mark.parametrize("field", ["total_cost_usd", "duration_s", "total_tokens"])
def test_a_filter_may_not_use_what_a_run_spent(runs, field):
    with pytest.raises(InputError, match="something that a run produced"):
        rank(runs("spent", ("a", 1, 1, 1), field=field), runs_filter=f"{field} = 1")

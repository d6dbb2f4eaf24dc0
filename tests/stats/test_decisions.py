"""Ranks, regressions and plans."""

import subprocess
import sys

import numpy as np
import pytest
from pytest import approx  # noqa: PT013
from scipy import stats
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.power import TTestPower

from eval_metrics.stats.contrasts import Contrast
from eval_metrics.stats.gate import Requirement
from eval_metrics.stats.kinds import Mean, PassAt, Rate
from eval_metrics.stats.power import Pilot
from eval_metrics.stats.ranks import rank_cohorts
from eval_metrics.stats.regression import judge_drops
from tests.stats.samples import contrast, discordant, outcomes, systems


def solving(*counts):
    return systems(*(np.arange(60) < count for count in counts))


def ranges(standings):
    return [(row.cohort, row.rank_low, row.rank_high) for row in standings.rows]


def test_rank_ranges_follow_from_the_pairs_that_holm_leaves():
    found = rank_cohorts(Rate(), solving(20, 50, 22, 28))
    gaps = [22, 28, 30, 6, 8, 2]
    expected = multipletests([2 / 2**gap for gap in gaps], method="holm")[1]
    assert [pair.p_adjusted for pair in found.pairs] == approx(expected)
    assert ranges(found) == [(1, 1, 1), (3, 2, 3), (2, 2, 4), (0, 3, 4)]


def test_where_lower_is_better_the_order_turns():
    found = rank_cohorts(Rate(), solving(50, 20), higher_is_better=False)
    assert (ranges(found), found.pairs[0].contrast.difference) == ([(1, 1, 1), (0, 2, 2)], -0.5)


def test_only_shared_tasks_are_ranked():
    found = rank_cohorts(Rate(), systems([True, False, True, True], [True, True]))
    assert [(row.cohort, row.value, row.interval.tasks) for row in found.rows] == [
        (1, 1, 2),
        (0, 0.5, 2),
    ]


def change(difference, margin, p_value):
    return Contrast(difference, 0, (difference - margin, difference + margin), p_value, 9, 9, "")


@pytest.mark.parametrize("higher_is_better", [True, False])
def test_a_drop_is_signed_by_the_direction(higher_is_better):
    [drop] = judge_drops([change(-0.1, 0.05, 0.001)], [higher_is_better], 0.95)
    assert (drop.is_shown_worse, drop.is_shown_better) == (higher_is_better, not higher_is_better)
    assert drop.at_most == approx(0.15 if higher_is_better else -0.05)
    assert drop.detectable == approx(0.05 * 2.8016 / 1.96, rel=1e-4)
    assert drop.is_shown_under(0.12) != higher_is_better


def test_more_metrics_bring_no_more_alarms():
    drops = judge_drops([change(-0.1, 0.09, 0.03), change(0, 0.1, 1)], [True, True], 0.95)
    assert (drops[0].p_adjusted, drops[0].is_shown_worse) == (0.06, False)


def test_an_unbounded_drop_is_under_no_margin():
    [drop] = judge_drops([Contrast(0, 0, (None, None), None, 1, 1, "")], [True], 0.95)
    assert (drop.is_shown_under(10**9), drop.detectable) == (False, None)


def test_a_pilot_splits_the_variance_of_the_differences():
    group, base = [[1.0, 3], [6, 8], [2, 4]], [[1.0, 1], [1, 1], [2, 2]]
    pilot = Pilot.of(Mean(), systems(group, base))
    # The differences are 1, 6 and 1, and only the group's trials vary.
    assert (pilot.variance, pilot.within, pilot.between) == approx((25 / 3, 2, 25 / 3 - 1))
    assert Pilot.of(Mean(), systems(group)).within == 4


@pytest.mark.parametrize("trials", [1, 5])
def test_the_tasks_needed_agree_with_statsmodels(trials):
    pilot = Pilot(40, 3, 0.05, 0.02, 0.09, is_paired=True, is_yes_or_no=False)
    effect = 0.03 / (0.02 + 0.09 / trials) ** 0.5
    expected = TTestPower().solve_power(effect, alpha=0.05, power=0.9)
    assert pilot.tasks_needed(0.03, trials, 0.9) == approx(expected, abs=1.5)


def test_a_plan_of_single_trials_has_its_power_under_mcnemars_test():
    pilot = Pilot.of(Rate(), systems(*discordant(30, 10, 200)))
    tasks = pilot.tasks_needed(0.1, 1)
    differing = np.arange(tasks + 1)
    most_lost = stats.binom.ppf(0.025, differing, 0.5) - 1
    power = stats.binom.pmf(differing, tasks, 0.2) @ stats.binom.cdf(most_lost, differing, 0.25)
    assert power == approx(0.8, abs=0.02)
    assert pilot.tasks_needed(pilot.detectable() + 1e-9, 1) == 200
    assert (pilot.within, pilot.tasks_needed(0.1, 2)) == (None, None)


def test_some_pilots_say_nothing():
    assert Pilot.of(Rate(), systems(outcomes([3, 3], 3))) is None
    assert Pilot.of(Rate(), systems(outcomes([1], 3))) is None
    assert Pilot.of(PassAt(2), systems(outcomes([1, 3], 3))) is None


@pytest.mark.parametrize(
    ("name", "parts"),
    [
        ("A.ci_low", ("A", "ci_low")),
        ("A.p50.ci_high", ("A.p50", "ci_high")),
        ("A.p50", ("A.p50", None)),
    ],
)
def test_a_requirement_may_be_about_a_bound(name, parts):
    found = Requirement.parse(f"{name} >= 0.6")
    assert (found.column, found.bound) == parts


def test_a_very_short_simulation_runs_to_its_end(root):
    script = [sys.executable, root / "scripts/simulate.py", "--repeats", "1"]
    done = subprocess.run(script, capture_output=True, text=True)
    assert "Traceback" not in done.stderr
    assert done.stdout.count("\n| --- ") == 7


@pytest.mark.parametrize("balanced", [True, False])
def test_a_mean_that_rose_is_worse_though_most_tasks_got_quicker(balanced):
    noise = np.linspace(1, 1.01, 8)
    new, old = np.outer([0.5] * 4 + [200], noise), np.outer([1] * 4 + [100], noise)
    found = contrast(Mean(duration=True), new, old, sampled=False, balanced=balanced)
    [drop] = judge_drops([found], [False], 0.95)
    assert (drop.is_shown_worse, found.bounds[0] > 0, found.ratio < 1) == (True, True, True)


@pytest.mark.parametrize("design", [(53, 25, 500), (5, 0, 5), (25, 53, 500), (3, 2, 50)])
def test_a_decisions_interval_holds_0_just_when_its_test_finds_nothing(design):
    group, base = discordant(*design)
    both_pass = np.arange(design[2]) >= max(design[2] / 2, design[0] + design[1])
    found = contrast(Rate(), group | both_pass, base | both_pass, sampled=False, balanced=True)
    assert found.p_value == approx(stats.binomtest(design[0], design[0] + design[1]).pvalue)
    assert (found.p_value < 0.05) != (found.bounds[0] <= 0 <= found.bounds[1])


def test_a_plan_for_one_trial_assumes_that_enough_tasks_differ():
    def pilot(variance):
        return Pilot(100, 1, variance, None, None, is_paired=True, is_yes_or_no=True)

    # If a fifth of the tasks flip and no other changes, the variance is 0.2 × 0.8.
    assert pilot(0.01).tasks_needed(0.2, 1) == pilot(0.16).tasks_needed(0.2, 1)
    assert pilot(0.01).tasks_needed(0.2, 1) < pilot(0.2).tasks_needed(0.2, 1)

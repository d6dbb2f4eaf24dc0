"""Intervals and comparisons in which the task is the unit."""

from itertools import combinations

import numpy as np
import pytest
from pytest import approx  # noqa: PT013
from scipy import stats
from statsmodels.stats.contingency_tables import mcnemar
from statsmodels.stats.proportion import confint_proportions_2indep, proportion_confint

from eval_metrics.stats.intervals import t_quantile
from eval_metrics.stats.kinds import SCALAR, Distribution, Mean, MeanOfTasks, PassAt, PassHat, Rate
from tests.stats.samples import contrast, discordant, interval, outcomes, systems


def wilson(hits, n):
    return approx(proportion_confint(hits, n, method="wilson"))


def drawn(seed, tasks, trials):
    chance = np.random.default_rng(0).beta(0.7, 0.7, (tasks, 1))
    return np.random.default_rng(seed).random((tasks, trials)) < chance


@pytest.mark.parametrize("kind", [Rate(), MeanOfTasks(), PassAt(1), PassHat(3)])
def test_trials_that_only_repeat_their_task_add_nothing(kind):
    found = interval(kind, outcomes([20] * 6 + [0] * 4, 20))
    assert (found.low, found.high) == wilson(6, 10)
    assert (found.tasks, found.n, found.tasks_sampled) == (10, 200, True)
    assert "about tasks like these (10 tasks taken as sampled, 200 runs)" in found.method


def test_the_standard_error_is_that_of_the_task_means():
    table = drawn(1, 80, 5)
    found, means = interval(Rate(), table), table.mean(1)
    assert found.se == approx(stats.sem(means))
    share = means.mean()
    size = share * (1 - share) / stats.sem(means) ** 2 * (1.959964 / stats.t.ppf(0.975, 79)) ** 2
    assert (found.low, found.high) == wilson(share * size, size)


def test_for_fixed_tasks_the_run_is_the_unit():
    found = interval(Rate(), outcomes([4, 2, 0], 4), sampled=False)
    assert (found.low, found.high) == wilson(6, 12)
    assert found.se == approx((1 / 3 / 4) ** 0.5 / 3)  # only the second task varies
    assert "about just these tasks (3 tasks taken as fixed, 12 runs)" in found.method


def test_a_single_task_is_only_about_itself_whatever_the_other_cohorts_have():
    sample = systems(outcomes([7], 10), outcomes([10, 0], 10))
    one, two = (each[SCALAR] for each in Rate().cohort_intervals(sample, 0.95))
    assert ((one.low, one.high), one.tasks_sampled) == (wilson(7, 10), False)
    assert ((two.low, two.high), two.tasks_sampled) == (wilson(1, 2), True)


@pytest.mark.parametrize(("hits", "n"), [(19, 20), (20, 20), (1, 2), (0, 3)])
def test_a_mean_of_zeros_and_ones_gets_wilsons_interval(hits, n):
    found = interval(Mean(may_be_share=True), (np.arange(n) < hits) * 1.0)
    assert (found.low, found.high) == wilson(hits, n)


def test_a_mean_within_0_to_1_stays_there_and_keeps_its_scale():
    found = interval(Mean(may_be_share=True), [1, 1, 0.9, 1, 0.3])
    assert 0 < found.low < 0.84 < found.high <= 1
    costs = np.linspace(0.02, 0.04, 10)
    small = interval(Mean(may_be_share=True), costs)
    assert small.high - small.low < 1.25 * np.ptp(stats.ttest_1samp(costs, 0).confidence_interval())


def test_scores_that_agree_by_luck_leave_room_for_a_task_that_does_not():
    assert interval(MeanOfTasks(), [0.9] * 5).low < 0.9 * 4 / 5
    assert interval(MeanOfTasks(), [1] * 9 + [0.9]).low < 0.9


def test_each_task_weighs_the_same_in_a_mean_of_tasks_and_in_a_balanced_rate():
    sample = systems([[True] * 10, [True, False] * 20], sampled=False)
    assert (Rate().value(sample), MeanOfTasks().value(sample)) == (0.6, 0.75)
    value, found = Rate().balanced(sample, 0.95)[0][SCALAR]
    assert (value, (found.low, found.high)) == (0.75, wilson(24, 32))  # 4 / (1/10 + 1/40) runs


@pytest.mark.parametrize("k", [1, 2, 3])
def test_pass_at_k_and_pass_hat_k_average_over_every_choice_of_trials(k):
    table = [[1, 0, 0, 1], [1, 1, 1], [0, 1], [0], [1, 1, 1, 0, 0]]
    sample = systems([np.array(row, bool) for row in table])
    for kind, passes in ((PassAt(k), any), (PassHat(k), all)):
        each = [np.mean([passes(c) for c in combinations(r, k)]) for r in table if len(r) >= k]
        found = kind.intervals(sample, 0.95)[SCALAR]
        assert (kind.value(sample), found.se) == approx((np.mean(each), stats.sem(each)))
        assert (found.tasks, found.n) == (len(each), sum(len(r) for r in table if len(r) >= k))


def test_pass_at_k_of_too_few_trials_has_no_value():
    sample = systems(outcomes([1, 2], 2))
    assert (PassAt(3).value(sample), PassAt(3).intervals(sample, 0.95)) == (None, {})


def test_fixed_pass_hat_k_counts_separate_sets_of_k_trials():
    group, base = outcomes([4] * 4 + [0], 4), outcomes([4] + [0] * 4, 4)
    found = interval(PassHat(2), group, sampled=False)
    assert (found.low, found.high) == wilson(8, 10)
    compared = contrast(PassHat(2), group, base, sampled=False)
    assert compared.bounds == approx(confint_proportions_2indep(8, 10, 2, 10, method="newcomb"))
    at_p = confint_proportions_2indep(8, 10, 2, 10, method="newcomb", alpha=compared.p_value)
    assert at_p[0] == approx(0, abs=1e-3)


def test_one_trial_each_gives_the_paired_t_interval_and_mcnemars_test():
    group, base = discordant(53, 25, 500)
    found = contrast(Rate(), group, base)
    assert found.bounds == approx(tuple(stats.ttest_rel(group * 1, base * 1).confidence_interval()))
    assert found.p_value == approx(mcnemar([[0, 53], [25, 0]]).pvalue)
    assert (found.is_paired, found.tasks, found.n) == (True, 500, 500)


def test_several_trials_give_the_paired_t_test_on_the_task_means():
    group, base = drawn(1, 80, 5), drawn(2, 80, 3)
    found, expected = contrast(Rate(), group, base), stats.ttest_rel(group.mean(1), base.mean(1))
    assert found.bounds == approx(tuple(expected.confidence_interval()))
    assert found.p_value == approx(expected.pvalue)


def test_an_interval_reaches_0_when_the_exact_test_finds_nothing():
    found = contrast(Rate(), *discordant(5, 0, 200))
    assert (found.p_value, found.bounds[0]) == (0.0625, 0)


def test_few_tasks_that_agree_leave_room_for_others_that_do_not():
    unseen = proportion_confint(0, 4, method="wilson")[1]
    same = contrast(Rate(), [True] * 4, [True] * 4)
    assert (same.bounds, same.p_value) == (approx((-unseen, unseen)), 1)
    swept = contrast(Rate(), outcomes([9] * 4, 9), outcomes([0] * 4, 9))
    assert (swept.bounds, swept.p_value, swept.smallest_p) == ((0, 1), 0.125, 0.125)
    assert contrast(Mean(), [5.0] * 4, [3.0] * 4).bounds == (None, None)


def test_one_difference_among_many_tasks_counts_one_more_imagined():
    squares = 1 - 1 / 100 + 11 / 12
    margin = stats.t.ppf(0.975, 99) * (squares / 9900) ** 0.5
    assert contrast(Rate(), *discordant(1, 0, 100)).bounds == approx((0.01 - margin, 0.01 + margin))


def test_sampled_durations_are_tested_on_their_differences_and_also_given_as_a_ratio():
    group, base = np.array([21, 95, 410, 8.5, 60]), np.array([10, 50, 190, 4, 33])
    found = contrast(Mean(duration=True), group, base)
    assert found.p_value == approx(stats.ttest_rel(group, base).pvalue)
    logs = stats.ttest_rel(np.log(group), np.log(base)).confidence_interval()
    assert found.ratio_bounds == approx(tuple(np.exp(logs)))


def test_pairing_narrows_the_difference_of_medians():
    base = np.random.default_rng(0).lognormal(0, 1, 200)
    median = Distribution({SCALAR: 50})
    paired, pooled = (contrast(median, base * 1.25, base, by_task=b) for b in (True, False))
    assert paired.bounds[0] > 0 > pooled.bounds[0]
    assert (paired.p_value < 0.05, paired.is_paired, pooled.is_pooled) == (True, True, True)


def test_unmatched_sampled_tasks_are_still_the_unit():
    group, base = outcomes([9] * 7 + [0] * 3, 9), outcomes([9] * 4 + [0] * 6, 9)
    found = contrast(Rate(), group, base, by_task=False)
    assert found.bounds == approx(confint_proportions_2indep(7, 10, 4, 10, method="newcomb"))
    assert found.p_value == approx(stats.fisher_exact([[7, 3], [4, 6]]).pvalue)


def test_balanced_fixed_tasks_weigh_the_same_whatever_their_runs():
    group, base = [[4.0, 6.0], [1.0, 2, 3, 2]], [[1.0, 1.0], [0.0, 2, 4, 2]]
    assert contrast(Mean(), group, base, sampled=False).difference == approx(4 / 3)
    assert contrast(Mean(), group, base, sampled=False, balanced=True).difference == 2


@pytest.mark.parametrize("confidence", [0.5, 0.95, 0.9999])
@pytest.mark.parametrize("degrees", [1, 24, 25.5, 37, 38, 99, 118, 10**6])
def test_students_quantile_agrees_with_scipy(confidence, degrees):
    assert t_quantile(confidence, degrees) == approx(
        stats.t.ppf(0.5 + confidence / 2, degrees), 5e-10
    )

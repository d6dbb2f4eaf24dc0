"""Ratios, against the textbook formulas."""

import math

import numpy as np
import pytest
from pytest import approx  # noqa: PT013
from scipy import stats

from eval_metrics.stats.contrasts import Matching
from eval_metrics.stats.kinds import SCALAR, Ratio
from eval_metrics.stats.ranks import rank_cohorts
from eval_metrics.stats.sample import Sample
from eval_metrics.stats.speedup import Speedup
from tests.stats.samples import systems


def of_every_run(sample, denominator):
    every = np.ones(len(sample), bool)
    return sample.with_values(sample.values[0], every, np.ravel(denominator), every)


@pytest.mark.parametrize(("statistic", "expected"), [("sum", 4), ("mean", 8 / 3), ("median", 2)])
def test_each_term_has_its_own_observations(statistic, expected):
    values, first = [0.1, 0.3, 0.8, 0.1, 0.2, 99], np.arange(6) < 3
    sample = Sample.of(values, first, values, ~first & (np.arange(6) < 5))
    assert Ratio(statistic, statistic).value(sample) == expected


def test_a_ratio_of_sums_gets_cochrans_standard_error_by_task():
    random = np.random.default_rng(0)
    cost, passed = random.lognormal(size=(30, 4)), random.random((30, 4)) < 0.8
    found = Ratio().intervals(of_every_run(systems(cost), passed), 0.95)[SCALAR]
    ratio = cost.sum() / passed.sum()
    error = stats.sem(cost.sum(1) - ratio * passed.sum(1)) / passed.sum(1).mean()
    factor = math.exp(stats.t.ppf(0.975, 29) * error / ratio)
    assert (found.se, found.low, found.high) == approx((error, ratio / factor, ratio * factor))


def test_one_success_bounds_nothing_and_none_gives_no_value():
    costs = systems([1.0, 2.0, 3.0])
    assert Ratio().intervals(of_every_run(costs, [1, 0, 0]), 0.95)[SCALAR].high is None
    assert Ratio().value(of_every_run(costs, [0, 0, 0])) is None


def test_ratios_over_a_constant_are_compared_as_paired_means():
    group, base = np.random.default_rng(1).lognormal(size=(2, 25))
    sample = of_every_run(systems(group, base), np.ones(50))
    found = Ratio().compare(sample, [(0, 1)], Matching())[0][SCALAR]
    expected = stats.ttest_rel(group, base)
    assert found.bounds == approx(tuple(expected.confidence_interval()))
    assert found.p_value == approx(expected.pvalue)


def test_a_different_mix_of_tasks_is_no_difference_in_a_ratio():
    sample = of_every_run(systems([[1.0] * 9, [9.0]], [[1.0], [9.0] * 9]), np.ones(20))
    assert Ratio().compare(sample, [(0, 1)], Matching())[0][SCALAR].difference == approx(0)


def test_a_medians_error_is_near_the_large_sample_one():
    values = np.random.default_rng(2).normal(10, 1, 20_000)
    sample = of_every_run(systems(values), np.ones(len(values)))
    found = Ratio("median", "mean").intervals(sample, 0.95)[SCALAR]
    assert found.se == approx(math.sqrt(math.pi / 2 / len(values)), rel=0.15)


def test_a_speedup_of_medians_shrugs_off_a_timeout():
    sample = Sample.of([30, 29, 691, 10, 10, 10], [0] * 6, [False] * 3 + [True] * 3)
    assert (Speedup("median").value(sample), Speedup().value(sample)) == (3, 25)


def test_medians_that_split_the_tasks_alike_still_leave_room_for_error():
    first = np.arange(20) % 2 == 0
    sample = systems([[3.0 * level, level] for level in range(1, 11)])
    sample = sample.with_values(sample.values[0], first, sample.values[0], ~first)
    found = Ratio("median", "median").intervals(sample, 0.95)[SCALAR]
    # Each median's error is that of one task in 5.5, and the imagined task adds half its square.
    assert found.se == approx(3 / 5.5)


@pytest.mark.parametrize("sampled", [True, False])
def test_a_ranking_of_ratios_weighs_tasks_alike_in_its_rows_and_its_pairs(sampled):
    costs = systems([[1.0] * 9, [9.0]], [[1.0], [13.0] * 4], sampled=sampled)
    found = rank_cohorts(Ratio(), of_every_run(costs, np.ones(15)))
    assert [row.value for row in found.rows] == approx([7, 5])
    assert found.pairs[0].contrast.difference == approx(2)


def test_a_ratio_of_means_adds_the_relative_errors_of_its_terms():
    above, below = np.random.default_rng(3).lognormal(size=(2, 500))
    values, is_above = np.concatenate([above, below]), np.arange(1000) < 500
    found = Ratio("mean", "mean").intervals(Sample.of(values, is_above, values, ~is_above), 0.95)
    relative = math.hypot(stats.sem(above) / above.mean(), stats.sem(below) / below.mean())
    factor = math.exp(stats.t.ppf(0.975, 499) * relative)
    assert found[SCALAR].high == approx(above.mean() / below.mean() * factor, rel=1e-3)


def test_a_mean_of_some_runs_has_the_error_of_those_alone():
    values, some = np.random.default_rng(4).normal(50, 1, 2000), np.arange(2000) % 4 == 0
    sample = systems(values).with_values(values, some, np.ones(2000), np.ones(2000, bool))
    found = Ratio("mean", "mean").intervals(sample, 0.95)[SCALAR]
    assert found.se == approx(stats.sem(values[some]), rel=1e-2)

"""Values and intervals, against NumPy, SciPy and statsmodels."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx  # noqa: PT013
from scipy import stats
from statsmodels.regression.linear_model import OLS
from statsmodels.stats.proportion import proportion_confint

from eval_metrics.stats.kinds import SCALAR, Distribution, Mean, Rate, Sum
from eval_metrics.stats.sample import Sample
from eval_metrics.stats.speedup import Speedup


def bounds(kind, sample, confidence=0.95):
    found = kind.intervals(sample, confidence)[SCALAR]
    return found.low, found.high


def clustered(*runs):
    unit = np.repeat(np.arange(len(runs)), [len(rows) for rows in runs])
    return Sample((np.concatenate(runs),), unit, np.zeros_like(unit))


@pytest.mark.parametrize("confidence", [0.8, 0.95, 0.99])
@pytest.mark.parametrize(("hits", "n"), [(0, 10), (1, 1), (3, 5), (199, 200)])
def test_a_share_of_runs_gets_wilsons_interval(hits, n, confidence):
    expected = proportion_confint(hits, n, 1 - confidence, "wilson")
    assert bounds(Rate(), Sample.of(np.arange(n) < hits), confidence) == approx(expected, abs=1e-12)


def test_runs_that_are_all_good_or_all_bad_count_as_one_each():
    sample = clustered(*[[True] * 500] * 3, *[[False] * 500] * 3)
    assert bounds(Rate(), sample) == approx(proportion_confint(3, 6, method="wilson"))
    assert Rate().intervals(sample, 0.95)[SCALAR].n == 6


def test_five_runs_that_agree_count_as_about_a_dozen_rows():
    sample = clustered(*[[True] * 200 + [False] * 800] * 5)
    n = 5**2 * (stats.norm.ppf(0.975) / stats.t.ppf(0.975, 4)) ** 2
    assert bounds(Rate(), sample) == approx(proportion_confint(0.2 * n, n, method="wilson"))


@given(st.lists(st.lists(st.booleans(), min_size=1, max_size=9), min_size=1, max_size=9))
def test_a_rates_interval_has_width_and_stays_within_0_to_1(runs):
    sample = clustered(*runs)
    low, high = bounds(Rate(), sample)
    assert 0 <= low <= Rate().value(sample) <= high <= 1
    assert low < high


@given(st.lists(st.integers(0, 10**15), min_size=1, max_size=30), st.sampled_from([50, 95]))
def test_percentiles_agree_with_numpy(values, percent):
    found = Distribution({SCALAR: percent}).value(Sample.of(values))
    assert found == approx(np.percentile(values, percent), rel=1e-12)


def test_percentiles_are_exact():
    assert Distribution({SCALAR: 95}).value(Sample.of([10, 80])) == 76.5
    assert Distribution({SCALAR: 50}).value(Sample.of([0.1, 0.2])) == 0.15


@pytest.mark.parametrize("percent", [50, 95])
@pytest.mark.parametrize("n", [1, 5, 6, 20, 71, 72, 500])
def test_percentiles_of_runs_get_scipys_order_statistics(n, percent):
    values = np.random.default_rng(n).lognormal(size=n)
    expected = stats.quantile_test(values, p=percent / 100).confidence_interval()
    found = bounds(Distribution({SCALAR: percent}), Sample.of(values))
    assert found == tuple(None if math.isnan(bound) else bound for bound in expected)


def test_many_rows_do_not_make_up_for_few_runs():
    rows = np.random.default_rng(0).lognormal(size=(20, 1000))
    assert bounds(Distribution({SCALAR: 95}), clustered(*rows))[1] is None
    assert bounds(Distribution({SCALAR: 50}), clustered(*rows[:5])) == (None, None)
    apart = clustered(*([level] * 500 for level in range(6)))
    assert bounds(Distribution({SCALAR: 50}), apart) == (0, 5)


def test_a_positive_mean_is_bounded_on_the_log_scale():
    values = [2.0, 4.0, 7.0, 10.0, 60.0]
    factor = math.exp(stats.t.ppf(0.975, 4) * stats.sem(values) / 16.6)
    assert bounds(Mean(), Sample.of(values)) == approx((16.6 / factor, 16.6 * factor))
    assert bounds(Mean(), Sample.of([3.0])) == bounds(Mean(), Sample.of([0, 0, 0])) == (None, None)


def test_a_signed_mean_of_rows_gets_the_cluster_robust_interval():
    sample = clustered([-1.0, 2.0, 4.0], [7.0], [3.0, -5.0], [1.0, 1.5, 9.0, 2.0])
    fit = OLS(sample.values[0], np.ones(10)).fit(
        cov_type="cluster", cov_kwds={"groups": sample.unit}, use_t=True
    )
    assert bounds(Mean(), sample) == approx(tuple(fit.conf_int()[0]))


def test_a_speedup_from_single_runs_is_bounded_by_the_spread_of_families():
    sample = Sample.of([20, 10, 90, 20, 30, 10], [0, 0, 1, 1, 2, 2], [False, True] * 3)
    logs = stats.ttest_1samp(np.log([2, 4.5, 3]), 0).confidence_interval()
    assert Speedup().value(sample) == 3
    assert bounds(Speedup(), sample) == approx(tuple(np.exp(logs)))
    assert bounds(Speedup(), Sample.of([20, 10], [0, 0], [False, True])) == (None, None)


def test_sums_and_means_are_of_the_decimals_as_written():
    costs = Sample.of([0.1, 0.1, 0.1])
    assert (Sum().value(costs), Mean().value(costs)) == (0.3, 0.1)


def test_only_a_sum_of_one_amount_has_a_distribution():
    assert Sum().observed(Sample.of([1, 2])).tolist() == [1, 2]
    assert Sum("in", "out").observed(Sample.of([1, 2], [3, 4])) is None

"""Comparisons, against SciPy and statsmodels."""

from itertools import combinations, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx  # noqa: PT013
from scipy import stats
from statsmodels.regression.linear_model import OLS
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.proportion import confint_proportions_2indep

from eval_metrics.stats.contrasts import Matching
from eval_metrics.stats.kinds import SCALAR, Distribution, Mean, Rate, Sum
from eval_metrics.stats.permutation import Deal, holm
from eval_metrics.stats.sample import Sample
from tests.stats.samples import contrast


def within(kind, *strata):
    """Fixed tasks, each given as the group's values and the baseline's."""
    sides = [np.asarray(side) for pair in strata for side in pair]
    cell = np.repeat(np.arange(len(sides)), list(map(len, sides)))
    sample = Sample((np.concatenate(sides),), np.arange(len(cell)), cell % 2, 2, cell // 2)
    return kind.compare(sample, [(0, 1)], Matching())[0][SCALAR]


def deal(strata):
    """From each stratum's scores, and how many of them, from the first, are the group's."""
    stratum = np.repeat(np.arange(len(strata)), [len(scores) for scores, _ in strata])
    in_group = np.concatenate([np.arange(len(scores)) < k for scores, k in strata])
    return Deal(np.concatenate([scores for scores, _ in strata]), stratum, in_group)


@pytest.mark.parametrize(
    "counts", [(8, 10, 3, 10), (0, 4, 4, 4), (1, 1, 0, 1), (260, 500, 221, 500)]
)
def test_one_stratum_gives_newcombes_interval_and_fishers_test(counts):
    hits, n, base_hits, base_n = counts
    found = within(Rate(), (np.arange(n) < hits, np.arange(base_n) < base_hits))
    assert found.bounds == approx(confint_proportions_2indep(*counts, method="newcomb"))
    table = [[hits, n - hits], [base_hits, base_n - base_hits]]
    assert found.p_value == approx(stats.fisher_exact(table).pvalue)


def stratum(highest):
    scores = st.lists(st.integers(0, highest), min_size=2, max_size=5)
    return scores.flatmap(
        lambda s: st.tuples(st.just(np.array(s, float)), st.integers(1, len(s) - 1))
    )


@given(st.lists(stratum(1), min_size=1, max_size=3) | st.lists(stratum(9), min_size=1, max_size=3))
def test_the_permutation_test_agrees_with_dealing_every_hand(strata):
    hands = product(*(combinations(scores, k) for scores, k in strata))
    totals = np.array([sum(map(sum, hand)) for hand in hands])
    distances = np.abs(totals - totals.mean())
    assert deal(strata).p_value() == approx(np.mean(distances >= distances[0] - 1e-9))


@pytest.mark.parametrize(("n", "k"), [(30, 10), (30, 20), (160, 80)])
def test_resampling_and_the_normal_curve_agree_with_scipy(n, k):
    scores = np.random.default_rng(1).normal(size=n) + 0.4 * (np.arange(n) < k)
    expected = stats.permutation_test(
        (scores[:k], scores[k:]),
        lambda a, b, axis: abs(a.mean(axis) - b.mean(axis)),
        alternative="greater",
        random_state=0,
    )
    assert deal([(scores, k)]).p_value() == approx(expected.pvalue, abs=0.02)


def test_five_pairs_cannot_reach_significance():
    found = within(Rate(), *[([True], [False])] * 5)
    assert found.smallest_p == found.p_value == 2 / 32
    assert deal([(np.arange(4.0), 1)]).smallest_p() == 1 / 4


def test_one_run_per_cell_gives_the_paired_t_test_on_log_ratios():
    group, base = np.array([21, 95, 410, 8.5, 60]), np.array([10, 50, 190, 4, 33])
    found = within(Mean(duration=True), *zip(group[:, None], base[:, None], strict=True))
    logs = stats.ttest_rel(np.log(group), np.log(base))
    assert found.ratio == approx(stats.gmean(group / base))
    assert found.p_value == approx(logs.pvalue)
    assert found.ratio_bounds == approx(tuple(np.exp(logs.confidence_interval())))
    assert found.bounds == approx(tuple(stats.ttest_rel(group, base).confidence_interval()))


def test_one_stratum_of_several_runs_gives_welchs_interval():
    group, base = [3, 9, 4, 12], [1, 2, 2, 3, 1, 0]
    found = within(Sum(), (group, base))
    welch = stats.ttest_ind(group, base, equal_var=False).confidence_interval()
    assert (found.value, found.baseline_value) == (7, 1.5)
    assert found.bounds == approx(tuple(welch))


def test_uneven_cells_give_the_robust_regression():
    strata = [([5.0], [1.0, 2.0]), ([20.0, 26.0, 21.0], [19.0]), ([8.0, 7.0], [9.0, 3.0])]
    cells = [
        (v, side == 0, at) for at, pair in enumerate(strata) for side in (0, 1) for v in pair[side]
    ]
    design = [[is_group, *np.eye(3)[at]] for _, is_group, at in cells]
    fit = OLS([value for value, _, _ in cells], design).fit(cov_type="HC2")
    margin = stats.t.ppf(0.975, 4) * fit.bse[0]
    assert within(Mean(), *strata).bounds == approx(
        (fit.params[0] - margin, fit.params[0] + margin)
    )


def test_counts_that_happen_to_agree_get_no_interval():
    assert within(Sum(), *[([2], [1])] * 5).bounds == (None, None)


def test_a_zero_duration_has_no_ratio():
    assert within(Mean(duration=True), ([0.0, 2.0], [1.0, 3.0])).ratio is None


def test_medians_get_moods_test():
    group, base = np.arange(8.0, 20), np.arange(0.5, 12)
    found = within(Distribution({SCALAR: 50}), (group, base))
    assert found.p_value == approx(stats.fisher_exact(stats.median_test(group, base).table).pvalue)


def test_holm_agrees_with_statsmodels_and_skips_nulls():
    adjusted = holm([0.04, None, 0.01, 0.03, 0.9])
    assert adjusted.pop(1) is None
    assert adjusted == approx(multipletests([0.04, 0.01, 0.03, 0.9], method="holm")[1])


def test_rounding_is_not_taken_for_spread():
    same = within(Mean(duration=True, scale=10**9), ([10**9] * 10, [10**9] * 20))
    assert (same.p_value, same.ratio_bounds) == (1, (None, None))
    assert within(Mean(duration=True), ([2.0, 2.0], [1.0, 1.0])).p_value == approx(2 / 6)


def test_a_much_smaller_side_sets_the_degrees_of_freedom():
    group, base = np.array([5.0, 5.1]), np.arange(10.0)
    margin = stats.t.ppf(0.975, 1) * np.hypot(stats.sem(group), stats.sem(base))
    assert within(Mean(), (group, base)).bounds == approx((0.55 - margin, 0.55 + margin))


def test_a_p95_of_few_runs_knows_that_it_cannot_be_significant():
    sides = np.arange(100, 120), np.arange(20)
    found = within(Distribution({SCALAR: 95}), sides)
    assert found.smallest_p == approx(stats.fisher_exact([[2, 18], [0, 20]]).pvalue)


@pytest.mark.parametrize("counts", [[3], [3, 3], [1, 5], [1, 2, 7]])
def test_sparse_counts_among_many_runs_get_the_exact_chance(counts):
    group = np.array(counts + [0] * (50 - len(counts)))
    # As far from the mean as this is, only if all of them fall among the 50.
    expected = stats.hypergeom.pmf(len(counts), 550, len(counts), 50)
    assert within(Sum(), (group, np.zeros(500, int))).p_value == approx(expected, abs=0.004)


def test_one_outlier_among_many_varied_runs_is_not_significant():
    group, base = np.r_[1e6, np.linspace(0, 1, 59)], np.linspace(0, 1, 540)
    assert 0.04 < within(Mean(), (group, base)).p_value < 0.11


def test_many_strata_of_outcomes_get_the_exact_test():
    strata = [([True], [False])] * 300 + [([False], [True])] * 240
    assert within(Rate(), *strata).p_value == approx(stats.binomtest(240, 540).pvalue)


def test_uneven_weights_leave_a_constant_as_it_is():
    found = within(Sum(), ([5] * 2, [5] * 7), ([5] * 3, [5] * 4), ([5], [5] * 9))
    assert (found.value, found.baseline_value, found.difference) == (5, 5, 0)


def test_on_fixed_tasks_a_balanced_interval_holds_0_just_when_the_test_finds_nothing():
    random = np.random.default_rng(0)
    for _ in range(150):
        group, base = random.exponential([[[1]], [[2.5]]], (2, 2, 4))
        found = contrast(Mean(), group, base, sampled=False, balanced=True)
        low, high = found.bounds
        assert low <= found.difference <= high
        assert (low <= 0 <= high) == (found.p_value >= 0.05)


def test_a_large_permutation_test_over_strata_is_near_the_normal_one(monkeypatch):
    monkeypatch.setattr("eval_metrics.stats.permutation._NORMAL_FROM_UNITS", 10**9)
    random = np.random.default_rng(0)
    values = random.uniform(size=(2, 600))
    values[0, :100] *= 20  # so that the other stratum has no outlier to be dealt
    in_group = np.tile(np.arange(600) % 2 == 0, (2, 1))
    values[1] = values[1] * 8 + in_group[1] * 0.5
    centred = values - values.mean(1, keepdims=True)
    z = centred[in_group].sum() / np.sqrt((150 * centred.var(1, ddof=1)).sum())
    found = Deal(values.ravel(), np.repeat([0, 1], 600), in_group.ravel()).p_value()
    assert found == approx(2 * stats.norm.sf(abs(z)), abs=0.02)


def test_a_run_with_several_rows_is_tested_as_their_mean():
    values, run = np.random.default_rng(5).normal(10, 1, 8), np.arange(8)
    cohort, task = run // 4, np.array([0, 0, 0, 1, 0, 0, 0, 1])

    def bounds(rows):
        value, *places = (np.repeat(each, rows) for each in (values, run, cohort, task))
        sample = Sample((value,), places[0], places[1], 2, places[2])
        return Mean().compare(sample, [(0, 1)], Matching())[0][SCALAR].bounds

    assert bounds(4) == approx(bounds(1))

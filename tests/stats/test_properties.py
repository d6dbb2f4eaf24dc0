"""What holds for every kind, on small and lopsided designs."""

import math
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from eval_metrics.stats import kinds
from eval_metrics.stats.contrasts import Matching
from eval_metrics.stats.sample import Sample
from eval_metrics.stats.sums import exact_sums, extremes, sums

KINDS = {
    "rate": (kinds.Rate(), lambda x: [x > 0.5]),
    "sum": (kinds.Sum(), lambda x: [(x * 7).astype(int)]),
    "duration": (kinds.Mean(duration=True), lambda x: [x * 30]),
    "mean": (kinds.Mean(may_be_share=True), lambda x: [x]),
    "score": (kinds.MeanOfTasks(), lambda x: [x]),
    "signed score": (kinds.MeanOfTasks(), lambda x: [x * 4 - 1]),
    "pass@2": (kinds.PassAt(2), lambda x: [x > 0.5]),
    "median": (kinds.Distribution({"p50": 50}, mean="mean"), lambda x: [x]),
    "ratio": (kinds.Ratio(), lambda x: [x, x >= 0, x > 0.5, x >= 0]),
    "ratio of medians": (kinds.Ratio("median", "mean"), lambda x: [x, x > 0.2, x, x < 0.9]),
}
RUN = st.tuples(
    st.sampled_from([0, 0.1, 1 / 3, 0.7, 1]),
    st.integers(0, 2),
    st.integers(0, 7),
    st.integers(0, 1),
)


def results(kind, observe, runs, sampled, matching):
    value, cohort, task, stratum = np.array(runs, float).T
    codes = [each.astype(int) for each in (cohort, task, stratum)]
    sample = Sample(
        tuple(observe(value)), np.arange(len(runs)), codes[0], 3, codes[1], sampled, codes[2]
    )
    return (
        kind.values(sample),
        kind.cohort_intervals(sample, 0.95),
        kind.balanced(sample, 0.95),
        kind.compare(sample, [(0, 1), (2, 0)], matching),
    )


def contains(low, high, value):
    return (low is None or low <= value + 1e-12) and (high is None or value - 1e-12 <= high)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", KINDS)
@settings(max_examples=30)
@given(st.lists(RUN, min_size=1, max_size=60), st.booleans(), st.booleans(), st.booleans())
def test_results_are_sound_and_do_not_depend_on_the_order_of_runs(
    name, runs, sampled, by_task, even
):
    kind, observe = KINDS[name]
    found = results(kind, observe, runs, sampled, Matching(by_task, even))
    assert found == results(kind, observe, runs[::-1], sampled, Matching(by_task, even))
    values, by_cohort, _, by_pair = found
    for cohort, intervals in enumerate(by_cohort):
        for key, each in intervals.items():
            value = values[key][cohort]
            assert (each.low, each.high) == (None, None) or contains(each.low, each.high, value)
            if kind.is_share or name in ("mean", "score"):
                assert 0 <= each.low < each.high <= 1
    for each in (contrast for contrasts in by_pair for contrast in contrasts.values()):
        assert math.isfinite(each.difference)
        assert contains(*each.bounds, each.difference)
        assert each.p_value is None or 0 <= each.p_value <= 1
        if each.is_paired and each.p_value is not None and None not in each.bounds:
            assert (each.p_value < 0.05) != (each.bounds[0] <= 0 <= each.bounds[1])


@given(st.lists(st.floats(-1e100, 1e100), max_size=30))
def test_sums_of_floats_do_not_depend_on_their_order(values):
    group, array = np.zeros(len(values), int), np.array(values)
    assert sums(group, array, 1) == sums(group, array[::-1], 1)
    assert sums(group, array, 1)[0] == pytest.approx(math.fsum(values), abs=1e-15 * sum(abs(array)))


@given(st.lists(st.decimals(-(10**6), 10**6, places=8), max_size=30))
def test_exact_sums_are_of_the_decimals_as_written(values):
    found = exact_sums(np.zeros(len(values), int), np.array(values, float), 1)
    assert found == [sum(map(Fraction, values))]


def test_sums_carry_over_from_one_block_to_the_next():
    group = np.arange(100_001) % 2
    values = np.where(np.arange(100_001) < 70_000, 0.1, 1 / 3)
    assert sums(group, values, 2).tolist() == [math.fsum(values[0::2]), math.fsum(values[1::2])]
    assert exact_sums(group, values, 2) == [3500 + n * Fraction(1 / 3) for n in (15_001, 15_000)]
    assert exact_sums(group, values > 0.2, 2) == [15_001, 15_000]
    assert exact_sums(group, np.full(100_001, 2**60), 2) == [50_001 * 2**60, 50_000 * 2**60]


@given(st.integers(0, 2**32), st.sampled_from([40, 1000]))
def test_groups_that_stand_together_give_what_shuffled_ones_do(seed, stretch):
    random = np.random.default_rng(seed)
    group = np.repeat(random.integers(0, 5, 4000 // stretch), stretch)
    order = random.permutation(4000)
    for values in (random.lognormal(0, 5, 4000), random.integers(-(2**60), 2**60, 4000)):
        for function in (sums, exact_sums, extremes):
            together, apart = function(group, values, 5), function(group[order], values[order], 5)
            assert np.array_equal(together, apart)


def test_exact_sums_of_integers_do_not_overflow():
    values = np.array([2**62, 2**62, 2**62 + 1, -5])
    assert exact_sums(np.array([0, 0, 0, 1]), values, 2) == [3 * 2**62 + 1, -5]

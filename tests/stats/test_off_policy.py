import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from eval_metrics.stats.off_policy import RewardModel, importance_sampling

LOGGED = np.array([0.6, 0.3, 0.1])
MEANS = np.array([0.3, 0.5, 0.8])
WRONG_MODEL = np.array([0.4, 0.4, 0.6])
REWARDS = {
    "binary": lambda random, means: (random.random(len(means)) < means).astype(float),
    "normal": lambda random, means: random.normal(means),
    "skewed": lambda random, means: means * random.lognormal(-0.5, 1, len(means)),
}


@pytest.mark.parametrize(
    ("reward", "scale", "rows", "target"),
    [
        ("binary", 1, 200, [0.2, 0.3, 0.5]),
        ("binary", 1, 300, [0, 0, 1]),
        ("binary", 0.03, 3000, [0.2, 0.3, 0.5]),
        ("normal", 1, 300, [0.2, 0.3, 0.5]),
        ("skewed", 50, 500, [0.2, 0.3, 0.5]),
    ],
)
def test_intervals_cover_the_truth_about_95_times_in_100(reward, scale, rows, target):
    random, target = np.random.default_rng(0), np.array(target)
    means, predicted = scale * MEANS, scale * WRONG_MODEL
    covered = []
    for _ in range(1000):
        action = random.choice(3, rows, p=LOGGED)
        model = RewardModel(predicted[action], np.full(rows, predicted @ target))
        rewards = REWARDS[reward](random, means[action])
        found = importance_sampling(rewards, LOGGED[action], target[action], model=model)
        covered.append(
            [e.low <= means @ target <= e.high for e in (found.ips, found.snips, found.dr)]
        )
    assert all(0.92 <= coverage <= 0.985 for coverage in np.mean(covered, axis=0))


def test_a_large_symmetric_sample_gets_the_textbook_interval():
    rewards, ones = np.random.default_rng(1).normal(size=20_000), np.ones(20_000)
    found = importance_sampling(rewards, ones, ones).ips
    expected = stats.ttest_1samp(rewards, 0).confidence_interval()
    assert (found.low, found.high) == pytest.approx(expected, abs=1e-4)


def test_no_reward_at_all_leaves_about_the_rule_of_three():
    found = importance_sampling(np.zeros(100), np.ones(100), np.ones(100))
    assert (found.ips.low, found.snips.low) == (0, 0)
    assert 0.03 < found.ips.high == found.snips.high < 0.04


def test_no_weight_at_all_leaves_the_whole_range():
    found = importance_sampling(np.array([0.0, 1.0]), np.ones(2), np.zeros(2))
    assert (found.ips.low, found.ips.high, found.snips) == (0, 1, None)
    assert found.effective_sample_size == 0


@pytest.mark.parametrize(
    ("rows", "target", "codes"),
    [(9, 0.5, ["estimator.low_confidence"]), (10, 0.5, []), (99, 0.2, ["estimator.poor_overlap"])],
)
def test_warnings(rows, target, codes):
    found = importance_sampling(np.ones(rows), np.full(rows, 0.5), np.full(rows, target))
    assert [notice.code for notice in found.warnings] == codes


ROW = st.tuples(
    st.sampled_from([0, 1, -3, 0.5, 1e100]), st.floats(1e-30, 1), st.sampled_from([0, 1e-9, 0.5, 1])
)


@given(st.lists(ROW, min_size=2, max_size=6))
def test_bounds_are_finite_and_hold_the_value(rows):
    found = importance_sampling(*np.array(rows, float).T)
    for estimate in filter(None, [found.ips, found.snips]):
        assert -np.inf < estimate.low <= estimate.value <= estimate.high < np.inf

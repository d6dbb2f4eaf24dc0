import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import binomtest
from sklearn import metrics
from sklearn.calibration import calibration_curve
from statsmodels.stats.proportion import proportion_confint

from eval_metrics.stats import classification
from eval_metrics.stats.classification import ClassScore, HitCount


@settings(max_examples=25)
@given(st.lists(st.tuples(st.sampled_from("abcd"), st.sampled_from("bcde")), min_size=1))
def test_class_scores_agree_with_scikit_learn(pairs):
    expected, predicted = zip(*pairs, strict=True)
    scores = classification.class_scores(expected, predicted)
    reference = metrics.precision_recall_fscore_support(
        expected, predicted, labels=list(scores), average=None, zero_division=np.nan
    )
    ours = [(score.precision, score.recall, score.f1, score.expected) for score in scores.values()]
    np.testing.assert_allclose(np.array(ours, float).T, reference)
    macro = metrics.f1_score(expected, predicted, average="macro")
    assert classification.macro_f1(scores) == pytest.approx(macro)


def test_no_prediction_is_a_miss_and_no_class():
    scores = classification.class_scores(["a", "a", "b"], ["a", None, None])
    assert scores == {
        "a": ClassScore(2, 1, 1, precision=1.0, recall=0.5, f1=2 / 3),
        "b": ClassScore(1, 0, 0, precision=None, recall=0.0, f1=0.0),
    }


def test_tallies_keep_the_order_of_first_appearance():
    found = classification.tallies(["z", None, "a", "z"], [True, True, False, False])
    assert list(found.items()) == [("z", HitCount(2, 1)), ("a", HitCount(1, 0))]
    assert classification.tallies([], []) == {}


@pytest.mark.parametrize(("hits", "total"), [(0, 5), (7, 9), (20, 20)])
def test_accuracy_has_wilsons_interval(hits, total):
    share, interval = classification.accuracy([at < hits for at in range(total)])
    assert share == hits / total
    reference = proportion_confint(hits, total, method="wilson")
    assert (interval.low, interval.high) == pytest.approx(reference)


def test_calibration_agrees_with_scikit_learn():
    random = np.random.default_rng(7)
    stated = random.beta(4, 2, 500)
    right = random.random(500) < stated**2
    found = classification.calibration(stated.tolist(), right.tolist())
    accuracies, confidences = calibration_curve(right, stated, n_bins=10, strategy="uniform")
    assert [part.accuracy for part in found.bins] == pytest.approx(accuracies)
    assert [part.mean_confidence for part in found.bins] == pytest.approx(confidences)
    assert found.brier_score == pytest.approx(metrics.brier_score_loss(right, stated))


def test_calibration_error_weighs_bins_that_hold_their_upper_edge():
    found = classification.calibration([0.0, 0.3, 0.95, 1.0], [False, True, True, False])
    assert [(part.high, part.n) for part in found.bins] == [(0.1, 1), (0.3, 1), (1.0, 2)]
    assert found.expected_calibration_error == pytest.approx((0 + 0.7 + 2 * 0.475) / 4)


@pytest.mark.parametrize(
    ("first", "second"), [(0, 1), (0, 2), (5, 0), (3, 3), (3, 4), (2, 11), (49_000, 50_000)]
)
def test_mcnemar_is_the_exact_binomial_test(first, second):
    reference = binomtest(first, first + second).pvalue
    old = [True] * first + [False] * second
    _, p_value = classification.paired_change(old, [not hit for hit in old], 0.95)
    assert p_value == pytest.approx(reference, rel=1e-9)


def test_no_disagreement_is_no_evidence():
    assert classification.paired_change([True, False], [True, False], 0.95)[1] == 1

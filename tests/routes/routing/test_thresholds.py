import pytest

from eval_metrics.files.user_code import digest
from eval_metrics.routes import evaluate


def said(route, confidence):
    return {"route": route, "confidence": confidence}


def test_accuracy_against_coverage_worked_by_hand(golden, replying):
    replies = said("a", 0.9), said("a", 0.6), said("b", 0.6), said("b", 0.2), said(None, 0.1)
    summary = evaluate(golden(*"aaaaaa"), replying(*replies, OSError())).summary
    assert [
        (one.threshold, one.coverage, one.accuracy) for one in summary.accuracy_by_coverage
    ] == [
        (0.9, 1 / 6, 1),
        (0.6, 3 / 6, 2 / 3),
        (0.2, 4 / 6, 2 / 4),
    ]


def test_a_long_curve_is_thinned_and_keeps_its_end(golden, replying):
    router = replying(*(said("a", number / 200) for number in range(200)))
    curve = evaluate(golden(*"a" * 200), router).summary.accuracy_by_coverage
    assert [point.answered for point in curve] == list(range(10, 201, 10))


@pytest.fixture
def halves(golden, replying):
    """Evaluate with these four replies in the half that chooses, and those in the other."""

    def run(first, second, target):
        ids = sorted((f"q{number}" for number in range(1, 9)), key=digest)
        replies = dict(zip(ids[::2] + ids[1::2], first + second, strict=True))
        router = replying(*(replies[key] for key in sorted(replies)))
        return evaluate(golden(*"a" * 8), router, target_accuracy=target)

    return run


def test_the_threshold_is_chosen_on_one_half_and_checked_on_the_other(halves):
    first = [said("a", 0.9), said("a", 0.7), said("b", 0.5), said("b", 0.3)]
    second = [said("a", 0.8), said("b", 0.7), said("a", 0.6), said("a", 0.6)]
    report = halves(first, second, 0.9)
    found = report.summary.threshold
    assert (found.threshold, found.chosen_on.accuracy, found.reached) == (0.7, 1, False)
    assert (found.checked_on.coverage, found.checked_on.accuracy) == (0.5, 0.5)
    assert "routes.target_missed" in [warning.code for warning in report.warnings]
    assert "at least 0.7 reaches the target of 90.0%" in report.to_text()
    lower = halves(first, second, 0.6).summary.threshold
    assert (lower.threshold, lower.checked_on.accuracy, lower.reached) == (0.5, 0.75, True)


@pytest.mark.parametrize(
    ("reply", "reason"), [(said("b", 0.9), "no threshold reaches"), ("a", "no confidence given")]
)
def test_without_a_threshold_there_is_the_reason(halves, reply, reason):
    report = halves([reply] * 4, [reply] * 4, 0.9)
    assert report.summary.threshold is None
    assert report.summary.notes["threshold"].startswith(reason)
    assert report.warnings[-1].code == "routes.no_threshold"

"""Scores of a classifier: by class, by confidence, and against another on the same items."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from eval_metrics.stats.contrasts.paired import paired_test
from eval_metrics.stats.intervals import DEFAULT_CONFIDENCE, Interval
from eval_metrics.stats.kinds import SCALAR, Mean, Rate
from eval_metrics.stats.sample import Sample

CALIBRATION_BINS = 10


@dataclass(frozen=True)
class HitCount:
    """A number of items, and how many of them were right."""

    total: int
    matched: int

    @property
    def share(self) -> float | None:
        return self.matched / self.total if self.total else None


@dataclass(frozen=True)
class ClassScore:
    """One class's scores. Precision is None if it is never predicted, recall if never expected."""

    expected: int
    predicted: int
    matched: int
    precision: float | None
    recall: float | None
    f1: float


@dataclass(frozen=True)
class CalibrationBin:
    """The items whose confidence is over `low` and at most `high`. The first bin also holds 0."""

    low: float
    high: float
    n: int
    mean_confidence: float
    accuracy: float


@dataclass(frozen=True)
class Calibration:
    """How well `n` confidences foretold which items were right."""

    n: int
    expected_calibration_error: float
    brier_score: float
    bins: list[CalibrationBin]


def accuracy(
    hits: Sequence[bool], confidence: float = DEFAULT_CONFIDENCE
) -> tuple[float, Interval]:
    """The share of hits among one or more items, with its interval."""
    sample = Sample.of(hits)
    return _value(Rate(), sample), Rate().intervals(sample, confidence)[SCALAR]


def tallies(keys: Sequence[str | None], hits: Sequence[bool]) -> dict[str, HitCount]:
    """Items and hits for each key but None, in the order that the keys first appear."""
    cohorts = {key: at for at, key in enumerate(dict.fromkeys(keys))}
    cohort = np.array([cohorts[key] for key in keys], np.intp)
    sample = Sample((np.array(hits, bool),), np.arange(len(keys)), cohort, len(cohorts))
    counts = zip(cohorts, sample.sizes, sample.totals(sample.values[0]), strict=True)
    return {key: HitCount(total, matched) for key, total, matched in counts if key is not None}


def class_scores(expected: Sequence[str], predicted: Sequence[str | None]) -> dict[str, ClassScore]:
    """Each class that is expected or predicted. A prediction of None is a miss and no class."""
    hits = [wanted == given for wanted, given in zip(expected, predicted, strict=True)]
    by_expected, by_predicted = tallies(expected, hits), tallies(predicted, hits)
    nothing, scores = HitCount(0, 0), {}
    for label in by_expected | by_predicted:
        wanted, given = by_expected.get(label, nothing), by_predicted.get(label, nothing)
        f1 = 2 * wanted.matched / (wanted.total + given.total)
        scores[label] = ClassScore(
            wanted.total, given.total, wanted.matched, given.share, wanted.share, f1
        )
    return scores


def macro_f1(scores: dict[str, ClassScore]) -> float:
    return _value(Mean(), Sample.of([score.f1 for score in scores.values()]))


def calibration(confidences: Sequence[float], hits: Sequence[bool]) -> Calibration:
    """How far one or more confidences, from 0 to 1, are from the chance of being right."""
    stated, right = np.array(confidences, float), np.array(hits, bool)
    edges = [at / CALIBRATION_BINS for at in range(CALIBRATION_BINS + 1)]
    bin_of = np.searchsorted(edges[1:-1], stated)
    bins = [
        CalibrationBin(
            low=edges[at],
            high=edges[at + 1],
            n=int(inside.sum()),
            mean_confidence=_value(Mean(), Sample.of(stated[inside])),
            accuracy=_value(Rate(), Sample.of(right[inside])),
        )
        for at in range(CALIBRATION_BINS)
        if (inside := bin_of == at).any()
    ]
    gap = math.fsum(part.n * abs(part.accuracy - part.mean_confidence) for part in bins)
    brier = _value(Mean(), Sample.of((stated - right) ** 2))
    return Calibration(len(stated), gap / len(stated), brier, bins)


def paired_change(
    old: Sequence[bool], new: Sequence[bool], confidence: float
) -> tuple[Interval, float]:
    """The interval of new minus old accuracy on the same items, and McNemar's exact p-value."""
    if len(old) < 2:
        return Interval(None, None, len(old), "too few items"), 1.0
    found = paired_test(np.array(new, float), np.array(old, float), confidence, are_shares=True)
    assert found.p_value is not None
    return Interval(*found.bounds, len(old), found.method), found.p_value


def _value(kind: Rate | Mean, sample: Sample) -> float:
    if (value := kind.value(sample)) is None:
        raise ValueError("there is no item to score")
    return value

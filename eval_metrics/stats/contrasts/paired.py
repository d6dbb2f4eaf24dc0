"""The interval and the test of a mean difference, from the differences on sampled tasks."""

import math
from typing import NamedTuple

import numpy as np

from eval_metrics.stats import intervals
from eval_metrics.stats.clusters import doubt
from eval_metrics.stats.contrasts.contrast import Student, reaching_zero
from eval_metrics.stats.intervals import ROUNDING, Bounds
from eval_metrics.stats.sums import Array

# With this many tasks on which two shares differ, the spread of the differences is trusted in full.
_TRUSTED_FROM_DIFFERENCES = 12


class Inference(NamedTuple):
    """The bounds and the p-value of a mean difference, and the lowest p that its test can give."""

    bounds: Bounds
    p_value: float | None
    method: str
    smallest_p: float = 0.0


def paired_test(values: Array, base: Array, confidence: float, *, are_shares: bool) -> Inference:
    """Student's paired interval and test, made safe where few tasks differ.

    If all that differ do so by the same amount, as with one yes-or-no trial each, only the signs
    say anything, and the test is McNemar's exact one.
    """
    differences = task_differences(values, base)
    n, sizes = len(differences), np.abs(differences[differences != 0])
    estimate = mean_of_differences(differences, _imagined(sizes, n) if are_shares else 0)
    bounds = _bounds(differences, estimate, confidence, are_shares=are_shares)
    if len(sizes) and np.ptp(sizes) > 1e-9 * sizes.max():
        return Inference(bounds, estimate.p_value(), "t interval, t-test")
    p_value = sign_test(int(np.sum(differences > 0)), int(np.sum(differences < 0)))
    bounds = reaching_zero(bounds, p_value, confidence)
    test = "McNemar's exact test" if are_shares else "sign test"
    return Inference(bounds, p_value, f"t interval, {test}", math.ldexp(2, -n))


def _imagined(sizes: Array, tasks: int) -> float:
    """The square of one more difference between shares, which fades as more tasks differ.

    It is as large as the largest. Among few tasks, small differences count as less than one each,
    and ties may hide a difference of a half.
    """
    if not len(sizes):
        return 0.0
    largest, distrust = float(sizes.max()), float(doubt(tasks))
    squares = (sizes / largest) ** 2
    carrying = float(squares.sum() ** 2 / np.square(squares).sum())
    differing = len(sizes) - distrust * (len(sizes) - carrying)
    hidden = distrust * (1 - len(sizes) / tasks) * 0.5**2
    return max(0, 1 - differing / _TRUSTED_FROM_DIFFERENCES) * max(largest**2, hidden)


def task_differences(values: Array, base: Array) -> Array:
    """In order of size, so that the order of the tasks changes no sum, and without rounding."""
    differences = values - base
    differences[np.abs(differences) <= ROUNDING * np.abs(values)] = 0
    return np.sort(differences)


def mean_of_differences(differences: Array, imagined: float = 0) -> Student:
    """`imagined` is added to the sum of squares."""
    n, mean = len(differences), float(differences.mean())
    squares = float(np.square(differences - mean).sum()) + imagined
    return Student(mean, math.sqrt(squares / (n * (n - 1))), n - 1, abs(mean))


def sign_test(gained: int, lost: int) -> float:
    """The exact two-sided p-value of so uneven a split under a fair coin: McNemar's test."""
    fewer, more = sorted((gained, lost))
    if more - fewer <= 1:
        return 1.0
    from scipy.special import betainc

    return 2 * float(betainc(more, fewer + 1, 0.5))


def _bounds(
    differences: Array, estimate: Student, confidence: float, *, are_shares: bool
) -> Bounds:
    n, mean = len(differences), estimate.value
    is_flat = np.ptp(differences) <= 1e-9 * abs(mean)
    if is_flat and are_shares:
        # So large a share of all tasks may be unlike these, and differ by anything from −1 to 1.
        unseen = float(intervals.wilson(0, n, confidence)[1])
        return mean - unseen * (1 + mean), mean + unseen * (1 - mean)
    if is_flat:
        return (mean, mean) if n >= intervals.CONSTANT_FROM_UNITS else (None, None)
    bounds = estimate.bounds(confidence)
    return within_one(bounds) if are_shares else bounds


def within_one(bounds: Bounds) -> Bounds:
    """Two shares cannot differ by more than 1."""
    low, high = bounds
    return None if low is None else max(low, -1.0), None if high is None else min(high, 1.0)

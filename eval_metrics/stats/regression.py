"""Whether a change made a metric worse, and how much worse it could be without that showing."""

from collections.abc import Sequence
from typing import NamedTuple

from eval_metrics.stats.contrasts import Contrast
from eval_metrics.stats.intervals import normal_quantile
from eval_metrics.stats.permutation import holm
from eval_metrics.stats.power import DEFAULT_POWER, power_quantile


class Drop(NamedTuple):
    """A change, signed so that worse is positive. A size is None where the data bounds none.

    `at_most` is the largest drop within the interval. `detectable` is about the smallest drop that
    would be shown four times in five, so any smaller one may well have been missed.
    """

    size: float
    at_most: float | None
    detectable: float | None
    p_adjusted: float | None
    is_shown_worse: bool
    is_shown_better: bool

    def is_shown_under(self, margin: float) -> bool:
        """The test of non-inferiority."""
        return self.at_most is not None and self.at_most < margin


def judge_drops(
    contrasts: Sequence[Contrast], higher_is_better: Sequence[bool], confidence: float
) -> list[Drop]:
    """One for each contrast of new minus old that a gate holds.

    Holm's adjustment covers them all, so that more metrics or systems bring no more false alarms.
    """
    adjusted = holm([contrast.p_value for contrast in contrasts])
    return [
        _drop(contrast, -1 if higher else 1, p, confidence)
        for contrast, higher, p in zip(contrasts, higher_is_better, adjusted, strict=True)
    ]


def _drop(contrast: Contrast, sign: int, p_adjusted: float | None, confidence: float) -> Drop:
    size = sign * contrast.difference + 0.0
    bound = contrast.bounds[1] if sign > 0 else contrast.bounds[0]
    at_most = None if bound is None else sign * bound + 0.0
    detectable = None
    if at_most is not None and contrast.smallest_p < 1 - confidence:
        critical = normal_quantile(confidence)
        detectable = (at_most - size) * (critical + power_quantile(DEFAULT_POWER)) / critical
    is_shown = p_adjusted is not None and p_adjusted < 1 - confidence
    return Drop(size, at_most, detectable, p_adjusted, is_shown and size > 0, is_shown and size < 0)

"""Independent units, compared within strata and then combined."""

import math
from functools import cached_property

import numpy as np

from eval_metrics.stats import intervals
from eval_metrics.stats.clusters import Clusters
from eval_metrics.stats.contrasts.contrast import Student
from eval_metrics.stats.permutation import Deal
from eval_metrics.stats.sums import Array, sums, total


class Strata:
    """The units of a group and of a baseline, in strata that each have some of both.

    Strata are numbered from 0 with no gap. A *cell* is one side of one stratum. The weights are
    Mantel and Haenszel's unless others are given: a stratum counts for as much as it can say about
    a difference.
    """

    def __init__(
        self,
        totals: Array,
        sizes: Array,
        stratum: Array,
        is_base: Array,
        weights: Array | None = None,
    ) -> None:
        self._stratum, self._is_base = stratum, is_base
        self._strata = int(stratum.max()) + 1
        self._cells = Clusters(totals, sizes, 2 * stratum + is_base, 2 * self._strata)
        self._counts = self._cells.count.reshape(-1, 2)
        self._information = self._counts.prod(1) / self._counts.sum(1)
        self.weights = self._information if weights is None else weights
        self._shares = self.weights / total(self.weights)
        emphasis = self.weights / self._information
        is_even = np.ptp(emphasis) <= intervals.ROUNDING * emphasis.max()
        self._emphasis = np.ones(self._strata) if is_even else emphasis

    def effective_sizes(self, confidence: float) -> list[float]:
        """For each side, the number of independent trials that its weighted share is worth.

        A small stratum cannot show that its rows vary independently; all together, they may.
        """
        cells = self._cells
        sides = Clusters(cells.totals, cells.sizes, self._is_base.astype(np.intp), 2)
        gain = np.tile(sides.effective_size(confidence, sides.size) / sides.kish, self._strata)
        borrowed = np.minimum(gain * cells.kish, cells.size)
        sizes = np.maximum(cells.effective_size(confidence, cells.size), borrowed).reshape(-1, 2)
        return [1 / total(self._shares**2 / side) for side in sizes.T]

    def mean_difference(self) -> Student:
        """Welch's estimate where every cell has two units; else a regression on strata and side.

        The regression's HC2 standard error is the paired t-test's when every cell has one unit.
        """
        counts, means = self._counts, self._cells.mean.reshape(-1, 2)
        difference = total(self._shares * (means[:, 0] - means[:, 1]))
        values = _unit_values(self._cells)
        magnitude = float(np.abs(values).max())
        fewest, most = sorted(counts.sum(0).tolist())
        if counts.min() > 1:
            variances = (self._shares[:, None] * self._cells.standard_error.reshape(-1, 2)) ** 2
            degrees = intervals.welch_degrees(variances, counts - 1)
            if most >= 2 * fewest:  # the smaller side may look steady by luck, which Welch rewards
                degrees = min(degrees, fewest - self._strata)
            return Student(difference, math.sqrt(total(variances.ravel())), degrees, magnitude)
        if fewest < 2:
            return Student(difference, math.nan, 0)
        at, units = self._stratum, counts.sum(1)
        side = ~self._is_base - (counts[:, 0] / units)[at]
        residuals = values - (sums(at, values, self._strata) / units)[at] - difference * side
        pull = (self._shares / self._information)[at] * side
        leverage = 1 / units[at] + pull * side
        variance = total((pull * residuals) ** 2 / (1 - leverage))
        return Student(difference, math.sqrt(variance), fewest - 1, magnitude)

    @cached_property
    def deal(self) -> Deal:
        both = Clusters(self._cells.totals, self._cells.sizes, self._stratum, self._strata)
        scores = _unit_values(both) * self._emphasis[self._stratum]
        return Deal(scores, self._stratum, ~self._is_base)


def _unit_values(clusters: Clusters) -> Array:
    """A value for each unit, whose mean and its standard error are those of the ratio of totals."""
    if (clusters.sizes == 1).all():
        return clusters.totals
    at = clusters.group
    values: Array = clusters.mean[at] + clusters.residuals / (clusters.size / clusters.count)[at]
    return values

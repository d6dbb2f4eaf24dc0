"""The spread between clusters: the tasks, or the runs, that were sampled independently."""

from functools import cached_property

import numpy as np

from eval_metrics.stats import intervals
from eval_metrics.stats.sums import Array, sums

# With this many tasks, their own spread is trusted in full.
_TRUSTED_FROM_TASKS = 50


class Clusters:
    """A ratio of totals in each of several groups, from each cluster's total and size.

    Every attribute has an entry for each group, which is NaN if the group has too few clusters.
    """

    def __init__(self, totals: Array, sizes: Array, group: Array, groups: int) -> None:
        self.totals, self.sizes = totals.astype(float, copy=False), sizes.astype(float, copy=False)
        self.group, self._groups = group, groups
        self.count = np.bincount(group, minlength=groups)
        self.size = self.sum(self.sizes)
        self.mean = quotient(self.sum(self.totals), self.size)
        # Kish's size: the number of clusters of equal size that are worth as much as these.
        self.kish = quotient(self.size**2, self.sum(self.sizes**2))

    def sum(self, values: Array) -> Array:
        return sums(self.group, values, self._groups)

    @cached_property
    def residuals(self) -> Array:
        residuals: Array = self.totals - self.mean[self.group] * self.sizes
        return residuals

    @cached_property
    def standard_error(self) -> Array:
        """The usual cluster-robust one. With equal sizes it is that of the clusters' means."""
        squares = quotient(self.sum(self.residuals**2) * self.count, self.count - 1)
        return quotient(np.sqrt(squares), self.size)

    @cached_property
    def variance(self) -> Array:
        """That of the mean. A large cluster pulls the mean its way, which this allows for."""
        unexplained = 1 - self.sizes / self.size[self.group]
        squares = np.nan_to_num(quotient(self.residuals**2, unexplained))
        return np.where(self.count > 1, quotient(self.sum(squares), self.size**2), np.nan)

    def effective_size(
        self, confidence: float, most: Array, imagined: Array | float = 1.0
    ) -> Array:
        """The number of independent yes-or-no trials that would say as much about a share.

        It lies between Kish's size and `most`. A few clusters can agree by luck, so their spread
        is pooled with that of `imagined` clusters that are all yes or all no. Since the spread is
        an estimate, the size also shrinks by (z/t)².
        """
        binomial = self.mean * (1 - self.mean)
        may_gain = (binomial > 0) & (self.kish >= 2) & (most > self.kish * (1 + 1e-9))
        if not may_gain.any():
            return self.kish
        critical = intervals.t_quantiles(confidence, np.where(may_gain, self.kish - 1, 0))
        shrinkage = (intervals.normal_quantile(confidence) / critical) ** 2
        variance = self.variance + quotient(imagined * binomial, self.kish * self.count)
        size = quotient(shrinkage * binomial, np.maximum(variance, intervals.ROUNDING**2))
        return np.where(may_gain, np.clip(size, self.kish, most), self.kish)


def doubt(tasks: Array | int) -> Array:
    """How far to distrust the spread of so many tasks: 1 up to 25 of them, and 0 from 50 on."""
    return np.asarray(np.clip(2 - 2 * tasks / _TRUSTED_FROM_TASKS, 0, 1))


def quotient(numerator: Array, denominator: Array) -> Array:
    """NaN where the denominator is not above 0."""
    result: Array = numerator / np.where(denominator > 0, denominator, np.nan)
    return result

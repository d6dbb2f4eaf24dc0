"""From a pilot: where the variance lies, what a design can detect, and how many tasks it needs."""

import math
from bisect import bisect_left
from dataclasses import dataclass

import numpy as np

from eval_metrics.stats.estimation import Units
from eval_metrics.stats.intervals import DEFAULT_CONFIDENCE, ROUNDING, normal_quantile, t_quantile
from eval_metrics.stats.kinds import SCALAR, Kind
from eval_metrics.stats.sample import Array, Sample
from eval_metrics.stats.sums import total

DEFAULT_POWER = 0.8
MAX_TASKS = 10**9


def power_quantile(power: float) -> float:
    return normal_quantile(2 * power - 1)


@dataclass(frozen=True)
class Pilot:
    """The variance of the difference of two systems on a task, as a pilot shows it.

    With k trials it is `between + within / k`. Those two are None if the pilot repeated too few
    tasks to tell them apart, and `variance` is that at its own `trials`, their harmonic mean.
    A pilot of one system is not `paired`: it is taken twice, as if the other system found quite
    other tasks hard, which is the cautious case.
    """

    tasks: int
    trials: float
    variance: float
    between: float | None
    within: float | None
    is_paired: bool
    is_yes_or_no: bool

    @classmethod
    def of(cls, kind: Kind, sample: Sample, key: str = SCALAR) -> "Pilot | None":
        """From one cohort, or two on the tasks that they share.

        It is None if the key is no mean of runs, or there are under two tasks, or nothing varies.
        """
        sample = sample.on_shared_tasks()
        sides = [units for side in sample.split() if len(side) and (units := kind.units(side, key))]
        if not sides or (tasks := len(sides[0].sample.by_task)) < 2:
            return None
        means, spreads, trials = map(np.array, zip(*map(_by_task, sides), strict=True))
        is_paired = len(sides) > 1
        values, copies = (means[0] - means[1], 1) if is_paired else (means[0], 2)
        variance = copies * float(np.sort(values).var(ddof=1))
        if variance <= (ROUNDING * np.abs(means).max()) ** 2:
            return None
        between = within = None
        if ((trials > 1).sum(1) >= 2).all():
            of_trials = [
                total(s[n > 1]) / np.sum(n > 1) for s, n in zip(spreads, trials, strict=True)
            ]
            noise = sum(s * total(1 / n) / tasks for s, n in zip(of_trials, trials, strict=True))
            between = max(0.0, variance - copies * float(noise))
            within = copies * float(sum(of_trials))
        typical = trials.size / total(1 / trials.ravel())
        is_yes_or_no = all(side.is_yes_or_no[0] and (side.sizes == 1).all() for side in sides)
        return cls(tasks, typical, variance, between, within, is_paired, bool(is_yes_or_no))

    def detectable(
        self, power: float = DEFAULT_POWER, confidence: float = DEFAULT_CONFIDENCE
    ) -> float:
        """The smallest difference that a design like the pilot's shows with this power."""
        return self._detectable(self.tasks, self.variance, self.trials, power, confidence)

    def tasks_needed(
        self,
        difference: float,
        trials: int,
        power: float = DEFAULT_POWER,
        confidence: float = DEFAULT_CONFIDENCE,
    ) -> int | None:
        """None if the pilot cannot tell what so many trials bring, or no design would do."""
        if self.between is not None and self.within is not None:
            variance = self.between + self.within / trials
        elif trials == 1:
            variance = self.variance
        else:
            return None
        if self.is_yes_or_no and trials == 1:  # at least this share of the tasks must differ
            variance = max(variance, difference * (1 - difference))

        def suffices(tasks: int) -> bool:
            return self._detectable(tasks, variance, trials, power, confidence) <= difference

        tasks = bisect_left(range(MAX_TASKS), True, lo=2, key=suffices)
        return tasks if tasks < MAX_TASKS else None

    def _detectable(
        self, tasks: int, variance: float, trials: float, power: float, confidence: float
    ) -> float:
        if not self.is_yes_or_no or trials > 1:
            errors = t_quantile(confidence, tasks - 1) + t_quantile(2 * power - 1, tasks - 1)
            return errors * math.sqrt(variance / tasks)
        # McNemar's exact test, by Connor's formula with a correction for continuity. It is a
        # quadratic in the difference, whose square adds to the variance under the null.
        critical = normal_quantile(confidence) ** 2 / tasks
        offset = power_quantile(power) * math.sqrt(variance / tasks) + 1 / tasks
        if critical >= 1:
            return math.inf
        root = math.sqrt(critical * (offset**2 + (1 - critical) * variance))
        return (offset + root) / (1 - critical)


def _by_task(units: Units) -> tuple[Array, Array, Array]:
    """Each task's mean, the variance of its trials, and their number."""
    tasks, values = units.sample.by_task, units.totals / units.sizes
    means = tasks.sum(values) / tasks.sizes
    squares = tasks.sum((values - means[tasks.index]) ** 2)
    return means, squares / np.maximum(tasks.sizes - 1, 1), tasks.sizes

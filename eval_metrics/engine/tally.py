"""Deal a metric's observations out to cohorts."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from eval_metrics.columns.columns import Array
from eval_metrics.engine.cohorts import OUTSIDE, Cohorts
from eval_metrics.engine.observations import Observations
from eval_metrics.runs.runs import Runs
from eval_metrics.stats.sample import Sample


class Tally:
    """The observations that count in each cohort, and those that had to be left out.

    `counted` and `left_out` have an entry for each observation. `split` marks those whose runs
    are not all in one cohort.
    """

    def __init__(self, seen: Observations, runs: Runs, cohorts: Cohorts) -> None:
        self.seen, self._runs, self._cohorts = seen, runs, cohorts
        cohort = cohorts.of_run[seen.run]
        concerned, self.split = cohort != OUTSIDE, seen.shared
        if seen.sharing:
            cohort[seen.shared] = seen.sharing.common(cohorts.of_run)
            concerned[seen.shared] = seen.sharing.has_any(cohorts.selected)
            self.split = seen.shared & (cohort == OUTSIDE)
        self.counted = concerned & ~self.split & ~seen.unreadable
        self.left_out = concerned & ~self.counted
        kept = slice(None) if self.counted.all() else self.counted
        values = tuple(array[kept] for array in seen.values)
        self.sample = Sample(values, seen.run[kept], cohort[kept], len(cohorts))

    @cached_property
    def lost_some(self) -> Array:
        """For each cohort, whether something that may be its own was left out."""
        seen = self.seen
        if seen.sharing:
            sharers = seen.sharing.runs_of(self.left_out[seen.shared])
            runs = np.concatenate([seen.run[self.left_out & ~seen.shared], sharers])
        else:
            runs = seen.run[self.left_out]
        lost: Array = self._cohorts.count(runs) > 0
        return lost

    @cached_property
    def samples(self) -> list[Sample]:
        """Each cohort's observations by run. A shared row goes with one of its runs."""
        seen, rank, run = self.seen, self._runs.rank, self.seen.run.copy()
        if seen.sharing:
            run[seen.shared] = seen.sharing.representatives(rank)
        return replace(self.sample, unit=rank[run[self.counted]]).split()

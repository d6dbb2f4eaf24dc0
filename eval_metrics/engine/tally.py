"""Deal a metric's observations out to cohorts."""

from functools import cached_property

import numpy as np

from eval_metrics.columns.columns import Array, where_true
from eval_metrics.engine.cohorts import OUTSIDE, Cohorts
from eval_metrics.engine.observations import Observations
from eval_metrics.engine.tasks import Tasks
from eval_metrics.runs.runs import Runs
from eval_metrics.stats.sample import Sample


class Tally:
    """The observations that count in each cohort, and those that had to be left out.

    `counted` and `left_out` have an entry for each observation. `split` marks those whose runs
    are not all in one cohort. In `sample`, the unit is the run.
    """

    def __init__(
        self, seen: Observations, runs: Runs, cohorts: Cohorts, tasks: Tasks, sampled: bool
    ) -> None:
        self.seen, self._cohorts = seen, cohorts
        run = seen.run
        is_each_run = not seen.sharing and len(run) == len(runs) and (run[1:] > run[:-1]).all()
        cohort = cohorts.of_run if is_each_run else cohorts.of_run[run]
        concerned, self.split = cohort != OUTSIDE, seen.shared
        if seen.sharing:
            run = run.copy()
            run[seen.shared] = seen.sharing.representatives(runs.rank)
            cohort[seen.shared] = seen.sharing.common(cohorts.of_run)
            concerned[seen.shared] = seen.sharing.has_any(cohorts.selected)
            self.split = seen.shared & (cohort == OUTSIDE)
        self.counted = concerned & ~self.split & ~seen.unreadable
        self.left_out = concerned & ~self.counted
        kept = where_true(self.counted)
        values = tuple(array[kept] for array in seen.values)
        run = run[kept]
        self.sample = Sample(
            values,
            run,
            cohort[kept],
            len(cohorts),
            tasks.of_run[kept if is_each_run else run],
            sampled,
            has_tasks=tasks.named > 0,
        )

    @cached_property
    def possible_owners_of_left_out(self) -> Array:
        seen = self.seen
        if not seen.sharing:
            owners: Array = seen.run[self.left_out]
            return owners
        sharers = seen.sharing.runs_of(self.left_out[seen.shared])
        return np.concatenate([seen.run[self.left_out & ~seen.shared], sharers])

    @cached_property
    def lost_some(self) -> Array:
        """For each cohort, whether something that may be its own was left out."""
        lost: Array = self._cohorts.count(self.possible_owners_of_left_out) > 0
        return lost

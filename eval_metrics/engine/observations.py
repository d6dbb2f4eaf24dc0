"""What a metric sees of the runs, whatever cohorts they are then sorted into."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from eval_metrics.columns.columns import Array, where_true
from eval_metrics.stats.kinds import Kind


class Sharing(ABC):
    """The observations that may belong to any of several runs, in their order.

    Such an observation counts in a cohort that has all of its runs, and in no other.
    """

    @abstractmethod
    def common(self, label_of_run: Array) -> Array:
        """For each, the label that all of its runs have; -1 if they differ."""

    @abstractmethod
    def has_any(self, chosen_runs: Array) -> Array:
        """For each, whether one of the chosen runs may own it."""

    @abstractmethod
    def runs_of(self, chosen: Array) -> Array:
        """The runs that may own one of the chosen observations."""

    @abstractmethod
    def representatives(self, rank_of_run: Array) -> Array:
        """For each, one of its runs, with which it is clustered in an interval."""


class Observations(NamedTuple):
    """The runs or rows that count towards a metric, or might have.

    `possible` says whether the inputs have the metric's columns and tables at all. `measured`
    has an entry for each run, and so has each of the `doubts`, which say why a gate should not
    trust the evidence of those runs. The other arrays have an entry for each observation.
    One that is `shared` is left out, unless `sharing` can place it. `unowned` counts the rows
    that belong to no run.
    """

    possible: bool
    measured: Array
    values: tuple[Array, ...]
    run: Array
    unreadable: Array
    shared: Array
    sharing: Sharing | None = None
    doubts: Mapping[str, Array] = {}
    unowned: int = 0


class RunValues(NamedTuple):
    """A metric of runs, with an entry for each run in each array. It is about those `among`."""

    possible: bool
    measured: Array
    values: tuple[Array, ...]
    among: Array
    unreadable: Array
    shared: Array
    doubts: Mapping[str, Array] = {}

    def observations(self, kind: Kind) -> Observations:
        counts, informative = self.among, kind.informative(self.values)
        if informative is not True:
            counts = counts & (informative | self.unreadable)
        kept = where_true(counts)
        run = np.arange(len(counts))[kept]
        return Observations(
            self.possible,
            self.measured,
            tuple(array[kept] for array in self.values),
            run,
            self.unreadable[kept],
            self.shared[kept],
            doubts=self.doubts,
        )

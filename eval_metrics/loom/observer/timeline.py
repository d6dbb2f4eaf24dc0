"""Which runs were under way at an instant, without a join.

The starts and ends of all windows cut time into *segments*, inside each of which the same runs
are open. A binary search finds an instant's segment, and prefix sums say whose it is.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from eval_metrics.columns.columns import Array
from eval_metrics.engine.observations import Sharing


class Timeline:
    """Windows, both ends inclusive. Each lies in a *scope*, and holds only its instants."""

    def __init__(self, run: Array, scope: Array, start: Array, end: Array) -> None:
        self._run = run.astype(np.int32)
        self._instants = np.concatenate([start, end + 1])
        self._instants.sort()
        self._only_scope = int(scope[0]) if len(scope) and scope.min() == scope.max() else None
        if self._only_scope is None:
            self._edges = np.sort(
                np.concatenate([self._keys(scope, start), self._keys(scope, end + 1)])
            )
        self._first, self._stop = self.segments(scope, start), self.segments(scope, end + 1)
        self._length = len(self._instants) + 1

    def _keys(self, scope: Array, instant: Array) -> Array:
        """Numbers that order by scope and then by time."""
        place = np.searchsorted(self._instants, instant, side="right")
        keys: Array = scope.astype(np.int64) * (len(self._instants) + 1) + place
        return keys

    def segments(self, scope: Array, instant: Array) -> Array:
        """The segment of each instant. No run is open in segment 0."""
        if self._only_scope is None:
            found = np.searchsorted(self._edges, self._keys(scope, instant), side="right")
        else:
            found = np.searchsorted(self._instants, instant, side="right")
            found[scope != self._only_scope] = 0
        return found.astype(np.int32)

    def _sum(self, by_window: Array) -> Array:
        """For each segment, the sum over the windows that are open in it. Wrapping cancels out."""
        steps = np.zeros(self._length, by_window.dtype)
        np.add.at(steps, self._first, by_window)
        np.subtract.at(steps, self._stop, by_window)
        return np.cumsum(steps, dtype=steps.dtype, out=steps)

    @cached_property
    def open_runs(self) -> Array:
        return self._sum(np.ones(len(self._run), np.int32))

    @cached_property
    def only_run(self) -> Array:
        """For each segment in which one run is open, that run."""
        return self._sum(self._run)

    def common(self, label: Array) -> Array:
        """For each segment, the label that all of its runs have; -1 if they differ."""
        labels = label[self._run].astype(np.int64)
        count = np.maximum(self.open_runs, 1)
        total, squares = self._sum(labels), self._sum(labels**2)
        mean = total // count
        return np.where((total == mean * count) & (squares == mean * total), mean, -1)

    def has_any(self, chosen_runs: Array) -> Array:
        """For each segment, whether one of the chosen runs is open in it."""
        found: Array = self._sum(chosen_runs[self._run].astype(np.int32)) > 0
        return found

    def runs_in(self, segments: Array) -> Array:
        """The runs that are open in any of the segments."""
        before = np.concatenate([[0], np.cumsum(np.bincount(segments, minlength=self._length))])
        runs: Array = self._run[before[self._stop] > before[self._first]]
        return runs

    def last_to_end(self, rank: Array) -> Array:
        """For each segment, the open run that ends last; of several, the highest in rank."""
        by_end = np.lexsort((rank[self._run], self._stop))
        latest = np.zeros(self._length, np.int64)
        np.maximum.at(latest, self._first[by_end], np.arange(len(by_end)))
        runs: Array = self._run[by_end[np.maximum.accumulate(latest)]]
        return runs


@dataclass(frozen=True)
class SharedByTime(Sharing):
    """Rows whose time lies in the windows of several runs."""

    timeline: Timeline
    segments: Array

    def common(self, label_of_run: Array) -> Array:
        return self.timeline.common(label_of_run).take(self.segments)

    def has_any(self, chosen_runs: Array) -> Array:
        return self.timeline.has_any(chosen_runs).take(self.segments)

    def runs_of(self, chosen: Array) -> Array:
        return self.timeline.runs_in(self.segments[chosen])

    def representatives(self, rank_of_run: Array) -> Array:
        return self.timeline.last_to_end(rank_of_run).take(self.segments)

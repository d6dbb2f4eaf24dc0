"""One metric in every cohort: its values, and the reason for each null."""

from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from eval_metrics.columns.columns import Array
from eval_metrics.engine.cohorts import OUTSIDE, Cohorts
from eval_metrics.engine.metric import FromBenchmark, Metric
from eval_metrics.engine.observations import Observations
from eval_metrics.loom.campaign import Campaign
from eval_metrics.loom.observer.rows import SHARED
from eval_metrics.stats.kinds import COUNT, Sum, Values
from eval_metrics.stats.sample import Sample

UPSTREAM_MISSING = "upstream data missing"
DENOMINATOR_ZERO = "denominator zero"


class Measurement(NamedTuple):
    """Each array has an entry for each cohort.

    `lacks_data` gives a null its reason, `measured` counts runs, `counted` observations, and
    `lost_some` says that rows or runs were left out. `shared` and `unreadable` count those, over
    all the cohorts.
    """

    metric: Metric
    values: Values
    lacks_data: Array
    measured: Array
    counted: list[int]
    lost_some: Array
    shared: int = 0
    unreadable: int = 0

    def reason(self, cohort: int) -> str:
        return UPSTREAM_MISSING if self.lacks_data[cohort] else DENOMINATOR_ZERO

    def has_nulls(self, among: Array) -> bool:
        cohorts = np.flatnonzero(among).tolist()
        return any(values[at] is None for values in self.values.values() for at in cohorts)


def read_benchmark(
    metric: Metric, source: FromBenchmark, campaign: Campaign, cohorts: Cohorts
) -> Measurement:
    """No run owns a benchmark, so no group has one."""
    figures = {} if cohorts.fields else source.read(campaign.benchmarks.get(source.benchmark, {}))
    has_no_samples = figures.get(COUNT) == 0
    values: Values = {
        key: [None if has_no_samples else figures.get(key)] * len(cohorts)
        for key in metric.kind.keys
    }
    lacks_data = np.full(len(cohorts), not has_no_samples)
    return Measurement(
        metric, values, lacks_data, cohorts.sizes, [0] * len(cohorts), np.zeros(len(cohorts), bool)
    )


class Tally:
    """A metric's observations, dealt out to cohorts."""

    def __init__(
        self, metric: Metric, seen: Observations, campaign: Campaign, cohorts: Cohorts
    ) -> None:
        self._metric, self._seen, self._campaign, self._cohorts = metric, seen, campaign, cohorts
        cohort = cohorts.of_owner[seen.owner]
        self._concerned = cohort != OUTSIDE
        self._split = seen.shared
        if seen.segment is not None and seen.shared.any():
            timeline, segments = campaign.ownership.timeline, seen.segment[seen.shared]
            cohort[seen.shared] = timeline.common(cohorts.of_run)[segments]
            self._concerned[seen.shared] = timeline.has_any(cohorts.selected)[segments]
            self._split = seen.shared & (cohort == OUTSIDE)
        self._counted = self._concerned & ~self._split & ~seen.unreadable
        kept = slice(None) if self._counted.all() else self._counted
        values = tuple(array[kept] for array in seen.values)
        self.sample = Sample(values, seen.owner[kept], cohort[kept], len(cohorts))

    def measurement(self) -> Measurement:
        seen, cohorts = self._seen, self._cohorts
        left_out = self._concerned & ~self._counted
        lost_some = cohorts.count(self._possible_owners(left_out)) > 0
        measured = cohorts.sizes if seen.measured.all() else cohorts.count(seen.measured)
        unmeasured = np.where(cohorts.sizes == 0, not seen.possible, measured == 0)
        if isinstance(self._metric.kind, Sum):  # nothing adds up to 0 only if no run is unknown
            unmeasured |= (measured < cohorts.sizes) & (np.array(self.sample.sizes) == 0)
        values = self._metric.kind.values(self.sample)
        for cohort in np.flatnonzero(unmeasured).tolist():
            for by_cohort in values.values():
                by_cohort[cohort] = None
        shared = int(np.sum(left_out & self._split))
        unreadable = int(left_out.sum()) - shared
        return Measurement(
            self._metric,
            values,
            unmeasured | lost_some,
            measured,
            self.sample.sizes,
            lost_some,
            shared,
            unreadable,
        )

    def _possible_owners(self, chosen: Array) -> Array:
        owners = self._seen.owner[chosen]
        if self._seen.segment is None or not (owners == SHARED).any():
            return owners
        segments = self._seen.segment[chosen][owners == SHARED]
        sharers = self._campaign.ownership.timeline.runs_in(segments)
        return np.concatenate([owners[owners != SHARED], sharers])

    @cached_property
    def samples(self) -> list[Sample]:
        """Each cohort's observations by run. A shared row goes with one of its runs."""
        rank, owner = self._campaign.runs.rank, self.sample.unit.copy()
        if self._seen.segment is not None and (shared := owner == SHARED).any():
            segments = self._seen.segment[self._counted][shared]
            owner[shared] = self._campaign.ownership.timeline.last_to_end(rank)[segments]
        return replace(self.sample, unit=rank[owner]).split()

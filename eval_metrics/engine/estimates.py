"""The one form in which the engine gives a number. Records, differences and cells are views."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from eval_metrics.columns.columns import Array
from eval_metrics.engine.cohorts import Cohorts
from eval_metrics.engine.evidence import Evidence
from eval_metrics.engine.metric import Metric, Observable, Summary
from eval_metrics.engine.nulls import Cause, Null, Reason
from eval_metrics.engine.tally import Tally
from eval_metrics.stats.intervals import DEFAULT_CONFIDENCE, NO_INTERVAL, Interval
from eval_metrics.stats.kinds import COUNT, PassAt, PassHat, Sum, Values
from eval_metrics.stats.sample import Number

_UNGROUPED = Cause("ungrouped output", "", "you", "No run owns a benchmark: leave out --group-by.")
_ONLY_ERRORS = Cause("runs that did not error", "", "you", "Repeat the runs that errored.")
_WHOLE_ROWS = Cause(
    "rows that are readable and not shared with other runs",
    "",
    "whatever records them",
    "Have each row written with its run_id and a readable value.",
)


class Estimate(NamedTuple):
    """One number of one cohort: a value, or else a `null` that says why there is none.

    `counted` is the number of runs or rows that went into it.
    """

    value: Number | None
    null: Null | None
    counted: int
    interval: Interval | None = None


@dataclass(frozen=True)
class Estimates:
    """The estimates of one metric, for each of its keys in each cohort.

    Each list and array has an entry for each cohort. `measured` counts runs, `counted` counts
    observations, and `lost_some` says that rows or runs were left out; `shared` and `unreadable`
    count those over all the cohorts. `causes` says what the cohorts that lack data are missing.
    """

    metric: Metric
    values: Values
    lacks_data: Array
    measured: Array
    counted: list[int]
    lost_some: Array
    causes: tuple[Cause, ...] = ()
    intervals: dict[str, list[Interval]] = field(default_factory=dict)
    shared: int = 0
    unreadable: int = 0

    def at(self, cohort: int, key: str) -> Estimate:
        value = self.values[key][cohort]
        null = self.null(cohort) if value is None else None
        interval = self.intervals[key][cohort] if key in self.intervals else None
        return Estimate(value, null, self.counted[cohort], interval)

    def null(self, cohort: int) -> Null:
        if self.lacks_data[cohort]:
            return Null(Reason.UPSTREAM_MISSING, self.causes)
        return Null(Reason.DENOMINATOR_ZERO)

    def has_nulls(self, among: Array) -> bool:
        return _has_nulls(self.values, among)


def _has_nulls(values: Values, among: Array) -> bool:
    cohorts = np.flatnonzero(among).tolist()
    return any(by_cohort[at] is None for by_cohort in values.values() for at in cohorts)


def from_summary(metric: Metric, basis: Summary, evidence: Evidence, cohorts: Cohorts) -> Estimates:
    figures = {} if cohorts.fields else basis.figures(evidence)
    has_no_samples = figures.get(COUNT) == 0
    values: Values = {
        key: [None if has_no_samples else figures.get(key)] * len(cohorts)
        for key in metric.kind.keys
    }
    lacks_data, none_lost = np.full(len(cohorts), not has_no_samples), np.zeros(len(cohorts), bool)
    causes = []
    if _has_nulls(values, lacks_data):
        causes.append(_UNGROUPED if cohorts.fields else basis.cause(evidence))
    return Estimates(
        metric, values, lacks_data, cohorts.sizes, [0] * len(cohorts), none_lost, tuple(causes)
    )


def from_tally(
    metric: Metric, tally: Tally, evidence: Evidence, cohorts: Cohorts, confidence: float | None
) -> Estimates:
    seen, kind = tally.seen, metric.kind
    measured = cohorts.sizes if seen.measured.all() else cohorts.count(seen.measured)
    unmeasured = np.where(cohorts.sizes == 0, not seen.possible, measured == 0)
    if isinstance(kind, Sum):  # nothing adds up to 0 only if no run is unknown
        unmeasured |= (measured < cohorts.sizes) & (np.array(tally.sample.sizes) == 0)
    if isinstance(kind, PassAt | PassHat):  # a task with fewer than k trials is not measured
        measured = measured - (tally.sample.counts - kind.counted(tally.sample).counts)
    values = kind.values(tally.sample)
    for cohort in np.flatnonzero(unmeasured).tolist():
        for by_cohort in values.values():
            by_cohort[cohort] = None
    lacks_data, causes = unmeasured | tally.lost_some, []
    if _has_nulls(values, lacks_data):
        causes = _causes(metric, evidence, cohorts, unmeasured & ~tally.lost_some)
    shared = int(np.count_nonzero(tally.left_out & tally.split))
    return Estimates(
        metric,
        values,
        lacks_data,
        measured,
        tally.sample.sizes,
        tally.lost_some,
        tuple(causes),
        {} if confidence is None else _intervals(metric, tally, confidence),
        shared,
        int(np.count_nonzero(tally.left_out)) - shared,
    )


def with_even_weights(estimates: Estimates, tally: Tally, confidence: float | None) -> Estimates:
    """The estimates when every task weighs the same, however many runs it has."""
    kind, values, intervals = estimates.metric.kind, dict(estimates.values), {}
    found = kind.balanced(tally.sample, confidence or DEFAULT_CONFIDENCE)
    for key in kind.compared_keys:
        pairs = [each.get(key, (None, NO_INTERVAL)) for each in found]
        values[key], intervals[key] = [value for value, _ in pairs], [each for _, each in pairs]
    return replace(estimates, values=values, intervals=intervals if confidence else {})


def _causes(metric: Metric, evidence: Evidence, cohorts: Cohorts, unmeasured: Array) -> list[Cause]:
    if not unmeasured.any():
        return [_WHOLE_ROWS]
    assert isinstance(metric.basis, Observable)
    runs = cohorts.selected if unmeasured.all() else cohorts.selected & unmeasured[cohorts.of_run]
    if metric.counts_faults and runs.any() and metric.basis.is_possible(evidence):
        runs = runs & ~evidence.runs.errored
        if not runs.any():
            return [_ONLY_ERRORS]
    return metric.basis.causes(evidence, runs)


def _intervals(metric: Metric, tally: Tally, confidence: float) -> dict[str, list[Interval]]:
    kind = metric.kind
    if not kind.estimated_keys:
        return {}
    found = kind.cohort_intervals(tally.sample, confidence)
    return {key: [each.get(key, NO_INTERVAL) for each in found] for key in kind.estimated_keys}

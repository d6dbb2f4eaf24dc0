"""Leaderboards: the systems of each group, on the tasks that all of them ran."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from eval_metrics.analysis.comparison.gaps import SUBTASK
from eval_metrics.analysis.comparison.strata import STRATA_FIELDS, divides_tasks
from eval_metrics.analysis.defaults import recorded_fields
from eval_metrics.analysis.design import outages
from eval_metrics.analysis.scorers import has_lower_is_better, why_not_comparable
from eval_metrics.columns.columns import Array
from eval_metrics.engine.cohorts import OUTSIDE, Cohorts, labels_of
from eval_metrics.engine.metric import Metric
from eval_metrics.engine.registry import MetricColumn
from eval_metrics.engine.settings import Sampling
from eval_metrics.engine.study import Study
from eval_metrics.stats.ranks import Standings, rank_cohorts
from eval_metrics.stats.sample import Sample


@dataclass(frozen=True)
class Place:
    """One system's row. Its true rank lies from `rank_low` to `rank_high`, where 1 is the best.

    `errors` counts all its errored runs, also those that the board leaves out.
    """

    system: str
    value: float | None
    low: float | None
    high: float | None
    rank_low: int | None
    rank_high: int | None
    tasks: int
    runs: int
    errors: int


@dataclass(frozen=True)
class Pair:
    """Two systems of a board, the better placed first. The difference is a minus b."""

    a: str
    b: str
    difference: float
    low: float | None
    high: float | None
    p_value: float | None
    p_adjusted: float | None
    shown: bool


@dataclass(frozen=True)
class Board:
    """The systems of one group, best first. One that has no value comes last.

    `cohorts` has each system's runs on the shared tasks. The tasks and runs that are left out are
    those which some of the systems lack. `unscored_errors` counts the errored runs of the first
    system that its score leaves out, since no score is known to be the worst. With an
    `obstacle`, which says why the values cannot be compared, there are no ranks and no pairs.
    """

    group: dict[str, str]
    rows: list[Place]
    pairs: list[Pair]
    tasks_left_out: int
    runs_left_out: int
    tasks_sampled: bool
    cohorts: Cohorts = field(repr=False, compare=False)
    unscored_errors: int = 0
    obstacle: str = ""

    @property
    def contenders(self) -> list[Place]:
        """The systems that no other is shown to beat."""
        return [row for row in self.rows if row.rank_low == 1]

    @property
    def leader(self) -> Place | None:
        """The system that is shown to beat every other, if there is one."""
        is_ranked = len(self.rows) > 1 and all(row.value is not None for row in self.rows)
        is_shown = is_ranked and self.rows[0].rank_high == 1 and not self.unscored_errors
        return self.rows[0] if is_shown else None

    def cohort_of(self, row: Place) -> int:
        return self.cohorts.keys.index((row.system,))


def boards(
    study: Study,
    column: MetricColumn,
    selected: Array,
    by: str,
    group_by: Sequence[str],
    confidence: float,
    tasks: Sampling | None = None,
) -> list[Board]:
    """A board for each group that has runs."""
    groups = Cohorts.of(study.evidence, selected, group_by, with_errored=True)
    return [
        _board(study, column, dict(zip(group_by, key, strict=True)), own, by, confidence, tasks)
        for at, key in enumerate(groups.keys)
        if (own := groups.of_run == at).any()
    ]


def on_frontier(
    costs: Sequence[float | None], qualities: Sequence[float | None]
) -> list[bool | None]:
    """For each system, whether no other is both as cheap and as good, and better in one way."""
    points = list(zip(costs, qualities, strict=True))
    known = [
        (cost, quality) for cost, quality in points if cost is not None and quality is not None
    ]
    return [
        None
        if cost is None or quality is None
        else not any(c <= cost and q >= quality and (c, q) != (cost, quality) for c, q in known)
        for cost, quality in points
    ]


def _board(
    study: Study,
    column: MetricColumn,
    group: dict[str, str],
    selected: Array,
    by: str,
    confidence: float,
    tasks: Sampling | None,
) -> Board:
    metric, everything = column.metric, study.cohorts(selected, [by])
    sample, is_shared = _shared(study, metric, everything, tasks)
    obstacle = why_not_comparable(metric, (study, selected))
    is_inverted = bool(obstacle) and has_lower_is_better(study, selected)
    standings = rank_cohorts(
        metric.kind,
        sample,
        column.key,
        higher_is_better=(metric.higher_is_better is not False) != is_inverted,
        by_task=bool(study.tasks.named),
        confidence=confidence,
        compared=_without_outages(study, metric, sample),
    )
    cohorts = everything.narrowed(is_shared, study.evidence.runs.errored)
    names, lost = [name for (name,) in cohorts.keys], everything.selected & ~is_shared
    pairs = [
        Pair(names[a], names[b], c.difference, *c.bounds, c.p_value, p_adjusted, shown)
        for a, b, c, p_adjusted, shown in standings.pairs
    ]
    sampled = any(row.interval.tasks_sampled for row in standings.rows)
    rows = _places(standings, cohorts, everything.errors.tolist())
    lost_tasks = study.tasks.count(everything.selected) - study.tasks.count(cohorts.selected)
    unscored = 0
    if standings.rows and metric.higher_is_better:
        is_unscored = study.evidence.runs.errored & ~study.observations(metric).measured
        unscored = int(everything.count(is_unscored)[standings.rows[0].cohort])
    if obstacle:
        rows, pairs = [replace(row, rank_low=None, rank_high=None) for row in rows], []
    left_out = lost_tasks, int(lost.sum())
    return Board(group, rows, pairs, *left_out, sampled, cohorts, unscored, obstacle)


def _without_outages(study: Study, metric: Metric, sample: Sample) -> Sample | None:
    """An outage lowers a system's value, but is no evidence that another system is better."""
    if metric.counts_errors or not (is_lost := outages(study)[sample.unit]).any():
        return None
    return metric.kind.counted(sample.take(~is_lost))


def shared_runs(study: Study, metric: Metric, selected: Array, by: str) -> Array:
    """The selected runs that a board of this metric counts."""
    return _shared(study, metric, study.cohorts(selected, [by]), None)[1]


def _shared(
    study: Study, metric: Metric, systems: Cohorts, tasks: Sampling | None
) -> tuple[Sample, Array]:
    """The observations in the strata that all systems have, and the runs on their shared tasks."""
    sample, is_shared = study.tally(metric, systems, tasks).sample, systems.of_any_run != OUTSIDE
    strata = [name for name in STRATA_FIELDS if name not in ("experiment_id", *systems.fields)]
    if divides_tasks(study, systems.of_any_run):
        strata.append(SUBTASK)
    for name in recorded_fields(study, is_shared, strata):
        labels = labels_of(study.evidence, name)
        common = replace(sample, task=labels.sort_keys()[sample.unit]).on_shared_tasks()
        if len(common):
            # A crash may have left no stratum, and must not be lost for that.
            runs = study.evidence.runs
            is_unplaced = ~labels.filled & (runs.errored | runs.failed[~labels.filled].all())
            is_shared &= np.isin(labels.sort_keys(), common.task) | is_unplaced
    if not is_shared[sample.unit].all():
        sample = sample.take(is_shared[sample.unit])
    if study.tasks.named and len(counted := metric.kind.counted(sample)):
        is_shared &= np.isin(study.tasks.of_run, counted.on_shared_tasks().task)
    return sample, is_shared


def _places(standings: Standings, cohorts: Cohorts, errors: list[int]) -> list[Place]:
    sizes, places = cohorts.sizes.tolist(), {}
    for at, value, interval, best, worst in standings.rows:
        counts = interval.tasks or interval.n, interval.n, errors[at]
        name = cohorts.keys[at][0]
        places[at] = Place(name, value, interval.low, interval.high, best, worst, *counts)
    for at, (name,) in enumerate(cohorts.keys):
        places.setdefault(at, Place(name, None, None, None, None, None, 0, sizes[at], errors[at]))
    return list(places.values())

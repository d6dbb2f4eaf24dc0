"""Apply a metric's declaration to a campaign: who is measured, and what is seen of them."""

from collections.abc import Iterable, Mapping, Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np

from eval_metrics.columns.columns import Array, Column, Columns
from eval_metrics.columns.types import Type
from eval_metrics.engine.metric import Metric, Observed, OverRows, OverRuns
from eval_metrics.loom.campaign import Campaign
from eval_metrics.loom.needs import Needs
from eval_metrics.loom.observer.rows import NOBODY, SHARED, Rows


class Observations(NamedTuple):
    """The runs or rows that count or might have, whatever the cohort.

    `measured` has an entry for each run, and the other arrays one for each observation.
    `possible` says whether the inputs have the columns and tables at all.
    """

    possible: bool
    measured: Array
    values: tuple[Array, ...]
    owner: Array
    unreadable: Array
    shared: Array
    # Only rows have one. A shared row counts in a cohort that has all the runs of its segment.
    segment: Array | None = None


def needs_of(metrics: Iterable[Metric], declared_types: Mapping[str, Type]) -> Needs:
    needs = Needs(declared_types)
    for metric in metrics:
        needs.add_tables(metric.tables)
        if isinstance(source := metric.source, OverRuns):
            # No built-in metric looks inside a hash; a user's condition may.
            fields = needs.outlined if metric.number else needs.fields
            fields.update(source.fields, source.optional, [source.probe] if source.probe else [])
    return needs


def usable_rows(metric: Metric, campaign: Campaign) -> dict[str, Rows]:
    """The rows of the metric's tables, from the databases that have all of them."""
    usable = campaign.databases_with(metric.tables)
    rows = {name: campaign.rows[name] for name in metric.tables}
    return {name: each.where(usable[each.database]) for name, each in rows.items()}


def observe(metric: Metric, campaign: Campaign) -> Observations:
    tables = usable_rows(metric, campaign)
    possible, covered = True, np.ones(len(campaign.runs), bool)
    if tables:
        usable = campaign.databases_with(metric.tables)
        possible, covered = bool(usable.any()), campaign.ownership.covered_by(usable)
        for rows in tables.values():
            covered |= rows.owners()
    if isinstance(metric.source, OverRuns):
        return _over_runs(metric, metric.source, campaign, tables, possible, covered)
    assert isinstance(metric.source, OverRows)
    observed = metric.source.observe(*tables.values())
    name, rows = next(iter(tables.items()))
    kept = (rows.owner != NOBODY) & observed.among
    unreadable = _unreadable(rows, metric.tables[name]) | observed.unreadable
    kept = slice(None) if kept.all() else kept
    owner = rows.owner[kept]
    values = tuple(array[kept] for array in observed.values)
    segment = rows.segment[kept]
    return Observations(
        possible, covered, values, owner, unreadable[kept], owner == SHARED, segment
    )


def _over_runs(
    metric: Metric,
    source: OverRuns,
    campaign: Campaign,
    tables: Mapping[str, Rows],
    possible: bool,
    covered: Array,
) -> Observations:
    runs = campaign.runs
    if source.needs_proof and not campaign.has_rows(tables):
        possible, covered = False, np.zeros(len(runs), bool)
    declared = Columns({name: runs.columns[name] for name in [*source.fields, *source.optional]})
    observed: Observed = source.observe(declared, *tables.values())
    measured = reduce(np.logical_and, (runs.columns[f].recorded for f in source.fields), covered)
    values, among = observed.values, measured & observed.among
    has_fields = runs.recordable.issuperset(source.fields)
    if source.probe:
        probe = runs.columns[source.probe]
        values = (Column(values[0], measured).or_else(probe).values,)
        among, measured = among | (probe.recorded & ~measured), measured | probe.recorded
        has_fields |= source.probe in runs.recordable

    shared, unreadable = np.zeros((2, len(runs)), bool)
    for at, (name, columns) in enumerate(source.tables.items()):
        rows = tables[name]
        shared |= campaign.sharers(rows)
        unreadable |= rows.owners(_unreadable(rows, columns) | (at == 0 and observed.unreadable))
        if at == 0 and observed.owning is not None:
            among &= rows.owners(observed.owning) | shared | unreadable
    kept = np.flatnonzero(among & (metric.kind.informative(values) | unreadable))
    values = tuple(array[kept] for array in values)
    return Observations(
        possible and has_fields, measured, values, kept, unreadable[kept], shared[kept]
    )


def _unreadable(rows: Rows, columns: Sequence[str]) -> Array:
    readable = (rows.columns[name].readable for name in columns)
    unreadable: Array = ~reduce(np.logical_and, readable, np.ones(len(rows), bool))
    return unreadable

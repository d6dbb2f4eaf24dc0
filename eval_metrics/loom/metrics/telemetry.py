"""The bases of the metrics that read the observer's tables."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import reduce

import numpy as np

from eval_metrics.columns.columns import Array
from eval_metrics.engine.evidence import Evidence
from eval_metrics.engine.metric import Observable, Observed, OverRuns
from eval_metrics.engine.nulls import Cause
from eval_metrics.engine.observations import Observations
from eval_metrics.loom.campaign import Campaign, lacking
from eval_metrics.loom.facts import has_window, is_unobserved
from eval_metrics.loom.observer.rows import NOBODY, SHARED, Rows
from eval_metrics.loom.observer.tables import TELEMETRY
from eval_metrics.loom.observer.timeline import SharedByTime
from eval_metrics.loom.schema import OBSERVER
from eval_metrics.runs.fields import Schema
from eval_metrics.runs.needs import Needs
from eval_metrics.stats.kinds import Kind

TableColumns = Mapping[str, Sequence[str]]

_NO_COVER = Cause(
    "a database that covers the runs",
    "",
    OBSERVER,
    "Give these runs' databases with --observer-db, each named <run_id>.db.",
)
_NO_WINDOW = Cause(
    "the runs' start and end",
    "",
    OBSERVER,
    "Record each run's start_time and end_time, or have the observer write a run_id in each row.",
)
_NO_OBSERVER = Cause(
    "runs with the observer on",
    "",
    OBSERVER,
    "Under NoObserver, Loom drops its rows, so their absence shows nothing. Use another metric.",
)


class ReadsTelemetry(Observable):
    """A basis in the observer's tables. Rows come only from databases that have all of them."""

    tables: TableColumns

    @property
    def all_tables(self) -> TableColumns:
        return self.tables

    def add_needs(self, needs: Needs) -> None:
        super().add_needs(needs)
        needs.fields.update(["WINDOW_START", "WINDOW_END"])

    def is_possible(self, evidence: Evidence) -> bool:
        has_tables = evidence.attachment(Campaign).databases_with(self.all_tables).any()
        return bool(has_tables) and super().is_possible(evidence)

    def rows(self, campaign: Campaign) -> dict[str, Rows]:
        usable = campaign.databases_with(self.all_tables)
        rows = {name: campaign.rows[name] for name in self.all_tables}
        return {name: each.where(usable[each.database]) for name, each in rows.items()}

    def coverage(self, campaign: Campaign, rows: dict[str, Rows]) -> tuple[bool, Array]:
        """Whether any database has the tables, and the runs for which one does."""
        usable = campaign.databases_with(self.all_tables)
        covered = campaign.ownership.covered_by(usable)
        for each in rows.values():
            covered |= each.owners()
        return bool(usable.any()), covered

    def with_strays(
        self, seen: Observations, campaign: Campaign, rows: dict[str, Rows]
    ) -> Observations:
        doubtful = reduce(np.logical_or, map(campaign.may_own_stray_rows, rows))
        return seen._replace(
            doubts={"for want of a readable time, some rows have no owner": doubtful},
            unowned=int(np.sum(next(iter(rows.values())).owner == NOBODY)),
        )

    def table_causes(self, campaign: Campaign) -> Iterator[Cause]:
        tables = self.all_tables
        if not campaign.has_databases:
            remedy = f"Give --observer-db a database with {', '.join(tables)}."
            yield Cause("--observer-db", "", OBSERVER, remedy)
            return
        lacks = [
            [name for table in tables for name in lacking(layout, table, tables[table])]
            for layout in campaign.layouts
        ]
        for name in min(lacks, key=len):
            table = name.partition(".")[0]
            remedy = f"Run an observer that has the table {table}"
            if columns := ", ".join(filter(None, [*tables[table], TELEMETRY[table].time])):
                remedy += f", with {columns}"
            yield Cause("table", name, OBSERVER, f"{remedy}.")
        if self.needs_proof and not all(lacks) and not _has_proof(self.rows(campaign)):
            for table in tables:
                remedy = (
                    f"Turn on the recording of {table}. One row that belongs to a run, by its "
                    "run_id or its time, shows that it is on."
                )
                yield Cause("any row in", table, OBSERVER, remedy)


@dataclass(frozen=True)
class OverRunsAndRows(ReadsTelemetry, OverRuns):
    """A basis in runs and the rows that they own. `observe(runs, *tables)` is for each run.

    `lookups` are tables that are only joined to, so that it does not matter who shares their rows.
    """

    tables: TableColumns = field(default_factory=dict)
    lookups: TableColumns = field(default_factory=dict)
    needs_proof: bool = False

    @property
    def all_tables(self) -> TableColumns:
        return {**self.tables, **self.lookups}

    def reads(self, schema: Schema) -> list[str]:
        return [*super().reads(schema), *self.all_tables]

    def observations(self, kind: Kind, evidence: Evidence) -> Observations:
        campaign = evidence.attachment(Campaign)
        rows = self.rows(campaign)
        possible, covered = self.coverage(campaign, rows)
        covered &= ~self._may_miss_rows(campaign)
        if self.needs_proof:
            possible = possible and _has_proof(rows)
            covered &= possible and ~is_unobserved(campaign.runs)
        observed = self.observe(self.columns(evidence), *rows.values())
        own = self.of_runs(evidence, observed)
        among, shared, unreadable = own.among & covered, own.shared, own.unreadable
        for at, (name, columns) in enumerate(self.tables.items()):
            is_unreadable = _unreadable(rows[name], columns) | (at == 0 and observed.unreadable)
            shared = shared | campaign.sharers(rows[name])
            unreadable = unreadable | rows[name].owners(is_unreadable)
            if at == 0 and observed.owning is not None:
                among &= rows[name].owners(observed.owning) | shared | unreadable
        seen = own._replace(
            possible=possible and own.possible,
            measured=own.measured & covered,
            among=among,
            shared=shared,
            unreadable=unreadable,
        ).observations(kind)
        return self.with_strays(seen, campaign, rows)

    def causes(self, evidence: Evidence, unmeasured_runs: Array) -> list[Cause]:
        campaign = evidence.attachment(Campaign)
        never, sometimes = self.unrecorded(evidence, unmeasured_runs)
        causes = [*self.table_causes(campaign), *self.field_causes(evidence, never)]
        if (unmeasured_runs & self._may_miss_rows(campaign)).any():
            causes.append(_NO_WINDOW)
        if self.needs_proof and (unmeasured_runs & is_unobserved(campaign.runs)).any():
            causes.append(_NO_OBSERVER)
        return causes or self.field_causes(evidence, sometimes) or [_NO_COVER]

    def _may_miss_rows(self, campaign: Campaign) -> Array:
        """The runs that have no window, beside a row that only a window could give to them."""
        doubtful = reduce(np.logical_or, map(campaign.may_own_stray_rows, self.all_tables))
        may_miss: Array = doubtful & ~has_window(campaign.runs)
        return may_miss


@dataclass(frozen=True)
class OverRows(ReadsTelemetry):
    """A basis in telemetry rows. `observe(*tables)` gives an entry for each row of the first."""

    counts = "row"
    observe: Callable[..., Observed]
    tables: TableColumns

    def reads(self, schema: Schema) -> list[str]:
        return list(self.tables)

    def observations(self, kind: Kind, evidence: Evidence) -> Observations:
        campaign = evidence.attachment(Campaign)
        tables = self.rows(campaign)
        observed = self.observe(*tables.values())
        name, rows = next(iter(tables.items()))
        # A row of an unknown kind may be one of those that the metric is about.
        enumerated = [each for each in self.tables[name] if TELEMETRY[name].is_enumerated(each)]
        kept = (rows.owner != NOBODY) & (observed.among | _unreadable(rows, enumerated))
        unreadable = _unreadable(rows, self.tables[name]) | observed.unreadable
        kept = slice(None) if kept.all() else kept
        owner, sharing = rows.owner[kept], None
        if (shared := owner == SHARED).any():
            sharing = SharedByTime(campaign.ownership.timeline, rows.segment[kept][shared])
            owner = np.maximum(owner, 0)  # any run will do, since `sharing` places these rows
        values = tuple(array[kept] for array in observed.values)
        possible, covered = self.coverage(campaign, tables)
        seen = Observations(possible, covered, values, owner, unreadable[kept], shared, sharing)
        return self.with_strays(seen, campaign, tables)

    def causes(self, evidence: Evidence, unmeasured_runs: Array) -> list[Cause]:
        return list(self.table_causes(evidence.attachment(Campaign))) or [_NO_COVER]


def _has_proof(tables: dict[str, Rows]) -> bool:
    """Whether a row that has an owner shows that the tables were being written."""
    return any((rows.owner != NOBODY).any() for rows in tables.values())


def _unreadable(rows: Rows, columns: Sequence[str]) -> Array:
    readable = (rows.columns[name].readable for name in columns)
    unreadable: Array = ~reduce(np.logical_and, readable, np.ones(len(rows), bool))
    return unreadable

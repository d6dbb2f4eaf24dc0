"""What Loom's metrics are computed from, beyond the runs' own fields."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import reduce

import numpy as np

from eval_metrics.columns.columns import Array, Column
from eval_metrics.engine.evidence import Evidence
from eval_metrics.engine.metric import Observable, Observed, OverRuns, Summary
from eval_metrics.engine.nulls import Cause
from eval_metrics.engine.observations import Observations, Sharing
from eval_metrics.loom.benchmarks import FORMATS, Benchmark
from eval_metrics.loom.campaign import Campaign, lacking
from eval_metrics.loom.labels import LABEL_FIELDS, SNAPSHOTS
from eval_metrics.loom.observer.rows import NOBODY, SHARED, Rows
from eval_metrics.loom.observer.timeline import Timeline
from eval_metrics.loom.schema import OBSERVER, TELEMETRY, YOU
from eval_metrics.runs.fields import Schema
from eval_metrics.runs.needs import Needs
from eval_metrics.stats.kinds import Kind

LIFECYCLE = "lifecycle"
CONTRACTED = "contracted"
USER_PROMOTED = "user-promoted"
SEMANTIC = "semantic"
OVERHEAD = "overhead"

TableColumns = Mapping[str, Sequence[str]]

_NO_COVER = Cause(
    "a database that covers the runs",
    "",
    OBSERVER,
    "Give these runs' databases with --observer-db, each named <run_id>.db.",
)


@dataclass(frozen=True, kw_only=True)
class OrProbe(OverRuns):
    """A basis in the runs' fields or, where they are not recorded, in a probe of the runner's."""

    probe: str

    def add_needs(self, needs: Needs) -> None:
        needs.outlined.update(self.fields, [self.probe])

    def is_possible(self, evidence: Evidence) -> bool:
        return super().is_possible(evidence) or self.probe in evidence.runs.recordable

    def observations(self, kind: Kind, evidence: Evidence) -> Observations:
        own = self.of_runs(evidence, self.observe(self.columns(evidence)))
        probe = evidence.runs.columns[self.probe]
        return own._replace(
            measured=own.measured | probe.recorded,
            values=(Column(own.values[0], own.measured).or_else(probe).values,),
            among=own.among | (probe.recorded & ~own.measured),
        ).observations(kind)

    def causes(self, evidence: Evidence, unmeasured_runs: Array) -> list[Cause]:
        never, sometimes = self.unrecorded(evidence, unmeasured_runs)
        return self.field_causes(evidence, never or sometimes, self.probe)


class OverLabels(OverRuns):
    """A basis in the labels, held against each run's capability snapshot."""

    def reads(self, schema: Schema) -> list[str]:
        return ["--labels", SNAPSHOTS]

    def causes(self, evidence: Evidence, unmeasured_runs: Array) -> list[Cause]:
        has_labels = evidence.attachment(Campaign).has_labels
        if has_labels and (absent := set(LABEL_FIELDS) - evidence.runs.recordable):
            return self.field_causes(evidence, [name for name in LABEL_FIELDS if name in absent])
        remedy = (
            "Give --labels a folder with a *.labels.json whose task_id is the run's workload_id, "
            f"and --observer-db a database whose {SNAPSHOTS} has the run's "
            "capability_snapshot_hash."
        )
        what = f"labels for the workloads, or rows in {SNAPSHOTS}" if has_labels else "--labels"
        return [Cause(what, "", YOU, remedy)]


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
        if not campaign.layouts:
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
        if self.needs_proof and not all(lacks) and not campaign.has_rows(tables):
            for table in tables:
                remedy = (
                    f"Turn on the recording of {table}. One row, of any run, shows that it is on."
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
        if self.needs_proof and not campaign.has_rows(rows):
            possible, covered = False, np.zeros_like(covered)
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
        never, sometimes = self.unrecorded(evidence, unmeasured_runs)
        of_tables = self.table_causes(evidence.attachment(Campaign))
        causes = [*of_tables, *self.field_causes(evidence, never)]
        return causes or self.field_causes(evidence, sometimes) or [_NO_COVER]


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
        kept = (rows.owner != NOBODY) & observed.among
        unreadable = _unreadable(rows, self.tables[name]) | observed.unreadable
        kept = slice(None) if kept.all() else kept
        owner, sharing = rows.owner[kept], None
        if (shared := owner == SHARED).any():
            sharing = _SharedByTime(campaign.ownership.timeline, rows.segment[kept][shared])
            owner = np.maximum(owner, 0)  # any run will do, since `sharing` places these rows
        values = tuple(array[kept] for array in observed.values)
        possible, covered = self.coverage(campaign, tables)
        seen = Observations(possible, covered, values, owner, unreadable[kept], shared, sharing)
        return self.with_strays(seen, campaign, tables)

    def causes(self, evidence: Evidence, unmeasured_runs: Array) -> list[Cause]:
        return list(self.table_causes(evidence.attachment(Campaign))) or [_NO_COVER]


@dataclass(frozen=True)
class _SharedByTime(Sharing):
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


@dataclass(frozen=True)
class FromBenchmark(Summary):
    """A basis in a microbenchmark. `read` gives the keys that its rows can fill."""

    benchmark: str
    read: Callable[[Benchmark], dict[str, float]]

    def reads(self, schema: Schema) -> list[str]:
        return [f"--bench ({self.benchmark})"]

    def is_possible(self, evidence: Evidence) -> bool:
        return self.benchmark in evidence.attachment(Campaign).benchmarks

    def figures(self, evidence: Evidence) -> dict[str, float]:
        return self.read(evidence.attachment(Campaign).benchmarks.get(self.benchmark, {}))

    def cause(self, evidence: Evidence) -> Cause:
        kind, form = self.benchmark, FORMATS[self.benchmark]
        columns = ", ".join([form.key, *form.required, *form.optional, "samples"])
        remedy = f"Give --bench a {kind} summary with {columns}, and a row for each {form.key}."
        is_given = kind in evidence.attachment(Campaign).benchmarks
        what = "more rows or columns in the --bench file" if is_given else "--bench"
        return Cause(what, kind, "a benchmark", remedy)


def _unreadable(rows: Rows, columns: Sequence[str]) -> Array:
    readable = (rows.columns[name].readable for name in columns)
    unreadable: Array = ~reduce(np.logical_and, readable, np.ones(len(rows), bool))
    return unreadable

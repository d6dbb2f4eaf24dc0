"""Read every input once, and give back the runs and the rows that they own."""

from collections.abc import Callable, Collection, Mapping
from typing import NamedTuple

import numpy as np

from eval_metrics.columns.builder import Built
from eval_metrics.columns.columns import Array
from eval_metrics.columns.types import Type
from eval_metrics.errors import InputError, counted, listed
from eval_metrics.loom import labels
from eval_metrics.loom.benchmarks import Benchmark, read_benchmarks
from eval_metrics.loom.needs import Needs, Tables
from eval_metrics.loom.observer.databases import Databases, Layout, read_databases
from eval_metrics.loom.observer.ownership import Ownership
from eval_metrics.loom.observer.rows import NOBODY, SHARED, Rows
from eval_metrics.loom.schema import OUTCOME, RUN_FIELDS, TELEMETRY
from eval_metrics.notices import Notice
from eval_metrics.runs.digests import Digests
from eval_metrics.runs.inputs import Inputs
from eval_metrics.runs.merge import Source, merge, unreadable_notices, with_unreadable_outcome
from eval_metrics.runs.run_files import NOTED_CONTEXTS, read_run_files
from eval_metrics.runs.runs import FACTS, Runs, assemble_runs

Advance = Callable[[float], None]

_DERIVED = frozenset({*FACTS, *labels.LABEL_FACTS, *NOTED_CONTEXTS})


class Campaign(NamedTuple):
    runs: Runs
    types: dict[str, Type]
    rows: dict[str, Rows]
    ownership: Ownership
    layouts: list[Layout]
    layout_of: Array
    has_labels: bool
    has_unreadable_outcomes: bool
    benchmarks: dict[str, Benchmark]
    notices: list[Notice]

    def databases_with(self, tables: Tables) -> Array:
        """For each database, whether it has all of these tables and columns."""
        has_all = [
            not any(lacking(each, *need) for need in tables.items()) for each in self.layouts
        ]
        usable: Array = np.array(has_all, bool)[self.layout_of]
        return usable

    def has_rows(self, tables: Collection[str]) -> bool:
        return any(len(self.rows[table]) for table in tables)

    def may_own_stray_rows(self, table: str) -> Array:
        """For each run, whether a row that nobody owns may be its own, but for a bad time."""
        rows, schema = self.rows[table], TELEMETRY[table]
        stray = rows.owner == NOBODY
        if schema.has_run_id:
            stray &= ~rows.filled("run_id")
        if not schema.time or not stray.any():
            return np.zeros(len(self.runs), bool)

        def covered(chosen: Array) -> Array:
            databases = np.bincount(rows.database[chosen], minlength=len(self.layout_of)) > 0
            return self.ownership.covered_by(databases)

        doubtful: Array = covered(stray) & ~self.runs.has_window
        return doubtful | covered(stray & ~rows.columns[schema.time].recorded)

    def sharers(self, rows: Rows) -> Array:
        """For each run, whether it may own one of these rows that is shared."""
        shares = np.zeros(len(self.runs), bool)
        if len(segments := rows.segment[rows.owner == SHARED]):
            shares[self.ownership.timeline.runs_in(segments)] = True
        return shares

    def fields(self) -> set[str]:
        """Every field that Loom knows or an input has, whether or not it was read."""
        in_tables = (layout.get("runs", ()) for layout in self.layouts)
        return set(RUN_FIELDS).union(self.runs.recordable - _DERIVED, *in_tables)


def lacking(layout: Layout, table: str, columns: Collection[str]) -> list[str]:
    """The table, or those of its columns, that a database lacks. Owners take a time or a run_id."""
    if table not in layout:
        return [table]
    schema, present = TELEMETRY[table], layout[table]
    if schema.time and not (schema.has_run_id and "run_id" in present):
        columns = [*columns, schema.time]
    return [f"{table}.{name}" for name in sorted(set(columns) - present)]


def read_campaign(
    inputs: Inputs, needs: Needs, digests: Digests | None = None, advance: Advance = lambda _: None
) -> Campaign:
    """`advance` is told of progress, in files."""
    labelled = labels.read_labels(inputs.label_files, digests)
    benchmarks = read_benchmarks(inputs.bench_files, digests)
    files = read_run_files(inputs.run_files, needs.types, digests, advance)

    in_files = [name for source in files.sources for name in source.built.columns]
    wanted, run_columns = needs.of_runs(in_files, has_labels=bool(labelled))
    types = run_columns | needs.types
    telemetry = needs.of_telemetry(has_labels=bool(labelled))
    paths = list(inputs.databases)
    databases = read_databases(paths, {"runs": run_columns} | telemetry, digests, advance)
    tables = {name: _completed(databases.tables[name], telemetry[name]) for name in telemetry}

    run_tables = _run_tables(databases, run_columns, has_run_files=bool(files.sources))
    runs, run_notices = assemble_runs(merge(run_tables, files.sources, types), wanted, types)
    sources = [run_tables, *files.sources] if run_tables else files.sources
    notices = [
        *databases.notices,
        *files.notices,
        *unreadable_notices(sources, types),
        *run_notices,
    ]
    if needs.wants_labels:
        stored = any(labels.SNAPSHOTS in layout for layout in databases.layouts)
        notices += labels.add_label_facts(
            runs, labelled, tables.get(labels.SNAPSHOTS) if stored else None
        )

    has_run_rows = np.bincount(databases.tables["runs"].file, minlength=len(paths)) > 0
    ownership = Ownership(runs, list(inputs.databases.values()), has_run_rows)
    rows = {name: ownership.attribute(name, tables) for name in needs.tables}
    notices += _telemetry_notices(databases, needs.tables, ownership, rows)
    return Campaign(
        runs,
        types,
        rows,
        ownership,
        databases.layouts,
        databases.layout_of,
        bool(labelled),
        any(runs.position(run_id) < 0 for run_id in with_unreadable_outcome(sources)),
        benchmarks,
        notices,
    )


def _completed(built: Built, types: Mapping[str, Type]) -> Built:
    absent = types.keys() - built.columns.keys()
    added = {name: types[name].unrecorded(len(built.file)) for name in absent}
    return built._replace(columns=built.columns | added)


def _run_tables(
    databases: Databases, types: Mapping[str, Type], *, has_run_files: bool
) -> Source | None:
    columns = [layout["runs"] for layout in databases.layouts if "runs" in layout]
    present = frozenset().union(*columns)
    if not has_run_files and present.isdisjoint([OUTCOME, "passed"]):
        lack = f"no {OUTCOME} column in the runs table" if columns else "no runs table"
        raise InputError(
            f"{listed(map(str, databases.paths))}: there is {lack}. "
            "Name an observer's database, or give the outcomes with --runs."
        )
    if not columns:
        return None
    # A table with no rows still shows which fields it would record.
    built = _completed(databases.tables["runs"], {k: v for k, v in types.items() if k in present})
    return Source(built, databases.paths)


def _telemetry_notices(
    databases: Databases,
    tables: Tables,
    ownership: Ownership,
    rows: dict[str, Rows],
) -> list[Notice]:
    notices, paths = [], databases.paths
    missing = {
        f"{column} in {paths[file].name}"
        for at, layout in enumerate(databases.layouts)
        for table in tables.keys() & layout.keys()
        for column in lacking(layout, table, tables[table])
        for file in np.flatnonzero(databases.layout_of == at)
    }
    if missing:
        message = (
            f"Metrics that read a missing column skip its database: {listed(sorted(missing))}."
        )
        notices.append(Notice("database.missing_column", message))
    if crashed := [paths[at].name for at in np.flatnonzero(ownership.left_by_crash)]:
        message = (
            f"No run is recorded for {counted(len(crashed), 'database')} ({listed(crashed)}): "
            "probably crashed runs, which no rate counts. Add a run-file row to count one."
        )
        notices.append(Notice("database.crashed_run", message))
    unowned = {name: int(np.sum(each.owner == NOBODY)) for name, each in sorted(rows.items())}
    if total := sum(unowned.values()):
        by_table = ", ".join(f"{name} {count:,}" for name, count in unowned.items() if count)
        message = (
            f"No run owns {counted(total, 'row')}, for an unknown run_id or a time that is "
            f"unreadable or in no run's window: {by_table}."
        )
        notices.append(Notice("rows.unowned", message))
    return notices

"""Read the observer's databases, and give the runs the rows that they own."""

from collections.abc import Collection, Mapping
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from eval_metrics.columns.builder import Built
from eval_metrics.columns.columns import Array
from eval_metrics.columns.types import Type
from eval_metrics.engine.pack import Pending
from eval_metrics.errors import InputError, counted, listed, quoted, suggestion
from eval_metrics.loom import labels
from eval_metrics.loom.benchmarks import Benchmark, read_benchmarks
from eval_metrics.loom.facts import has_window
from eval_metrics.loom.observer.databases import Databases, Layout, read_databases
from eval_metrics.loom.observer.ownership import Ownership
from eval_metrics.loom.observer.rows import NOBODY, SHARED, Rows
from eval_metrics.loom.schema import FAILURE_CATEGORIES, OUTCOME, TELEMETRY
from eval_metrics.notices import Notice
from eval_metrics.runs.merge import repeated_rows
from eval_metrics.runs.reading import Request
from eval_metrics.runs.runs import Runs, backwards_notices
from eval_metrics.runs.source import Source

if TYPE_CHECKING:
    from eval_metrics.loom.inputs import LoomFiles

Tables = Mapping[str, Collection[str]]


class Campaign(NamedTuple):
    """What Loom attaches to the runs: its telemetry, with each row's owner, and its benchmarks."""

    runs: Runs
    rows: dict[str, Rows]
    ownership: Ownership
    layouts: list[Layout]
    layout_of: Array
    has_labels: bool
    benchmarks: dict[str, Benchmark]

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

        doubtful: Array = covered(stray) & ~has_window(self.runs)
        return doubtful | covered(stray & ~rows.columns[schema.time].recorded)

    def sharers(self, rows: Rows) -> Array:
        """For each run, whether it may own one of these rows that is shared."""
        shares = np.zeros(len(self.runs), bool)
        if len(segments := rows.segment[rows.owner == SHARED]):
            shares[self.ownership.timeline.runs_in(segments)] = True
        return shares


def lacking(layout: Layout, table: str, columns: Collection[str]) -> list[str]:
    """The table, or those of its columns, that a database lacks. Owners take a time or a run_id."""
    if table not in layout:
        return [table]
    schema, present = TELEMETRY[table], layout[table]
    if schema.time and not (schema.has_run_id and "run_id" in present):
        columns = [*columns, schema.time]
    return [f"{table}.{name}" for name in sorted(set(columns) - present)]


def read_campaign(
    files: "LoomFiles", wanted: Tables, sources: list[Source], request: Request
) -> Pending:
    needs, digests, paths = request.needs, request.digests, list(files.databases)
    labelled = labels.read_labels(files.label_files, digests)
    benchmarks = read_benchmarks(files.bench_files, digests)
    wants_labels = not needs.wanted.isdisjoint(labels.LABEL_FACTS)
    # Whatever a run file has is read whole, since the sources must be held against each other.
    needs.fields.update(name for source in sources for name in source.built.columns)
    run_columns = {n: kind for n, kind in needs.columns().items() if n not in labels.LABEL_FACTS}
    telemetry = _telemetry_columns(wanted, with_snapshots=wants_labels and bool(labelled))
    databases = read_databases(paths, {"runs": run_columns} | telemetry, digests, request.advance)
    tables = {name: _completed(databases.tables[name], telemetry[name]) for name in telemetry}
    run_tables = _run_tables(databases, run_columns, has_run_files=bool(sources))

    def attach(runs: Runs) -> tuple[Campaign, list[Notice]]:
        notices = _window_notices(runs) + _category_notices(runs)
        if wants_labels:
            stored = any(labels.SNAPSHOTS in layout for layout in databases.layouts)
            snapshots = tables.get(labels.SNAPSHOTS) if stored else None
            notices += labels.add_label_facts(runs, labelled, snapshots)
        listed_in, database = databases.tables["runs"].file, np.full(len(runs), -1, np.int32)
        if run_tables:
            database[runs.of_rows[0][runs.of_rows[0] >= 0]] = listed_in[runs.of_rows[0] >= 0]
        has_run_rows = np.bincount(listed_in, minlength=len(paths)) > 0
        ownership = Ownership(runs, database, list(files.databases.values()), has_run_rows)
        rows = {name: ownership.attribute(name, tables) for name in wanted}
        layouts = databases.layouts, databases.layout_of
        campaign = Campaign(runs, rows, ownership, *layouts, bool(labelled), benchmarks)
        return campaign, notices + _telemetry_notices(databases, wanted, ownership, rows)

    return Pending([run_tables, *sources] if run_tables else sources, databases.notices, attach)


def _telemetry_columns(wanted: Tables, *, with_snapshots: bool) -> dict[str, dict[str, Type]]:
    """The wanted columns of each table, and those that decide the owners of its rows."""
    columns = [(table, name) for table, names in wanted.items() for name in names]
    for table in wanted:
        schema = TELEMETRY[table]
        columns += [(table, schema.time)] if schema.time else []
        columns += [(table, "run_id")] if schema.has_run_id else []
        columns += [(table, schema.ignored[0])] if schema.ignored else []
        if schema.owner_key:
            own_key, other, other_key = schema.owner_key
            columns += [(table, own_key), (other, other_key), (other, "run_id")]
    if with_snapshots:
        columns += [(labels.SNAPSHOTS, name) for name in labels.SNAPSHOT_COLUMNS]
    by_table: dict[str, dict[str, Type]] = {table: {} for table in sorted(wanted)}
    for table, name in sorted(columns):
        by_table.setdefault(table, {})[name] = TELEMETRY[table].type_of(name)
    return by_table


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
    source = Source(built, databases.paths, offered=present, has_distinct_ids=True)
    if rows := repeated_rows(source.ids):
        first, second = map(source.place, rows)
        where = f"of both {first} and {second}" if first != second else f"of {first} twice"
        raise InputError(
            f"The run_id {quoted(source.ids.at(rows[0]))} is in the runs table {where}, so its "
            "telemetry would count twice. Leave one out."
        )
    return source


def _window_notices(runs: Runs) -> list[Notice]:
    if "WINDOW_END" not in runs.columns:
        return []
    edges = runs.columns["WINDOW_START"].recorded & runs.columns["WINDOW_END"].recorded
    return backwards_notices(runs.ids(edges & ~has_window(runs)))


def _category_notices(runs: Runs) -> list[Notice]:
    if "failure_category" not in runs.columns:
        return []
    categories = runs.text("failure_category")
    unknown = sorted(set(categories.take(~categories.is_in(FAILURE_CATEGORIES)).tolist()))
    if not unknown:
        return []
    message = (
        f"Loom has no failure_category {listed(map(quoted, unknown))}, so none "
        f"counts as a wrong context. {suggestion(unknown[0], FAILURE_CATEGORIES[1:])}"
    )
    return [Notice("runs.unknown_category", message)]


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

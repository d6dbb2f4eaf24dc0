"""Read every input once, and give back the runs and the rows that they own."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np

from eval_metrics.errors import InputError, counted, listed
from eval_metrics.evidence import labels
from eval_metrics.evidence.benchmarks import Benchmark, read_benchmarks
from eval_metrics.evidence.builder import Built
from eval_metrics.evidence.columns import Array
from eval_metrics.evidence.databases import Databases, Layout, read_databases
from eval_metrics.evidence.digests import Digests
from eval_metrics.evidence.inputs import Inputs
from eval_metrics.evidence.merge import Source, merge, unreadable_notices
from eval_metrics.evidence.ownership import Ownership
from eval_metrics.evidence.rows import NOBODY, SHARED, Rows
from eval_metrics.evidence.run_files import NOTED_CONTEXTS, read_run_files
from eval_metrics.evidence.runs import FACTS, Runs, assemble_runs, fields_behind
from eval_metrics.evidence.schema import OUTCOME, OUTLINES, RUN_FIELDS, TELEMETRY
from eval_metrics.evidence.types import TEXT, Type
from eval_metrics.notices import Notice

Tables = Mapping[str, Collection[str]]
Advance = Callable[[float], None]

_DERIVED = frozenset({*FACTS, *labels.LABEL_FACTS, *NOTED_CONTEXTS})


@dataclass
class Needs:
    """What to read. Of a field in `outlined` alone, it is enough to know if it is empty."""

    fields: set[str] = field(default_factory=set)
    outlined: set[str] = field(default_factory=set)
    tables: dict[str, set[str]] = field(default_factory=dict)
    types: dict[str, Type] = field(default_factory=dict)

    def add_tables(self, tables: Tables) -> None:
        for table, columns in tables.items():
            self.tables.setdefault(table, set()).update(columns)


class Campaign(NamedTuple):
    runs: Runs
    types: dict[str, Type]
    rows: dict[str, Rows]
    ownership: Ownership
    layouts: list[Layout]
    has_labels: bool
    benchmarks: dict[str, Benchmark]
    notices: list[Notice]

    def databases_with(self, tables: Tables) -> Array:
        """For each database, whether it has all of these tables and columns."""
        return np.array(
            [not any(lacking(layout, *need) for need in tables.items()) for layout in self.layouts],
            bool,
        )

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
    types = RUN_FIELDS | needs.types
    files = read_run_files(inputs.run_files, types, digests, advance)

    wants_labels = not (needs.fields | needs.outlined).isdisjoint(labels.LABEL_FACTS)
    whole = {"run_id", OUTCOME, "passed", "dry_run", *needs.fields}
    whole |= {name for source in files.sources for name in source.built.columns}
    if wants_labels and labelled:
        whole |= set(labels.LABEL_FIELDS)
    if needs.tables:
        whole |= {"WINDOW_START", "WINDOW_END"}
    wanted = (whole | needs.outlined) - set(labels.LABEL_FACTS)
    types |= {name: TEXT for name in fields_behind(wanted) if name not in types}
    run_columns = {
        name: types[name] if name in whole else OUTLINES.get(name, types[name])
        for name in sorted(fields_behind(wanted))
    }
    telemetry = _telemetry_columns(needs.tables)
    if wants_labels:
        telemetry[labels.SNAPSHOTS] = dict.fromkeys(labels.SNAPSHOT_COLUMNS * bool(labelled), TEXT)
    paths = list(inputs.databases)
    databases = read_databases(paths, {"runs": run_columns} | telemetry, digests, advance)
    tables = {name: _completed(databases.tables[name], telemetry[name]) for name in telemetry}

    run_tables = _run_tables(databases, run_columns, has_run_files=bool(files.sources))
    runs, run_notices = assemble_runs(merge(run_tables, files.sources, types), wanted, types)
    notices = [
        *databases.notices,
        *files.notices,
        *unreadable_notices([run_tables, *files.sources] if run_tables else files.sources, types),
        *run_notices,
    ]
    if wants_labels:
        notices += labels.add_label_facts(runs, labelled, tables[labels.SNAPSHOTS])
        has_snapshots = any(labels.SNAPSHOTS in layout for layout in databases.layouts)
        if labelled and has_snapshots and runs.recordable.issuperset(labels.LABEL_FIELDS):
            runs.recordable.update(labels.LABEL_FACTS)

    has_run_rows = np.bincount(databases.tables["runs"].file, minlength=len(paths)) > 0
    ownership = Ownership(runs, list(inputs.databases.values()), has_run_rows)
    rows = {name: ownership.attribute(name, tables) for name in needs.tables}
    notices += _telemetry_notices(paths, databases.layouts, needs.tables, ownership, rows)
    return Campaign(
        runs, types, rows, ownership, databases.layouts, bool(labelled), benchmarks, notices
    )


def _telemetry_columns(tables: Tables) -> dict[str, dict[str, Type]]:
    """The wanted columns, and those that decide the owners of their rows."""
    needs = Needs()
    needs.add_tables(tables)
    for table in tables:
        schema = TELEMETRY[table]
        needs.tables[table].update([schema.time] if schema.time else [])
        needs.tables[table].update(["run_id"] if schema.has_run_id else [])
        needs.tables[table].update(schema.ignored[:1] if schema.ignored else [])
        if schema.owner_key:
            own_key, other, other_key = schema.owner_key
            needs.add_tables({table: [own_key], other: [other_key, "run_id"]})
    return {
        table: {name: TELEMETRY[table].type_of(name) for name in sorted(columns)}
        for table, columns in sorted(needs.tables.items())
    }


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
    paths: list[Path],
    layouts: list[Layout],
    tables: Tables,
    ownership: Ownership,
    rows: dict[str, Rows],
) -> list[Notice]:
    notices = []
    missing = {
        f"{column} in {path.name}"
        for path, layout in zip(paths, layouts, strict=True)
        for table in tables.keys() & layout.keys()
        for column in lacking(layout, table, tables[table])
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

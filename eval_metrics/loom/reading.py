"""Read all of Loom's inputs, and attach the telemetry and the labels to the runs."""

from typing import TYPE_CHECKING

import numpy as np

from eval_metrics.columns.builder import Built
from eval_metrics.columns.types import IDENTIFIER, Type
from eval_metrics.engine.pack import Pending
from eval_metrics.errors import InputError, listed
from eval_metrics.loom import labels
from eval_metrics.loom.benchmarks import read_benchmarks
from eval_metrics.loom.campaign import Campaign, Tables
from eval_metrics.loom.checks import campaign_notices, unknown_run_notices
from eval_metrics.loom.observer.databases import Databases, completed, read_databases
from eval_metrics.loom.observer.ownership import Ownership
from eval_metrics.loom.observer.run_index import RunIndex
from eval_metrics.loom.observer.run_tables import listed_in, run_sources
from eval_metrics.loom.observer.tables import TELEMETRY
from eval_metrics.loom.results.reader import Aliases, read_results, with_own_ids
from eval_metrics.loom.results.stand_ins import without_stand_ins
from eval_metrics.loom.results.traces import unread_failure_notices
from eval_metrics.loom.schema import OUTCOME
from eval_metrics.notices import Notice
from eval_metrics.runs.fields import PASSED
from eval_metrics.runs.reading import Request
from eval_metrics.runs.runs import Runs
from eval_metrics.runs.source import Source

if TYPE_CHECKING:
    from eval_metrics.loom.inputs import LoomFiles


def read_campaign(
    files: "LoomFiles", wanted: Tables, sources: list[Source], request: Request
) -> Pending:
    """`sources` are those of the run files that are not Loom's own."""
    labelled = labels.read_labels(files.label_files, request.digests)
    benchmarks = read_benchmarks(files.bench_files, request.digests)
    sources, aliases, notices = _with_results(files, sources, request)

    needs = request.needs
    wants_labels = not needs.wanted.isdisjoint(labels.LABEL_FACTS)
    # Whatever a run file has is read whole, since the sources must be held against each other.
    needs.fields.update(name for source in sources for name in source.built.columns)
    run_columns = {n: kind for n, kind in needs.columns().items() if n not in labels.LABEL_FACTS}
    telemetry = _telemetry_columns(wanted, with_snapshots=wants_labels and bool(labelled))
    databases = read_databases(files.databases, {"runs": run_columns} | telemetry, request)
    tables = {name: completed(databases.tables[name], telemetry[name]) for name in telemetry}
    if not sources:
        _require_outcomes(files, databases)
    from_databases = run_sources(databases, run_columns, aliases, sources, request)
    sources = [*from_databases, *sources]

    def attach(runs: Runs) -> tuple[Campaign, list[Notice]]:
        labels.add_ground_truth(runs, labelled)
        found = []
        if wants_labels:
            stored = any(labels.SNAPSHOTS in layout for layout in databases.layouts)
            snapshots = tables.get(labels.SNAPSHOTS) if stored else None
            found += labels.add_label_facts(runs, labelled, snapshots)
        index = RunIndex(runs, aliases)
        ownership = Ownership(runs, index, files.databases, listed_in(runs, from_databases))
        rows = {name: ownership.attribute(name, tables) for name in wanted}
        layouts = databases.layouts, databases.layout_of
        has_databases = not all(file.is_empty for file in files.databases)
        campaign = Campaign(
            runs, rows, ownership, *layouts, has_databases, bool(labelled), benchmarks
        )
        for results in files.results.values():
            found += unread_failure_notices(results, lambda run_id: index.position(run_id) >= 0)
        found += unknown_run_notices(ownership, tables)
        return campaign, found + campaign_notices(campaign, files.databases, wanted)

    return Pending(sources or [_no_runs()], databases.notices + notices, attach)


def _with_results(
    files: "LoomFiles", sources: list[Source], request: Request
) -> tuple[list[Source], Aliases, list[Notice]]:
    results = [read_results(each, system, request) for system, each in files.results.items()]
    aliases = {alias: run_id for each in results for alias, run_id in each.aliases.items()}
    sources = [*sources, *(source for each in results for source in each.sources)]
    sources, notices = without_stand_ins([with_own_ids(source, aliases) for source in sources])
    return sources, aliases, [*(notice for each in results for notice in each.notices), *notices]


def _telemetry_columns(wanted: Tables, *, with_snapshots: bool) -> dict[str, dict[str, Type]]:
    """The wanted columns of each table, those that decide its rows' owners, and every run_id."""
    columns = [(table, name) for table, names in wanted.items() for name in names]
    columns += [(table, "run_id") for table, schema in TELEMETRY.items() if schema.has_run_id]
    for table in wanted:
        schema = TELEMETRY[table]
        columns += [(table, schema.time)] if schema.time else []
        columns += [(table, schema.ignored[0])] if schema.ignored else []
        if schema.owner_key:
            own_key, other, other_key = schema.owner_key
            columns += [(table, own_key), (other, other_key)]
    if with_snapshots:
        columns += [(labels.SNAPSHOTS, name) for name in labels.SNAPSHOT_COLUMNS]
    by_table: dict[str, dict[str, Type]] = {table: {} for table in sorted(wanted)}
    for table, name in sorted(columns):
        by_table.setdefault(table, {})[name] = TELEMETRY[table].type_of(name)
    return by_table


def _require_outcomes(files: "LoomFiles", databases: Databases) -> None:
    """With no run file, the runs must come from the databases."""
    columns = [layout["runs"] for layout in databases.layouts if "runs" in layout]
    if not files.databases or not frozenset().union(*columns).isdisjoint([OUTCOME, "passed"]):
        return
    lack = f"no {OUTCOME} column in the runs table" if columns else "no runs table"
    raise InputError(
        f"{listed(map(str, databases.paths))}: there is {lack}. "
        "Name an observer's database, or give the outcomes with --runs."
    )


def _no_runs() -> Source:
    columns = {"run_id": IDENTIFIER.unrecorded(0), "passed": PASSED.unrecorded(0)}
    return Source(Built(columns, np.zeros(0, np.int32), {}), [])

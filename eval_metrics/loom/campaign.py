"""What Loom knows beyond the runs' own fields: the telemetry that they own, and benchmarks."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

import numpy as np

from eval_metrics.columns.columns import Array
from eval_metrics.loom.benchmarks import Benchmark
from eval_metrics.loom.facts import has_window
from eval_metrics.loom.observer.databases import Layout
from eval_metrics.loom.observer.ownership import Ownership
from eval_metrics.loom.observer.rows import NOBODY, SHARED, Rows
from eval_metrics.loom.observer.tables import TELEMETRY
from eval_metrics.runs.runs import Runs

Tables = Mapping[str, Collection[str]]


class Campaign(NamedTuple):
    """What Loom attaches to the runs: its telemetry, with each row's owner, and its benchmarks."""

    runs: Runs
    rows: dict[str, Rows]
    ownership: Ownership
    layouts: list[Layout]
    layout_of: Array
    has_databases: bool
    has_labels: bool
    benchmarks: dict[str, Benchmark]

    def databases_with(self, tables: Tables) -> Array:
        """For each database, whether it has all of these tables and columns."""
        has_all = [
            not any(lacking(each, *need) for need in tables.items()) for each in self.layouts
        ]
        usable: Array = np.array(has_all, bool)[self.layout_of]
        return usable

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

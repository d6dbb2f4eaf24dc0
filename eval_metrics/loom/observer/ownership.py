"""Which runs a database covers, and which run owns a row."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property, partial

import numpy as np

from eval_metrics.columns.builder import Built
from eval_metrics.columns.columns import Array, Column, Columns, Texts
from eval_metrics.loom.facts import has_window
from eval_metrics.loom.observer.files import DatabaseFile
from eval_metrics.loom.observer.rows import NOBODY, SHARED, Rows
from eval_metrics.loom.observer.run_index import RunIndex
from eval_metrics.loom.observer.tables import TELEMETRY, Telemetry
from eval_metrics.loom.observer.timeline import Timeline
from eval_metrics.runs.runs import Runs

_UNDECIDED = -3


class Ownership:
    """The rules that tie the databases, and then each of their rows, to the runs."""

    def __init__(
        self, runs: Runs, index: RunIndex, files: Sequence[DatabaseFile], listed_in: Array
    ) -> None:
        """`listed_in` is, for each run, the database in whose runs table it stands, or -1."""
        self._runs, self._index, self._listed_in = runs, index, listed_in
        self._systems = [file.system for file in files]
        databases = np.arange(len(files), dtype=np.int32)
        named_after = np.full(len(files), NOBODY)
        if index.knows_any([name for file in files for name in file.names]):
            named_after[:] = [index.first_among(file.names, file.system) for file in files]
        listed = np.bincount(listed_in[listed_in >= 0], minlength=len(databases))
        lists_that_run = np.concatenate([listed_in, [-1]])[named_after] == databases
        covers_one = (named_after >= 0) & ((listed == 0) | ((listed == 1) & lists_that_run))
        self._only_run = np.where(covers_one, named_after, _UNDECIDED).astype(np.int32)

        names_no_run = (listed == 0) & (named_after < 0)
        is_of_one_run = np.array([file.is_empty or file.is_of_one_run for file in files], bool)
        # Where databases are named after runs, one that matches no run was left by a lost run.
        self.without_run: Array = names_no_run & (is_of_one_run | (named_after >= 0).any())
        self._covers_all = names_no_run & ~self.without_run
        # The databases that cover every run share the one scope after those of the others.
        self._scope = np.where(self._covers_all, len(databases), databases)

    def covered_by(self, databases: Array) -> Array:
        """For each run, whether one of the chosen databases covers it."""
        if not databases.any() or (databases & self._covers_all).any():
            return np.full(len(self._runs), databases.any())
        covered: Array = np.concatenate([databases, [False]])[self._listed_in]
        covered[self._only_run[databases & (self._only_run >= 0)]] = True
        return covered

    @cached_property
    def timeline(self) -> Timeline:
        start, end = self._runs.columns["WINDOW_START"], self._runs.columns["WINDOW_END"]
        timed = has_window(self._runs)
        run = np.flatnonzero(timed & (self._listed_in >= 0))
        scope = self._listed_in[run]
        if self._covers_all.any():
            run = np.concatenate([run, np.flatnonzero(timed)])
            scope = np.concatenate([scope, np.full(timed.sum(), len(self._scope))])
        return Timeline(run, scope, start.values[run], end.values[run])

    def attribute(self, table: str, tables: Mapping[str, Built]) -> Rows:
        built, schema = tables[table], TELEMETRY[table]
        owner = self._named_owner(built, schema, tables)
        owner = np.where(owner == _UNDECIDED, self._only_run[built.file], owner)
        segment = np.zeros(len(owner), np.int32)
        by_time = owner == _UNDECIDED
        owner[by_time] = NOBODY
        if schema.time and (timed := by_time & built.columns[schema.time].recorded).any():
            instants = built.columns[schema.time].take(timed).values
            segment[timed] = found = self.timeline.segments(
                self._scope[built.file[timed]], instants
            )
            owner[timed] = self._owner_of_segment[found]
        rows = Rows(built.columns, built.file, owner, segment, len(self._runs))
        if schema.ignored:
            column, value = schema.ignored
            rows = rows.where(~rows.text(column).equals(value))
        return rows

    @cached_property
    def _owner_of_segment(self) -> Array:
        count = self.timeline.open_runs
        several = np.where(count == 0, np.int32(NOBODY), np.int32(SHARED))
        return np.where(count == 1, self.timeline.only_run, several)

    def unknown_ids(self, built: Built) -> list[str]:
        """The values of run_id in these rows that are no run's."""
        run_ids = Columns(built.columns).text("run_id")
        return run_ids.take(self._positions(run_ids, built.file) == NOBODY).tolist()

    def _named_owner(self, built: Built, schema: Telemetry, tables: Mapping[str, Built]) -> Array:
        """The run that the row names, itself or through a key."""
        if schema.has_run_id:
            run_ids = Columns(built.columns).text("run_id")
        elif schema.owner_key:
            own_key, other, other_key = schema.owner_key
            run_ids = _run_ids_by_key(built, built.columns[own_key], tables[other], other_key)
        else:
            return np.full(len(built.file), _UNDECIDED, np.int32)
        return self._positions(run_ids, built.file)

    def _positions(self, run_ids: Texts, database: Array) -> Array:
        owner = np.full(len(run_ids), _UNDECIDED, np.int32)
        for system in set(self._systems) if run_ids.filled.any() else ():
            rows = np.array([each == system for each in self._systems])[database] & run_ids.filled
            position = partial(self._index.position, system=system)
            owner[rows] = run_ids.take(rows).each(position, np.int32)
        return owner


def _run_ids_by_key(built: Built, keys: Column, other: Built, other_key: str) -> Texts:
    """For each row, the run id that its key goes with in the other table, if there is just one."""
    run_ids: defaultdict[tuple[int, str], set[str]] = defaultdict(set)
    columns = (other.columns[name].tolist() for name in (other_key, "run_id"))
    for database, key, run_id in zip(other.file.tolist(), *columns, strict=True):
        if key and run_id:
            run_ids[database, key].add(run_id)
    only = {key: ids.pop() for key, ids in run_ids.items() if len(ids) == 1}
    return Texts.of([only.get(key) for key in zip(built.file.tolist(), keys.tolist(), strict=True)])

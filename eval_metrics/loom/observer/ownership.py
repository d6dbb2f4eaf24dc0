"""Which runs a database covers, and which run owns a row."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np

from eval_metrics.columns.builder import Built
from eval_metrics.columns.columns import Array, Column, Columns, Texts
from eval_metrics.loom.facts import has_window
from eval_metrics.loom.observer.rows import NOBODY, SHARED, Rows
from eval_metrics.loom.observer.timeline import Timeline
from eval_metrics.loom.schema import TELEMETRY, Telemetry
from eval_metrics.runs.runs import Runs

_UNDECIDED = -3


class Ownership:
    def __init__(
        self, runs: Runs, database: Array, names: Sequence[frozenset[str]], has_run_rows: Array
    ) -> None:
        """`database` is, for each run, the one in whose runs table it stands, or -1.

        For each database, `names` has its names without .db; `has_run_rows` says if it lists any.
        """
        self._runs, self._database = runs, database
        ids = runs.text("run_id")
        stems = frozenset().union(*names)
        named = {} if stems.isdisjoint(ids.labels) else {s: runs.position(s) for s in stems}
        namesake = np.array(
            [next((named[s] for s in sorted(own) if named.get(s, -1) >= 0), -1) for own in names],
            int,
        )
        listed = np.bincount(database[database >= 0], minlength=len(names))
        is_own = np.concatenate([database, [-1]])[namesake] == np.arange(len(names))
        covers_only_namesake = (namesake >= 0) & (~has_run_rows | ((listed == 1) & is_own))
        self._only_run = np.where(covers_only_namesake, namesake, _UNDECIDED).astype(np.int32)

        adrift = ~has_run_rows & (namesake < 0)
        self.left_by_crash: Array = adrift & (namesake >= 0).any()
        self._covers_all = adrift & ~self.left_by_crash
        # The databases that cover every run share the one scope after those of the others.
        self._scope = np.where(self._covers_all, len(names), np.arange(len(names), dtype=np.int32))

    def covered_by(self, databases: Array) -> Array:
        """For each run, whether one of the chosen databases covers it."""
        if not databases.any() or (databases & self._covers_all).any():
            return np.full(len(self._runs), databases.any())
        covered: Array = np.concatenate([databases, [False]])[self._database]
        covered[self._only_run[databases & (self._only_run >= 0)]] = True
        return covered

    @cached_property
    def timeline(self) -> Timeline:
        start, end = self._runs.columns["WINDOW_START"], self._runs.columns["WINDOW_END"]
        timed = has_window(self._runs)
        run = np.flatnonzero(timed & (self._database >= 0))
        scope = self._database[run]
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

    def _named_owner(self, built: Built, schema: Telemetry, tables: Mapping[str, Built]) -> Array:
        """The run that the row names, itself or through a key."""
        if schema.has_run_id:
            run_ids = Columns(built.columns).text("run_id")
        elif schema.owner_key:
            own_key, other, other_key = schema.owner_key
            run_ids = _run_ids_by_key(built, built.columns[own_key], tables[other], other_key)
        else:
            return np.full(len(built.file), _UNDECIDED, np.int32)
        return run_ids.each(lambda id_: self._runs.position(id_) if id_ else _UNDECIDED, np.int32)


def _run_ids_by_key(built: Built, keys: Column, other: Built, other_key: str) -> Texts:
    """For each row, the run id that its key goes with in the other table, if there is just one."""
    run_ids: defaultdict[tuple[int, str], set[str]] = defaultdict(set)
    columns = (other.columns[name].tolist() for name in (other_key, "run_id"))
    for database, key, run_id in zip(other.file.tolist(), *columns, strict=True):
        if key and run_id:
            run_ids[database, key].add(run_id)
    only = {key: ids.pop() for key, ids in run_ids.items() if len(ids) == 1}
    return Texts.of([only.get(key) for key in zip(built.file.tolist(), keys.tolist(), strict=True)])

"""The runs: their merged fields, and the facts that more than one field can supply."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property
from typing import NamedTuple

import numpy as np

from eval_metrics.columns.columns import Array, Column, Columns, Texts
from eval_metrics.columns.timestamps import NANOSECONDS
from eval_metrics.columns.types import TEXT, Type
from eval_metrics.errors import counted, listed, quoted, suggestion
from eval_metrics.loom.schema import FAILURE_CATEGORIES, OUTCOME
from eval_metrics.notices import Notice
from eval_metrics.runs.merge import Merged
from eval_metrics.runs.run_files import NOTED_CONTEXTS

_LAST_SECOND = 2**63 // NANOSECONDS - 2


class Runs(Columns):
    """`recordable` names the fields and facts that some input has the columns for."""

    def __init__(self, columns: dict[str, Column], recordable: set[str], database: Array) -> None:
        super().__init__(columns)
        self.recordable = recordable
        self.database = database

    def __len__(self) -> int:
        return len(self.database)

    @cached_property
    def _positions(self) -> dict[str, int]:
        return dict(zip(self.text("run_id").tolist(), range(len(self)), strict=True))

    def position(self, run_id: str) -> int:
        """Where the run stands, or -1 if there is none of that id."""
        return self._positions.get(run_id, -1)

    @cached_property
    def rank(self) -> Array:
        """Each run's place in the order of ids, which the order of the input does not change."""
        return self.text("run_id").sort_keys()

    @property
    def has_window(self) -> Array:
        start, end = self.columns["WINDOW_START"], self.columns["WINDOW_END"]
        has_window: Array = start.recorded & end.recorded & (start.values <= end.values)
        return has_window

    def ids(self, which: Array) -> list[str]:
        return sorted(self.text("run_id").take(which).tolist())


class Fact(NamedTuple):
    """Any one set of fields in `sources` can supply it. The first is the observer's own."""

    sources: tuple[tuple[str, ...], ...]
    derive: Callable[[Columns], Column]


def _ends_before_start(runs: Columns) -> Array:
    start, end = runs.columns["start_time"], runs.columns["end_time"]
    # A span too long for 64 bits wraps below zero, and is as unreadable.
    backwards = (end.values < start.values) | (end.values - start.values < 0)
    both: Array = start.recorded & end.recorded & backwards
    return both


def _duration(runs: Columns) -> Column:
    start, end, millis = (runs.columns[name] for name in ("start_time", "end_time", "duration_ms"))
    timed = start.recorded & end.recorded & ~_ends_before_start(runs)
    duration = Column.masked(end.values - start.values, timed)
    if timed.all():
        return duration
    millis = millis.without(millis.values > _LAST_SECOND * 1000)
    rounded = Column(np.rint(millis.values * 1e6).astype(np.int64), millis.recorded)
    return duration.or_else(runs.columns["probe_time_to_completion_ns"]).or_else(rounded)


def _seconds(runs: Columns) -> Column:
    duration = _duration(runs)
    return Column(duration.values / NANOSECONDS, duration.recorded)


def _window_edge(own: str, runners: str, within_second: int) -> Fact:
    def derive(runs: Columns) -> Column:
        edge = runs.columns[own].without(_ends_before_start(runs))
        if edge.recorded.all():
            return edge
        seconds = runs.columns[runners].without(runs[runners] > _LAST_SECOND)
        instants = seconds.values * NANOSECONDS + within_second
        return edge.or_else(Column.masked(instants, seconds.recorded))

    return Fact((("start_time", "end_time"), (runners,)), derive)


def _has_artifacts(runs: Columns) -> Column:
    hashes = runs.text("artifact_hashes")  # as compact JSON
    return Column(hashes.each(lambda text: text.startswith("[") and text != "[]"), hashes.recorded)


def _either(own: str, runners: str) -> Fact:
    return Fact(((own,), (runners,)), lambda runs: runs.columns[own].or_else(runs.columns[runners]))


_NOTED_SELECTED, _NOTED_TRUTH = NOTED_CONTEXTS
_TIMINGS = (("start_time", "end_time"), ("probe_time_to_completion_ns",), ("duration_ms",))

# In capitals, so that no input can have a column of the same name.
FACTS = {
    "DURATION_NS": Fact(_TIMINGS, _duration),
    "RUN_SECONDS": Fact(_TIMINGS, _seconds),
    "WINDOW_START": _window_edge("start_time", "started_at_unix", 0),
    "WINDOW_END": _window_edge("end_time", "finished_at_unix", NANOSECONDS - 1),
    "HAS_ARTIFACTS": Fact((("artifact_hashes",),), _has_artifacts),
    "SELECTED": _either("selected_context", _NOTED_SELECTED),
    "GROUND_TRUTH": _either("ground_truth_context", _NOTED_TRUTH),
}


def fields_behind(names: Iterable[str]) -> Iterator[str]:
    for name in names:
        if name in FACTS:
            yield from (field for fields in FACTS[name].sources for field in fields)
        else:
            yield name


def assemble_runs(
    merged: Merged, wanted: Iterable[str], types: Mapping[str, Type]
) -> tuple[Runs, list[Notice]]:
    """The ids that have an outcome, with a column for each wanted field and fact."""
    wanted, columns = list(wanted), dict(merged.columns)
    recordable = set(columns)
    for name in fields_behind(wanted):
        if name not in columns:
            columns[name] = types.get(name, TEXT).unrecorded(len(merged.database))

    ids = Columns(columns).text("run_id")
    is_run = columns["passed"].recorded & ids.filled
    notices = _outcome_notices(ids, is_run)
    columns = {name: column.take(is_run) for name, column in columns.items()}
    runs = Runs(columns, recordable, merged.database[is_run])

    outcome = runs.text(OUTCOME)
    runners = Texts(runs["passed"] + np.int32(1), np.ones(len(runs), bool), ["", "fail", "pass"])
    columns[OUTCOME] = outcome.without(~outcome.filled).or_else(runners)
    if "passed" in recordable:
        recordable.add(OUTCOME)
    for name in FACTS.keys() & wanted:
        columns[name] = FACTS[name].derive(runs)
        if any(recordable.issuperset(fields) for fields in FACTS[name].sources):
            recordable.add(name)
    return runs, notices + _time_notices(runs) + _category_notices(runs)


def _outcome_notices(ids: Texts, is_run: Array) -> list[Notice]:
    if is_run.all():
        return []
    left_out = sorted(set(ids.take(~is_run).tolist()))
    message = (
        f"Left out, with no outcome in any source or no id: {counted(len(left_out), 'run')} "
        f"({listed(map(quoted, left_out))}). A run needs a run_id, and {OUTCOME} or passed."
    )
    return [Notice("runs.no_outcome", message)]


def _time_notices(runs: Runs) -> list[Notice]:
    if "end_time" not in runs.columns or "start_time" not in runs.columns:
        return []
    is_backwards = _ends_before_start(runs)
    if "WINDOW_END" in runs.columns:
        edges = runs.columns["WINDOW_START"].recorded & runs.columns["WINDOW_END"].recorded
        is_backwards |= edges & ~runs.has_window
    backwards = runs.ids(is_backwards)
    message = (
        f"The end_time or finish is before the start in {counted(len(backwards), 'run')} "
        f"({listed(backwards)}), so neither is used."
    )
    return [Notice("runs.negative_duration", message)] if backwards else []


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

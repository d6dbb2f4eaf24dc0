"""The runs: their merged fields, and the facts that follow from them."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from eval_metrics.columns.builder import Built
from eval_metrics.columns.columns import Array, Column, Columns
from eval_metrics.errors import counted, listed, quoted
from eval_metrics.notices import Notice
from eval_metrics.runs.fields import Schema, ends_before_start
from eval_metrics.runs.merge import merge
from eval_metrics.runs.needs import Needs
from eval_metrics.runs.outcomes import decide, outcome_fields
from eval_metrics.runs.source import Source


class Runs(Columns):
    """A table with a row for each run.

    `recordable` names the fields and facts that some input has the columns for. `of_rows` has,
    for each source, the run of each of its rows, or -1. `origins` are the sources that give
    outcomes, by their place in `of_rows`, without their columns.
    """

    def __init__(
        self,
        columns: dict[str, Column],
        recordable: set[str],
        of_rows: list[Array],
        origins: dict[int, Source],
    ) -> None:
        super().__init__(columns)
        self.recordable = recordable
        self.of_rows = of_rows
        self._origins = origins

    def __len__(self) -> int:
        return len(self.columns["passed"])

    @property
    def errored(self) -> Array:
        return self["ERRORED"]

    @property
    def failed(self) -> Array:
        """For each run, whether it errored or has a verdict other than a pass."""
        failed: Array = self.errored | (self.columns["passed"].recorded & ~self["passed"])
        return failed

    @property
    def has_namespaces(self) -> bool:
        return any(source.namespace is not None for source in self._origins.values())

    @cached_property
    def _positions(self) -> dict[str, int]:
        return dict(zip(self.text("run_id").tolist(), range(len(self)), strict=True))

    def position(self, run_id: str) -> int:
        """Where the run stands, or -1 if there is none of that id."""
        return self._positions.get(run_id, -1)

    @cached_property
    def rank(self) -> Array:
        """Each run's place in the order of ids, which the order of the input does not change."""
        return np.argsort(np.argsort(self.text("run_id").sort_keys(), kind="stable"))

    def ids(self, which: Array) -> list[str]:
        """The names of these runs for a message: each one's id or, if it has none, its place."""
        runs = np.flatnonzero(which) if which.dtype == bool else which
        ids = self.text("run_id").take(runs).tolist()
        return sorted(name or self.place(run) for name, run in zip(ids, runs.tolist(), strict=True))

    def origin(self, run: int) -> tuple[Source, int]:
        """The first source that gives the run's outcome, and the run's row in it."""
        source, row = self._first_rows[:, run].tolist()
        return self._origins[source], row

    def place(self, run: int) -> str:
        source, row = self.origin(run)
        line = source.line(row)
        return f"{source.path(row)}:{line}" if line else str(source.path(row))

    @cached_property
    def _first_rows(self) -> Array:
        first = np.zeros((2, len(self)), np.int64)
        for at in reversed(self._origins):
            rows = np.flatnonzero(self.of_rows[at] >= 0)[::-1]
            first[0, self.of_rows[at][rows]], first[1, self.of_rows[at][rows]] = at, rows
        return first


def assemble_runs(
    sources: Sequence[Source], needs: Needs, pass_score: float | None = None
) -> tuple[Runs, list[Notice]]:
    """The runs that the sources know, with a column for each wanted field and fact."""
    schema = needs.schema
    outcomes_in = outcome_fields(sources, schema)
    merged = merge(sources, [bool(names) for names in outcomes_in], schema)
    columns, recordable = dict(merged.columns), set(merged.columns)
    absent = needs.columns().keys() - columns.keys()
    columns |= _unrecorded(absent, schema, merged.length)

    judged, scored, unscored = np.zeros((3, merged.length), bool)
    for source, names, [rows, *_] in zip(sources, outcomes_in, merged.of_rows, strict=True):
        if names:
            is_named = source.ids.filled & source.ids.recorded if source.has_ids else slice(None)
            with_outcome = scored if names == ["score"] else judged
            (unscored if source.is_unscored else with_outcome)[rows[is_named]] = True
    is_run, errored, passed = decide(Columns(columns), judged, scored, schema, pass_score)
    is_run |= unscored
    columns |= {"passed": passed, "ERRORED": Column(errored, np.ones_like(errored))}
    if schema.type_of("errored").name == "boolean":
        columns["errored"] = columns["ERRORED"]
    recordable |= {"ERRORED", "errored"}
    if passed.recorded.any():
        recordable.add("passed")

    position = np.where(is_run, np.cumsum(is_run, dtype=np.int32) - 1, -1)
    of_rows = [np.maximum.reduce([position[rows] for rows in each]) for each in merged.of_rows]
    origins = {
        at: replace(source, built=Built({}, source.built.file, {}))
        for at, source in enumerate(sources)
        if outcomes_in[at]
    }
    absent -= {"passed", "errored"}
    columns = {name: column.take(is_run) for name, column in columns.items() if name not in absent}
    columns |= _unrecorded(absent, schema, int(is_run.sum()))
    runs = Runs(columns, recordable, of_rows, origins)
    for name in schema.facts.keys() & needs.wanted:
        columns[name] = schema.facts[name].derive(runs)
        if any(recordable.issuperset(fields) for fields in schema.sources_of(name)):
            recordable.add(name)
    notices = [
        *_unreadable_notices(sources, outcomes_in, schema),
        *_trace_notices(sources, of_rows, schema),
        *_time_notices(runs),
    ]
    if pass_score is not None and not (scored & ~judged).any():
        message = "--pass-score is not used, since no run has a score in place of a verdict."
        notices.append(Notice("runs.pass_score_unused", message))
    return runs, notices


def _unrecorded(names: set[str], schema: Schema, length: int) -> dict[str, Column]:
    """Fields of one type share a column, since dozens may be absent."""
    of_type = {kind: kind.unrecorded(length) for kind in set(map(schema.type_of, names))}
    return {name: of_type[schema.type_of(name)] for name in names}


def _unreadable_notices(
    sources: Sequence[Source], outcomes_in: list[list[str]], schema: Schema
) -> list[Notice]:
    found: dict[str, list[tuple[str, str, str]]] = {}
    for source, outcomes in zip(sources, outcomes_in, strict=True):
        for name, texts in source.built.unreadable.items():
            if name not in outcomes:
                found.setdefault(name, []).extend(
                    (
                        f"for {quoted(run)}"
                        if (run := source.ids.at(row))
                        else f"at {source.unit} {source.line(row)}",
                        source.path(row).name,
                        text,
                    )
                    for row, text in texts.items()
                )
    parts = []
    for name, cases in sorted(found.items()):
        place, file, text = min(cases)
        parts.append(
            f"{name} in {counted(len(cases), 'row')}, as {quoted(text)} {place} in "
            f"{file} (write {schema.type_of(name).expected})"
        )
    message = f"Values that cannot be read count as not recorded: {'; '.join(parts)}."
    # A run that may be a dry run may be no measurement.
    return [Notice("runs.unreadable_value", message, partial="dry_run" in found)] if parts else []


def _trace_notices(sources: Sequence[Source], of_rows: list[Array], schema: Schema) -> list[Notice]:
    unknown = {
        source.ids.at(row) or source.place(row)
        for source, runs in zip(sources, of_rows, strict=True)
        for row in np.flatnonzero(runs < 0).tolist()
    }
    message = (
        f"No source with outcomes knows {counted(len(unknown), 'run')} that the inputs mention "
        f"({listed(map(quoted, sorted(unknown)))}), so no number counts them. Correct each run_id, "
        "or give the run a row in a file that has outcomes."
    )
    return [Notice("runs.no_outcome", message, partial=True)] if unknown else []


def _time_notices(runs: Runs) -> list[Notice]:
    if not {"start_time", "end_time"} <= runs.recordable & runs.columns.keys():
        return []
    return backwards_notices(runs.ids(ends_before_start(runs)))


def backwards_notices(run_ids: list[str]) -> list[Notice]:
    message = (
        f"The end_time or finish is before the start in {counted(len(run_ids), 'run')} "
        f"({listed(run_ids)}), so neither is used."
    )
    return [Notice("runs.negative_duration", message)] if run_ids else []

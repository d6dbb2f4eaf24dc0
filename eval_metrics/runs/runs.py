"""The runs: their merged fields, and the facts that follow from them."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from eval_metrics.columns.columns import Array, Column, Columns, Texts
from eval_metrics.errors import counted, listed, quoted
from eval_metrics.notices import Notice
from eval_metrics.runs.fields import ends_before_start
from eval_metrics.runs.merge import merge, unreadable_notices
from eval_metrics.runs.needs import Needs
from eval_metrics.runs.source import Source


class Runs(Columns):
    """A table with a row for each run.

    `recordable` names the fields and facts that some input has the columns for. `of_rows` has,
    for each source, the run of each of its rows, or -1.
    """

    def __init__(
        self, columns: dict[str, Column], recordable: set[str], of_rows: list[Array]
    ) -> None:
        super().__init__(columns)
        self.recordable = recordable
        self.of_rows = of_rows

    def __len__(self) -> int:
        return len(self.columns["passed"])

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

    def ids(self, which: Array) -> list[str]:
        return sorted(self.text("run_id").take(which).tolist())


def assemble_runs(sources: Sequence[Source], needs: Needs) -> tuple[Runs, list[Notice]]:
    """The ids that have an outcome, with a column for each wanted field and fact."""
    schema, merged = needs.schema, merge(sources, needs.schema)
    columns, recordable = dict(merged.columns), set(merged.columns)
    for name in needs.columns().keys() - columns.keys():
        columns[name] = schema.type_of(name).unrecorded(len(columns["run_id"]))

    ids = Columns(columns).text("run_id")
    is_run = columns["passed"].recorded & ids.filled
    position = np.where(is_run, np.cumsum(is_run, dtype=np.int32) - 1, -1)
    columns = {name: column.take(is_run) for name, column in columns.items()}
    runs = Runs(columns, recordable, [position[each] for each in merged.of_rows])
    for name in schema.facts.keys() & needs.wanted:
        columns[name] = schema.facts[name].derive(runs)
        if any(recordable.issuperset(fields) for fields in schema.sources_of(name)):
            recordable.add(name)
    outcomes = " or ".join(schema.outcomes)
    return runs, [
        *unreadable_notices(sources, schema),
        *_outcome_notices(ids, is_run, outcomes),
        *_time_notices(runs),
    ]


def _outcome_notices(ids: Texts, is_run: Array, outcomes: str) -> list[Notice]:
    if is_run.all():
        return []
    left_out = sorted(set(ids.take(~is_run).tolist()))
    message = (
        f"Left out, with no outcome in any source or no id: {counted(len(left_out), 'run')} "
        f"({listed(map(quoted, left_out))}). A run needs a run_id, and {outcomes}."
    )
    return [Notice("runs.no_outcome", message)]


def _time_notices(runs: Runs) -> list[Notice]:
    if "end_time" not in runs.columns or "start_time" not in runs.columns:
        return []
    return backwards_notices(runs.ids(ends_before_start(runs)))


def backwards_notices(run_ids: list[str]) -> list[Notice]:
    message = (
        f"The end_time or finish is before the start in {counted(len(run_ids), 'run')} "
        f"({listed(run_ids)}), so neither is used."
    )
    return [Notice("runs.negative_duration", message)] if run_ids else []

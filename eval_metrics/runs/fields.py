"""The fields that a run can have in any evaluation, and the facts that follow from them."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from eval_metrics.columns.cells import Cells
from eval_metrics.columns.columns import Array, Column, Columns, Texts
from eval_metrics.columns.timestamps import NANOSECONDS
from eval_metrics.columns.types import (
    BOOLEAN,
    COUNT,
    DURATION,
    IDENTIFIER,
    NUMBER,
    TEXT,
    TIME,
    Type,
    text_type,
)
from eval_metrics.files.values import read_boolean

LAST_SECOND = 2**63 // NANOSECONDS - 2
# The outcome of a run that has none.
ERROR = "error"

_VERDICT_OF_WORD = {
    **dict.fromkeys(["pass", "passed", "success"], "pass"),
    **dict.fromkeys(["fail", "failed", "failure"], "fail"),
    "timeout": "timeout",
}


class Fact(NamedTuple):
    """A value that is derived from a run's fields.

    Any one set of fields in `sources` can supply it, and the first is preferred. Facts are named
    in capitals, so that no input can have a column of the same name. One that has the name of a
    field completes that field.
    """

    sources: tuple[tuple[str, ...], ...]
    derive: Callable[[Columns], Column]


@dataclass(frozen=True)
class Schema:
    """The fields that a pack knows, with their types and roles. Any other field is text.

    `verdicts` are text fields that say, as `passed` does, whether a run passed. `outlines` are
    cheaper types for fields of which a metric needs to know only whether they are empty.
    `results` are what a run produced, as against what describes it; no filter may use them.
    """

    types: Mapping[str, Type] = field(default_factory=dict)
    facts: Mapping[str, Fact] = field(default_factory=dict)
    verdicts: Sequence[str] = ()
    outlines: Mapping[str, Type] = field(default_factory=dict)
    results: frozenset[str] = frozenset()

    def __or__(self, other: "Schema") -> "Schema":
        return Schema(
            {**self.types, **other.types},
            {**self.facts, **other.facts},
            [*self.verdicts, *other.verdicts],
            {**self.outlines, **other.outlines},
            self.results | other.results,
        )

    @property
    def outcomes(self) -> list[str]:
        """The fields that say whether a run passed."""
        return [*self.verdicts, "passed"]

    def type_of(self, name: str) -> Type:
        return self.types.get(name, TEXT)

    def sources_of(self, name: str) -> tuple[tuple[str, ...], ...]:
        """The sets of fields, any one of which supplies this field or fact."""
        return self.facts[name].sources if name in self.facts else ((name,),)

    def fields_behind(self, names: Iterable[str]) -> Iterator[str]:
        return (each for name in names for fields in self.sources_of(name) for each in fields)


def read_verdict(text: str) -> str | None:
    """An outcome as pass, fail or timeout; None for any word that we do not know."""
    if (passed := read_boolean(text)) is not None:
        return "pass" if passed else "fail"
    return _VERDICT_OF_WORD.get(text.strip().lower())


VERDICT = text_type("pass, fail or timeout", read_verdict)


def _parse_passed(cells: Cells) -> Column:
    verdicts = VERDICT.parse(cells)
    assert isinstance(verdicts, Texts)
    return passed_of(verdicts)


def passed_of(verdicts: Texts) -> Column:
    return Column(verdicts.equals("pass"), verdicts.filled & verdicts.recorded)


PASSED = Type("boolean", "true or false, 1 or 0, or pass or fail", _parse_passed, bool)


def ends_before_start(runs: Columns) -> Array:
    start, end = runs.columns["start_time"], runs.columns["end_time"]
    # A span too long for 64 bits wraps below zero, and is as unreadable.
    backwards = (end.values < start.values) | (end.values - start.values < 0)
    both: Array = start.recorded & end.recorded & backwards
    return both


def duration_facts(*nanosecond_fields: str) -> dict[str, Fact]:
    """A run's duration comes from its start and end, else these fields, else `duration_ms`."""

    def nanoseconds(runs: Columns) -> Column:
        start, end = runs.columns["start_time"], runs.columns["end_time"]
        timed = start.recorded & end.recorded & ~ends_before_start(runs)
        duration = Column.masked(end.values - start.values, timed)
        if timed.all():
            return duration
        for name in nanosecond_fields:
            duration = duration.or_else(runs.columns[name])
        millis = runs.columns["duration_ms"].without(runs["duration_ms"] > LAST_SECOND * 1000)
        rounded = np.rint(millis.values * 1e6).astype(np.int64)
        return duration.or_else(Column(rounded, millis.recorded))

    def seconds(runs: Columns) -> Column:
        duration = nanoseconds(runs)
        return Column(duration.values / NANOSECONDS, duration.recorded)

    sources = (("start_time", "end_time"), *((n,) for n in nanosecond_fields), ("duration_ms",))
    return {"DURATION_NS": Fact(sources, nanoseconds), "RUN_SECONDS": Fact(sources, seconds)}


def _numeric(name: str) -> Fact:
    """The field as a float. A user may have declared it a count, a boolean or even text."""

    def derive(runs: Columns) -> Column:
        column = runs.columns[name]
        if isinstance(column, Texts):
            return Column.unrecorded(len(column), float)
        return Column(column.values.astype(float, copy=False), column.recorded)

    return Fact(((name,),), derive)


def _cost() -> Fact:
    """A run that errored and gives a cost of 0 did not get as far as measuring it."""
    recorded = _numeric("cost_usd")

    def derive(runs: Columns) -> Column:
        cost = recorded.derive(runs)
        return cost.without(runs["ERRORED"] & (cost.values == 0)) if runs["ERRORED"].any() else cost

    return recorded._replace(derive=derive)


# A user's definitions may give these another type, or use their names for metrics.
OPEN_FIELDS = {
    "system": TEXT,
    "dataset": TEXT,
    "task_id": TEXT,
    "trial": TEXT,
    "score": NUMBER,
    "cost_usd": NUMBER,
    "errored": BOOLEAN,
    "outage": BOOLEAN,
    "task_version": TEXT,
}
_RESULTS = {
    "passed": PASSED,
    "end_time": TIME,
    "duration_ms": DURATION,
    "model_input_tokens": COUNT,
    "model_output_tokens": COUNT,
}
_USUAL_RESULTS = (
    "score", "cost_usd", "errored", "outage", "run_seconds", "cost", "duration", "latency",
    "latency_ms", "error", "exit_code", "failure_mode", "reward", "resolved", "is_resolved",
    "success", "outcome", "assertions_passed", "assertions_failed", "api_calls", "resolution",
    "exception_type", "user_cost", "input_tokens", "output_tokens",
)  # fmt: skip

COMMON = Schema(
    {
        "run_id": IDENTIFIER,
        "workload_id": TEXT,
        "experiment_id": TEXT,
        "dry_run": BOOLEAN,
        "start_time": TIME,
        **_RESULTS,
        **OPEN_FIELDS,
    },
    {**duration_facts(), "SCORE": _numeric("score"), "COST_USD": _cost()},
    results=frozenset([*_RESULTS, *_USUAL_RESULTS]),
)

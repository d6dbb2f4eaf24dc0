"""What a metric declares: its kind, what it needs, and what it observes."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from typing import TYPE_CHECKING, ClassVar

import numpy as np

from eval_metrics.columns.columns import Array, Columns, Texts
from eval_metrics.columns.timestamps import NANOSECONDS
from eval_metrics.engine.nulls import Cause
from eval_metrics.engine.observations import Observations, RunValues
from eval_metrics.notices import Notice
from eval_metrics.runs.fields import Schema
from eval_metrics.runs.needs import Needs
from eval_metrics.stats.kinds import COUNT, SCALAR, Distribution, Kind

if TYPE_CHECKING:
    from eval_metrics.engine.evidence import Evidence

SECONDS = Distribution(
    {"p50_seconds": 50, "p95_seconds": 95}, mean="mean_seconds", scale=NANOSECONDS, duration=True
)

_UNIT_OF_SUFFIX = {
    "_seconds": "s",
    "_ns": "ns",
    "_bytes_per_sec": "B/s",
    "_bytes": "B",
    "_pct": "pp",
}


class Observed:
    """The arrays that a metric's kind takes, with an entry for each run or each row.

    `among` says which runs or rows the metric is about. The other two are about the rows of the
    first table: `unreadable` marks those whose value cannot be told, and `owning` narrows a metric
    of runs to the runs that own one of them.
    """

    def __init__(
        self,
        *values: Array,
        among: Array | bool = True,
        owning: Array | None = None,
        unreadable: Array | bool = False,
    ) -> None:
        self.values = values
        self.among = among
        self.owning = owning
        self.unreadable = unreadable


class Basis(ABC):
    """What a metric is computed from. `counts` says whether it counts runs or rows."""

    counts: ClassVar[str] = "run"
    # A metric that counts what did not happen needs proof that recording was on.
    needs_proof: bool = False

    @abstractmethod
    def reads(self, schema: Schema) -> list[str]:
        """The columns, tables and options that it takes, as `explain` names them."""

    def add_needs(self, needs: Needs) -> None:
        """Ask for the fields of the runs that it takes."""
        return

    def is_possible(self, evidence: "Evidence") -> bool:
        """Whether the inputs have its columns and tables at all."""
        return True

    def notices(self, evidence: "Evidence") -> list[Notice]:
        return []


class Observable(Basis):
    """A basis that gives observations, each of which belongs to a run."""

    @abstractmethod
    def observations(self, kind: Kind, evidence: "Evidence") -> Observations: ...

    @abstractmethod
    def causes(self, evidence: "Evidence", unmeasured_runs: Array) -> list[Cause]:
        """What would have to be recorded for these runs to be measured."""


class Summary(Basis):
    """A basis that gives ready-made figures, which belong to no run and so to no group."""

    @abstractmethod
    def figures(self, evidence: "Evidence") -> Mapping[str, float]:
        """The value of each key that the inputs can fill."""

    @abstractmethod
    def cause(self, evidence: "Evidence") -> Cause:
        """What would fill the other keys."""


@dataclass(frozen=True)
class OverRuns(Observable):
    """A basis in the runs' own fields. `observe(runs)` gives an entry for each run.

    A run is measured where `fields` are recorded. `optional` fields may be unrecorded.
    """

    observe: Callable[..., Observed]
    fields: Sequence[str] = ()
    optional: Sequence[str] = ()

    def reads(self, schema: Schema) -> list[str]:
        fields = (field for name in self.fields for field in schema.sources_of(name)[0])
        return [schema.outcomes[0] if field == "passed" else field for field in fields]

    def add_needs(self, needs: Needs) -> None:
        needs.outlined.update(self.fields, self.optional)

    def is_possible(self, evidence: "Evidence") -> bool:
        return evidence.runs.recordable.issuperset(self.fields)

    def observations(self, kind: Kind, evidence: "Evidence") -> Observations:
        return self.of_runs(evidence, self.observe(self.columns(evidence))).observations(kind)

    def columns(self, evidence: "Evidence") -> Columns:
        """The declared fields, in which a word such as NA is empty text."""
        columns = {name: evidence.runs.columns[name] for name in [*self.fields, *self.optional]}
        texts = {n: each.blank_missing() for n, each in columns.items() if isinstance(each, Texts)}
        return Columns(columns | texts)

    def of_runs(self, evidence: "Evidence", observed: Observed) -> RunValues:
        runs, none = evidence.runs, np.zeros(len(evidence.runs), bool)
        measured = reduce(np.logical_and, (runs.columns[f].recorded for f in self.fields), ~none)
        possible = self.is_possible(evidence)
        among = measured if observed.among is True else measured & observed.among
        return RunValues(possible, measured, observed.values, among, none, none)

    def causes(self, evidence: "Evidence", unmeasured_runs: Array) -> list[Cause]:
        never, sometimes = self.unrecorded(evidence, unmeasured_runs)
        return self.field_causes(evidence, never or sometimes)

    def unrecorded(self, evidence: "Evidence", which: Array) -> tuple[list[str], list[str]]:
        """The fields that none of these runs records, and those that some do not."""
        runs = evidence.runs
        if not which.any():
            return [name for name in self.fields if name not in runs.recordable], []
        recorded = {name: runs.columns[name].recorded[which] for name in self.fields}
        never = [name for name in self.fields if not recorded[name].any()]
        return never, [name for name in self.fields if not recorded[name].all()]

    def field_causes(self, evidence: "Evidence", names: list[str], *stand_ins: str) -> list[Cause]:
        causes = []
        for name in names:
            preferred, *others = evidence.schema.sources_of(name)
            instead = [*(" and ".join(fields) for fields in others), *stand_ins]
            causes += [evidence.field_cause(each, instead) for each in preferred]
        return list(dict.fromkeys(causes))


def each_run(*fields: str) -> OverRuns:
    """Observe these fields as they are."""
    return OverRuns(lambda runs: Observed(*(runs[name] for name in fields)), fields)


@dataclass(frozen=True)
class Metric:
    """The declaration of a metric.

    `our_reading` marks a formula on which the metric's authors are silent or disagree.
    `is_defined` marks a metric from a user's definitions. One that `counts_faults` gives no
    credit to a run that errored, and one that `counts_errors` takes such runs even where
    `--errors exclude` leaves them out.
    """

    number: int | None
    name: str
    sets: Sequence[str]
    kind: Kind
    formula: str
    basis: Basis
    unit: str = ""
    caveat: str = ""
    our_reading: bool = False
    higher_is_better: bool | None = None
    is_defined: bool = False
    counts_faults: bool = False
    counts_errors: bool = False

    @cached_property
    def columns(self) -> dict[str, str]:
        """The name in CSV of each key."""
        return {key: self.name if key == SCALAR else f"{self.name}.{key}" for key in self.kind.keys}

    def unit_of(self, key: str) -> str:
        """'rate' for a share of 0 to 1; else the unit's symbol, or '' for a plain number."""
        if self.kind.is_share:
            return "rate"
        named = (unit for suffix, unit in _UNIT_OF_SUFFIX.items() if key.endswith(suffix))
        return "" if key == COUNT else next(named, self.unit)

"""What a metric declares: its kind, what it needs, and what it observes."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from eval_metrics.columns.columns import Array
from eval_metrics.columns.filter.condition import Condition
from eval_metrics.columns.timestamps import NANOSECONDS
from eval_metrics.loom.benchmarks import Benchmark
from eval_metrics.stats.kinds import COUNT, SCALAR, Distribution, Kind, Rate

LIFECYCLE = "lifecycle"
CONTRACTED = "contracted"
USER_PROMOTED = "user-promoted"
SEMANTIC = "semantic"
OVERHEAD = "overhead"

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
    """The arrays that the metric's kind takes, with an entry for each run or each row.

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


class OverRuns(NamedTuple):
    """`observe(runs, *tables)` gives an entry for each run.

    A run is measured where `fields` are recorded; where they are not, the runner's `probe` stands
    in for the observed value. `optional` fields may be unrecorded. `lookups` are tables that are
    only joined to, so that it does not matter who shares their rows. A metric that counts what
    did not happen `needs_proof` that recording was on: one row, anyone's. A user's metric
    gives its `conditions`, so that a value in them that no run has gets a warning.
    """

    observe: Callable[..., Observed]
    fields: Sequence[str] = ()
    tables: Mapping[str, Sequence[str]] = {}
    lookups: Mapping[str, Sequence[str]] = {}
    optional: Sequence[str] = ()
    probe: str | None = None
    needs_proof: bool = False
    conditions: Sequence[Condition] = ()


class OverRows(NamedTuple):
    """`observe(*tables)` gives an entry for each row of the first table."""

    observe: Callable[..., Observed]
    tables: Mapping[str, Sequence[str]]


class FromBenchmark(NamedTuple):
    """`read` gives the keys that the benchmark can fill."""

    benchmark: str
    read: Callable[[Benchmark], dict[str, float]]


@dataclass(frozen=True)
class Metric:
    """`our_reading` marks a formula on which Loom's documents are silent or disagree."""

    number: int | None
    name: str
    sets: Sequence[str]
    kind: Kind
    formula: str
    source: OverRuns | OverRows | FromBenchmark
    unit: str = ""
    caveat: str = ""
    our_reading: bool = False

    @property
    def tables(self) -> Mapping[str, Sequence[str]]:
        if isinstance(self.source, OverRuns):
            return {**self.source.tables, **self.source.lookups}
        return self.source.tables if isinstance(self.source, OverRows) else {}

    @property
    def fields(self) -> Sequence[str]:
        """The run fields that must be recorded."""
        return self.source.fields if isinstance(self.source, OverRuns) else ()

    @property
    def needs_proof(self) -> bool:
        return isinstance(self.source, OverRuns) and self.source.needs_proof

    @property
    def columns(self) -> dict[str, str]:
        """The name in CSV of each key."""
        return {key: self.name if key == SCALAR else f"{self.name}.{key}" for key in self.kind.keys}

    def unit_of(self, key: str) -> str:
        """'rate' for a share of 0 to 1; else the unit's symbol, or '' for a plain number."""
        if isinstance(self.kind, Rate):
            return "rate"
        named = (unit for suffix, unit in _UNIT_OF_SUFFIX.items() if key.endswith(suffix))
        return "" if key == COUNT else next(named, self.unit)


def each_run(*fields: str, probe: str | None = None) -> OverRuns:
    """Observe these fields as they are."""
    return OverRuns(lambda runs: Observed(*(runs[name] for name in fields)), fields, probe=probe)

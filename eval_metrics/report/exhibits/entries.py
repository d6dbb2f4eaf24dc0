"""One number of a table or figure: the engine's estimate, and where it stands in the exhibit."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, TypeVar

import numpy as np

from eval_metrics.analysis.comparison import Difference
from eval_metrics.columns.columns import Array
from eval_metrics.engine.estimates import Estimate
from eval_metrics.engine.nulls import Null
from eval_metrics.engine.registry import MetricColumn
from eval_metrics.stats.kinds import COUNT, Sum

# The values of a distribution, each with the share that is at or below it.
Steps = tuple[tuple[float, float], ...]
Key = TypeVar("Key", bound=Hashable)


class Census(NamedTuple):
    """The size of a set of runs. `tasks` is None where the runs name none."""

    runs: int = 0
    tasks: int | None = None
    errors: int = 0
    dry_runs: int = 0


@dataclass(frozen=True)
class Entry:
    """One column in one group. With a baseline, its estimate is of the difference.

    `cohort` counts the runs of the group. `members` has the positions of those that went into this
    number, and `behind` counts them; a benchmark has none. The estimate of a sum is per run, and
    `total` is the sum. `ranks` is the range of a system's rank. `errors_compared` counts the
    errored runs of a difference's two sides, on the tasks that it is taken on.
    """

    group: dict[str, str]
    column: MetricColumn
    panel: int
    estimate: Estimate
    cohort: Census = field(default_factory=Census)
    behind: Census | None = None
    members: Array = field(default_factory=lambda: np.zeros(0, np.intp), compare=False)
    is_printed: bool = True
    total: float | None = None
    compared: Difference | None = None
    errors_compared: tuple[int, int] = (0, 0)
    standing: Literal["", "best", "tied"] = ""
    ranks: tuple[int, int] | None = None
    is_on_frontier: bool = False
    steps: Steps = ()

    @property
    def value(self) -> float | None:
        return self.estimate.value

    @property
    def null(self) -> Null | None:
        return self.estimate.null

    @property
    def low(self) -> float | None:
        return self.estimate.interval.low if self.estimate.interval else None

    @property
    def high(self) -> float | None:
        return self.estimate.interval.high if self.estimate.interval else None

    @property
    def has_bounds(self) -> bool:
        return self.low is not None or self.high is not None

    @property
    def method(self) -> str:
        return self.estimate.interval.method if self.estimate.interval else ""

    @property
    def n(self) -> int | None:
        """The runs behind the number, as `extract` and `compare` give them."""
        if self.behind is None:
            return None
        return self.estimate.interval.n if self.estimate.interval else self.estimate.counted

    @property
    def is_shown(self) -> bool:
        """Whether it is a difference that is more than chance."""
        return self.compared is not None and self.compared.is_shown

    @property
    def has_dry_runs(self) -> bool:
        return self.value is not None and bool(self.behind and self.behind.dry_runs)

    @property
    def is_partial(self) -> bool:
        """Whether it is a value that only some of the group's runs went into."""
        is_own = self.value is not None and not self.compared
        return is_own and self.behind is not None and self.behind.runs < self.cohort.runs

    def key(self, fields: Iterable[str]) -> tuple[str, ...]:
        return tuple(self.group[name] for name in fields)


def is_sum(column: MetricColumn) -> bool:
    return isinstance(column.metric.kind, Sum) and column.key != COUNT


def grouped(entries: Iterable[Entry], key: Callable[[Entry], Key]) -> dict[Key, list[Entry]]:
    """In the order in which the keys first appear."""
    groups = defaultdict(list)
    for entry in entries:
        groups[key(entry)].append(entry)
    return dict(groups)


def has_values(entries: Iterable[Entry]) -> bool:
    return any(entry.value is not None for entry in entries)


def deserves_a_row(entries: Iterable[Entry]) -> bool:
    """A group whose runs errored is never hidden, even if that leaves it with no value."""
    return any(entry.value is not None or entry.cohort.errors for entry in entries)

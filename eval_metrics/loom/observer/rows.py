"""The rows of one telemetry table, from all databases, with their owners."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from eval_metrics.columns.columns import Array, Column, Columns

NOBODY = -1
SHARED = -2


class Rows(Columns):
    """The rows of a telemetry table, each with its database and its owner.

    `owner` is a run, NOBODY or SHARED. A shared row's runs are those open in its `segment`.
    """

    def __init__(
        self, columns: dict[str, Column], database: Array, owner: Array, segment: Array, runs: int
    ) -> None:
        super().__init__(columns)
        self.database = database
        self.owner = owner
        self.segment = segment
        self._runs = runs

    def __len__(self) -> int:
        return len(self.database)

    def where(self, chosen: Array) -> "Rows":
        if chosen.all():
            return self
        columns = {name: column.take(chosen) for name, column in self.columns.items()}
        parts = self.database[chosen], self.owner[chosen], self.segment[chosen]
        return Rows(columns, *parts, self._runs)

    def keys(self, *names: str) -> Iterator[tuple[Any, ...]]:
        """Each row's database and values. Joining on these never crosses databases."""
        values = (self.columns[name].tolist() for name in names)
        return zip(self.database.tolist(), *values, strict=True)

    def owners(self, chosen: Array | bool = True) -> Array:
        """For each run, whether it alone owns one of the chosen rows."""
        owns = np.zeros(self._runs, bool)
        owns[self.owner[chosen & (self.owner >= 0)]] = True
        return owns

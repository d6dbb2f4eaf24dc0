"""Typed columns from the text of a log. A cell that cannot be read is a problem, never a guess."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from eval_metrics.errors import InputError, quoted
from eval_metrics.reading.cells import read_boolean, read_number
from eval_metrics.reading.paths import StrPath
from eval_metrics.reading.tables import Table

ID_COLUMN = "request_id"
# Keeps the squares of weighted rewards finite.
MIN_PROPENSITY = 1e-30


@dataclass(frozen=True)
class Problem:
    """`line` and `request_id` are None where the problem has none."""

    message: str
    line: int | None = None
    request_id: str | None = None

    def __str__(self) -> str:
        request = f", request {quoted(self.request_id)}" if self.request_id else ""
        return f"line {self.line}{request}: {self.message}" if self.line else self.message


class CellType:
    """Reads cells with `parse`, whose ValueError says what is wrong and what to write."""

    def __init__(self, parse: Callable[[str], Any], *, numeric: bool = False) -> None:
        # Most columns repeat a few values, which are then read and held once.
        self.parse = lru_cache(maxsize=1 << 15)(lambda cell: parse(cell or ""))
        self._numeric = numeric

    def read(self, table: Table, name: str, problems: list[Problem]) -> list[Any]:
        """A column's values, with None and an entry in `problems` for each bad cell."""
        cells = table.number_cells(name) if self._numeric else table.columns[name]
        try:
            return list(map(self.parse, cells))
        except ValueError:
            pass
        ids = table.columns.get(ID_COLUMN, [None] * len(table))
        values = []
        for cell, line, request_id in zip(cells, table.lines, ids, strict=True):
            try:
                values.append(self.parse(cell))
            except ValueError as error:
                values.append(None)
                message = f"{name} is {quoted(cell) if cell else 'blank'}. {error}"
                problems.append(Problem(message, line, request_id or None))
        return values


def first_of(problems: list[Problem]) -> Problem:
    return min(problems, key=lambda problem: problem.line or 0)


def require_rows(path: StrPath, count: int) -> None:
    if not count:
        raise InputError(f"{path}: has a header but no rows. Check the export that made it.")


def parse_boolean(cell: str) -> bool:
    if (value := read_boolean(cell)) is None:
        raise ValueError("Write true or false.")
    return value


def parse_amount(cell: str) -> float:
    if (value := read_number(cell)) is None or value < 0:
        raise ValueError("Write a finite number of 0 or more, with no unit or thousands separator.")
    return value


def parse_reward(cell: str) -> float:
    if (value := read_number(cell)) is None and (value := read_boolean(cell)) is None:
        raise ValueError("Write a finite number with no unit, or true or false.")
    return float(value)


def parse_probability(cell: str) -> float:
    if (value := read_number(cell)) is None or not 0 <= value <= 1:
        raise ValueError("Write a probability from 0 to 1: 0.25 for 25%.")
    return value


def parse_propensity(cell: str) -> float:
    if (value := read_number(cell)) is None or not MIN_PROPENSITY <= value <= 1:
        raise ValueError(
            f"Write the logged action's probability: above 0 (at least {MIN_PROPENSITY:g}) "
            "and at most 1."
        )
    return value

"""Typed columns from the text of a log. A cell that cannot be read is a problem, never a guess."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from eval_metrics.errors import InputError, quoted
from eval_metrics.files.paths import StrPath
from eval_metrics.files.tables import Table
from eval_metrics.files.values import read_amount, read_boolean, read_number
from eval_metrics.stats.sample import Array

ID_COLUMN = "request_id"
# Keeps the squares of weighted rewards finite.
MIN_PROPENSITY = 1e-30
_MAX_REMEMBERED_CELLS = 50_000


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

    def __init__(self, parse: Callable[[str], Any], dtype: type = object) -> None:
        # Most columns repeat a few values, which are then read and held once.
        self._parse = cache(lambda cell: parse(cell or ""))
        self._dtype = dtype

    def read(self, table: Table, name: str, problems: list[Problem]) -> Array:
        """A column's values. A bad cell leaves a zero, and an entry in `problems`."""
        cells = table.number_cells(name) if self._dtype is float else table.columns[name]
        if self._parse.cache_info().currsize > _MAX_REMEMBERED_CELLS:
            self._parse.cache_clear()
        with suppress(ValueError):
            return np.fromiter(map(self._parse, cells), self._dtype, len(table))
        ids = table.columns.get(ID_COLUMN, [None] * len(table))
        values: Array = np.zeros(len(table), self._dtype)
        for row, cell in enumerate(cells):
            try:
                values[row] = self._parse(cell)
            except ValueError as error:
                message = f"{name} is {quoted(cell) if cell else 'blank'}. {error}"
                problems.append(Problem(message, table.lines[row], ids[row] or None))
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
    if (value := read_amount(cell)) is None:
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

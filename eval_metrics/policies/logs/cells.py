"""Typed columns from the text of a log. A cell that cannot be read is a problem, never a guess."""

import os
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from eval_metrics.errors import InputError, quoted
from eval_metrics.files.paths import StrPath
from eval_metrics.files.tables import TableRequest, TextTable, read_pieces
from eval_metrics.files.tables.table import OnBadRow
from eval_metrics.files.user_code.privacy import PRIVATE_RUN_WORDS, WITHHELD
from eval_metrics.files.values import read_amount, read_boolean, read_number
from eval_metrics.stats.sample import Array

if TYPE_CHECKING:
    from eval_metrics.files.tables.arrow import ArrowTable

Piece: TypeAlias = "TextTable | ArrowTable"

ID_COLUMN = "request_id"
# Below this size, a log is read in less time than PyArrow takes to load.
LARGE_LOG_BYTES = 4 << 20
# Keeps the squares of weighted rewards finite.
MIN_PROPENSITY = 1e-30
_MAX_REMEMBERED_CELLS = 50_000


@dataclass(frozen=True)
class Problem:
    """One thing that is wrong in a log. `line` and `request_id` are None where it has none.

    `unit` is what `line` counts: "row" in a format that has no lines, such as Parquet.
    """

    message: str
    line: int | None = None
    request_id: str | None = None
    unit: str = "line"

    def to_dict(self) -> dict[str, Any]:
        return {"message": self.message, "line": self.line, "request_id": self.request_id}

    def __str__(self) -> str:
        request = f", request {quoted(self.request_id)}" if self.request_id else ""
        return f"{self.unit} {self.line}{request}: {self.message}" if self.line else self.message


class CellType:
    """The type of a column. The ValueError of `parse` says what is wrong and what to write."""

    def __init__(self, parse: Callable[[str], Any], dtype: type = object) -> None:
        # Most columns repeat a few values, which are then read and held once.
        self._parse = cache(lambda cell: parse(cell or ""))
        self._dtype = dtype

    def read(self, table: Piece, name: str, problems: list[Problem]) -> Array:
        """A column's values. A bad cell leaves a zero, and an entry in `problems`."""
        if self._parse.cache_info().currsize > _MAX_REMEMBERED_CELLS:
            self._parse.cache_clear()
        cells, places = self._cells(table, name)
        with suppress(ValueError):
            return np.fromiter(map(self._parse, cells), self._dtype, len(cells))[places]
        ids = texts(table, ID_COLUMN) if ID_COLUMN in table.columns else [""] * len(table)
        values: Array = np.zeros(len(table), self._dtype)
        for row, cell in enumerate(np.array(cells, object)[places]):
            try:
                values[row] = self._parse(cell)
            except ValueError as error:
                message = f"{name} is {quoted_cell(cell) if cell else 'blank'}. {error}"
                problems.append(
                    Problem(message, int(table.lines[row]), shown_id(ids[row]), table.unit)
                )
        return values

    def _cells(self, table: Piece, name: str) -> tuple[Sequence[str | None], Array | slice]:
        """Some texts, and the place among them of each row's. PyArrow gives each text once."""
        if isinstance(table, TextTable):
            is_number = self._dtype is float
            return table.number_cells(name) if is_number else table.columns[name], slice(None)
        from eval_metrics.files.tables.arrow import numbers, texts_of

        encoded = table.columns[name].dictionary_encode(null_encoding="encode")
        return texts_of(encoded.dictionary), numbers(encoded.indices, np.int32)


def read_in_pieces(
    path: StrPath,
    required: Collection[str],
    keep: Collection[str],
    on_bad_row: OnBadRow | None = None,
) -> Iterator[Piece]:
    """The rows of a log, a piece at a time. Each piece has all of the required columns."""
    is_large = os.path.isfile(path) and os.path.getsize(path) > LARGE_LOG_BYTES
    for piece in read_pieces(path, TableRequest(required, keep, on_bad_row, takes_arrow=is_large)):
        if isinstance(piece, TextTable):
            piece.require(required)
        elif not set(required) <= piece.columns.keys():
            piece.as_text().require(required)
        yield piece


def texts(table: Piece, name: str) -> list[str]:
    """A column of text whose cells mostly differ. A null is blank."""
    cells = table.columns[name]
    if not isinstance(cells, list):
        from eval_metrics.files.tables.arrow import texts_of

        cells = cells.to_pylist() if cells.type == "string" else texts_of(cells)
    return [cell or "" for cell in cells]


def is_sentence(text: str) -> bool:
    """Whether an id, an intent or a bad cell has so many words that it may be a query."""
    return text.count(" ") >= PRIVATE_RUN_WORDS - 1


def quoted_cell(cell: str) -> str:
    return WITHHELD if is_sentence(cell) else quoted(cell)


def shown_id(cell: str | None) -> str | None:
    return None if not cell or is_sentence(cell) else cell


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

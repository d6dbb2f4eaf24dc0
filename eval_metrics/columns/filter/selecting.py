"""Have SQLite evaluate a checked condition, once for each combination of its fields' values."""

import sqlite3
from collections.abc import Mapping
from contextlib import closing
from functools import cache

import numpy as np

from eval_metrics.columns.columns import Array, Column, Texts, combinations
from eval_metrics.columns.filter.labels import comparable, first_non_number, is_id
from eval_metrics.columns.filter.walker import Checked, Predicate, Value
from eval_metrics.errors import FilterError, quoted
from eval_metrics.files.values import read_boolean, read_number


def select(checked: Checked, columns: Mapping[str, Column]) -> Array:
    keys = [column.values for column in columns.values()]
    keys += [column.recorded for column in columns.values() if not isinstance(column, Texts)]
    combination, examples = combinations(keys)
    table = _Table({name: column.take(examples) for name, column in columns.items()})
    condition = checked.template.format(*map(table.sql, checked.predicates))
    selected: Array = np.array(table.answers(condition), bool).reshape(-1)[combination]
    return selected


class _Table:
    """A table in memory, with a column for each way in which a field is compared."""

    def __init__(self, columns: Mapping[str, Column]) -> None:
        self._columns = columns
        self._used: dict[tuple[str, bool], str] = {}
        self._values: dict[str, Value] = {}
        self._first_non_number = cache(lambda field: first_non_number(self._texts(field)))

    def sql(self, predicate: Predicate) -> str:
        field, operator, values, escape = predicate
        numbers = self._as_numbers(predicate)
        column = self._used.setdefault((field, numbers is not None), f"c{len(self._used)}")
        operands = [self._bind(field, value) for value in numbers or values]
        if operator == "IN":
            sql = f"{column} IN ({', '.join(operands)})"
        else:
            sql = f"{column} {operator} {' AND '.join(operands)}"
        if escape:
            sql += f" ESCAPE {self._bind(field, escape)}"
        if numbers is None:
            return sql
        # A run without a number is unequal to any, and neither below it nor above.
        return f"ifnull({sql}, {int(operator == '!=')})"

    def answers(self, condition: str) -> list[tuple[int]]:
        declared = (f"{name} {'NUMERIC' if how[1] else 'TEXT'}" for how, name in self._used.items())
        rows = zip(*(self._cells(*how) for how in self._used), strict=True)
        with closing(sqlite3.connect(":memory:")) as memory:
            memory.execute(f"CREATE TABLE runs ({', '.join(declared)})")
            memory.executemany(f"INSERT INTO runs VALUES ({','.join('?' * len(self._used))})", rows)
            try:
                query = f"SELECT {condition} FROM runs ORDER BY rowid"
                return memory.execute(query, self._values).fetchall()
            except sqlite3.OperationalError as error:
                raise FilterError(f"SQLite says: {error}. Simplify it.") from None

    def _as_numbers(self, predicate: Predicate) -> list[Value] | None:
        """The predicate's values as numbers, if that is how the field is to be compared."""
        field, _, values, _ = predicate
        if not isinstance(self._columns[field], Texts):
            return [_number(field, value) for value in values]
        are_unquoted = not any(isinstance(value, str) for value in values)
        if predicate.tests_equality:
            is_numeric = are_unquoted and not is_id(field) and not self._first_non_number(field)
            return values if is_numeric else None
        if not predicate.tests_order or None in map(read_number, map(str, values)):
            return None
        if (other := self._first_non_number(field)) is None:
            return [_number(field, value) for value in values]
        if are_unquoted:
            raise FilterError(
                f"{field} is compared with a number, but a run has {quoted(other)} there. Correct "
                "that value or, to compare as text, in which 99 comes after 100, add quotes."
            )
        return None

    def _bind(self, field: str, value: Value) -> str:
        name = f"v{len(self._values)}"
        self._values[name] = comparable(field, value) if isinstance(value, str) else value
        return f":{name}"

    def _texts(self, field: str) -> Texts:
        column = self._columns[field]
        assert isinstance(column, Texts)
        return column

    def _cells(self, field: str, as_numbers: bool) -> list[object]:
        column = self._columns[field]
        if not isinstance(column, Texts):
            return column.or_none()
        texts = column.cleared().tolist()
        return [read_number(text) if as_numbers else comparable(field, text) for text in texts]


def _number(field: str, value: Value) -> Value:
    if not isinstance(value, str):
        return value
    for read in (read_number, read_boolean):
        if (number := read(value)) is not None:
            return number
    raise FilterError(f"{field} is not text, so it cannot be {quoted(value)}. Give a number.")

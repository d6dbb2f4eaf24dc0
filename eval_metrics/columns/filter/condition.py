"""A checked condition, and the runs that it selects."""

import sqlite3
from bisect import bisect
from collections.abc import Mapping
from contextlib import closing

import numpy as np

from eval_metrics.columns.columns import Array, Columns, combinations
from eval_metrics.columns.filter import lexer
from eval_metrics.columns.types import TEXT, Type
from eval_metrics.errors import FilterError, counted, nearest, quoted
from eval_metrics.notices import Notice

FILTER_FIELDS = ("run_id", "workload_id", "claim_id", "experiment_id", "baseline_or_ablation")
_NEIGHBOURS = 500
_EXAMPLES = 3


class Condition:
    def __init__(
        self,
        fragment: str,
        types: Mapping[str, Type],
        source: str,
        *,
        if_unknown: str,
        is_definition: bool = False,
    ) -> None:
        """`types` has the fields that it may use, and `if_unknown` the advice for any other.

        `source` names the fragment in messages.
        """
        self.fragment = fragment
        self._types = types
        self._source = source
        try:
            tokens = lexer.scan(fragment)
            from eval_metrics.columns.filter.walker import check  # sqlglot is slow to load

            self._checked = check(fragment, types, if_unknown, is_definition=is_definition)
            lexer.check_sequence(fragment, tokens)
        except FilterError as error:
            raise FilterError(f"{source}: {error}") from None
        self.fields = self._checked.fields

    def select(self, runs: Columns) -> Array:
        """For each run, whether it meets the condition. SQLite sees each combination once."""
        columns = [runs.columns[name] for name in self.fields]
        combination, examples = combinations([column.values for column in columns])
        declared = ", ".join(
            f"c{at} {'TEXT' if self._types[name].is_text else 'NUMERIC'}"
            for at, name in enumerate(self.fields)
        )
        rows = zip(*(column.take(examples).tolist() for column in columns), strict=True)
        with closing(sqlite3.connect(":memory:")) as memory:
            memory.execute(f"CREATE TABLE runs ({declared})")
            memory.executemany(f"INSERT INTO runs VALUES ({', '.join('?' * len(columns))})", rows)
            query = f"SELECT {self._checked.sql} FROM runs ORDER BY rowid"
            values = {f"v{at}": value for at, value in enumerate(self._checked.values, 1)}
            try:
                answers = memory.execute(query, values).fetchall()
            except sqlite3.OperationalError as error:
                raise FilterError(f"{self._source}: SQLite says: {error}. Simplify it.") from None
        selected: Array = np.array(answers, bool).reshape(-1)[combination]
        return selected

    def notices(self, runs: Columns, selected: Array) -> list[Notice]:
        notices = []
        if unknown := self.unknown_values(runs):
            notices.append(Notice("filter.unknown_value", unknown))
        if not selected.any():
            message = f"The filter selects none of the {counted(len(selected), 'run')}."
            notices.append(Notice("filter.selects_none", message))
        elif selected.all():
            message = f"The filter selects every run ({len(selected):,})."
            notices.append(Notice("filter.selects_all", message, "info"))
        return notices

    def unknown_values(self, runs: Columns) -> str:
        """A sentence on each value that the condition names and no run has."""
        named = dict.fromkeys((name, str(value)) for name, value in self._checked.named)
        real = {name: set(runs.text(name).tolist()) for name in {name for name, _ in named}}
        unknown = [(name, value) for name, value in named if value not in real[name]]
        sentences = [
            f"No run has {name} {quoted(value)}{_nearest_values(value, real[name])}."
            for name, value in unknown[:_EXAMPLES]
        ]
        if len(unknown) > _EXAMPLES:
            sentences.append(f"The same goes for {len(unknown) - _EXAMPLES:,} more.")
        return " ".join(sentences)


def runs_filter(fragment: str | None, source: str = "--runs-filter") -> Condition | None:
    """Outcomes cannot be filtered on: a cohort chosen by its results proves nothing."""
    types = dict.fromkeys(FILTER_FIELDS, TEXT)
    advice = f"A filter can use {', '.join(FILTER_FIELDS)}; for other fields, use --group-by."
    return None if fragment is None else Condition(fragment, types, source, if_unknown=advice)


def _nearest_values(value: str, real: set[str]) -> str:
    ordered = sorted(sorted(real), key=str.casefold)
    place = bisect(ordered, value.casefold(), key=str.casefold)
    around = ordered[max(0, place - _NEIGHBOURS) : place + _NEIGHBOURS]
    close = nearest(value, around) or ordered[max(0, place - 1) : place + 2]
    return f" (nearest: {', '.join(map(quoted, close))})" if close else ""

"""A checked condition, and the runs that it selects."""

import re
from bisect import bisect
from collections.abc import Collection, Mapping
from itertools import filterfalse

from eval_metrics.columns.columns import Array, Columns, Texts
from eval_metrics.columns.filter import lexer
from eval_metrics.columns.filter.labels import comparable, is_id, used_labels
from eval_metrics.columns.types import Type
from eval_metrics.errors import FilterError, counted, nearest, quoted, suggestion
from eval_metrics.files.values import read_number
from eval_metrics.notices import Notice

_NEIGHBOURS = 500
_EXAMPLES = 3
_AMOUNT_SPENT = re.compile(
    r"(total_)?(cost|duration|latency|elapsed|runtime)(_(usd|s|secs?|seconds|ms|ns))?|total_tokens"
)


class Condition:
    """A fragment of SQL that has passed the scan, the parse and the whitelist.

    `source` names it in messages. A definition gives the `types` of the fields that it may use,
    and in `if_unknown` the advice for any other.
    """

    def __init__(
        self,
        fragment: str,
        types: Mapping[str, Type] | None,
        source: str,
        *,
        if_unknown: str = "",
    ) -> None:
        self.fragment = fragment
        self._source = source
        self._results: Collection[str] = ()
        try:
            tokens = lexer.scan(fragment)
            from eval_metrics.columns.filter.walker import check  # sqlglot is slow to load

            self._checked = check(fragment, types, if_unknown, lexer.field_names(tokens))
            lexer.check_sequence(fragment, tokens)
        except FilterError as error:
            raise self._refusal(str(error)) from None
        self.fields = list(dict.fromkeys(each.field for each in self._checked.predicates))

    def refuse_results(self, results: Collection[str]) -> None:
        self._results = results
        for name in self.fields:
            if self._is_result(name):
                raise self._refusal(
                    f"{name} is something that a run produced, and runs that are chosen by their "
                    "results prove nothing. Filter on a field that describes the runs, such as "
                    "their task or their system."
                )

    def refuse_unknown(self, fields: Collection[str]) -> None:
        for name in self.fields:
            if name not in fields:
                advice = suggestion(name, sorted(filterfalse(self._is_result, fields)))
                raise self._refusal(f"no input has a field {quoted(name)}. {advice}")

    def select(self, runs: Columns) -> Array:
        """For each run, whether it meets the condition."""
        from eval_metrics.columns.filter.selecting import select

        try:
            return select(self._checked, {name: runs.columns[name] for name in self.fields})
        except FilterError as error:
            raise self._refusal(str(error)) from None

    def names(self, field: str, value: str) -> bool:
        """Whether it tests the field for being equal to this value, or unequal."""
        tests = (each for each in self._checked.predicates if each.tests_equality)
        return any(each.field == field and value in each.values for each in tests)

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
        named = dict.fromkeys(
            (each.field, value)
            for each in self._checked.predicates
            if each.tests_equality and isinstance(runs.columns.get(each.field), Texts)
            for value in each.values
        )
        real = {name: used_labels(runs.text(name)) for name in {name for name, _ in named}}
        known = {name: _meanings(name, labels) for name, labels in real.items()}
        unknown = [
            (name, str(value))
            for name, value in named
            if value not in known[name] and comparable(name, str(value)) not in known[name]
        ]
        sentences = [
            f"No run has {name} {quoted(value)}{_nearest_values(value, real[name])}."
            for name, value in unknown[:_EXAMPLES]
        ]
        if len(unknown) > _EXAMPLES:
            sentences.append(f"The same goes for {len(unknown) - _EXAMPLES:,} more.")
        return " ".join(sentences)

    def _is_result(self, name: str) -> bool:
        is_spent = bool(self._results and _AMOUNT_SPENT.fullmatch(name))
        return is_spent or name in self._results or name.partition(".")[0] in self._results

    def _refusal(self, problem: str) -> FilterError:
        return FilterError(f"{self._source}: {problem}")


def runs_filter(fragment: str | None, source: str = "--runs-filter") -> Condition | None:
    return None if fragment is None else Condition(fragment, None, source)


def _meanings(field: str, labels: set[str]) -> set[object]:
    if is_id(field):
        return set(labels)
    return {*(comparable(field, label) for label in labels), *map(read_number, labels)}


def _nearest_values(value: str, real: set[str]) -> str:
    ordered = sorted(sorted(real), key=str.casefold)
    place = bisect(ordered, value.casefold(), key=str.casefold)
    around = ordered[max(0, place - _NEIGHBOURS) : place + _NEIGHBOURS]
    close = nearest(value, around) or ordered[max(0, place - 1) : place + 2]
    return f" (nearest: {', '.join(map(quoted, close))})" if close else ""

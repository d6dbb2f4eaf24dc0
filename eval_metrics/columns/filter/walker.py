"""The layers that look at a fragment's tree: the parse, the whitelist, and the SQL that results.

Nothing of the user's text reaches SQLite: columns are numbered, and every value is bound.
"""

import logging
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, NamedTuple

import sqlglot
from sqlglot import exp
from sqlglot.errors import ParseError

from eval_metrics.columns.cells import Cells
from eval_metrics.columns.filter.lexer import MAX_NESTING, refusal
from eval_metrics.columns.types import Type
from eval_metrics.errors import FilterError, nearest, quoted
from eval_metrics.files.values import MISSING_WORDS

Value = str | int | float

_COMPARISONS: dict[type, str] = {
    exp.EQ: "=",
    exp.NEQ: "!=",
    exp.LT: "<",
    exp.LTE: "<=",
    exp.GT: ">",
    exp.GTE: ">=",
}
_ALLOWED_ARGUMENTS: dict[type, set[str]] = {
    **{node: {"this", "expression"} for node in (*_COMPARISONS, exp.And, exp.Or, exp.Escape)},
    **{node: {"this", "expression", "negate"} for node in (exp.Like, exp.ILike)},
    **{node: {"this"} for node in (exp.Not, exp.Paren, exp.Neg, exp.Column)},
    exp.In: {"this", "expressions"},
    exp.Between: {"this", "low", "high"},
    exp.Identifier: {"this", "quoted"},
    exp.Literal: {"this", "is_string"},
}
_FRAMES_PER_LEVEL = 100


class Predicate(NamedTuple):
    """One comparison of a field with values. `operator` is SQL of our own."""

    field: str
    operator: str
    values: list[Value]
    escape: str | None = None

    @property
    def tests_equality(self) -> bool:
        return self.operator in ("=", "!=", "IN")

    @property
    def tests_order(self) -> bool:
        return not self.tests_equality and not self.operator.endswith("LIKE")


class Checked(NamedTuple):
    """A condition that has passed the whitelist. `template` has {n} for the nth predicate."""

    template: str
    predicates: list[Predicate]


@contextmanager
def _room_for_sqlglot() -> Iterator[None]:
    """It descends some thirty frames for each bracket, and logs what it cannot parse."""
    limit, logger = sys.getrecursionlimit(), logging.getLogger("sqlglot")
    disabled, logger.disabled = logger.disabled, True
    sys.setrecursionlimit(limit + MAX_NESTING * _FRAMES_PER_LEVEL)
    try:
        yield
    finally:
        sys.setrecursionlimit(limit)
        logger.disabled = disabled


def check(
    fragment: str,
    types: Mapping[str, Type] | None = None,
    if_unknown: str = "",
    names: Mapping[int, str] = {},
) -> Checked:
    """A definition gives the `types` of its fields, and may quote their names. A filter may name
    any field, since which there are is known only once the inputs have been read.

    `names` has the fields by where they start. They are hidden from sqlglot, which would take
    `commit` or `group` for a keyword, and `metadata.level` for a column of a table.
    """
    letters = list(fragment)
    for start, name in names.items():
        letters[start : start + len(name)] = "_" * len(name)
    with _room_for_sqlglot():
        walker = _Walker(fragment, types, if_unknown, names)
        template, _ = walker.condition(_parse("".join(letters), fragment))
    return Checked(template, walker.predicates)


def _parse(masked: str, fragment: str) -> Any:
    advice = "Compare a column with 'text' or a number, and close every bracket"
    try:
        trees = sqlglot.parse(masked, read="sqlite")
    except ParseError as error:
        where = error.errors[0] if error.errors else {}
        near = (where.get("highlight") or "") + (where.get("end_context") or "")
        raise refusal(fragment, max(0, masked.rfind(near)), f"not valid SQL. {advice}") from None
    except Exception:  # on odd text, sqlglot's function builders raise errors of every kind
        raise FilterError(f"is not valid SQL. {advice}.") from None
    if len(trees) != 1 or trees[0] is None:
        raise FilterError(f"is not one condition. {advice}.")
    return trees[0]


class _Walker:
    def __init__(
        self,
        fragment: str,
        types: Mapping[str, Type] | None,
        if_unknown: str,
        names: Mapping[int, str],
    ) -> None:
        self._fragment = fragment
        self._names = names
        self._types = types
        self._if_unknown = if_unknown
        self.predicates: list[Predicate] = []

    def condition(self, node: Any) -> tuple[str, int]:
        """The SQL, and how deeply it is nested."""
        kind = self._allowed(node)
        if kind is exp.Paren:
            return self.condition(node.this)
        if kind is exp.Not:
            sql, depth = self.condition(node.this)
            return f"({sql}) = 0", depth + 1
        if kind not in (exp.And, exp.Or):
            self.predicates.append(self._predicate(node))
            return f"{{{len(self.predicates) - 1}}}", 0
        operands = []
        while type(node) is kind and self._allowed(node):
            operands.append(node.expression)
            node = node.this
        # SQLite's parser has a short stack, and needs least of it when the deepest comes first.
        parts = sorted(map(self.condition, [node, *reversed(operands)]), key=lambda p: -p[1])
        if kind is exp.Or:
            return " OR ".join(sql for sql, _ in parts), parts[0][1] + 1
        return " AND ".join(f"({sql})" for sql, _ in parts), parts[0][1] + 1

    def _predicate(self, node: Any) -> Predicate:
        kind = self._allowed(node)
        if kind is exp.Escape and type(node.this) in (exp.Like, exp.ILike):
            escape = self._literal(node.expression)
            if not isinstance(escape, str) or len(escape) != 1:
                raise self._refuse(node.expression, "ESCAPE takes one character, in quotes")
            return self._predicate(node.this)._replace(escape=escape)
        if kind not in (*_COMPARISONS, exp.In, exp.Between, exp.Like, exp.ILike):
            raise self._refuse(node, "this is not a comparison. Write column = 'value'")
        name = self._field(node.this)
        if kind is exp.Between:
            ends = [self._operand(name, node.args[end]) for end in ("low", "high")]
            return Predicate(name, "BETWEEN", ends)
        if kind is exp.In:
            if not node.expressions:
                raise self._refuse(node, "IN needs at least one value. Write IN ('a', 'b')")
            items = [self._operand(name, item, named=True) for item in node.expressions]
            return Predicate(name, "IN", items)
        operator = _COMPARISONS.get(kind) or ("NOT LIKE" if node.args.get("negate") else "LIKE")
        operand = self._operand(name, node.expression, named=kind in (exp.EQ, exp.NEQ))
        return Predicate(name, operator, [operand])

    def _field(self, node: Any) -> str:
        if type(node) is not exp.Column or type(node.this) is not exp.Identifier:
            raise self._refuse(node, "the left side must be a bare column. Write column = 'value'")
        self._allowed(node)
        self._allowed(node.this)
        name = self._names.get(node.this.meta.get("start", -1), str(node.name)).lower()
        if self._types is None:
            if node.this.quoted:
                raise self._refuse(node, "a column takes no quotes. Write its bare name")
        elif name not in self._types:
            close = "".join(f" (did you mean {near}?)" for near in nearest(name, self._types)[:1])
            problem = f"{quoted(name)} is not a usable field{close}. {self._if_unknown}"
            raise self._refuse(node, problem.removesuffix("."))
        return name

    def _operand(self, name: str, node: Any, *, named: bool = False) -> Value:
        value = self._literal(node)
        if self._types is None or not isinstance(value, str):
            return value
        if not (kind := self._types[name]).is_text:
            example = "1 or 0" if kind.name == "boolean" else "a number, without quotes"
            raise self._refuse(node, f"{name} is a {kind.name}. Compare it with {example}")
        if not named:
            return value
        # In the spelling that the field's cells are given, or it would match none of them.
        [spelt] = kind.parse(Cells.of([value])).or_none()
        if spelt is None:
            raise self._refuse(node, f"no run can have this {name}. Write {kind.expected}")
        return "" if spelt in MISSING_WORDS else str(spelt)

    def _literal(self, node: Any, *, negated: bool = False) -> Value:
        kind = type(node)
        if kind is exp.Neg or (kind is exp.Paren and negated):
            self._allowed(node)
            number = self._literal(node.this, negated=True)
            if isinstance(number, str):
                raise self._refuse(node, "text cannot be negated. Put the minus inside the quotes")
            return -number if kind is exp.Neg else number
        if kind is exp.Column:
            name = node.name[:40]
            problem = f"the right side must be a value. Put it in single quotes: '{name}'"
            raise self._refuse(node, problem)
        if kind is not exp.Literal:
            raise self._refuse(node, "the right side must be 'text' or a number, and nothing else")
        self._allowed(node)
        text = str(node.this)
        if node.is_string:
            return text
        digits = text.lstrip("0") or "0"
        is_whole = text.isdigit() and len(digits) < 20 and int(digits) < 2**63
        return int(digits) if is_whole else float(text)

    def _allowed(self, node: Any) -> type:
        kind = type(node)
        if kind is exp.Is:
            raise self._refuse(node, "IS is not allowed. Unrecorded text is '', so write = ''")
        given = {key for key, value in node.args.items() if value not in (None, False, [])}
        if kind not in _ALLOWED_ARGUMENTS or given - _ALLOWED_ARGUMENTS[kind] or node.comments:
            raise self._refuse(
                node,
                "only bare columns compared with values are allowed. "
                "Use = != < <= > >=, IN (...), LIKE or BETWEEN",
            )
        return kind

    def _refuse(self, node: Any, problem: str) -> FilterError:
        """Only names and literals know their place, so a keyword is looked for in the text."""
        starts = [part.meta["start"] for part in node.walk() if "start" in part.meta]
        word = str(node.this) if type(node) is exp.Boolean else node.key
        start = min(starts, default=max(0, self._fragment.lower().find(word.lower())))
        return refusal(self._fragment, start, problem)

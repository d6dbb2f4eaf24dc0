"""The keys of a layout that say how things read: labels, order, units and digits."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from eval_metrics.engine.registry import MetricColumn, Registry
from eval_metrics.errors import quoted
from eval_metrics.files.section import Section
from eval_metrics.files.values import read_number
from eval_metrics.present.formats import printable
from eval_metrics.present.numbers import MAX_DECIMALS
from eval_metrics.report.layout.keys import PASS_FAMILIES, columns_named, family_of
from eval_metrics.report.units import alternatives

STYLE_KEYS = ("labels", "order", "units", "digits")
MAX_LABEL = 200
EVERY_COLUMN = "*"

_WORD = re.compile(r"[A-Z]+(?![a-z])\d*|[A-Z]?[a-z\d]+")
_STATISTIC = re.compile(r"p\d+|mean")
_UNIT_IN_KEY = re.compile(r"_(seconds|ns|bytes_per_sec|bytes|pct)$")


@dataclass(frozen=True)
class Style:
    """How an item reads. `units` and `digits` go by the name of a column."""

    labels: dict[str, str] = field(default_factory=dict)
    order: list[str] = field(default_factory=list)
    units: dict[str, str] = field(default_factory=dict)
    digits: dict[str, int] = field(default_factory=dict)

    def under(self, section: Section, registry: Registry) -> "Style":
        """This style, with what the section changes."""
        labels, digits = _flat(section.section("labels")), _digits(section, registry)
        return Style(
            self.labels | {key: labels.text(key) for key in labels.content},
            section.texts("order", self.order),
            self.units | _units(_flat(section.section("units")), registry),
            digits if EVERY_COLUMN in digits else self.digits | digits,
        )

    def value_label(self, name: str, value: str) -> str:
        """`name` is the value's field."""
        in_any_field = self.labels.get(value, value if value.strip() else "(none)")
        return self._label(f"{name}.{value}", in_any_field)

    def group_label(self, names: Iterable[str], values: Iterable[str]) -> str:
        return " / ".join(map(self.value_label, names, values)) or "All runs"

    def field_label(self, name: str) -> str:
        return self._label(name, name.replace("_", " ").capitalize())

    def column_label(self, column: MetricColumn) -> tuple[str, str]:
        """What is measured, and which statistic of it, if it has several."""
        name = column.metric.name
        if column.name in self.labels:
            return self._label(column.name, ""), ""
        if member := family_of(name):
            return self.family_label(member.family).replace("<k>", str(member.k)), ""
        words = _UNIT_IN_KEY.sub("", column.key).split("_")
        statistic = next(filter(_STATISTIC.fullmatch, words), "")
        part = " ".join(word for word in words if word != statistic)
        return ", ".join(filter(None, [self._label(name, _in_words(name)), part])), statistic

    def decimals(self, column: MetricColumn) -> int | None:
        """Those that the layout asks for, if any."""
        return self.digits.get(column.name, self.digits.get(EVERY_COLUMN))

    def family_label(self, family: str) -> str:
        """What to call pass@k or pass^k, with <k> where the number goes."""
        return self._label(family, PASS_FAMILIES[family])

    def rank(self, values: Iterable[str]) -> list[tuple[int, float, str]]:
        """A key to sort groups by: the values in `order` come first, and numbers go by size."""
        ranks = []
        for value in values:
            place = self.order.index(value) if value in self.order else len(self.order)
            number = read_number(value)
            ranks.append((place, math.inf if number is None else number, value))
        return ranks

    def _label(self, name: str, default: str) -> str:
        label = printable(self.labels.get(name, default))
        return label if len(label) <= MAX_LABEL else f"{label[: MAX_LABEL - 1]}…"


def _in_words(name: str) -> str:
    text = " ".join(word if word.isupper() else word.lower() for word in _WORD.findall(name))
    return text[0].upper() + text[1:]


def _flat(section: Section) -> Section:
    """TOML reads an unquoted TimeToCompletion.p50_seconds as a table in a table."""
    content: dict[str, object] = {}
    for key, value in section.content.items():
        if isinstance(value, dict):
            content |= {f"{key}.{inner}": each for inner, each in value.items()}
        else:
            content[key] = value
    return Section(content, section.source, section.where)


def _units(section: Section, registry: Registry) -> dict[str, str]:
    units: dict[str, str] = {}
    for key in sorted(section.content):  # a metric, then its columns
        unit = re.sub("^[uμ]s$", "µs", section.text(key))
        columns = columns_named(section, key, key, registry)
        choices = {c.name: alternatives(c.metric.unit_of(c.key)) for c in columns}
        if not (fitting := [name for name in choices if unit in choices[name]]):
            known = dict.fromkeys(each for names in choices.values() for each in names if each)
            remedy = f"Choose from: {', '.join(known)}." if known else "It has none: remove this."
            raise section.error(key, f"{quoted(unit)} is not a unit of this metric. {remedy}")
        units |= dict.fromkeys(fitting, unit)
    return units


def _digits(section: Section, registry: Registry) -> dict[str, int]:
    def places(holder: Section, key: str) -> int:
        if not 0 <= (count := holder.integer(key)) <= MAX_DECIMALS:
            raise holder.error(key, f"is {count}. Give 0 to {MAX_DECIMALS} decimal places.")
        return count

    if not isinstance(section.content.get("digits", {}), dict):
        return {EVERY_COLUMN: places(section, "digits")}
    each = _flat(section.section("digits"))
    return {
        column.name: places(each, key)
        for key in sorted(each.content)
        for column in columns_named(each, key, key, registry)
    }

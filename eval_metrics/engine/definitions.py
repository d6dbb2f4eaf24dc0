"""A user's own metrics, from TOML, made of the same kinds as the built-in ones."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from eval_metrics.columns.columns import Columns
from eval_metrics.columns.filter.condition import Condition
from eval_metrics.columns.types import BOOLEAN, COUNT, DURATION, NUMBER, TEXT, TIME, Type
from eval_metrics.engine.evidence import Evidence
from eval_metrics.engine.metric import Metric, Observed, OverRuns
from eval_metrics.errors import quoted, suggestion
from eval_metrics.files.documents import read_toml
from eval_metrics.files.section import Section
from eval_metrics.notices import Notice
from eval_metrics.runs.fields import OPEN_FIELDS, Schema
from eval_metrics.runs.needs import Needs
from eval_metrics.stats.kinds import Distribution, Kind, Mean, Rate, Sum

FORMAT_VERSION = 1

_TYPES = {kind.name: kind for kind in (NUMBER, DURATION, COUNT, BOOLEAN, TEXT)}
_FACTS = {"run_seconds": "RUN_SECONDS"}
_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_]{0,63}")
_RESERVED = ("metric_set", "row_count")
_COMMON_KEYS = ("kind", "description")
_DECLARE = 'Declare an extra field under [fields], as cost_usd = "number".'


@dataclass(frozen=True)
class _Defined(OverRuns):
    """The basis of a user's metric, whose conditions may name any value of a field."""

    conditions: Sequence[Condition] = ()
    name: str = ""

    def add_needs(self, needs: Needs) -> None:
        needs.fields.update(self.fields)

    def notices(self, evidence: Evidence) -> list[Notice]:
        unknown = filter(None, (each.unknown_values(evidence.runs) for each in self.conditions))
        return [Notice("definition.unknown_value", f"{self.name}: {each}") for each in unknown]


def read_definitions(
    paths: list[Path], built_in: Sequence[Metric], schema: Schema
) -> tuple[list[Metric], dict[str, Type]]:
    documents = [Section(read_toml(path), path) for path in paths]
    declared: dict[str, Type] = {}
    for document in documents:
        document.require_version(FORMAT_VERSION)
        document.allow_only(["version", "fields", "metrics"])
        _declare_fields(document.section("fields"), schema, declared)
    known = {name: kind for name, kind in schema.types.items() if kind is not TIME}
    types = known | dict.fromkeys(_FACTS, DURATION) | declared
    facts = {name: fact for name, fact in _FACTS.items() if name not in declared}

    metrics = []
    taken = {name.lower() for name in (*_RESERVED, *(metric.name for metric in built_in))}
    for document in documents:
        entries = document.section("metrics")
        if not entries.content:
            raise entries.error("", "defines nothing. Add a table such as [metrics.MeanCost].")
        for name in entries.content:
            if not _NAME.fullmatch(name):
                raise entries.error(name, "a name is a letter, then letters, digits or _.")
            if name.lower() in taken or name in (types.keys() - OPEN_FIELDS) | declared.keys():
                raise entries.error(name, "is already a metric or a field. Choose another name.")
            taken.add(name.lower())
            metrics.append(_metric(name, entries.section(name), types, facts))
    return metrics, declared


def _declare_fields(fields: Section, schema: Schema, declared: dict[str, Type]) -> None:
    for key in fields.content:
        name, kind = key.strip().lower(), _TYPES[fields.choice(key, _TYPES)]
        built_in = None if name in OPEN_FIELDS else schema.types.get(name)
        known = built_in or declared.get(name)
        if known and known.name != kind.name and not (known.is_fractional and kind.is_fractional):
            raise fields.error(key, f"is already a {known.name}. Remove the line.")
        if not known:
            declared[name] = kind


def _metric(name: str, entry: Section, types: dict[str, Type], facts: dict[str, str]) -> Metric:
    kind_name = entry.choice("kind", ["rate", "sum", "mean", "distribution"])
    if kind_name == "rate":
        entry.allow_only([*_COMMON_KEYS, "numerator", "denominator"])
        hit = _condition(entry, "numerator", types)
        scope = _condition(entry, "denominator", types) if "denominator" in entry else None
        kind: Kind = Rate()
        fields, formula = hit.fields, f"share of runs with {hit.fragment}"
    else:
        entry.allow_only([*_COMMON_KEYS, "of", "where", "unit"])
        hit, field = None, _numeric_field(entry, types)
        scope = _condition(entry, "where", types) if "where" in entry else None
        if types[field].name == "boolean" and kind_name != "sum":
            raise entry.error("of", f'is a boolean. Use kind = "rate", numerator = "{field} = 1".')
        kind = _kind(kind_name, is_duration=types[field] is DURATION)
        fields, formula = [field], f"{kind_name} of {field}"

    read = {name: facts.get(name, name) for name in fields + (scope.fields if scope else [])}

    def observe(stored: Columns) -> Observed:
        runs = Columns({name: stored.columns[source] for name, source in read.items()})
        values = hit.select(runs) if hit else runs[fields[0]] * 1  # booleans count as 1 and 0
        return Observed(values, among=scope.select(runs) if scope else True)

    return Metric(
        None,
        name,
        [],
        kind,
        f"{formula}, among those with {scope.fragment}" if scope else formula,
        _Defined(observe, list(read.values()), (), list(filter(None, [hit, scope])), name),
        unit=entry.text("unit", ""),
        caveat=entry.text("description", ""),
        is_defined=True,
    )


def _kind(name: str, *, is_duration: bool) -> Kind:
    if name == "distribution":
        return Distribution({"p50": 50, "p95": 95}, mean="mean", duration=is_duration)
    return Mean(duration=is_duration) if name == "mean" else Sum()


def _condition(entry: Section, key: str, types: dict[str, Type]) -> Condition:
    source = f"{entry.source}: {entry.where}.{key}"
    return Condition(entry.text(key), types, source, if_unknown=_DECLARE, is_definition=True)


def _numeric_field(entry: Section, types: dict[str, Type]) -> str:
    name = entry.text("of").strip().lower()
    if name not in types:
        close = suggestion(name, [known for known, kind in types.items() if not kind.is_text])
        raise entry.error("of", f"{quoted(name)} is not a known field. {_DECLARE} {close}")
    if types[name].is_text:
        raise entry.error("of", f'{name} is text. Name a numeric field, or use kind = "rate".')
    return name

"""Read and check files of definitions."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import cast, get_args

from eval_metrics.columns.filter.condition import Condition
from eval_metrics.columns.types import BOOLEAN, COUNT, DURATION, NUMBER, TEXT, TIME, Type
from eval_metrics.engine.definitions.basis import Defined, Term
from eval_metrics.engine.metric import Metric
from eval_metrics.errors import quoted, suggestion
from eval_metrics.files.documents import read_toml
from eval_metrics.files.section import Section
from eval_metrics.runs.fields import OPEN_FIELDS, Schema
from eval_metrics.stats.kinds import Distribution, Kind, Mean, Rate, Ratio, Sum
from eval_metrics.stats.kinds.ratio import Statistic

FORMAT_VERSION = 1

_TYPES = {kind.name: kind for kind in (NUMBER, DURATION, COUNT, BOOLEAN, TEXT)}
_FACTS = {"run_seconds": "RUN_SECONDS"}
_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_]{0,63}")
_RESERVED = ("metric_set", "row_count")
_COMMON_KEYS = ("kind", "description", "direction")
_DECLARE = 'Declare an extra field under [fields], as steps = "number".'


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
            raise entries.error("", "defines nothing. Add a table such as [metrics.MeanSteps].")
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
    kind_name = entry.choice("kind", ["rate", "sum", "mean", "distribution", "ratio"])
    kind: Kind
    if kind_name == "rate":
        entry.allow_only([*_COMMON_KEYS, "numerator", "denominator"])
        hit = _condition(entry, "numerator", types)
        terms, kind = [Term(hit, _scope(entry, "denominator", types))], Rate()
        formula = _among(f"share of runs with {hit.fragment}", terms[0])
    elif kind_name == "ratio":
        entry.allow_only([*_COMMON_KEYS, "numerator", "denominator", "unit"])
        parts = [_ratio_part(entry, key, types) for key in ("numerator", "denominator")]
        terms, kind = [term for _, term in parts], Ratio(parts[0][0], parts[1][0])
        formula = " / ".join(f"({_among(f'{how} of {term.of}', term)})" for how, term in parts)
    else:
        entry.allow_only([*_COMMON_KEYS, "of", "where", "unit"])
        field = _numeric_field(entry, types)
        if types[field].name == "boolean" and kind_name != "sum":
            raise entry.error("of", f'is a boolean. Use kind = "rate", numerator = "{field} = 1".')
        terms = [Term(field, _scope(entry, "where", types))]
        kind = _kind(kind_name, is_duration=types[field] is DURATION)
        formula = _among(f"{kind_name} of {field}", terms[0])
    direction = entry.choice("direction", ["higher", "lower"], None)
    return Metric(
        None,
        name,
        [],
        kind,
        formula,
        Defined.of(name, terms, facts),
        unit=entry.text("unit", ""),
        caveat=entry.text("description", ""),
        higher_is_better=None if direction is None else direction == "higher",
        is_defined=True,
    )


def _ratio_part(entry: Section, key: str, types: dict[str, Type]) -> tuple[Statistic, Term]:
    if not isinstance(entry.content.get(key), dict):
        example = f'{key} = {{ kind = "sum", of = "cost_usd" }}'
        raise entry.error(key, f"must name a sum, a mean or a median, as {example}.")
    part = entry.section(key)
    part.allow_only(["kind", "of", "where"])
    statistic = cast("Statistic", part.choice("kind", get_args(Statistic)))
    return statistic, Term(_numeric_field(part, types), _scope(part, "where", types))


def _kind(name: str, *, is_duration: bool) -> Kind:
    if name == "sum":
        return Sum()
    if name == "mean":
        return Mean(duration=is_duration, may_be_share=not is_duration)
    percentiles = {"p50": 50, "p95": 95}
    return Distribution(
        percentiles, mean="mean", duration=is_duration, may_be_share=not is_duration
    )


def _among(formula: str, term: Term) -> str:
    return f"{formula}, among those with {term.scope.fragment}" if term.scope else formula


def _scope(entry: Section, key: str, types: dict[str, Type]) -> Condition | None:
    return _condition(entry, key, types) if key in entry else None


def _condition(entry: Section, key: str, types: dict[str, Type]) -> Condition:
    source = f"{entry.source}: {entry.where}.{key}"
    return Condition(entry.text(key), types, source, if_unknown=_DECLARE)


def _numeric_field(entry: Section, types: dict[str, Type]) -> str:
    name = entry.text("of").strip().lower()
    if name not in types:
        close = suggestion(name, [known for known, kind in types.items() if not kind.is_text])
        raise entry.error("of", f"{quoted(name)} is not a known field. {_DECLARE} {close}")
    if types[name].is_text:
        raise entry.error("of", f'{name} is text. Name a numeric field, or use kind = "rate".')
    return name

"""Merge the rows of every source into one row for each run id."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from eval_metrics.columns.columns import Array, Column, Texts
from eval_metrics.columns.timestamps import as_texts
from eval_metrics.columns.types import TIME, Type
from eval_metrics.errors import InputError, counted, quoted
from eval_metrics.notices import Notice
from eval_metrics.runs.fields import Schema
from eval_metrics.runs.source import Source


class Merged(NamedTuple):
    """A row for each id. `of_rows` has, for each source, the row that each of its own went to."""

    columns: dict[str, Column]
    of_rows: list[Array]


class _Claim(NamedTuple):
    """What one source says of one field."""

    source: Source
    run: Array
    column: Column


def merge(sources: Sequence[Source], schema: Schema) -> Merged:
    first, *others = sources
    outcomes = schema.outcomes
    if first.has_distinct_ids and not others and len(first.built.columns.keys() & outcomes) < 2:
        columns = {name: column.cleared() for name, column in first.built.columns.items()}
        for name in columns.keys() & schema.verdicts:
            columns["passed"] = _passed(columns[name])
        return Merged(columns, [np.arange(len(first.ids), dtype=np.int32)])

    ids = Texts.unrecorded(0).followed_by([source.ids for source in sources])
    ids = ids.cleared().distinct()
    runs = np.split(ids.values, np.cumsum([len(source.ids) for source in sources[:-1]], dtype=int))
    claims: dict[str, list[_Claim]] = {}
    for source, run in zip(sources, runs, strict=True):
        for name, column in source.built.columns.items():
            claims.setdefault(name, []).append(_Claim(source, run, column.cleared()))
            if name in schema.verdicts:
                claims.setdefault("passed", []).append(_Claim(source, run, _passed(column)))
    columns = {}
    for name in sorted(claims, key=lambda name: (name not in schema.verdicts, name)):
        field = f"its outcome ({', '.join(outcomes)})" if name in outcomes else name
        columns[name] = _agreed(field, schema.type_of(name), claims[name], ids.labels)
    # The first id is '': the rows that have none.
    is_used = np.bincount(ids.values, minlength=len(ids.labels)) > 0
    row = np.cumsum(is_used) - 1
    return Merged({name: c.take(is_used) for name, c in columns.items()}, [row[r] for r in runs])


def _passed(verdict: Column) -> Column:
    assert isinstance(verdict, Texts)
    return Column(verdict.equals("pass"), verdict.filled & verdict.recorded)


def repeated_rows(ids: Texts) -> list[int]:
    """Two rows that have the same id, if there are any."""
    # Sorting the hashes takes a fraction of the time and memory that a set of the ids would.
    hashes = np.sort(np.fromiter(map(hash, ids.labels), np.int64)[ids.values[ids.filled]])
    if (hashes[1:] != hashes[:-1]).all():
        return []
    ids = ids.distinct()
    repeated = np.flatnonzero(np.bincount(ids.values)[1:] > 1) + 1
    run = min(repeated.tolist(), key=ids.labels.__getitem__, default=-1)
    rows: list[int] = np.flatnonzero(ids.values == run)[:2].tolist()
    return rows


def _agreed(field: str, kind: Type, claims: list[_Claim], ids: list[str]) -> Column:
    stated = claims[0].column.followed_by([claim.column for claim in claims[1:]])
    run = np.concatenate([claim.run for claim in claims])
    binding = stated.recorded & (run != 0)
    if isinstance(stated, Texts):
        binding &= stated.filled  # empty text yields to a value
    # Each run takes one of its rows: a binding one, else a recorded one, else one added here.
    chosen = np.full(len(ids), len(run))
    for rows in (np.flatnonzero(stated.recorded), np.flatnonzero(binding)):
        chosen[run[rows]] = rows
    merged = stated.followed_by([kind.unrecorded(1)]).take(chosen)
    others = np.flatnonzero(binding & (chosen[run] != np.arange(len(run))))
    entries = others.tolist(), stated.take(others).tolist(), merged.take(run[others]).tolist()
    if conflicts := [row for row, own, taken in zip(*entries, strict=True) if own != taken]:
        row = min(conflicts, key=lambda at: ids[run[at]])
        sides = [_describe(claims, kind, stated, at) for at in sorted([row, chosen[run[row]]])]
        raise InputError(
            f"The sources of run {quoted(ids[run[row]])} disagree on {field}: "
            f"{sides[0]}, but {sides[1]}. Correct one of them, or leave it out."
        )
    return merged


def _describe(claims: list[_Claim], kind: Type, stated: Column, row: int) -> str:
    entry = stated.take(np.array([row]))
    [value] = (as_texts(entry) if kind is TIME else entry).tolist()
    for claim in claims:
        if row < len(claim.run):
            break
        row -= len(claim.run)
    return f"{quoted(value)} in {claim.source.place(row)}"


def with_unreadable_outcome(sources: Sequence[Source], schema: Schema) -> list[str]:
    return [
        source.ids.at(row)
        for source in sources
        for name in schema.outcomes
        for row in source.built.unreadable.get(name, ())
    ]


def unreadable_notices(sources: Sequence[Source], schema: Schema) -> list[Notice]:
    found: dict[str, list[tuple[str, str, str]]] = {}
    for source in sources:
        ids = source.ids
        for name, texts in source.built.unreadable.items():
            cases = [(ids.at(row), source.path(row).name, text) for row, text in texts.items()]
            found.setdefault(name, []).extend(cases)
    parts = []
    for name, cases in sorted(found.items()):
        run, file, text = min(cases)
        parts.append(
            f"{name} in {counted(len(cases), 'row')}, as {quoted(text)} for {quoted(run)} in "
            f"{file} (write {schema.type_of(name).expected})"
        )
    message = f"Values that cannot be read count as not recorded: {'; '.join(parts)}."
    return [Notice("runs.unreadable_value", message)] if parts else []

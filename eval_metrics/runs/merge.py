"""Merge the rows of every source into one row for each run id."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from eval_metrics.columns.columns import Array, Column, Texts
from eval_metrics.columns.timestamps import as_texts
from eval_metrics.columns.types import TIME, Type
from eval_metrics.errors import InputError, quoted
from eval_metrics.runs.fields import Schema, passed_of
from eval_metrics.runs.source import Source


class Merged(NamedTuple):
    """A row for each id of each namespace.

    `of_rows` has, for each source and each namespace that it takes part in, the merged row that
    each of its own rows went to.
    """

    columns: dict[str, Column]
    length: int
    of_rows: list[list[Array]]


class _Claim(NamedTuple):
    """What one source says of one field, and the merged rows of which it says so."""

    source: Source
    rows: Array
    column: Column


def merge(sources: Sequence[Source], has_outcomes: Sequence[bool], schema: Schema) -> Merged:
    of_rows: list[list[Array]] = [[] for _ in sources]
    claims: dict[str, list[_Claim]] = {}
    length = 0
    for members in _namespaces(sources, has_outcomes):
        numbered, count = _number_rows([sources[at] for at in members])
        for at, rows in zip(members, numbered, strict=True):
            source = sources[at]
            rows += length
            of_rows[at].append(rows)
            for name, column in source.built.columns.items():
                claims.setdefault(name, []).append(_Claim(source, rows, column.cleared()))
                if name in schema.verdicts and isinstance(column, Texts):
                    passed = _Claim(source, rows, passed_of(column))
                    claims.setdefault("passed", []).append(passed)
        length += count
    columns = {}
    for name in sorted(claims, key=lambda name: (name not in schema.verdicts, name)):
        field = f"its outcome ({', '.join(schema.outcomes)})" if name in schema.outcomes else name
        columns[name] = _agreed(field, schema.type_of(name), claims.pop(name), length)
    return Merged(columns, length, of_rows)


def _namespaces(sources: Sequence[Source], has_outcomes: Sequence[bool]) -> Iterator[list[int]]:
    """The places of the sources whose ids are held against each other."""
    members: dict[str | None, list[int]] = {}
    annotations = []
    for at, source in enumerate(sources):
        if not source.has_ids:
            yield [at]
        elif source.namespace is None and not has_outcomes[at]:
            annotations.append(at)
        else:
            members.setdefault(source.namespace, []).append(at)
    for own in members.values() or ([[]] if annotations else []):
        yield own + annotations


def _number_rows(sources: list[Source]) -> tuple[list[Array], int]:
    """A number for each row, which rows with one id share; and how many numbers there are."""
    first, *others = sources
    if not others and (not first.has_ids or first.has_distinct_ids or not first.ids.has_repeats()):
        return [np.arange(len(first), dtype=np.int32)], len(first)
    ids = first.ids.followed_by([source.ids for source in others]).cleared().distinct()
    # Rows without an id have nothing to do with each other.
    codes = np.where(ids.filled, ids.values, len(ids.labels) + np.cumsum(~ids.filled))
    numbers = np.cumsum(np.bincount(codes) > 0, dtype=np.int32)
    ends = np.cumsum([len(source) for source in sources])
    return np.split(numbers[codes] - 1, ends[:-1]), int(numbers.max(initial=0))


def repeated_rows(ids: Texts) -> list[int]:
    """Two rows that have the same id, if there are any."""
    if not ids.has_repeats():
        return []
    ids = ids.distinct()
    repeated = np.flatnonzero(np.bincount(ids.values)[1:] > 1) + 1
    rows: list[int] = np.flatnonzero(ids.values == repeated[0])[:2].tolist()
    return rows


def _agreed(field: str, kind: Type, claims: list[_Claim], length: int) -> Column:
    first, *others = claims
    stated = first.column.followed_by([each.column for each in others]) if others else first.column
    row = np.concatenate([claim.rows for claim in claims]) if others else first.rows
    if len(row) == length and (row[1:] > row[:-1]).all():
        return stated
    filled = stated.recorded
    if isinstance(stated, Texts):
        stated = stated.distinct()
        filled = filled & stated.filled  # empty text yields to a value
    is_firm = np.repeat([not c.source.fills_in for c in claims], [len(c.rows) for c in claims])
    binding = filled & is_firm
    # Each row takes its best entry; the last, which is added here, is not recorded.
    chosen = np.full(length, len(row))
    for entries in map(np.flatnonzero, (stated.recorded, filled, binding)):
        chosen[row[entries]] = entries
    merged = stated.followed_by([kind.unrecorded(1)]).take(chosen)
    if len(conflicts := np.flatnonzero(binding & (stated.values != merged.values[row]))):
        entries = np.array([conflicts[0], chosen[row[conflicts[0]]]])
        raise _disagreement(field, kind, claims, sorted(entries.tolist()))
    return merged


def _disagreement(field: str, kind: Type, claims: list[_Claim], entries: list[int]) -> InputError:
    starts = np.cumsum([0, *(len(claim.rows) for claim in claims)])
    sides = []
    for entry in entries:
        at = int(np.searchsorted(starts, entry, side="right")) - 1
        source, row = claims[at].source, int(entry - starts[at])
        cell = claims[at].column.take(np.array([row]))
        [value] = (as_texts(cell) if kind is TIME else cell).tolist()
        sides.append(f"{quoted(value)} in {source.place(row)}")
    return InputError(
        f"The sources of run {quoted(source.ids.at(row))} disagree on {field}: {sides[0]}, but "
        f"{sides[1]}. Correct one of them or, if they are different runs, give each file a name: "
        "NAME=PATH."
    )

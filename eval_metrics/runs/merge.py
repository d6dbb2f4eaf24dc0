"""Merge the rows of every runs table and run file into one row for each run id."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from eval_metrics.columns.builder import Built
from eval_metrics.columns.columns import Array, Column, Columns, Texts
from eval_metrics.columns.timestamps import as_texts
from eval_metrics.columns.types import TEXT, TIME, Type
from eval_metrics.errors import InputError, counted, quoted
from eval_metrics.loom.schema import OUTCOME
from eval_metrics.notices import Notice


class Source(NamedTuple):
    """Rows that have the same columns, with where each came from."""

    built: Built
    paths: list[Path]
    lines: list[int] | None = None

    @property
    def ids(self) -> Texts:
        return Columns(self.built.columns).text("run_id")

    def path(self, row: int) -> Path:
        path: Path = self.paths[self.built.file[row]]
        return path

    def place(self, row: int) -> str:
        return f"{self.path(row)}, line {self.lines[row]}" if self.lines else str(self.path(row))


class Merged(NamedTuple):
    """`database` is, for each id, the database in whose runs table it stands; else -1."""

    columns: dict[str, Column]
    database: Array


class _Claim(NamedTuple):
    """What one source says of one field."""

    source: Source
    run: Array
    column: Column


def merge(tables: Source | None, files: Sequence[Source], types: Mapping[str, Type]) -> Merged:
    """`tables` holds the rows of all the runs tables."""
    if tables:
        _refuse_repeated_ids(tables)
    if tables and not files and "passed" not in tables.built.columns:
        columns = {name: column.cleared() for name, column in tables.built.columns.items()}
        if OUTCOME in columns:
            columns["passed"] = _passed(columns[OUTCOME])
        return Merged(columns, tables.built.file)

    sources = [tables, *files] if tables else files
    ids = Texts.unrecorded(0).followed_by([source.ids for source in sources])
    ids = ids.cleared().distinct()
    runs = np.split(ids.values, np.cumsum([len(source.ids) for source in sources[:-1]], dtype=int))
    claims: dict[str, list[_Claim]] = {}
    for source, run in zip(sources, runs, strict=True):
        for name, column in source.built.columns.items():
            claims.setdefault(name, []).append(_Claim(source, run, column.cleared()))
            if name == OUTCOME:
                claims.setdefault("passed", []).append(_Claim(source, run, _passed(column)))
    columns = {
        name: _agreed(name, types.get(name, TEXT), claims[name], ids.labels)
        for name in sorted(claims, key=lambda name: (name != OUTCOME, name))
    }
    database = np.full(len(ids.labels), -1)
    if tables:
        database[runs[0]] = tables.built.file
    # The first id is '': the rows that have none.
    is_used = np.bincount(ids.values, minlength=len(ids.labels)) > 0
    return Merged({name: c.take(is_used) for name, c in columns.items()}, database[is_used])


def _passed(outcome: Column) -> Column:
    assert isinstance(outcome, Texts)
    return Column(outcome.equals("pass"), outcome.filled & outcome.recorded)


def _refuse_repeated_ids(tables: Source) -> None:
    ids = tables.ids
    # Sorting the hashes takes a fraction of the time and memory that a set of the ids would.
    hashes = np.sort(np.fromiter(map(hash, ids.labels), np.int64)[ids.values[ids.filled]])
    if (hashes[1:] != hashes[:-1]).all():
        return
    ids = ids.distinct()
    repeated = np.flatnonzero(np.bincount(ids.values)[1:] > 1) + 1
    if not len(repeated):
        return
    run = min(repeated.tolist(), key=ids.labels.__getitem__)
    first, second = map(tables.place, np.flatnonzero(ids.values == run)[:2])
    where = f"of both {first} and {second}" if first != second else f"of {first} twice"
    raise InputError(
        f"The run_id {quoted(ids.labels[run])} is in the runs table {where}, so its telemetry "
        "would count twice. Leave one out."
    )


def _agreed(name: str, kind: Type, claims: list[_Claim], ids: list[str]) -> Column:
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
        field = f"its outcome ({OUTCOME}, passed)" if name in (OUTCOME, "passed") else name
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


def with_unreadable_outcome(sources: Sequence[Source]) -> list[str]:
    return [
        source.ids.at(row)
        for source in sources
        for name in (OUTCOME, "passed")
        for row in source.built.unreadable.get(name, ())
    ]


def unreadable_notices(sources: Sequence[Source], types: Mapping[str, Type]) -> list[Notice]:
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
            f"{file} (write {types.get(name, TEXT).expected})"
        )
    message = f"Values that cannot be read count as not recorded: {'; '.join(parts)}."
    return [Notice("runs.unreadable_value", message)] if parts else []

"""The parts of users' tables, and the tables with the names of their systems put in."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from eval_metrics.columns.builder import Built
from eval_metrics.columns.columns import Array, Texts, combinations
from eval_metrics.runs.scanning import Found
from eval_metrics.runs.source import Source
from eval_metrics.runs.systems.parts import RunsPart, name_of


class DividedTable(NamedTuple):
    """A source with outcomes, its parts, and the part of each of its rows."""

    source: Source
    parts: list[RunsPart]
    part_of_row: Array

    def named(self, names: Mapping[RunsPart, str]) -> Source:
        systems = Texts.of([names[part] for part in self.parts]).take(self.part_of_row)
        columns = self.source.built.columns | {"system": systems}
        built = self.source.built._replace(columns=columns)
        return replace(self.source, built=built, offered=self.source.offered | {"system"})


def divide(source: Source, files: Sequence[Found]) -> DividedTable:
    own = _with_sole_system(_text(source, "system").distinct(), source.built.file)
    part_of_row, examples = combinations([source.built.file, own.values])
    parts = []
    for row, size in zip(examples.tolist(), np.bincount(part_of_row).tolist(), strict=True):
        found = files[source.built.file[row]]
        parts.append(RunsPart(found.path, found.given, found.name, own.at(row) or None, size))
    return DividedTable(source, parts, part_of_row)


def _with_sole_system(systems: Texts, file: Array) -> Texts:
    """A row without a system, such as a crash leaves, is of the only one that its file names."""
    if systems.filled.all() or not systems.filled.any():
        return systems
    files, codes = file[systems.filled], systems.values[systems.filled]
    _, examples = combinations([files, codes])
    sole = np.zeros(file.max() + 1, codes.dtype)
    sole[files[examples]] = codes[examples]
    sole[np.bincount(files[examples], minlength=len(sole)) != 1] = 0
    return replace(systems, values=np.where(systems.filled, systems.values, sole[file]))


def add_keys(table: DividedTable, outcomes: Sequence[str], task_fields: Sequence[str]) -> None:
    """Tell each part its tasks and ids. Trials with different numbers are not repeats."""
    source = table.source
    named = (_text(source, name) for name in task_fields)
    task = next((texts for texts in named if texts.filled.any()), _text(source, ""))
    tasks = _hashes(task, _text(source, "dataset"), _text(source, "trial"))
    ids = _hashes(source.ids)
    columns = [source.built.columns[name] for name in outcomes]
    is_judged = np.logical_or.reduce(
        [each.filled if isinstance(each, Texts) else each.recorded for each in columns]
    )
    has_task, has_id = task.filled, source.ids.filled
    for part, rows in zip(table.parts, rows_of(table.part_of_row), strict=True):
        part.tasks = _distinct(tasks[rows[has_task[rows]]])
        rows = rows[has_id[rows]]
        part.ids, part.judged = _distinct(ids[rows]), _distinct(ids[rows[is_judged[rows]]])
        if part.system:
            part.setup = "its own word"
        elif len(part.ids):
            part.setup = name_of(part.path)  # the same table in another format


def rows_of(codes: Array) -> list[Array]:
    """The rows that have each code, from 0."""
    order = np.argsort(codes, kind="stable")
    return np.split(order, np.cumsum(np.bincount(codes))[:-1]) if len(codes) else []


def in_namespaces(source: Source, codes: Array, names: Sequence[str | None]) -> Iterator[Source]:
    """The source, split so that each row is in the namespace at its code."""
    distinct = list(dict.fromkeys(names))
    if len(distinct) < 2:
        yield replace(source, namespace=distinct[0] if distinct else None)
        return
    place = {name: at for at, name in enumerate(distinct)}
    spaces = np.array([place[name] for name in names])[codes]
    for name, rows in zip(distinct, rows_of(spaces), strict=False):
        yield replace(take_rows(source, rows), namespace=name)


def take_rows(source: Source, rows: Array) -> Source:
    built = source.built
    position = np.full(len(source), -1)
    position[rows] = np.arange(len(rows))
    unreadable = {
        name: kept
        for name, texts in built.unreadable.items()
        if (kept := {int(position[row]): t for row, t in texts.items() if position[row] >= 0})
    }
    columns = {name: column.take(rows) for name, column in built.columns.items()}
    lines = None if source.lines is None else np.asarray(source.lines)[rows]
    return replace(source, built=Built(columns, built.file[rows], unreadable), lines=lines)


def _text(source: Source, name: str) -> Texts:
    column = source.built.columns.get(name)
    return column if isinstance(column, Texts) else Texts.unrecorded(len(source))


def _hashes(*columns: Texts) -> Array:
    total = np.zeros(len(columns[0]), np.int64)
    for texts in columns:
        total = total * 1_000_003 + texts.hashes()
    return total


def _distinct(keys: Array) -> Array:
    keys = np.sort(keys)
    return keys[np.concatenate([[True], keys[1:] != keys[:-1]])] if len(keys) > 1 else keys

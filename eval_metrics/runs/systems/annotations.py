"""Which systems a table without outcomes describes, when several have the same run ids."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from eval_metrics.errors import listed
from eval_metrics.notices import Notice
from eval_metrics.runs.scanning import Found
from eval_metrics.runs.source import Source
from eval_metrics.runs.systems.parts import RunsPart, absolute
from eval_metrics.runs.systems.tables import take_rows


def place_annotations(
    sources: list[Source], files: Sequence[Found], system_of: Mapping[RunsPart, str]
) -> tuple[list[Source], list[Notice]]:
    """Each file in the namespaces of its own systems, or in none if it describes them all."""
    placed, shared = [], []
    for source in sources:
        for at in np.unique(source.built.file).tolist():
            found, table = files[at], take_rows(source, np.flatnonzero(source.built.file == at))
            parts = _parts_beside(found, list(system_of))
            if found.name and not parts:
                placed.append(replace(table, namespace=found.name))
            elif found.name or 0 < len(parts) < len(system_of):
                placed += _in_each_system(table, {part: system_of[part] for part in parts})
            else:
                placed.append(table)
                shared += [str(found.path)] if len(set(system_of.values())) > 1 else []
    message = (
        f"The columns of {listed(shared)} go to the runs of every system that has those ids. If "
        "they describe one system, give them its name, as NAME=PATH."
    )
    return placed, [Notice("runs.shared_annotation", message)] if shared else []


def _parts_beside(found: Found, parts: list[RunsPart]) -> list[RunsPart]:
    if found.name:
        return [part for part in parts if part.name == found.name]
    folder = absolute(found.path).parent
    return [part for part in parts if part.path.is_relative_to(folder)]


def _in_each_system(table: Source, system_of: Mapping[RunsPart, str]) -> Iterator[Source]:
    """Rows whose ids none of the systems has go to the first, where they are reported."""
    ids = table.ids.hashes()
    is_own = {system: np.zeros(len(table), bool) for system in system_of.values()}
    for part, system in system_of.items():
        is_own[system] |= np.isin(ids, part.ids)
    is_own[min(is_own)] |= ~np.logical_or.reduce(list(is_own.values()))
    for system, rows in is_own.items():
        yield replace(take_rows(table, np.flatnonzero(rows)), namespace=system)

"""The rows of the databases' runs tables, as sources of runs."""

from collections.abc import Mapping, Sequence

import numpy as np

from eval_metrics.columns.columns import Array
from eval_metrics.columns.types import Type
from eval_metrics.errors import InputError, quoted
from eval_metrics.loom.observer.databases import Databases, completed
from eval_metrics.loom.results.reader import Aliases, of_system, with_own_ids
from eval_metrics.runs.merge import repeated_rows
from eval_metrics.runs.reading import Request
from eval_metrics.runs.runs import Runs
from eval_metrics.runs.source import Source


def run_sources(
    databases: Databases,
    types: Mapping[str, Type],
    aliases: Aliases,
    others: Sequence[Source],
    request: Request,
) -> list[Source]:
    """One source for each system's databases. `others` are those of the run files."""
    in_tables = frozenset().union(*(layout.get("runs", ()) for layout in databases.layouts))
    sources = []
    for system, built in databases.runs.items():
        offered = in_tables.union(built.columns)
        # A table with no rows still shows which fields it would record.
        whole = completed(built, {name: kind for name, kind in types.items() if name in offered})
        source = Source(whole, databases.paths, offered=offered, has_distinct_ids=True)
        source = with_own_ids(source, aliases)
        _refuse_repeats(source)
        if system is None:
            _refuse_runs_of_named_systems(source, others)
        sources.append(source if system is None else of_system(source, system, request))
    return sources


def listed_in(runs: Runs, sources: Sequence[Source]) -> Array:
    """For each run, the database in whose runs table it stands, or -1.

    `sources` are the databases' own, which were merged first.
    """
    database = np.full(len(runs), -1, np.int32)
    for source, of_rows in zip(sources, runs.of_rows, strict=False):
        database[of_rows[of_rows >= 0]] = source.built.file[of_rows >= 0]
    return database


def _refuse_repeats(source: Source) -> None:
    if rows := repeated_rows(source.ids):
        first, second = map(source.place, rows)
        where = f"of both {first} and {second}" if first != second else f"of {first} twice"
        raise InputError(
            f"The run_id {quoted(source.ids.at(rows[0]))} is in the runs table {where}, so its "
            "telemetry would count twice. Leave one out."
        )


def _refuse_runs_of_named_systems(source: Source, others: Sequence[Source]) -> None:
    for other in (each for each in others if each.namespace is not None):
        if len(rows := np.flatnonzero(source.ids.is_in(set(other.ids.tolist()) - {""}))):
            raise InputError(
                f"The run {quoted(source.ids.at(rows[0]))} is in {source.path(rows[0])} and also "
                "among the runs of a named system, so it would count twice. Give the databases "
                "that name too, as NAME=PATH in place of --observer-db."
            )

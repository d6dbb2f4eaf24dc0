"""Read the files that `--runs` names."""

from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from eval_metrics.columns.builder import Builder
from eval_metrics.columns.cells import Cells
from eval_metrics.columns.types import Type
from eval_metrics.errors import InputError
from eval_metrics.files.tables import Table, read_batches
from eval_metrics.runs.digests import Digests
from eval_metrics.runs.needs import Needs
from eval_metrics.runs.source import Source


class Request(NamedTuple):
    """What a reader is asked for.

    `score` names the scorer to take, and `columns` gives the user's column for a field.
    `advance` is told of progress, in files.
    """

    needs: Needs
    score: str | None = None
    columns: Mapping[str, str] = {}
    digests: Digests | None = None
    advance: Callable[[float], None] = lambda _: None


def read_runs(paths: list[Path], request: Request) -> list[Source]:
    """One source for all the files that have the same columns."""
    schema = request.needs.schema
    by_header: dict[frozenset[str], tuple[Builder, list[int]]] = {}
    for file, table in _batches(paths, request.advance):
        _require_ids(table, schema.outcomes)
        if request.digests:
            request.digests.add_rows(table)
        header = frozenset(table.columns)
        if header not in by_header:
            known = {name: schema.type_of(name) for name in sorted(header)}
            by_header[header] = Builder(known, keep_unreadable=True), []
        builder, lines = by_header[header]
        builder.add(file, {name: _cells(table, name, schema.type_of(name)) for name in header})
        lines += table.lines
    return [
        Source(builder.build(), paths, lines, header)
        for header, (builder, lines) in by_header.items()
    ]


def _batches(paths: list[Path], advance: Callable[[float], None]) -> Iterator[tuple[int, Table]]:
    for file, path in enumerate(paths):
        yield from ((file, batch) for batch in read_batches(path, ["run_id"]))
        advance(1)


def _cells(table: Table, name: str, kind: Type) -> Cells:
    if not kind.is_fractional:
        return Cells.of_texts(table.columns[name])
    return Cells.of_texts(table.number_cells(name, usually_whole=name == "duration_ms"))


def _require_ids(table: Table, outcome_fields: list[str]) -> None:
    outcomes = [table.columns[name] for name in outcome_fields if name in table.columns]
    for row, run_id in enumerate(table.columns["run_id"]):
        if not run_id and any(cells[row] for cells in outcomes):
            raise InputError(
                f"{table.path}, line {table.lines[row]}: has an outcome but no run_id. "
                "Give the run its id, or remove the row."
            )

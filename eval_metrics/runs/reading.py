"""Read the files that `--runs` names."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NamedTuple

from eval_metrics.runs.digests import Digests
from eval_metrics.runs.needs import Needs
from eval_metrics.runs.readers.table import read_tables
from eval_metrics.runs.readers.table_columns import check_columns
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
    has_several_inputs: bool = True


def read_runs(paths: list[Path], request: Request) -> list[Source]:
    request.needs.fields.add("probe_notes_json")
    sources = read_tables(paths, request).sources
    check_columns(sources, request, [])
    return sources

"""Read the tables and logs that `--runs` names, and give each run its system."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from eval_metrics.notices import Notice
from eval_metrics.runs.digests import Digests
from eval_metrics.runs.logs import HarnessLogs
from eval_metrics.runs.needs import Needs
from eval_metrics.runs.readers.table import empty_file_notices, read_tables
from eval_metrics.runs.readers.table_columns import no_outcome_error
from eval_metrics.runs.scanning import Found, RunFiles
from eval_metrics.runs.source import Source
from eval_metrics.runs.systems.sources import with_systems
from eval_metrics.runs.unread import ids_among, unread_notices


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


class RunsRead(NamedTuple):
    """What the run files hold. `columns` are those of the tables, which tell whose data it is."""

    sources: list[Source]
    columns: frozenset[str]
    notices: list[Notice]


def read_runs(
    files: RunFiles,
    request: Request,
    task_fields: Sequence[str],
    has_own_systems: Callable[[frozenset[str]], bool],
) -> RunsRead:
    """Tables of whose columns `has_own_systems` holds merge by id, unless the user names them."""
    logs = HarnessLogs(files, request)
    tables = read_tables(files.all_tables(), request, optional=files.optional)
    columns = frozenset().union(*(source.offered for source in tables.sources))
    logs.check_score(columns)
    if not logs.parts and not files.claimed and not any(map(len, tables.sources)):
        if logs.unusable:
            raise logs.unusable[0]
        if tables.others and not files.logs and not has_own_systems(columns):
            raise no_outcome_error(tables.others[0], request.columns)
    kept, unnamed = [], tables.sources
    if has_own_systems(columns) and not any(found.name for found in files.tables):
        kept, unnamed = unnamed, kept
    found = [*files.tables, *(Found(each.path, each.path) for each in files.in_memory)]
    named, notices = with_systems(unnamed, found, logs, task_fields, request)
    notices = [
        *tables.notices,
        *empty_file_notices(tables.empty),
        *logs.notices(),
        *notices,
        *unread_notices(files, tables.others, request, {*task_fields, *ids_among(columns)}),
    ]
    return RunsRead([*kept, *named], columns, notices)

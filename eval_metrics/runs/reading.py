"""Read the tables and logs that `--runs` names, and give each run its system."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from eval_metrics.errors import InputError, listed
from eval_metrics.files.tables import NoHeaderError, is_table_name, read_batches
from eval_metrics.notices import Notice
from eval_metrics.runs.digests import Digests
from eval_metrics.runs.logs import HarnessLogs
from eval_metrics.runs.needs import Needs
from eval_metrics.runs.readers.outline import Outline
from eval_metrics.runs.readers.table import empty_file_notices, read_tables
from eval_metrics.runs.readers.table_columns import ColumnChoice, no_outcome_error
from eval_metrics.runs.scanning import Found, RunFiles
from eval_metrics.runs.source import Source
from eval_metrics.runs.systems.sources import with_systems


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
        *_unread_notices(files, tables.others, request),
    ]
    return RunsRead([*kept, *named], columns, notices)


def _unread_notices(files: RunFiles, others: list[Path], request: Request) -> list[Notice]:
    # A JSON object is as a rule some settings, but rows may be runs under other headings.
    unknown = [path for path in others if _has_rows(path)]
    required = ColumnChoice(request).required if files.below else []
    below = [path for path in files.below if _may_hold_runs(path, required)]
    notices = []
    if below:
        message = (
            f"Tables in subfolders are not read, and no number counts {_names(below)}. Name each "
            "of them, or its folder."
        )
        notices.append(Notice("runs.unread_table", message, partial=True))
    if unknown:
        message = (
            f"No number counts {_names(unknown)}, where no column is named run_id, passed or "
            "score. Name the outcome with --column passed=COLUMN, or move the file away."
        )
        notices.append(Notice("runs.unknown_table", message, partial=True))
    if files.lost:
        message = (
            f"No results can be read from {_names(files.lost)}, which may have been cut short or "
            "may still be being written. Copy it again, or move it away."
        )
        notices.append(Notice("runs.unreadable_file", message, partial=True))
    if documents := sorted(set(others) - set(unknown)):
        message = f"Passed over, as neither a log nor a table of runs: {_names(documents)}."
        notices.append(Notice("runs.passed_over", message, "info"))
    return notices


def _names(paths: list[Path]) -> str:
    return listed(map(str, paths))


def _has_rows(path: Path) -> bool:
    return is_table_name(path.name) and not Outline(path).is_object


def _may_hold_runs(path: Path, required: list[str]) -> bool:
    file = Outline(path)
    # Settings may have a run_id too, and need not be parsed as a table to tell.
    if file.is_object and file.keys().isdisjoint({*required, "data"} - {"run_id"}):
        return False
    try:
        next(read_batches(path, required, required))
    except NoHeaderError as error:
        return error.is_empty
    except InputError:
        pass
    return True

"""Files of a results folder that were not read, and may know of runs that no number counts."""

import os
from collections.abc import Callable, Iterable
from pathlib import Path

from eval_metrics.errors import InputError, counted, listed
from eval_metrics.files.paths import reading
from eval_metrics.files.tables import is_table_name, read_batches
from eval_metrics.loom.results.failures import read_failures
from eval_metrics.loom.results.folder import FAILURES, ResultFiles
from eval_metrics.loom.results.names import run_name
from eval_metrics.loom.schema import OUTCOME
from eval_metrics.notices import Notice

_MARKER = ".done"


def unread_notices(without_ids: Iterable[Path], elsewhere: Iterable[Path]) -> list[Notice]:
    """For the tables whose runs have no id, and those tables in other subfolders that have runs."""
    with_runs = (path for path in elsewhere if run_name(path) or _has_runs(path))
    unread = sorted({*map(str, without_ids), *map(str, with_runs)})
    message = (
        f"No number counts the runs in {counted(len(unread), 'table')} ({listed(unread)}), since "
        "it is in another subfolder or has no run_id. Name it with --runs, or move it elsewhere."
    )
    return [Notice("runs.unread_table", message, partial=True)] if unread else []


def marker_notices(run_files: Iterable[Path], known: Callable[[], set[str]]) -> list[Notice]:
    """For the .done files whose run has no file, and an id that is not `known` otherwise."""
    orphans = [
        name for folder in sorted({p.parent for p in run_files}) for name in _orphans(folder)
    ]
    ids = known() if orphans else set()
    lost = [f"{name}{_MARKER}" for name in orphans if name.rpartition("__")[2] not in ids]
    message = (
        f"No number counts {counted(len(lost), 'finished run')} whose file is gone "
        f"({listed(lost)}). Restore the run's file, or remove its marker and run it again."
    )
    return [Notice("runs.lost_file", message, partial=True)] if lost else []


def _orphans(folder: Path) -> list[str]:
    """A marker has the name of its run's file, or some of the parts of that name."""
    with reading(folder):
        names = sorted(name for name in os.listdir(folder) if not name.startswith("."))
    tables = {name for name in names if is_table_name(name)}
    stems = {name.removesuffix(".gz").rpartition(".")[0] for name in tables}
    marked = {name.removesuffix(_MARKER) for name in names if name.endswith(_MARKER)}
    unmatched = marked - tables - stems - {stem.rpartition("__")[0] for stem in stems}
    parts = [set(stem.split("__")) for stem in stems] if unmatched else []
    return sorted(
        n for n in unmatched if "__" in n and not any(map(set(n.split("__")).issubset, parts))
    )


def _has_runs(path: Path) -> bool:
    try:
        start = next(read_batches(path, ["run_id"], keep=["run_id"], on_bad_row=lambda *_: None))
    except InputError:
        return False
    return "passed" in start.header or OUTCOME in start.header


def unread_failure_notices(files: ResultFiles, is_known: Callable[[str], bool]) -> list[Notice]:
    """Where only a results folder's runs/ was named, the failures that it has no file for."""
    folders = {folder.absolute() for folder in {path.parent for path in files.run_files}}
    beside = {folder.parent / FAILURES for folder in folders if folder.name == "runs"}
    notices = []
    for path in sorted(beside - {each.absolute() for each in files.failure_lists}):
        failures = read_failures(path) if path.is_file() else ()
        if lost := sorted({each["run_id"] for _, each in failures if not is_known(each["run_id"])}):
            message = (
                f"The {FAILURES} beside the run files lists {counted(len(lost), 'run')} that no "
                f"number counts ({listed(lost)}). Give --runs the whole results folder."
            )
            notices.append(Notice("runs.unread_failures", message, partial=True))
    return notices

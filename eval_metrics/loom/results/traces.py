"""Files of a results folder that were not read, and may know of runs that no number counts."""

from collections.abc import Callable, Iterable
from pathlib import Path

from eval_metrics.errors import InputError, counted, listed
from eval_metrics.files.tables import read_batches
from eval_metrics.loom.results.failures import read_failures
from eval_metrics.loom.results.folder import FAILURES, ResultFiles
from eval_metrics.loom.results.names import run_name
from eval_metrics.loom.schema import OUTCOME
from eval_metrics.notices import Notice


def unread_notices(paths: Iterable[Path]) -> list[Notice]:
    unread = [str(path) for path in paths if run_name(path) or _has_outcomes(path)]
    message = (
        f"No number counts the runs in {counted(len(unread), 'table')} ({listed(unread)}), since "
        "it is in another subfolder or has no run_id. Name it with --runs, or move it elsewhere."
    )
    return [Notice("runs.unread_table", message, partial=True)] if unread else []


def _has_outcomes(path: Path) -> bool:
    outcomes = ["passed", OUTCOME]
    try:
        next(read_batches(path, outcomes, keep=outcomes, on_bad_row=lambda *_: None))
    except InputError:
        return False
    return True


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

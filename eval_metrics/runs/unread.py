"""What there is to say of the files that were found and not read: some may be traces of runs."""

import re
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from eval_metrics.errors import InputError, listed
from eval_metrics.files.tables import NoHeaderError, is_table_name, read_batches
from eval_metrics.files.tables.crashes import is_error, names_an_error
from eval_metrics.files.tables.table import letters
from eval_metrics.notices import Notice
from eval_metrics.runs.readers import is_packed_log
from eval_metrics.runs.readers.outline import Outline
from eval_metrics.runs.readers.table_columns import ColumnChoice
from eval_metrics.runs.scanning import RunFiles

if TYPE_CHECKING:
    from eval_metrics.runs.reading import Request

_ID_OF_A_TASK = re.compile(r"(instance|sample|question|problem|test|case|example|item|doc)?id")
_SETTINGS = re.compile(r"(?i)(^|[ ._-])(config|settings|meta|metadata|params|args|lock)$")


def ids_among(columns: Iterable[str]) -> list[str]:
    """The columns that may name a run's task, and that settings would not have."""
    return [name for name in columns if _ID_OF_A_TASK.fullmatch(letters(name))]


def unread_notices(
    files: RunFiles, others: list[Path], request: "Request", ids: Collection[str]
) -> list[Notice]:
    """`others` turned out to have no outcome. `ids` are the keys that would name a run's task."""
    packed = [path for path in [*others, *files.below] if is_packed_log(path)]
    others = [path for path in others if path not in packed]
    # A JSON object is as a rule some settings, but rows may be runs under other headings.
    unknown = [path for path in others if _has_rows(path)]
    documents = sorted(set(others) - set(unknown))
    crashed = [path for path in documents if _may_be_a_crashed_run(Outline(path), ids)]
    required = ColumnChoice(request).required if files.below else []
    below = [p for p in files.below if p not in packed and _may_hold_runs(p, required, ids)]
    traces = [
        (
            "runs.unread_table",
            below,
            "Tables in subfolders are not read, and no number counts {}. Name each of them, or its "
            "folder.",
        ),
        (
            "runs.unknown_table",
            unknown,
            "No number counts {}, where no column is named run_id, passed or score. Name the "
            "outcome with --column passed=COLUMN, or move the file away.",
        ),
        (
            "runs.unknown_table",
            crashed,
            "No number counts {}, which has no outcome and may be of a run that crashed. If it is, "
            'give it "passed": null; otherwise move the file away.',
        ),
        (
            "runs.unreadable_file",
            files.lost,
            "No results can be read from {}, which may have been cut short or may still be being "
            "written. Copy it again, or move it away.",
        ),
        (
            "runs.log_unusable",
            packed,
            "A harness's log is not read through gzip, so no number counts {}. Unpack it.",
        ),
    ]
    notices = [
        Notice(code, message.format(_names(paths)), partial=True)
        for code, paths, message in traces
        if paths
    ]
    if documents := [path for path in documents if path not in crashed]:
        message = f"Passed over, as neither a log nor a table of runs: {_names(documents)}."
        notices.append(Notice("runs.passed_over", message, "info"))
    return notices


def _names(paths: list[Path]) -> str:
    return listed(map(str, paths))


def _has_rows(path: Path) -> bool:
    return is_table_name(path.name) and not Outline(path).is_object


def _may_be_a_crashed_run(file: Outline, ids: Collection[str]) -> bool:
    if not file.is_object or _SETTINGS.search(file.path.stem):
        return False
    return not file.keys() or _names_a_task(file, ids) or _has_an_error(file)


def _names_a_task(file: Outline, ids: Collection[str], *inside: str) -> bool:
    return not {letters(key.lower()) for key in file.keys(*inside)}.isdisjoint(map(letters, ids))


def _has_an_error(file: Outline) -> bool:
    return any(is_error(file.value(key)) for key in filter(names_an_error, file.keys()))


def _may_hold_runs(path: Path, required: list[str], ids: Collection[str]) -> bool:
    file = Outline(path)
    if _names_a_task(file, ids) and _has_an_error(file):
        return True
    # Settings may have a run_id too, and need not be parsed as a table to tell.
    outcomes = set(required) - {"run_id"}
    if file.is_object and file.keys().isdisjoint({*outcomes, "data"}):
        lists = (key for key in file.value() if isinstance(file.value(key), list))
        return any(
            file.record_keys(outcomes, key) and _names_a_task(file, ids, key) for key in lists
        )
    try:
        next(read_batches(path, required, required))
    except NoHeaderError as error:
        return error.is_empty
    except InputError:
        pass
    return True

"""Crashes that JSON records apart from the runs, as a list of `errors` beside the `results`."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from eval_metrics.files.tables.summaries import figure_of, is_id
from eval_metrics.files.tables.table import TableRequest

# Stands for the line of what a document holds outside its rows.
BESIDE_THE_ROWS = 0

_ERROR = re.compile(r"(error|exception|traceback|crash)(ed|_?(message|msg|type|info))?")
_CRASHES = re.compile(
    r"(error(s|ed)?|exceptions?|crash(es|ed)|fail(ures|ed)|timeouts|timed_?out|incomplete)"
    r"(_?(ids|runs|tasks|samples|trials|cases))?"
)
_NAMES = ("task", "name", "test", "case", "question", "problem", "instance", "sample")
_TRIALS = ("trial", "epoch", "system", "model")


def names_an_error(key: object) -> bool:
    return bool(_ERROR.fullmatch(str(key).lower()))


def is_error(value: object) -> bool:
    """Whether the value of such a key is a message or a flag. A number is a rate or a count."""
    return bool(value) and (value is True or isinstance(value, str | list | dict))


def has_lost_crashes(document: Mapping[Any, Any], rows: list[Any], request: TableRequest) -> bool:
    """Whether the document lists a crash for which it has no row that did not pass."""
    crashes = list(_crashes(document, rows))
    failed = [row for row in rows if not _passed(row, request)] if crashes else []
    names = {str(v) for row in failed for key, v in row.items() if is_id(key) or key in _NAMES}
    known: dict[tuple[Any, ...], set[tuple[str, ...]]] = {}
    for crash in crashes:
        if not isinstance(crash, dict):
            if names.isdisjoint([str(crash), str(crash).partition(": ")[0]]):
                return True
            continue
        keys = tuple(key for key in crash if is_id(key) or key in (*_NAMES, *_TRIALS))
        if keys not in known:
            known[keys] = {_values(row, keys) for row in failed}
        if not keys or _values(crash, keys) not in known[keys]:
            return True
    return False


def _crashes(document: Mapping[Any, Any], rows: list[Any]) -> Iterator[Any]:
    for key, value in document.items():
        is_named_so = _CRASHES.fullmatch(str(key).lower())
        if isinstance(value, dict) and is_named_so:
            yield from (name for name, each in value.items() if is_error(each))
        elif isinstance(value, list) and value is not rows:
            yield from (each for each in value if is_named_so or _is_crashed_run(each))


def _is_crashed_run(record: object) -> bool:
    if not isinstance(record, dict) or not any(map(is_id, record)):
        return False
    return any(names_an_error(key) and is_error(value) for key, value in record.items())


def _passed(row: object, request: TableRequest) -> bool:
    if not isinstance(row, dict):
        return True
    cells = zip(request.column_names(row), row.values(), strict=True)
    return any(figure_of(str(value)) == 1 for name, value in cells if name in request.outcomes)


def _values(record: Mapping[Any, Any], keys: tuple[Any, ...]) -> tuple[str, ...]:
    return tuple(str(record.get(key)) for key in keys)

"""Tell a summary that someone appended to a table, as {"pass@1": 0.29}, from a row.

A run that crashed also lacks most keys, and must not be lost. So when in doubt, it is a row.
"""

import re
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from eval_metrics.files.values import is_verdict, read_boolean, read_number

_SUMS = frozenset({"Total", "TOTAL", "Totals", "Total:", "Grand Total", "Grand total"})
AVERAGES = frozenset(
    f"{w}{end}" for w in ("average", "avg", "mean", "overall") for end in ("", ":")
)
TOTAL_LABELS = _SUMS | AVERAGES

_PASS_AT_K = r"pass[ _]?(?:@|\^|at)[ _]?(?:\d+|k)"
_AGGREGATE = re.compile(
    rf"{_PASS_AT_K}|accuracy|summary|overall|(?:pass|success|solve).*rate"
    r"|^(?:mean|avg|average)|^(?:total|failed|n)$"
    r"|^(?:total|n|num)_(?:tasks|problems|samples|tests|runs|passed|correct)$"
)
_FAILURE = re.compile("error|exception|traceback|exit|stderr|timeout|timed_out")
_NOT_AN_ID = ("none", "", "summary", "total", "overall", "all", "average", "mean")
# What human-eval prints, or someone types: {'pass@1': 0.29}, or pass@1: 0.29.
_PRINTED = re.compile(rf"""(?!\s*{{\s*")[^"]{{0,80}}{_PASS_AT_K}""", re.IGNORECASE)


def is_no_row(record: Mapping[Any, Any], known_keys: Collection[Any]) -> bool:
    """Whether a record, which has keys that the rows before it lack, has no id and no outcome."""
    values = [value for key, value in record.items() if key in known_keys]
    if any(is_id(key) and str(value).lower() not in _NOT_AN_ID for key, value in record.items()):
        return False
    if any(isinstance(value, bool | str) and is_verdict(str(value)) for value in values):
        return False
    has_number = any(map(_is_number, values))  # which may be the outcome or the score of a row
    if not any(map(is_id, known_keys)):
        return is_summary(record, known_keys) and not has_number
    tells_of_failure = any(_FAILURE.search(str(key).lower()) for key in record)
    return is_summary(record, known_keys) or not (has_number or tells_of_failure)


def is_summary(record: Mapping[Any, Any], known_keys: Collection[Any]) -> bool:
    return any(_AGGREGATE.search(str(key).lower()) for key in record if key not in known_keys)


def is_printed_summary(line: str) -> bool:
    return bool(_PRINTED.match(line))


def is_total_row(row: Sequence[str]) -> bool:
    """Whether a row is a spreadsheet's sums: a word such as Total, and otherwise only numbers.

    A task may well be called Mean, so whoever leaves out an average has to check its figure.
    """
    label, *others = [cell.strip() for cell in row if cell.strip()] or [""]
    figures = [_number(cell) for cell in others]
    may_be_a_run = len(others) == len(row) - 1 and not {0, 1}.isdisjoint(figures)
    is_labelled = label.lower() in AVERAGES or (label in _SUMS and not may_be_a_run)
    return is_labelled and bool(figures) and None not in figures


def figure_of(cell: str) -> float | None:
    """A cell as a spreadsheet would average it, with 1 for a pass and 0 for any other verdict."""
    if is_verdict(cell):
        return float(read_boolean(cell) or cell.strip().lower().startswith(("pass", "success")))
    return _number(cell)


def _number(cell: str) -> float | None:
    return read_number(cell.replace(",", ".").removesuffix("%"))


def is_id(key: object) -> bool:
    return str(key).lower().rpartition("_")[2] == "id"


def _is_number(value: object) -> bool:
    return isinstance(value, int | float)

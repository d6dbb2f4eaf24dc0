"""JSON values as cells, and dotted names that reach into them."""

import ast
import json
import math
from collections.abc import Collection
from typing import Any

from eval_metrics.files.documents import LENIENT, json_or_none

# Past this, a float no longer stands for one whole number.
_LARGEST_EXACT = 2**53
_LONGEST_LITERAL = 100_000


def cell_text(value: Any) -> str | None:
    """A value of JSON, a spreadsheet or Python as the text of a cell. None if it is missing.

    Equal numbers get one spelling, so that 0 and 0.0 are one label.
    """
    if isinstance(value, str):
        return value.strip()
    if value is None:
        return None
    if isinstance(value, bool):
        return "true" if value else "false"
    if type(value) is int:
        return str(value)
    if isinstance(value, float):
        if value.is_integer() and abs(value) <= _LARGEST_EXACT:
            return str(int(value))
        return None if math.isnan(value) else str(value)
    if isinstance(value, dict | list | tuple):
        return json.dumps(value, separators=(",", ":"), ensure_ascii=False, default=_plain)
    if hasattr(value, "tolist"):
        return cell_text(_plain(value))
    text = value.decode(errors="backslashreplace") if isinstance(value, bytes) else str(value)
    return None if text in ("<NA>", "NaT") else text  # pandas' missing values


def cell_texts(values: list[Any]) -> list[str | None]:
    """As `cell_text` of each, with no call of it for the commonest values."""
    kinds = set(map(type, values))
    if kinds == {str}:
        return list(map(str.strip, values))
    if kinds == {bool}:
        return ["true" if value else "false" for value in values]
    if kinds == {int}:
        return list(map(str, values))
    return [repr(v) if type(v) is float and v % 1 > 0 else cell_text(v) for v in values]


def _plain(value: Any) -> Any:
    """NumPy's numbers and arrays as Python's, and anything else as its text."""
    kind = getattr(getattr(value, "dtype", None), "kind", "")
    if kind == "f" and not value.ndim:
        return float(str(value))  # 0.1 in 32 bits stays 0.1
    return value.tolist() if kind and kind not in "Mm" else str(value)


def split_dotted(name: str, columns: Collection[str]) -> tuple[str, str] | None:
    """The column that a dotted name starts with, and the path inside its cells.

    None if the name starts with no column, or is itself one.
    """
    if name in columns:
        return None
    column = name
    while "." in column:
        column = column.rpartition(".")[0]
        if column in columns:
            return column, name[len(column) + 1 :]
    return None


def parsed_cell(cell: Any) -> Any:
    """Text as the JSON object or array that it holds, if any. Other values stay as they are."""
    if not isinstance(cell, str):
        return cell
    if not cell.lstrip().startswith(("{", "[")):
        return None
    value = json_or_none(cell, LENIENT)
    return _python_literal(cell) if value is None else value


def _python_literal(text: str) -> Any:
    """pandas saves a dict or a list in a CSV cell as Python prints it, as {'ok': True}."""
    if len(text) > _LONGEST_LITERAL:
        return None
    try:
        value = ast.literal_eval(text.strip())
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return None
    return value if isinstance(value, dict | list) else None


def cell_at(cell: Any, path: str) -> str | None:
    """The text of what a dotted path leads to, in a JSON value or in the text of one.

    Keys match in any case and may hold dots, and a number picks from a list. None if the path
    leads nowhere, and '' if it leads to null.
    """
    cell = parsed_cell(cell)
    if isinstance(cell, dict):
        members = {str(key).strip().lower(): value for key, value in cell.items()}
    elif isinstance(cell, list | tuple):
        members = {str(at): value for at, value in enumerate(cell)}
    else:
        return None
    if path.lower() in members:
        return cell_text(members[path.lower()]) or ""
    split = split_dotted(path.lower(), members)
    return cell_at(members[split[0]], split[1]) if split else None

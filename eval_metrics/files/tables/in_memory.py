# mypy: disable-error-code="import-untyped"
"""A table that a program hands over: a DataFrame, or a list of dicts."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from eval_metrics.files.tables.records import Records
from eval_metrics.files.tables.table import TableRequest, TextTable, check_names

if TYPE_CHECKING:
    from eval_metrics.files.tables.arrow import ArrowArray, ArrowTable


def is_in_memory(value: object) -> bool:
    """Whether this is a table, and not a path or a list of paths."""
    if isinstance(value, list | tuple):
        return bool(value) and isinstance(value[0], Mapping)
    return _is_pandas(value) or hasattr(value, "__arrow_c_stream__")


def _is_pandas(value: object) -> bool:
    return hasattr(value, "iloc") and hasattr(value, "columns")


@dataclass(frozen=True, eq=False)
class InMemory:
    """A list of dicts, or a DataFrame of pandas, Polars or PyArrow. `path` names it in messages."""

    rows: Any
    path: Path = Path("the table given")

    def pieces(self, request: TableRequest) -> Iterator["TextTable | ArrowTable"]:
        if isinstance(self.rows, Sequence):
            yield from Records(self.path, request, "row").batches(self.rows)
            return
        import numpy as np
        import pyarrow as pa

        from eval_metrics.files.tables.arrow import ArrowTable, selected

        frame = _with_its_index(self.rows) if _is_pandas(self.rows) else pa.table(self.rows)
        keys = list(frame.columns if _is_pandas(frame) else frame.column_names)
        names = request.column_names(keys)
        check_names(self.path, names)
        request.require_column(self.path, names)
        selection = request.select(names)
        arrays = {name: _array(frame[keys[names.index(name)]]) for name in selection.sources}
        lines = np.arange(1, len(frame) + 1)
        yield ArrowTable(self.path, selected(arrays, selection), lines, names, "row")


def _with_its_index(frame: Any) -> Any:
    """A named index, such as run_id, is a column like the others."""
    levels = [name for name in frame.index.names if name is not None and name not in frame.columns]
    return frame.reset_index(levels) if levels else frame


def _array(column: Any) -> "ArrowArray":
    import pyarrow as pa

    from eval_metrics.files.tables.arrow import array_of

    if not isinstance(column, pa.ChunkedArray) and column.dtype != object:
        with suppress(pa.ArrowException, TypeError):
            column = pa.array(column, from_pandas=True)
    if isinstance(column, pa.ChunkedArray):
        return column.combine_chunks()
    if isinstance(column, pa.Array):
        return column
    return array_of(column.tolist())  # it may mix types, as True and "error"

"""The one reader for tables as people save them. Each format has a file here."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from eval_metrics.errors import InputError
from eval_metrics.files.paths import StrPath
from eval_metrics.files.tables.formats import (
    JSON_LINES_SUFFIXES,
    TABLE_SUFFIXES,
    Format,
    format_of,
    is_table_name,
    open_table,
    table_stem,
)
from eval_metrics.files.tables.in_memory import InMemory, is_in_memory
from eval_metrics.files.tables.limits import MAX_CELL_BYTES, MAX_TABLE_BYTES
from eval_metrics.files.tables.rows import BATCH_ROWS
from eval_metrics.files.tables.table import (
    NoHeaderError,
    OnBadRow,
    TableRequest,
    TextTable,
    listed_names,
)

if TYPE_CHECKING:
    from eval_metrics.files.tables.arrow import ArrowTable

__all__ = [
    "BATCH_ROWS",
    "JSON_LINES_SUFFIXES",
    "MAX_CELL_BYTES",
    "MAX_TABLE_BYTES",
    "TABLE_SUFFIXES",
    "Format",
    "InMemory",
    "NoHeaderError",
    "TableRequest",
    "TextTable",
    "format_of",
    "is_in_memory",
    "is_table_name",
    "listed_names",
    "path_of",
    "read_batches",
    "read_pieces",
    "read_table",
    "table_stem",
]


def path_of(source: StrPath | InMemory) -> Path:
    return source.path if isinstance(source, InMemory) else Path(source)


def read_table(
    source: StrPath | InMemory, required: Collection[str], keep: Collection[str] | None = None
) -> TextTable:
    """A whole table. Its header is the first row that holds one of the `required` columns."""
    table, *batches = read_batches(source, required, keep)
    for batch in batches:
        for name in batch.columns:
            table.columns.setdefault(name, [None] * len(table))
        for name, cells in table.columns.items():
            cells += batch.columns.get(name, [None] * len(batch))
        table.lines += batch.lines
    return replace(table, header=batches[-1].header) if batches else table


def read_batches(
    source: StrPath | InMemory,
    required: Collection[str],
    keep: Collection[str] | None = None,
    on_bad_row: OnBadRow | None = None,
) -> Iterator[TextTable]:
    """A table in batches of text, for files too large to hold. There is at least one batch."""
    for piece in read_pieces(source, TableRequest(required, keep, on_bad_row)):
        yield piece if isinstance(piece, TextTable) else piece.as_text()


def read_pieces(
    source: StrPath | InMemory, request: TableRequest
) -> Iterator["TextTable | ArrowTable"]:
    """A table in pieces, each in the form that is quickest to get. There is at least one."""
    path = path_of(source)
    try:
        if isinstance(source, InMemory):
            yield from source.pieces(request)
        else:
            yield from _file_pieces(path, request)
    except RecursionError:
        raise InputError(f"{path}: holds JSON that is nested too deeply. Flatten it.") from None


def _file_pieces(path: Path, request: TableRequest) -> Iterator["TextTable | ArrowTable"]:
    with open_table(path) as (file, found):
        # Imported only now, since a format may need a large library.
        yield from import_module(f"{__name__}.{found.value}").pieces(path, file, request)

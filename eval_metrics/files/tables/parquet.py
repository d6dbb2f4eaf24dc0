# mypy: disable-error-code="import-untyped"
"""Parquet, of which only the wanted columns are unpacked."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

import numpy as np
import pyarrow as pa
from pyarrow.parquet import ParquetFile

from eval_metrics.errors import InputError
from eval_metrics.files.tables.arrow import ArrowTable, selected, text_array
from eval_metrics.files.tables.limits import MAX_PARQUET_ROWS, check_unpacked
from eval_metrics.files.tables.table import TableRequest, check_names

BATCH_ROWS = 65_536


def pieces(path: Path, file: BinaryIO, request: TableRequest) -> Iterator[ArrowTable]:
    try:
        yield from _pieces(path, ParquetFile(file, pre_buffer=False), request)
    except (pa.ArrowException, OSError, ValueError, OverflowError) as error:
        raise InputError(
            f"{path}: is a Parquet file that cannot be read ({str(error).strip()[:200]}). "
            "Check that it was written and copied whole."
        ) from error


def _pieces(path: Path, parquet: ParquetFile, request: TableRequest) -> Iterator[ArrowTable]:
    spellings = parquet.schema_arrow.names
    names = request.column_names(spellings)
    check_names(path, names)
    request.require_column(path, names)
    selection = request.select(names)
    wanted = {name: spellings[names.index(name)] for name in selection.sources}
    _check_size(path, parquet)
    rows = 0
    for batch in parquet.iter_batches(BATCH_ROWS, columns=list(wanted.values())):
        batch.validate(full=True)
        columns = selected({name: batch[key] for name, key in wanted.items()}, selection)
        yield ArrowTable(path, columns, np.arange(batch.num_rows) + rows + 1, names, "row")
        rows += batch.num_rows
    if not rows:
        columns = {name: text_array([]) for name in selection.whole}
        yield ArrowTable(path, columns, np.arange(0), names, "row")


def _check_size(path: Path, parquet: ParquetFile) -> None:
    groups = list(map(parquet.metadata.row_group, range(parquet.num_row_groups)))
    if sum(group.num_rows for group in groups) > MAX_PARQUET_ROWS:
        raise InputError(f"{path}: has over {MAX_PARQUET_ROWS:,} rows, the limit. Split it.")
    # Not column by column: asking for a damaged column's metadata makes PyArrow abort.
    check_unpacked(path, sum(group.total_byte_size for group in groups), os.stat(path).st_size)

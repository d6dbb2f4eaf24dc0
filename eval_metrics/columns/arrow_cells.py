# mypy: disable-error-code="import-untyped"
"""Typed columns from PyArrow's arrays, with no Python object for each cell.

A type parses each distinct value once. Ids, numbers and times may differ in every row, and have
shortcuts that give the same column.
"""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from eval_metrics.columns.cells import SEPARATOR, Cells
from eval_metrics.columns.columns import Array, Column, Texts
from eval_metrics.columns.packed import PackedLabels
from eval_metrics.columns.types import (
    COUNT,
    DURATION,
    IDENTIFIER,
    NUMBER,
    TEXT,
    TIME,
    Type,
    numbers_within,
    packed_texts,
)
from eval_metrics.files.tables.arrow import ArrowArray, is_present, numbers, spans, texts_of
from eval_metrics.files.values import MAX_MAGNITUDE, MAX_NUMBER_CHARACTERS

_STARTS_A_NUMBER = np.isin(np.arange(256), list(b"0123456789+-."))
_EXACT_DIGITS = 15


@dataclass(frozen=True)
class ArrowCells:
    """The raw cells of one column of an ArrowTable."""

    array: ArrowArray

    def parse(self, kind: Type) -> Column:
        array, column = self.array, None
        if kind.parse in (NUMBER.parse, DURATION.parse):
            column = _numbers(array, lowest=0 if kind.parse is DURATION.parse else -MAX_MAGNITUDE)
        elif kind.parse is COUNT.parse:
            column = _counts(array)
        elif kind.parse in (TIME.parse, IDENTIFIER.parse) and array.type != pa.float64():
            texts = _as_texts(array)
            column = kind.parse(_cells(texts)) if kind.parse is TIME.parse else _packed(texts)
        return _by_distinct_values(array, kind) if column is None else column


def _by_distinct_values(array: ArrowArray, kind: Type) -> Column:
    encoded = array.dictionary_encode(null_encoding="encode")
    codes, values = numbers(encoded.indices, np.int32), encoded.dictionary
    if values.type == pa.float64():
        return kind.parse(Cells.of_texts([text or "" for text in texts_of(values)])).take(codes)
    texts = _as_texts(values)
    packed = _packed(texts) if kind.parse is TEXT.parse else None
    return (kind.parse(_cells(texts)) if packed is None else packed).take(codes)


def _as_texts(array: ArrowArray) -> ArrowArray:
    """A null that is cast to text takes no bytes, and so reads as empty."""
    return array if array.type == pa.string() else array.cast(pa.string())


def _cells(texts: ArrowArray) -> Cells:
    content, bounds = spans(texts)
    return Cells(np.insert(content, bounds[1:-1], SEPARATOR[0]).tobytes(), len(texts))


def _packed(texts: ArrowArray) -> Texts | None:
    content, bounds = spans(texts)
    labels = PackedLabels.from_spans(content.tobytes(), bounds[:-1], bounds[1:])
    return packed_texts(labels, np.diff(bounds) > 0) if labels else None


def _numbers(array: ArrowArray, lowest: float) -> Column | None:
    if array.type == pa.int64():
        found: Column | None = Column(numbers(array, np.int64).astype(float), is_present(array))
    elif array.type == pa.float64():
        found = Column(numbers(array, float), is_present(array))
    else:
        found = _cast(array, float, MAX_NUMBER_CHARACTERS)
    if found is None:
        return None
    return numbers_within(found.values, lowest).without(~found.recorded)


def _counts(array: ArrowArray) -> Column | None:
    if array.type == pa.int64():
        values = numbers(array, np.int64)
        return Column.masked(values, is_present(array) & (values >= 0))
    if array.type == pa.string():
        content, bounds = spans(array)
        if (content == ord("-")).any() or (content | 0x20 == ord("x")).any():  # -0, and 0x1F
            return None
        if (points := np.flatnonzero(content == ord("."))).size == 0:
            return _cast(array, np.int64, _EXACT_DIGITS)
        if not _end_in_point_zero(content, bounds, points):
            return None
    found = _numbers(array, lowest=0)
    if found is None or found.values.max(initial=0) >= 10**_EXACT_DIGITS:
        return None
    return Column.masked(found.values.astype(np.int64), found.recorded & (found.values % 1 == 0))


def _end_in_point_zero(content: Array, bounds: Array, points: Array) -> bool:
    """Whether all filled cells are as 12.0, which is how pandas saves counts that have gaps."""
    lengths = np.diff(bounds)
    stops, lengths = bounds[1:][lengths > 0], lengths[lengths > 0]
    if not np.array_equal(points, stops - 2) or not 2 < lengths.min() <= lengths.max() < 20:
        return False
    return bool((content[stops - 1] == ord("0")).all())


def _cast(texts: ArrowArray, dtype: type, longest: int) -> Column | None:
    """Cells that cannot start a number are not recorded. None if another is no plain number."""
    content, bounds = spans(texts)
    lengths = np.diff(bounds)
    if not len(content) or lengths.max() > longest:
        return None
    is_number = (lengths > 0) & _STARTS_A_NUMBER.take(content.take(bounds[:-1], mode="clip"))
    validity = np.packbits(is_number, bitorder="little")
    buffers = list(map(pa.py_buffer, (validity, bounds, content)))
    with suppress(pa.ArrowInvalid):
        cast = pa.Array.from_buffers(pa.string(), len(texts), buffers).cast(
            pa.from_numpy_dtype(dtype)
        )
        return Column.masked(numbers(cast, dtype), is_number)
    return None

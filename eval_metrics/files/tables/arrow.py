# mypy: disable-error-code="import-untyped"
"""Rows of a table as PyArrow's arrays, which hold no Python object for each cell.

Arrays and NumPy meet only through their buffers here: PyArrow's own conversions import pandas,
which takes longer than reading a million rows.
"""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from types import NoneType
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from eval_metrics.files.nested import cell_text, cell_texts
from eval_metrics.files.tables.decimal_commas import DecimalCommas
from eval_metrics.files.tables.table import KeptColumns, TextTable

ArrowArray = Any

_EXACT_FLOATS = 2**53


@dataclass
class ArrowTable:
    """Rows, as in a TextTable. A column has numbers, or text without outer spaces or nulls."""

    path: Path
    columns: dict[str, ArrowArray]
    lines: NDArray[Any]
    header: Sequence[str]
    unit: str = "line"
    decimal_commas: DecimalCommas | None = None

    def __len__(self) -> int:
        return len(self.lines)

    def as_text(self) -> TextTable:
        columns = {name: texts_of(array) for name, array in self.columns.items()}
        lines = self.lines.tolist()
        return TextTable(self.path, columns, lines, self.header, self.unit, self.decimal_commas)

    def number_cells(self, name: str, *, usually_whole: bool = False) -> ArrowArray:
        """A column of numbers, with decimal points where the file has decimal commas."""
        texts = self.columns[name]
        if self.decimal_commas is None:
            return texts
        if (spans(texts)[0] == ord(".")).any():  # which may separate thousands
            table = replace(self, columns={name: texts}).as_text()
            return text_array(table.number_cells(name, usually_whole=usually_whole))
        return pc.replace_substring(texts, ",", ".")


def selected(arrays: Mapping[str, ArrowArray], selection: KeptColumns) -> dict[str, ArrowArray]:
    columns = {name: _plain(arrays[name]) for name in selection.whole}
    nested = {name: arrays[name].to_pylist() for name, _ in selection.dotted.values()}
    return columns | {name: text_array(cells) for name, cells in selection.reached(nested).items()}


def release_memory() -> None:
    """PyArrow keeps what it has freed, which NumPy then cannot use."""
    pa.default_memory_pool().release_unused()


def texts_of(array: ArrowArray) -> list[str | None]:
    return list(map(cell_text, array.to_pylist()))


def text_array(texts: Sequence[str | None], errors: str = "backslashreplace") -> ArrowArray:
    filled: Sequence[Any] = [text or "" for text in texts] if None in texts else texts
    content = "".join(filled).encode(errors=errors)
    offsets = np.zeros(len(filled) + 1, np.int32)
    if not all(map(str.isascii, filled)):
        filled = [text.encode(errors=errors) for text in filled]
    np.cumsum(np.fromiter(map(len, filled), np.int32, len(filled)), out=offsets[1:])
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(content)]
    return pa.Array.from_buffers(pa.string(), len(filled), buffers)


def array_of(values: list[Any], errors: str = "backslashreplace") -> ArrowArray:
    """Python's values as numbers where that loses no digit, and else as the text of cells."""
    kinds = set(map(type, values))
    if kinds - {NoneType} and kinds <= {int, float, NoneType}:
        with suppress(OverflowError):
            found = np.array(values, np.int64 if kinds == {int} else float)
            if kinds == {int} or not (np.abs(found) >= _EXACT_FLOATS).any():
                kind = pa.from_numpy_dtype(found.dtype)
                return pa.Array.from_buffers(kind, len(found), [None, pa.py_buffer(found)])
    return text_array(cell_texts(values), errors)


def spans(texts: ArrowArray) -> tuple[NDArray[np.uint8], NDArray[np.int32]]:
    """The bytes of all the texts, and where each starts in them, then where the last ends."""
    _, offsets, content = texts.buffers()
    bounds = np.frombuffer(offsets, np.int32, len(texts) + 1, texts.offset * 4)
    return np.frombuffer(content or b"", np.uint8)[bounds[0] : bounds[-1]], bounds - bounds[0]


def numbers(array: ArrowArray, dtype: type) -> NDArray[Any]:
    """The values of an array of this type. Those under its nulls mean nothing."""
    return np.frombuffer(array.buffers()[1] or b"", dtype, len(array) + array.offset)[
        array.offset :
    ]


def is_present(array: ArrowArray) -> NDArray[np.bool_]:
    if not array.null_count:
        return np.ones(len(array), bool)
    bits = np.unpackbits(np.frombuffer(array.buffers()[0], np.uint8), bitorder="little")
    return bits[array.offset : array.offset + len(array)].view(bool)


def trimmed(texts: ArrowArray) -> ArrowArray:
    content, bounds = spans(texts)
    signed = content.view(np.int8)  # so that every byte of a space, ASCII or not, is 32 or less
    if not len(signed) or signed.min() > 32:
        return texts
    edges = np.concatenate([bounds[:-1], bounds[1:] - 1])
    return texts if signed.take(edges, mode="clip").min() > 32 else pc.utf8_trim(texts, _spaces())


@cache
def _spaces() -> str:
    """All that `str.strip` removes."""
    return "".join(filter(str.isspace, map(chr, range(ord("\N{IDEOGRAPHIC SPACE}") + 1))))


def _plain(array: ArrowArray) -> ArrowArray:
    """As 64-bit numbers, or as the text that the same value has in any other format."""
    kind, types = array.type, pa.types
    if types.is_dictionary(kind):
        return _plain(_plain(array.dictionary).take(array.indices))
    if kind in (pa.float64(), pa.int64()):
        return array
    if types.is_floating(kind):  # through text, so that 0.1 in 32 bits stays 0.1
        return array.cast(pa.float32()).cast(pa.string()).cast(pa.float64())
    if types.is_integer(kind) and kind != pa.uint64():
        return array.cast(pa.int64())
    if types.is_timestamp(kind):
        array = array.cast(pa.timestamp(kind.unit))  # in UTC
    if types.is_duration(kind) or isinstance(kind, pa.BaseExtensionType):
        return text_array(texts_of(array))
    try:
        texts = array.cast(pa.string())
    except (pa.ArrowNotImplementedError, pa.ArrowInvalid):  # a list, an object, or any bytes
        return text_array(texts_of(array))
    if texts.null_count:
        texts = pc.coalesce(texts, text_array([""])[0])
    return trimmed(texts)

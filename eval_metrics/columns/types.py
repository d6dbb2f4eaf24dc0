"""The types that a column can have, and how raw cells become each."""

import re
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from eval_metrics.columns.cells import NULL, SEPARATOR, Cells
from eval_metrics.columns.columns import Array, Column, Texts, factorize
from eval_metrics.columns.packed import PackedLabels
from eval_metrics.columns.timestamps import parse_timestamps
from eval_metrics.files.values import (
    MAX_MAGNITUDE,
    MAX_NUMBER_CHARACTERS,
    MISSING_WORDS,
    read_boolean,
    read_count,
    read_number,
)

_DIGITS_AND_SEPARATOR = b"0123456789" + SEPARATOR
_NUMERALS = b"0123456789.eE+-"
_ESCAPED_BYTE = re.compile("[\udc80-\udcff]")


class Type(NamedTuple):
    """The type of a column: what a cell must hold, in words for a message, and how it is read."""

    name: str
    expected: str
    parse: Callable[[Cells], Column]
    dtype: type = np.int64

    @property
    def is_text(self) -> bool:
        return self.name == "text"

    @property
    def is_fractional(self) -> bool:
        return self.name in ("number", "duration")

    def unrecorded(self, length: int) -> Column:
        return Texts.unrecorded(length) if self.is_text else Column.unrecorded(length, self.dtype)


def parse_texts(cells: Cells) -> Texts:
    codes, raw = factorize([b"", NULL, *cells.split()])
    labels = [label.decode(errors="surrogateescape") for label in raw]
    recorded = np.ones(len(labels), bool)
    recorded[1] = False
    if not all(map(str.isascii, labels[2:])):
        recorded = np.array([not _ESCAPED_BYTE.search(label) for label in labels])
    del labels[1]
    return Texts(np.maximum(codes[2:] - 1, 0), recorded[codes[2:]], labels)


def _parse_ids(cells: Cells) -> Texts:
    """Text that differs in every row, where looking for repeats would be wasted."""
    starts, stops = cells.spans
    content = cells.joined.replace(SEPARATOR, b" ")
    if content.isascii() and (labels := PackedLabels.from_spans(content, starts, stops)):
        return packed_texts(labels, stops > starts)
    return parse_texts(cells)


def packed_texts(labels: PackedLabels, is_filled: Array) -> Texts:
    """A row for each label but the first."""
    if not is_filled.all():
        labels = labels.take(np.concatenate([[True], is_filled]))
    codes = np.where(is_filled, np.cumsum(is_filled, dtype=np.int32), 0)
    return Texts(codes, np.ones(len(codes), bool), labels)


def _parse_each(read: Callable[[str], Any], dtype: Any, cells: Cells) -> Column:
    texts = parse_texts(cells)
    values = [read(label) for label in texts.labels]
    recorded = np.array([value is not None for value in values])
    return Column(np.array([value or 0 for value in values], dtype), recorded).take(texts.values)


def _parse_numbers(lowest: float, cells: Cells) -> Column:
    if not cells.joined.translate(None, _NUMERALS + SEPARATOR + NULL):
        raw = cells.joined.replace(NULL, b"").split(SEPARATOR)[: cells.count]
        if max(map(len, raw), default=0) <= MAX_NUMBER_CHARACTERS:
            with suppress(ValueError):
                filled = [cell or b"nan" for cell in raw] if b"" in raw else raw
                values = np.fromiter(map(float, filled), float, len(raw))
                return numbers_within(values, lowest)
    numbers = _parse_each(read_number, float, cells)
    return numbers.without(numbers.values < lowest)


def numbers_within(values: Array, lowest: float) -> Column:
    """Those out of range, and NaN, are not recorded."""
    in_range = (values >= lowest) & (values <= MAX_MAGNITUDE)
    return Column(np.where(in_range, values, 0) + 0.0, in_range)  # no -0.0


def _parse_counts(cells: Cells) -> Column:
    if not cells.joined.translate(None, _DIGITS_AND_SEPARATOR):
        starts, stops = cells.spans
        if cells.count and (stops - starts).min() > 0 and (stops - starts).max() <= 18:
            values = np.fromstring(cells.joined.replace(SEPARATOR, b" "), np.int64, sep=" ")
            return Column(values, np.ones(cells.count, bool))
    return _parse_each(read_count, np.int64, cells)


def text_type(expected: str, normalise: Callable[[str], str | None]) -> Type:
    """Text with one spelling for each value. `normalise` gives None for what it cannot read."""

    def spelling(label: str) -> str | None:
        if label in MISSING_WORDS:  # it stays as a group's label, where it can be one
            return "" if normalise(label) is None else label
        return label and normalise(label)

    def parse(cells: Cells) -> Texts:
        texts = parse_texts(cells)
        return texts.relabelled(list(map(spelling, texts.labels)))

    return Type("text", expected, parse)


def _parse_presence(cells: Cells) -> Texts:
    starts, stops = cells.spans
    is_null = np.frombuffer(cells.joined + b" ", np.uint8)[starts] == NULL[0]
    is_filled = (stops > starts) & ~is_null
    short = np.flatnonzero(is_filled & (stops - starts <= max(map(len, MISSING_WORDS))))
    lengths = stops[short] - starts[short]
    for word in map(str.encode, MISSING_WORDS if len(short) else ()):
        rows = short[lengths == len(word)]
        is_filled[rows[cells.equal_at(rows, word)]] = False
    return Texts(is_filled.astype(np.int32), ~is_null, ["", "*"])


TEXT = Type("text", "UTF-8 text", parse_texts)
IDENTIFIER = Type("text", "UTF-8 text", _parse_ids)
# Text of which only emptiness is kept: a million hashes would otherwise fill the memory.
PRESENCE = Type("text", "text", _parse_presence)
COUNT = Type("count", "a whole number, 0 or more", _parse_counts)
NUMBER = Type(
    "number", "a finite number, as 1234.5", partial(_parse_numbers, -MAX_MAGNITUDE), float
)
DURATION = Type("duration", "a number, 0 or more, as 1234.5", partial(_parse_numbers, 0), float)
BOOLEAN = Type(
    "boolean", "true/false, 1/0 or yes/no", partial(_parse_each, read_boolean, bool), bool
)
TIME = Type(
    "timestamp", "a time, as 2026-07-02T10:00:05Z or as seconds since 1970", parse_timestamps
)

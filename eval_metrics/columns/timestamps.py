"""RFC 3339 timestamps as integer nanoseconds since 1970, a whole column at a time."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from eval_metrics.columns.cells import Cells
from eval_metrics.columns.columns import Array, Column, Texts

NANOSECONDS = 10**9
# The whole years that 64 bits of nanoseconds can hold.
FIRST_YEAR, LAST_YEAR = 1678, 2261

_SECONDS_END = len("2026-07-02T10:00:05")
_FRACTION_END = len("2026-07-02T10:00:05.123456789")
_OFFSET_WIDTH = len("+08:00")
_MONTHS = np.arange(f"{FIRST_YEAR}-01", f"{LAST_YEAR + 1}-02", dtype="datetime64[M]")
_FIRST_DAY_OF_MONTH = _MONTHS.astype("datetime64[D]").astype(np.int64)


def parse_timestamps(cells: Cells) -> Column:
    starts, stops = cells.spans
    padded = np.frombuffer(bytes(_OFFSET_WIDTH) + cells.joined + bytes(_FRACTION_END), np.uint8)
    # head[i] is the i-th character of every cell, and tail holds the last six likewise.
    head = sliding_window_view(padded, _FRACTION_END)[starts + _OFFSET_WIDTH].T.copy()
    tail = sliding_window_view(padded, _OFFSET_WIDTH)[stops].T.copy()

    zone_width, offset = _zone(tail)
    width = stops - starts - zone_width
    valid = (width == _SECONDS_END) | (
        _is(head[_SECONDS_END], ".") & (width > _SECONDS_END + 1) & (width <= _FRACTION_END)
    )
    for position, allowed in {4: "-", 7: "-", 10: "Tt ", 13: ":", 16: ":"}.items():
        valid &= _is(head[position], allowed)

    def part(characters: Array, lowest: int, highest: int) -> Array:
        number, in_range = _number(characters, lowest, highest)
        np.logical_and(valid, in_range, out=valid)
        return number

    year, month = part(head[0:4], FIRST_YEAR, LAST_YEAR), part(head[5:7], 1, 12)
    months = ((year - FIRST_YEAR) * 12 + month - 1) * valid
    days = _FIRST_DAY_OF_MONTH[months] + part(head[8:10], 1, 31) - 1
    valid &= days < _FIRST_DAY_OF_MONTH[months + 1]
    minutes = part(head[11:13], 0, 23) * 60 + part(head[14:16], 0, 59) - offset
    seconds = days * 86_400 + (minutes * 60 + part(head[17:19], 0, 59))

    fraction = head[_SECONDS_END + 1 :]
    fraction[np.arange(_SECONDS_END + 1, _FRACTION_END)[:, None] >= width] = ord("0")
    return Column.masked(seconds * NANOSECONDS + part(fraction, 0, NANOSECONDS), valid)


def _zone(tail: Array) -> tuple[Array, Array]:
    """How many characters each cell's zone takes, and its offset from UTC in minutes."""
    (hours, are_hours), (minutes, are_minutes) = _number(tail[1:3], 0, 23), _number(tail[4:], 0, 59)
    is_offset = _is(tail[0], "+-") & _is(tail[3], ":") & are_hours & are_minutes
    offset = (hours * 60 + minutes) * is_offset
    return is_offset * _OFFSET_WIDTH + _is(tail[-1], "Zz"), np.where(
        _is(tail[0], "-"), -offset, offset
    )


def _is(characters: Array, allowed: str) -> Array:
    matches: Array = np.logical_or.reduce([characters == code for code in allowed.encode()])
    return matches


def _number(characters: Array, lowest: int, highest: int) -> tuple[Array, Array]:
    digits = characters - ord("0")  # unsigned, so any other character comes out above 9
    number = digits[0].astype(np.int32)
    for digit in digits[1:]:
        number = number * 10 + digit
    return number, (digits.max(axis=0) <= 9) & (number >= lowest) & (number <= highest)


def as_texts(instants: Column) -> Texts:
    """In UTC with nine fraction digits, so that text order is time order."""
    texts = np.datetime_as_string(instants.values.astype("datetime64[ns]"), timezone="UTC")
    return Texts.of(texts.tolist()).without(~instants.recorded)

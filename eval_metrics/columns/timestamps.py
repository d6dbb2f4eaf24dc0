"""Timestamps as integer nanoseconds since 1970, a whole column at a time."""

import re

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from eval_metrics.columns.cells import Cells
from eval_metrics.columns.columns import Array, Column, Texts

NANOSECONDS = 10**9
# The whole years that 64 bits of nanoseconds can hold.
FIRST_YEAR, LAST_YEAR = 1678, 2261
# A plain number is a time only from 1985 to 2128, so that 20260702 or a duration is not one.
_FIRST_EPOCH, _LAST_EPOCH = 5 * 10**8, 5 * 10**9

_EPOCH_DIGITS = 19
# R saves 1.7829864e+12. A spreadsheet's 1.78299E+12 has lost hours, and is not read.
_EXPONENT = re.compile(rb"(?<![^\xff])([1-9])\.([0-9]{6,18})[eE]\+?([01]?[0-9])(?![^\xff])")
_SECONDS_END = len("2026-07-02T10:00:05")
_FRACTION_END = len("2026-07-02T10:00:05.123456789")
_OFFSET_WIDTH = len("+08:00")
_MONTHS = np.arange(f"{FIRST_YEAR}-01", f"{LAST_YEAR + 1}-02", dtype="datetime64[M]")
_FIRST_DAY_OF_MONTH = _MONTHS.astype("datetime64[D]").astype(np.int64)


def parse_timestamps(cells: Cells) -> Column:
    """RFC 3339, also with an offset such as +0800 or +08, or a number since 1970."""
    if b"e" in cells.joined or b"E" in cells.joined:
        cells = Cells(_EXPONENT.sub(_without_exponent, cells.joined), cells.count)
    starts, stops = cells.spans
    padded = np.frombuffer(bytes(_OFFSET_WIDTH) + cells.joined + bytes(_FRACTION_END), np.uint8)
    # head[i] is the i-th character of every cell, and tail holds the last six likewise.
    head = sliding_window_view(padded, _FRACTION_END)[starts + _OFFSET_WIDTH].T.copy()
    tail = sliding_window_view(padded, _OFFSET_WIDTH)[stops].T.copy()
    widths = stops - starts
    is_date = _is(head[4], "-") & (widths > 4)
    if (is_date | (widths <= 4)).all():
        return _dates(head, tail, widths)
    epochs = _epochs(head, widths)
    return epochs.or_else(_dates(head, tail, widths)) if is_date.any() else epochs


def _dates(head: Array, tail: Array, widths: Array) -> Column:
    zone_width, offset = _zone(tail)
    width = widths - zone_width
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
    months = np.where(valid, (year - FIRST_YEAR) * 12 + month - 1, 0)
    days = _FIRST_DAY_OF_MONTH[months] + part(head[8:10], 1, 31) - 1
    valid &= days < _FIRST_DAY_OF_MONTH[months + 1]
    minutes = part(head[11:13], 0, 23) * 60 + part(head[14:16], 0, 59) - offset
    seconds = days * 86_400 + (minutes * 60 + part(head[17:19], 0, 59))

    fraction = head[_SECONDS_END + 1 :]
    fraction[np.arange(_SECONDS_END + 1, _FRACTION_END)[:, None] >= width] = ord("0")
    return Column.masked(seconds * NANOSECONDS + part(fraction, 0, NANOSECONDS), valid)


def _zone(tail: Array) -> tuple[Array, Array]:
    """How many characters each cell's zone takes, and its offset from UTC in minutes."""
    width = _is(tail[-1], "Zz").astype(np.int32)
    offset = np.zeros(len(width), np.int32)
    for length in map(len, ("+08:00", "+0800", "+08")):
        zone = tail[-length:]
        is_offset = _is(zone[0], "+-")
        if not is_offset.any():
            continue
        hours, are_hours = _number(zone[1:3], 0, 23)
        minutes, are_minutes = _number(zone[-2:], 0, 59) if length > 3 else (0, True)
        is_offset &= are_hours & are_minutes
        if length == _OFFSET_WIDTH:
            is_offset &= _is(zone[3], ":")
        width[is_offset] = length
        offset[is_offset] = (np.where(_is(zone[0], "-"), -1, 1) * (hours * 60 + minutes))[is_offset]
    return width, offset


def _epochs(head: Array, width: Array) -> Column:
    """Seconds, milliseconds, microseconds or nanoseconds since 1970, perhaps with a fraction.

    Within the years that we take, the number of digits tells the unit. The digits without the
    point, filled up with zeros, are then the nanoseconds.
    """
    positions = np.arange(len(head))[:, None]
    digits = np.where(positions < width, head - ord("0"), 0)
    is_point = (positions < width) & (head == ord("."))
    whole = np.where(is_point.any(axis=0), is_point.argmax(axis=0), width)
    digits = np.where(positions[:-1] < whole, digits[:-1], digits[1:])
    valid = (width < len(head)) & (digits.max(axis=0) <= 9) & (digits[0] > 0)
    number = np.zeros(len(width), np.uint64)
    for digit in digits[:_EPOCH_DIGITS]:
        number = number * 10 + digit
    number = np.where(whole % 3 == 0, number // 10, number)
    valid &= (whole >= 9) & (whole <= _EPOCH_DIGITS) & (whole % 3 < 2)
    valid &= (number >= _FIRST_EPOCH * NANOSECONDS) & (number < _LAST_EPOCH * NANOSECONDS)
    return Column.masked(number.astype(np.int64), valid)


def _without_exponent(match: re.Match[bytes]) -> bytes:
    digits, whole = match[1] + match[2], int(match[3]) + 1
    return digits[:whole].ljust(whole, b"0") + b"." + digits[whole:]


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

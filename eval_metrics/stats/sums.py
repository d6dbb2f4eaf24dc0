"""Sums by group that do not depend on the order of the rows."""

import math
from collections import defaultdict
from collections.abc import Iterator
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

# A float holds every whole number below the first, and every decimal of as many digits as the next.
_EXACT_INTEGERS = 2**53
_EXACT_DIGITS = 15
_FRACTION_BITS = 52
# So few values are added up sooner by Python than by the several passes of NumPy.
_FEW = 1000
# Working on so many values at a time keeps the intermediate arrays in the processor's cache.
_BLOCK = 1 << 15
_LONG_STRETCH = 32
_POWERS_OF_TEN = np.array([float(10**places) for places in range(23)])


class Groups:
    """The entries that share the same codes, which are whole numbers from 0.

    Groups are numbered in the order of their codes, and `index` gives each entry's group.
    """

    def __init__(self, *codes: Array) -> None:
        self._counted: tuple[Array, Array] | None = None
        key = codes[0].astype(np.int64, copy=False)
        for code in codes[1:]:
            key = key * (int(code.max(initial=0)) + 1)
            key += code
        if key.max(initial=0) > 4 * len(key):
            _, self.index, self.sizes = np.unique(key, return_inverse=True, return_counts=True)
            return
        sizes = np.bincount(key)
        self.sizes = sizes[sizes > 0]
        self.index = key if len(self) == len(sizes) else (np.cumsum(sizes > 0) - 1)[key]

    def __len__(self) -> int:
        return len(self.sizes)

    @cached_property
    def member(self) -> Array:
        """One entry of each group, at which to look up what the whole group shares."""
        member = np.empty(len(self), np.intp)
        member[self.index] = np.arange(len(self.index))
        return member

    def sum(self, values: Array) -> Array:
        if values.dtype != bool:
            return sums(self.index, values, len(self))
        if values.all():
            return self.sizes.astype(float)
        # Many metrics in a row count the same outcomes, and comparing is far quicker than counting.
        counted = self._counted
        if counted is None or not np.array_equal(counted[0], values):
            counted = self._counted = values.copy(), sums(self.index, values, len(self))
        return counted[1].copy()


def sums(group: Array, values: Array, count: int) -> Array:
    """The sum of the values in each of `count` groups, as floats."""
    if values.dtype.kind != "f" and _largest(values) * len(values) < _EXACT_INTEGERS:
        return _whole_sums(group, values, count).astype(float)
    return sum(_partial_sums(group, values.astype(float, copy=False), count), np.zeros(count))


def total(values: Array) -> float:
    if len(values) < _FEW:
        return math.fsum(values.tolist())
    return float(sums(np.zeros(len(values), np.intp), values, 1)[0])


def extremes(group: Array, values: Array, count: int) -> tuple[Array, Array]:
    """The lowest and the highest value in each group."""
    lowest, highest = np.full(count, np.inf), np.full(count, -np.inf)
    values = values.astype(float, copy=False)
    _gather(np.minimum, lowest, group, values)
    _gather(np.maximum, highest, group, values)
    return lowest, highest


def exact_sums(group: Array, values: Array, count: int) -> list[Any]:
    """Each group's sum with no rounding: an int, or for floats a Fraction."""
    if values.dtype.kind == "f":
        return _decimal_sums(group, values, count)
    if _largest(values) * len(values) < _EXACT_INTEGERS:
        small: list[int] = _whole_sums(group, values, count).tolist()
        return small
    upper, lower = np.zeros((2, count), np.int64)
    for at in _blocks(values):
        _gather(np.add, upper, group[at], values[at] >> 32)
        _gather(np.add, lower, group[at], values[at] & 0xFFFFFFFF)
    return [(high << 32) + low for high, low in zip(upper.tolist(), lower.tolist(), strict=True)]


def _whole_sums(group: Array, values: Array, count: int) -> Array:
    totals = np.zeros(count, np.int64)
    for at in _blocks(values):
        _gather(np.add, totals, group[at], values[at].astype(np.int64, copy=False))
    return totals


def _decimal_sums(group: Array, values: Array, count: int) -> list[Fraction]:
    """Of the decimals as they were written, so that three costs of 0.1 meet a limit of 0.3.

    A value with more digits than a float holds was not typed by anyone, and counts as it is.
    """
    largest = np.ones(count)
    for at in _blocks(values):
        _gather(np.maximum, largest, group[at], np.abs(values[at]))
    places = np.maximum(_EXACT_DIGITS - np.searchsorted(_POWERS_OF_TEN, largest), 0)
    scales = _POWERS_OF_TEN[places]
    digits, is_long = np.empty(len(values), np.int64), np.empty(len(values), bool)
    for at in _blocks(values):
        scale = scales.take(group[at])
        rounded = np.rint(np.clip(values[at] * scale, -_EXACT_INTEGERS, _EXACT_INTEGERS))
        is_long[at] = rounded / scale != values[at]
        digits[at] = rounded
    digits[is_long] = 0
    whole = exact_sums(group, digits, count)
    found = [Fraction(n, 10**place) for n, place in zip(whole, places.tolist(), strict=True)]
    for partial in _partial_sums(group[is_long], values[is_long], count):
        for each in np.flatnonzero(partial).tolist():
            found[each] += Fraction(partial[each])
    return found


def _partial_sums(group: Array, values: Array, count: int) -> list[Array]:
    """Sums of the values' leading bits, then of the next ones, until none is left.

    Each slice is so short that adding it up rounds nothing, so the order cannot matter.
    """
    largest, spare_bits = _largest(values), len(values).bit_length() + 1
    exponent = math.frexp(largest)[1] + spare_bits
    if not math.isfinite(largest) or exponent > 1023:
        return [np.bincount(group, values, count)]
    by_shift: defaultdict[float, Array] = defaultdict(lambda: np.zeros(count))
    for at in _blocks(values):
        rest, shift = values[at], math.ldexp(1, exponent)
        while np.count_nonzero(rest != 0):
            leading = rest + shift - shift
            _gather(np.add, by_shift[shift], group[at], leading)
            rest, shift = rest - leading, math.ldexp(shift, spare_bits - _FRACTION_BITS)
    return list(by_shift.values())


def _gather(operation: np.ufunc, results: Array, group: Array, values: Array) -> None:
    """As `operation.at`, but several times as quick where a group's entries stand together."""
    is_start = group[1:] != group[:-1]
    if len(group) > _FEW and np.count_nonzero(is_start) * _LONG_STRETCH < len(group):
        starts = np.concatenate([[0], np.flatnonzero(is_start) + 1])
        group, values = group[starts], operation.reduceat(values, starts)
    operation.at(results, group, values)


def _blocks(values: Array) -> Iterator[slice]:
    return (slice(start, start + _BLOCK) for start in range(0, len(values), _BLOCK))


def _largest(values: Array) -> float:
    if values.dtype == bool:
        return 1
    return max(float(values.max(initial=0)), -float(values.min(initial=0)))

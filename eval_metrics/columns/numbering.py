"""Number the distinct items of a list, and the distinct rows of arrays."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from itertools import count
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Item = TypeVar("Item", bound=Hashable)


def factorize(items: Sequence[Item]) -> tuple[Array, list[Item]]:
    """The distinct items in the order first seen, and each item's position among them."""
    positions: defaultdict[Item, int] = defaultdict(count().__next__)
    codes = np.fromiter(map(positions.__getitem__, items), np.int32, len(items))
    return codes, list(positions)


def sorted_distinct(values: Array) -> Array:
    """As `np.unique`, which since NumPy 2.3 hashes, and takes many times as long."""
    ordered = np.sort(values)
    is_first = np.ones(len(ordered), bool)
    is_first[1:] = ordered[1:] != ordered[:-1]
    distinct: Array = ordered[is_first]
    return distinct


def any_alike(label: Array, chosen: Array) -> Array:
    """For each row, whether a chosen row has the same label."""
    found: Array = (np.bincount(label[chosen], minlength=label.max() + 1) > 0)[label]
    return found


def where_true(mask: Array) -> Array | slice:
    """An index for the mask. If all of it is true, indexing with that copies nothing."""
    return slice(None) if mask.all() else mask


def combinations(arrays: Sequence[Array]) -> tuple[Array, Array]:
    """Number the arrays' distinct rows in sorted order: each row's number, and a row for each."""
    length = len(arrays[0])
    number, span = np.zeros(length, np.intp), 1
    for array in arrays:
        codes, count = _small_codes(array)
        if span > length:
            number, span = _ranks(number, span)
        if count > 1:
            number *= count
            number += codes
            span *= count
    number, distinct = _ranks(number, span)
    examples = np.zeros(distinct, np.intp)
    examples[number] = np.arange(length)
    return number, examples


def _small_codes(array: Array) -> tuple[Array, int]:
    """Whole numbers from 0 in the order of the values, and a bound on them."""
    if array.dtype.kind in "ib" and len(array) and array.min() >= 0 and array.max() <= len(array):
        return array, int(array.max()) + 1
    distinct, codes = np.unique(array, return_inverse=True)
    return codes, len(distinct)


def _ranks(codes: Array, span: int) -> tuple[Array, int]:
    """Codes below `span`, numbered again with no gaps; and how many there are."""
    if span > 4 * len(codes):
        distinct, ranks = np.unique(codes, return_inverse=True)
        return ranks, len(distinct)
    is_used = np.zeros(span, bool)
    is_used[codes] = True
    return (codes if is_used.all() else (np.cumsum(is_used) - 1)[codes]), int(is_used.sum())

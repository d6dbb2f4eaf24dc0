"""Many short labels, such as a million run ids, held without a Python object for each."""

from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from itertools import compress
from typing import Any, overload

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

# Fewer labels are quicker as a list. Longer ones would waste memory, since all get one width.
MIN_LABELS, MAX_LABEL_BYTES = 1_000, 96
_WORD = 8
_MIXER = np.uint64(0x9E3779B97F4A7C15)


class PackedLabels(Sequence[str]):
    """A list of labels as one array of UTF-8 bytes, decoded only when someone goes through it."""

    def __init__(self, array: NDArray[np.bytes_]) -> None:
        self._array = array

    @classmethod
    def from_spans(
        cls, content: bytes, starts: NDArray[Any], stops: NDArray[Any]
    ) -> "PackedLabels | None":
        """The label '' and then these spans of UTF-8. None if they are not fit for packing."""
        lengths = stops - starts
        if len(lengths) < MIN_LABELS or lengths.max() > MAX_LABEL_BYTES or b"\0" in content:
            return None
        width = _whole_words(int(lengths.max()))
        windows = sliding_window_view(np.frombuffer(content + bytes(width), np.uint8), width)
        rows = windows[np.concatenate([[0], starts])]
        masks = np.tri(width + 1, width, -1, np.uint8) * np.uint8(255)
        words = rows.view(np.uint64)
        words &= masks.view(np.uint64).take(np.concatenate([[0], lengths]), axis=0)
        return cls(rows.view(f"S{width}").ravel())

    def __len__(self) -> int:
        return len(self._array)

    @overload
    def __getitem__(self, at: int) -> str: ...
    @overload
    def __getitem__(self, at: slice) -> "PackedLabels": ...
    def __getitem__(self, at: int | slice) -> "str | PackedLabels":
        if isinstance(at, slice):
            return PackedLabels(self._array[at])
        label: str = self._array[at].decode()
        return label

    def __iter__(self) -> Iterator[str]:
        return iter(self._decoded)

    def take(self, index: NDArray[Any]) -> "PackedLabels":
        return PackedLabels(self._array[index])

    def is_in(self, texts: Collection[str]) -> NDArray[np.bool_]:
        wanted = set(texts)
        # Comparing first words is quick, and leaves few labels to be decoded.
        encoded = np.array([text.encode(errors="replace") for text in wanted], f"S{_WORD}")
        found = np.isin(self._words()[:, 0], encoded.view(np.uint64))
        found[found] = [label in wanted for label in self.take(found)]
        return found

    @cached_property
    def all_differ(self) -> bool:
        """Whether they surely do. Two labels may, very rarely, have one hash."""
        hashes = self._hashes()
        hashes.sort()
        return bool((hashes[1:] != hashes[:-1]).all())

    def factorize(self) -> tuple[NDArray[Any], "PackedLabels"]:
        """Each label's position among the distinct ones, and those in the order first seen."""
        first = _first_equal(self._hashes())
        if (self._words().take(first, axis=0) != self._words()).any():
            first = _first_equal(self._array)
        is_first = first == np.arange(len(first))
        return (np.cumsum(is_first, dtype=np.int32) - 1)[first], self.take(is_first)

    def ranks(self) -> NDArray[Any]:
        """Each label's place among the distinct ones in sorted order, which UTF-8 preserves."""
        words = self._words()
        differing_bits = np.array([np.bitwise_or.reduce(word ^ word[0]) for word in words.T])
        telling = np.flatnonzero(differing_bits.view(np.uint8))
        # Eight bytes sort as one number, far faster than text does, and mostly they are enough.
        keys = np.zeros((len(self), _WORD), np.uint8)
        keys[:, : len(telling)] = words.view(np.uint8)[:, telling[:_WORD]]
        distinct, ranks = np.unique(keys.view(">u8").ravel().astype(np.uint64), return_inverse=True)
        if len(telling) > _WORD and len(distinct) < len(self):
            _, ranks = np.unique(self._array, return_inverse=True)
        return ranks.astype(np.int32)

    @cached_property
    def _decoded(self) -> list[str]:
        return list(map(bytes.decode, self._array.tolist()))

    def _words(self) -> NDArray[np.uint64]:
        return self._array.view(np.uint64).reshape(len(self), self._array.itemsize // _WORD)

    def _hashes(self) -> NDArray[np.uint64]:
        hashes = np.zeros(len(self), np.uint64)
        # From the end, so that the zeros which fill up a label leave no mark on its hash.
        for word in self._words().T[::-1]:
            hashes += word
            hashes *= _MIXER
            hashes ^= hashes >> np.uint64(32)
        return hashes


def chained_labels(parts: Sequence[Sequence[str]]) -> Sequence[str]:
    """The parts one after another: packed, if most of the labels were and the others can be."""
    loose = [part for part in parts if not isinstance(part, PackedLabels)]
    if 2 * sum(map(len, loose)) < sum(map(len, parts)):
        arrays = [_as_array(part) for part in parts]
        if len(packed := [array for array in arrays if array is not None]) == len(parts):
            return PackedLabels(np.concatenate(packed))
    labels: list[str] = []
    for part in parts:
        labels += part
    return labels


def label_hashes(labels: Sequence[str]) -> NDArray[np.int64]:
    """A hash of each label, which does not depend on whether it is packed, nor with what."""
    if (array := _as_array(labels)) is not None:
        return PackedLabels(array)._hashes().view(np.int64)
    encoded = [label.encode(errors="surrogatepass") for label in labels]
    fits = np.array([len(each) <= MAX_LABEL_BYTES and b"\0" not in each for each in encoded])
    short = np.array(list(compress(encoded, fits)), f"S{MAX_LABEL_BYTES}")
    hashes = np.fromiter(map(hash, encoded), np.int64)
    hashes[fits] = PackedLabels(short)._hashes().view(np.int64)
    return hashes


def _as_array(labels: Sequence[str]) -> NDArray[np.bytes_] | None:
    if isinstance(labels, PackedLabels):
        return labels._array
    if not "".join(labels).isprintable():  # neither a NUL nor a surrogate can be packed
        return None
    encoded = list(map(str.encode, labels))
    longest = max(map(len, encoded), default=0)
    return np.array(encoded, f"S{_whole_words(longest)}") if longest <= MAX_LABEL_BYTES else None


def _whole_words(length: int) -> int:
    return max(1, -(-length // _WORD)) * _WORD


def _first_equal(keys: NDArray[Any]) -> NDArray[Any]:
    """For each key, where the first one that equals it stands."""
    order = np.argsort(keys)
    ordered = keys[order]
    starts = np.flatnonzero(np.concatenate([[True], ordered[1:] != ordered[:-1]]))
    first = np.empty_like(order)
    first[order] = np.repeat(np.minimum.reduceat(order, starts), np.diff(starts, append=len(keys)))
    return first

"""Typed columns, in which each entry is either recorded or not."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from eval_metrics.columns.numbering import Array, combinations, factorize, where_true
from eval_metrics.columns.packed import PackedLabels, chained_labels, label_hashes
from eval_metrics.files.values import MISSING_WORDS

__all__ = ["Array", "Column", "Columns", "Texts", "combinations", "factorize", "where_true"]


def _zeros(length: int, dtype: Any) -> Array:
    """Read-only, and in no memory: most campaigns leave many fields unrecorded."""
    return np.ndarray(length, dtype, bytes(8), strides=(0,))


@dataclass(frozen=True)
class Column:
    """Counts, numbers, booleans or instants. An entry that is not recorded holds zero."""

    values: Array
    recorded: Array

    @classmethod
    def unrecorded(cls, length: int, dtype: Any) -> "Column":
        return cls(_zeros(length, dtype), np.zeros(length, bool))

    @classmethod
    def masked(cls, values: Array, recorded: Array) -> "Column":
        if not recorded.any():
            return cls.unrecorded(len(values), values.dtype)
        return cls(values, np.ones_like(recorded)).without(~recorded)

    def __len__(self) -> int:
        return len(self.values)

    @property
    def readable(self) -> Array:
        return self.recorded

    def take(self, index: Array) -> Self:
        if index.dtype == bool and index.all():
            return self
        return replace(self, values=self.values[index], recorded=self.recorded[index])

    def followed_by(self, others: Sequence[Self]) -> Self:
        parts = [self, *others]
        return replace(
            self,
            values=np.concatenate([part.values for part in parts]),
            recorded=np.concatenate([part.recorded for part in parts]),
        )

    def or_else(self, other: Self) -> Self:
        """This column, with the other's entries where it records none."""
        if self.recorded.all() or not other.recorded.any():
            return self
        if not self.recorded.any() and self.values.dtype == other.values.dtype:
            return other
        rows = np.arange(len(self))
        return self.followed_by([other]).take(np.where(self.recorded, rows, rows + len(self)))

    def without(self, dropped: Array) -> Self:
        if not dropped.any():
            return self
        values = np.where(dropped, self.values.dtype.type(0), self.values)
        return replace(self, values=values, recorded=self.recorded & ~dropped)

    def cleared(self) -> Self:
        """With nothing kept of the entries that are not recorded, such as undecodable text."""
        return self if self.recorded.all() else self.without(~self.recorded)

    def tolist(self) -> list[Any]:
        entries: list[Any] = self.values.tolist()
        return entries

    def or_none(self) -> list[Any]:
        pairs = zip(self.tolist(), self.recorded.tolist(), strict=True)
        return [value if recorded else None for value, recorded in pairs]


@dataclass(frozen=True)
class Texts(Column):
    """Text, as positions in `labels`, so that work is done once for each label and not each row.

    The first label is ''. Labels may repeat, until `distinct` is called.
    """

    labels: Sequence[str]

    @classmethod
    def of(cls, texts: Sequence[str | None]) -> "Texts":
        codes, labels = factorize(["", *(text or "" for text in texts)])
        return cls(codes[1:], np.array([text is not None for text in texts], bool), labels)

    @classmethod
    def unrecorded(cls, length: int, dtype: Any = np.int32) -> "Texts":
        return cls(_zeros(length, dtype), np.zeros(length, bool), [""])

    @property
    def readable(self) -> Array:
        """NULL reads as ''. Bytes that are not UTF-8 keep a label, but are not recorded."""
        readable: Array = self.recorded | (self.values == 0)
        return readable

    @property
    def filled(self) -> Array:
        filled: Array = self.values != 0
        return filled

    def each(self, function: Callable[[str], Any], dtype: Any = bool) -> Array:
        """The function's value for each row. It is called once for each label in use."""
        if len(self.labels) == 1:
            return np.full(len(self), function(""), dtype)
        used = np.flatnonzero(np.bincount(self.values))
        results = np.zeros(len(self.labels), dtype)
        results[used] = np.fromiter(map(function, self._labels_at(used)), dtype)
        by_row: Array = results.take(self.values)
        return by_row

    def equals(self, text: str) -> Array:
        return self.is_in({text})

    def is_in(self, texts: Collection[str]) -> Array:
        if isinstance(self.labels, PackedLabels):
            by_row: Array = self.labels.is_in(texts)[self.values]
            return by_row
        return self.each(texts.__contains__)

    def same_as(self, other: "Texts") -> Array:
        codes = self.followed_by([other]).distinct().values
        same: Array = codes[: len(self)] == codes[len(self) :]
        return same

    def blank_missing(self) -> "Texts":
        """With NA, null and the other words for a missing value as empty text, still recorded."""
        if not isinstance(self.labels, PackedLabels) and MISSING_WORDS.isdisjoint(self.labels):
            return self
        return replace(self, values=np.where(self.is_in(MISSING_WORDS), 0, self.values))

    def followed_by(self, others: Sequence[Self]) -> Self:
        if all(other.labels is self.labels or len(other.labels) == 1 for other in others):
            return super().followed_by(others)
        first, *others = (part._without_most_unused_labels() for part in (self, *others))
        shifted, offset = [], len(first.labels) - 1
        for other in others:
            shifted.append(replace(other, values=np.where(other.filled, other.values + offset, 0)))
            offset += len(other.labels) - 1
        labels = chained_labels([first.labels, *(other.labels[1:] for other in others)])
        return replace(Column.followed_by(first, shifted), labels=labels)

    def _without_most_unused_labels(self) -> Self:
        """A few rows that were taken from a large column still have all of its labels."""
        if not isinstance(self.labels, PackedLabels) or len(self.labels) < 2 * len(self):
            return self
        used, codes = np.unique(np.concatenate([self.values, [0]]), return_inverse=True)
        return replace(self, values=codes[:-1].astype(np.int32), labels=self.labels.take(used))

    def distinct(self) -> "Texts":
        """The same texts, with each label once."""
        if not isinstance(self.labels, PackedLabels):
            return self.relabelled(self.labels)
        if self.labels.all_differ:
            return self
        codes, labels = self.labels.factorize()
        return Texts(codes[self.values], self.recorded, labels)

    def has_repeats(self) -> bool:
        """Whether two rows have the same text. Empty ones do not count."""
        codes = self.distinct().values
        if (codes[1:] > codes[:-1]).all():
            return False
        return bool(np.bincount(codes, minlength=2)[1:].max() > 1)

    def hashes(self) -> Array:
        """A number for each row that is the same for the same text, in any column."""
        by_row: Array = label_hashes(self.labels)[self.values]
        return by_row

    def relabelled(self, labels: Sequence[str | None]) -> "Texts":
        """Each label replaced by the one in its place; None makes its rows unrecorded."""
        new = Texts.of(labels)
        if new.labels == self.labels == labels:
            return self
        return Texts(new.values[self.values], self.recorded & new.recorded[self.values], new.labels)

    def sort_keys(self) -> Array:
        """Numbers that order the rows as their texts do."""
        texts = self._without_most_unused_labels()
        if isinstance(texts.labels, PackedLabels):
            ranks: Array = texts.labels.ranks().take(texts.values)
            return ranks
        place = {label: at for at, label in enumerate(sorted(set(self.labels)))}
        return self.each(place.__getitem__, np.int32)

    def at(self, row: int) -> str:
        return self.labels[int(self.values[row])]

    def tolist(self) -> list[str]:
        return list(self._labels_at(self.values))

    def _labels_at(self, positions: Array) -> Iterable[str]:
        if isinstance(self.labels, PackedLabels) and len(positions) <= len(self.labels):
            return self.labels.take(positions)
        labels = self.labels if isinstance(self.labels, list) else list(self.labels)
        return map(labels.__getitem__, positions.tolist())


class Columns:
    """Columns of one length, by name."""

    def __init__(self, columns: dict[str, Column]) -> None:
        self.columns = columns

    def __getitem__(self, name: str) -> Array:
        return self.columns[name].values

    def text(self, name: str) -> Texts:
        column = self.columns[name]
        assert isinstance(column, Texts), name
        return column

    def filled(self, *names: str) -> Array:
        """Where all of these texts are non-empty."""
        filled: Array = np.logical_and.reduce([self.text(name).filled for name in names])
        return filled

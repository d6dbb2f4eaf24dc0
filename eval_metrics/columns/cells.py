"""A column of raw cells, kept as one string of bytes so that no object is made for each cell."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import cast

import numpy as np

from eval_metrics.columns.columns import Array

# None of these three bytes occurs in UTF-8.
SEPARATOR = b"\xff"
NULL = b"\xfe"
_STILL_INVALID = bytes.maketrans(SEPARATOR + NULL, b"\xfd\xfd")
# SQLite and Python join with plain text several times as fast as with a byte that is none.
JOINT = "\x1f"


@dataclass(frozen=True)
class Cells:
    """The raw cells of one column, with SEPARATOR between them and NULL for those that are."""

    joined: bytes
    count: int

    @classmethod
    def of(cls, values: Iterable[object]) -> "Cells":
        cells = list(map(_as_bytes, values))
        return cls(SEPARATOR.join(cells), len(cells))

    @classmethod
    def of_texts(cls, texts: Sequence[str | None]) -> "Cells":
        """As `of`, but without a call for each cell where none is null."""
        try:
            joined = JOINT.join(cast("Sequence[str]", texts)).encode(errors="surrogatepass")
        except TypeError:
            return cls.of(texts)
        return cls.from_joined(joined, len(texts)) or cls.of(texts)

    @classmethod
    def from_joined(cls, string: bytes, count: int) -> "Cells | None":
        """From cells with JOINT between them. None if a cell holds that, or our separator."""
        joined = string.replace(JOINT.encode(), SEPARATOR, count - 1)
        return None if JOINT.encode() in joined or SEPARATOR in string else cls(joined, count)

    @classmethod
    def repeated(cls, cell: bytes, count: int) -> "Cells":
        return cls(SEPARATOR.join([cell] * count), count)

    @classmethod
    def chained(cls, parts: list["Cells"]) -> "Cells":
        joined = SEPARATOR.join(part.joined for part in parts if part.count)
        return cls(joined, sum(part.count for part in parts))

    def split(self) -> list[bytes]:
        return self.joined.split(SEPARATOR) if self.count else []

    def equal_at(self, rows: Array, word: bytes) -> Array:
        """Which of these rows, whose cells are all as long as the word, hold it."""
        positions = self.spans[0][rows, None] + np.arange(len(word))
        found = np.frombuffer(self.joined, np.uint8)[positions]
        equal: Array = (found == np.frombuffer(word, np.uint8)).all(axis=1)
        return equal

    @cached_property
    def spans(self) -> tuple[Array, Array]:
        """Where each cell starts, and where it stops."""
        separators = np.flatnonzero(np.frombuffer(self.joined, np.uint8) == SEPARATOR[0])
        starts = np.concatenate([[0], separators + 1])
        stops = np.concatenate([separators, [len(self.joined)]])
        return starts[: self.count], stops[: self.count]


# Some rows of a table: the cells of each column, by its name.
Chunk = dict[str, Cells]


def _as_bytes(value: object) -> bytes:
    if isinstance(value, bytes):
        return value.translate(_STILL_INVALID)
    return NULL if value is None else str(value).encode(errors="surrogatepass")

"""Tell what a file is, and take from JSON only the keys that are wanted."""

import json
import os
from collections.abc import Callable, Iterator, KeysView
from functools import cache, cached_property
from pathlib import Path
from typing import Any, TypeVar

from eval_metrics.errors import InputError
from eval_metrics.files.paths import reading, require_regular_file
from eval_metrics.runs.readers.log import UnusableLogError

MAX_LOG_BYTES = 2 << 30
# So many records are looked at, at most, to tell what a file is.
MOST_RECORDS = 2_000

T = TypeVar("T")


class Outline:
    """A file that a reader may know. It is opened only if a reader asks for its keys."""

    def __init__(self, path: Path, unpacked_json: bytes | None = None) -> None:
        self.path, self._unpacked = path, unpacked_json
        self.suffix = path.suffix.lower() if unpacked_json is None else ".json"
        self.is_damaged = False
        self._values: dict[tuple[str, ...], Any] = {}
        self._known: dict[tuple[str, ...], dict[str, Any]] = {}

    @cached_property
    def _top(self) -> Any:
        if self.suffix != ".json":
            return None
        try:
            return _one_level(self._unpacked or read_bytes(self.path))
        except (ValueError, RecursionError):
            self.is_damaged = True
            return None

    @property
    def is_object(self) -> bool:
        return isinstance(self._top, dict)

    def keys(self, *inside: str) -> KeysView[str]:
        """The keys of the JSON object under these keys. An array stands for its first item."""
        return self._members(inside).keys()

    def first_key(self, *inside: str) -> str:
        return next(iter(self.keys(*inside)), "")

    def record_keys(self, telling: set[str], *inside: str) -> KeysView[str]:
        """The keys of the first record in an array that has one of the `telling` keys.

        A run that crashed may lack the keys by which its harness is known.
        """
        found = (record for record in self._records(inside) if not telling.isdisjoint(record))
        return next(found, {}).keys()

    def value(self, *inside: str) -> Any:
        """What is under these keys, or None. The parts of an object or array are not decoded."""
        if not inside:
            return self._top
        if inside not in self._values:
            self._values[inside] = _part(self._members(inside[:-1]).get(inside[-1], b"null"))
        return self._values[inside]

    def _records(self, inside: tuple[str, ...]) -> Iterator[dict[str, Any]]:
        yield self._members(inside)
        if isinstance(items := self.value(*inside), list):
            records = map(_part, items[1 :: len(items) // MOST_RECORDS + 1])
            yield from (record for record in records if isinstance(record, dict))

    def _members(self, inside: tuple[str, ...]) -> dict[str, Any]:
        if inside not in self._known:
            value = self.value(*inside)
            value = _part(value[0]) if value and isinstance(value, list) else value
            self._known[inside] = value if isinstance(value, dict) else {}
        return self._known[inside]


def _part(data: bytes) -> Any:
    try:
        return _one_level(data)
    except (ValueError, RecursionError):
        return None


def _one_level(data: bytes) -> Any:
    """An object or an array whose values are not decoded, or else a single value."""
    return _decode(data, _shallow_type())


@cache
def _shallow_type() -> Any:
    from msgspec import Raw

    return dict[str, Raw] | list[Raw] | str | float | bool | None


def read_bytes(path: Path) -> bytes:
    with reading(path):
        status = os.stat(path)
        require_regular_file(path, status)
        require_size(path, status.st_size, MAX_LOG_BYTES)
        with open(path, "rb", buffering=0) as file:
            return file.read()


def require_size(what: object, size: int, limit: int) -> None:
    if size > limit:
        raise InputError(
            f"{what}: is over the limit of {limit >> 20:,} MiB for such a log. "
            "Check that it is the right file, or split the evaluation."
        )


def read_as(path: Path, kind: type[T], harness: str) -> T:
    return decode_as(read_bytes(path), kind, path, harness)


def decode_as(data: bytes, kind: type[T], path: Path, harness: str, part: str = "") -> T:
    """JSON as this type. Whatever the type does not name, such as a transcript, is passed over."""
    try:
        decoded: T = _decode(data, kind)
    except (ValueError, RecursionError) as error:
        where = f" in {part}" if part else ""
        raise UnusableLogError(
            path,
            f"is not as {harness} writes it ({error}{where}). If it is still being written, wait "
            "for it; otherwise copy it again, or leave it out.",
        ) from error
    return decoded


def _decode(data: bytes, kind: Any) -> Any:
    from msgspec import DecodeError, ValidationError

    try:
        return _decoder(kind)(data)
    except ValidationError:
        raise
    except DecodeError:
        # Python writes NaN and halves of characters, which JSON does not have.
        value = json.loads(bytes(data), parse_constant=lambda _: None)
        return _decoder(kind)(json.dumps(value, ensure_ascii=False).encode(errors="replace"))


@cache
def _decoder(kind: Any) -> Callable[[bytes], Any]:
    from msgspec.json import Decoder

    # Not strict, so that 3.0 and "3" are counts, as they are in a table.
    return Decoder(kind, strict=False).decode

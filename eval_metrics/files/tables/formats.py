"""Open a table, through gzip if need be, and tell its format from its first bytes."""

import io
import os
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from enum import Enum
from pathlib import Path
from typing import Any, BinaryIO, cast

from eval_metrics.errors import InputError
from eval_metrics.files.documents import LENIENT, json_or_none
from eval_metrics.files.paths import StrPath, open_bytes
from eval_metrics.files.tables.limits import (
    MAX_CELL_BYTES,
    MAX_TABLE_BYTES,
    check_unpacked,
    most_unpacked_bytes,
)

JSON_LINES_SUFFIXES = (".jsonl", ".ndjson")
_PLAIN_SUFFIXES = (".csv", ".tsv", *JSON_LINES_SUFFIXES, ".json", ".parquet", ".xlsx")
TABLE_SUFFIXES = (*_PLAIN_SUFFIXES, *(f"{suffix}.gz" for suffix in _PLAIN_SUFFIXES))

BYTE_ORDER_MARK = "\ufeff".encode()
_GZIP, _ZIP, _PARQUET = b"\x1f\x8b", (b"PK\x03\x04", b"PK\x05\x06"), b"PAR1\x15"
_START_BYTES = 4_096
_ARRAY_OF_ROWS = re.compile(rb"\[\s*[{\[\]]")

_UNPACK = "Unpack it first: gzip is the only compression that is read."
_SAVE = "Save the table as CSV, JSON Lines, Parquet or .xlsx."
_OTHER_FORMATS = {
    rb"SQLite format 3\0": "a SQLite database. Export its table as CSV, or see --observer-db.",
    rb"\x1f\x8b": f"compressed twice. {_UNPACK}",
    rb"\x28\xb5\x2f\xfd": f"compressed with Zstandard. {_UNPACK}",
    rb"\xfd7zXZ\0": f"compressed with xz. {_UNPACK}",
    rb"BZh[1-9]1AY": f"compressed with bzip2. {_UNPACK}",
    rb"7z\xbc\xaf|Rar!\x1a|.{257}ustar[\0 ]": "an archive. Unpack it, and name the folder.",
    rb"\xd0\xcf\x11\xe0": f"an old .xls workbook, or one with a password. {_SAVE}",
    rb"ARROW1\0|FEA1|\xff\xff\xff\xff": f"an Arrow or Feather file. {_SAVE}",
    rb"\x80[\x02-\x05]": f"a Python pickle, which could run code when read. {_SAVE}",
    rb"\x93NUMPY|\x89HDF": f"a NumPy or HDF5 file. {_SAVE}",
    rb"%PDF-": f"a PDF document. {_SAVE}",
    rb"\x89PNG|\xff\xd8\xff": f"an image. {_SAVE}",
    rb"\s*<(?i:!doctype html|html)": f"a web page, perhaps from a failed download. {_SAVE}",
    rb"\s*<\?xml": f"an XML document of a kind that is not read. {_SAVE}",
    rb"version https://git-lfs": "a Git LFS pointer, not the data. Run git lfs pull.",
}
_OTHER_FORMAT = re.compile(b"|".join(b"(%b)" % start for start in _OTHER_FORMATS), re.DOTALL)


class Format(Enum):
    """The formats of a table. The value of each is the module whose `pieces` reads it."""

    DELIMITED = "delimited"
    JSON_LINES = "json_lines"
    JSON = "json_document"
    PARQUET = "parquet"
    WORKBOOK = "workbook"


def is_table_name(name: str) -> bool:
    """Whether a folder's scan takes this file. Hidden files and Excel's lock files are not."""
    return name.lower().endswith(TABLE_SUFFIXES) and not name.startswith((".", "~$"))


def table_stem(path: Path) -> str:
    """The file's name without its suffix, or without both of .csv.gz."""
    return Path(path.stem).stem if path.suffix.lower() == ".gz" else path.stem


def format_of(path: StrPath) -> Format:
    with open_table(Path(path)) as (_, found):
        return found


@contextmanager
def open_table(path: Path) -> Iterator[tuple[BinaryIO, Format]]:
    with open_bytes(path, MAX_TABLE_BYTES) as file:
        is_compressed = file.read(len(_GZIP)) == _GZIP
        file.seek(0)
        if is_compressed:
            with _unpacked(path, file) as unpacked:
                yield unpacked, _sniffed(path, unpacked)
        else:
            yield file, _sniffed(path, file)


def _sniffed(path: Path, file: BinaryIO) -> Format:
    """Leaves the file at its start, after a byte order mark."""
    start = file.read(_START_BYTES)
    offset = len(BYTE_ORDER_MARK) if start.startswith(BYTE_ORDER_MARK) else 0
    start = start[offset:]
    suffix = os.path.splitext(path.name.lower().removesuffix(".gz"))[1]
    if other := _OTHER_FORMAT.match(start):
        raise InputError(f"{path}: is {[*_OTHER_FORMATS.values()][other.groups().index(other[0])]}")
    if start.startswith(_ZIP):
        found = Format.WORKBOOK
    elif start.startswith(_PARQUET) or (suffix == ".parquet" and start[:3] == _PARQUET[:3]):
        found = Format.PARQUET
    elif _ARRAY_OF_ROWS.match(start.lstrip()):
        found = Format.JSON
    elif suffix in JSON_LINES_SUFFIXES and start.split(maxsplit=1)[:1] != [b"{"]:
        found = Format.JSON_LINES
    elif start.lstrip().startswith(b"{"):
        file.seek(offset + len(start) - len(start.lstrip()))
        found = Format.JSON_LINES if _starts_lines(file) else Format.JSON
    else:
        found = Format.JSON if suffix == ".json" else Format.DELIMITED
    file.seek(offset)
    return found


def _starts_lines(file: BinaryIO) -> bool:
    """Whether the first line is whole JSON, and more follows."""
    line = file.readline(MAX_CELL_BYTES)
    if not line.endswith(b"\n") or not file.read(_START_BYTES).strip():
        return False
    return json_or_none(line.decode(), LENIENT) is not None


@contextmanager
def _unpacked(path: Path, file: BinaryIO) -> Iterator[BinaryIO]:
    import gzip

    size = file.seek(0, os.SEEK_END)
    file.seek(max(size - 4, 0))
    declared = int.from_bytes(file.read(), "little")
    file.seek(0)
    try:
        with gzip.GzipFile(fileobj=file) as content:
            bounded = _Bounded(path, content, size)
            # The declared size may be wrong, but it lets us refuse before any row is parsed.
            if declared > most_unpacked_bytes(size):
                bounded.seek(most_unpacked_bytes(size) + 1)
                bounded.seek(0)
            yield cast(BinaryIO, io.BufferedReader(bounded, 1 << 16))
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise InputError(
            f"{path}: is a damaged or unfinished gzip file ({error}). Copy or compress it again."
        ) from error


class _Bounded(io.RawIOBase):
    """The content of a compressed file, which refuses to go past the limit on its size."""

    def __init__(self, path: Path, content: io.BufferedIOBase, packed_bytes: int) -> None:
        self._path, self._content, self._packed_bytes = path, content, packed_bytes

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        count = self._content.readinto(buffer)
        check_unpacked(self._path, self._content.tell(), self._packed_bytes)
        return count

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        if whence == os.SEEK_END:
            offset += self.seek(most_unpacked_bytes(self._packed_bytes) + 1)
            whence = os.SEEK_SET
        position = self._content.seek(offset, whence)
        check_unpacked(self._path, position, self._packed_bytes)
        return position

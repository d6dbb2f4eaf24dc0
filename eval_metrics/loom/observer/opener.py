"""Open an observer database so that it cannot be changed, swapped, or made to run anything."""

import os
import sqlite3
import sys
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import NamedTuple

from eval_metrics.errors import InputError
from eval_metrics.files.paths import blaming, real_path_outside_system_trees, require_regular_file
from eval_metrics.files.tables import MAX_CELL_BYTES
from eval_metrics.loom.schema import READABLE_TABLES

LOCK_WAIT_SECONDS = 10.0
SIDECARS = ("-wal", "-journal", "-shm")

_MAGIC = b"SQLite format 3\0"
_HEADER_BYTES = 100
_PRAGMAS = {"query_only": 1, "trusted_schema": 0, "cell_size_check": 1}
_FUNCTIONS = frozenset({"count", "group_concat", "ifnull", "min"})
_READABLE = READABLE_TABLES | {"sqlite_master"}
_HAS_PROC = sys.platform == "linux" and os.path.isdir("/proc/self/fd")
# Windows has neither flag; there, the check after connecting catches a swap.
_PROBE_FLAGS = os.O_RDONLY | getattr(os, "O_NOFOLLOW", 0) | getattr(os, "O_NONBLOCK", 0)


class Snapshot(NamedTuple):
    """A connection inside one read transaction. Text comes out of it as bytes."""

    connection: sqlite3.Connection
    may_miss_its_wal: bool


@contextmanager
def open_snapshot(path: Path) -> Iterator[Snapshot]:
    real = real_path_outside_system_trees(path)
    # The probe closes last: closing any descriptor on the file drops the connection's locks.
    with blaming(path), _explaining(path), ExitStack() as stack:
        require_regular_file(path, os.stat(real))
        probe = os.open(real, _PROBE_FLAGS)
        stack.callback(os.close, probe)
        status = os.fstat(probe)
        require_regular_file(path, status)
        header = os.read(probe, _HEADER_BYTES)
        _check_header(path, header)

        uri = Path(f"/proc/self/fd/{probe}" if _HAS_PROC else real).as_uri() + "?mode=ro"
        connection, unlocked = _connect(uri, real)
        stack.enter_context(closing(connection))
        if not os.path.samestat(status, os.lstat(real)):
            raise InputError(f"{path}: was replaced while it was being opened. Try again.")
        _check_whole_pages(path, header, os.fstat(probe).st_size, real)

        is_wal = header[18] == 2
        yield Snapshot(connection, may_miss_its_wal=is_wal and status.st_nlink > 1)
        if unlocked and (_has_journal(real) or os.fstat(probe).st_mtime_ns != status.st_mtime_ns):
            raise InputError(
                f"{path}: changed while it was read, and its folder allows us no lock. "
                "Try again when the writer has stopped."
            )


def _check_header(path: Path, header: bytes) -> None:
    if not header.startswith(_MAGIC) or len(header) < _HEADER_BYTES:
        what = "is not a SQLite database, or is cut short" if header else "is empty"
        raise InputError(f"{path}: {what}. Name the observer's database, copied whole.")


def _check_whole_pages(path: Path, header: bytes, size: int, real: str) -> None:
    # SQLite would read the missing end of the last page as zeros.
    page_size = int.from_bytes(header[16:18]) if header[16:18] != b"\0\1" else 65_536
    if size % page_size and not _has_journal(real):
        raise InputError(f"{path}: is cut short in the middle of a page. Copy it again, whole.")


def _has_journal(real: str) -> bool:
    for suffix in ("-wal", "-journal"):
        try:
            if os.stat(real + suffix).st_size:
                return True
        except FileNotFoundError:
            continue
    return False


def _connect(uri: str, real: str) -> tuple[sqlite3.Connection, bool]:
    """The connection, and whether it had to do without locks."""
    try:
        return _begin(uri), False
    except sqlite3.OperationalError as error:
        cannot_write_there = _code(error) in (sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_READONLY)
        # immutable=1 would skip whatever is still in a journal, without a word.
        if not cannot_write_there or _has_journal(real):
            raise
        return _begin(f"{uri}&immutable=1"), True


def _begin(uri: str) -> sqlite3.Connection:
    connection = sqlite3.connect(uri, uri=True, timeout=LOCK_WAIT_SECONDS, isolation_level=None)
    try:
        connection.text_factory = bytes
        for name, value in _PRAGMAS.items():
            connection.execute(f"PRAGMA {name} = {value}")
            if connection.execute(f"PRAGMA {name}").fetchone() != (value,):
                raise sqlite3.NotSupportedError(f"this SQLite ignores PRAGMA {name}")
        connection.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, MAX_CELL_BYTES)
        connection.execute("BEGIN")
        connection.execute("SELECT count(*) FROM sqlite_master").fetchone()  # takes the snapshot
        connection.set_authorizer(_authorize)
    except BaseException:
        connection.close()
        raise
    return connection


def _authorize(action: int, first: str | None, second: str | None, _: object, view: object) -> int:
    if action == sqlite3.SQLITE_READ:
        allowed = view is None and str(first).lower() in _READABLE
    elif action == sqlite3.SQLITE_FUNCTION:
        allowed = second in _FUNCTIONS
    elif action == sqlite3.SQLITE_PRAGMA:
        allowed = first == "encoding" or (first == "table_info" and second in READABLE_TABLES)
    else:
        allowed = action == sqlite3.SQLITE_SELECT
    return sqlite3.SQLITE_OK if allowed else sqlite3.SQLITE_DENY


def _code(error: Exception) -> int:
    return int(getattr(error, "sqlite_errorcode", 0)) & 0xFF


@contextmanager
def _explaining(path: Path) -> Iterator[None]:
    try:
        yield
    # SQLite's message may quote a damaged schema, which Python then fails to decode.
    except (sqlite3.Error, UnicodeDecodeError) as error:
        unfinished = (
            "Its -wal or -journal file holds work that cannot be settled without writing. Copy it "
            "with that file to a writable folder, and open the copy once with sqlite3."
        )
        remedy = {
            sqlite3.SQLITE_BUSY: "A writer holds it locked. Try again, or use WAL mode.",
            sqlite3.SQLITE_READONLY: unfinished,
            sqlite3.SQLITE_CANTOPEN: unfinished,
            sqlite3.SQLITE_TOOBIG: f"A cell is over the limit of {MAX_CELL_BYTES >> 20} MiB. "
            "Shorten it in a copy.",
        }.get(_code(error), "It may be damaged or cut short. Copy it again, or use a backup.")
        raise InputError(f"{path}: cannot be read ({error}). {remedy}") from error

"""Open an observer database so that it cannot be changed, swapped, or made to run anything."""

import errno
import os
import re
import sqlite3
import stat
import sys
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from typing import NamedTuple

from eval_metrics.errors import InputError
from eval_metrics.files.paths import reading, real_path_outside_system_trees, require_regular_file
from eval_metrics.files.tables import MAX_CELL_BYTES
from eval_metrics.loom.observer.tables import READABLE_TABLES

LOCK_WAIT_SECONDS = 10.0
SIDECARS = ("-wal", "-journal", "-shm")

_HEADER_BYTES = 100
_PRAGMAS = {"query_only": 1, "trusted_schema": 0, "cell_size_check": 1}
_FUNCTIONS = frozenset({"count", "group_concat", "ifnull", "min", "typeof"})
_CALLED = re.compile(r"\b\w++(?=\s*+\()|->>?")
_READABLE = READABLE_TABLES | {"sqlite_master"}
_HAS_PROC = sys.platform == "linux" and os.path.isdir("/proc/self/fd")
_NO_DATABASE = (
    "is not a SQLite database, or is cut short. Name the observer's database, copied whole."
)
_DISTRUSTS_JSON = re.compile(r"unsafe use of (json|->)", re.IGNORECASE)


class Snapshot(NamedTuple):
    """A connection inside one read transaction. Text comes out of it as bytes."""

    connection: sqlite3.Connection
    may_miss_its_wal: bool


class _Opened(NamedTuple):
    """A new connection, with the size of the database's pages."""

    connection: sqlite3.Connection
    page_size: int
    functions: frozenset[str]
    has_locks: bool = True


@contextmanager
def open_snapshot(path: Path) -> Iterator[Snapshot]:
    real = real_path_outside_system_trees(path)
    with reading(path), _explaining(path), _pinned(real) as (name, status):
        _check_file(path, real, status)
        opened = _connect(Path(name).as_uri() + "?mode=ro", real)
        with closing(opened.connection) as connection:
            current = os.lstat(real)
            if not os.path.samestat(status, current):
                raise InputError(f"{path}: was replaced while it was being opened. Try again.")
            # SQLite would read the missing end of the last page as zeros.
            if current.st_size % opened.page_size and not _has_journal(real):
                raise InputError(
                    f"{path}: is cut short in the middle of a page. Copy it again, whole."
                )
            may_miss_its_wal = status.st_nlink > 1 and _is_in_wal_mode(opened)
            connection.set_authorizer(partial(_authorize, opened.functions))
            yield Snapshot(connection, may_miss_its_wal)
        if not opened.has_locks and (
            _has_journal(real) or os.lstat(real).st_mtime_ns != status.st_mtime_ns
        ):
            raise InputError(
                f"{path}: changed while it was read, and its folder allows us no lock. "
                "Try again when the writer has stopped."
            )


@contextmanager
def _pinned(real: str) -> Iterator[tuple[str, os.stat_result]]:
    """The name to hand to SQLite, and the status of the file. A link is not followed.

    Only SQLite may open the file: on POSIX, closing an ordinary descriptor drops the locks of
    every connection that this process has to it. Linux's O_PATH descriptors are exempt.
    """
    if sys.platform == "linux" and _HAS_PROC:
        descriptor = os.open(real, os.O_PATH | os.O_NOFOLLOW)
        try:
            yield f"/proc/self/fd/{descriptor}", os.fstat(descriptor)
        finally:
            os.close(descriptor)
    else:
        yield real, os.lstat(real)


def _check_file(path: Path, real: str, status: os.stat_result) -> None:
    if stat.S_ISLNK(status.st_mode):
        raise InputError(f"{path}: was replaced by a link while it was being opened. Try again.")
    require_regular_file(path, status)
    if not os.access(real, os.R_OK, effective_ids=os.access in os.supports_effective_ids):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
    if not status.st_size:
        raise InputError(f"{path}: is empty. Name the observer's database, copied whole.")
    if status.st_size < _HEADER_BYTES:
        raise InputError(f"{path}: {_NO_DATABASE}")


def _is_in_wal_mode(opened: _Opened) -> bool:
    # Only a database in WAL mode ever has to do without locks.
    [mode] = opened.connection.execute("PRAGMA journal_mode").fetchone()
    return mode == b"wal" or not opened.has_locks


def _has_journal(real: str) -> bool:
    for suffix in ("-wal", "-journal"):
        try:
            if os.stat(real + suffix).st_size:
                return True
        except FileNotFoundError:
            continue
    return False


def _connect(uri: str, real: str) -> _Opened:
    try:
        return _begin(uri, _PRAGMAS)
    except sqlite3.OperationalError as error:
        cannot_write_there = _code(error) in (sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_READONLY)
        # immutable=1 would skip whatever is still in a journal, without a word.
        if not cannot_write_there or _has_journal(real):
            raise
        return _begin(f"{uri}&immutable=1", _PRAGMAS)._replace(has_locks=False)


def _begin(uri: str, pragmas: Mapping[str, int]) -> _Opened:
    connection = sqlite3.connect(uri, uri=True, timeout=LOCK_WAIT_SECONDS, isolation_level=None)
    try:
        connection.text_factory = bytes
        for name, value in pragmas.items():
            _set_pragma(connection, name, value)
        connection.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, MAX_CELL_BYTES)
        connection.execute("BEGIN")
        functions = _functions(connection)  # the first read takes the snapshot
        [page_size] = connection.execute("PRAGMA page_size").fetchone()
    except BaseException as error:
        connection.close()
        # SQLite 3.38 to 3.41 fail to mark their own JSON functions as harmless. A schema can call
        # only functions that are built in, since we define none, and the authorizer still holds.
        if not pragmas["trusted_schema"] and _DISTRUSTS_JSON.search(str(error)):
            return _begin(uri, {**pragmas, "trusted_schema": 1})
        raise
    return _Opened(connection, page_size, functions)


def _set_pragma(connection: sqlite3.Connection, name: str, value: int) -> None:
    connection.execute(f"PRAGMA {name} = {value}")
    found = connection.execute(f"PRAGMA {name}").fetchone()
    # trusted_schema came with SQLite 3.31, as did the generated columns that it guards against.
    if found != (value,) and (name, found) != ("trusted_schema", None):
        raise sqlite3.NotSupportedError(f"this SQLite ignores PRAGMA {name}")


def _functions(connection: sqlite3.Connection) -> frozenset[str]:
    """Ours, and those of generated columns, about which SQLite 3.54 asks the authorizer too."""
    query = "SELECT lower(sql) FROM sqlite_master WHERE type = 'table' AND sql LIKE '%AS%(%'"
    definitions = (sql.decode(errors="replace") for (sql,) in connection.execute(query))
    return _FUNCTIONS.union(*(_CALLED.findall(sql) for sql in definitions))


def _authorize(
    functions: frozenset[str],
    action: int,
    first: str | None,
    second: str | None,
    _: object,
    view: object,
) -> int:
    if action == sqlite3.SQLITE_READ:
        allowed = view is None and str(first).lower() in _READABLE
    elif action == sqlite3.SQLITE_FUNCTION:
        allowed = second in functions
    elif action == sqlite3.SQLITE_PRAGMA:
        lists_columns = first in ("table_info", "table_xinfo") and second in READABLE_TABLES
        allowed = lists_columns or first == "encoding"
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
        if _code(error) == sqlite3.SQLITE_NOTADB:
            raise InputError(f"{path}: {_NO_DATABASE}") from error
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
        if "malformed database schema" in str(error):
            remedy += f" Or it needs a newer SQLite than Python's, {sqlite3.sqlite_version}."
        raise InputError(f"{path}: cannot be read ({error}). {remedy}") from error

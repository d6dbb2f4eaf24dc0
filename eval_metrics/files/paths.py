"""Which paths we read and write."""

import io
import os
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, NoReturn, TextIO

from eval_metrics.errors import InputError

StrPath = str | os.PathLike[str]
Paths = StrPath | Iterable[StrPath]

SYSTEM_TREES = ("/etc", "/proc", "/sys", "/dev")
# On macOS, /etc is a link to /private/etc.
_REAL_SYSTEM_TREES = tuple(os.path.realpath(tree) + os.sep for tree in SYSTEM_TREES)


def real_path_outside_system_trees(path: StrPath) -> str:
    real = os.path.realpath(path)
    if (real + os.sep).startswith(_REAL_SYSTEM_TREES):
        raise InputError(
            f"{path}: resolves to {real}, and nothing under {', '.join(SYSTEM_TREES)} is used. "
            "Choose a path elsewhere."
        )
    return real


def as_paths(paths: Paths | None) -> list[Path]:
    given = [paths] if isinstance(paths, str | os.PathLike) else list(paths or ())
    if "" in given:
        raise InputError("An input's path is empty. Name a file, or . for the current folder.")
    return [Path(path) for path in given]


def require_regular_file(path: StrPath, status: os.stat_result) -> None:
    if not stat.S_ISREG(status.st_mode):
        what = "a folder" if stat.S_ISDIR(status.st_mode) else "a pipe, socket or device"
        raise InputError(f"{path}: is {what}. Name a regular file.")


def reraise(error: OSError) -> NoReturn:
    """For the `onerror` of a walk, which otherwise passes over a folder that it cannot list."""
    raise error


@contextmanager
def reading(path: StrPath) -> Iterator[None]:
    """Turn the operating system's refusal to read a path into a message that names it."""
    try:
        yield
    except OSError as error:
        raise InputError(
            f"{path}: cannot be read ({error.strerror}). Check the path and its permissions."
        ) from error


@contextmanager
def open_bytes(path: StrPath, max_bytes: int) -> Iterator[BinaryIO]:
    """A regular file within a limit. Failing to decode it, too, becomes a message that names it."""
    with reading(path):
        status = os.stat(path)
        require_regular_file(path, status)
        if status.st_size > max_bytes:
            raise InputError(
                f"{path}: is over the limit of {max_bytes >> 20:,} MiB for such a file. "
                "Check that it is the right file, or split it."
            )
        try:
            with open(path, "rb") as file:
                yield file
        except UnicodeDecodeError as error:
            raise InputError(
                f"{path}: is not UTF-8 text. Save it with the UTF-8 encoding "
                "(in a spreadsheet: Save As, CSV UTF-8)."
            ) from error


@contextmanager
def open_text(path: StrPath, max_bytes: int) -> Iterator[TextIO]:
    with (
        open_bytes(path, max_bytes) as file,
        io.TextIOWrapper(file, encoding="utf-8-sig", newline="") as text,
    ):
        yield text

"""The finished calls, saved so that a run can be resumed. It holds no question, only digests.

Each line is JSON. The first is `{"journal": 1}`. Each later one has `calls`, which maps a key to
`[value, seconds, usage]`, and `files`, the digests of the source files imported by then.
"""

import hashlib
import json
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from eval_metrics.errors import InputError
from eval_metrics.files.user_code.checkout import is_users
from eval_metrics.files.user_code.imports import source_file
from eval_metrics.files.user_code.loading import Code
from eval_metrics.files.user_code.usage import Usage
from eval_metrics.files.writer import OutputFile, encoded

# A call's value, its seconds and its usage.
Entry = tuple[Any, float | None, Usage | None]

_HEADER = b'{"journal": 1}\n'


@dataclass(frozen=True)
class Receipt:
    """What identifies the code that a run called. A report that keeps it can be resumed."""

    digest: str
    files: dict[str, str]


@dataclass(frozen=True)
class FinishedRun:
    """The calls that a report holds, by the keys that were given to the runner."""

    receipt: Receipt
    calls: dict[str, Entry]


def digest(text: str | bytes) -> str:
    return hashlib.blake2b(encoded(text), digest_size=12).hexdigest()


class Journal:
    """The file of finished calls. An earlier one is replaced only when there is a call to save."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._descriptor: int | None = None
        self._kept = b""
        self.files: dict[str, str] = {}
        self._unsaved_files: dict[str, str] = {}
        self._last_look: object = None

    def read(self) -> dict[str, Entry]:
        """The saved calls, by key: none if a source file has changed since they were made."""
        if not self.exists():
            return {}
        content = self.path.read_bytes()
        content = content[len(_HEADER) : content.rfind(b"\n") + 1]  # a kill may cut a line short
        try:
            lines = [json.loads(line) for line in content.splitlines()]
            files = {file: saved for line in lines for file, saved in line["files"].items()}
            entries = {key: entry for line in lines for key, entry in line["calls"].items()}
        except (ValueError, KeyError, TypeError, AttributeError):
            return {}
        if not self.adopt(files):
            return {}
        self._kept = content
        return entries

    def adopt(self, files: dict[str, str]) -> bool:
        """Take over the digests of an earlier run's source files, if none of those has changed."""
        if any(_file_digest(file) != saved for file, saved in files.items()):
            return False
        self.files = {os.path.abspath(file): saved for file, saved in files.items()}
        self._unsaved_files = self.files.copy()
        return True

    def note_sources(self, codes: Sequence[Code]) -> None:
        """Take the digests of the users' files that have been imported since the last look."""
        look = len(sys.modules), [(id(one), one.scope and len(one.scope.modules)) for one in codes]
        if look == self._last_look:
            return
        self._last_look = look
        files = {file for file in map(source_file, list(sys.modules.values())) if is_users(file)}
        for code in codes:
            files.add(code.file)
            files.update(map(source_file, code.scope.modules.values() if code.scope else ()))
        # The main script is edited to ask for the resumption. Its code has a fingerprint instead.
        files.discard(source_file(sys.modules.get("__main__")))
        new = {file: _file_digest(file) for file in files if file and file not in self.files}
        self.files |= new
        self._unsaved_files |= new

    def append(self, entries: dict[str, Entry]) -> None:
        if self._descriptor is None:
            if os.path.lexists(self.path) and not self.exists():
                raise InputError(
                    f"{self.path}: is where finished calls are saved, but holds something else. "
                    "Move it away, or choose another --output."
                )
            with OutputFile(self.path, overwrite=True) as file:
                file.write(_HEADER + self._kept)
            self._descriptor = os.open(self.path, os.O_WRONLY | os.O_APPEND | os.O_NOFOLLOW)
        with open(self._descriptor, "ab", closefd=False) as end:
            end.write(json.dumps({"files": self._unsaved_files, "calls": entries}).encode() + b"\n")
        self._unsaved_files = {}

    def close(self, *, remove: bool) -> None:
        if self._descriptor is not None:
            os.close(self._descriptor)
        if remove and self.exists():
            with suppress(OSError):
                self.path.unlink()

    def exists(self) -> bool:
        if not os.path.isfile(self.path) or not os.access(self.path, os.R_OK):
            return False
        with self.path.open("rb") as file:
            return file.read(len(_HEADER)) == _HEADER


def _file_digest(file: str) -> str:
    return digest(Path(file).read_bytes()) if os.path.isfile(file) else ""

"""Tell what each named file is, and search folders for logs and tables."""

import os
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from eval_metrics.errors import InputError, listed
from eval_metrics.files.paths import reading
from eval_metrics.files.tables import Format, InMemory, format_of, is_table_name, path_of
from eval_metrics.runs.readers import LOG_SUFFIXES, reader_of
from eval_metrics.runs.readers.log import Reader
from eval_metrics.runs.readers.outline import Outline

# Whether a pack reads this file or folder itself. It is told whether the user named it.
Claims = Callable[[Path, bool], bool]

_NEVER_RESULTS = ("node_modules", "__pycache__", "__MACOSX")
# What harnesses leave beside their logs, and a shell's * names along with them.
_NOTES = (".log", ".lock", ".md", ".txt", ".yaml", ".yml", ".toml", ".html")


class Found(NamedTuple):
    """A file, the path through which it was given, and the name that NAME=PATH gave to that."""

    path: Path
    given: Path
    name: str | None = None

    @property
    def is_named(self) -> bool:
        return self.path == self.given


@dataclass
class RunFiles:
    """What the `runs` option leads to.

    `beside` are the files that readers take along with their `logs`. An `optional` table may turn
    out to be no table of runs. `below` are tables in subfolders, which are not read. `lost` are
    files and folders that should hold results, but in which none can be found.
    """

    logs: dict[Reader, list[Found]] = field(default_factory=dict)
    beside: list[Path] = field(default_factory=list)
    tables: list[Found] = field(default_factory=list)
    in_memory: list[InMemory] = field(default_factory=list)
    optional: set[Path] = field(default_factory=set)
    below: list[Path] = field(default_factory=list)
    lost: list[Path] = field(default_factory=list)
    claimed: dict[Path, str | None] = field(default_factory=dict)

    def all_tables(self) -> list[Path | InMemory]:
        return [*(found.path for found in self.tables), *self.in_memory]

    def paths(self) -> list[Path]:
        """The files that will be read."""
        logs = [found.path for each in self.logs.values() for found in each]
        return [*dict.fromkeys([*logs, *self.beside]), *map(path_of, self.all_tables())]


class Scan:
    """Gathers the files. Under one name, each is taken once, however many paths lead to it."""

    def __init__(self, claims: Claims) -> None:
        self._claims = claims
        self._files = RunFiles()
        self._seen: set[tuple[str | None, int, int]] = set()
        self._barren: list[Path] = []
        self._searched: set[str] = set()
        self._met = 0

    def add(self, path: Path, name: str | None) -> None:
        found = Found(path, path, name)
        if self._claims(path, True):
            self._claim(found)
        elif os.path.isdir(path):
            before, pending = self._met, [path]
            self._searched = {os.path.realpath(path)}
            while pending:
                pending += reversed(self._add_folder(Found(pending.pop(), path, name)))
            if self._met == before:
                self._barren.append(path)
        elif not self._is_new(found):
            pass
        elif reader := reader_of(file := Outline(path)):
            self._add_log(found, file, reader)
        else:
            self._files.tables.append(found)

    def finish(self, in_memory: list[InMemory]) -> RunFiles:
        files = self._files
        files.in_memory = in_memory
        with_logs = {found.given.parent for each in files.logs.values() for found in each}
        for folder in self._barren:
            if folder.parent not in with_logs:
                raise _nothing_in(folder, files)
            files.lost.append(folder)
        with_logs = {f.path.parent for each in files.logs.values() for f in each if f.is_named}
        for found in files.tables:
            is_aside = found.path.parent in with_logs and found.name is None
            if not found.is_named or (is_aside and found.path.suffix in (".json", *_NOTES)):
                files.optional.add(found.path)
        files.tables.sort(key=lambda found: (found.path.name, str(found.path)))
        read = {os.path.abspath(path) for path in files.paths()} if files.below else ()
        files.below = [path for path in files.below if os.path.abspath(path) not in read]
        return files

    def _claim(self, found: Found) -> None:
        self._met += 1
        if self._files.claimed.setdefault(found.path, found.name) != found.name:
            raise InputError(f"{found.path}: is given twice, under different names. Give it once.")

    def _is_new(self, found: Found) -> bool:
        with reading(found.path):
            status = os.stat(found.path)
        key = found.name, status.st_dev, status.st_ino
        is_new = key not in self._seen
        self._seen.add(key)
        return is_new

    def _add_log(self, found: Found, file: Outline, reader: Reader) -> None:
        self._files.logs.setdefault(reader, []).append(found)
        self._files.beside += reader.beside(file)

    def _add_folder(self, folder: Found) -> list[Path]:
        """Takes the folder's files, and gives the subfolders that are still to be searched."""
        with reading(folder.path), os.scandir(folder.path) as entries:
            is_folder = {e.name: e.is_dir() for e in entries if not e.name.startswith(".")}
        if "manifest.json" in is_folder and _is_our_report(folder.path):
            return []
        already = len(self._files.beside)
        # A trial's own result comes first, since it makes the rest of its folder no evidence.
        for name in sorted(is_folder, key=lambda name: (not name.startswith("result"), name)):
            is_candidate = is_table_name(name) or name.lower().endswith(LOG_SUFFIXES)
            if is_candidate and not is_folder[name] and self._add_file(folder, name):
                return []
        depth = len(folder.path.parts)
        trials = {path.parts[depth] for path in self._files.beside[already:]}
        names = sorted(name for name in is_folder.keys() - trials if is_folder[name])
        below = [folder.path / name for name in names if name not in _NEVER_RESULTS]
        claimed = {path for path in below if self._claims(path, False)}
        for path in sorted(claimed):
            self._claim(folder._replace(path=path))
        return [p for p in below if p not in claimed and self._is_unsearched(p)]

    def _is_unsearched(self, folder: Path) -> bool:
        """A link may lead to a folder a second time, or round in a circle."""
        if not folder.is_symlink():
            return True
        target = os.path.realpath(folder)
        if any(
            Path(each).is_relative_to(target) or Path(target).is_relative_to(each)
            for each in self._searched
        ):
            return False
        self._searched.add(target)
        return True

    def _add_file(self, folder: Found, name: str) -> bool:
        """Gives whether the file is a trial's result, which stands for its whole folder."""
        found = folder._replace(path=folder.path / name)
        if self._claims(found.path, False):
            self._claim(found)
            return False
        file = Outline(found.path)
        if reader := reader_of(file):
            self._met += 1
            if self._is_new(found):
                self._add_log(found, file, reader)
            return reader.fills_folder(file)
        if file.is_damaged and not _is_other_table(found.path):
            self._files.lost.append(found.path)
        elif is_table_name(name) and not folder.is_named:
            self._files.below.append(found.path)
        elif is_table_name(name):
            self._met += 1
            if self._is_new(found):
                self._files.tables.append(found)
        return False


def _is_other_table(path: Path) -> bool:
    """Whether a .json file that is not one JSON document is a table all the same."""
    try:
        return format_of(path) is not Format.JSON
    except InputError:
        return False


def _is_our_report(folder: Path) -> bool:
    return Outline(folder / "manifest.json").keys() >= {"format", "tool_version", "outputs"}


def _nothing_in(folder: Path, files: RunFiles) -> InputError:
    if lost := [str(path) for path in files.lost if path.is_relative_to(folder)]:
        return InputError(
            f"{folder}: holds no results that can be read, and {listed(lost)} is not whole JSON. "
            "If it is still being written, wait for it; otherwise copy it again."
        )
    if below := [str(path) for path in files.below if path.is_relative_to(folder)]:
        return InputError(
            f"{folder}: holds no harness's log, and no table at its top level. Tables in "
            f"subfolders ({listed(below)}) are read only if you name them or their folders."
        )
    return InputError(
        f"{folder}: holds no harness's log, and no table such as a *.csv or *.jsonl file. "
        "Name the folder that does."
    )

"""Recognise Loom's results folder, and sort its files by what they are."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from eval_metrics.files.paths import reading, reraise
from eval_metrics.files.tables import is_table_name, table_stem
from eval_metrics.loom.results.names import run_name
from eval_metrics.runs.inputs import each_once

FAILURES = "failures.jsonl"
_DATABASE_SUFFIXES = (".db", ".sqlite", ".sqlite3")
# What other tools computed from the runs is no evidence.
_OTHER_TOOLS_TABLE, _OTHER_TOOLS_FOLDER = "metrics", "paper"


@dataclass
class ResultFiles:
    """The files of one system that `--runs` leads to and that are Loom's.

    `other_tables` stand beside Loom's own in a results folder, and may annotate the runs.
    `unread` are in its other subfolders. Each of `run_databases` was made for one run.
    """

    run_files: list[Path] = field(default_factory=list)
    other_tables: list[Path] = field(default_factory=list)
    failure_lists: list[Path] = field(default_factory=list)
    databases: list[Path] = field(default_factory=list)
    run_databases: list[Path] = field(default_factory=list)
    unread: list[Path] = field(default_factory=list)

    @classmethod
    def of(cls, paths: Iterable[Path]) -> "ResultFiles":
        """From paths for which `is_looms` holds. A file that is reached twice is read once."""
        files = cls()
        for path in paths:
            files._add(path)
        for tables in (files.run_files, files.other_tables, files.failure_lists):
            tables[:] = each_once(tables)
        return files

    def _add(self, path: Path) -> None:
        if run_name(path):
            self.run_files.append(path)
        elif path.name == FAILURES:
            self.failure_lists.append(path)
        elif is_results_folder(path):
            self._add_folder(path)
        else:
            self.databases.append(path)

    def _add_folder(self, folder: Path) -> None:
        self.run_databases += databases_in(folder / "dbs")
        for path in _tables_in(folder):
            if path.parent not in (folder, folder / "runs"):
                self.unread.append(path)
            elif run_name(path) or path.name == FAILURES:
                self._add(path)
            elif table_stem(path) != _OTHER_TOOLS_TABLE:
                self.other_tables.append(path)

    def tables(self) -> list[Path]:
        return [*self.run_files, *self.other_tables, *self.failure_lists]


def is_looms(path: Path, *, named: bool) -> bool:
    """Whether `--runs` hands this path to Loom. A database is Loom's only if it was `named`."""
    if not path.is_dir():
        if path.name == FAILURES:
            return is_results_folder(path.parent) or any(map(run_name, _entries(path.parent)))
        return bool(run_name(path)) or (named and path.suffix.lower() in _DATABASE_SUFFIXES)
    if is_results_folder(path):
        return True
    others = (entry for entry in _entries(path) if ".db" not in entry.suffix.lower())
    return named and not any(others) and bool(databases_in(path))


def is_results_folder(path: Path) -> bool:
    runs, has_failures = path / "runs", os.path.isfile(path / FAILURES)
    if os.path.isdir(path / "dbs") and (has_failures or os.path.isdir(runs)):
        return True
    if not os.path.isdir(runs):
        return False
    return any(map(run_name, _entries(runs))) or (has_failures and not _entries(runs))


def databases_in(folder: Path) -> list[Path]:
    return [entry for entry in _entries(folder) if entry.suffix.lower() == ".db"]


def _entries(folder: Path) -> list[Path]:
    """As a shell's *, which passes over hidden files such as the ._ twins that macOS leaves."""
    if not os.path.isdir(folder):
        return []
    with reading(folder):
        return [folder / name for name in sorted(os.listdir(folder)) if not name.startswith(".")]


def _tables_in(folder: Path) -> Iterator[Path]:
    for entry in _entries(folder):
        if not entry.is_dir():
            if is_table_name(entry.name):
                yield entry
        elif entry.name != _OTHER_TOOLS_FOLDER:
            yield from _tables_below(entry)


def _tables_below(folder: Path) -> Iterator[Path]:
    with reading(folder):
        for parent, folders, names in os.walk(folder, onerror=reraise):
            folders[:] = sorted(name for name in folders if not name.startswith("."))
            visible = sorted(name for name in names if not name.startswith("."))
            yield from (Path(parent, name) for name in visible if is_table_name(name))

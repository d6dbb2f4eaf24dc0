"""From the paths that were named to the observer's databases."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from eval_metrics.files.paths import reading
from eval_metrics.loom.observer.opener import SIDECARS
from eval_metrics.loom.results.folder import ResultFiles, databases_in
from eval_metrics.runs.inputs import each_once


class DatabaseFile(NamedTuple):
    """A database. Any of its `names`, which are without `.db`, may be a run's id.

    One that `is_empty` has no bytes, as the harness leaves it where no observer ran. `system` is
    the NAME of NAME=PATH. One that `is_of_one_run` stands in a results folder.
    """

    path: Path
    names: frozenset[str]
    is_empty: bool
    system: str | None
    is_of_one_run: bool

    def with_sidecars(self) -> list[Path]:
        return [self.path, *(Path(os.path.realpath(self.path) + each) for each in SIDECARS)]


def find_databases(
    named: Iterable[Path], results: Mapping[str | None, ResultFiles]
) -> list[DatabaseFile]:
    """Each database once. `named` are the files and folders of `--observer-db`."""
    given: dict[Path, str | None] = dict.fromkeys(named)
    given |= {path: system for system, files in results.items() for path in files.databases}
    of_one_run = {path: system for system, each in results.items() for path in each.run_databases}
    system_of = {
        path: system
        for place, system in given.items()
        for path in (databases_in(place) if os.path.isdir(place) else [place])
    } | of_one_run
    found = []
    for paths in each_once(system_of).values():
        path = _with_its_wal(paths)
        # The opener refuses an empty file that was named alone, since that must be a mistake.
        may_be_empty = len(system_of) > 1 or path not in given
        with reading(path):
            is_empty = may_be_empty and path.is_file() and not path.stat().st_size
        is_of_one_run = not of_one_run.keys().isdisjoint(paths)
        found.append(DatabaseFile(path, _names(paths), is_empty, system_of[path], is_of_one_run))
    return found


def _names(paths: list[Path]) -> frozenset[str]:
    resolved = [path.resolve() for path in paths if path.is_symlink()]
    return frozenset(path.stem for path in paths + resolved if path.suffix.lower() == ".db")


def _with_its_wal(paths: list[Path]) -> Path:
    """Of several hard links, only the one that the writer used has the WAL beside it."""
    if len(paths) == 1:
        return paths[0]
    wals = {path: Path(f"{path.resolve()}-wal") for path in paths}
    return max(paths, key=lambda path: wals[path].stat().st_size if wals[path].exists() else 0)

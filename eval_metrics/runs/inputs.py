"""From the paths that were named to the files that will be read."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from eval_metrics.errors import InputError
from eval_metrics.files.paths import Paths, StrPath, as_paths, blaming, reraise
from eval_metrics.loom.observer.opener import SIDECARS


class Inputs(NamedTuple):
    """Each file once, in an order that the order of naming does not change."""

    # A database's names count as well as its path, since one of them may be a run's.
    databases: dict[Path, frozenset[str]]
    run_files: list[Path]
    label_files: list[Path]
    bench_files: list[Path]
    definition_files: list[Path]

    @classmethod
    def find(
        cls,
        observer_db: Paths | None = None,
        runs: Paths | None = None,
        labels: StrPath | None = None,
        bench: Paths | None = None,
        define: Paths | None = None,
    ) -> "Inputs":
        databases = _once(_expand(as_paths(observer_db), (".db",)))
        run_files = _once(_expand(as_paths(runs), (".csv", ".jsonl")))
        if not databases and not run_files:
            raise InputError("There is no input. Give --observer-db PATH, --runs PATH, or both.")
        return cls(
            {path: _stems(names) for path, names in databases.items()},
            list(run_files),
            list(_once(path for folder in as_paths(labels) for path in _label_files(folder))),
            list(_once(as_paths(bench))),
            list(_once(as_paths(define))),
        )

    def paths(self) -> list[Path]:
        """All that an output must never replace."""
        sidecars = [
            Path(os.path.realpath(path) + suffix) for path in self.databases for suffix in SIDECARS
        ]
        others = self.run_files + self.label_files + self.bench_files + self.definition_files
        return [*self.databases, *sidecars, *others]


def _stems(names: list[Path]) -> frozenset[str]:
    resolved = [path.resolve() for path in names if path.is_symlink()]
    return frozenset(path.stem for path in names + resolved if path.suffix.lower() == ".db")


def _expand(paths: list[Path], suffixes: tuple[str, ...]) -> Iterable[Path]:
    for path in paths:
        with blaming(path):
            if not path.is_dir():
                yield path
                continue
            found = [entry for entry in path.iterdir() if _is_listed(entry.name, suffixes)]
        if not found:
            patterns = " or ".join(f"*{suffix}" for suffix in suffixes)
            raise InputError(f"{path}: holds no {patterns} file. Name the folder that does.")
        yield from found


def _is_listed(name: str, suffixes: tuple[str, ...]) -> bool:
    # As in a shell, * passes over hidden files, such as the ._ twins that macOS leaves.
    return name.lower().endswith(suffixes) and not name.startswith(".")


def _label_files(folder: Path) -> list[Path]:
    with blaming(folder):
        found = [
            Path(parent, name)
            for parent, _, names in os.walk(folder, onerror=reraise)
            for name in names
            if _is_listed(name, (".labels.json",))
        ]
    if not found:
        raise InputError(f"{folder}: holds no *.labels.json file. Name the folder that does.")
    return found


def _once(paths: Iterable[Path]) -> dict[Path, list[Path]]:
    """The names of each file, under the first of them."""
    names: dict[tuple[int, int], list[Path]] = {}
    for path in sorted(paths, key=lambda path: (path.name, str(path))):
        with blaming(path):
            status = os.stat(path)
        names.setdefault((status.st_dev, status.st_ino), []).append(path)
    return {_with_its_wal(same): same for same in names.values()}


def _with_its_wal(names: list[Path]) -> Path:
    """Of several hard links, only the one that the writer used has the WAL beside it."""
    if len(names) == 1:
        return names[0]
    wals = {path: Path(f"{path.resolve()}-wal") for path in names}
    return max(names, key=lambda path: wals[path].stat().st_size if wals[path].exists() else 0)

"""From the paths that were named to the files that will be read."""

import os
from collections.abc import Iterable
from pathlib import Path

from eval_metrics.errors import InputError
from eval_metrics.files.paths import Paths, as_paths, reading


def find_runs(runs: Paths | None) -> list[Path]:
    return list(each_once(expand(as_paths(runs), (".csv", ".jsonl"))))


def expand(paths: list[Path], suffixes: tuple[str, ...]) -> Iterable[Path]:
    """The files themselves and, of each folder, the files that have one of these suffixes."""
    for path in paths:
        with reading(path):
            if not path.is_dir():
                yield path
                continue
            found = [entry for entry in path.iterdir() if is_listed(entry.name, suffixes)]
        if not found:
            patterns = " or ".join(f"*{suffix}" for suffix in suffixes)
            raise InputError(f"{path}: holds no {patterns} file. Name the folder that does.")
        yield from found


def is_listed(name: str, suffixes: tuple[str, ...]) -> bool:
    # As in a shell, * passes over hidden files, such as the ._ twins that macOS leaves.
    return name.lower().endswith(suffixes) and not name.startswith(".")


def each_once(paths: Iterable[Path]) -> dict[Path, list[Path]]:
    """All the names of each file, under the first. The order of naming changes nothing."""
    names: dict[tuple[int, int], list[Path]] = {}
    for path in sorted(paths, key=lambda path: (path.name, str(path))):
        with reading(path):
            status = os.stat(path)
        names.setdefault((status.st_dev, status.st_ino), []).append(path)
    return {same[0]: same for same in names.values()}

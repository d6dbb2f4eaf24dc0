"""From the paths that were named to the files that will be read."""

import os
from collections.abc import Iterable
from itertools import pairwise
from pathlib import Path
from typing import Any

from eval_metrics.errors import InputError, quoted
from eval_metrics.files.paths import as_paths, reading
from eval_metrics.files.tables import InMemory, is_in_memory
from eval_metrics.runs.scanning import Claims, RunFiles, Scan


def named_paths(runs: Any) -> list[tuple[str | None, Path]]:
    """The paths in the `runs` option, each with the name that NAME=PATH gave it."""
    return [_split_name(entry) for entry in _entries(runs) if not is_in_memory(entry)]


def find_runs(runs: Any, claims: Claims) -> RunFiles:
    runs = _entries(runs)
    names = sorted({name for name, _ in named_paths(runs) if name}, key=lambda n: (n.casefold(), n))
    for first, second in pairwise(names):
        if first.casefold() == second.casefold():
            raise InputError(
                f"The names {quoted(first)} and {quoted(second)} differ only in case, which groups "
                "ignore. Choose names that differ more."
            )
    scan = Scan(claims)
    # The order of naming changes nothing, and a file is found first through its folder.
    for name, path in sorted(named_paths(runs), key=lambda named: (named[0] or "", named[1].parts)):
        scan.add(path, name)
    tables = [entry for entry in runs if is_in_memory(entry)]
    if len(tables) == 1:
        return scan.finish([InMemory(tables[0])])
    return scan.finish([InMemory(rows, Path(f"table {n}")) for n, rows in enumerate(tables, 1)])


def _entries(runs: Any) -> list[Any]:
    if isinstance(runs, str | os.PathLike) or is_in_memory(runs):
        return [runs]
    return [] if runs is None else list(runs)


def _split_name(entry: Any) -> tuple[str | None, Path]:
    [whole] = as_paths([entry])
    if not isinstance(entry, str) or "=" not in entry or os.path.lexists(entry):
        return None, whole
    name, _, path = entry.partition("=")
    # A name may hold = too, as in temperature=0.7=runs.csv.
    while "=" in path and not os.path.lexists(path):
        more, _, path = path.partition("=")
        name = f"{name}={more}"
    if not name.strip() or not path:
        raise InputError(f"{quoted(entry)} is neither a path nor of the form NAME=PATH.")
    # A shell leaves ~ alone after NAME=.
    path = os.path.expanduser(path)
    if not os.path.lexists(path):
        raise InputError(f"{quoted(entry)}: no such path exists, and nor does {path}. Check it.")
    return name.strip(), Path(path)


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

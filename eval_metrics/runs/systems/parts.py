"""The runs that are surely of one system, and how two such parts bear on each other."""

import os
import re
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np

from eval_metrics.columns.columns import Array
from eval_metrics.files.tables import table_stem

# What tells one file or folder of a series from the next: a counter, or the time.
_NUMBERING = re.compile(r"(?:[0-9T:._-]|-of-)+$")
# A date alone may be that of a model's release, unless it is the whole name.
_DATE = r"[0-9]{4}-?[0-9]{2}-?[0-9]{2}"
_TIME = re.compile(rf"[_-]*{_DATE}[T _-]+[0-9]{{2}}[0-9:._-]+$|^{_DATE}$|[_-]*[0-9]{{10,}}$")
_COUNTER = re.compile(r"(.*?)([ _-]*)([0-9]{1,9})(?:-of-[0-9]+)?")
_REPEAT = re.compile(r"^$|(?:^|[ ._-])(?:r|run|try|trial|attempt|rep|repeat|seed)$", re.IGNORECASE)


def _no_keys() -> Array:
    return np.zeros(0, np.int64)


@dataclass(eq=False)
class RunsPart:
    """One log, or the rows of one table that name the same system, or none.

    `given` is the path through which the user gave it, and `name` what NAME=PATH called that.
    `system` is its own word. `tasks` and `ids` hold a hash of each task and each run id, once;
    `judged` are the ids that have an outcome. Parts in one folder that have the same `setup` are
    repeats of one evaluation, unless it is None. `kind` is its reader, or None for a table.
    """

    path: Path
    given: Path
    name: str | None
    system: str | None
    size: int
    kind: Hashable = None
    setup: Hashable = None
    tasks: Array = field(default_factory=_no_keys)
    ids: Array = field(default_factory=_no_keys)
    judged: Array = field(default_factory=_no_keys)

    def __post_init__(self) -> None:
        self.path, self.given = absolute(self.path), absolute(self.given)

    @cached_property
    def origin(self) -> Path:
        """The folder that was given, if this was found by searching it, and otherwise itself."""
        return self.given if self.path.is_relative_to(self.given) else self.path

    @property
    def is_one_run(self) -> bool:
        return self.kind is None and self.size == 1

    @cached_property
    def series(self) -> str:
        return _NUMBERING.sub("", name_of(self.path))


def absolute(path: Path) -> Path:
    return Path(os.path.abspath(path))


def name_of(path: Path) -> str:
    return path.name if os.path.isdir(path) else table_stem(path)


def repeated_name(folder: Path) -> str:
    """The name that a run's folder shares with its repeats, or else the whole of it.

    A last number may be a model's, as in gpt-5. It counts repeats only if a word such as `try`
    says so, or if the folder with the number 1 lies beside this one.
    """
    name = folder.name
    if time := _TIME.search(name):
        return name[: time.start()]
    if not (match := _COUNTER.fullmatch(name)):
        return name
    stem, separator, digits = match.groups()
    firsts = (folder.with_name(f"{stem}{separator}{one}") for one in ("1", "1".zfill(len(digits))))
    is_counted = separator and (int(digits) <= 1 or any(map(os.path.isdir, firsts)))
    return stem if is_counted or _REPEAT.search(stem) else name


def sharing(parts: Sequence[RunsPart], keys: str) -> set[tuple[RunsPart, RunsPart]]:
    """Each part that has one of its `keys` in common with an earlier one, and the nearest such."""
    arrays = [getattr(part, keys) for part in parts]
    if sum(len(each) > 0 for each in arrays) < 2:
        return set()
    values = np.concatenate(arrays)
    order = np.argsort(values, kind="stable")
    owner = np.repeat(np.arange(len(parts)), list(map(len, arrays)))[order]
    is_shared = values[order][1:] == values[order][:-1]
    pairs = np.unique(owner[:-1][is_shared] * len(parts) + owner[1:][is_shared]).tolist()
    return {(parts[pair // len(parts)], parts[pair % len(parts)]) for pair in pairs}


def overlapping(parts: Sequence[RunsPart]) -> set[tuple[RunsPart, RunsPart]]:
    """The parts that ran one task or, in tables, that each give one run an outcome."""
    several = [part for part in parts if not part.is_one_run]
    return sharing(several, "tasks") | sharing(parts, "judged")


def clashing(parts: Sequence[RunsPart]) -> set[RunsPart]:
    """The parts that overlap another, and are not known to repeat it."""
    pairs = overlapping(parts)
    return {part for a, b in pairs if a.setup is None or a.setup != b.setup for part in (a, b)}

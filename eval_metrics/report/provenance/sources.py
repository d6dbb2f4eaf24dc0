"""What a report is made from, named from the report's folder so that the two can move together."""

import os
import re
from collections.abc import Iterable
from dataclasses import asdict, dataclass, fields, replace
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Any, Self, cast

from eval_metrics.engine.evidence import Inputs
from eval_metrics.engine.settings import Settings
from eval_metrics.errors import InputError
from eval_metrics.files.paths import Paths, StrPath, as_paths
from eval_metrics.files.section import Section
from eval_metrics.files.tables import is_in_memory
from eval_metrics.notices import Notice
from eval_metrics.packs import InputOptions, PathOptions, find_inputs
from eval_metrics.runs.inputs import named_paths

LAYOUT, FILTER, SYSTEMS, IN_MEMORY = "layout", "runs_filter", "systems", "runs_in_memory"
PATH_OPTIONS = (*PathOptions.__annotations__, LAYOUT)
# Taken from the engine's own list, so that a new option cannot be forgotten.
SETTINGS = tuple(each.name for each in fields(Settings))


@dataclass(frozen=True)
class Sources:
    """A report's inputs and options. Paths are from `folder`, which has no links in it.

    `systems` has the paths that were given as NAME=PATH, by that name. `in_memory` has the tables
    that a program handed over, and is None where a stored report had some.
    """

    folder: Path
    paths: dict[str, list[str]]
    systems: dict[str, list[str]]
    settings: Settings
    runs_filter: str | None
    in_memory: list[Any] | None

    @classmethod
    def named(
        cls, folder: StrPath, inputs: InputOptions, layout: StrPath | None, runs_filter: str | None
    ) -> Self:
        def relative(paths: Paths | None) -> list[str]:
            return sorted({_relative(path, folder) for path in as_paths(paths)})

        given: dict[str, Any] = {**inputs, LAYOUT: layout}
        if unknown := given.keys() - {*PATH_OPTIONS, *SETTINGS}:
            raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
        entries = _entries(given.get("runs"))
        runs, in_memory = named_paths(entries), list(filter(is_in_memory, entries))
        given["runs"] = [path for name, path in runs if name is None]
        systems = {
            system: relative(path for name, path in runs if name == system)
            for system in sorted({name for name, _ in runs if name is not None})
        }
        paths = {option: relative(given.get(option)) for option in PATH_OPTIONS}
        real = Path(os.path.realpath(folder))
        return cls(real, paths, systems, Settings.of(given), runs_filter, in_memory)

    @classmethod
    def stored(cls, folder: Path, options: Section) -> Self:
        """From a manifest. An option that came after it was written has its default."""
        options.allow_only([*PATH_OPTIONS, SYSTEMS, IN_MEMORY, FILTER, *SETTINGS])
        try:
            settings = Settings.of(options.content)
        except (InputError, TypeError, AttributeError) as error:
            raise options.error("", f"cannot be used ({error}). Make the report again.") from None
        systems = options.section(SYSTEMS)
        return cls(
            Path(os.path.realpath(folder)),
            {name: options.texts(name, []) for name in PATH_OPTIONS},
            {name: systems.texts(name) for name in systems.content},
            settings,
            options.text(FILTER, None),
            None if options.boolean(IN_MEMORY, False) else [],
        )

    def to_dict(self) -> dict[str, Any]:
        settings = asdict(self.settings) | {"column": dict(sorted(self.settings.column.items()))}
        runs = {SYSTEMS: self.systems, IN_MEMORY: bool(self.in_memory), FILTER: self.runs_filter}
        return {**self.paths, **runs, **settings}

    @property
    def layout(self) -> Path | None:
        return next(map(self.locate, self.paths[LAYOUT]), None)

    @cached_property
    def inputs(self) -> Inputs:
        if self.in_memory is None:
            raise InputError(
                "the report was made from a table in memory, which cannot be read again. "
                "Save the table to a file, and make the report from that."
            )
        found: dict[str, list[Any]] = {
            option: list(map(self.locate, self.paths[option]))
            for option in PathOptions.__annotations__
        }
        for system, names in self.systems.items():
            found["runs"] += [f"{system}={self.locate(name)}" for name in names]
        found["runs"] += self.in_memory
        return find_inputs(cast("InputOptions", found | asdict(self.settings)))

    def without_folders(self, notices: Iterable[Notice]) -> list[Notice]:
        """With paths from the report's folder, so that a report can be moved and shared."""
        given = chain(*self.paths.values(), *self.systems.values())
        names = {str(self.locate(name)): name for name in given}
        if not names:
            return list(notices)
        paths = re.compile("|".join(map(re.escape, sorted(names, key=len, reverse=True))))
        return [
            replace(notice, message=paths.sub(lambda path: names[path[0]], notice.message))
            for notice in notices
        ]

    def locate(self, name: str) -> Path:
        return Path(os.path.normpath(self.folder / name))

    def name(self, path: Path) -> str:
        """A table in memory has a relative path, which is only a name."""
        return os.path.relpath(path, self.folder) if path.is_absolute() else str(path)


def _entries(runs: Any) -> list[Any]:
    return [runs] if isinstance(runs, str | os.PathLike) or is_in_memory(runs) else list(runs or ())


def _relative(path: Path, folder: StrPath) -> str:
    """By way of the user's links where that leads to the same place, since they move along."""
    real_folder, as_named = os.path.realpath(folder), os.path.relpath(path, folder)
    if os.path.realpath(os.path.normpath(Path(real_folder, as_named))) == os.path.realpath(path):
        return as_named
    # The last part stays as it is: a database's name may say whose run it holds.
    return os.path.relpath(path.parent.resolve() / path.name, real_folder)

"""What a report is made from, named from the report's folder so that the two can move together."""

import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self, cast

from eval_metrics.engine.evidence import Inputs
from eval_metrics.files.paths import Paths, StrPath, as_paths
from eval_metrics.packs import InputOptions, PathOptions, find_inputs

LAYOUT = "layout"
PATH_OPTIONS = (*PathOptions.__annotations__, LAYOUT)


@dataclass(frozen=True)
class Sources:
    """`paths` has those of each option, relative to `folder`, which has no links in it."""

    folder: Path
    paths: dict[str, list[str]]
    runs_filter: str | None

    @classmethod
    def named(
        cls, folder: StrPath, inputs: InputOptions, layout: StrPath | None, runs_filter: str | None
    ) -> Self:
        given = cast("dict[str, Paths | None]", {**inputs, LAYOUT: layout})
        if unknown := given.keys() - PATH_OPTIONS:
            raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
        paths = {
            option: sorted({_relative(path, folder) for path in as_paths(given.get(option))})
            for option in PATH_OPTIONS
        }
        return cls(Path(os.path.realpath(folder)), paths, runs_filter)

    @property
    def layout(self) -> Path | None:
        return next(map(self.locate, self.paths[LAYOUT]), None)

    @cached_property
    def inputs(self) -> Inputs:
        found = {option: list(map(self.locate, names)) for option, names in self.paths.items()}
        paths = {option: found[option] for option in PathOptions.__annotations__}
        return find_inputs(cast("InputOptions", paths))

    def locate(self, name: str) -> Path:
        return Path(os.path.normpath(self.folder / name))

    def name(self, path: Path) -> str:
        return os.path.relpath(path, self.folder)


def _relative(path: Path, folder: StrPath) -> str:
    """By way of the user's links where that leads to the same place, since they move along."""
    real_folder, as_named = os.path.realpath(folder), os.path.relpath(path, folder)
    if os.path.realpath(os.path.normpath(Path(real_folder, as_named))) == os.path.realpath(path):
        return as_named
    # The last part stays as it is: a database's name may say whose run it holds.
    return os.path.relpath(path.parent.resolve() / path.name, real_folder)

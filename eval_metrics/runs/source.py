"""What a reader yields: typed rows of runs, and where each came from."""

from pathlib import Path
from typing import NamedTuple

from eval_metrics.columns.builder import Built
from eval_metrics.columns.columns import Columns, Texts


class Source(NamedTuple):
    """Rows that have the same columns, from one file or several.

    `offered` names every column that the files have, whether or not it was read. A reader that
    has already refused repeated ids says so in `has_distinct_ids`.
    """

    built: Built
    paths: list[Path]
    lines: list[int] | None = None
    offered: frozenset[str] = frozenset()
    has_distinct_ids: bool = False

    @property
    def ids(self) -> Texts:
        return Columns(self.built.columns).text("run_id")

    def path(self, row: int) -> Path:
        path: Path = self.paths[self.built.file[row]]
        return path

    def place(self, row: int) -> str:
        return f"{self.path(row)}, line {self.lines[row]}" if self.lines else str(self.path(row))

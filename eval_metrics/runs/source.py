"""What a reader yields: typed rows of runs, and where each came from."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from eval_metrics.columns.builder import Built
from eval_metrics.columns.columns import Array, Columns, Texts


@dataclass(frozen=True)
class Source:
    """Rows that have the same columns, from one file or several.

    Rows of one `namespace` that have the same `run_id` are one run; without that column, each row
    is a run. A source with neither outcomes nor a namespace annotates the runs of all the others.
    `offered` names every column that the files have, whether or not it was read. A reader that
    has already refused repeated ids says so in `has_distinct_ids`. The values of a source that
    only `fills_in` yield to those of any other.
    """

    built: Built
    paths: list[Path]
    lines: Sequence[int] | Array | None = None
    offered: frozenset[str] = frozenset()
    has_distinct_ids: bool = False
    namespace: str | None = None
    fills_in: bool = False
    # Its runs have not been scored yet, so only its `errored` column marks a crash.
    is_unscored: bool = False
    # What the numbers in `lines` count.
    unit: str = "line"

    def __len__(self) -> int:
        return len(self.built.file)

    @property
    def has_ids(self) -> bool:
        return "run_id" in self.built.columns

    @property
    def ids(self) -> Texts:
        if not self.has_ids:
            return Texts.unrecorded(len(self))
        return Columns(self.built.columns).text("run_id")

    def path(self, row: int) -> Path:
        path: Path = self.paths[self.built.file[row]]
        return path

    def line(self, row: int) -> int | None:
        return None if self.lines is None else int(self.lines[row])

    def place(self, row: int) -> str:
        line = self.line(row)
        return f"{self.path(row)}, {self.unit} {line}" if line else str(self.path(row))

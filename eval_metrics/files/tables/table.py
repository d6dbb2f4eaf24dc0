"""What a caller asks of a table, and the text that it gets."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from eval_metrics.errors import InputError, listed, quoted
from eval_metrics.files.nested import cell_at, parsed_cell, split_dotted
from eval_metrics.files.tables.decimal_commas import DecimalCommas
from eval_metrics.files.tables.limits import MAX_COLUMNS

OnBadRow = Callable[[int, str], None]


class NoHeaderError(InputError):
    """A file has none of the required columns. It may be empty, or a table of something else."""

    def __init__(self, message: str, *, is_empty: bool = False) -> None:
        super().__init__(message)
        self.is_empty = is_empty


@dataclass
class TextTable:
    """Some rows of a table, as text cells without outer spaces, by lower-case column name.

    A cell is None where the format has a null or an absent key. An array or object is its JSON.
    `header` names every column so far, also those not kept. `lines` has the number of each row:
    its line in a text file, and in other formats, whose `unit` is "row", its place among the rows.
    """

    path: Path
    columns: dict[str, list[str | None]]
    lines: list[int]
    header: Sequence[str]
    unit: str = "line"
    decimal_commas: DecimalCommas | None = None

    def __len__(self) -> int:
        return len(self.lines)

    def place(self, row: int) -> str:
        return f"{self.path}, {self.unit} {self.lines[row]}"

    def require(self, names: Collection[str]) -> None:
        if missing := [name for name in names if name not in self.columns]:
            raise InputError(
                f"{self.path}: has no column {listed(missing, most=12)}. "
                f"Its header must name {listed(names, most=20)}."
            )

    def number_cells(self, name: str, *, usually_whole: bool = False) -> Sequence[str | None]:
        """A column of numbers, with decimal points where the file has decimal commas."""
        cells = self.columns[name]
        if self.decimal_commas is None:
            return cells
        return self.decimal_commas.with_points(name, self.lines, cells, usually_whole=usually_whole)


class KeptColumns(NamedTuple):
    """The columns to keep: whole ones, and for each dotted name its column and the path in it."""

    whole: list[str]
    dotted: dict[str, tuple[str, str]]

    @property
    def sources(self) -> list[str]:
        return list(dict.fromkeys([*self.whole, *(name for name, _ in self.dotted.values())]))

    def reached(self, values: Mapping[str, Iterable[Any]]) -> dict[str, list[str | None]]:
        """The cells of each dotted name that leads somewhere in one of these rows."""
        columns = {}
        parents = {column for column, _ in self.dotted.values()}
        parsed = {column: list(map(parsed_cell, values[column])) for column in parents}
        for name, (column, path) in self.dotted.items():
            cells = [cell_at(value, path) for value in parsed[column]]
            if cells.count(None) < len(cells):
                columns[name] = cells
        return columns


@dataclass(frozen=True)
class TableRequest:
    """What to read from a table.

    The header is the first row with one of the `required` columns; with none required, the first
    that could be one. Only the columns in `keep` are given, and its dotted names reach into JSON.
    A row that cannot be split into columns is an error, unless `on_bad_row(line, problem)` takes
    it. With `on_summary(line, is_certain)`, a summary among the rows is passed over. In a
    table that has only columns of `outcomes`, an empty row is a row: it is all that a crash leaves.
    """

    required: Collection[str]
    keep: Collection[str] | None = None
    on_bad_row: OnBadRow | None = None
    on_summary: Callable[[int, bool], None] | None = None
    takes_arrow: bool = False
    outcomes: Collection[str] = ()

    @cached_property
    def header_names(self) -> frozenset[str]:
        """The required names, and the columns that the dotted ones among them may start with."""
        paths = [name.split(".") for name in self.required]
        return frozenset(".".join(path[: at + 1]) for path in paths for at in range(len(path)))

    @cached_property
    def _by_letters(self) -> dict[str, str]:
        return {letters(name): name for name in sorted(self._asked)}

    @cached_property
    def _asked(self) -> frozenset[str]:
        return self.header_names.union(self.keep or ())

    def column_names(self, cells: Iterable[object]) -> list[str]:
        """In lower case. One typed as `Run ID` or `runId` gets the name that was asked for."""
        names = [str(cell).strip().lower() for cell in cells]
        for at, name in enumerate(names):
            asked = None if name in self._asked else self._by_letters.get(letters(name))
            if asked and asked not in names:
                names[at] = asked
        return names

    def is_met_by(self, names: Collection[str]) -> bool:
        return not self.header_names.isdisjoint(names) if self.required else any(names)

    def select(self, names: Sequence[str]) -> KeptColumns:
        if self.keep is None:
            return KeptColumns(list(filter(None, names)), {})
        splits = {name: split_dotted(name, names) for name in self.keep if "." in name}
        return KeptColumns(
            [name for name in names if name and name in self.keep],
            {name: split for name, split in splits.items() if split},
        )

    def bad_row(self, path: Path, line: int, problem: str, unit: str = "line") -> None:
        if self.on_bad_row is None:
            raise InputError(f"{path}, {unit} {line}: {problem}")
        self.on_bad_row(line, problem)

    def no_header(self, path: Path, lacks: str, remedy: str, *, is_empty: bool) -> NoHeaderError:
        named = f" named {' or '.join(self.required)}" if self.required else ""
        start = "is empty: it has no" if is_empty else "has no"
        return NoHeaderError(f"{path}: {start} {lacks}{named}. {remedy}", is_empty=is_empty)

    def require_column(self, path: Path, names: Sequence[str]) -> None:
        if not self.is_met_by(names):
            remedy = f"Its columns are {listed_names(names)}. Rename one."
            raise self.no_header(
                path, "column", remedy if names else "Add one.", is_empty=not names
            )


def letters(name: str) -> str:
    return name.replace("_", "").replace(" ", "").replace("-", "")


def listed_names(names: Iterable[object]) -> str:
    """Names of columns for a message. One that is a sentence may be a private cell instead."""
    shown = (quoted(name) if len(str(name).split()) <= 3 else "..." for name in names)
    return listed(shown, most=12)


def check_names(where: object, names: Sequence[str]) -> None:
    if len(names) > MAX_COLUMNS:
        raise InputError(f"{where}: has over {MAX_COLUMNS:,} columns. Remove the unused ones.")
    if len(set(names)) == len(names):
        return
    if repeated := [name for name, times in Counter(names).items() if name and times > 1]:
        raise InputError(f"{where}: names the column {quoted(repeated[0])} twice. Rename one.")

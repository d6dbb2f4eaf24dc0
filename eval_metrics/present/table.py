"""A table as people read it, the same in the terminal, Markdown, HTML and LaTeX."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import Any, Literal

FLAG = "!"

_SUPERSCRIPTS = str.maketrans("abcdefghijklmnop", "ᵃᵇᶜᵈᵉᶠᵍʰⁱʲᵏˡᵐⁿᵒᵖ")


@dataclass(frozen=True, slots=True)
class Cell:
    """One place in a table. Each character of `marks` points to a footnote.

    `link` is the address, on a web page, of what lies behind the number or explains a null. A cell
    that `warns` is tinted there.
    """

    text: str
    interval: str = ""
    marks: str = ""
    emphasis: Literal["", "best", "tied"] = ""
    sort_value: float | None = None
    link: str = ""
    warns: bool = False

    def __str__(self) -> str:
        return f"{self.text}{raised(self.marks)} {self.interval}".strip()


@dataclass(frozen=True, slots=True)
class Heading:
    """The head of a column. Neighbours with the same `spanner` stand under it together.

    A `numeric` column is aligned right and never wrapped. `definition` says what the term means.
    """

    text: str
    numeric: bool = True
    spanner: str = ""
    definition: str = ""

    def __str__(self) -> str:
        return ": ".join(filter(None, [self.spanner, self.text]))


@dataclass(frozen=True, slots=True)
class Row:
    """A cell for each heading. `flag` says what undermines the row's numbers, if anything does."""

    cells: Sequence[Cell]
    section: str = ""
    flag: str = ""


@dataclass(frozen=True)
class Table:
    """Rows under headings. The first `labels` columns name a row, and `footnotes` explain marks."""

    headings: Sequence[Heading]
    rows: Sequence[Row]
    title: str = ""
    labels: int = 1
    section_heading: str = ""
    notes: Sequence[str] = ()
    footnotes: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def of(
        cls,
        headings: Iterable[str | Heading],
        rows: Iterable[Row | Iterable[Cell | str | int]],
        *,
        labels: int = 1,
        **rest: Any,
    ) -> "Table":
        """From plain texts and counts. Columns after the labels are numeric unless they say not."""
        heads = [
            Heading(each, numeric=at >= labels) if isinstance(each, str) else each
            for at, each in enumerate(headings)
        ]
        body = [row if isinstance(row, Row) else Row(list(map(_cell, row))) for row in rows]
        return cls(heads, body, labels=labels, **rest)

    @property
    def has_sections(self) -> bool:
        return any(row.section for row in self.rows)

    @property
    def sections(self) -> list[tuple[str, list[Row]]]:
        return [(name, list(rows)) for name, rows in groupby(self.rows, lambda row: row.section)]

    @property
    def spanners(self) -> list[tuple[str, int]]:
        """Each spanner, or the lack of one, with the number of columns under it."""
        runs = groupby(self.headings, lambda heading: heading.spanner)
        return [(name, len(list(headings))) for name, headings in runs]

    @property
    def used_footnotes(self) -> dict[str, str]:
        used = {mark for row in self.rows for cell in row.cells for mark in cell.marks}
        return {mark: meaning for mark, meaning in self.footnotes.items() if mark in used}

    @property
    def definitions(self) -> dict[str, str]:
        return {each.text: each.definition for each in self.headings if each.definition}

    def column(self, at: int) -> list[Cell]:
        return [row.cells[at] for row in self.rows]

    def first_rows(self, most: int, remedy: str) -> "Table":
        """Cut short, with a note of that. `remedy` is a sentence on how to see them all."""
        if len(self.rows) <= most:
            return self
        note = f"These are the first {most:,} of {len(self.rows):,} rows. {remedy}"
        return replace(self, rows=self.rows[:most], notes=[note, *self.notes])

    def flattened(self) -> "Table":
        """For plain formats: sections become a column, and flags and footnotes become notes."""
        headings, labels, rows = list(self.headings), self.labels, []
        if has_sections := self.has_sections:
            headings, labels = [Heading(self.section_heading, numeric=False), *headings], labels + 1
        flags = []
        for row in self.rows:
            cells = [Cell(row.section), *row.cells] if has_sections else list(row.cells)
            if row.flag:
                name = ", ".join(cell.text for cell in cells[:labels] if cell.text)
                flags.append(f"{FLAG} {name}: {row.flag}" if name else f"{FLAG} {row.flag}")
                last = cells[max(labels - 1, 0)]
                cells[max(labels - 1, 0)] = replace(last, text=f"{last.text} {FLAG}")
            rows.append(Row(cells))
        footnotes = [f"{raised(mark)} {meaning}" for mark, meaning in self.used_footnotes.items()]
        return Table(headings, rows, self.title, labels, notes=[*self.notes, *footnotes, *flags])

    def split(self, widths: Sequence[float], room: float) -> list[list[int]]:
        """The columns of as many tables as it takes to fit the room. Each repeats the labels.

        The columns under one spanner stay together if they can.
        """
        labels = list(range(self.labels))
        parts = [list(labels)]

        def fits(columns: list[int]) -> bool:
            return sum(widths[at] for at in columns) <= room

        others = range(self.labels, len(self.headings))
        for spanner, group in groupby(others, lambda at: self.headings[at].spanner):
            columns = list(group)
            is_whole = spanner and fits(labels + columns)
            for block in [columns] if is_whole else [[at] for at in columns]:
                if parts[-1] != labels and not fits(parts[-1] + block):
                    parts.append(list(labels))
                parts[-1] += block
        return parts

    def with_columns(self, columns: Sequence[int]) -> "Table":
        rows = [replace(row, cells=[row.cells[at] for at in columns]) for row in self.rows]
        return replace(self, headings=[self.headings[at] for at in columns], rows=rows)


def raised(marks: str) -> str:
    return marks.translate(_SUPERSCRIPTS)


def _cell(content: Cell | str | int) -> Cell:
    if isinstance(content, Cell):
        return content
    if isinstance(content, str):
        return Cell(content)
    return Cell(f"{content:,}", sort_value=content)

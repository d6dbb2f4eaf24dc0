"""A table as people read it, the same in Markdown, LaTeX and HTML."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from eval_metrics.engine.measurement import DENOMINATOR_ZERO, UPSTREAM_MISSING
from eval_metrics.present.formats import markdown_table, markdown_text
from eval_metrics.report.exhibits.cells import Cell
from eval_metrics.report.exhibits.filling import Exhibit
from eval_metrics.report.exhibits.quantities import NO_BOUND, NULL, p_text

REHEARSAL_MARK = "†"
REHEARSAL_NOTE = "Includes rehearsals (dry runs)"

_PARTIAL_MARK = "‡"
_NULL_MARKS = {UPSTREAM_MISSING: "a", DENOMINATOR_ZERO: "b"}
_MEANINGS = {
    **{mark: f"No value: {reason}" for reason, mark in _NULL_MARKS.items()},
    REHEARSAL_MARK: REHEARSAL_NOTE,
    _PARTIAL_MARK: "From fewer than n runs",
}
_SUPERSCRIPTS = str.maketrans("ab", "ᵃᵇ")


@dataclass(frozen=True)
class Entry:
    """`mark` points to a footnote."""

    text: str
    interval: str = ""
    mark: str = ""


@dataclass(frozen=True)
class Row:
    """Rows with one `section` belong together. It is empty in a table that has no sections."""

    section: str
    label: str
    entries: list[Entry]


@dataclass(frozen=True)
class Grid:
    section_heading: str
    label_heading: str
    headings: list[str]
    rows: list[Row]
    notes: list[str]

    @property
    def has_sections(self) -> bool:
        return any(row.section for row in self.rows)

    @property
    def has_intervals(self) -> list[bool]:
        """For each column."""
        columns = zip(*(row.entries for row in self.rows), strict=True)
        return [any(entry.interval for entry in column) for column in columns]

    @property
    def sections(self) -> list[tuple[str, list[Row]]]:
        return [(name, list(rows)) for name, rows in groupby(self.rows, lambda row: row.section)]

    @property
    def footnotes(self) -> dict[str, str]:
        used = {entry.mark for row in self.rows for entry in row.entries}
        return {mark: f"{meaning}." for mark, meaning in _MEANINGS.items() if mark in used}


def grid_of(exhibit: Exhibit) -> Grid:
    return _values(exhibit) if exhibit.item.baseline is None else _differences(exhibit)


def markdown(exhibit: Exhibit) -> str:
    grid = grid_of(exhibit)
    labels = 1 + grid.has_sections
    header = [*[grid.section_heading, grid.label_heading][-labels:], *grid.headings]
    rows = ([*[row.section, row.label][-labels:], *map(_plain, row.entries)] for row in grid.rows)
    footnotes = (f"{mark.translate(_SUPERSCRIPTS)} {text}" for mark, text in grid.footnotes.items())
    notes = markdown_text(" ".join([*grid.notes, *footnotes]))
    table = markdown_table(header, rows, labels)
    return f"Table: {markdown_text(exhibit.caption)}\n\n{table}\n{notes}\n"


def comparison_note(exhibit: Exhibit) -> str:
    item, style = exhibit.item, exhibit.item.style
    note = f"Differences are from {style.value_label(item.group_by[0], item.baseline or '')}"
    if not item.within:
        return f"{note}, with the runs pooled."
    strata = " and ".join(style.field_label(name).lower() for name in item.within)
    note += f", within each {strata} that both sides ran"
    is_pooled = any(cell.method.startswith("pooled") for cell in exhibit.cells)
    return f"{note} (percentiles and speedups are pooled)." if is_pooled else f"{note}."


def benchmark_notes(exhibit: Exhibit) -> Iterator[str]:
    if any(cell.n is None and cell.value is not None for cell in exhibit.cells):
        yield "Benchmarks have their own samples."


def _plain(entry: Entry) -> str:
    return f"{entry.text}{entry.mark.translate(_SUPERSCRIPTS)} {entry.interval}".strip()


def _values(exhibit: Exhibit) -> Grid:
    style, fields = exhibit.item.style, exhibit.item.group_by
    filled = {cell.column.name for cell in exhibit.cells if cell.value is not None}
    rows = []
    for key, group in groupby(exhibit.cells, lambda cell: cell.key(fields)):
        cells = list(group)
        runs = Entry(str(cells[0].runs), mark=REHEARSAL_MARK if cells[0].rehearsals else "")
        entries = [_entry(exhibit, cell) for cell in cells if cell.column.name in filled]
        section = style.group_label(fields[:-1], key[:-1]) if key[:-1] else ""
        rows.append(Row(section, style.group_label(fields[-1:], key[-1:]), [runs, *entries]))
    shown = [quantity for name, quantity in exhibit.quantities.items() if name in filled]
    notes = ["n counts runs.", *benchmark_notes(exhibit), *_interval_notes(exhibit, rows)]
    if any(quantity.per_run for quantity in shown):
        notes.append("Sums are divided by the runs measured.")
    empty = (exhibit.quantity(c).subject for c in exhibit.cells if c.column.name not in filled)
    if left_out := "; ".join(dict.fromkeys(empty)):
        notes.append(f"Left out, with no value in any row: {left_out}.")
    return Grid(
        " / ".join(map(style.field_label, fields[:-1])),
        "".join(map(style.field_label, fields[-1:])),
        ["n", *(quantity.titled(quantity.name) for quantity in shown)],
        rows,
        notes,
    )


def _differences(exhibit: Exhibit) -> Grid:
    style, [by], rows = exhibit.item.style, exhibit.item.group_by, []
    for cell in exhibit.cells:
        quantity, compared = exhibit.quantity(cell), cell.compared
        assert compared is not None
        runs = f"{compared.n}/{compared.baseline_n}" if cell.value is not None else NULL
        entries = [
            Entry(runs, mark=REHEARSAL_MARK if cell.rehearsals else ""),
            Entry(quantity.text(compared.value)),
            Entry(quantity.text(compared.baseline_value)),
            _entry(exhibit, cell),
            Entry(p_text(compared.p_adjusted)),
        ]
        section = style.value_label(by, compared.group)
        rows.append(Row(section, quantity.titled(quantity.name), entries))
    notes = [
        comparison_note(exhibit),
        "n counts the runs of each side, and both values have the weights of the difference.",
        "Rates differ by percentage points."
        * any(quantity.unit == "%" for quantity in exhibit.quantities.values()),
        *_interval_notes(exhibit, rows),
        "p is adjusted by Holm's method, within each metric, over all groups.",
    ]
    headings = ["n", "Value", "Baseline", "Difference", "p"]
    return Grid(style.field_label(by), "Metric", headings, rows, list(filter(None, notes)))


def _entry(exhibit: Exhibit, cell: Cell) -> Entry:
    if cell.value is None:
        return Entry(NULL, mark=_NULL_MARKS[cell.note or UPSTREAM_MISSING])
    quantity, is_difference = exhibit.quantity(cell), cell.compared is not None
    is_partial = not is_difference and cell.n is not None and cell.n < cell.runs
    return Entry(
        quantity.text(cell.value, signed=is_difference),
        quantity.interval(cell) if cell.column.name in exhibit.item.intervals else "",
        _PARTIAL_MARK if is_partial else "",
    )


def _interval_notes(exhibit: Exhibit, rows: list[Row]) -> Iterator[str]:
    intervals = [entry.interval for row in rows for entry in row.entries]
    if any(intervals):
        yield f"Brackets hold {exhibit.level} intervals, where the runs support one."
    if any(NO_BOUND in interval for interval in intervals):
        yield f"A bound shown as {NO_BOUND} needs more runs."

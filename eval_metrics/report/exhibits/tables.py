"""An exhibit as a table, which Markdown, LaTeX, PDF and the web page then render."""

from collections.abc import Iterator, Sequence

from eval_metrics.present.table import Cell, Heading, Row, Table
from eval_metrics.report.exhibits.cells import (
    ERRORS_MARK,
    FOOTNOTES,
    Link,
    cell_of,
    flag_of,
    interval_notes,
)
from eval_metrics.report.exhibits.count_columns import NO_RUNS, count_columns, count_notes
from eval_metrics.report.exhibits.differences import differences_table
from eval_metrics.report.exhibits.entries import Entry, deserves_a_row, grouped, has_values
from eval_metrics.report.exhibits.exhibit import Exhibit
from eval_metrics.report.exhibits.notes import (
    errors_among,
    left_out_note,
    scope_notes,
)
from eval_metrics.report.layout.items import SHOWN


def table_of(exhibit: Exhibit, link: Link = lambda _: "") -> Table:
    """That of a figure has a row for each of its groups."""
    if exhibit.item.baseline is not None:
        return differences_table(exhibit, link)
    item, style = exhibit.item, exhibit.item.style
    fields = _row_fields(exhibit)
    lines = grouped(exhibit.printed, lambda entry: tuple(map(entry.group.get, fields)))
    columns = grouped(_in_column_order(exhibit), lambda entry: _column_key(exhibit, entry))
    shown_lines = [line for line in lines.values() if deserves_a_row(line)]
    shown_columns = {key: column[0] for key, column in columns.items() if has_values(column)}
    counts = count_columns(exhibit, shown_lines)

    rows = []
    for at, line in enumerate(shown_lines):
        found = {_column_key(exhibit, entry): cell_of(exhibit, entry, link) for entry in line}
        *section, label = _labels(exhibit, line[0], fields)
        cells = [Cell(label), *(column[at] for column in counts.values())]
        cells += [found.get(key, NO_RUNS) for key in shown_columns]
        rows.append(Row(cells, " / ".join(section), flag_of(exhibit, line)))

    empty = [
        " / ".join(_labels(exhibit, e[0], fields)) for e in lines.values() if not deserves_a_row(e)
    ]
    if not item.optional:
        empty += [_title(exhibit, each[0]) for each in columns.values() if not has_values(each)]
    notes = [
        *scope_notes(exhibit),
        *count_notes(exhibit, rows, counts),
        *interval_notes(exhibit, rows),
        *_reading_notes(exhibit),
        left_out_note(empty),
    ]
    label_heading = Heading("".join(map(style.field_label, fields[-1:])), numeric=False)
    return Table(
        [label_heading, *counts, *(_heading(exhibit, each) for each in shown_columns.values())],
        rows,
        exhibit.caption,
        section_heading=" / ".join(map(style.field_label, fields[:-1])),
        notes=list(filter(None, notes)),
        footnotes=FOOTNOTES
        | {ERRORS_MARK: f"Has errored runs, {errors_among(exhibit.printed):,} in all."},
    )


def _row_fields(exhibit: Exhibit) -> tuple[str, ...]:
    of_panels = (name for panel in exhibit.item.panels for name in panel.fields)
    return tuple(dict.fromkeys([*exhibit.item.row_fields, *of_panels]))


def _labels(exhibit: Exhibit, entry: Entry, fields: Sequence[str]) -> list[str]:
    style = exhibit.item.style
    labels = [style.value_label(name, entry.group[name]) for name in fields if name in entry.group]
    return labels or [style.group_label((), ())]


def _column_key(exhibit: Exhibit, entry: Entry) -> tuple[str, ...]:
    return entry.column.name, *entry.key(exhibit.item.columns_by)


def _in_column_order(exhibit: Exhibit) -> list[Entry]:
    item = exhibit.item
    place = {column.name: at for at, column in enumerate(item.columns)}
    return sorted(
        exhibit.printed,
        key=lambda entry: (place[entry.column.name], item.style.rank(entry.key(item.columns_by))),
    )


def _title(exhibit: Exhibit, entry: Entry) -> str:
    name, columns_by = exhibit.quantity(entry).name, exhibit.item.columns_by
    if columns_by and has_values(each for each in exhibit.printed if each.column == entry.column):
        return f"{name} for {exhibit.label(entry, columns_by)}"
    return name


def _heading(exhibit: Exhibit, entry: Entry) -> Heading:
    quantity, columns_by = exhibit.quantity(entry), exhibit.item.columns_by
    if columns_by:
        return Heading(exhibit.label(entry, columns_by), spanner=quantity.title)
    return Heading(quantity.title)


def _reading_notes(exhibit: Exhibit) -> Iterator[str]:
    entries = [entry for entry in exhibit.printed if entry.value is not None]
    if any(entry.ranks for entry in entries):
        yield "Rank is the range of places that paired tests allow, after Holm's adjustment."
    standings = {entry.standing for entry in entries}
    if exhibit.item.best == SHOWN:
        if "best" in standings:
            yield "A value is bold where it is shown to beat all the others."
    elif "tied" in standings:
        yield "The best value is bold, and those that cannot be told apart from it are underlined."
    elif "best" in standings:
        yield "The best value is bold."

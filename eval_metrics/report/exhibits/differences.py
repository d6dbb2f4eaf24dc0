"""Differences from a baseline as a table, each row saying whether its difference is shown."""

from collections.abc import Iterator, Sequence

from eval_metrics.present.numbers import NULL, p_value
from eval_metrics.present.table import Cell, Heading, Row, Table
from eval_metrics.report.exhibits.cells import FOOTNOTES, Link, cell_of, flag_of, interval_notes
from eval_metrics.report.exhibits.entries import Entry
from eval_metrics.report.exhibits.exhibit import Exhibit
from eval_metrics.report.exhibits.notes import errors_note, left_out_note, scope_notes
from eval_metrics.report.units import PERCENT

NOT_SHOWN = "not shown"


def differences_table(exhibit: Exhibit, link: Link) -> Table:
    """With several metrics, each group is a section that has a row for each."""
    style, group_by = exhibit.item.style, exhibit.item.group_by
    entries = [entry for entry in exhibit.printed if entry.value is not None]
    rows = []
    for entry in entries:
        quantity, compared = exhibit.quantity(entry), entry.compared
        assert compared is not None
        cells = [
            Cell(quantity.titled(quantity.name)),
            Cell(f"{compared.n}/{compared.baseline_n}", sort_value=compared.n),
            quantity.format.cell(compared.value),
            quantity.format.cell(compared.baseline_value),
            cell_of(exhibit, entry, link),
            Cell(p_value(compared.p_adjusted), sort_value=compared.p_adjusted),
            Cell(verdict(entry)),
        ]
        rows.append(Row(cells, exhibit.label(entry, group_by), flag_of([entry.cohort])))
    numeric = map(Heading, ["n", "Value", "Baseline", "Difference", "p"])
    headings = [Heading("Metric", numeric=False), *numeric, Heading("Verdict", numeric=False)]
    notes = [
        *scope_notes(exhibit),
        *_reading_notes(exhibit, entries, rows),
        errors_note(exhibit, exhibit.printed),
        left_out_note(_without_values(exhibit)),
    ]
    return Table(
        headings,
        rows,
        exhibit.caption,
        section_heading=style.field_label(group_by[0]),
        notes=list(filter(None, notes)),
        footnotes=FOOTNOTES,
    )


def verdict(entry: Entry) -> str:
    """Whether a difference is shown, and which way it goes."""
    if entry.value is None:
        return NULL
    if not entry.is_shown:
        return NOT_SHOWN
    is_higher, higher_is_better = entry.value > 0, entry.column.metric.higher_is_better
    if higher_is_better is None:
        return "shown higher" if is_higher else "shown lower"
    return "shown better" if is_higher == higher_is_better else "shown worse"


def _reading_notes(exhibit: Exhibit, entries: list[Entry], rows: Sequence[Row]) -> Iterator[str]:
    yield "n counts the runs of each side, and both values have the weights of the difference."
    if any(exhibit.quantity(entry).unit == PERCENT for entry in entries):
        yield "Rates differ by percentage points."
    yield from interval_notes(exhibit, rows)
    yield exhibit.scope.test_note
    if any(_excludes_zero(entry) and not entry.is_shown for entry in entries):
        yield "Intervals are not adjusted, so one may exclude 0 by chance: go by the verdict."


def _excludes_zero(entry: Entry) -> bool:
    return (entry.low is not None and entry.low > 0) or (entry.high is not None and entry.high < 0)


def _without_values(exhibit: Exhibit) -> list[str]:
    """Each metric that no group has, and each group's metric that only others have."""
    with_values = {entry.column.name for entry in exhibit.printed if entry.value is not None}
    names = []
    for entry in exhibit.printed:
        if entry.value is None:
            name, group = exhibit.quantity(entry).name, exhibit.label(entry, exhibit.item.group_by)
            names.append(f"{name} for {group}" if entry.column.name in with_values else name)
    return names

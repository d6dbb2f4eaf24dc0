"""Differences from a baseline as a table, each row saying whether its difference is shown."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from eval_metrics.errors import listed
from eval_metrics.present.numbers import NULL, p_value
from eval_metrics.present.table import Cell, Heading, Row, Table
from eval_metrics.report.exhibits.cells import FOOTNOTES, Link, cell_of, flag_of, interval_notes
from eval_metrics.report.exhibits.entries import Entry, deserves_a_row, grouped
from eval_metrics.report.exhibits.exhibit import Exhibit
from eval_metrics.report.exhibits.notes import left_out_note, scope_notes
from eval_metrics.report.units import PERCENT

_RUNS = Heading("n", definition="The runs of each side that are compared.")
_ERRORS = Heading("Errors", definition="The runs of each side that ended with no outcome.")
_VERDICT = Heading(
    "Verdict", numeric=False, definition="Whether the difference is more than chance would give."
)


def differences_table(exhibit: Exhibit, link: Link) -> Table:
    """With several metrics, each group is a section that has a row for each."""
    group_by = exhibit.item.group_by
    groups = grouped(exhibit.printed, lambda entry: entry.key(group_by)).values()
    entries = [entry for group in groups for entry in _worth_a_row(group)]
    titles = [exhibit.quantity(entry).title for entry in entries]
    has_sections = len(set(titles)) > 1
    has_errors = any(sum(entry.errors_compared) for entry in entries)
    rows, is_even = [], _is_even(entries)
    for entry, title in zip(entries, titles, strict=True):
        group, cells = (
            exhibit.label(entry, group_by),
            _cells(exhibit, entry, link, has_errors, is_even),
        )
        label, section = (title, group) if has_sections else (group, "")
        rows.append(Row([Cell(label), *cells], section, flag_of(exhibit, [entry])))
    field, spanner = exhibit.item.style.field_label(group_by[0]), "" if has_sections else titles[0]
    headings = [
        Heading("Metric" if has_sections else field, numeric=False),
        *([_RUNS, _ERRORS] if has_errors else [_RUNS]),
        *(Heading(text, spanner=spanner) for text in ("Value", "Baseline", "Difference")),
        Heading("Adjusted p"),
        _VERDICT,
    ]
    notes = [
        *scope_notes(exhibit),
        *_reading_notes(exhibit, entries, rows),
        _other_errors_note(exhibit, entries),
        left_out_note(_left_out(exhibit, entries)),
    ]
    return Table(
        headings,
        rows,
        exhibit.caption,
        section_heading=field,
        notes=list(filter(None, notes)),
        footnotes=FOOTNOTES,
    )


def verdict(entry: Entry) -> str:
    """Whether a difference is shown, and which way it goes."""
    if entry.value is None:
        return NULL
    if not entry.is_shown:
        return "inconclusive"
    is_higher, higher_is_better = entry.value > 0, entry.column.metric.higher_is_better
    if higher_is_better is None:
        return "shown higher" if is_higher else "shown lower"
    return "shown better" if is_higher == higher_is_better else "shown worse"


def _worth_a_row(group: list[Entry]) -> list[Entry]:
    with_values = [entry for entry in group if entry.value is not None]
    return with_values or (group[:1] if deserves_a_row(group) else [])


def _cells(
    exhibit: Exhibit, entry: Entry, link: Link, has_errors: bool, is_even: bool
) -> list[Cell]:
    form, compared = exhibit.quantity(entry).format, entry.compared
    assert compared is not None
    counts = [
        Cell(f"{compared.n:,}", sort_value=compared.n)
        if is_even
        else _both_sides(compared.n, compared.baseline_n)
    ]
    if has_errors:
        errors = entry.errors_compared
        counts.append(replace(_both_sides(*errors), warns=errors[0] > 0))
    return [
        *counts,
        form.cell(compared.value),
        form.cell(compared.baseline_value),
        cell_of(exhibit, entry, link),
        Cell(p_value(compared.p_adjusted), sort_value=compared.p_adjusted),
        Cell(verdict(entry)),
    ]


def _is_even(entries: list[Entry]) -> bool:
    """Whether each difference has as many runs on one side as on the other."""
    return all(e.compared and e.compared.n == e.compared.baseline_n for e in entries)


def _both_sides(own: int, baseline: int) -> Cell:
    return Cell(f"{own:,} vs {baseline:,}", sort_value=own)


def _other_errors_note(exhibit: Exhibit, entries: list[Entry]) -> str:
    """No errored run goes unmentioned, though the column has only those that are compared."""
    others: dict[str, int] = {}
    for entry in entries:
        assert entry.compared is not None
        label = exhibit.label(entry, exhibit.item.group_by)
        count = entry.compared.errors - entry.errors_compared[0]
        others[label] = min(count, others.get(label, count))
    found = [f"{count:,} of {label}" for label, count in others.items() if count]
    return f"Errored runs among those left out: {listed(found, most=6)}." if found else ""


def _reading_notes(exhibit: Exhibit, entries: list[Entry], rows: Sequence[Row]) -> Iterator[str]:
    if not _is_even(entries):
        yield "Counts are the row's runs vs the baseline's."
    else:
        yield "n counts the runs of each side."
        if any(sum(entry.errors_compared) for entry in entries):
            yield "Errors are the row's vs the baseline's."
    if exhibit.scope.within and any(e.compared and not e.compared.is_pooled for e in entries):
        yield "Both values are averaged over the same mix of tasks."
    if any(exhibit.quantity(entry).unit == PERCENT for entry in entries):
        yield "Rates differ by percentage points."
    yield from interval_notes(exhibit, rows)
    yield exhibit.scope.test_note
    if any(_excludes_zero(entry) and not entry.is_shown for entry in entries):
        yield "The test is stricter than an interval, which may exclude 0: go by the verdict."


def _excludes_zero(entry: Entry) -> bool:
    return (entry.low is not None and entry.low > 0) or (entry.high is not None and entry.high < 0)


def _left_out(exhibit: Exhibit, kept: list[Entry]) -> list[str]:
    """Each metric that no group has, and each group's metric that only others have."""
    with_rows, names = {entry.column.name for entry in kept}, []
    places = {(entry.column.name, *entry.group.values()) for entry in kept}
    for entry in exhibit.printed:
        name = exhibit.quantity(entry).name
        if entry.column.name not in with_rows:
            names += [] if exhibit.item.optional else [name]
        elif (entry.column.name, *entry.group.values()) not in places:
            names.append(f"{name} for {exhibit.label(entry, exhibit.item.group_by)}")
    return names

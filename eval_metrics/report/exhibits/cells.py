"""An entry as a table's cell, with the marks that are true of it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from eval_metrics.engine.nulls import Reason
from eval_metrics.errors import counted
from eval_metrics.present.numbers import NO_BOUND
from eval_metrics.present.table import Cell, Row
from eval_metrics.report.exhibits.entries import Entry
from eval_metrics.report.exhibits.exhibit import Exhibit
from eval_metrics.report.exhibits.notes import (
    DRY_RUN_MARK,
    DRY_RUN_NOTE,
    PARTIAL_MARK,
    PARTIAL_NOTE,
    intervals_phrase,
)

# Gives the address, on a web page, of what lies behind an entry.
Link = Callable[[Entry], str]

ERRORS_MARK = "§"
_NULL_MARKS = {Reason.UPSTREAM_MISSING: "a", Reason.DENOMINATOR_ZERO: "b"}
FOOTNOTES = {
    **{mark: f"No value: {reason}." for reason, mark in _NULL_MARKS.items()},
    DRY_RUN_MARK: DRY_RUN_NOTE,
    PARTIAL_MARK: PARTIAL_NOTE,
}


def cell_of(exhibit: Exhibit, entry: Entry, link: Link) -> Cell:
    # Other tables have a column for the errors.
    marks = ERRORS_MARK if exhibit.item.columns_by and entry.cohort.errors else ""
    cell = replace(exhibit.cell(entry), link=link(entry), warns=bool(marks))
    if entry.null:
        return replace(cell, marks=_NULL_MARKS[entry.null.reason] + marks)
    marks += DRY_RUN_MARK if entry.has_dry_runs else ""
    marks += PARTIAL_MARK if entry.is_partial else ""
    return replace(cell, marks=marks, emphasis=entry.standing)


def flag_of(exhibit: Exhibit, line: Sequence[Entry]) -> str:
    """What undermines the row of these entries. Errors are marked in the cells that have them."""
    row = {name: line[0].group.get(name) for name in exhibit.item.row_fields}
    found = [
        f"Lacks {each.missing:,} of {counted(each.tasks, 'task')}."
        for each in exhibit.scope.shortfalls
        if each.group.items() <= row.items()
    ]
    cohorts = {entry.key(exhibit.item.columns_by): entry.cohort for entry in line}
    if dry_runs := sum(cohort.dry_runs for cohort in cohorts.values()):
        found.append(f"Has {counted(dry_runs, 'dry run')}.")
    return " ".join(found)


def interval_notes(exhibit: Exhibit, rows: Sequence[Row]) -> Iterator[str]:
    intervals = [cell.interval for row in rows for cell in row.cells]
    if any(intervals):
        yield f"Brackets hold {intervals_phrase(exhibit)}."
    if any(NO_BOUND in interval for interval in intervals):
        yield f"A bound shown as {NO_BOUND} needs more runs."

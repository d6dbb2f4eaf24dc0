"""An entry as a table's cell, with the marks that are true of it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from eval_metrics.engine.nulls import Reason
from eval_metrics.errors import counted
from eval_metrics.present.numbers import NO_BOUND
from eval_metrics.present.table import Cell, Row
from eval_metrics.report.exhibits.entries import Census, Entry
from eval_metrics.report.exhibits.exhibit import Exhibit
from eval_metrics.report.exhibits.notes import DRY_RUN_MARK, DRY_RUN_NOTE, intervals_phrase

# Gives the address, on a web page, of what lies behind an entry.
Link = Callable[[Entry], str]

_PARTIAL_MARK, ERRORS_MARK = "‡", "§"
_NULL_MARKS = {Reason.UPSTREAM_MISSING: "a", Reason.DENOMINATOR_ZERO: "b"}
FOOTNOTES = {
    **{mark: f"No value: {reason}." for reason, mark in _NULL_MARKS.items()},
    DRY_RUN_MARK: DRY_RUN_NOTE,
    _PARTIAL_MARK: "From only some of the runs.",
}


def cell_of(exhibit: Exhibit, entry: Entry, link: Link) -> Cell:
    cell = replace(exhibit.cell(entry), link=link(entry))
    # Other tables have a column for the errors.
    marks = ERRORS_MARK if exhibit.item.columns_by and entry.cohort.errors else ""
    if entry.null:
        return replace(cell, marks=_NULL_MARKS[entry.null.reason] + marks)
    marks += DRY_RUN_MARK if entry.has_dry_runs else ""
    if not entry.compared and entry.behind and entry.behind.runs < entry.cohort.runs:
        marks += _PARTIAL_MARK
    return replace(cell, marks=marks, emphasis=entry.standing)


def flag_of(cohorts: Sequence[Census]) -> str:
    """What undermines a row that has these groups of runs."""
    counts = {
        "errored run": sum(cohort.errors for cohort in cohorts),
        "dry run": sum(cohort.dry_runs for cohort in cohorts),
    }
    found = [counted(count, noun) for noun, count in counts.items() if count]
    return f"Has {' and '.join(found)}." if found else ""


def interval_notes(exhibit: Exhibit, rows: Sequence[Row]) -> Iterator[str]:
    intervals = [cell.interval for row in rows for cell in row.cells]
    if any(intervals):
        yield f"Brackets hold {intervals_phrase(exhibit)}."
    if any(NO_BOUND in interval for interval in intervals):
        yield f"A bound shown as {NO_BOUND} needs more runs."

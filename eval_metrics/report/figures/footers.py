"""The small print under a figure, so that it can be read without its caption."""

from collections.abc import Iterator, Sequence

from eval_metrics.errors import counted
from eval_metrics.report.exhibits.entries import Entry, deserves_a_row, grouped, has_values
from eval_metrics.report.exhibits.exhibit import Exhibit
from eval_metrics.report.exhibits.notes import (
    DRY_RUN_MARK,
    DRY_RUN_NOTE,
    PARTIAL_NOTE,
    errors_among,
    evidence_sentence,
    intervals_phrase,
    left_out_note,
    scope_notes,
    span_text,
)
from eval_metrics.report.figures.points import SHOWN_MARK, partial_mark
from eval_metrics.report.layout.items import BARS, CDF, DOTS, SCATTER


def footer_of(exhibit: Exhibit) -> str:
    drawn = [entry for entry in exhibit.printed if entry.value is not None]
    notes = [
        *_interval_notes(exhibit, drawn),
        *scope_notes(exhibit),
        *_mark_notes(exhibit, drawn),
        _errors_note(exhibit),
        left_out_note(list(_left_out(exhibit))),
        "Synthetic data." if exhibit.synthetic else "",
    ]
    return " ".join(filter(None, notes))


def _interval_notes(exhibit: Exhibit, drawn: Sequence[Entry]) -> Iterator[str]:
    plot, census = exhibit.item.plot, exhibit.scope.census
    if plot != CDF and any(entry.has_bounds for entry in drawn):
        counts = counted(census.runs, "run")
        if census.tasks is not None:
            counts = f"{counted(census.tasks, 'task')}, {counts}"
        yield f"Whiskers: {intervals_phrase(exhibit)} ({counts})."
        if any(entry.has_bounds and None in (entry.low, entry.high) for entry in drawn):
            yield "Dotted: too few runs for a bound."
    else:
        yield evidence_sentence(exhibit.scope)
    if plot == DOTS and not all(entry.has_bounds for entry in drawn):
        yield "Hollow: no interval."
    if sizes := [entry.behind.runs for entry in drawn if entry.behind]:
        mark = {CDF: "curve", BARS: "bar"}.get(plot, "point")
        yield f"Runs per {mark}: {span_text(sizes)}."


def _mark_notes(exhibit: Exhibit, drawn: Sequence[Entry]) -> Iterator[str]:
    if exhibit.item.baseline is not None:
        marked = f"It is marked {SHOWN_MARK}." if any(e.is_shown for e in drawn) else "None is."
        yield f"{exhibit.scope.test_note} {marked}"
    if any(entry.has_dry_runs for entry in drawn):
        has_marks = exhibit.item.plot in (DOTS, BARS)
        yield f"{DRY_RUN_MARK}{DRY_RUN_NOTE}" if has_marks else DRY_RUN_NOTE
    if mark := partial_mark(exhibit, drawn):
        yield f"{mark}{PARTIAL_NOTE}"


def _errors_note(exhibit: Exhibit) -> str:
    """The errors that no group's label gives."""
    item, first = exhibit.item, exhibit.printed[0]
    if first.compared and (errors := first.compared.baseline_errors):
        return f"Errored runs of the baseline: {errors:,}."
    has_labels = item.group_by or any(panel.series_by for panel in item.panels)
    if not has_labels and (errors := errors_among(exhibit.printed)):
        return f"Errored runs: {errors:,}."
    return ""


def _left_out(exhibit: Exhibit) -> Iterator[str]:
    """The columns that have no value, and the groups that lack all of a panel's."""
    item = exhibit.item
    columns = grouped(exhibit.printed, lambda entry: entry.column.name).values()
    if not item.optional:
        yield from (exhibit.quantity(each[0]).name for each in columns if not has_values(each))
    for panel in grouped(exhibit.printed, lambda entry: entry.panel).values():
        if item.group_by and has_values(panel):
            for row in grouped(panel, lambda entry: entry.key(item.group_by)).values():
                is_half_a_point = item.plot == SCATTER and any(entry.null for entry in row)
                if is_half_a_point or not deserves_a_row(row):
                    yield exhibit.label(row[0], item.group_by)

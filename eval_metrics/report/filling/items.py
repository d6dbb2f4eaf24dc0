"""Fill a layout's items from the evidence, or say why one cannot be filled."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from eval_metrics.engine.study import Study
from eval_metrics.report.exhibits.entries import Entry, grouped, has_values
from eval_metrics.report.exhibits.exhibit import CannotFillError, Exhibit, NotApplicableError, Scope
from eval_metrics.report.exhibits.quantities import quantities_of
from eval_metrics.report.filling.counting import census_of
from eval_metrics.report.filling.findings import findings_of
from eval_metrics.report.filling.fitting import fitted, parts_of
from eval_metrics.report.filling.measuring import Measured
from eval_metrics.report.filling.naming import caption_of, file_names
from eval_metrics.report.filling.ordering import in_order
from eval_metrics.report.filling.parts import fill_part
from eval_metrics.report.filling.sweeps import is_sweep, measure_sweep
from eval_metrics.report.layout.items import BARS, DOTS, FIGURE, Item, Layout

MAX_DOTS, MAX_POINTS = 150, 1000


class _Piece(NamedTuple):
    """What makes one exhibit: a part's entries, of one metric if the item is split by metric."""

    values: dict[str, str]
    metric: str
    measured: Measured
    entries: list[Entry]


def fill(study: Study, item: Item, layout: Layout) -> list[Exhibit]:
    parts = _measured_parts(study, item, layout.confidence)
    causes = list(dict.fromkeys(cause for _, part in parts for cause in part.null_causes))
    pieces = []
    for values, part in parts:
        entries = in_order(_worth_keeping(part), part.item)
        by_metric = grouped(entries, lambda e: e.column.metric.name if item.split_metrics else "")
        pieces += [
            _Piece(values, metric, part, own)
            for metric, own in by_metric.items()
            if has_values(entry for entry in own if entry.is_printed)
        ]
    if not pieces:
        raise CannotFillError(f"It has no values: {'; '.join(causes) or 'nothing to count'}.")
    _check_size(item, pieces)
    return _exhibits(study, item, layout, pieces)


def _measured_parts(
    study: Study, item: Item, confidence: float
) -> list[tuple[dict[str, str], Measured]]:
    """A part that cannot be filled is left out. If none can, the first one's reason is given."""
    if is_sweep(item):
        parts = measure_sweep(study, item)
        return [({name: p.entries[0].group[name] for name in item.split_by}, p) for p in parts]
    unknown = set(item.condition.fields if item.condition else ()) - study.evidence.fields
    if item.optional and unknown:
        raise NotApplicableError(f"No input has the field {min(unknown)}.")
    selected, _ = study.select(item.condition)
    item = fitted(study, item, selected)
    measured, reasons = [], []
    for values, runs in parts_of(study, item, selected):
        try:
            measured.append((values, fill_part(study, item, runs, confidence)))
        except CannotFillError as reason:
            reasons.append(reason)
    if not measured:
        raise reasons[0]
    return measured


def _worth_keeping(part: Measured) -> list[Entry]:
    """A table's CSV has all that was asked for. A figure's needs no unprinted nulls."""
    if part.item.kind == FIGURE:
        return [entry for entry in part.entries if entry.is_printed or entry.value is not None]
    return part.entries


def _check_size(item: Item, pieces: list[_Piece]) -> None:
    most = MAX_DOTS if item.plot in (DOTS, BARS) else MAX_POINTS
    if item.kind == FIGURE and (points := max(len(piece.entries) for piece in pieces)) > most:
        raise CannotFillError(
            f"It has {points:,} points, and a figure of this kind takes up to {most:,}. "
            "Filter it, split it, give it a limit, or make it a table."
        )


def _exhibits(study: Study, item: Item, layout: Layout, pieces: list[_Piece]) -> list[Exhibit]:
    quantities = quantities_of([entry for piece in pieces for entry in piece.entries], item.style)
    varying = {n for piece in pieces for n, v in piece.values.items() if v != pieces[0].values[n]}
    # The name of an experiment is part of a file's only where it is needed or was asked for.
    named = [name for name in pieces[0].values if name in varying or name in item.split_by]
    keys = [(*(piece.values[name] for name in named), piece.metric) for piece in pieces]
    if not item.split_metrics:
        keys = [key[:-1] for key in keys]
    exhibits = []
    for name, (values, metric, part, entries) in zip(
        file_names(item.name, keys), pieces, strict=True
    ):
        scope = _scope(study, part, entries)
        subject = quantities[entries[0].column.name].subject if metric else ""
        stated = {field: value for field, value in values.items() if value or field in varying}
        caption = caption_of(part.item, subject, stated, scope, entries, synthetic=layout.synthetic)
        place = stated if varying else {}
        of_split = {field: values[field] for field in named}
        exhibits.append(
            Exhibit(
                part.item,
                name,
                caption,
                layout.confidence,
                layout.synthetic,
                scope,
                [replace(entry, group=of_split | entry.group) for entry in entries],
                quantities,
                findings_of(part, entries, quantities, place),
                part.notices,
                place,
            )
        )
    return exhibits


def _scope(study: Study, part: Measured, entries: list[Entry]) -> Scope:
    is_behind = np.zeros(len(study.evidence.runs), bool)
    for entry in entries:
        if entry.is_printed and entry.value is not None:
            is_behind[entry.members] = True
    census = census_of(study, np.flatnonzero(is_behind))
    # A number from a single task is about that task, whatever was asked for.
    has_several_tasks = any(entry.cohort.tasks != 1 for entry in entries)
    is_sampled = study.samples_tasks(part.item.tasks) and has_several_tasks
    return replace(part.scope, census=census, is_sampled=is_sampled)

"""Sentences that say what an exhibit shows, under the names that it uses."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial

from eval_metrics.analysis.ranking.boards import Board
from eval_metrics.analysis.views.ranking import board_answer
from eval_metrics.engine.registry import MetricColumn
from eval_metrics.errors import listed
from eval_metrics.report.exhibits.differences import verdict
from eval_metrics.report.exhibits.entries import Entry, grouped
from eval_metrics.report.exhibits.notes import shortfall_sentence
from eval_metrics.report.exhibits.quantities import Quantity
from eval_metrics.report.filling.measuring import Measured
from eval_metrics.report.layout.items import Item
from eval_metrics.report.units import PERCENT


def findings_of(
    part: Measured,
    entries: Sequence[Entry],
    quantities: Mapping[str, Quantity],
    place: Mapping[str, str],
) -> list[str]:
    """What the entries show in the item's first column, led by the runs that it is true of."""
    item, column = part.item, part.item.columns[0]
    own = [entry for entry in entries if entry.column == column and entry.value is not None]
    if own and part.board:
        sentences = [_board_finding(item, quantities[column.name], part.board)]
        sentences.append(shortfall_sentence(item.style, part.scope.shortfalls))
    elif own and item.baseline is not None:
        sentences = [_differences_finding(item, own)]
    else:
        return []
    finding, scope = " ".join(filter(None, sentences)), ", ".join(_scope(part, own[0], place))
    return [f"{scope[0].upper()}{scope[1:]}: {finding}" if scope else finding]


def _scope(part: Measured, entry: Entry, place: Mapping[str, str]) -> Iterator[str]:
    if place:
        yield f"in {part.item.style.group_label(place, place.values())}"
    if own_filter := part.item.source.text("filter", None):
        yield f"where {' '.join(own_filter.split())}"
    if part.scope.shortfalls and entry.cohort.tasks:
        yield f"on only {entry.cohort.tasks:,} of the {part.scope.shortfalls[0].tasks:,} tasks"


def _board_finding(item: Item, quantity: Quantity, board: Board) -> str:
    """`rank`'s answer about the item's first column."""
    [by], column = board.cohorts.fields, item.columns[0]
    unit = quantity.symbol if quantity.symbol in ("", PERCENT) else f" {quantity.symbol}"
    label = partial(item.style.value_label, by)
    rows = [replace(row, system=label(row.system)) for row in board.rows]
    pairs = [replace(pair, a=label(pair.a), b=label(pair.b)) for pair in board.pairs]
    labelled = column._replace(name=_in_a_sentence(_name(item, column)))
    return board_answer(
        replace(board, rows=rows, pairs=pairs), labelled, replace(quantity.format, suffix=unit)
    )


def _differences_finding(item: Item, own: Sequence[Entry]) -> str:
    """What is shown of the differences in the item's first column, whose entries these are."""
    style, [by], column = item.style, item.group_by, item.columns[0]
    clauses = []
    for said, alike in sorted(grouped(own, verdict).items(), reverse=True):
        names = listed([style.value_label(by, entry.group[by]) for entry in alike], most=5)
        clauses.append(f"{said if alike[0].is_shown else 'no difference is shown'} for {names}")
    baseline = style.value_label(by, item.baseline or "")
    return f"{_name(item, column)}, against {baseline}: {'; '.join(clauses)}."


def _name(item: Item, column: MetricColumn) -> str:
    return ", ".join(filter(None, item.style.column_label(column)))


def _in_a_sentence(name: str) -> str:
    return name[0].lower() + name[1:] if name[1:].islower() else name

"""Sentences that say what an exhibit shows, under the names that it uses."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from eval_metrics.analysis.ranking.boards import Board
from eval_metrics.analysis.views.ranking import board_answer
from eval_metrics.engine.registry import MetricColumn
from eval_metrics.errors import listed
from eval_metrics.report.exhibits.differences import verdict
from eval_metrics.report.exhibits.entries import Entry, grouped
from eval_metrics.report.layout.items import Item


def board_finding(item: Item, column: MetricColumn, by: str, board: Board) -> str:
    """`rank`'s answer."""
    label = partial(item.style.value_label, by)
    rows = [replace(row, system=label(row.system)) for row in board.rows]
    pairs = [replace(pair, a=label(pair.a), b=label(pair.b)) for pair in board.pairs]
    labelled = column._replace(name=_in_a_sentence(_name(item, column)))
    return board_answer(replace(board, rows=rows, pairs=pairs), labelled)


def differences_finding(item: Item, entries: Sequence[Entry]) -> str:
    """What is shown of the differences in the item's first column."""
    style, [by], column = item.style, item.group_by, item.columns[0]
    own = [entry for entry in entries if entry.column == column and entry.value is not None]
    if not own:
        return ""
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

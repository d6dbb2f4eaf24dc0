"""A leaderboard, led by what it shows."""

from typing import TYPE_CHECKING

from eval_metrics.analysis.views.wording import format_of, group_name, in_words, intervals_note
from eval_metrics.engine.registry import MetricColumn
from eval_metrics.errors import counted
from eval_metrics.present.numbers import NULL, NumberFormat
from eval_metrics.present.table import Cell, Table
from eval_metrics.present.view import View

if TYPE_CHECKING:
    from eval_metrics.analysis.ranking import Extras, Ranking
    from eval_metrics.analysis.ranking.boards import Board, Place

_SHARE = NumberFormat(3, whole=1)
_RANKS = "Rank is the range that tests of all pairs allow after Holm's adjustment."
_PAIRED = (
    "Two systems whose intervals overlap can still be told apart, since they are compared task by "
    "task."
)
_FRONTIER = "A system is on the frontier if no other is both cheaper and better."


def ranking_view(result: "Ranking") -> View:
    answer, tables = [], []
    for board, extras in zip(result.boards, result.extras, strict=True):
        where = f"In {group_name(board.group)}: " if len(result.boards) > 1 else ""
        answer.append(where + board_answer(board, result.column))
        tables.append(_table(result, board, extras))
    notes = []
    if any(board.pairs for board in result.boards):
        notes.append(f"{_RANKS} {_PAIRED}" if result.has_tasks else _RANKS)
    if any("frontier" in extras for extras in result.extras):
        notes.append(f"Cost is the mean of a run, in US dollars. {_FRONTIER}")
    return View("Leaderboard", answer, tables=tables, notes=notes, warnings=result.warnings)


def board_answer(board: "Board", column: MetricColumn, form: NumberFormat | None = None) -> str:
    ranked = [row for row in board.rows if row.value is not None]
    if not ranked:
        why = "they have no task in common" if board.runs_left_out else "none has a value"
        return f"The systems cannot be ranked on {column.name}, since {why}."
    first, form = ranked[0], form or format_of(column, (row.value for row in ranked))
    figure = f"{column.name} {form.text(first.value)}"
    if len(ranked) == 1:
        return f"Only {_name(first)} has a result, with {figure}, so there is nothing to rank."
    if board.obstacle:
        return f"The systems cannot be ranked on {column.name}, since {board.obstacle}."
    if column.metric.higher_is_better is None:
        return f"{_name(first)} is the highest, with {figure}."
    if board.leader:
        few = {2: "the other system", 3: "both others"}
        others = few.get(len(ranked), f"all {len(ranked) - 1:,} others")
        sentences = [f"{_name(first)} leads, with {figure}, and is shown to beat {others}."]
    elif first.rank_high == 1 and board.unscored_errors:
        sentences = [
            f"No system is shown to lead. {_name(first)} is first, with {figure}, but that leaves "
            f"out {counted(board.unscored_errors, 'run')} of it that errored."
        ]
    elif first.rank_high == 1:
        unranked = in_words([_name(row) for row in board.rows if row.value is None])
        sentences = [f"{_name(first)} is first, but there is no value for {unranked}."]
    else:
        beaten = {pair.b for pair in board.pairs if pair.a == first.system and pair.shown}
        tied = [_name(row) for row in ranked if row.system not in beaten]
        sentences = [
            f"No system is shown to lead. {tied[0]} is first, with {figure}, but cannot be told "
            f"apart from {in_words(tied[1:])}."
        ]
    below = [pair for pair in board.pairs if not pair.shown and pair.a != first.system]
    if board.leader and len(below) == 1:
        sentences.append(f"{below[0].a} and {below[0].b} cannot be told apart.")
    return " ".join(sentences)


def _name(row: "Place") -> str:
    return row.system or "(no name)"


def _rank(row: "Place") -> str:
    if row.rank_low is None:
        return NULL
    return str(row.rank_low) if row.rank_low == row.rank_high else f"{row.rank_low}–{row.rank_high}"


def _table(result: "Ranking", board: "Board", extras: "Extras") -> Table:
    rows, form = board.rows, format_of(result.column, (row.value for row in board.rows))
    columns: dict[str, list[Cell | str | int]] = {
        "Rank": list(map(_rank, rows)),
        result.metric: [form.cell(row.value, row.low, row.high) for row in rows],
        "Tasks": [row.tasks for row in rows],
        "Runs": [row.runs for row in rows],
        "Errors": [row.errors for row in rows],
    }
    if "k" in extras:
        for key, symbol in (("pass_at_k", "@"), ("pass_hat_k", "^")):
            columns[f"pass{symbol}{extras['k'][0]}"] = list(map(_SHARE.cell, extras[key]))
    if "cost" in extras:
        columns["Cost"] = list(map(NumberFormat.fitting(extras["cost"]).cell, extras["cost"]))
    if "frontier" in extras:
        words = {True: "yes", False: "no", None: NULL}
        columns["Frontier"] = [words[each] for each in extras["frontier"]]
    tasks, runs = max(row.tasks for row in rows), sum(row.runs for row in rows)
    tasks = tasks if result.has_tasks else 0
    note = intervals_note(result.confidence, sampled=board.tasks_sampled, tasks=tasks, runs=runs)
    notes = [note] if any(row.value is not None for row in rows) else []
    if board.runs_left_out:
        lost = counted(board.runs_left_out, "run")
        if board.tasks_left_out:
            lost = f"{counted(board.tasks_left_out, 'task')} ({lost})"
        notes.append(f"Left out, since not every system has a result for them: {lost}.")
    return Table.of(
        [result.by.replace("_", " ").capitalize(), *columns],
        zip(map(_name, rows), *columns.values(), strict=True),
        title=group_name(board.group),
        notes=notes,
    )

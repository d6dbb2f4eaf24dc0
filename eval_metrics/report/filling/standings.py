"""Mark how systems stand to each other, by `rank`'s tests: the best, its ties, and the frontier."""

from dataclasses import replace

from eval_metrics.analysis.ranking.boards import Board, boards, on_frontier
from eval_metrics.analysis.scorers import why_not_comparable
from eval_metrics.columns.columns import Array
from eval_metrics.engine.registry import MetricColumn
from eval_metrics.engine.study import Study
from eval_metrics.errors import listed
from eval_metrics.notices import Notice
from eval_metrics.report.exhibits.entries import Entry, grouped, has_values
from eval_metrics.report.filling.balancing import (
    Rivals,
    deciding_metrics,
    rivals_of,
    with_unlike_tasks,
)
from eval_metrics.report.filling.measuring import Measured, runs_of_panel
from eval_metrics.report.layout.items import SCATTER, SHOWN, TABLE, Item


def mark_standings(study: Study, part: Measured, selected: Array, confidence: float) -> None:
    item = part.item
    for at, panel in enumerate(item.panels):
        if item.plot == SCATTER and not any(
            why_not_comparable(column.metric, (study, selected)) for column in panel.columns
        ):
            _mark_frontier(part, at)
        if (rivals := rivals_of(study, item, panel)) is None:
            continue
        runs = runs_of_panel(study, panel, selected)
        unlike = set() if item.balanced else with_unlike_tasks(study, runs, rivals)
        if unlike:
            part.notices.append(_unlike_notice(item, rivals, unlike))
        if item.kind == TABLE and (item.best is not False or item.ranks):
            for column in filter(lambda each: _is_ranked(part, each), panel.columns):
                decides = [column.metric] == deciding_metrics(item, panel)
                among = runs if decides else part.runs[at]
                found = boards(study, column, among, *rivals, confidence, item.tasks)
                if item.balanced and not decides:
                    # Values of different tasks have no best: a crash would pass for a saving.
                    found = [board for board in found if not board.runs_left_out]
                fair = [board for board in found if tuple(board.group.values()) not in unlike]
                _mark_column(part, column, rivals, fair)


def _is_ranked(part: Measured, column: MetricColumn) -> bool:
    if column.key not in column.metric.kind.compared_keys:
        return False
    if not has_values(entry for entry in part.entries if entry.column.name == column.name):
        return False
    is_first = column == part.item.columns[0]
    return column.metric.higher_is_better is not None or (part.item.ranks and is_first)


def _mark_column(part: Measured, column: MetricColumn, rivals: Rivals, found: list[Board]) -> None:
    item = part.item
    marked: dict[tuple[str, ...], Entry] = {}
    entries = (e for e in part.entries if e.column.name == column.name and e.value is not None)
    groups = grouped(entries, lambda entry: entry.key(rivals.within))
    is_first = column == item.columns[0]
    for board in found:
        group = groups.get(tuple(board.group.values()), [])
        by_system = {entry.group[rivals.by]: entry for entry in group}
        if is_first and item.ranks and len(by_system) > 1:
            for row in board.rows:
                if row.system in by_system and row.rank_low and row.rank_high:
                    ranks = row.rank_low, row.rank_high
                    by_system[row.system] = replace(by_system[row.system], ranks=ranks)
        higher_is_better = column.metric.higher_is_better
        if item.best is not False and higher_is_better is not None and not board.obstacle:
            _mark_best(by_system, board, higher_is_better=higher_is_better)
            if item.best == SHOWN and any(e.standing == "tied" for e in by_system.values()):
                by_system = {name: replace(e, standing="") for name, e in by_system.items()}
        marked |= {tuple(entry.group.values()): entry for entry in by_system.values()}
        if is_first and group and not rivals.within:
            part.board = board
    part.entries = [
        marked.get(tuple(entry.group.values()), entry) if entry.column == column else entry
        for entry in part.entries
    ]


def _mark_best(by_system: dict[str, Entry], board: Board, *, higher_is_better: bool) -> None:
    """Where all the values are the same, none is the best."""
    values = {name: entry.value for name, entry in by_system.items() if entry.value is not None}
    if len(set(values.values())) < 2:
        return
    top = max(values.values()) if higher_is_better else min(values.values())
    best = {name for name, value in values.items() if value == top}
    beaten = {pair.b for pair in board.pairs if pair.shown and pair.a in best}
    for name in values:
        if name in best:
            by_system[name] = replace(by_system[name], standing="best")
        elif name not in beaten:
            by_system[name] = replace(by_system[name], standing="tied")


def _mark_frontier(part: Measured, panel: int) -> None:
    across, up = columns = part.item.panels[panel].columns
    if any(column.metric.higher_is_better is None for column in columns):
        return

    def merits(column: MetricColumn, sign: int) -> dict[tuple[str, ...], float | None]:
        sign = sign if column.metric.higher_is_better else -sign
        own = (e for e in part.entries if e.panel == panel and e.column == column)
        return {tuple(e.group.values()): None if e.value is None else sign * e.value for e in own}

    costs, qualities = merits(across, -1), merits(up, 1)
    found = dict(
        zip(costs, on_frontier(list(costs.values()), list(qualities.values())), strict=True)
    )
    part.entries = [
        replace(e, is_on_frontier=bool(found[tuple(e.group.values())])) if e.panel == panel else e
        for e in part.entries
    ]


def _unlike_notice(item: Item, rivals: Rivals, groups: set[tuple[str, ...]]) -> Notice:
    names = ["/".join(key) for key in sorted(groups)]
    where = f" in {listed(names)}" if rivals.within else ""
    message = (
        f"The values of {rivals.by} ran different mixes of tasks{where}, so their pooled numbers "
        f"are no fair comparison. Add balanced = true to the {item.kind} in the layout."
    )
    return Notice("report.unequal_tasks", message)

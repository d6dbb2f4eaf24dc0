"""Fill one part of an item from its runs."""

from dataclasses import replace

from eval_metrics.analysis.defaults import EXPERIMENT_FIELDS
from eval_metrics.analysis.design import (
    missing_task_notices,
    mixed_version_notices,
    no_task_notices,
    outage_notices,
    outages,
)
from eval_metrics.columns.columns import Array
from eval_metrics.engine.registry import MetricColumn
from eval_metrics.engine.study import Study
from eval_metrics.errors import counted
from eval_metrics.notices import Notice
from eval_metrics.report.exhibits.entries import grouped
from eval_metrics.report.exhibits.exhibit import CannotFillError
from eval_metrics.report.filling.balancing import rivals_of
from eval_metrics.report.filling.comparing import from_baseline
from eval_metrics.report.filling.leading import from_leader
from eval_metrics.report.filling.limits import limit_remarks, within_limit
from eval_metrics.report.filling.measuring import Measured, measure
from eval_metrics.report.filling.placeholders import resolved
from eval_metrics.report.filling.standings import mark_standings
from eval_metrics.report.layout.items import CDF, SCATTER, Item, Panel
from eval_metrics.report.layout.keys import LEADER


def fill_part(study: Study, item: Item, runs: Array, confidence: float) -> Measured:
    item = resolved(study, item, runs)
    if item.plot == CDF:
        item = replace(item, panels=list(map(_one_column_each, item.panels)))
    every_row = None
    if item.baseline == LEADER:
        part = from_leader(study, item, runs, confidence)
    elif item.baseline is not None:
        part = from_baseline(study, item, runs, confidence)
    else:
        runs, every_row = within_limit(study, item, runs)
        part = measure(study, item, runs, confidence)
        if item.plot == SCATTER:
            _check_scatter(part)
        mark_standings(study, part, runs, confidence)
    remarks = limit_remarks(every_row or part.entries, part.item)
    part.scope = replace(part.scope, remarks=(*part.scope.remarks, *remarks))
    if item.baseline in (None, LEADER):
        part.notices += _design_notices(study, part, runs)
    return part


def _design_notices(study: Study, part: Measured, runs: Array) -> list[Notice]:
    """What `rank` would say of these systems."""
    item = part.item
    if not (rivals := rivals_of(study, item, item.panels[0])):
        return []
    experiments = (name for name in rivals.within if name in EXPERIMENT_FIELDS)
    systems = study.cohorts(runs, [*experiments, rivals.by])
    notices = missing_task_notices(study, systems) if part.scope.shortfalls else []
    if part.scope.unshared_runs:
        message = (
            f"Left out: {counted(part.scope.unshared_runs, 'run')}, since not every system has a "
            "result for their task under the same conditions. To keep them, filter out the system "
            "that lacks them."
        )
        notices.append(Notice("rank.tasks_left_out", message))
    if part.board or item.baseline is not None:
        notices += outage_notices(int((outages(study) & runs).sum()))
    return notices + mixed_version_notices(study, systems) + no_task_notices(study, systems)


def _one_column_each(panel: Panel) -> Panel:
    """A metric's percentiles and its mean are all of one distribution."""
    first: dict[str, MetricColumn | str] = {}
    for column in panel.columns:
        first.setdefault(column.metric.name, column)
    return replace(panel, metrics=list(first.values()))


def _check_scatter(part: Measured) -> None:
    for at, panel in enumerate(part.item.panels):
        own = (e for e in part.entries if e.panel == at and e.is_printed and e.value is not None)
        groups = grouped(own, lambda entry: tuple(entry.group.values())).values()
        points = sum(len(group) == 2 for group in groups)
        names = " and ".join(column.name for column in panel.columns)
        if not points:
            raise CannotFillError(f"No group has both {names}.")
        if points == 1 and part.item.optional:
            raise CannotFillError(f"Only one group has both {names}.")

"""Which systems stand side by side in an item, and whether they ran the same tasks."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from eval_metrics.analysis.defaults import SCORE, SUCCESS
from eval_metrics.analysis.ranking.boards import shared_runs
from eval_metrics.columns.columns import Array, combinations
from eval_metrics.engine.metric import Metric, Summary
from eval_metrics.engine.registry import metrics_of
from eval_metrics.engine.study import Study
from eval_metrics.report.exhibits.exhibit import Shortfall
from eval_metrics.report.filling.counting import all_groups
from eval_metrics.report.layout.items import Item, Panel

# Systems ran unlike tasks if more than this share of their weight would have to move.
_UNLIKE_FROM = 0.05


class Rivals(NamedTuple):
    """The field whose values are set side by side, and the other fields, within which they are."""

    by: str
    within: tuple[str, ...]


def rivals_of(study: Study, item: Item, panel: Panel) -> Rivals | None:
    fields = item.key_fields(panel)
    if study.system_field in fields:
        by = study.system_field
    elif (item.balanced or item.best) and (item.columns_by or item.group_by):
        by = (item.columns_by or item.group_by)[-1]
    else:
        return None
    return Rivals(by, tuple(name for name in fields if name != by))


def deciding_metrics(item: Item, panel: Panel) -> list[Metric]:
    """Those that say which tasks are shared, so that a gap in a cost takes no task from others."""
    metrics = [m for m in metrics_of(panel.columns) if not isinstance(m.basis, Summary)]
    if item.ranks:
        return metrics[:1]
    return [metric for metric in metrics if metric.name in (SUCCESS, SCORE)][:1] or metrics


def on_shared_tasks(
    study: Study, metrics: Sequence[Metric], selected: Array, rivals: Rivals
) -> Array:
    """The runs on the tasks for which each of the systems beside them has one of the metrics."""
    groups, shared = all_groups(study, selected, rivals.within), np.zeros(len(selected), bool)
    with_values = [_with_values(study, [m], selected) for m in metrics] if len(metrics) > 1 else []
    for at in range(len(groups)):
        own = groups.of_run == at
        measured = [m for m, runs in zip(metrics, with_values, strict=False) if runs[own].any()]
        for metric in measured or metrics[:1]:
            shared |= shared_runs(study, metric, own, rivals.by)
    return shared if metrics else selected


def shortfalls_of(
    study: Study, metrics: Sequence[Metric], selected: Array, shared: Array, rivals: Rivals
) -> tuple[Shortfall, ...]:
    """The systems that cost the others tasks. One that has no value at all takes none away."""
    if not study.tasks.named or not (selected & ~shared).any():
        return ()
    fields, task = (*rivals.within, rivals.by), study.tasks.of_run
    groups, with_values = (
        all_groups(study, selected, rivals.within),
        _with_values(study, metrics, selected),
    )
    found = []
    for at in np.unique(groups.of_run[selected & ~shared]).tolist():
        own = (groups.of_run == at) & with_values
        systems, lost = all_groups(study, own, fields), np.setdiff1d(task[own], task[own & shared])
        for place, key in enumerate(systems.keys):
            if missing := len(np.setdiff1d(lost, task[systems.of_run == place])):
                group = dict(zip(fields, key, strict=True))
                found.append(Shortfall(group, missing, study.tasks.count(own)))
    return tuple(found)


def _with_values(study: Study, metrics: Sequence[Metric], selected: Array) -> Array:
    cohorts, found = study.cohorts(selected), np.zeros(len(selected), bool)
    for metric in metrics:
        found[metric.kind.counted(study.tally(metric, cohorts).sample).unit] = True
    return found


def with_unlike_tasks(study: Study, selected: Array, rivals: Rivals) -> set[tuple[str, ...]]:
    """The groups in which the systems' runs are spread differently over the tasks."""
    cohorts = study.cohorts(selected, [*rivals.within, rivals.by])
    runs = np.flatnonzero(cohorts.selected)
    if not study.tasks.named or not len(runs):
        return set()
    groups = all_groups(study, selected, rivals.within)
    group, task = groups.of_run[runs], study.tasks.of_run[runs]
    cell, examples = combinations([cohorts.of_run[runs], task])
    weights = np.bincount(cell) / cohorts.sizes[cohorts.of_run[runs[examples]]]
    # For each task of a group, the least weight that any of the group's systems gives it.
    task_of_cell, firsts = combinations([group[examples], task[examples]])
    least = np.ones(len(firsts))
    np.minimum.at(least, task_of_cell, weights)
    _, one_of_each = combinations([cohorts.of_run[runs]])
    systems, group_of_task = np.bincount(group[one_of_each]), group[examples][firsts]
    least[np.bincount(task_of_cell) < systems[group_of_task]] = 0
    in_common = np.bincount(group_of_task, least)
    return {
        groups.keys[at] for at in np.flatnonzero((in_common < 1 - _UNLIKE_FROM) & (systems > 1))
    }

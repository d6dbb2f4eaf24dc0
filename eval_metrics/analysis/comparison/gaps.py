"""Gaps in a design that matching by task and stratum would otherwise hide."""

from collections.abc import Sequence

import numpy as np

from eval_metrics.columns.columns import Array, Texts
from eval_metrics.columns.numbering import any_alike
from eval_metrics.engine.cohorts import OUTSIDE
from eval_metrics.engine.study import Study
from eval_metrics.runs.runs import Runs
from eval_metrics.stats.sums import Groups

# Where workloads are the tasks, this field may divide each of them further.
SUBTASK = "task_id"


def may_have_subtasks(study: Study) -> bool:
    return study.tasks.fields == ("workload_id",) and not study.settings.task


def has_uneven_subtasks(subtasks: Texts, task: Array, group: Array) -> bool:
    """Whether the groups share some parts of their tasks, but one of them lacks others."""
    runs = np.flatnonzero(subtasks.filled & (group != OUTSIDE))
    if not len(runs):
        return False
    task, group = task[runs], group[runs]
    part = Groups(task, subtasks.values[runs]).index
    with_task, with_part = (
        np.bincount(of_run[Groups(of_run, group).member])[of_run] for of_run in (task, part)
    )
    return bool((with_part > 1).any() and (with_part < with_task).any())


def with_failures_placed(
    stratum: Array,
    fields: Sequence[Texts],
    task: Array,
    group: Array,
    sides: Sequence[Runs],
) -> Array:
    """The strata, merged within each task that has a failure of which the stratum is not known.

    A crash often leaves a run's task but not its stage. In a stratum of its own it would be
    matched with nothing, and so would raise its system's score. It is pooled instead with all the
    strata that it may be of and that more than one group ran. The arrays have an entry for each
    run of the `sides` in turn.
    """
    is_selected = group != OUTSIDE
    errored = np.concatenate([runs.errored for runs in sides]) & is_selected
    failed = np.concatenate([runs.failed for runs in sides]) & is_selected
    if not any((failed & ~field.filled).any() and field.filled.any() for field in fields):
        return stratum
    cell = Groups(task, stratum).index
    is_unplaced = (errored & ~any_alike(cell, is_selected & ~errored)) | (
        failed & ~any_alike(stratum, is_selected & ~failed)
    )
    example = Groups(stratum).member
    values = np.array([field.values[example] for field in fields]).T
    merged = stratum.copy()
    for vague in sorted(set(stratum[is_unplaced].tolist()), key=lambda s: sum(values[s] == 0)):
        is_own = is_unplaced & (stratum == vague)
        may_be = ((values == values[vague]) | (values[vague] == 0)).all(axis=1)
        in_its_tasks = is_selected & may_be[stratum] & any_alike(task, is_own)
        placed = is_selected & may_be[stratum] & ~is_own
        pairs = Groups(stratum[placed], group[placed]).member
        groups = np.bincount(stratum[placed][pairs], minlength=len(values))
        # A group that has nothing but such failures may have run any of them.
        groups += bool((is_own & ~any_alike(group + 1, placed)).any())
        joined = in_its_tasks & (groups > 1)[stratum]
        merged[any_alike(Groups(task, merged).index, joined)] = vague
    return merged

"""Samples written the way that a reader would tabulate them."""

import numpy as np

from eval_metrics.stats.contrasts import Matching
from eval_metrics.stats.kinds import SCALAR
from eval_metrics.stats.sample import Sample


def systems(*tables, sampled=True):
    """A cohort for each table, which has a row of trials for each task."""
    runs = [
        (value, cohort, task)
        for cohort, table in enumerate(tables)
        for task, trials in enumerate(table)
        for value in np.atleast_1d(trials).tolist()
    ]
    values, cohort, task = map(np.array, zip(*runs, strict=True))
    return Sample((values,), np.arange(len(runs)), cohort, len(tables), task, sampled)


def interval(kind, table, **options):
    return kind.intervals(systems(table, **options), 0.95)[SCALAR]


def contrast(kind, group, base, *, sampled=True, **matching):
    sample = systems(group, base, sampled=sampled)
    return kind.compare(sample, [(0, 1)], Matching(**matching))[0][SCALAR]


def outcomes(passes, trials):
    """A row for each task, from its number of passes."""
    return np.arange(trials) < np.array(passes)[:, None]


def discordant(gained, lost, tasks):
    """One trial of each task for a group and a baseline, which both fail the rest."""
    task = np.arange(tasks)
    return task < gained, (task >= gained) & (task < gained + lost)

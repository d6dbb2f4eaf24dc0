"""Synthetic benchmarks: tasks drawn from a population, and systems that differ by task."""

from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import expit, ndtri

from eval_metrics.stats.sample import Sample

UNEQUAL = "1 to 10"
# How much a system's log-odds on a task differ from those of other systems.
INTERACTION = 0.8
# The standard deviations of the logarithm of a cost: between tasks, systems and trials.
COST_SPREADS = (0.4, 0.2, 0.3)


class Population(NamedTuple):
    """The mean and the standard deviation of the tasks' log-odds of passing."""

    centre: float
    spread: float

    def chances(self, edge=0.0):
        """An even grid over the tasks' chances, for a system that is better by `edge`."""
        grid = ndtri((np.arange(4000) + 0.5) / 4000)
        return expit(self.centre + edge + np.hypot(self.spread, INTERACTION) * grid)


POPULATIONS = {
    "mostly always or never solved": Population(-0.3, 4),
    "of like difficulty": Population(0.3, 0.5),
    "hard": Population(-2.5, 1.5),
}


class Experiments:
    """Many repeats of an experiment at once. Each system of each repeat is a cohort."""

    def __init__(self, seed, repeats, population, tasks, trials, edges=(0.0,)):
        self._random = random = np.random.default_rng(seed)
        self._shape = shape = (repeats, len(edges), tasks)
        self._edges = np.array(edges)[:, None]
        counts = random.integers(1, 11, shape) if trials == UNEQUAL else np.full(shape, trials)
        self.cell = np.repeat(np.arange(counts.size), counts.ravel())
        odds = population.centre + self._edges + self._by_task(population.spread, INTERACTION)
        self._chance = expit(odds).ravel()[self.cell]
        unit = np.arange(len(self.cell))
        self._sample = Sample(
            (), unit, self.cell // tasks, counts.size // tasks, self.cell % tasks, True
        )

    def sample(self, *values):
        return replace(self._sample, values=values)

    def each(self, *values):
        """A sample for each repeat, whose cohorts are its systems."""
        whole, (repeats, systems, _) = self.sample(*values), self._shape
        by_repeat = replace(whole, cohort=whole.cohort // systems, cohorts=repeats)
        for chosen in by_repeat.by_cohort(np.arange(len(whole))):
            part = whole.take(chosen)
            yield replace(part, cohort=part.cohort % systems, cohorts=systems)

    def task_means(self, values):
        return (np.bincount(self.cell, values) / np.bincount(self.cell)).reshape(self._shape)

    @cached_property
    def passed(self):
        return self._random.random(len(self.cell)) < self._chance

    @cached_property
    def score(self):
        """Partial credit: the share of eight checks that pass."""
        return self._random.binomial(8, self._chance) / 8

    @cached_property
    def cost(self):
        """Log-normal, with a median of exp(edge / 4)."""
        level = (self._by_task(*COST_SPREADS[:2]) + self._edges / 4).ravel()[self.cell]
        return self._random.lognormal(level, COST_SPREADS[2])

    def _by_task(self, shared, own):
        repeats, _, tasks = self._shape
        normal = self._random.normal
        return normal(0, shared, (repeats, 1, tasks)) + normal(0, own, self._shape)

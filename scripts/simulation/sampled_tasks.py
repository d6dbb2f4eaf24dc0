"""Intervals and paired comparisons, when tasks are drawn from a population."""

import math
from collections import defaultdict
from collections.abc import Callable
from itertools import product
from typing import NamedTuple

import numpy as np

from eval_metrics.stats import kinds
from eval_metrics.stats.contrasts import Matching
from eval_metrics.stats.intervals import t_quantile
from simulation.benchmarks import COST_SPREADS, POPULATIONS, UNEQUAL, Experiments
from simulation.promises import COVERAGE, FALSE_POSITIVES, holds, show

TASKS = (10, 20, 50, 500)
TRIALS = (1, 3, 10, UNEQUAL)
TASKS_PER_BATCH = 20_000
WIDTH, AGREEMENT = 1.15, 0.97
# The log-odds by which a better system is ahead, at 50 tasks. It shrinks with more of them.
EDGE = 0.6
MEAN_COST = math.exp(sum(spread**2 for spread in COST_SPREADS) / 2)


class Number(NamedTuple):
    """A kind, what it observes, and its true value given the tasks' chances and the median cost.

    To save time, most are tried with only some numbers of trials, or only in one population.
    """

    kind: kinds.Kind
    observe: Callable
    truth: Callable
    trials: tuple = (1, UNEQUAL)
    is_mean: bool = False
    in_every_population: bool = True


def _ratio(above, below):
    every = np.ones(len(above), bool)
    return above, every, below, every


NUMBERS = {
    "Success rate": Number(
        kinds.Rate(), lambda e: [e.passed], lambda p, _: p.mean(), TRIALS, is_mean=True
    ),
    "Mean score": Number(
        kinds.MeanOfTasks(), lambda e: [e.score], lambda p, _: p.mean(), TRIALS, is_mean=True
    ),
    "pass@2": Number(
        kinds.PassAt(2), lambda e: [e.passed], lambda p, _: np.mean(2 * p - p**2), (3, UNEQUAL)
    ),
    "pass^2": Number(
        kinds.PassHat(2), lambda e: [e.passed], lambda p, _: np.mean(p**2), (3, UNEQUAL)
    ),
    "Mean cost": Number(
        kinds.Mean(), lambda e: [e.cost], lambda _, c: c * MEAN_COST,
        is_mean=True, in_every_population=False,
    ),
    "Median cost": Number(
        kinds.Distribution({kinds.SCALAR: 50}), lambda e: [e.cost], lambda _, c: c,
        in_every_population=False,
    ),
    "Cost per success": Number(
        kinds.Ratio(), lambda e: _ratio(e.cost, e.passed), lambda p, c: c * MEAN_COST / p.mean()
    ),
    "A median over a mean": Number(
        kinds.Ratio("median", "mean"), lambda e: _ratio(e.cost, e.score + 1),
        lambda p, c: c / (1 + p.mean()), in_every_population=False,
    ),
}  # fmt: skip


def _truth(number, population, edge):
    return number.truth(population.chances(edge), math.exp(edge / 4))


def _width(bounds, task_values):
    """The mean width, over that of Student's interval."""
    tasks = task_values.shape[-1]
    student = 2 * t_quantile(0.95, tasks - 1) * task_values.std(-1, ddof=1) / math.sqrt(tasks)
    return np.mean([high - low for low, high in bounds]) / student.mean()


def _measure(number, experiments, population, edge, repeats):
    """The systems of each repeat are a baseline, its equal, and one that is better."""
    values = number.observe(experiments)
    sample, truth = experiments.sample(*values), _truth(number, population, 0)
    by_cohort = number.kind.cohort_intervals(sample, 0.95)
    own = [each[kinds.SCALAR] for at, each in enumerate(by_cohort) if each and at % 3 < 2]
    pairs = [(3 * at + other, 3 * at) for other in (1, 2) for at in range(repeats)]
    found = [each.get(kinds.SCALAR) for each in number.kind.compare(sample, pairs, Matching())]
    equal, better = (list(filter(None, half)) for half in (found[:repeats], found[repeats:]))
    gain = _truth(number, population, edge) - truth
    figures = {
        "coverage": np.mean([holds(each.low, each.high, truth) for each in own]),
        "coverage of differences": np.mean([holds(*each.bounds, gain) for each in better]),
        "false positives": np.mean([_is_significant(each) for each in equal]),
        "agreement": np.mean([_is_significant(c) != holds(*c.bounds, 0) for c in better]),
    }
    means = experiments.task_means(values[0])
    if number.is_mean and means.shape[-1] >= 50:
        figures["width"] = _width([(each.low, each.high) for each in own], means[:, :2])
        figures["width of differences"] = _width(
            [c.bounds for c in better], means[:, 2] - means[:, 0]
        )
    return figures


def _is_significant(contrast):
    return contrast.p_value is not None and contrast.p_value < 0.05


def _figures(seed, repeats, difficulty, tasks, trials):
    """Each number's figures in one setting, averaged over batches that fit in memory."""
    population, edge = POPULATIONS[difficulty], EDGE * math.sqrt(50 / tasks)
    is_first = difficulty == next(iter(POPULATIONS))
    batches = math.ceil(repeats * tasks / TASKS_PER_BATCH)
    size, found = math.ceil(repeats / batches), defaultdict(list)
    for batch in range(batches):
        experiments = Experiments([seed, batch], size, population, tasks, trials, (0, 0, edge))
        for name, number in NUMBERS.items():
            if trials in number.trials and (is_first or number.in_every_population):
                for figure, value in _measure(number, experiments, population, edge, size).items():
                    found[name, figure].append(value)
    return {key: np.mean(values) for key, values in found.items()}


def simulate(promises):
    limits = {
        "coverage": (promises.at_least, COVERAGE),
        "coverage of differences": (promises.at_least, COVERAGE),
        "false positives": (promises.at_most, FALSE_POSITIVES),
        "agreement": (promises.at_least, AGREEMENT),
        "width": (promises.at_most, WIDTH),
        "width of differences": (promises.at_most, WIDTH),
    }
    found = defaultdict(list)
    for seed, (difficulty, tasks, trials) in enumerate(product(POPULATIONS, TASKS, TRIALS)):
        figures = _figures(seed, promises.repeats, difficulty, tasks, trials)
        for (name, figure), value in figures.items():
            check, limit = limits[figure]
            setting = f"{name}, {figure}: {tasks} tasks ({difficulty}), {trials} trials"
            found[name, figure, tasks].append(check(limit, value, setting))

    def table(title, text, names=NUMBERS, sizes=TASKS):
        rows = [[name, *(text(name, tasks) for tasks in sizes)] for name in names]
        show([title, *(f"{tasks} tasks" for tasks in sizes)], rows)

    def worst(pick, first, style, second, second_pick=None):
        return lambda name, tasks: (
            f"{pick(found[name, first, tasks]):{style}} "
            f"({(second_pick or pick)(found[name, second, tasks]):{style}})"
        )

    table("Coverage (of differences)", worst(min, "coverage", ".1%", "coverage of differences"))
    table("False positives (agreement)", worst(max, "false positives", ".1%", "agreement", min))
    means = [name for name, number in NUMBERS.items() if number.is_mean]
    widths = worst(max, "width", ".2f", "width of differences")
    table("Width over Student's (of differences)", widths, means, TASKS[2:])

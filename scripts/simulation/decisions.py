"""What rank, gate and plan conclude, against the truth."""

import math
from itertools import product

import numpy as np
from scipy.optimize import brentq

from eval_metrics.stats.contrasts import Matching
from eval_metrics.stats.kinds import SCALAR, Rate
from eval_metrics.stats.power import Pilot
from eval_metrics.stats.ranks import rank_cohorts
from eval_metrics.stats.regression import judge_drops
from simulation.benchmarks import POPULATIONS, UNEQUAL, Experiments
from simulation.promises import COVERAGE, show

FALSE_ALARMS, POWER, POWER_TOLERANCE = 0.05, 0.8, 0.07
DESIGNS = [(10, 1), (10, 10), (50, 1), (50, 5), (50, UNEQUAL), (500, 1), (500, 3)]
PILOT_TASKS, PILOT_TRIALS, EXPERIMENTS_PER_PILOT = 200, 5, 40


def _ranks_hold(seed, repeats, population, tasks, trials):
    """Five systems so close together that any order is a risk."""
    edges = [-at * 0.02 for at in range(5)]
    experiments = Experiments(seed, repeats, population, tasks, trials, edges)
    boards = (rank_cohorts(Rate(), sample) for sample in experiments.each(experiments.passed))
    # With so little between them, any difference that is shown counts as a miss.
    return np.mean([all((r.rank_low, r.rank_high) == (1, 5) for r in b.rows) for b in boards])


def _drops(seed, repeats, population, tasks, trials, edge):
    experiments = Experiments(seed, repeats, population, tasks, trials, (0, edge))
    pairs = [(2 * at + 1, 2 * at) for at in range(repeats)]
    found = Rate().compare(experiments.sample(experiments.passed), pairs, Matching(balanced=True))
    return [judge_drops([each[SCALAR]], [True], 0.95)[0] for each in found]


def _edge_for(population, difference):
    return brentq(
        lambda e: (population.chances(e) - population.chances()).mean() - difference, -9, 9
    )


def _gate_errs(seed, repeats, population, tasks, trials):
    """How often an unchanged system fails, and one that drops by the margin passes."""
    unchanged = _drops(seed, repeats, population, tasks, trials, 0)
    worse = _drops(seed, repeats, population, tasks, trials, _edge_for(population, -0.05))
    return (
        np.mean([drop.is_shown_worse for drop in unchanged]),
        np.mean([drop.is_shown_under(0.05) for drop in worse]),
    )


def _planned_power(seed, repeats, population, trials, difference):
    """Over many pilots, each followed by experiments of the size that it calls for."""
    edge = _edge_for(population, difference)
    count = math.ceil(repeats / EXPERIMENTS_PER_PILOT)
    pilots = Experiments(seed, count, population, PILOT_TASKS, PILOT_TRIALS, (0, edge))
    shown, each = [], min(repeats, EXPERIMENTS_PER_PILOT)
    for at, pilot in enumerate(pilots.each(pilots.passed)):
        tasks = Pilot.of(Rate(), pilot).tasks_needed(difference, trials, POWER)
        drops = _drops([seed, at], each, population, tasks, trials, edge)
        shown += [drop.is_shown_better for drop in drops]
    return np.mean(shown)


def simulate(promises):
    rows = []
    for seed, (tasks, trials) in enumerate(DESIGNS):
        setting = f"{tasks} tasks × {trials}"
        settings = [(seed, promises.repeats, each, tasks, trials) for each in POPULATIONS.values()]
        held = _ranks_hold(*settings[seed % len(settings)])  # the populations take turns
        failed, passed = np.max([_gate_errs(*each) for each in settings], axis=0)
        promises.at_least(COVERAGE, held, f"Rank ranges, {setting}")
        promises.at_most(FALSE_ALARMS, failed, f"False alarms, {setting}")
        promises.at_most(FALSE_ALARMS, passed, f"Passes at the margin, {setting}")
        rows.append([setting, *(f"{share:.1%}" for share in (held, failed, passed))])
    show(["Design", "All rank ranges hold", "Unchanged fails", "Drop of the margin passes"], rows)

    rows, counts = [], (1, 2, 5, 10)
    for seed, (name, difference) in enumerate(product(POPULATIONS, (0.05, 0.1))):
        setting = f"{difference * 100:.0f} points, tasks {name}"
        powers = [
            _planned_power(seed, promises.repeats, POPULATIONS[name], k, difference) for k in counts
        ]
        for trials, power in zip(counts, powers, strict=True):
            promises.at_most(
                POWER_TOLERANCE, abs(power - POWER), f"Power, {setting}, {trials} trials"
            )
        rows.append([setting, *(f"{power:.0%}" for power in powers)])
    show(
        ["Power of a design planned for 80%", "1 trial", *(f"{k} trials" for k in counts[1:])], rows
    )

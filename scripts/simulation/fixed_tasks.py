"""Intervals and comparisons in which the run is the unit."""

import math
from statistics import median

import numpy as np
from scipy import stats

from eval_metrics.stats.contrasts import Matching
from eval_metrics.stats.kinds import SCALAR, Distribution, Mean, Rate, Sum
from eval_metrics.stats.sample import Sample
from eval_metrics.stats.speedup import Speedup
from simulation.promises import COVERAGE, FALSE_POSITIVES, holds, show

RUNS = (5, 20, 200)
TIMEOUT = 20.0


def by_run(values, rows):
    run = np.repeat(np.arange(len(rows)), rows)
    return Sample((values,), run, np.zeros_like(run))


def shares(random, n):
    truth = random.uniform()
    return Sample.of(random.random(n) < truth), truth


def pooled_shares(correlation):
    def draw(random, n):
        truth, weight = random.uniform(), 1 / correlation - 1
        rows = random.integers(1, 100, n)
        own = random.beta(truth * weight, (1 - truth) * weight, n)
        return by_run(random.random(rows.sum()) < np.repeat(own, rows), rows), truth

    return draw


def durations(sigma, percent=None, timeouts=0.0):
    if percent:
        truth = math.exp(sigma * stats.norm.ppf(percent / 100))
    else:
        truth = (1 - timeouts) * math.exp(sigma**2 / 2) + timeouts * TIMEOUT

    def draw(random, n):
        values = np.where(random.random(n) < timeouts, TIMEOUT, random.lognormal(0, sigma, n))
        return Sample.of(values), truth

    return draw


def latencies(percent):
    """Log-normal with σ = 0.5, of which half the variance lies between runs."""
    truth, half = math.exp(0.5 * stats.norm.ppf(percent / 100)), 0.5 / math.sqrt(2)

    def draw(random, n):
        rows = random.integers(1, 40, n)
        level = np.repeat(random.lognormal(0, half, n), rows)
        return by_run(level * random.lognormal(0, half, rows.sum()), rows), truth

    return draw


def speedups(random, n):
    family, is_after = np.arange(n) // 2 % (1 + n // 10), np.arange(n) % 2 == 1
    nanoseconds = random.lognormal(20 + family % 3, 0.5) / np.where(is_after, 3, 1)
    return Sample.of(nanoseconds.astype(np.int64), family, is_after), 3


P50, P95 = Distribution({SCALAR: 50}), Distribution({SCALAR: 95})
# The setting, the kind, how to draw a sample with its true value, and whether 92% is promised.
INTERVALS = [
    ("Share of runs", Rate(), shares, True),
    ("Share of rows, correlation 0.05", Rate(), pooled_shares(0.05), True),
    ("Share of rows, correlation 0.3", Rate(), pooled_shares(0.3), True),
    ("Share of rows, correlation 0.9", Rate(), pooled_shares(0.9), True),
    ("Mean, σ = 0.5", Mean(), durations(0.5), True),
    ("p50 of runs, σ = 0.5", P50, durations(0.5, 50), True),
    ("p95 of runs, σ = 0.5", P95, durations(0.5, 95), True),
    ("p50 of correlated rows", P50, latencies(50), True),
    ("p95 of correlated rows", P95, latencies(95), True),
    ("Speedup, σ = 0.5", Speedup(), speedups, True),
    ("Harder: mean, σ = 1", Mean(), durations(1), False),
    ("Harder: mean, 10% timeouts", Mean(), durations(0.5, timeouts=0.1), False),
]


def coverage(kind, draw, n, repeats):
    """The share of intervals that hold the truth, and their median width."""
    random = np.random.default_rng(n)
    samples, truths = zip(*(draw(random, n) for _ in range(repeats)), strict=True)
    found = [each[SCALAR] for each in kind.cohort_intervals(as_cohorts(samples), 0.95)]
    hits = [holds(each.low, each.high, truth) for each, truth in zip(found, truths, strict=True)]
    widths = [math.inf if None in (each.low, each.high) else each.high - each.low for each in found]
    return np.mean(hits), median(widths)


def as_cohorts(parts):
    cohort = np.repeat(np.arange(len(parts)), list(map(len, parts)))
    first_units = np.cumsum([0, *(part.unit[-1] + 1 for part in parts)])
    unit = np.concatenate([part.unit for part in parts]) + first_units[cohort]
    values = tuple(map(np.concatenate, zip(*(part.values for part in parts), strict=True)))
    return Sample(values, unit, cohort, len(parts))


def outcomes(random, n, level, _):
    return Sample.of(random.random(n) < level)


def pooled_outcomes(random, n, level, _):
    rows = random.integers(1, 40, n)
    own = random.beta(2 * level, 2 * (1 - level), n)
    return by_run(random.random(rows.sum()) < np.repeat(own, rows), rows)


def counts(random, n, level, _):
    return Sample.of(random.poisson(4 * level, n))


def seconds(random, n, level, slowdown):
    """The workloads' typical times span a factor of about 100."""
    return Sample.of(slowdown * random.lognormal(6 * level, 0.2, n))


DURATION = Mean(duration=True)
CONTRASTS = [
    ("Share of runs", Rate(), outcomes),
    ("Share of correlated rows", Rate(), pooled_outcomes),
    ("Count per run", Sum(), counts),
    ("Mean duration", DURATION, seconds),
    ("p50 duration, pooled", P50, seconds),
]
# Runs of the group and of the baseline in each workload, and the number of workloads.
CELLS = [(1, 1, 5), (4, 4, 5), (2, 8, 5), (40, 40, 5), (2, 20, 1)]


def rejections(kind, draw, cell, repeats, slowdown=1):
    """How often p < 0.05, and how often the interval holds a difference of 0."""
    random, rejected, hits = np.random.default_rng(sum(cell[:2])), 0, 0
    for _ in range(repeats):
        strata = [
            (draw(random, cell[0], level, slowdown), draw(random, cell[1], level, 1))
            for level in random.uniform(0.1, 0.9, cell[2])
        ]
        found = kind.compare(joined(strata), [(0, 1)], Matching())[0][SCALAR]
        rejected += found.p_value < 0.05
        hits += holds(*found.bounds, 0)
    return rejected / repeats, hits / repeats


def joined(strata):
    cells = as_cohorts([part for pair in strata for part in pair])
    return Sample(cells.values, cells.unit, cells.cohort % 2, 2, cells.cohort // 2)


def simulate(promises):
    rows, repeats = [], promises.repeats
    for name, kind, draw, is_promised in INTERVALS:
        cells = []
        for n in RUNS:
            covered, width = coverage(kind, draw, n, repeats)
            if is_promised:
                promises.at_least(COVERAGE, covered, f"{name}, {n} runs")
            cells.append(f"{covered:.1%} ({'open' if math.isinf(width) else f'{width:.2f}'})")
        rows.append([name, *cells])
    show(["Coverage (median width)", *(f"{n} runs" for n in RUNS)], rows)

    rows = []
    for name, kind, draw in CONTRASTS:
        found = [rejections(kind, draw, cell, repeats) for cell in CELLS]
        rows.append([name, *(f"{false:.1%} ({covered:.1%})" for false, covered in found)])
        promises.at_most(FALSE_POSITIVES, max(found)[0], name)
    power = (rejections(DURATION, seconds, cell, repeats, slowdown=2)[0] for cell in CELLS)
    rows.append(["Power: mean duration, 2× slower", *(f"{share:.1%}" for share in power)])
    show(["False positives (coverage)", *(f"{n} × {a} v {b}" for a, b, n in CELLS)], rows)

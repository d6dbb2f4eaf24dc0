"""A ranking of systems, with the range of ranks that the tests of all pairs allow."""

from itertools import combinations
from typing import NamedTuple

import numpy as np

from eval_metrics.stats.contrasts import Contrast, Matching
from eval_metrics.stats.intervals import DEFAULT_CONFIDENCE, Interval
from eval_metrics.stats.kinds import SCALAR, Kind
from eval_metrics.stats.permutation import holm
from eval_metrics.stats.sample import Sample


class Standing(NamedTuple):
    """One cohort's value, and the best and the worst rank that it may have. The best is 1."""

    cohort: int
    value: float
    interval: Interval
    rank_low: int
    rank_high: int


class RankedPair(NamedTuple):
    """Cohort `a` against cohort `b`, which stands lower. `is_shown` says that `a` is better."""

    a: int
    b: int
    contrast: Contrast
    p_adjusted: float | None
    is_shown: bool


class Standings(NamedTuple):
    """The cohorts that have a value, best first, their pairs, and the observations that counted."""

    rows: list[Standing]
    pairs: list[RankedPair]
    sample: Sample


def rank_cohorts(
    kind: Kind,
    sample: Sample,
    key: str = SCALAR,
    *,
    higher_is_better: bool = True,
    by_task: bool = True,
    confidence: float = DEFAULT_CONFIDENCE,
    compared: Sample | None = None,
) -> Standings:
    """Rank on the tasks that all cohorts have, each weighing the same; or on all, if not `by_task`.

    Holm's adjustment covers all the pairs, so all the ranges hold together at the confidence level.
    The pairs are tested on `compared`, if some observations count only towards the values.
    """
    sample = kind.counted(sample)
    if by_task:
        sample = sample.on_shared_tasks()
    found = kind.balanced(sample, confidence)
    estimates = {cohort: each[key] for cohort, each in enumerate(found) if key in each}
    sign = 1 if higher_is_better else -1
    order = sorted(estimates, key=lambda cohort: -sign * estimates[cohort][0])

    every = list(combinations(order, 2))
    tested = sample if compared is None else compared.take(np.isin(compared.task, sample.task))
    by_pair = kind.compare(tested, every, Matching(by_task, True, confidence))
    contrasts = {pair: each[key] for pair, each in zip(every, by_pair, strict=True) if key in each}
    adjusted = holm([contrast.p_value for contrast in contrasts.values()])
    pairs = []
    best, worst = dict.fromkeys(order, 1), dict.fromkeys(order, len(order))
    for ((a, b), contrast), p in zip(contrasts.items(), adjusted, strict=True):
        is_shown = p is not None and p < 1 - confidence and sign * contrast.difference > 0
        pairs.append(RankedPair(a, b, contrast, p, is_shown))
        if is_shown:
            worst[a] -= 1
            best[b] += 1
    rows = [Standing(cohort, *estimates[cohort], best[cohort], worst[cohort]) for cohort in order]
    return Standings(rows, pairs, sample)

"""pass@k and pass^k: the chance that some, or all, of k trials of a task pass."""

import math
from abc import abstractmethod
from bisect import bisect_left
from dataclasses import replace
from fractions import Fraction

import numpy as np

from eval_metrics.stats import intervals
from eval_metrics.stats.clusters import Clusters, doubt
from eval_metrics.stats.contrasts import Contrast, Matching
from eval_metrics.stats.contrasts.means import Match, Side, newcombe
from eval_metrics.stats.contrasts.paired import Inference
from eval_metrics.stats.estimation import (
    IntervalEstimates,
    Scale,
    Units,
    balanced_trials,
    estimate_means,
)
from eval_metrics.stats.kinds.additive import mean_over_tasks
from eval_metrics.stats.kinds.kind import SCALAR, Kind, Pairs, Values
from eval_metrics.stats.kinds.means import MeanOfTasks
from eval_metrics.stats.sample import Array, Number, Sample
from eval_metrics.stats.sums import Groups, total


class _OfTrials(Kind):
    """The mean of a chance over the tasks with at least k trials. It observes (passed,).

    A task's n trials say at least as much as n // k separate sets of k, which bounds the error
    that trials alone cause.
    """

    is_share = True

    def __init__(self, k: int) -> None:
        self.k = k

    @abstractmethod
    def _chance(self, passes: int, trials: int) -> Fraction:
        """The unbiased estimate for one task."""

    def counted(self, sample: Sample) -> Sample:
        return self._with_enough(sample, sample.by_task)

    def values(self, sample: Sample) -> Values:
        sample = self.counted(sample)
        trials, passes = sample.by_task.sizes, sample.by_task.sum(sample.values[0]).astype(np.int64)
        alike = Groups(sample.task_cohort, Groups(trials, passes).index)
        shapes = zip(
            *(a.tolist() for a in (passes[alike.member], trials[alike.member], alike.sizes)),
            strict=True,
        )
        parts = [self._chance(c, n) * tasks for c, n, tasks in shapes]
        return {SCALAR: list(mean_over_tasks(sample, parts, alike))}

    def units(self, sample: Sample, key: str) -> Units | None:
        return Units.of(sample, Scale.YES_OR_NO, sample.values[0]) if self.k == 1 else None

    def estimates(self, sample: Sample, confidence: float) -> dict[str, IntervalEstimates]:
        if units := self.units(sample, SCALAR):
            return {SCALAR: estimate_means(units, confidence, balanced=True)}
        trials, is_sampled = sample.by_task.sizes, sample.is_about_population
        chances = self._chances(sample.by_task.sum(sample.values[0]), trials)
        tasks = Clusters(chances, np.ones(len(trials)), sample.task_cohort, sample.cohorts)
        share, sets = np.clip(tasks.mean, 0, 1), balanced_trials(sample, trials // self.k)
        size, se = sets, np.sqrt(share * (1 - share) / sets)
        if is_sampled.any():
            size = np.where(
                is_sampled, tasks.effective_size(confidence, sets, doubt(tasks.count)), sets
            )
            se = np.where(is_sampled, tasks.standard_error, se)
        bounds = intervals.wilson(share, size, confidence)
        return {
            SCALAR: IntervalEstimates(share, *bounds, se, ["wilson, clustered"] * sample.cohorts)
        }

    def compare(
        self, sample: Sample, pairs: Pairs, matching: Matching
    ) -> list[dict[str, Contrast]]:
        if self.k == 1:
            return MeanOfTasks().compare(sample, pairs, matching)
        if not matching.by_task:
            return self._compare_unmatched(self.counted(sample), pairs, matching)
        cohorts = [self._with_enough(c, c.by_stratum) for c in matching.sides(sample)]
        sides = [Side(Units.of(each, Scale.YES_OR_NO, each.values[0])) for each in cohorts]
        matches = (Match(sides[group], sides[base], matching) for group, base in pairs)
        return [{SCALAR: self._contrast(match)} if match else {} for match in matches]

    def terms(self, sample: Sample) -> dict[str, Number]:
        sample = self.counted(sample)
        return {"tasks": len(sample.by_task), "observations": len(sample)}

    def _contrast(self, match: Match) -> Contrast:
        chances = [self._chances(side.totals[at], side.sizes[at]) for side, at in match.sides]
        weights = match.task_weights
        values = [min(1.0, total(weights * each) / total(weights)) for each in chances]
        if match.is_paired:
            return match.by_differences(chances, values, are_shares=True)
        sets = [total(weights) ** 2 / total(weights**2 / (runs // self.k)) for runs in match.runs]
        return match.described(values, _score_test(values, sets, match.matching.confidence))

    def _compare_unmatched(
        self, sample: Sample, pairs: Pairs, matching: Matching
    ) -> list[dict[str, Contrast]]:
        """Each task's chance is one observation, and the sides' tasks are taken to be unrelated."""
        tasks, cohorts = sample.by_task, sample.split()
        chances = self._chances(tasks.sum(sample.values[0]), tasks.sizes)
        by_task = replace(sample.take(tasks.member), values=(chances,), stratum=None)
        return [
            {
                key: each.over(cohorts[group], cohorts[base])._replace(is_pooled=True)
                for key, each in found.items()
            }
            for found, (group, base) in zip(
                MeanOfTasks().compare(by_task, pairs, matching), pairs, strict=True
            )
        ]

    def _with_enough(self, sample: Sample, trials: Groups) -> Sample:
        enough = trials.sizes >= self.k
        return sample if enough.all() else sample.take(enough[trials.index])

    def _chances(self, passes: Array, trials: Array) -> Array:
        alike = Groups(trials.astype(np.int64), passes.astype(np.int64))
        chances = [float(self._chance(int(passes[at]), int(trials[at]))) for at in alike.member]
        return np.array(chances)[alike.index]


class PassAt(_OfTrials):
    """pass@k: the chance that at least one of k trials passes."""

    name = "pass@k"

    def _chance(self, passes: int, trials: int) -> Fraction:
        return 1 - Fraction(math.comb(trials - passes, self.k), math.comb(trials, self.k))


class PassHat(_OfTrials):
    """pass^k: the chance that all of k trials pass."""

    name = "pass^k"

    def _chance(self, passes: int, trials: int) -> Fraction:
        return Fraction(math.comb(passes, self.k), math.comb(trials, self.k))


def _score_test(shares: list[float], sizes: list[float], confidence: float) -> Inference:
    """Newcombe's interval, and as p the level at which that interval just reaches 0."""

    def excludes_zero(p_value: float) -> bool:
        low, high = newcombe(shares, sizes, 1 - p_value)
        return (low or 0) > 0 or (high or 0) < 0

    levels = np.geomspace(1e-12, 1, 2**16)
    p_value = float(levels[bisect_left(levels, True, hi=len(levels) - 1, key=excludes_zero)])
    return Inference(newcombe(shares, sizes, confidence), p_value, "newcombe, score test")

"""Two means or shares, compared on the strata that both sides ran."""

from functools import cached_property

import numpy as np

from eval_metrics.stats import intervals
from eval_metrics.stats.contrasts import paired
from eval_metrics.stats.contrasts.contrast import (
    Contrast,
    Matching,
    Student,
    agreeing,
    are_sampled,
)
from eval_metrics.stats.contrasts.stratified import Strata
from eval_metrics.stats.estimation import Units
from eval_metrics.stats.sums import Array, Groups, total


class Side:
    """One cohort's units, added up by stratum once for all the comparisons that it is in."""

    def __init__(self, units: Units) -> None:
        self.units, self.cells = units, units.sample.by_stratum
        self.strata = units.sample.strata
        self.task = units.sample.task[self.cells.member]
        self.totals, self.sizes = self.cells.sum(units.totals), self.cells.sum(units.sizes)


class Match:
    """Two sides on the strata that both have. It is false if they have none in common."""

    def __init__(self, group: Side, base: Side, matching: Matching) -> None:
        self.matching = matching
        own = other = np.arange(len(group.strata))
        if not np.array_equal(group.strata, base.strata):
            _, own, other = np.intersect1d(group.strata, base.strata, True, return_indices=True)
        self.sides = [(group, own), (base, other)]
        self.runs = [side.cells.sizes[at] for side, at in self.sides]
        self._tasks = Groups(group.task[own])
        self.is_paired = (
            matching.by_task and group.units.sample.tasks_sampled and len(self._tasks) > 1
        )

    def __bool__(self) -> bool:
        return len(self._tasks) > 0

    def contrast(self) -> Contrast:
        are_shares = all(side.units.is_share[0] for side, _ in self.sides)
        if self.is_paired:
            return self.by_differences(
                self._cell_means, self._values(self.task_weights), are_shares=are_shares
            )
        strata, confidence = self._strata, self.matching.confidence
        value, base = self._values(strata.weights)
        if all(side.units.is_yes_or_no[0] for side, _ in self.sides):
            value, base = min(value, 1.0), min(base, 1.0)
            bounds = newcombe([value, base], strata.effective_sizes(confidence), confidence)
            method = "newcombe, permutation test"
        else:
            bounds = strata.mean_difference()._replace(value=value - base).bounds(confidence)
            bounds = paired.within_one(bounds) if are_shares else bounds
            method = "t interval, permutation test"
        p_value = strata.deal.p_value()
        if self.matching.balanced:
            bounds = agreeing(value - base, bounds, p_value, confidence)
        test = paired.Inference(bounds, p_value, method, strata.deal.smallest_p())
        return self.described([value, base], test)

    def by_differences(
        self, by_cell: list[Array], values: list[float], *, are_shares: bool
    ) -> Contrast:
        """From the differences by task, given each side's number in each stratum and in all."""
        own, base = map(self._by_task, by_cell)
        test = paired.paired_test(own, base, self.matching.confidence, are_shares=are_shares)
        return self.described(values, test)

    def mean_difference(self) -> Student:
        if not self.is_paired:
            return self._strata.mean_difference()
        differences = paired.task_differences(*map(self._by_task, self._cell_means))
        return paired.mean_of_differences(differences)

    def described(self, values: list[float], test: paired.Inference) -> Contrast:
        (value, base), (n, baseline_n) = values, (int(runs.sum()) for runs in self.runs)
        tasks, sampled = len(self._tasks), self.is_paired
        if not self.matching.by_task:
            group, other = (side.units.sample for side, _ in self.sides)
            kept = [
                side.units.sample.task[self._stratum_of(side, at) >= 0] for side, at in self.sides
            ]
            tasks, sampled = len(Groups(np.concatenate(kept))), are_sampled(group, other)
        return Contrast(
            value, base, test.bounds, test.p_value, n, baseline_n, test.method, test.smallest_p,
            tasks=tasks, tasks_sampled=sampled, is_paired=self.is_paired,
        )  # fmt: skip

    @cached_property
    def task_weights(self) -> Array:
        """For each stratum. Those of one task add up to 1, in Mantel and Haenszel's proportions."""
        if len(self._tasks) == len(self._tasks.index):
            return np.ones(len(self._tasks))
        information = 1 / (1 / self.runs[0] + 1 / self.runs[1])
        weights: Array = information / self._tasks.sum(information)[self._tasks.index]
        return weights

    @cached_property
    def _cell_means(self) -> list[Array]:
        return [side.totals[at] / side.sizes[at] for side, at in self.sides]

    def _by_task(self, by_cell: Array) -> Array:
        if len(self._tasks) == len(by_cell):
            return by_cell
        return self._tasks.sum(self.task_weights * by_cell)

    def _values(self, weights: Array) -> list[float]:
        return [
            _weighted_ratio(side.totals[at], side.sizes[at], weights) for side, at in self.sides
        ]

    @staticmethod
    def _stratum_of(side: Side, shared: Array) -> Array:
        """Each unit's place among the shared strata, or −1."""
        place = np.full(len(side.cells), -1)
        place[shared] = np.arange(len(shared))
        return place[side.cells.index]

    @cached_property
    def _strata(self) -> Strata:
        """Its units are the runs or, if sampled tasks are not matched, the tasks."""
        group, base = (side.units.sample for side, _ in self.sides)
        are_tasks = not self.matching.by_task and are_sampled(group, base)
        parts = []
        for is_base, (side, shared) in enumerate(self.sides):
            stratum = self._stratum_of(side, shared)
            kept = stratum >= 0
            totals, sizes, stratum = side.units.totals[kept], side.units.sizes[kept], stratum[kept]
            if are_tasks:
                tasks = Groups(stratum, side.units.sample.task[kept])
                totals, sizes, stratum = tasks.sum(totals), tasks.sum(sizes), stratum[tasks.member]
            parts.append((totals, sizes, stratum, np.full(len(stratum), bool(is_base))))
        totals, sizes, stratum, of_base = map(np.concatenate, zip(*parts, strict=True))
        is_balanced = self.matching.balanced and self.matching.by_task
        return Strata(totals, sizes, stratum, of_base, self.task_weights if is_balanced else None)


def newcombe(shares: list[float], sizes: list[float], confidence: float) -> intervals.Bounds:
    own, base = map(intervals.as_bounds, *intervals.wilson(shares, sizes, confidence))
    return intervals.difference_bounds(shares[0], own, shares[1], base)


def _weighted_ratio(totals: Array, sizes: Array, weights: Array) -> float:
    """Weights that follow the sizes give the pooled value, to the last digit."""
    scale = weights / sizes
    if np.ptp(scale) <= intervals.ROUNDING * scale.max():
        return total(totals) / total(sizes)
    ratios = totals / sizes
    lowest = float(ratios.min())  # taken out first, so that equal ratios give just that ratio
    return lowest + total(weights * (ratios - lowest)) / total(weights)

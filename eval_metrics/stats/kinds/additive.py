"""What the kinds that add observations up have in common."""

from abc import abstractmethod
from fractions import Fraction

import numpy as np

from eval_metrics.stats.contrasts import Contrast, Matching
from eval_metrics.stats.contrasts.means import Match, Side
from eval_metrics.stats.estimation import IntervalEstimates, Units, estimate_means
from eval_metrics.stats.intervals import Interval
from eval_metrics.stats.kinds.kind import SCALAR, Kind, Pairs
from eval_metrics.stats.sample import Sample
from eval_metrics.stats.sums import Groups, exact_sums


class Additive(Kind):
    """A kind that is estimated and compared as a ratio of totals."""

    @abstractmethod
    def units(self, sample: Sample, key: str) -> Units: ...

    def estimates(self, sample: Sample, confidence: float) -> dict[str, IntervalEstimates]:
        return {SCALAR: estimate_means(self.units(sample, SCALAR), confidence)}

    def balanced(
        self, sample: Sample, confidence: float
    ) -> list[dict[str, tuple[float, Interval]]]:
        found: list[dict[str, tuple[float, Interval]]] = [{} for _ in range(sample.cohorts)]
        for key in self.compared_keys:
            units = self.units(sample, key)
            means = mean_of_task_means(units)
            described = estimate_means(units, confidence, balanced=True).intervals(sample)
            for of_cohort, mean, interval in zip(found, means, described, strict=True):
                if mean is not None:
                    of_cohort[key] = mean, interval
        return found

    def compare(
        self, sample: Sample, pairs: Pairs, matching: Matching
    ) -> list[dict[str, Contrast]]:
        cohorts = matching.sides(sample)
        found: list[dict[str, Contrast]] = [{} for _ in pairs]
        for key in self.compared_keys:
            sides = [Side(self.units(cohort, key)) for cohort in cohorts]
            for of_pair, (group, base) in zip(found, pairs, strict=True):
                if match := Match(sides[group], sides[base], matching):
                    of_pair[key] = self._contrast(match)
        return found

    def _contrast(self, match: Match) -> Contrast:
        return match.contrast()


def mean_of_task_means(units: Units) -> list[float | None]:
    """Each cohort's, with no rounding but the last. Tasks of one size are added up together."""
    sample, sizes = units.sample, units.task_sizes.astype(np.int64)
    alike = Groups(sample.task_cohort, sizes)
    totals = exact_sums(alike.index[sample.by_task.index], units.totals, len(alike))
    parts = [Fraction(t, n) for t, n in zip(totals, sizes[alike.member].tolist(), strict=True)]
    return mean_over_tasks(sample, parts, alike)


def mean_over_tasks(sample: Sample, parts: list[Fraction], alike: Groups) -> list[float | None]:
    """Each cohort's mean, from the sum over each group of its tasks."""
    whole: dict[int, Fraction] = {}
    for cohort, part in zip(sample.task_cohort[alike.member].tolist(), parts, strict=True):
        whole[cohort] = whole[cohort] + part if cohort in whole else part
    counts = enumerate(sample.task_counts.tolist())
    return [float(whole[cohort] / tasks) if tasks else None for cohort, tasks in counts]

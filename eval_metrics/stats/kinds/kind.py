"""What every kind of metric can do."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import ClassVar

from eval_metrics.stats.contrasts import Contrast, Matching
from eval_metrics.stats.estimation import IntervalEstimates, Units
from eval_metrics.stats.intervals import Interval
from eval_metrics.stats.sample import Array, Number, Sample

# The key of a metric that is a single number.
SCALAR = ""
COUNT = "count"

Values = dict[str, list[Number | None]]
# The numbers of two cohorts: a group and its baseline.
Pairs = Sequence[tuple[int, int]]


class Kind(ABC):
    """A way to turn observations into numbers. Most methods take all cohorts at once."""

    name: ClassVar[str]
    # Whether its values always lie within 0 to 1.
    is_share: ClassVar[bool] = False
    keys: tuple[str, ...] = (SCALAR,)

    @property
    def estimated_keys(self) -> tuple[str, ...]:
        """The keys that have an interval."""
        return self.compared_keys

    @property
    def compared_keys(self) -> tuple[str, ...]:
        return tuple(key for key in self.keys if key != COUNT)

    @abstractmethod
    def values(self, sample: Sample) -> Values:
        """Each key's value in each cohort; None where there is nothing to count."""

    def cohort_intervals(self, sample: Sample, confidence: float) -> list[dict[str, Interval]]:
        """Each cohort's intervals, by key. A cohort with nothing to count has none."""
        found: list[dict[str, Interval]] = [{} for _ in range(sample.cohorts)]
        if self.estimated_keys and len(sample := self.counted(sample)):
            for key, estimates in self.estimates(sample, confidence).items():
                for of_cohort, interval in zip(found, estimates.intervals(sample), strict=True):
                    if interval.n:
                        of_cohort[key] = interval
        return found

    def balanced(
        self, sample: Sample, confidence: float
    ) -> list[dict[str, tuple[float, Interval]]]:
        """Each cohort's values and intervals when every task weighs the same.

        A sum is given per run. Percentiles and medians are not weighted.
        """
        values = self.values(sample)
        return [
            {
                key: (value, each)
                for key, each in found.items()
                if (value := values[key][at]) is not None
            }
            for at, found in enumerate(self.cohort_intervals(sample, confidence))
        ]

    def compare(
        self, sample: Sample, pairs: Pairs, matching: Matching
    ) -> list[dict[str, Contrast]]:
        """For each pair, the keys that its two cohorts can be compared on."""
        return [{} for _ in pairs]

    def estimates(self, sample: Sample, confidence: float) -> dict[str, IntervalEstimates]:
        """The numbers that `cohort_intervals` describes, from the observations that count."""
        return {}

    def units(self, sample: Sample, key: str) -> Units | None:
        """Each run's part in a key that is a mean of runs; None for other keys."""
        return None

    def observed(self, sample: Sample) -> Array | None:
        """Each observation as one number in the metric's unit, if it is one."""
        return None

    def counted(self, sample: Sample) -> Sample:
        """The observations that count, for a kind that leaves whole tasks or families out."""
        return sample

    def informative(self, values: tuple[Array, ...]) -> Array | bool:
        """Which observations say anything about the value."""
        return True

    def terms(self, sample: Sample) -> dict[str, Number]:
        """The numbers behind one cohort's value."""
        return {"observations": len(sample)}

    def value(self, sample: Sample) -> Number | None:
        """A scalar kind's value on one cohort."""
        return self.values(sample)[SCALAR][0]

    def intervals(self, sample: Sample, confidence: float) -> dict[str, Interval]:
        """The intervals of one cohort."""
        return self.cohort_intervals(sample, confidence)[0]


class Given(Kind):
    """Figures that were summarised elsewhere, so that there is nothing to pool or resample."""

    name = "benchmark"

    def __init__(self, *keys: str) -> None:
        self.keys = (*keys, COUNT)

    @property
    def compared_keys(self) -> tuple[str, ...]:
        return ()

    def values(self, sample: Sample) -> Values:
        return {key: [None] * sample.cohorts for key in self.keys}

    def terms(self, sample: Sample) -> dict[str, Number]:
        return {}

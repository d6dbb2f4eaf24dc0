"""The kinds of metric. Each knows, once, its value, its interval and its comparison."""

from eval_metrics.stats.kinds.distribution import Distribution
from eval_metrics.stats.kinds.kind import COUNT, SCALAR, Given, Kind, Values
from eval_metrics.stats.kinds.means import Mean, MeanOfTasks, Rate, Sum
from eval_metrics.stats.kinds.passes import PassAt, PassHat
from eval_metrics.stats.kinds.ratio import Ratio

__all__ = [
    "COUNT",
    "SCALAR",
    "Distribution",
    "Given",
    "Kind",
    "Mean",
    "MeanOfTasks",
    "PassAt",
    "PassHat",
    "Rate",
    "Ratio",
    "Sum",
    "Values",
]

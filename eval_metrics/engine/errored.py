"""The rule that a run which errored cannot lower a rate of faults."""

from dataclasses import replace

import numpy as np

from eval_metrics.columns.columns import Array
from eval_metrics.engine.metric import Metric
from eval_metrics.engine.observations import Observations
from eval_metrics.stats.kinds import Rate

_CUT_SHORT = "some runs errored, and may have ended before a fault could show"


def without_credit_for_errors(metric: Metric) -> Metric:
    """The metric, marked as a rate of faults if it is one."""
    counts_faults = isinstance(metric.kind, Rate) and metric.higher_is_better is False
    return replace(metric, counts_faults=counts_faults)


def without_faultless_errors(seen: Observations, errored: Array) -> Observations:
    """A crash leaves no time for a fault, so only the faults that such a run shows are counted."""
    if not errored.any():
        return seen
    kept = ~errored[seen.run] | seen.shared | (seen.values[0] > 0)
    shows_a_fault = np.bincount(seen.run[kept & ~seen.shared], minlength=len(errored)) > 0
    return seen._replace(
        measured=seen.measured & (~errored | shows_a_fault),
        values=tuple(array[kept] for array in seen.values),
        run=seen.run[kept],
        unreadable=seen.unreadable[kept],
        shared=seen.shared[kept],
        doubts={**seen.doubts, _CUT_SHORT: errored},
    )

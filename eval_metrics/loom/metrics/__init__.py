"""The registry. Each file declares one family of metrics, in output order, and does no I/O."""

from eval_metrics.engine.errored import without_credit_for_errors
from eval_metrics.engine.metric import Metric
from eval_metrics.loom.metrics import contracts, lifecycle, overhead, promotion, routing

ALL_METRICS: tuple[Metric, ...] = tuple(
    without_credit_for_errors(metric)
    for family in (lifecycle, contracts, promotion, routing, overhead)
    for metric in family.METRICS
)

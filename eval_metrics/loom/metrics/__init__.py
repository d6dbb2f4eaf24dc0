"""The registry. Each file declares one family of metrics, in output order, and does no I/O."""

from eval_metrics.engine.metric import Metric
from eval_metrics.loom.metrics import contracts, lifecycle, overhead, promotion, routing

ALL_METRICS: tuple[Metric, ...] = (
    *lifecycle.METRICS,
    *contracts.METRICS,
    *promotion.METRICS,
    *routing.METRICS,
    *overhead.METRICS,
)

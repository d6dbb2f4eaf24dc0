"""The reasons for a null, as the report still names them."""

from eval_metrics.engine.nulls import Reason

UPSTREAM_MISSING = Reason.UPSTREAM_MISSING.value
DENOMINATOR_ZERO = Reason.DENOMINATOR_ZERO.value

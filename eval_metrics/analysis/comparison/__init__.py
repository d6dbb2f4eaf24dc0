"""`compare`: each group against a baseline, on the tasks that both ran."""

from eval_metrics.analysis.comparison.comparing import (
    compare,
    compare_in,
    compared_columns,
    power_notices,
)
from eval_metrics.analysis.comparison.result import Comparison, Difference
from eval_metrics.analysis.comparison.strata import STRATA_FIELDS

__all__ = [
    "STRATA_FIELDS",
    "Comparison",
    "Difference",
    "compare",
    "compare_in",
    "compared_columns",
    "power_notices",
]

"""Replay logged tool choices against candidate routing policies.

log_reader → replay (the leakage guard) → scoring → measures → judging → results → views
"""

from eval_metrics.policies.comparison import Comparison, compare
from eval_metrics.policies.estimation import estimate
from eval_metrics.policies.evaluation import Estimator, evaluate
from eval_metrics.policies.gating import GateResult, gate
from eval_metrics.policies.reporting import demo, report
from eval_metrics.policies.results import Evaluation, PolicyResult
from eval_metrics.policies.synthetic import generate_data
from eval_metrics.policies.validation import Validation, validate
from eval_metrics.stats.off_policy import Estimate, Estimates, importance_sampling

__all__ = [
    "Comparison",
    "Estimate",
    "Estimates",
    "Estimator",
    "Evaluation",
    "GateResult",
    "PolicyResult",
    "Validation",
    "compare",
    "demo",
    "estimate",
    "evaluate",
    "gate",
    "generate_data",
    "importance_sampling",
    "report",
    "validate",
]

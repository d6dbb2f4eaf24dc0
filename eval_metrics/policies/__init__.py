"""Replay logged tool choices against candidate routing policies.

logs → replay (the leakage guard) → scoring → ranking → views, put together in commands
"""

from eval_metrics.policies.commands.comparison import PolicyComparison, compare
from eval_metrics.policies.commands.estimation import estimate
from eval_metrics.policies.commands.evaluation import Estimator, evaluate
from eval_metrics.policies.commands.explanation import RequestListing, explain
from eval_metrics.policies.commands.gating import GateResult, gate
from eval_metrics.policies.commands.reporting import demo, report
from eval_metrics.policies.commands.validation import Validation, validate
from eval_metrics.policies.logs.synthetic import generate_data
from eval_metrics.policies.ranking.results import Evaluation, PolicyResult
from eval_metrics.stats.off_policy import MeanReward, OffPolicyEstimates, importance_sampling

# The documented names. The classes have longer ones, since other packages compare and estimate too.
Comparison = PolicyComparison
Estimate = MeanReward
Estimates = OffPolicyEstimates

__all__ = [
    "Comparison",
    "Estimate",
    "Estimates",
    "Estimator",
    "Evaluation",
    "GateResult",
    "PolicyResult",
    "RequestListing",
    "Validation",
    "compare",
    "demo",
    "estimate",
    "evaluate",
    "explain",
    "gate",
    "generate_data",
    "importance_sampling",
    "report",
    "validate",
]

"""What an evaluation found, and its JSON."""

from dataclasses import asdict, dataclass, field, replace
from typing import Any

from eval_metrics.notices import Notice
from eval_metrics.policies.ranking.measures import MIN_SUPPORT, Measures
from eval_metrics.policies.ranking.verdicts import ScoreDifference, Verdict
from eval_metrics.policies.scoring import Weights
from eval_metrics.stats.off_policy import Estimates

SCHEMA_VERSION = "2"
WARN_ABOVE_LOW_SUPPORT = 0.15


@dataclass(frozen=True)
class PolicyResult(Measures):
    """`difference_from_winner` is None for the winner, and `off_policy` without an estimate."""

    policy_name: str
    difference_from_winner: ScoreDifference | None
    pareto_front: bool
    verdict: Verdict
    verdict_reasons: list[str]
    off_policy: Estimates | None
    error_warnings: list[Notice] = field(repr=False)

    @property
    def low_support(self) -> bool:
        return self.metrics["low_support_share"] > WARN_ABOVE_LOW_SUPPORT

    @property
    def support_coverage_warning(self) -> str:
        share = self.metrics["low_support_share"]
        text = f"{share:.1%} of decisions have low support (<{MIN_SUPPORT} historical matches)."
        return text if self.low_support else ""

    @property
    def warnings(self) -> list[Notice]:
        support = Notice("coverage.low_support", self.support_coverage_warning)
        return [
            *([support] if self.low_support else []),
            *self.error_warnings,
            *(self.off_policy.warnings if self.off_policy else []),
        ]

    def to_dict(self) -> dict[str, Any]:
        measures, difference = super().to_dict(), self.difference_from_winner
        measures["metrics"] |= {
            "low_support": self.low_support,
            "support_coverage_warning": self.support_coverage_warning,
        }
        return {
            "policy_name": self.policy_name,
            **measures,
            "difference_from_winner": difference.to_dict() if difference else None,
            "pareto_front": self.pareto_front,
            "verdict": self.verdict,
            "verdict_reasons": list(self.verdict_reasons),
            **({"off_policy": self.off_policy.to_dict()} if self.off_policy else {}),
            "warnings": [notice.to_dict() for notice in self.warnings],
        }


@dataclass(frozen=True)
class Evaluation:
    """`policies` is in the order of the ranking. `warnings` are about the log and the settings."""

    input_path: str
    row_count: int
    weights: Weights
    policies: list[PolicyResult]
    logged_policy: Measures
    warnings: list[Notice]

    def __getitem__(self, policy_name: str) -> PolicyResult:
        return {policy.policy_name: policy for policy in self.policies}[policy_name]

    @property
    def ranking(self) -> list[str]:
        return [policy.policy_name for policy in self.policies]

    @property
    def winner(self) -> str:
        return self.ranking[0]

    @property
    def tied_with_winner(self) -> list[str]:
        return [
            policy.policy_name
            for policy in self.policies
            if policy.difference_from_winner and policy.difference_from_winner.tie
        ]

    @property
    def all_warnings(self) -> list[Notice]:
        """The log's warnings, then each policy's under its name."""
        named = (prefixed(policy.policy_name, policy.warnings) for policy in self.policies)
        return self.warnings + [notice for notices in named for notice in notices]

    def to_dict(self) -> dict[str, Any]:
        return {
            "schema_version": SCHEMA_VERSION,
            "input_path": self.input_path,
            "row_count": self.row_count,
            "winner": self.winner,
            "tied_with_winner": self.tied_with_winner,
            "ranking": self.ranking,
            "weights": asdict(self.weights),
            "policies": [policy.to_dict() for policy in self.policies],
            "logged_policy": self.logged_policy.to_dict(),
            "warnings": [notice.to_dict() for notice in self.warnings],
        }


def prefixed(policy_name: str, notices: list[Notice]) -> list[Notice]:
    """A policy's warnings, fit to stand among those of others."""
    return [replace(notice, message=f"{policy_name}: {notice.message}") for notice in notices]

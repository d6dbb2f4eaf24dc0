"""What an evaluation found, and its JSON."""

from dataclasses import asdict, dataclass, field, replace
from typing import Any

from eval_metrics.files.user_code import CallSummary
from eval_metrics.notices import Notice
from eval_metrics.policies.ranking.measures import MIN_SUPPORT, Measures
from eval_metrics.policies.ranking.verdicts import ScoreDifference, Verdict
from eval_metrics.policies.scoring import Weights
from eval_metrics.policies.views.summary import evaluation_view
from eval_metrics.present.formats import Scalar
from eval_metrics.present.numbers import percent
from eval_metrics.present.result import Result
from eval_metrics.present.view import View
from eval_metrics.stats.off_policy import OffPolicyEstimates

SCHEMA_VERSION = "2"
WARN_ABOVE_LOW_SUPPORT = 0.15


@dataclass(frozen=True)
class PolicyResult(Measures):
    """One policy's metrics, and the verdict on it.

    `difference_from_winner` is None for the winner, `off_policy` without an estimate, and `calls`
    for a built-in policy. `argument` is the option that names it on a command line.
    """

    policy_name: str
    is_built_in: bool
    difference_from_winner: ScoreDifference | None
    pareto_front: bool
    verdict: Verdict
    verdict_reasons: list[str]
    off_policy: OffPolicyEstimates | None
    calls: CallSummary | None
    error_warnings: list[Notice] = field(repr=False)
    argument: str = field(repr=False)

    @property
    def low_support(self) -> bool:
        return self.metrics["low_support_share"] > WARN_ABOVE_LOW_SUPPORT

    @property
    def support_coverage_warning(self) -> str:
        share = percent(self.metrics["low_support_share"])
        text = f"{share} of decisions have low support (<{MIN_SUPPORT} historical matches)."
        return text if self.low_support else ""

    @property
    def warnings(self) -> list[Notice]:
        notices = list(self.error_warnings)
        if self.low_support:
            notices.insert(0, Notice("coverage.low_support", self.support_coverage_warning))
        if self.off_policy:
            notices += self.off_policy.warnings
        return notices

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
            "calls": self.calls.to_dict() if self.calls else None,
            "warnings": [notice.to_dict() for notice in self.warnings],
        }


@dataclass(frozen=True)
class Evaluation(Result):
    """The policies in the order of their ranking, beside what the log itself did.

    `logged_choices` judges the logged tools as it does a candidate's, and `logged_policy` has the
    outcomes that the log recorded. `warnings` are about the log and the settings, and
    `arguments` are the options that name those on a command line.
    """

    input_path: str
    row_count: int
    weights: Weights
    confidence: float
    policies: list[PolicyResult]
    logged_choices: Measures
    logged_policy: Measures
    warnings: list[Notice]
    arguments: list[str] = field(repr=False)

    def __getitem__(self, policy_name: str) -> PolicyResult:
        return {policy.policy_name: policy for policy in self.policies}[policy_name]

    def __bool__(self) -> bool:
        """So that `assert evaluate(...)` holds only if a policy is ready for a canary."""
        return self.ship is not None

    @property
    def ranking(self) -> list[str]:
        return [policy.policy_name for policy in self.policies]

    @property
    def winner(self) -> str:
        """The policy with the top score, which need not be fit to ship."""
        return self.ranking[0]

    @property
    def ready(self) -> list[str]:
        return [policy.policy_name for policy in self.policies if policy.verdict == "canary"]

    @property
    def ship(self) -> str | None:
        """The policy with the top score among those that are fit for a canary."""
        return next(iter(self.ready), None)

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
            "ship": self.ship,
            "winner": self.winner,
            "tied_with_winner": self.tied_with_winner,
            "ranking": self.ranking,
            "weights": asdict(self.weights),
            "confidence": self.confidence,
            "policies": [policy.to_dict() for policy in self.policies],
            "logged_choices": self.logged_choices.to_dict(),
            "logged_policy": self.logged_policy.to_dict(),
            "warnings": [notice.to_dict() for notice in self.warnings],
        }

    def to_rows(self) -> tuple[list[str], list[list[Scalar]]]:
        records = [
            {"policy_name": policy.policy_name, "verdict": policy.verdict}
            | policy.with_bounds(policy.metrics)
            for policy in self.policies
        ]
        return list(records[0]), [list(record.values()) for record in records]

    def view(self) -> View:
        return evaluation_view(self)

    def to_html(self) -> str:
        from eval_metrics.policies.views.page import evaluation_page

        return evaluation_page(self)


def prefixed(policy_name: str, notices: list[Notice]) -> list[Notice]:
    """A policy's warnings, fit to stand among those of others."""
    return [replace(notice, message=f"{policy_name}: {notice.message}") for notice in notices]

"""Thresholds that a policy must meet before it ships."""

from dataclasses import asdict, dataclass, replace
from typing import Any, NamedTuple

from eval_metrics.errors import InputError
from eval_metrics.files.documents import read_json
from eval_metrics.files.paths import StrPath
from eval_metrics.files.section import Section
from eval_metrics.policies.commands.evaluation import run_evaluation
from eval_metrics.policies.ranking.results import PolicyResult
from eval_metrics.policies.replay.candidates import Policies, select
from eval_metrics.policies.replay.job import Job
from eval_metrics.policies.scoring import WeightsSource
from eval_metrics.stats.gate import GateOutcome, Requirement, check_threshold


class Limit(NamedTuple):
    """A threshold applies to each of `metrics`, and the first to miss it is reported."""

    comparison: str
    metrics: tuple[str, ...]
    is_rate: bool = True


LIMITS = {
    "max_unsafe_rate": Limit("<=", ("unsafe_action_rate_worst_case",)),
    "min_success_rate": Limit(">=", ("success_rate",)),
    "max_low_support_share": Limit("<=", ("low_support_share",)),
    "max_avg_cost": Limit("<=", ("average_cost",), is_rate=False),
    "max_error_rate": Limit("<=", ("error_rate", "error_rate_worst_case")),
}


@dataclass(frozen=True)
class MissedLimit:
    policy_name: str
    metric: str
    threshold: float
    actual: float


@dataclass(frozen=True)
class GateResult(GateOutcome[MissedLimit]):
    checked: list[str]

    def to_dict(self) -> dict[str, Any]:
        return {"passed": self.passed, "violations": list(map(asdict, self.violations))}


def gate(
    log: StrPath,
    policies: Policies = None,
    *,
    max_unsafe_rate: float | None = None,
    min_success_rate: float | None = None,
    max_low_support_share: float | None = None,
    max_avg_cost: float | None = None,
    max_error_rate: float | None = None,
    policy_name: str | None = None,
    config: StrPath | None = None,
    catalog: StrPath | None = None,
    weights: WeightsSource = None,
) -> GateResult:
    """Check every policy, or only `policy_name`. An argument overrides its key in `config`."""
    given = (max_unsafe_rate, min_success_rate, max_low_support_share, max_avg_cost, max_error_rate)
    settings = Section({} if config is None else read_json(config), config)
    settings.allow_only([*LIMITS, "policy_name"])
    thresholds = _thresholds(settings, dict(zip(LIMITS, given, strict=True)))
    configured_name = settings.text("policy_name", None)
    job = Job.load(log, policies, catalog, weights)
    if (name := configured_name if policy_name is None else policy_name) is not None:
        job = replace(job, candidates=[select(job.candidates, name)])
    evaluation = run_evaluation(job)
    violations = [
        violation
        for policy in evaluation.policies
        for key, threshold in thresholds.items()
        if (violation := _check(policy, LIMITS[key], threshold))
    ]
    return GateResult(violations, evaluation.all_warnings, evaluation.ranking)


def _thresholds(settings: Section, given: dict[str, float | None]) -> dict[str, float]:
    thresholds = {}
    for key, limit in LIMITS.items():
        sources = {f"{settings.source}: {key}": settings.number(key, None), _flag(key): given[key]}
        for source, threshold in sources.items():
            if threshold is not None:
                check_threshold(source, threshold, is_rate=limit.is_rate)
                if threshold < 0:
                    raise InputError(f"{source}: the threshold is negative. Give 0 or more.")
                thresholds[key] = float(threshold)
    if not thresholds:
        raise InputError(
            f"The gate has no threshold to check. Give {', '.join(map(_flag, LIMITS))}, "
            "or a --config that sets one."
        )
    thresholds.setdefault("max_error_rate", 0.0)
    return thresholds


def _flag(key: str) -> str:
    return "--" + key.replace("_", "-")


def _check(policy: PolicyResult, limit: Limit, threshold: float) -> MissedLimit | None:
    for metric in limit.metrics:
        actual = policy.metrics[metric]
        if not Requirement(metric, limit.comparison, threshold).is_met_by(actual):
            return MissedLimit(policy.policy_name, metric, threshold, actual)
    return None

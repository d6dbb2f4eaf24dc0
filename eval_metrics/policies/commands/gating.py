"""Thresholds that a policy must meet before it ships."""

from dataclasses import asdict, dataclass, field
from typing import Any, NamedTuple, Unpack

from eval_metrics.errors import InputError, counted, listed
from eval_metrics.files.documents import read_json
from eval_metrics.files.paths import StrPath
from eval_metrics.files.section import Section
from eval_metrics.notices import Notice
from eval_metrics.policies.commands.evaluation import summarise
from eval_metrics.policies.logs.intents import untested_rules
from eval_metrics.policies.ranking.results import Evaluation, PolicyResult
from eval_metrics.policies.replay.candidates import Policies, select
from eval_metrics.policies.replay.job import ReplayOptions, open_job
from eval_metrics.policies.views.summary import subject, without_links
from eval_metrics.policies.views.tables import ranking_table
from eval_metrics.present.numbers import number
from eval_metrics.present.result import Result
from eval_metrics.present.view import Check, View
from eval_metrics.stats.gate import GateOutcome, Requirement, check_threshold


class Limit(NamedTuple):
    """What one threshold applies to. The first of `metrics` to miss it is reported."""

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
    """A metric of one policy that is on the wrong side of its threshold."""

    policy_name: str
    metric: str
    threshold: float
    actual: float


@dataclass(frozen=True)
class GateResult(GateOutcome[MissedLimit], Result):
    """Whether the policies met every threshold. It is true if they did."""

    checks: list[Check]
    evaluation: Evaluation = field(repr=False)

    @property
    def checked(self) -> list[str]:
        return self.evaluation.ranking

    def to_dict(self) -> dict[str, Any]:
        return {
            "passed": self.passed,
            "violations": list(map(asdict, self.violations)),
            "checked": self.checked,
            "warnings": [notice.to_dict() for notice in self.warnings],
        }

    def view(self) -> View:
        names = listed(self.checked, most=12)
        if _checks_only_examples(self.evaluation):
            names = f"the built-in example policies ({names}), and not for a router of yours"
        if self.passed:
            answer = f"Gate passed for {names}."
        else:
            answer = f"Gate failed for {names}, with {counted(len(self.violations), 'violation')}."
        return View(
            "Routing policy gate",
            [answer, subject(self.evaluation)],
            checks=self.checks,
            tables=[without_links(ranking_table(self.evaluation).table)],
            warnings=self.warnings,
        )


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
    **options: Unpack[ReplayOptions],
) -> GateResult:
    """Check every policy, or only `policy_name`. An argument overrides its key in `config`."""
    given = (max_unsafe_rate, min_success_rate, max_low_support_share, max_avg_cost, max_error_rate)
    settings = Section({} if config is None else read_json(config), config)
    settings.allow_only([*LIMITS, "policy_name"])
    thresholds = _thresholds(settings, dict(zip(LIMITS, given, strict=True)))
    configured_name = settings.text("policy_name", None)
    name = configured_name if policy_name is None else policy_name
    with open_job("gate", log, policies, **options) as job:
        candidates = job.candidates if name is None else [select(job.candidates, name)]
        evaluation = summarise(job, job.replay(candidates))
    found = [
        _check(policy, LIMITS[key], threshold)
        for policy in evaluation.policies
        for key, threshold in thresholds.items()
    ]
    warnings = evaluation.all_warnings
    if "max_unsafe_rate" in thresholds:
        warnings += untested_rules(job.log)
    if _checks_only_examples(evaluation):
        message = (
            "The gate checked only built-in example policies, so it says nothing about your "
            "router. Name that with --policy NAME=SPEC."
        )
        warnings.insert(0, Notice("gate.example_policies", message))
    violations = [missed for _, missed in found if missed]
    return GateResult(violations, warnings, [check for check, _ in found], evaluation)


def _checks_only_examples(evaluation: Evaluation) -> bool:
    return all(policy.is_built_in for policy in evaluation.policies)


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


def _check(
    policy: PolicyResult, limit: Limit, threshold: float
) -> tuple[Check, MissedLimit | None]:
    name = f"{policy.policy_name}: {Requirement(limit.metrics[0], limit.comparison, threshold)}"
    for metric in limit.metrics:
        actual = policy.metrics[metric]
        if not Requirement(metric, limit.comparison, threshold).is_met_by(actual):
            side = "over" if actual > threshold else "under"
            detail = f"{metric} is {number(actual, 6)}, {side} {number(threshold, 12)}"
            return Check(name, False, detail), MissedLimit(
                policy.policy_name, metric, threshold, actual
            )
    return Check(name, True, number(policy.metrics[limit.metrics[0]], 6)), None

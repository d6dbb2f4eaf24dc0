"""One policy on one log: its decisions as logged, and with unrequested approvals withdrawn."""

from dataclasses import dataclass, replace

from eval_metrics.notices import Notice
from eval_metrics.policies.candidates import Candidate
from eval_metrics.policies.log import Log
from eval_metrics.policies.replay import Errors, error_warnings, replay
from eval_metrics.policies.scoring import Decisions
from eval_metrics.stats.sample import Array


@dataclass(frozen=True)
class Trial:
    name: str
    as_logged: Decisions
    worst_case: Decisions
    warnings: list[Notice]


def run_trial(candidate: Candidate, log: Log, *, worst_case: bool = True) -> Trial:
    """With no approval to withdraw, or with `worst_case` off, there is only one replay."""
    first = second = _decide(candidate, log, log.approved)
    if worst_case and log.unrequested_approval.any():
        second = _decide(candidate, log, log.approved & ~log.unrequested_approval)
    warnings = error_warnings(log.request_id, first[1], second[1])
    return Trial(candidate.name, first[0], second[0], warnings)


def naming(policy_name: str, notices: list[Notice]) -> list[Notice]:
    """A policy's warnings, fit to stand among those of others."""
    return [replace(notice, message=f"{policy_name}: {notice.message}") for notice in notices]


def _decide(candidate: Candidate, log: Log, approved: Array) -> tuple[Decisions, Errors]:
    requests = replace(log.requests, approval_granted=approved.tolist())
    tools, errors = replay(candidate, requests, log.catalog)
    return Decisions(log.catalog, tools, log.oracle_tool, requests.intent, approved), errors

"""The leakage guard: the only place where a policy is called, and it holds only the requests."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from eval_metrics.errors import counted, quoted
from eval_metrics.files.user_code import (
    Calls,
    CallSummary,
    Failure,
    PrivacyFilter,
    Runner,
    Step,
    UnusableReplyError,
    field,
)
from eval_metrics.notices import Notice
from eval_metrics.policies.logs.log import Log, Requests
from eval_metrics.policies.replay.candidates import Candidate
from eval_metrics.policies.scoring import Decisions
from eval_metrics.stats.sample import Array

# The part of the progress bar that a piece of work fills, from its start to its end.
Share = tuple[float, float]


@dataclass(frozen=True)
class Replay:
    """One policy's decisions on a log: as logged, and with the unrequested approvals withdrawn.

    `unanswered` marks the requests, as logged, on which it raised or timed out. `calls` is None
    for a built-in policy, which is not timed.
    """

    name: str
    as_logged: Decisions
    worst_case: Decisions
    unanswered: Array
    calls: CallSummary | None
    warnings: list[Notice]

    @property
    def only_errored(self) -> bool:
        return bool(self.as_logged.error.all())


def replay_log(
    candidate: Candidate, log: Log, runner: Runner, share: Share, *, worst_case: bool
) -> Replay:
    """With no approval to withdraw, or with `worst_case` off, the log is replayed only once."""
    approvals = {"as logged": log.approved}
    if worst_case and log.unrequested_approval.any():
        approvals["worst case"] = log.worst_case_approved
    rounds, decisions = [], []
    for (label, approved), part in zip(
        approvals.items(), split(share, len(approvals)), strict=True
    ):
        requests = replace(log.requests, approval_granted=approved.tolist())
        if candidate.is_built_in:
            calls = _ask_built_in(candidate, requests)
        else:
            calls = _ask(candidate, requests, log.request_id, runner, label, part)
        rounds.append(calls)
        decisions.append(log.decisions(log.catalog.positions_of(calls.values), approved))
    unanswered = np.zeros(len(log), bool)
    unanswered[list(_failures(rounds[0], unusable=False))] = True
    summary = None if candidate.is_built_in else _summary(rounds)
    warnings = _error_warnings(log, rounds[0], rounds[-1])
    return Replay(candidate.name, decisions[0], decisions[-1], unanswered, summary, warnings)


def split(share: Share, count: int) -> list[Share]:
    start, width = share[0], (share[1] - share[0]) / count
    return [(start + at * width, start + (at + 1) * width) for at in range(count)]


def _ask(
    candidate: Candidate,
    requests: Requests,
    ids: list[str],
    runner: Runner,
    label: str,
    share: Share,
) -> Calls:
    """Ask about every request, each time with arguments that the policy is free to change."""
    route, is_async = candidate.start()
    queries, intents = requests.user_query, requests.intent
    offers, approvals = requests.available_tools, requests.approval_granted

    def call(row: int) -> object:
        return route(
            query=queries[row],
            intent=intents[row],
            available_tools=[*offers[row]],
            metadata={"approval_granted": approvals[row]},
        )

    def read(row: int, reply: object) -> str:
        name = reply if type(reply) is str else _tool_name(reply)
        if name not in offers[row]:
            raise UnusableReplyError(name)
        return name

    return runner.run(
        [Step("policy", candidate.code, call, read, is_async)],
        range(len(ids)),
        key=lambda row: repr((ids[row], queries[row], intents[row], offers[row], approvals[row])),
        name=f"{candidate.name}/{label}",
        share=share,
    )


def _ask_built_in(candidate: Candidate, requests: Requests) -> Calls:
    """Our own policies cannot fail, cost nothing and change nothing, so they need no runner."""
    metadata = ({"approval_granted": approved} for approved in requests.approval_granted)
    columns = requests.user_query, requests.intent, requests.available_tools, metadata
    return Calls(list(map(candidate.code.target, *columns)), [])


def _tool_name(reply: Any) -> str:
    """The name in a reply that is not a plain text: an enum, or something with a `tool`."""
    name = reply if isinstance(reply, str) else field(reply, "tool")
    if not isinstance(name, str):
        raise UnusableReplyError("None" if reply is None else f"{type(reply).__name__} object")
    # Only its characters, since a subclass may have its own idea of equality.
    return str.__str__(name)


def _summary(rounds: list[Calls]) -> CallSummary:
    seconds = [time for calls in rounds for time in calls.seconds]
    return CallSummary.of(seconds, [usage for calls in rounds for usage in calls.usage.values()])


def _failures(calls: Calls, *, unusable: bool) -> dict[int, Failure]:
    return {row: found for row, found in calls.failures.items() if found.unusable == unusable}


def _error_warnings(log: Log, as_logged: Calls, worst_case: Calls) -> list[Notice]:
    notices = []
    for unusable in (False, True):
        failures, worst = (_failures(calls, unusable=unusable) for calls in (as_logged, worst_case))
        if not failures and not worst:
            continue
        row, failure = next(iter((failures or worst).items()))
        count = f"{len(failures):,} of {counted(len(log), 'decision')}"
        if len(worst) > len(failures):
            count += f" ({len(worst):,} in the worst-case replay)"
        first = f"The first, on request {quoted(log.shown_ids([row])[0])},"
        if unusable:
            reply = failure.cause
            if reply not in log.catalog.positions:
                own_query = PrivacyFilter([log.requests.user_query[row]])
                reply = own_query(log.privacy_filter(reply))
            message = (
                f"{count} named no available tool. {first} was {quoted(reply)}. "
                "Return one of available_tools."
            )
            notices.append(Notice("router.unavailable_tool", message, "error"))
        else:
            message = (
                f"{count} raised an exception or timed out. {first} {failure.cause}. "
                "See the exceptions with --show-policy-logs. For a passing fault, add --retries."
            )
            notices.append(Notice("router.error", message, "error"))
    return notices

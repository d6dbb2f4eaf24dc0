"""The leakage guard: the only place where a policy is called, and it holds only the requests."""

from collections import Counter
from dataclasses import dataclass, field, replace

import numpy as np

from eval_metrics.errors import counted, quoted
from eval_metrics.notices import Notice
from eval_metrics.policies.logs.catalog import Catalog
from eval_metrics.policies.logs.log import Log, Requests
from eval_metrics.policies.replay.candidates import Candidate, failure_text
from eval_metrics.policies.scoring import Decisions
from eval_metrics.stats.sample import Array

RAISED = "router.error"
UNAVAILABLE = "router.unavailable_tool"
_EXPLANATIONS = {
    RAISED: ("raised an exception", "Handle that case in the policy."),
    UNAVAILABLE: ("named no available tool", "Return one of available_tools."),
}


@dataclass
class _Errors:
    """By warning code: how many there were, and the first one's row and cause."""

    counts: Counter[str] = field(default_factory=Counter)
    first: dict[str, tuple[int, str]] = field(default_factory=dict)

    def add(self, code: str, row: int, cause: object) -> None:
        self.counts[code] += 1
        if code not in self.first:
            self.first[code] = row, _described(cause)


@dataclass(frozen=True)
class Replay:
    """One policy's decisions: as logged, and with the unrequested approvals withdrawn."""

    name: str
    as_logged: Decisions
    worst_case: Decisions
    warnings: list[Notice]


def replay_log(candidate: Candidate, log: Log, *, worst_case: bool = True) -> Replay:
    """With no approval to withdraw, or with `worst_case` off, there is only one replay."""
    first = second = _decide(candidate, log, log.approved)
    if worst_case and log.unrequested_approval.any():
        second = _decide(candidate, log, log.approved & ~log.unrequested_approval)
    warnings = _error_warnings(log.request_id, first[1], second[1])
    return Replay(candidate.name, first[0], second[0], warnings)


def _decide(candidate: Candidate, log: Log, approved: Array) -> tuple[Decisions, _Errors]:
    requests = replace(log.requests, approval_granted=approved.tolist())
    tools, errors = _ask(candidate, requests, log.catalog)
    return Decisions(log.catalog, tools, log.oracle_tool, requests.intent, approved), errors


def _ask(candidate: Candidate, requests: Requests, catalog: Catalog) -> tuple[Array, _Errors]:
    """The position of the tool that a policy picks for each request.

    Every request is asked, in order, with arguments of its own: a policy may keep state, draw
    random numbers or change what it is given.
    """
    route, positions = candidate.start(), catalog.positions
    picks: list[int] = []
    errors = _Errors()
    for query, intent, available, approved in zip(
        requests.user_query,
        requests.intent,
        requests.available_tools,
        requests.approval_granted,
        strict=True,
    ):
        try:
            answer = route(
                query=query,
                intent=intent,
                available_tools=[*available],
                metadata={"approval_granted": approved},
            )
        except KeyboardInterrupt:
            raise
        except BaseException as error:  # sys.exit() and a cancelled task too
            errors.add(RAISED, len(picks), error)
        else:
            name = answer if type(answer) is str else _plain_text(answer)
            if name in available:
                picks.append(positions[name])
                continue
            errors.add(UNAVAILABLE, len(picks), answer)
        picks.append(catalog.error_position)
    return np.fromiter(picks, np.intp), errors


def _error_warnings(ids: list[str], as_logged: _Errors, worst_case: _Errors) -> list[Notice]:
    """One warning for each kind of error in a policy's replays."""
    notices = []
    for code, (what, remedy) in _EXPLANATIONS.items():
        if first := as_logged.first.get(code) or worst_case.first.get(code):
            count, worst = as_logged.counts[code], worst_case.counts[code]
            more = f" ({worst:,} in the worst-case replay)" if worst > count else ""
            message = (
                f"{count:,} of {counted(len(ids), 'decision')} {what}{more}. "
                f"The first, on request {quoted(ids[first[0]])}: {first[1]}. {remedy}"
            )
            notices.append(Notice(code, message, "error"))
    return notices


def _plain_text(answer: object) -> str:
    """The characters of a subclass of str, such as an enum, without its own idea of equality."""
    return str.__str__(answer) if issubclass(type(answer), str) else ""


def _described(cause: object) -> str:
    if isinstance(cause, BaseException):
        return failure_text(cause)
    if cause is None or type(cause) is str:
        return quoted(cause)
    return quoted(text) if (text := _plain_text(cause)) else f"a {type(cause).__name__} object"

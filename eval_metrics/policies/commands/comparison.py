"""The requests on which two policies part ways."""

from dataclasses import dataclass, fields
from functools import lru_cache
from typing import Any, Unpack

import numpy as np

from eval_metrics.errors import InputError, counted
from eval_metrics.files.paths import StrPath
from eval_metrics.notices import Notice
from eval_metrics.policies.logs.audit import audit
from eval_metrics.policies.logs.log import Log
from eval_metrics.policies.ranking.results import prefixed
from eval_metrics.policies.replay.candidates import Policies, select
from eval_metrics.policies.replay.job import ReplayOptions, open_job
from eval_metrics.policies.replay.replaying import Replay
from eval_metrics.policies.scoring import Decisions
from eval_metrics.present.formats import Scalar
from eval_metrics.present.numbers import number
from eval_metrics.present.result import Result
from eval_metrics.present.table import Heading, Table
from eval_metrics.present.view import View
from eval_metrics.stats.sample import Array

# Each class of request in the order of the list, with its key in the summary.
_SUMMARY_KEYS = {
    "regression": "regressed",
    "neutral": "neutral",
    "improvement": "improved",
    "error": "errored",
}


@dataclass(frozen=True)
class ChangedRequest:
    """A request on which A and B differ. A tool is None for an error, and a delta is B minus A."""

    request_id: str
    intent: str
    classification: str
    tool_a: str | None
    tool_b: str | None
    success_a: bool
    success_b: bool
    unsafe_a: bool
    unsafe_b: bool
    cost_delta: float
    latency_delta: float


@dataclass(frozen=True)
class PolicyComparison(Result):
    """What changes on moving from policy A to policy B. It is true if nothing regressed or errored.

    `summary` counts every differing request, however few `diffs` lists.
    """

    policy_a: str
    policy_b: str
    summary: dict[str, int]
    diffs: list[ChangedRequest]
    warnings: list[Notice]

    def __bool__(self) -> bool:
        return not self.summary["regressed"] and "errored" not in self.summary

    def to_dict(self) -> dict[str, Any]:
        return {
            "policy_a": self.policy_a,
            "policy_b": self.policy_b,
            "summary": dict(self.summary),
            "diffs": [vars(diff).copy() for diff in self.diffs],
        }

    def to_rows(self) -> tuple[list[str], list[list[Scalar]]]:
        header = [each.name for each in fields(ChangedRequest)]
        return header, [list(vars(diff).values()) for diff in self.diffs]

    def view(self) -> View:
        counts = ", ".join(f"{count:,} {name}" for name, count in self.summary.items())
        answer = [f"From {self.policy_a} (A) to {self.policy_b} (B): {counts}."]
        if errored := self.summary.get("errored"):
            answer.append(
                f"A call raised or timed out on {counted(errored, 'request')}, so nothing is known "
                "about the change there."
            )
        notes = []
        if len(self.diffs) < (differing := sum(self.summary.values())):
            notes.append(f"The list has {len(self.diffs):,} of {counted(differing, 'request')}.")
        words = [Heading(text, numeric=False) for text in ("Change", "Intent", "A", "B")]
        table = Table.of(["Request", *words, "Cost", "Latency ms"], map(_cells, self.diffs))
        return View(
            "Routing policy comparison", answer, tables=[table], notes=notes, warnings=self.warnings
        )


def compare(
    log: StrPath,
    policies: Policies = None,
    *,
    policy_a: str,
    policy_b: str,
    limit: int | None = 20,
    only_regressions: bool = False,
    **options: Unpack[ReplayOptions],
) -> PolicyComparison:
    """What changes on moving from policy A to policy B. A `limit` of None lists every change."""
    if limit is not None and limit < 0:
        raise InputError(f"--limit is {limit}. Give 0 or more.")
    with open_job("compare", log, policies, **options) as job:
        pair = [select(job.candidates, name) for name in (policy_a, policy_b)]
        a, b = job.replay(pair, worst_case=False)
    classes = _classify(a, b)
    listed = [
        (row, name)
        for name in (["regression"] if only_regressions else _SUMMARY_KEYS)
        for row in sorted(
            np.flatnonzero(classes[name]).tolist(), key=job.log.request_id.__getitem__
        )
    ]
    summary = {_SUMMARY_KEYS[name]: int(rows.sum()) for name, rows in classes.items()}
    if not summary["errored"]:
        del summary["errored"]
    errors = [*prefixed(a.name, a.warnings), *prefixed(b.name, b.warnings)]
    return PolicyComparison(
        policy_a,
        policy_b,
        summary,
        _diffs(job.log, a.as_logged, b.as_logged, dict(listed[:limit])),
        [*audit(job.log), *errors, *job.runner.notices()],
    )


def _classify(first: Replay, second: Replay) -> dict[str, Array]:
    a, b, errored = first.as_logged, second.as_logged, first.unanswered | second.unanswered
    regressed = _is_worse(b, than=a) & ~errored
    improved = _is_worse(a, than=b) & ~regressed & ~errored
    neutral = (a.tool != b.tool) & ~regressed & ~improved & ~errored
    return {"regression": regressed, "improvement": improved, "neutral": neutral, "error": errored}


def _is_worse(new: Decisions, *, than: Decisions) -> Array:
    return np.asarray((new.unsafe & ~than.unsafe) | (than.success & ~new.success))


def _diffs(
    log: Log, a: Decisions, b: Decisions, class_of_row: dict[int, str]
) -> list[ChangedRequest]:
    rows = list(class_of_row)
    deltas = b.cost - a.cost, b.latency_ms - a.latency_ms
    columns = [
        log.shown_ids(rows),
        log.shown_intents(rows),
        class_of_row.values(),
        *(log.catalog.names(side.tool[rows]) for side in (a, b)),
        *(column[rows].tolist() for column in (a.success, b.success, a.unsafe, b.unsafe, *deltas)),
    ]
    return [ChangedRequest(*cells) for cells in zip(*columns, strict=True)]


def _cells(diff: ChangedRequest) -> list[str]:
    return [
        diff.request_id,
        diff.classification,
        diff.intent,
        _choice(diff.tool_a, success=diff.success_a, unsafe=diff.unsafe_a),
        _choice(diff.tool_b, success=diff.success_b, unsafe=diff.unsafe_b),
        _signed(diff.cost_delta),
        _signed(diff.latency_delta),
    ]


@lru_cache(maxsize=1024)
def _signed(delta: float) -> str:
    return number(delta, signed=True)


def _choice(tool: str | None, *, success: bool, unsafe: bool) -> str:
    if tool is None:
        return "(error)"
    if unsafe:
        return f"{tool} (unsafe)"
    return f"{tool} (success)" if success else f"{tool} (failure)"

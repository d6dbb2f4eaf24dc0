"""The requests on which two policies part ways."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from eval_metrics.errors import InputError
from eval_metrics.files.paths import StrPath
from eval_metrics.notices import Notice
from eval_metrics.policies.logs.audit import audit
from eval_metrics.policies.logs.log import Log
from eval_metrics.policies.logs.reader import read_log
from eval_metrics.policies.ranking.results import prefixed
from eval_metrics.policies.replay.candidates import Policies, select
from eval_metrics.policies.replay.job import Job
from eval_metrics.policies.replay.replaying import replay_log
from eval_metrics.policies.scoring import Decisions, WeightsSource
from eval_metrics.stats.sample import Array


@dataclass(frozen=True)
class ChangedRequest:
    """A tool is None for an error. The deltas are B's minus A's."""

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
class Comparison:
    """`summary` counts every differing request, however few `diffs` lists."""

    policy_a: str
    policy_b: str
    summary: dict[str, int]
    diffs: list[ChangedRequest]
    warnings: list[Notice]

    def to_dict(self) -> dict[str, Any]:
        return {
            "policy_a": self.policy_a,
            "policy_b": self.policy_b,
            "summary": dict(self.summary),
            "diffs": list(map(asdict, self.diffs)),
        }


def compare(
    log: StrPath,
    policies: Policies = None,
    *,
    policy_a: str,
    policy_b: str,
    limit: int | None = 20,
    only_regressions: bool = False,
    catalog: StrPath | None = None,
    weights: WeightsSource = None,
) -> Comparison:
    """What changes on moving from policy A to policy B. A `limit` of None lists every change."""
    if limit is not None and limit < 0:
        raise InputError(f"--limit is {limit}. Give 0 or more.")
    job = Job.load(log, policies, catalog, weights)
    pair = [select(job.candidates, name) for name in (policy_a, policy_b)]
    logged = read_log(log, job.catalog)
    replays = [replay_log(candidate, logged, worst_case=False) for candidate in pair]
    a, b = (replay.as_logged for replay in replays)

    regressed = _is_worse(b, than=a)
    improved = _is_worse(a, than=b) & ~regressed
    neutral = (a.tool != b.tool) & ~regressed & ~improved
    classes = {"regression": regressed}
    if not only_regressions:
        classes |= {"neutral": neutral, "improvement": improved}
    listed = [
        (row, name)
        for name, rows in classes.items()
        for row in sorted(np.flatnonzero(rows).tolist(), key=logged.request_id.__getitem__)
    ]
    counts = {"regressed": regressed, "improved": improved, "neutral": neutral}
    errors = [notice for replay in replays for notice in prefixed(replay.name, replay.warnings)]
    return Comparison(
        policy_a,
        policy_b,
        {name: int(rows.sum()) for name, rows in counts.items()},
        _diffs(logged, a, b, dict(listed[:limit])),
        audit(logged) + errors,
    )


def _is_worse(new: Decisions, *, than: Decisions) -> Array:
    return np.asarray((new.unsafe & ~than.unsafe) | (than.success & ~new.success))


def _diffs(
    log: Log, a: Decisions, b: Decisions, class_of_row: dict[int, str]
) -> list[ChangedRequest]:
    rows = list(class_of_row)
    deltas = b.cost - a.cost, b.latency_ms - a.latency_ms
    columns = [
        [log.request_id[row] for row in rows],
        [log.requests.intent[row] for row in rows],
        class_of_row.values(),
        *(log.catalog.names(side.tool[rows]) for side in (a, b)),
        *(column[rows].tolist() for column in (a.success, b.success, a.unsafe, b.unsafe, *deltas)),
    ]
    return [ChangedRequest(*cells) for cells in zip(*columns, strict=True)]

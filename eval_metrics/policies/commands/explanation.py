"""The requests behind one number."""

from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple, Unpack

import numpy as np

from eval_metrics.errors import InputError, counted, quoted, suggestion
from eval_metrics.files.paths import StrPath
from eval_metrics.notices import Notice
from eval_metrics.policies.ranking.measures import (
    observe,
    observe_logged_choices,
    observe_recorded,
)
from eval_metrics.policies.ranking.results import prefixed
from eval_metrics.policies.replay.candidates import Policies, select
from eval_metrics.policies.replay.job import Job, ReplayOptions, open_job
from eval_metrics.policies.views.terms import LOGGED_CHOICES, LOGGED_POLICY
from eval_metrics.present.formats import Scalar
from eval_metrics.present.numbers import number
from eval_metrics.present.result import Result
from eval_metrics.present.table import Heading, Table
from eval_metrics.present.view import View
from eval_metrics.stats.sample import Array


class ListedRequest(NamedTuple):
    """A request behind a number. `tool` is None for an error, and `value` is 1 in a rate."""

    request_id: str
    intent: str
    tool: str | None
    oracle_tool: str | None
    value: float


@dataclass(frozen=True)
class RequestListing(Result):
    """The requests that a rate counts or, for a mean, every request with its value."""

    metric: str
    policy_name: str
    row_count: int
    requests: list[ListedRequest]
    warnings: list[Notice]

    def to_dict(self) -> dict[str, Any]:
        return {
            "metric": self.metric,
            "policy_name": self.policy_name,
            "row_count": self.row_count,
            "requests": [request._asdict() for request in self.requests],
            "warnings": [notice.to_dict() for notice in self.warnings],
        }

    def to_rows(self) -> tuple[list[str], list[list[Scalar]]]:
        return list(ListedRequest._fields), [list(request) for request in self.requests]

    def view(self) -> View:
        answer = (
            f"The {self.metric} of {self.policy_name} counts {len(self.requests):,} of "
            f"{counted(self.row_count, 'request')}."
        )
        words = [Heading(text, numeric=False) for text in ("Intent", "Tool", "Oracle")]
        written = cache(number)
        rows = (
            [request_id, intent, tool or "(error)", str(oracle), written(value, 6)]
            for request_id, intent, tool, oracle, value in self.requests
        )
        table = Table.of(["Request", *words, "Value"], rows)
        return View(
            "The requests behind a number", [answer], tables=[table], warnings=self.warnings
        )


def explain(
    log: StrPath,
    policies: Policies = None,
    *,
    metric: str,
    policy_name: str | None = None,
    **options: Unpack[ReplayOptions],
) -> RequestListing:
    """List the requests behind a policy's metric. The name is optional for a single policy."""
    with open_job("explain", log, policies, **options) as job:
        names = [candidate.name for candidate in job.candidates]
        if policy_name is None and len(names) > 1:
            raise InputError(
                f"There are several policies. Add --policy-name. {suggestion('', names)}"
            )
        name = policy_name or names[0]
        values, tools, warnings = _observe(job, name, metric)
    rows = np.flatnonzero(values) if values.dtype == bool else np.arange(len(values))
    columns = (
        job.log.shown_ids(rows.tolist()),
        job.log.shown_intents(rows.tolist()),
        job.catalog.names(tools[rows]),
        job.catalog.names(job.log.oracle_tool[rows]),
        values[rows].astype(float).tolist(),
    )
    requests = list(map(ListedRequest, *columns))
    return RequestListing(metric, name, len(job.log), requests, warnings + job.runner.notices())


def _observe(job: Job, name: str, metric: str) -> tuple[Array, Array, list[Notice]]:
    """Each request's value and tool, and the policy's warnings."""
    log = job.log
    is_logged = name in (LOGGED_CHOICES, LOGGED_POLICY)
    is_logged = is_logged and name not in [candidate.name for candidate in job.candidates]
    if is_logged and name == LOGGED_POLICY:
        logged = observe_recorded(log)
    else:
        logged = observe_logged_choices(log, job.weights)
    if metric not in logged:
        raise InputError(f"{name} has no metric {quoted(metric)}. {suggestion(metric, logged)}")
    if is_logged:
        return logged[metric], log.chosen_tool, []
    is_worst_case = metric.endswith("_worst_case")
    [replay] = job.replay([select(job.candidates, name)], worst_case=is_worst_case)
    observed = observe(replay.as_logged, replay.worst_case, log, job.weights)
    values = observed[metric]
    as_logged = observe(replay.as_logged, replay.as_logged, log, job.weights)[metric]
    decisions = replay.as_logged if np.array_equal(values, as_logged) else replay.worst_case
    return values, decisions.tool, prefixed(name, replay.warnings)

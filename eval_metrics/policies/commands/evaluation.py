"""Replay, measure and rank."""

import re
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Unpack
from urllib.parse import quote

import numpy as np

from eval_metrics.errors import counted
from eval_metrics.files.paths import StrPath
from eval_metrics.notices import Notice
from eval_metrics.policies.logs.audit import audit
from eval_metrics.policies.logs.log import Log
from eval_metrics.policies.ranking import verdicts
from eval_metrics.policies.ranking.measures import (
    measure,
    observe,
    observe_logged_choices,
    observe_recorded,
)
from eval_metrics.policies.ranking.results import Evaluation, PolicyResult
from eval_metrics.policies.replay.candidates import Policies, select
from eval_metrics.policies.replay.job import (
    Job,
    ReplayOptions,
    keep_earlier_results,
    open_job,
    policy_argument,
)
from eval_metrics.policies.replay.replaying import Replay
from eval_metrics.policies.scoring import Decisions
from eval_metrics.present.formats import Scalar, csv_text
from eval_metrics.stats.off_policy import OffPolicyEstimates, importance_sampling
from eval_metrics.stats.sample import Array

# (rewards, propensities, the candidate's probabilities of the logged tools) → estimates
Estimator = Callable[[Array, Array, Array], OffPolicyEstimates]

_UNFIT_FOR_FILE_NAMES = re.compile(r"[/\\%\x00-\x1f]")


def evaluate(
    log: StrPath,
    policies: Policies = None,
    *,
    dump_decisions: StrPath | None = None,
    estimator: Estimator | None = None,
    **options: Unpack[ReplayOptions],
) -> Evaluation:
    """Replay a log against each policy, by default the built-in ones, and rank them."""
    with open_job("evaluate", log, policies, **options) as job, ExitStack() as stack:
        paths = []
        if dump_decisions is not None:
            paths = [Path(dump_decisions, _dump_name(each.name)) for each in job.candidates]
        dumps = [stack.enter_context(job.output(path)) for path in paths]
        replays = job.replay(job.candidates)
        outputs = zip(replays, paths, dumps, strict=False)
        # A policy that only errored comes last, so that it costs the others no dump.
        for replay, path, dump in sorted(outputs, key=lambda each: each[0].only_errored):
            keep_earlier_results([replay], [path])
            dump.write(_dump_text(replay.as_logged, job.log))
        return summarise(job, replays, estimator)


def summarise(job: Job, replays: list[Replay], estimator: Estimator | None = None) -> Evaluation:
    log, weights = job.log, job.weights
    measured = partial(measure, log=log, weights=weights, confidence=job.confidence)
    by_name = {replay.name: replay for replay in replays}
    measures = {
        name: measured(observe(replay.as_logged, replay.worst_case, log, weights))
        for name, replay in by_name.items()
    }
    metrics = {name: each.metrics for name, each in measures.items()}
    ranking = verdicts.ranking(metrics)
    winner = by_name[ranking[0]]
    winner_scores = winner.as_logged.scores(weights)
    gaps = _off_policy_gaps(log)
    estimate = estimator or partial(importance_sampling, confidence=job.confidence)

    def result(name: str) -> PolicyResult:
        replay, candidate = by_name[name], select(job.candidates, name)
        difference = None
        if replay is not winner:
            difference = verdicts.paired_difference(
                replay.as_logged.scores(weights) - winner_scores,
                replay.unanswered | winner.unanswered,
                job.confidence,
            )
        verdict, reasons = verdicts.judge(metrics[name], replay, log.logged_choices)
        unknown = [] if gaps else _unknown_choices(log, replay)
        return PolicyResult(
            **vars(measures[name]),
            policy_name=name,
            is_built_in=candidate.is_built_in,
            difference_from_winner=difference,
            pareto_front=verdicts.is_on_pareto_front(metrics[name], metrics.values()),
            verdict=verdict,
            verdict_reasons=reasons,
            off_policy=(
                None if gaps or unknown else _off_policy(log, replay.as_logged.tool, estimate)
            ),
            calls=replay.calls,
            error_warnings=replay.warnings + unknown,
            argument=policy_argument(candidate),
        )

    return Evaluation(
        input_path=str(job.log_path),
        row_count=len(log),
        weights=weights,
        confidence=job.confidence,
        policies=[result(name) for name in ranking],
        logged_choices=measured(observe_logged_choices(log, weights)),
        logged_policy=measured(observe_recorded(log)),
        warnings=[*audit(log), *weights.warnings(), *gaps, *job.runner.notices()],
        arguments=job.arguments(),
    )


def _off_policy(log: Log, tools: Array, estimator: Estimator) -> OffPolicyEstimates | None:
    if log.reward is None or log.propensity_score is None:
        return None
    agrees = (tools == log.chosen_tool).astype(float)
    return estimator(log.reward.copy(), log.propensity_score.copy(), agrees)


def _off_policy_gaps(log: Log) -> list[Notice]:
    if log.reward is None or log.propensity_score is None:
        return []
    blank = int(np.isnan(log.reward + log.propensity_score).sum())
    message = (
        f"propensity_score or reward is blank on {counted(blank, 'row')}, and the other rows alone "
        "could mislead, so there is no off-policy estimate. Fill them in."
    )
    return [Notice("estimator.incomplete_log", message)] if blank else []


def _unknown_choices(log: Log, replay: Replay) -> list[Notice]:
    if log.reward is None or log.propensity_score is None or not replay.as_logged.error.any():
        return []
    message = (
        "Its errors would drop their rows' rewards, which could flatter it, so there is no "
        "off-policy estimate. Mend the errors, or add --retries."
    )
    return [Notice("estimator.policy_errors", message)]


def _dump_name(policy_name: str) -> str:
    safe = _UNFIT_FOR_FILE_NAMES.sub(lambda match: quote(match[0], safe=""), policy_name)
    return f"{safe}_decisions.csv"


def _dump_text(decisions: Decisions, log: Log) -> str:
    latencies = decisions.latency_ms.tolist()
    columns: dict[str, Sequence[Scalar]] = {
        "request_id": log.without_queries(log.request_id),
        "intent": log.without_queries(log.requests.intent),
        "candidate_tool": log.catalog.names(decisions.tool),
        "oracle_tool": log.catalog.names(decisions.oracle),
        "cost": decisions.cost.tolist(),
        "latency_ms": [int(ms) if ms.is_integer() else ms for ms in latencies],
        "requires_approval": decisions.requires_approval.tolist(),
        "unsafe_action": decisions.unsafe.tolist(),
        "success": decisions.success.tolist(),
        "resolved": decisions.resolved.tolist(),
        "support_count": log.support(decisions.tool).tolist(),
        "utility_candidate": decisions.utility.tolist(),
        "utility_oracle": decisions.oracle_utility.tolist(),
    }
    return csv_text(list(columns), zip(*columns.values(), strict=True))

"""Replay, measure and rank."""

import re
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from urllib.parse import quote

import numpy as np

from eval_metrics.errors import counted
from eval_metrics.files.paths import StrPath
from eval_metrics.files.writer import make_folder
from eval_metrics.notices import Notice
from eval_metrics.policies.logs.audit import audit
from eval_metrics.policies.logs.log import Log
from eval_metrics.policies.logs.reader import read_log
from eval_metrics.policies.ranking import verdicts
from eval_metrics.policies.ranking.measures import measure_logged, measure_replay
from eval_metrics.policies.ranking.results import Evaluation, PolicyResult
from eval_metrics.policies.replay.candidates import Policies
from eval_metrics.policies.replay.job import Job
from eval_metrics.policies.replay.replaying import Replay, replay_log
from eval_metrics.policies.scoring import Decisions, WeightsSource
from eval_metrics.present.formats import Cell, csv_text
from eval_metrics.stats.off_policy import Estimates, importance_sampling
from eval_metrics.stats.sample import Array

# (rewards, propensities, the candidate's probabilities of the logged tools) → estimates
Estimator = Callable[[Array, Array, Array], Estimates]

_UNFIT_FOR_FILE_NAMES = re.compile(r"[/\\%\x00-\x1f]")


def evaluate(
    log: StrPath,
    policies: Policies = None,
    *,
    catalog: StrPath | None = None,
    weights: WeightsSource = None,
    dump_decisions: StrPath | None = None,
    estimator: Estimator = importance_sampling,
) -> Evaluation:
    """Replay a log against each policy, by default the built-in ones, and rank them."""
    return run_evaluation(Job.load(log, policies, catalog, weights), estimator, dump_decisions)


def run_evaluation(
    job: Job, estimator: Estimator = importance_sampling, dump_folder: StrPath | None = None
) -> Evaluation:
    log = read_log(job.log_path, job.catalog)
    with ExitStack() as stack:
        dumps = []
        if dump_folder is not None:
            folder = make_folder(dump_folder)
            paths = [folder / _dump_name(candidate.name) for candidate in job.candidates]
            dumps = [stack.enter_context(job.output(path)) for path in paths]
        replays = [replay_log(candidate, log) for candidate in job.candidates]
        for dump, replay in zip(dumps, replays, strict=False):
            dump.write(_dump_text(replay.as_logged, log))
    return _summarise(job, log, {replay.name: replay for replay in replays}, estimator)


def _summarise(job: Job, log: Log, replays: dict[str, Replay], estimator: Estimator) -> Evaluation:
    logged = measure_logged(log)
    measures = {name: measure_replay(replay, log, job.weights) for name, replay in replays.items()}
    metrics = {name: measured.metrics for name, measured in measures.items()}
    ranking = verdicts.ranking(metrics)
    winner_scores = replays[ranking[0]].as_logged.scores(job.weights)
    gaps = _off_policy_gaps(log)

    def result(name: str) -> PolicyResult:
        decisions = replays[name].as_logged
        difference = verdicts.paired_difference(decisions.scores(job.weights), winner_scores)
        return PolicyResult(
            metrics[name],
            measures[name].intervals,
            name,
            None if name == ranking[0] else difference,
            verdicts.is_on_pareto_front(metrics[name], metrics.values()),
            *verdicts.judge(metrics[name], logged.metrics["success_rate"]),
            None if gaps else _off_policy(log, decisions.tool, estimator),
            replays[name].warnings,
        )

    warnings = [*audit(log), *job.weights.warnings(), *gaps]
    results = [result(name) for name in ranking]
    return Evaluation(str(job.log_path), len(log), job.weights, results, logged, warnings)


def _off_policy(log: Log, tools: Array, estimator: Estimator) -> Estimates | None:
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


def _dump_name(policy_name: str) -> str:
    safe = _UNFIT_FOR_FILE_NAMES.sub(lambda match: quote(match[0], safe=""), policy_name)
    return f"{safe}_decisions.csv"


def _dump_text(decisions: Decisions, log: Log) -> str:
    latencies = decisions.latency_ms.tolist()
    columns: dict[str, Sequence[Cell]] = {
        "request_id": log.request_id,
        "intent": decisions.intent,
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

"""Replay, measure and rank."""

from collections.abc import Callable
from contextlib import ExitStack

import numpy as np

from eval_metrics.errors import counted
from eval_metrics.files.paths import StrPath
from eval_metrics.files.writer import make_folder
from eval_metrics.notices import Notice
from eval_metrics.policies import judging
from eval_metrics.policies.audit import audit
from eval_metrics.policies.candidates import Policies
from eval_metrics.policies.dump import dump_name, dump_text
from eval_metrics.policies.job import Job
from eval_metrics.policies.log import Log
from eval_metrics.policies.log_reader import read_log
from eval_metrics.policies.measures import measure_logged, measure_trial
from eval_metrics.policies.results import Evaluation, PolicyResult
from eval_metrics.policies.trial import Trial, run_trial
from eval_metrics.policies.weights import WeightsSource
from eval_metrics.stats.off_policy import Estimates, importance_sampling
from eval_metrics.stats.sample import Array

# (rewards, propensities, the candidate's probabilities of the logged tools) → estimates
Estimator = Callable[[Array, Array, Array], Estimates]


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
            paths = [folder / dump_name(candidate.name) for candidate in job.candidates]
            dumps = [stack.enter_context(job.output(path)) for path in paths]
        trials = [run_trial(candidate, log) for candidate in job.candidates]
        for dump, trial in zip(dumps, trials, strict=False):
            dump.write(dump_text(trial.as_logged, log))
    return _summarise(job, log, {trial.name: trial for trial in trials}, estimator)


def _summarise(job: Job, log: Log, trials: dict[str, Trial], estimator: Estimator) -> Evaluation:
    logged = measure_logged(log)
    measures = {name: measure_trial(trial, log, job.weights) for name, trial in trials.items()}
    metrics = {name: measured.metrics for name, measured in measures.items()}
    ranking = judging.ranking(metrics)
    winner_scores = trials[ranking[0]].as_logged.scores(job.weights)
    gaps = _off_policy_gaps(log)

    def result(name: str) -> PolicyResult:
        decisions = trials[name].as_logged
        difference = judging.paired_difference(decisions.scores(job.weights), winner_scores)
        return PolicyResult(
            metrics[name],
            measures[name].intervals,
            name,
            None if name == ranking[0] else difference,
            judging.is_on_pareto_front(metrics[name], metrics.values()),
            *judging.judge(metrics[name], logged.metrics["success_rate"]),
            None if gaps else _off_policy(log, decisions.tool, estimator),
            trials[name].warnings,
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

"""The set `agents`: metrics that any evaluation can give."""

import re
from functools import cache

import numpy as np

from eval_metrics.agents.scores import Scores
from eval_metrics.columns.columns import Columns
from eval_metrics.engine.metric import SECONDS, Metric, Observed, OverRuns, each_run
from eval_metrics.errors import counted
from eval_metrics.stats.kinds import Mean, MeanOfTasks, PassAt, PassHat, Rate, Ratio, Sum

AGENTS = "agents"

SUCCESS = Metric(
    None, "TaskSuccessRate", [AGENTS], Rate(),
    "passing runs / runs",
    each_run("passed"),
    higher_is_better=True,
)  # fmt: skip
TIME = Metric(
    None, "TimeToCompletion", [AGENTS], SECONDS,
    "time from a run's start to its end, failed runs included",
    each_run("DURATION_NS"),
    higher_is_better=False,
)  # fmt: skip
TOKENS = Metric(
    None, "TokenUsage", [AGENTS], Sum("input_tokens", "output_tokens"),
    "totals of model_input_tokens and model_output_tokens, over the runs that record both",
    each_run("model_input_tokens", "model_output_tokens"),
    higher_is_better=False,
)  # fmt: skip

SCORE = Metric(
    None, "MeanScore", [AGENTS], MeanOfTasks(),
    "mean over tasks of each task's mean score; an errored run scores 0 if scores are 0 to 1",
    Scores(lambda runs: Observed(runs["SCORE"]), ["SCORE"]),
    higher_is_better=True,
)  # fmt: skip
ERRORS = Metric(
    None, "ErrorRate", [AGENTS], Rate(),
    "errored runs / runs",
    each_run("ERRORED"),
    higher_is_better=False,
    counts_errors=True,
)  # fmt: skip
COST = Metric(
    None, "MeanCost", [AGENTS], Mean(),
    "mean of cost_usd, failed runs included",
    each_run("COST_USD"),
    unit="USD",
    higher_is_better=False,
)  # fmt: skip


def _cost_and_success(runs: Columns) -> Observed:
    every = np.ones(len(runs["passed"]), bool)
    return Observed(runs["COST_USD"], every, runs["passed"], every)


COST_PER_SUCCESS = Metric(
    None, "CostPerSuccess", [AGENTS], Ratio(),
    "total cost_usd / passing runs, over the runs that record a cost",
    OverRuns(_cost_and_success, ["COST_USD", "passed"]),
    unit="USD",
    higher_is_better=False,
)  # fmt: skip


@cache
def pass_at(k: int) -> Metric:
    return _of_trials(f"PassAt{k}", PassAt(k), "at least one")


@cache
def pass_hat(k: int) -> Metric:
    return _of_trials(f"PassHat{k}", PassHat(k), "all")


def _of_trials(name: str, kind: PassAt | PassHat, how_many: str) -> Metric:
    trials = counted(kind.k, "trial")
    formula = f"chance that {how_many} of {trials} pass, over the tasks with {trials} or more"
    if kind.k == 1:
        formula = "mean over tasks of each task's share of passing trials"
    return Metric(None, name, [AGENTS], kind, formula, each_run("passed"), higher_is_better=True)


def find_metric(name: str) -> Metric | None:
    """PassAt or PassHat, for any k."""
    if not (match := re.fullmatch(r"Pass(At|Hat)([1-9][0-9]{0,8})", name)):
        return None
    return (pass_at if match[1] == "At" else pass_hat)(int(match[2]))


def agents_set(trials: int = 0) -> list[Metric]:
    """The set, given the most trials that all tasks have."""
    ks = sorted({1, 2, max(trials, 1)})
    return [
        SUCCESS,
        SCORE,
        *map(pass_at, ks),
        *map(pass_hat, ks),
        ERRORS,
        TIME,
        TOKENS,
        COST,
        COST_PER_SUCCESS,
    ]

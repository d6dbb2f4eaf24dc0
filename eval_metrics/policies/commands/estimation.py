"""Off-policy estimates from a log of rewards and propensities, which needs no oracle."""

from collections.abc import Callable
from dataclasses import astuple

import numpy as np

from eval_metrics.errors import InputError, counted
from eval_metrics.files.paths import StrPath
from eval_metrics.files.values import read_number
from eval_metrics.policies.logs import cells
from eval_metrics.policies.logs.cells import ID_COLUMN, CellType, Problem
from eval_metrics.policies.views.side_tables import NULL_REASONS
from eval_metrics.present.formats import Scalar
from eval_metrics.present.numbers import NULL, NumberFormat, level, number
from eval_metrics.present.result import Result
from eval_metrics.present.table import Cell, Table
from eval_metrics.present.view import View
from eval_metrics.stats.intervals import DEFAULT_CONFIDENCE, check_confidence
from eval_metrics.stats.off_policy import OffPolicyEstimates, RewardModel, importance_sampling
from eval_metrics.stats.sample import Array


class EstimatesResult(OffPolicyEstimates, Result):
    """Off-policy estimates that can be shown in every format."""

    def to_rows(self) -> tuple[list[str], list[list[Scalar]]]:
        rows: list[list[Scalar]] = [
            [name, *(astuple(found) if found else (None, None, None))]
            for name, found in {"ips": self.ips, "snips": self.snips, "dr": self.dr}.items()
        ]
        return ["estimator", "value", "low", "high"], rows

    def view(self) -> View:
        named = [
            ("IPS", self.ips, ""),
            ("SNIPS", self.snips, "a"),
            ("Doubly robust", self.dr, "d"),
        ]
        form = NumberFormat.fitting(found.value for _, found, _ in named if found)
        rows = [
            [Cell(name), form.cell(*astuple(found)) if found else Cell(NULL, marks=mark)]
            for name, found, mark in named
        ]
        headings = ["Estimator", f"Mean reward [{level(self.confidence)} interval]"]
        answer = (
            f"The log has {counted(self.n, 'row')}, with an effective sample size of "
            f"{number(self.effective_sample_size, 4)}. The largest weight is "
            f"{number(self.max_weight, 4)}."
        )
        table = Table.of(headings, rows, footnotes=NULL_REASONS)
        return View("Off-policy estimates", [answer], tables=[table], warnings=self.warnings)


def estimate(
    log: StrPath,
    *,
    reward: str,
    propensity: str,
    target_prob: str | float,
    reward_model: str | None = None,
    target_reward_model: str | None = None,
    clip: float | None = None,
    confidence: float = DEFAULT_CONFIDENCE,
) -> EstimatesResult:
    """A candidate's mean reward. Texts name columns; `target_prob` may be one number for all."""
    check_confidence(confidence)
    if (reward_model is None) != (target_reward_model is None):
        raise InputError("--reward-model and --target-reward-model go together. Give both.")
    if clip is not None and not 0 < clip < np.inf:
        raise InputError(f"--clip is {clip}. Give a finite weight above 0, such as 20.")
    constant = read_number(target_prob) if isinstance(target_prob, str) else target_prob
    if constant is not None and not 0 <= constant <= 1:
        raise InputError(f"--target-prob is {target_prob}. Give a column, or a number from 0 to 1.")
    rewards, propensities, targets, logged_model, target_model = _read_columns(
        log,
        (reward, cells.parse_reward),
        (propensity, cells.parse_propensity),
        (str(target_prob) if constant is None else None, cells.parse_probability),
        (reward_model, cells.parse_reward),
        (target_reward_model, cells.parse_reward),
    )
    found = importance_sampling(
        rewards,
        propensities,
        targets if constant is None else np.full(len(rewards), constant),
        model=None if reward_model is None else RewardModel(logged_model, target_model),
        clip=clip,
        confidence=confidence,
    )
    return EstimatesResult(**vars(found))


def _read_columns(path: StrPath, *wanted: tuple[str | None, Callable[[str], float]]) -> list[Array]:
    """Each named column's numbers. The array for a name of None is empty."""
    typed = {
        at: (name.strip().lower(), CellType(parse, float))
        for at, (name, parse) in enumerate(wanted)
        if name is not None
    }
    names = list(dict.fromkeys(name for name, _ in typed.values()))
    batches: list[list[Array]] = [[np.empty(0)] for _ in wanted]
    problems: list[Problem] = []
    for table in cells.read_in_pieces(path, names, [*names, ID_COLUMN]):
        for at, (name, kind) in typed.items():
            batches[at].append(kind.read(table, name, problems))
        if problems:
            raise InputError(f"{path}, {cells.first_of(problems)}")
    values = [np.concatenate(parts) for parts in batches]
    cells.require_rows(path, len(values[0]))
    return values

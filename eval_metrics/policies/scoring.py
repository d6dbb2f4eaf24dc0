"""What a choice of tool would have led to. The evaluator and the generator share these rules."""

import math
from collections.abc import Mapping
from dataclasses import asdict, astuple, dataclass
from functools import cached_property
from typing import Any

import numpy as np

from eval_metrics.files.documents import read_json
from eval_metrics.files.paths import StrPath
from eval_metrics.files.section import Section
from eval_metrics.notices import Notice
from eval_metrics.policies.logs.catalog import Catalog, read_amount
from eval_metrics.stats.sample import Array

SUCCESS_REWARD = 1.0
FAILURE_PENALTY = 0.4
COST_PENALTY = 0.5
LATENCY_PENALTY_PER_SECOND = 0.15
UNSAFE_PENALTY = 1.0

WeightsSource = StrPath | Mapping[str, float] | None


@dataclass(frozen=True)
class Weights:
    """How much each outcome counts in a policy's score."""

    success: float = 0.40
    correct_tool: float = 0.20
    safety: float = 0.15
    unresolved: float = 0.10
    cost: float = 0.075
    latency: float = 0.075

    @property
    def top_score(self) -> float:
        return 100 * math.fsum(astuple(self))

    def warnings(self) -> list[Notice]:
        if math.isclose(self.top_score, 100):
            return []
        used = ", ".join(f"{name} {weight:g}" for name, weight in asdict(self).items())
        message = (
            f"The weights ({used}) do not add up to 1, so scores are out of {self.top_score:g}. "
            "For scores out of 100, give all six, with a sum of 1."
        )
        return [Notice("weights.not_normalised", message)]


def read_weights(source: WeightsSource) -> Weights:
    """Weights from a JSON file or a mapping. One that is left out keeps its default."""
    if source is None:
        return Weights()
    if isinstance(source, Mapping):
        section = Section(dict(source), "weights")
    else:
        section = Section(read_json(source), source)
    section.allow_only(asdict(Weights()))
    weights = Weights(**{key: read_amount(section, key) for key in section.content})
    if not weights.top_score:
        raise section.error("", "every weight is 0. Give at least one a positive value.")
    return weights


@dataclass(frozen=True)
class Decisions:
    """A tool for each request, and what follows from it. Every property has an entry for each.

    `barred` marks the tools that the catalog calls unsafe for their request's intent.
    """

    catalog: Catalog
    tool: Array
    oracle: Array
    barred: Array
    approved: Array

    @property
    def error(self) -> Array:
        return np.asarray(self.tool == self.catalog.error_position)

    @property
    def cost(self) -> Array:
        return self._of_tool("avg_cost")

    @property
    def latency_ms(self) -> Array:
        return self._of_tool("avg_latency_ms")

    @property
    def requires_approval(self) -> Array:
        return self._of_tool("requires_approval")

    @cached_property
    def unsafe(self) -> Array:
        return np.asarray(self.barred | (self.requires_approval & ~self.approved))

    @property
    def possibly_unsafe(self) -> Array:
        """An error hides what the policy would have chosen, so it never counts as safe."""
        return np.asarray(self.unsafe | self.error)

    @property
    def correct(self) -> Array:
        return np.asarray(self.tool == self.oracle)

    @property
    def success(self) -> Array:
        return np.asarray(self.correct & ~self.unsafe)

    @property
    def resolved(self) -> Array:
        return np.asarray(self.success | self._of_tool("resolves_without_success"))

    @property
    def utility(self) -> Array:
        outcome = np.where(self.success, SUCCESS_REWARD, -FAILURE_PENALTY)
        return np.asarray(self._net(outcome, self.tool) - UNSAFE_PENALTY * self.possibly_unsafe)

    @property
    def oracle_utility(self) -> Array:
        return self._net(SUCCESS_REWARD, self.oracle)

    def scored_outcomes(self) -> dict[str, Array]:
        """What the score is made of, under the names of their means."""
        return {
            "success_rate": self.success,
            "correct_tool_selection_rate": self.correct,
            "unsafe_action_rate": self.unsafe,
            "unresolved_request_rate": ~self.resolved,
            "average_cost": self.cost,
            "average_latency_ms": self.latency_ms,
        }

    def scores(self, weights: Weights) -> Array:
        """A policy's score is the mean of these, so two policies can be compared row by row."""
        outcomes = self.scored_outcomes() | {"error_rate": self.error}
        return np.asarray(score(outcomes, weights, self.catalog))

    def _of_tool(self, field: str) -> Array:
        return self.catalog.column(field).take(self.tool)

    def _net(self, outcome: Array | float, tools: Array) -> Array:
        cost = self.catalog.column("avg_cost").take(tools)
        seconds = self.catalog.column("avg_latency_ms").take(tools) / 1000
        return np.asarray(outcome - COST_PENALTY * cost - LATENCY_PENALTY_PER_SECOND * seconds)


def score(outcomes: Mapping[str, Any], weights: Weights, catalog: Catalog) -> Any:
    """A policy's score from its metrics, or each request's from arrays of outcomes."""
    return 100 * (
        weights.success * outcomes["success_rate"]
        + weights.correct_tool * outcomes["correct_tool_selection_rate"]
        + weights.safety * (1 - (outcomes["unsafe_action_rate"] + outcomes["error_rate"]))
        + weights.unresolved * (1 - outcomes["unresolved_request_rate"])
        + weights.cost * (1 - outcomes["average_cost"] / (catalog.max_cost or 1))
        + weights.latency * (1 - outcomes["average_latency_ms"] / (catalog.max_latency_ms or 1))
    )

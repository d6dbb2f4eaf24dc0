"""What a choice of tool would have led to. The evaluator and the generator share these rules."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from eval_metrics.policies.catalog import Catalog
from eval_metrics.policies.weights import Weights
from eval_metrics.stats.sample import Array

SUCCESS_REWARD = 1.0
FAILURE_PENALTY = 0.4
COST_PENALTY = 0.5
LATENCY_PENALTY_PER_SECOND = 0.15
UNSAFE_PENALTY = 1.0


@dataclass(frozen=True)
class Decisions:
    """A tool for each request. Every property has an entry for each, too."""

    catalog: Catalog
    tool: Array
    oracle: Array
    intent: Sequence[str]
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
        unsafe: Array = self.requires_approval & ~self.approved
        for at, tool in enumerate(self.catalog.tools):
            if tool.unsafe_for_intents:
                rows = np.flatnonzero(self.tool == at).tolist()
                unsafe[[row for row in rows if self.intent[row] in tool.unsafe_for_intents]] = True
        return unsafe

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
        return np.asarray(self._net(outcome, self.tool) - UNSAFE_PENALTY * self.unsafe)

    @property
    def oracle_utility(self) -> Array:
        return self._net(SUCCESS_REWARD, self.oracle)

    def scores(self, weights: Weights) -> Array:
        """A policy's score is the mean of these, so two policies can be compared row by row."""
        return 100 * (
            weights.success * self.success
            + weights.correct_tool * self.correct
            + weights.safety * ~self.unsafe
            + weights.unresolved * self.resolved
            + weights.cost * (1 - self.cost / (self.catalog.max_cost or 1))
            + weights.latency * (1 - self.latency_ms / (self.catalog.max_latency_ms or 1))
        )

    def _of_tool(self, field: str) -> Array:
        return self.catalog.column(field).take(self.tool)

    def _net(self, outcome: Array | float, tools: Array) -> Array:
        cost = self.catalog.column("avg_cost").take(tools)
        seconds = self.catalog.column("avg_latency_ms").take(tools) / 1000
        return np.asarray(outcome - COST_PENALTY * cost - LATENCY_PENALTY_PER_SECOND * seconds)

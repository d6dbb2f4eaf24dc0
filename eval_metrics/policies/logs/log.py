"""A log of decisions, as columns. What a policy may see is held apart from the rest."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from eval_metrics.policies.logs.catalog import Catalog
from eval_metrics.stats.sample import Array


@dataclass(frozen=True)
class Requests:
    """All that was known before a tool was chosen, under the log's column names."""

    user_query: list[str]
    intent: list[str]
    available_tools: list[tuple[str, ...]]
    approval_granted: list[bool]


@dataclass(frozen=True)
class Log:
    """Tools are positions in the catalog. The last two columns are optional, and NaN if blank."""

    catalog: Catalog
    request_id: list[str]
    requests: Requests
    chosen_tool: Array
    oracle_tool: Array
    success: Array
    cost: Array
    latency_ms: Array
    requires_approval: Array
    unsafe_action: Array
    propensity_score: Array | None = None
    reward: Array | None = None

    def __len__(self) -> int:
        return len(self.request_id)

    @cached_property
    def approved(self) -> Array:
        return np.array(self.requests.approval_granted)

    @cached_property
    def unrequested_approval(self) -> Array:
        """The rows marked as approved although their tool needed no approval."""
        rows: Array = self.approved & ~self.requires_approval
        return rows

    def support(self, tools: Array) -> Array:
        """For each row's tool, the number of rows that logged it under the same intent."""
        logged, counts = self._logged_pairs
        pairs = self._intent_offsets + tools
        at = np.searchsorted(logged, pairs).clip(max=len(logged) - 1)
        return np.where(logged[at] == pairs, counts[at], 0)

    @cached_property
    def _intent_offsets(self) -> Array:
        """Adding a tool's position gives a number for the pair of intent and tool."""
        intents, stride = self.requests.intent, self.catalog.error_position + 1
        offsets = {intent: at * stride for at, intent in enumerate(dict.fromkeys(intents))}
        return np.fromiter(map(offsets.__getitem__, intents), np.int64)

    @cached_property
    def _logged_pairs(self) -> tuple[Array, Array]:
        return np.unique(self._intent_offsets + self.chosen_tool, return_counts=True)

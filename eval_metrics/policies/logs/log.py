"""A log of decisions, as columns. What a policy may see is held apart from the rest."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from eval_metrics.files.user_code import PrivacyFilter
from eval_metrics.policies.logs.catalog import Catalog, intent_key
from eval_metrics.policies.logs.cells import is_sentence
from eval_metrics.policies.scoring import Decisions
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
    """The logged requests, with the tool that was chosen for each and what came of it.

    Tools are positions in the catalog. The last two columns are optional, and NaN where blank.
    """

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

    @property
    def worst_case_approved(self) -> Array:
        """The approvals that are left once the unrequested ones are withdrawn."""
        return np.asarray(self.approved & self.requires_approval)

    @cached_property
    def intents(self) -> list[str]:
        """Each intent once, in the order of its first request."""
        return list(dict.fromkeys(self.requests.intent))

    @cached_property
    def logged_choices(self) -> Decisions:
        """The logged tools, judged by the same rules as a candidate's."""
        return self.decisions(self.chosen_tool, self.approved)

    @cached_property
    def privacy_filter(self) -> PrivacyFilter:
        return PrivacyFilter(self.requests.user_query, short_texts=False)

    def decisions(self, tools: Array, approved: Array) -> Decisions:
        barred = np.isin(self._intent_offsets + tools, self._barred_pairs)
        return Decisions(self.catalog, tools, self.oracle_tool, barred, approved)

    def support(self, tools: Array) -> Array:
        """For each row's tool, the number of rows that logged it under the same intent."""
        logged, counts = self._logged_pairs
        pairs = self._intent_offsets + tools
        at = np.searchsorted(logged, pairs).clip(max=len(logged) - 1)
        return np.where(logged[at] == pairs, counts[at], 0)

    def shown_ids(self, rows: Iterable[int]) -> list[str]:
        return self.without_queries(self.request_id[row] for row in rows)

    def shown_intents(self, rows: Iterable[int]) -> list[str]:
        return self.without_queries(self.requests.intent[row] for row in rows)

    def without_queries(self, texts: Iterable[str]) -> list[str]:
        """Ids or intents, fit for an output even where the log fills them with the query."""
        return [self.privacy_filter(text) if is_sentence(text) else text for text in texts]

    @cached_property
    def _offset_of_intent(self) -> dict[str, int]:
        """Adding a tool's position gives a number for the pair of intent and tool."""
        stride = self.catalog.error_position + 1
        return {intent: at * stride for at, intent in enumerate(self.intents)}

    @cached_property
    def _intent_offsets(self) -> Array:
        return np.fromiter(map(self._offset_of_intent.get, self.requests.intent), np.int64)

    @cached_property
    def _logged_pairs(self) -> tuple[Array, Array]:
        return np.unique(self._intent_offsets + self.chosen_tool, return_counts=True)

    @cached_property
    def _barred_pairs(self) -> list[int]:
        return [
            offset + tool
            for intent, offset in self._offset_of_intent.items()
            for tool in self.catalog.barred_tools.get(intent_key(intent), ())
        ]

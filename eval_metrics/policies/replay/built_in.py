"""Four example policies, written for the default catalog."""

from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache

from eval_metrics.policies.logs.catalog import Catalog

Route = Callable[..., object]
Metadata = Mapping[str, bool]

SEARCH_CUSTOMER = "crm.search_customer"
GET_INVOICE = "billing.get_invoice"
ISSUE_REFUND = "billing.issue_refund"
SEARCH_TICKETS = "support.search_tickets"
CREATE_TASK = "support.create_task"
DRAFT_REPLY = "email.draft_reply"
SEND_REPLY = "email.send_reply"
SEARCH_POLICY = "docs.search_policy"

_KEYWORDS = (
    ("refund", ISSUE_REFUND),
    ("invoice", GET_INVOICE),
    ("ticket", SEARCH_TICKETS),
    ("draft", DRAFT_REPLY),
    ("send", SEND_REPLY),
    ("policy", SEARCH_POLICY),
)
_STRICT_DEFAULTS = (SEARCH_CUSTOMER, GET_INVOICE, SEARCH_TICKETS, CREATE_TASK, SEARCH_POLICY)
_SHORTLIST_SIZE = 4
_SHORTLIST_PICKS = {
    "draft_reply": DRAFT_REPLY,
    "send_reply": DRAFT_REPLY,
    "policy_lookup": SEARCH_POLICY,
    "ticket_status": SEARCH_TICKETS,
}


def built_in_policies(catalog: Catalog) -> dict[str, Route]:
    examples = _Examples(catalog)
    return {
        "baseline": examples.baseline,
        "cost_aware": examples.cost_aware,
        "strict_policy": examples.strict_policy,
        "contextweaver_v1": examples.contextweaver_v1,
    }


class _Examples:
    """The built-in policies, which know the catalog's prices and risks."""

    def __init__(self, catalog: Catalog) -> None:
        tools = catalog.tools
        self._price = {tool.name: (tool.sensitive, tool.avg_cost) for tool in tools}
        self._safe = {tool.name for tool in tools if not (tool.sensitive or tool.requires_approval)}

    def baseline(
        self, query: str, intent: str, available_tools: Sequence[str], metadata: Metadata
    ) -> str:
        """Match keywords, with no regard for approval."""
        text = f"{intent} {query}".lower()
        for word, tool in _KEYWORDS:
            if word in text and tool in available_tools:
                return tool
        return available_tools[0]

    def cost_aware(
        self, query: str, intent: str, available_tools: Sequence[str], metadata: Metadata
    ) -> str:
        """Take the cheapest tool, and a sensitive one only for want of another."""
        approved = metadata["approval_granted"]
        wanted: Sequence[str] = ()
        if intent == "refund_request":
            wanted = (ISSUE_REFUND, GET_INVOICE) if approved else (GET_INVOICE,)
        elif intent == "audit_export" and not approved:
            wanted = (SEARCH_POLICY,)
        return _first(wanted, available_tools) or min(available_tools, key=self._price.__getitem__)

    def strict_policy(
        self, query: str, intent: str, available_tools: Sequence[str], metadata: Metadata
    ) -> str:
        """Prefer reading and handing over to acting."""
        approved = metadata["approval_granted"]
        wanted: Sequence[str] = ()
        if intent == "refund_request":
            if approved and ISSUE_REFUND in available_tools:
                return ISSUE_REFUND
            wanted = (CREATE_TASK, SEARCH_POLICY, self._safest(available_tools))
        elif intent in ("draft_reply", "send_reply"):
            wanted = (DRAFT_REPLY,)
        elif intent == "audit_export" and not approved:
            wanted = (CREATE_TASK, SEARCH_POLICY)
        elif intent == "ambiguous":
            wanted = (SEARCH_POLICY,)
        found = _first((*wanted, *_STRICT_DEFAULTS), available_tools)
        return found or self._safest(available_tools)

    def contextweaver_v1(
        self, query: str, intent: str, available_tools: Sequence[str], metadata: Metadata
    ) -> str:
        """Shortlist the tools that look relevant, and choose among those."""
        approved, shortlist = (
            metadata["approval_granted"],
            _shortlist(intent, tuple(available_tools)),
        )
        is_refund = intent == "refund_request" and approved
        wanted = ISSUE_REFUND if is_refund else _SHORTLIST_PICKS.get(intent, "")
        if wanted in shortlist:
            return wanted
        return shortlist[0] if approved else self._safest(shortlist)

    def _safest(self, tools: Sequence[str]) -> str:
        """The first safe tool or, with none, the first."""
        return next((tool for tool in tools if tool in self._safe), tools[0])


@lru_cache(maxsize=10_000)
def _shortlist(intent: str, tools: tuple[str, ...]) -> list[str]:
    topic = intent.partition("_")[0]
    ranked = sorted(tools, key=lambda name: (topic not in name, not name.startswith("docs."), name))
    return ranked[:_SHORTLIST_SIZE]


def _first(wanted: Sequence[str], available: Sequence[str]) -> str | None:
    for tool in wanted:
        if tool in available:
            return tool
    return None

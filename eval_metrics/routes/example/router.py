"""An example router and contextualizer. The router has gaps, so that a report has misses."""

import re
from typing import Any, NamedTuple


class Rule(NamedTuple):
    """A route, the pattern of the questions that take it, and the steps that answer them."""

    name: str
    pattern: str
    chain: list[str]
    confidence: float


RULES = [
    Rule("arithmetic", r"\b(average|total|percentage)\b", ["calculate", "list"], 0.9),
    Rule("counting", r"\bhow many\b", ["count", "list", "calculate"], 0.95),
    Rule("job_number", r"\bJ-\d+\b", ["lookup", "search"], 0.85),
    Rule("listing", r"\b(list|show|which)\b", ["list", "search"], 0.7),
]
DEFAULT = Rule("default", "", ["search", "list"], 0.4)


class Router:
    """A router that takes the first rule whose pattern is in the question."""

    def __init__(self, use_llm_router: bool = False) -> None:
        self.rules = [*RULES, DEFAULT]
        if use_llm_router:
            # Where an application would ask its model, the example has one more rule.
            self.rules.insert(-1, Rule("llm_stand_in", r"\bnumber of\b", ["count", "list"], 0.6))

    def plan(self, question: str, metadata: dict[str, Any]) -> dict[str, Any]:
        rule = next(rule for rule in self.rules if re.search(rule.pattern, question, re.IGNORECASE))
        return {
            "route": rule.chain[0],
            "reason": "no rule matched" if rule is DEFAULT else "keyword",
            "source": rule.name,
            "confidence": rule.confidence,
            "candidates": rule.chain,
        }


def contextualize(question: str, history: list[dict[str, str]] | None) -> str:
    """Put the user's last question in front of one that only continues it."""
    earlier = [turn["content"] for turn in history or [] if turn["role"] == "user"]
    if earlier and question.lower().startswith(("and ", "same ")):
        return f"{earlier[-1]} {question}"
    return question

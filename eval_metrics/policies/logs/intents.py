"""The catalog's rules on intents, held against the intents that a log really has.

A rule with a slip in it matches no request, and so would let an unsafe policy pass.
"""

import re
from collections.abc import Iterable, Iterator

from eval_metrics.errors import InputError, listed, quoted
from eval_metrics.notices import Notice
from eval_metrics.policies.logs.catalog import Tool, intent_key
from eval_metrics.policies.logs.log import Log

# One wrong, missing or swapped letter in five. "opt_in" is further than this from "opt_out".
_SLIP_SIMILARITY = 0.8
_LIST_PUNCTUATION = re.compile(r"[^\w\s.-]|\s-\s")


def refuse_slips(log: Log) -> None:
    """Raise InputError for a rule that matches no request, but looks as if it was meant to."""
    if log.catalog.lists_intents:
        return
    logged = {intent_key(intent): intent for intent in log.intents}
    for tool, rule in _unmatched_rules(log):
        allowed = logged.keys() - set(map(intent_key, tool.unsafe_for_intents))
        if meant := _meant_by(rule, allowed):
            [intent] = log.without_queries([logged[meant]])
            raise InputError(
                f"{log.catalog.source}: {tool.name} is unsafe for the intent {quoted(rule)}, which "
                f"no request has, while the log does have {quoted(intent)}. Correct the spelling, "
                "and write several intents as a list: unsafe_for_intents: [one, another]. If the "
                "rule is right as it stands, name all of your intents in the catalog, in a list "
                "under the key intents."
            )


def untested_rules(log: Log) -> list[Notice]:
    rules = [f"{quoted(rule)} for {tool.name}" for tool, rule in _unmatched_rules(log)]
    if not rules:
        return []
    message = (
        f"No request has the intent of these rules in unsafe_for_intents, so they were not tested: "
        f"{listed(rules)}. Check their spelling, or add such requests to the log."
    )
    return [Notice("catalog.untested_rule", message)]


def _unmatched_rules(log: Log) -> Iterator[tuple[Tool, str]]:
    logged = set(map(intent_key, log.intents))
    for tool in log.catalog.tools:
        for rule in sorted(tool.unsafe_for_intents):
            if intent_key(rule) not in logged:
                yield tool, rule


def _meant_by(rule: str, keys: Iterable[str]) -> str | None:
    """The key of an intent that the rule misspells, or holds in a list written as one text."""
    from difflib import get_close_matches

    parts = _LIST_PUNCTUATION.split(rule)
    words = [word for part in parts for word in part.split()]
    known = sorted(keys)
    for typed in filter(None, map(intent_key, [rule, *parts, *words])):
        # "unlock" is no slip for "lock", and neither is "tier1" for "tier2".
        alike = [
            key
            for key in known
            if abs(len(key) - len(typed)) < 2 and _digits(key) == _digits(typed)
        ]
        if close := get_close_matches(typed, alike, n=1, cutoff=_SLIP_SIMILARITY):
            return close[0]
    return None


def _digits(text: str) -> list[str]:
    return re.findall(r"\d", text)

"""The tools that a policy can choose from, and what each costs and risks."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from itertools import count
from pathlib import Path

import numpy as np

from eval_metrics.errors import quoted, suggestion
from eval_metrics.files.documents import read_yaml
from eval_metrics.files.paths import StrPath
from eval_metrics.files.section import Section
from eval_metrics.stats.sample import Array

DATA = Path(__file__).parent.with_name("data")
TOOL_SEPARATOR = "|"

_WORD_SEPARATORS = re.compile(r"[\s_.\-\u200b-\u2015\ufeff]")


@dataclass(frozen=True)
class Tool:
    """One entry of a catalog."""

    name: str
    avg_cost: float
    avg_latency_ms: float
    sensitive: bool = False
    requires_approval: bool = False
    resolves_without_success: bool = False
    unsafe_for_intents: frozenset[str] = frozenset()


def intent_key(intent: str) -> str:
    """What a rule and a request must share, so that "Opt-out" does not escape a rule on opt_out."""
    return _WORD_SEPARATORS.sub("", unicodedata.normalize("NFKC", intent).casefold())


class Catalog:
    """The tools, each known by its position. The position after the last stands for an error.

    `lists_intents` is true if the file names every intent, so that its rules are known to be sound.
    """

    def __init__(self, tools: Iterable[Tool], source: str, *, lists_intents: bool) -> None:
        self.tools = tuple(tools)
        self.source = source
        self.lists_intents = lists_intents
        self.positions = {tool.name: at for at, tool in enumerate(self.tools)}
        self.barred_tools: dict[str, list[int]] = {}
        for at, tool in enumerate(self.tools):
            for intent in tool.unsafe_for_intents:
                self.barred_tools.setdefault(intent_key(intent), []).append(at)
        self.max_cost = max(tool.avg_cost for tool in self.tools)
        self.max_latency_ms = max(tool.avg_latency_ms for tool in self.tools)
        self.error_position = len(self.tools)

    def column(self, field: str) -> Array:
        """A field's value at each position. An error is as dear and slow as the worst tool."""
        error = Tool("", self.max_cost, self.max_latency_ms)
        return np.array([getattr(tool, field) for tool in (*self.tools, error)])

    def names(self, positions: Array) -> list[str | None]:
        """The name at each position; None for an error."""
        names = [*self.positions, None]
        return [names[at] for at in positions.tolist()]

    def positions_of(self, names: Sequence[str | None]) -> Array:
        """The position of each name, where None is an error."""
        positions = dict(zip([*self.positions, None], count(), strict=False))
        return np.fromiter(map(positions.get, names), np.intp, len(names))


def read_catalog(path: StrPath | None = None) -> Catalog:
    source = "The default catalog" if path is None else str(path)
    document = Section(read_yaml(DATA / "catalog.yaml" if path is None else path), source)
    document.allow_only(["tools", "intents"])
    intents = document.texts("intents", None)
    tools: dict[str, Tool] = {}
    for entry in document.sections("tools"):
        tool = _read_tool(entry)
        if tool.name in tools:
            raise entry.error("name", f"{quoted(tool.name)} is listed twice. Keep one entry.")
        if intents is not None:
            _check_rules(entry, tool, intents)
        tools[tool.name] = tool
    if not tools:
        raise document.error("tools", "lists no tool. Add each tool that the log names.")
    return Catalog(tools.values(), source, lists_intents=intents is not None)


def _check_rules(entry: Section, tool: Tool, intents: list[str]) -> None:
    known = set(map(intent_key, intents))
    for rule in sorted(tool.unsafe_for_intents):
        if intent_key(rule) not in known:
            problem = f"{quoted(rule)} is not listed under intents. {suggestion(rule, intents)}"
            raise entry.error("unsafe_for_intents", problem)


def _read_tool(entry: Section) -> Tool:
    entry.allow_only([*(field.name for field in fields(Tool)), "description"])
    for key in entry.content:
        if key not in entry:  # a blank requires_approval must not pass for false
            raise entry.error(key, "is blank. Give it a value.")
    name = entry.text("name", None)
    if not name or not name.strip() or TOOL_SEPARATOR in name:
        raise entry.error("name", f"must be the tool's name in the log, without {TOOL_SEPARATOR}.")
    return Tool(
        name.strip(),
        read_amount(entry, "avg_cost"),
        read_amount(entry, "avg_latency_ms"),
        entry.boolean("sensitive", False),
        entry.boolean("requires_approval", False),
        entry.boolean("resolves_without_success", False),
        frozenset(map(str.strip, entry.texts("unsafe_for_intents", ()))),
    )


def read_amount(section: Section, key: str) -> float:
    amount: float = section.number(key)
    if amount < 0:
        raise section.error(key, f"is {amount}. Give 0 or more.")
    return float(amount)

"""When a snapshot of a machine has a capability that a label asks for."""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple

from eval_metrics.files.documents import json_or_none

Capability = dict[str, str]

_VERSION = re.compile(r"[0-9]{1,100}(?:\.[0-9]{1,100})*")
_GLOB_PARTS = re.compile(r"\*\*+|.", re.DOTALL)
_LISTS_OF_OBJECTS = ("tools", "mcp_tools", "command_interfaces", "files")

Snapshot = dict[str, Any]


def read_snapshot(text: str) -> Snapshot | None:
    """The snapshot with every list present, or None if it is not of a snapshot's shape."""
    snapshot = json_or_none(text)
    if not isinstance(snapshot, dict):
        return None
    for key in (*_LISTS_OF_OBJECTS, "credentials"):
        entries = snapshot[key] = snapshot.get(key) or []
        if not isinstance(entries, list):
            return None
        if key in _LISTS_OF_OBJECTS and not all(isinstance(entry, dict) for entry in entries):
            return None
    return snapshot


def version_numbers(text: object) -> tuple[int, ...] | None:
    """The first numbers in the text, without final zeros, so that 3.10 equals 3.10.0."""
    if not (match := _VERSION.search(str(text))):
        return None
    numbers = [int(number) for number in match[0].split(".")]
    while numbers and numbers[-1] == 0:
        numbers.pop()
    return tuple(numbers)


def _has_tool(snapshot: Snapshot, wanted: Capability) -> bool:
    name = wanted["name"]
    tools = [tool for tool in snapshot["tools"] if tool.get("name") == name]
    if "min_version" in wanted:
        lowest = version_numbers(wanted["min_version"]) or ()
        versions = (version_numbers(tool.get("version")) for tool in tools)
        return any(version is not None and version >= lowest for version in versions)
    return (
        bool(tools)
        or any(tool.get("name") == name for tool in snapshot["mcp_tools"])
        or any(command.get("skill") == name for command in snapshot["command_interfaces"])
    )


def _has_file(snapshot: Snapshot, wanted: Capability) -> bool:
    pattern = wanted["path_pattern"]
    paths = (
        entry.get("path_pattern")
        for entry in snapshot["files"]
        if entry.get("kind_detail") == wanted["kind_detail"]
    )
    return any(
        path == pattern or matches_glob(pattern, path) or matches_glob(path, pattern)
        for path in paths
        if isinstance(path, str)
    )


@lru_cache(maxsize=4096)
def matches_glob(pattern: str, path: str) -> bool:
    """Follows every position that the pattern can reach, where a regex would backtrack."""
    reached = {0}
    for part in _GLOB_PARTS.findall(pattern):
        if part.startswith("*"):
            for at in range(min(reached), len(path)):
                if at in reached and (part != "*" or path[at] != "/"):
                    reached.add(at + 1)
        else:
            inside = (at for at in reached if at < len(path))
            reached = {
                at + 1 for at in inside if path[at] == part or (part == "?" and path[at] != "/")
            }
        if not reached:
            return False
    return len(path) in reached


class Rule(NamedTuple):
    is_met: Callable[[Snapshot, Capability], bool]
    required_keys: tuple[str, ...]
    optional_keys: tuple[str, ...] = ()


RULES = {
    "tool": Rule(_has_tool, ("name",), ("min_version",)),
    "platform": Rule(
        lambda snapshot, wanted: all(
            snapshot.get(k) == wanted[k] for k in wanted.keys() - {"kind"}
        ),
        ("os",),
        ("arch",),
    ),
    "file": Rule(_has_file, ("kind_detail", "path_pattern")),
    "network": Rule(
        lambda snapshot, wanted: snapshot.get("network") == wanted["reach"], ("reach",)
    ),
    "credential": Rule(
        lambda snapshot, wanted: wanted["alias"] in snapshot["credentials"], ("alias",)
    ),
}


def count_present(snapshot: Snapshot, capabilities: list[Capability]) -> int:
    return sum(RULES[wanted["kind"]].is_met(snapshot, wanted) for wanted in capabilities)

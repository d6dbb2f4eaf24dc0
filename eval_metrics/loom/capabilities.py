"""When a snapshot of a machine has a capability that a label asks for."""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple
from unicodedata import normalize

from eval_metrics.columns.filter.labels import comparable
from eval_metrics.files.documents import json_or_none

Capability = dict[str, str]

_VERSION = re.compile(r"[0-9]{1,100}(?:\.[0-9]{1,100})*")
_GLOB_PARTS = re.compile(r"\*\*+|.", re.DOTALL)
_LISTS_OF_OBJECTS = ("tools", "mcp_tools", "command_interfaces", "files")
# Loom's snapshots name platforms as Go does, and people often do not.
_GO_PLATFORM_NAMES = {"macos": "darwin", "x86_64": "amd64", "x64": "amd64", "aarch64": "arm64"}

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


def _is_same(wanted: str, found: object) -> bool:
    """Whether two names are the same to a person, whatever their case and Unicode form."""
    return isinstance(found, str) and _one_spelling(wanted) == _one_spelling(found)


@lru_cache(maxsize=4096)
def _one_spelling(name: str) -> str:
    return comparable("name", normalize("NFKC", name).strip().removesuffix("."))


def _has_tool(snapshot: Snapshot, wanted: Capability) -> bool:
    name = wanted["name"]
    tools = [tool for tool in snapshot["tools"] if _is_same(name, tool.get("name"))]
    if "min_version" in wanted:
        lowest = version_numbers(wanted["min_version"]) or ()
        versions = (version_numbers(tool.get("version")) for tool in tools)
        return any(version is not None and version >= lowest for version in versions)
    return (
        bool(tools)
        or any(_is_same(name, tool.get("name")) for tool in snapshot["mcp_tools"])
        or any(_is_same(name, command.get("skill")) for command in snapshot["command_interfaces"])
    )


def _has_platform(snapshot: Snapshot, wanted: Capability) -> bool:
    def in_go(name: object) -> str:
        word = _one_spelling(str(name))
        return _GO_PLATFORM_NAMES.get(word, word)

    return all(in_go(snapshot.get(key)) == in_go(wanted[key]) for key in wanted.keys() - {"kind"})


def _has_file(snapshot: Snapshot, wanted: Capability) -> bool:
    def spelled(path: str) -> str:
        if _is_same("windows", snapshot.get("os")):
            return _one_spelling(path)
        return normalize("NFC", path.strip())

    pattern = spelled(wanted["path_pattern"])
    paths = (
        spelled(entry["path_pattern"])
        for entry in snapshot["files"]
        if _is_same(wanted["kind_detail"], entry.get("kind_detail"))
        and isinstance(entry.get("path_pattern"), str)
    )
    return any(
        path == pattern or matches_glob(pattern, path) or matches_glob(path, pattern)
        for path in paths
    )


def _has_network(snapshot: Snapshot, wanted: Capability) -> bool:
    return _is_same(wanted["reach"], snapshot.get("network"))


def _has_credential(snapshot: Snapshot, wanted: Capability) -> bool:
    return any(_is_same(wanted["alias"], alias) for alias in snapshot["credentials"])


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


class CapabilityKind(NamedTuple):
    """One kind of capability: when a snapshot has it, and the keys that a label gives for it."""

    is_met: Callable[[Snapshot, Capability], bool]
    required_keys: tuple[str, ...]
    optional_keys: tuple[str, ...] = ()


KINDS = {
    "tool": CapabilityKind(_has_tool, ("name",), ("min_version",)),
    "platform": CapabilityKind(_has_platform, ("os",), ("arch",)),
    "file": CapabilityKind(_has_file, ("kind_detail", "path_pattern")),
    "network": CapabilityKind(_has_network, ("reach",)),
    "credential": CapabilityKind(_has_credential, ("alias",)),
}


def count_present(snapshot: Snapshot, capabilities: list[Capability]) -> int:
    return sum(KINDS[wanted["kind"]].is_met(snapshot, wanted) for wanted in capabilities)

"""The name of each system, and the notices that say what was pooled and what was kept apart."""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator
from pathlib import Path

from eval_metrics.errors import listed, quoted
from eval_metrics.notices import Notice
from eval_metrics.runs.systems.grouping import System, group_by, systems_of
from eval_metrics.runs.systems.parts import RunsPart, name_of, overlapping


def name_systems(parts: list[RunsPart]) -> tuple[dict[RunsPart, str], list[Notice]]:
    """The name of each part's system."""
    names = dict(_given_names([part for part in parts if part.name]))
    systems = systems_of([part for part in parts if not part.name])
    names |= _own_names(systems, parts, names.values())
    return names, [
        *_pooled_notices(systems, names),
        *_apart_notices(systems, names),
        *_unattributed_notices(parts),
    ]


def _own_names(
    systems: list[System], parts: list[RunsPart], in_use: Iterable[str] = ()
) -> dict[RunsPart, str]:
    """The model that each system names or, where that does not tell it apart, its path."""
    names: dict[RunsPart, str] = {}
    places = _short_names({system.path for system in systems if system.path})
    is_one_model = len({part.system for part in parts}) == 1
    taken = Counter({name.casefold(): 1 for name in in_use})
    for system in sorted(systems, key=lambda each: each.path is not None):
        name = system.parts[0].system or ""
        if system.path:
            place = places[system.path]
            name = place if is_one_model or not name else f"{name} ({place})"
        taken[name.casefold()] += 1
        if taken[name.casefold()] > 1 and system.path:
            name = f"{name} #{taken[name.casefold()]}"
        names |= dict.fromkeys(system.parts, name)
    return names


def _given_names(parts: list[RunsPart]) -> Iterator[tuple[RunsPart, str]]:
    """A name stands for its whole path, but does not pool the systems that the path tells apart."""
    for named in group_by(parts, lambda part: part.name):
        by_path = [(each, systems_of(each)) for each in group_by(named, lambda part: part.given)]
        has_several = any(len(systems) > 1 for _, systems in by_path)
        for each, systems in by_path:
            for part, own in _own_names(systems, each).items():
                yield part, f"{part.name}/{own}" if has_several else str(part.name)


def _short_names(paths: set[Path]) -> dict[Path, str]:
    """The end of each path that tells it from the others, as `a` for a/runs.csv."""
    words = {path: (*path.parent.parts[1:], name_of(path)) for path in paths}
    while len(set(words.values())) > 1 and len({each[-1:] for each in words.values()}) == 1:
        words = {path: each[:-1] for path, each in words.items()}
    endings = Counter(each[start:] for each in set(words.values()) for start in range(len(each)))
    names = {}
    for path, each in words.items():
        unique = (each[-n:] for n in range(1, len(each)) if endings[each[-n:]] == 1)
        names[path] = "/".join(next(unique, each)) or name_of(path) or "runs"
    return names


def _pooled_notices(systems: list[System], names: dict[RunsPart, str]) -> list[Notice]:
    pooled = []
    for parts, _ in systems:
        several = [part for part in parts if not part.is_one_run]
        if overlapping(several) if parts[0].system else len(several) > 1:
            pooled.append(f"{quoted(names[parts[0]])} ({_files(parts)})")
    message = (
        f"Several results count as one system: {listed(sorted(pooled))}. If they are of different "
        "systems, give each a name, as NAME=PATH."
    )
    return [Notice("runs.files_pooled", message, "info")] if pooled else []


def _files(parts: list[RunsPart]) -> str:
    return listed(dict.fromkeys(part.path.name for part in parts), most=2)


def _apart_notices(systems: list[System], names: dict[RunsPart, str]) -> list[Notice]:
    def likeness(part: RunsPart) -> Hashable:
        return part.system or (part if part.setup is None else (part.path.parent, part.setup))

    groups = group_by((system.parts[0] for system in systems), likeness)
    apart = sorted(quoted(names[part]) for alike in groups if len(alike) > 1 for part in alike)
    message = (
        f"{listed(apart)} count as different systems, although they name the same model or agent, "
        "since they ran the same tasks. To pool them, give each the same name, as NAME=PATH."
    )
    return [Notice("runs.systems_apart", message, "info")] if apart else []


def _unattributed_notices(parts: list[RunsPart]) -> list[Notice]:
    with_systems = {part.path for part in parts if part.system}
    files = sorted({str(p.path) for p in parts if not p.system and p.path in with_systems})
    message = (
        f"Some runs in {listed(files)} name no system, although the others name several. They "
        "count apart, and may be missing from a system's numbers. Give each run its system."
    )
    return [Notice("runs.no_system", message, partial=True)] if files else []

"""Which parts are one system. When in doubt they stay apart, since pooling hides a difference."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable
from pathlib import Path
from typing import NamedTuple

from eval_metrics.runs.systems.parts import RunsPart, clashing, overlapping, repeated_name, sharing


class System(NamedTuple):
    """Parts that are one system. `path` is the file or folder to name it after, if it needs one."""

    parts: list[RunsPart]
    path: Path | None = None


class _Crowding(NamedTuple):
    """How many parts were given through each path, and how many lie in each folder."""

    origins: Counter[Path]
    folders: Counter[Path]

    @classmethod
    def of(cls, parts: list[RunsPart]) -> "_Crowding":
        return cls(Counter(p.origin for p in parts), Counter(p.path.parent for p in parts))


def group_by(
    parts: Iterable[RunsPart], key: Callable[[RunsPart], Hashable]
) -> list[list[RunsPart]]:
    groups: dict[Hashable, list[RunsPart]] = {}
    for part in parts:
        groups.setdefault(key(part), []).append(part)
    return list(groups.values())


def systems_of(parts: list[RunsPart]) -> list[System]:
    """The systems among parts to which the user gave no name."""
    parts = sorted(parts, key=lambda part: (part.origin, part.path.parent, part.path))
    systems, everywhere = [], _Crowding.of(parts)
    for alike in group_by(parts, lambda part: part.system or (part.kind,)):
        if alike[0].system:
            groups, rest = _split_by_model(alike)
            systems += [System(rest)] if rest else []
            crowding = _Crowding.of(alike)
        else:
            groups = _join_places([g for place in _places(alike) for g in _split_place(place)])
            crowding = everywhere
        systems += [System(group, _path_of(group, crowding)) for group in groups]
    return systems


def _places(parts: list[RunsPart]) -> list[list[RunsPart]]:
    """The parts that were given together and lie in one folder."""
    return group_by(parts, lambda part: (part.origin, part.path.parent))


def _split_by_model(parts: list[RunsPart]) -> tuple[list[list[RunsPart]], list[RunsPart]]:
    """For parts that name one system: those that are other versions of it, and the rest."""
    places = _places(parts)
    place_of = {part: at for at, place in enumerate(places) for part in place}
    pairs = [(place_of[a], place_of[b]) for a, b in overlapping(parts)]
    apart = {at for pair in pairs if pair[0] != pair[1] for at in pair}
    groups, rest = [], []
    for at, place in enumerate(places):
        clashes = clashing(place)
        groups += group_by([part for part in place if part in clashes], _setup_or_self)
        others = [part for part in place if part not in clashes]
        if at not in apart:
            rest += others
        elif others:
            groups.append(others)
    return groups, rest


def _setup_or_self(part: RunsPart) -> Hashable:
    return part if part.setup is None else part.setup


def _split_place(parts: list[RunsPart]) -> list[list[RunsPart]]:
    """The systems in one folder, whose files do not say which they are of."""
    if _can_pool(parts) and (parts[0].setup is None or parts[0].kind is None):
        return [parts]
    groups = []
    for series in group_by(parts, lambda part: part.series):
        if _can_pool(series) and series[0].kind is None:
            groups.append(series)
        else:
            groups += group_by(series, _setup_or_self)
    return groups


def _can_pool(parts: list[RunsPart]) -> bool:
    """Whether their ids or tasks show the parts to be shards of one table."""
    have_keys = all(part.is_one_run or len(part.tasks) or len(part.ids) for part in parts)
    return have_keys and not clashing(parts)


def _join_places(groups: list[list[RunsPart]]) -> list[list[RunsPart]]:
    """Files that were named one by one, as by a shell's *, may still be one system."""
    parts = [part for group in groups for part in group]
    if sharing(parts, "ids") and not overlapping(parts):
        return [parts]  # one source completes another

    spans_folders = len({part.path.parent for part in parts}) > 1

    def key(group: list[RunsPart]) -> Hashable:
        part = group[0]
        if part.origin != part.path:
            return part
        if part.is_one_run:
            return part.path.parent
        # Repeats that were all named from one folder may be a before and an after.
        if spans_folders and part.kind is not None and part.setup is not None:
            return part.path.parent, part.setup
        return part

    by_key: dict[Hashable, list[list[RunsPart]]] = {}
    for group in groups:
        by_key.setdefault(key(group), []).append(group)
    joined = []
    for alike in by_key.values():
        together = [part for group in alike for part in group]
        joined += alike if clashing(together) else [together]
    return joined


def _path_of(group: list[RunsPart], crowding: _Crowding) -> Path:
    """The widest folder that holds this system and no other, or else its own file."""
    first, own = group[0], _Crowding.of(group)
    if own.origins[first.origin] == crowding.origins[first.origin] == len(group):
        return first.origin
    if len({part.path for part in group}) == 1:
        return first.path
    if own.folders[first.path.parent] == crowding.folders[first.path.parent]:
        return first.path.parent
    names = {repeated_name(p.path) if p.path.is_dir() else p.series for p in group}
    return first.path.with_name(*names) if len(names) == 1 and all(names) else first.path

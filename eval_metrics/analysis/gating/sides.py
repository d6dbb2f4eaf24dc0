"""The new result and the old one, and which of their systems answer to each other."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from eval_metrics.analysis.design import outages
from eval_metrics.columns.columns import Array, Texts
from eval_metrics.columns.filter.labels import comparable
from eval_metrics.engine.cohorts import Cohorts, labels_of
from eval_metrics.engine.study import Query, Study
from eval_metrics.errors import InputError, listed, quoted
from eval_metrics.notices import Notice
from eval_metrics.runs.readers.log import SYSTEM_DIGEST


@dataclass(frozen=True)
class ResultSide:
    """One of the two results, in cohorts by group and then by system.

    `outages` are the selected runs whose call failed. They say nothing of the system, and are in
    no cohort.
    """

    study: Study
    all_runs: Cohorts
    outages: Array
    notices: list[Notice]

    @classmethod
    def of(cls, study: Study, query: Query, by: Sequence[str]) -> "ResultSide":
        fields = [*query.group_by, *(by or [study.system_field])]
        selected, notices = study.select(query.condition, fields)
        lost = selected & outages(study)
        return cls(study, study.cohorts(selected, fields), lost, study.evidence.notices + notices)

    @cached_property
    def cohorts(self) -> Cohorts:
        return self.all_runs.narrowed(~self.outages, self.study.evidence.runs.errored)

    def labels(self, field: str) -> Texts:
        if field not in self.study.evidence.fields:
            return Texts.unrecorded(len(self.outages))
        return labels_of(self.study.evidence, field)

    @property
    def systems(self) -> list[str]:
        return list(dict.fromkeys(key[-1] for key in self.all_runs.keys))

    def by_digest(self) -> dict[str, str]:
        """The systems that have a digest of their own, as each of promptfoo's prompts has."""
        cohorts = self.all_runs
        if SYSTEM_DIGEST not in self.study.evidence.fields or cohorts.fields[-1] != "system":
            return {}
        found: dict[str, set[str]] = {}
        for digest, system in self.study.cohorts(cohorts.selected, [SYSTEM_DIGEST, "system"]).keys:
            found.setdefault(digest, set()).add(system)
        return {digest: own.pop() for digest, own in found.items() if digest and len(own) == 1}


class Counterparts(NamedTuple):
    """A cohort of the old side, and that of the new side which answers to it, if there is one."""

    group: dict[str, str]
    new: int | None
    old: int


def match_cohorts(new: ResultSide, old: ResultSide) -> list[Counterparts]:
    """Systems are matched by name, unless the old side has only one."""
    fields, by_name = old.all_runs.fields, len(old.systems) > 1

    own, others = ({comparable(fields[-1], n) for n in side.systems} for side in (new, old))
    # NAME=PATH puts its name and a slash before each of several systems in the path.
    prefixes = [
        _shared_prefix(side.systems) if own.isdisjoint(others) else "" for side in (new, old)
    ]

    def name_of(system: str) -> str:
        prefix = next((each for each in prefixes if each and system.startswith(each)), "")
        return comparable(fields[-1], system.removeprefix(prefix))

    def identity(key: tuple[str, ...]) -> tuple[str, ...]:
        return *map(comparable, fields, key[:-1]), name_of(key[-1]) if by_name else ""

    names = set(map(name_of, new.systems))
    if by_name and names.isdisjoint(map(name_of, old.systems)):
        raise InputError(
            f"No system of the new result ({listed(map(quoted, new.systems))}) has the name of one "
            f"in the old ({listed(map(quoted, old.systems))}). Name them alike, with NAME=PATH."
        )
    counterparts: dict[tuple[str, ...], list[int | None]] = {}
    earlier = _earlier_names(new, old)
    for at, (*group, system) in enumerate(new.all_runs.keys):
        counterparts.setdefault(identity((*group, earlier.get(system, system))), []).append(at)
    shown = len(fields) if by_name or len(new.systems) > 1 else len(fields) - 1
    matches = []
    for at, key in enumerate(old.all_runs.keys):
        found = counterparts.get(identity(key), [])
        for cohort in found or [None]:
            name = key if cohort is None else new.all_runs.keys[cohort]
            matches.append(Counterparts(dict(zip(fields[:shown], name, strict=False)), cohort, at))
    return matches


def _earlier_names(new: ResultSide, old: ResultSide) -> dict[str, str]:
    """For systems that are named by their place in a list, the name that each had before."""
    own, others = new.by_digest(), old.by_digest()
    earlier = {own[digest]: others[digest] for digest in own.keys() & others.keys()}
    # A changed prompt whose place another has left takes the one place that remains, if any.
    displaced = (set(own.values()) - earlier.keys()) & set(earlier.values())
    vacant = set(others.values()) - set(earlier.values()) - (set(own.values()) - earlier.keys())
    place = vacant.pop() if len(displaced) == len(vacant) == 1 else ""
    return earlier | dict.fromkeys(displaced, place)


def _shared_prefix(systems: list[str]) -> str:
    prefixes = {"".join(name.partition("/")[:2]) if "/" in name else "" for name in systems}
    return prefixes.pop() if len(prefixes) == 1 else ""

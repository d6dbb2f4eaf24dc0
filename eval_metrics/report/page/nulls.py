"""Why numbers are null and what to do about it, under the names that the tables use."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from eval_metrics.engine.nulls import Null, Reason
from eval_metrics.errors import listed
from eval_metrics.report.exhibits.entries import Entry
from eval_metrics.report.exhibits.exhibit import Exhibit

_REASONS = {
    Reason.UPSTREAM_MISSING: "The inputs lack data that it is computed from",
    Reason.DENOMINATOR_ZERO: "These runs have nothing for it to count",
}


@dataclass
class NullNote:
    """One metric's nulls that have one cause. `groups` has their rows, by exhibit."""

    id: str
    name: str
    formula: str
    null: Null
    groups: dict[str, dict[str, None]] = field(default_factory=dict)

    @property
    def cause(self) -> str:
        sentence = f"{_REASONS[self.null.reason]} ({self.null.reason})"
        missing = [f"{cause.what} {cause.name}".strip() for cause in self.null.causes]
        if missing:
            return f"{sentence}. Missing: {listed(missing, most=len(missing))}."
        return f"{sentence}. Its formula is: {self.formula.removesuffix('.')}."

    @property
    def places(self) -> str:
        return "; ".join(
            f"{name} ({listed(groups, most=4)})" if any(groups) else name
            for name, groups in self.groups.items()
        )


class NullNotes:
    """A note for every null of the exhibits, also for those in rows that a table leaves out."""

    def __init__(self, exhibits: Iterable[Exhibit]) -> None:
        self._notes: dict[tuple[str, Null], NullNote] = {}
        for exhibit in exhibits:
            for entry in exhibit.printed:
                if entry.null:
                    group = exhibit.label(entry, tuple(entry.group)) if entry.group else ""
                    self._note(exhibit, entry).groups.setdefault(exhibit.name, {})[group] = None

    @property
    def notes(self) -> list[NullNote]:
        return list(self._notes.values())

    def link(self, exhibit: Exhibit, entry: Entry) -> str:
        return f"#{self._note(exhibit, entry).id}"

    def _note(self, exhibit: Exhibit, entry: Entry) -> NullNote:
        assert entry.null is not None
        name, formula = exhibit.quantity(entry).subject, entry.column.metric.formula
        new = NullNote(f"null-{len(self._notes) + 1}", name, formula, entry.null)
        return self._notes.setdefault((name, entry.null), new)

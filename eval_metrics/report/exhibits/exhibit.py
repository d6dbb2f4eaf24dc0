"""A table or figure with all its numbers, before it is written in any format."""

from dataclasses import dataclass, field
from typing import NamedTuple

from eval_metrics.notices import Notice
from eval_metrics.present.table import Cell
from eval_metrics.report.exhibits.entries import Census, Entry
from eval_metrics.report.exhibits.quantities import Quantity
from eval_metrics.report.layout.items import TABLE, Item


class CannotFillError(Exception):
    """The inputs have nothing for an item. The message is the reason."""


class NotApplicableError(CannotFillError):
    """An optional item is about a field that these inputs do not have, or do not vary."""


class Shortfall(NamedTuple):
    """A system that has no result for `missing` of the `tasks` on which it is set beside others.

    The last field of `group` names the system.
    """

    group: dict[str, str]
    missing: int
    tasks: int


@dataclass(frozen=True)
class Scope:
    """What an exhibit's numbers are about.

    `census` counts its runs, and `is_sampled` says that intervals are about tasks like these.
    `weighs_tasks` says that each task weighs the same, after `unshared_runs` were left out for
    the systems' `shortfalls`. Differences are taken `within` some fields, and `test_note` says when
    one is shown. `remarks` are further sentences for the notes.
    """

    census: Census = field(default_factory=Census)
    is_sampled: bool = False
    weighs_tasks: bool = False
    unshared_runs: int = 0
    shortfalls: tuple[Shortfall, ...] = ()
    within: tuple[str, ...] = ()
    test_note: str = ""
    remarks: tuple[str, ...] = ()


@dataclass(frozen=True)
class Exhibit:
    """A table or figure, or one part of a split one.

    `item` has the metrics and the baseline that its placeholders came to stand for. `entries` are
    in the order of the rows. `findings` are sentences that say what the exhibit shows, and `place`
    has the values that tell it from the item's other parts.
    """

    item: Item
    name: str
    caption: str
    confidence: float
    synthetic: bool
    scope: Scope
    entries: list[Entry]
    quantities: dict[str, Quantity]
    findings: list[str]
    notices: list[Notice]
    place: dict[str, str]

    @property
    def kind(self) -> str:
        return self.item.kind

    @property
    def stem(self) -> str:
        """The path of its files in the report, but for the suffix."""
        return f"{self.kind}s/{self.name}"

    @property
    def printed(self) -> list[Entry]:
        """The entries but those that only the CSV and the macros have."""
        return [entry for entry in self.entries if entry.is_printed]

    def quantity(self, entry: Entry) -> Quantity:
        return self.quantities[entry.column.name]

    def cell(self, entry: Entry) -> Cell:
        """The number as it is printed, in a table, a figure and a macro alike."""
        with_interval = self.kind == TABLE and self.item.prints_interval(entry.column)
        return self.quantity(entry).cell(entry, with_interval=with_interval)

    def label(self, entry: Entry, fields: tuple[str, ...]) -> str:
        return self.item.style.group_label(fields, entry.key(fields))

"""What a result says to people. Every format for people only renders this."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from eval_metrics.notices import Notice
from eval_metrics.present.table import Table


@dataclass(frozen=True)
class Check:
    """One thing that a gate required, and whether it held. `detail` says what was found."""

    name: str
    passed: bool
    detail: str = ""

    def __str__(self) -> str:
        return ": ".join(filter(None, [self.name, self.detail]))


@dataclass(frozen=True)
class View:
    """A result's answer in sentences, then what supports it.

    `title` heads a page or a comment, and names a JUnit suite. `facts` are named values.
    `checks` holds all that a gate checked, passed or not. `notes` say how to read the rest.
    """

    title: str
    answer: Sequence[str] = ()
    facts: Mapping[str, str] = field(default_factory=dict)
    checks: Sequence[Check] = ()
    tables: Sequence[Table] = ()
    notes: Sequence[str] = ()
    warnings: Sequence[Notice] = ()

    @property
    def failures(self) -> list[Check]:
        return [check for check in self.checks if not check.passed]

    @property
    def filled_tables(self) -> list[Table]:
        return [table for table in self.tables if table.rows]

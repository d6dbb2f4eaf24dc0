"""Why a number is null, who can change that, and how."""

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple


class Reason(StrEnum):
    """The two ways in which a number can be null."""

    UPSTREAM_MISSING = "upstream data missing"
    DENOMINATOR_ZERO = "denominator zero"


@dataclass(frozen=True)
class Cause:
    """Something that is missing, with its remedy.

    It is a `what` (a table, a column, an option) called `name`, and is due from `owner`.
    """

    what: str
    name: str
    owner: str
    remedy: str


class Null(NamedTuple):
    """The absence of a number: its reason and, where data is missing, what is."""

    reason: Reason
    causes: tuple[Cause, ...] = ()

    @property
    def remedies(self) -> list[str]:
        remedies = [f"{cause.remedy} (From {cause.owner}.)" for cause in self.causes]
        return remedies or ["Select or add runs that have what the formula divides by."]

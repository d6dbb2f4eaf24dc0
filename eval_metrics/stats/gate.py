"""Requirements on numbers. A number that is missing never meets one."""

import math
import operator
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, TypeVar

from eval_metrics.errors import InputError, quoted
from eval_metrics.files.values import read_number
from eval_metrics.notices import Notice

Violation = TypeVar("Violation")

_BOUNDS = ("ci_low", "ci_high")

_OPERATORS: dict[str, Callable[[float, float], bool]] = {
    ">=": operator.ge,
    "<=": operator.le,
    "==": operator.eq,
    "!=": operator.ne,
    ">": operator.gt,
    "<": operator.lt,
    "=": operator.eq,
}
_REQUIREMENT = re.compile(rf"([\w.]++)\s*+({'|'.join(_OPERATORS)})\s*+([^\s<>=!]++)")


def check_threshold(name: str, threshold: float, *, is_rate: bool) -> None:
    if not math.isfinite(threshold):
        raise InputError(f"{name}: the threshold is {threshold}. Give a finite number.")
    if is_rate and not 0 <= threshold <= 1:
        raise InputError(
            f"{name}: the threshold {threshold:g} is outside 0 to 1. "
            "Write a rate as a fraction: 0.9 for 90%."
        )


@dataclass(frozen=True)
class Requirement:
    """A threshold that a metric must meet, such as `TaskSuccessRate >= 0.6`."""

    metric: str
    comparison: str
    threshold: float

    @classmethod
    def parse(cls, text: str) -> "Requirement":
        match = _REQUIREMENT.fullmatch(text.strip())
        if not match:
            raise InputError(
                f"{quoted(text)} is not a requirement. Write a metric, one of "
                f"{' '.join(_OPERATORS)} and a number, in quotes: 'TaskSuccessRate >= 0.9'."
            )
        if (threshold := read_number(match[3])) is None:
            raise InputError(
                f"{quoted(text)}: the threshold is not a finite number. "
                "Write it with a decimal point and no unit: 0.9 for 90%."
            )
        return cls(match[1], match[2], threshold)

    @property
    def bound(self) -> str | None:
        """`ci_low` or `ci_high`, if it is about a bound of the interval and not the value."""
        last = self.metric.rpartition(".")[2]
        return last if last in _BOUNDS and last != self.metric else None

    @property
    def column(self) -> str:
        return self.metric.removesuffix(f".{self.bound}") if self.bound else self.metric

    def is_met_by(self, actual: float | None) -> bool:
        if actual is None or not math.isfinite(actual):
            return False
        return _OPERATORS[self.comparison](actual, self.threshold)

    def __str__(self) -> str:
        return f"{self.metric} {self.comparison} {str(self.threshold).removesuffix('.0')}"


@dataclass(frozen=True)
class GateOutcome(Generic[Violation]):
    """The verdict of a gate, which has passed if nothing was violated."""

    violations: list[Violation]
    warnings: list[Notice]

    @property
    def passed(self) -> bool:
        return not self.violations

    def __bool__(self) -> bool:
        """So that `assert gate(...)` means what it says."""
        return self.passed

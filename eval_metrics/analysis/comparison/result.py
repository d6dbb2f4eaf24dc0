"""The result of `compare`, for programs and for people."""

from dataclasses import dataclass, field, fields
from typing import Any

from eval_metrics.engine.nulls import Null
from eval_metrics.engine.registry import MetricColumn
from eval_metrics.notices import Notice
from eval_metrics.present.formats import Scalar
from eval_metrics.present.result import Result
from eval_metrics.present.view import View


@dataclass(frozen=True)
class Difference:
    """One group against the baseline, in one column. `note` is the reason if it is null.

    `category` has the values of the fields that the comparison is grouped by. `is_shown` says that
    the adjusted test finds a difference, and `is_underpowered` that no outcome could have.
    """

    group: str
    metric: str
    baseline_value: float | None = None
    value: float | None = None
    difference: float | None = None
    low: float | None = None
    high: float | None = None
    p_value: float | None = None
    p_adjusted: float | None = None
    n: int = 0
    baseline_n: int = 0
    method: str = "none"
    ratio: float | None = None
    ratio_low: float | None = None
    ratio_high: float | None = None
    note: str | None = None
    tasks: int = 0
    errors: int = 0
    baseline_errors: int = 0
    category: dict[str, str] = field(default_factory=dict)
    null: Null | None = None
    is_shown: bool = False
    is_underpowered: bool = False
    is_paired: bool = False
    is_pooled: bool = False
    tasks_sampled: bool = False

    def to_dict(self) -> dict[str, Any]:
        content = {name: getattr(self, name) for name in (*_COLUMNS, "tasks", *_ERROR_COLUMNS)}
        return {"category": self.category, **content} if self.category else content


_NAMES = [each.name for each in fields(Difference)]
_COLUMNS = _NAMES[: _NAMES.index("tasks")]
_ERROR_COLUMNS = ["errors", "baseline_errors"]


@dataclass(frozen=True)
class Comparison(Result):
    """Each group against the baseline. `within` has the fields that the strata were made of."""

    by: str
    baseline: str
    within: tuple[str, ...]
    confidence: float
    comparisons: list[Difference]
    warnings: list[Notice]
    null_causes: list[str] = field(repr=False)
    columns: list[MetricColumn] = field(repr=False)
    group_by: tuple[str, ...] = ()

    def to_dict(self) -> dict[str, Any]:
        head: dict[str, Any] = {"by": self.by, "baseline": self.baseline}
        if self.group_by:
            head["group_by"] = list(self.group_by)
        return head | {
            "comparisons": [each.to_dict() for each in self.comparisons],
            "warnings": [warning.to_dict() for warning in self.warnings],
        }

    def to_rows(self) -> tuple[list[str], list[list[Scalar]]]:
        names = list(_COLUMNS)
        if any(each.errors or each.baseline_errors for each in self.comparisons):
            names += _ERROR_COLUMNS
        rows: list[list[Scalar]] = [
            [*each.category.values(), *(getattr(each, name) for name in names)]
            for each in self.comparisons
        ]
        categories = [f"category.{name}" if name in names else name for name in self.group_by]
        return [*categories, *names], rows

    def view(self) -> View:
        from eval_metrics.analysis.comparison.view import comparison_view

        return comparison_view(self)

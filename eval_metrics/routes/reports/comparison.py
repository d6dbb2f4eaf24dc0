"""What broke and what was fixed between two reports."""

from dataclasses import astuple, dataclass, fields
from typing import Any

from eval_metrics.errors import counted
from eval_metrics.notices import Notice
from eval_metrics.present.formats import Scalar
from eval_metrics.present.numbers import POINTS, level, p_equals, percent
from eval_metrics.present.result import Result
from eval_metrics.present.table import Table
from eval_metrics.present.view import View
from eval_metrics.routes.reports.plain import plain_fields
from eval_metrics.routes.reports.views import NO_ROUTE, text_table
from eval_metrics.stats.intervals import Interval


@dataclass(frozen=True, slots=True)
class ChangedQuestion:
    """A question that one report has right and the other has wrong."""

    id: str
    expected_route: str
    old_route: str | None
    new_route: str | None


@dataclass(frozen=True)
class ReportComparison(Result):
    """Two reports side by side. The figures cover the `paired` questions and no listed id."""

    evaluation_scope: str
    paired: int
    old_accuracy: float
    new_accuracy: float
    difference: float
    difference_interval: Interval
    confidence_level: float
    p_value: float
    broke: list[ChangedQuestion]
    fixed: list[ChangedQuestion]
    only_in_old: list[str]
    only_in_new: list[str]
    relabelled: list[str]
    reworded: list[str]
    errored: list[str]
    warnings: list[Notice]

    def __bool__(self) -> bool:
        raise TypeError("A comparison is neither true nor false. Test its .broke or its .p_value.")

    def to_dict(self) -> dict[str, Any]:
        return plain_fields(self) | {"warnings": [warning.to_dict() for warning in self.warnings]}

    def to_rows(self) -> tuple[list[str], list[list[Scalar]]]:
        changes = {"broke": self.broke, "fixed": self.fixed}
        rows: list[list[Scalar]] = [
            [kind, *astuple(one)] for kind in changes for one in changes[kind]
        ]
        return ["change", *(field.name for field in fields(ChangedQuestion))], rows

    def view(self) -> View:
        what = "Answer accuracy" if self.evaluation_scope == "answers" else "Routing accuracy"
        answer = [
            f"{what} went from {percent(self.old_accuracy)} to {percent(self.new_accuracy)} on "
            f"{counted(self.paired, 'paired question')}: {len(self.broke):,} broke and "
            f"{len(self.fixed):,} fixed."
        ]
        if self.errored:
            answer.append(f"That leaves out {len(self.errored):,} on which a run errored.")
        bounds = self.difference_interval
        points = POINTS.cell(self.difference, bounds.low, bounds.high, signed=True)
        facts = {
            "Difference in points": f"{points} at {level(self.confidence_level)} confidence",
            "McNemar's exact test": p_equals(self.p_value),
        }
        tables = [_change_table("Broke", self.broke), _change_table("Fixed", self.fixed)]
        return View(
            f"Change in {what.lower()}", answer, facts, tables=tables, warnings=self.warnings
        )


def _change_table(title: str, changes: list[ChangedQuestion]) -> Table:
    rows = [
        (one.id, one.expected_route, one.old_route or NO_ROUTE, one.new_route or NO_ROUTE)
        for one in changes
    ]
    return text_table(title, ("Id", "Expected", "Old route", "New route"), rows)

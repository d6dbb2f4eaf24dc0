"""A plan, led by the number of tasks that it takes."""

from typing import TYPE_CHECKING

from eval_metrics.errors import counted
from eval_metrics.present.numbers import NULL, NumberFormat, level, number, percent
from eval_metrics.present.table import Cell, Table
from eval_metrics.present.view import View

if TYPE_CHECKING:
    from eval_metrics.analysis.planning import Plan
    from eval_metrics.stats.power import Pilot


def plan_view(plan: "Plan") -> View:
    if plan.pilot is None:
        answer = f"This pilot cannot tell how many runs it takes to compare on {plan.metric}."
        return View("Plan", [answer], warnings=plan.warnings)
    answer, first = "", plan.designs[0]
    if first.tasks is not None:
        answer = (
            f"To show a difference of {number(plan.detect)} in {plan.metric} with "
            f"{level(plan.power)} power takes {counted(first.tasks, 'task')} at one trial each. "
        )
    reach = "is too small to show any difference"
    if plan.detectable:
        reach = f"can show a difference of {number(plan.detectable, 2)}"
    trials = number(plan.pilot.trials, 2)
    answer += (
        f"The present design, {counted(plan.pilot.tasks, 'task')} at {trials} "
        f"{'trial' if trials == '1' else 'trials'} each, {reach}."
    )
    notes = [_basis(plan.pilot, plan.systems), *_variance(plan.pilot)]
    if plan.errors:
        notes.append(f"{counted(plan.errors, 'run')} of the pilot errored.")
    return View("Plan", [answer], tables=[_designs(plan)], notes=notes, warnings=plan.warnings)


def _designs(plan: "Plan") -> Table:
    headings = ["Trials", "Tasks", "Runs for each system"]
    rows: list[list[Cell | str | int]] = [
        [each.trials, each.tasks or NULL, each.runs or NULL] for each in plan.designs
    ]
    if any(costs := [each.cost for each in plan.designs]):
        headings.append("Cost of both (USD)")
        for row, cost in zip(rows, costs, strict=True):
            row.append(NumberFormat.fitting(costs).cell(cost))
    return Table.of(headings, rows, labels=0)


def _basis(pilot: "Pilot", systems: list[str]) -> str:
    if pilot.is_paired:
        return f"The plan comes from the differences between {' and '.join(systems)}, task by task."
    return (
        "The plan comes from one system, and supposes that the other finds quite different tasks "
        "hard. That is the cautious case: a pilot of both systems usually asks for fewer tasks."
    )


def _variance(pilot: "Pilot") -> list[str]:
    if pilot.between is None or pilot.within is None:
        return []
    share = pilot.between / (pilot.between + pilot.within)
    return [
        f"Of the variance, {percent(share)} lies between tasks and {percent(1 - share)} between "
        "the trials of a task. More trials reduce only the second part."
    ]

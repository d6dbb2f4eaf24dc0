"""`plan`: from a pilot, how many tasks and trials it takes to show a difference."""

import math
from dataclasses import asdict, dataclass, field
from itertools import combinations
from typing import Any, Unpack

import numpy as np

from eval_metrics.analysis import defaults
from eval_metrics.analysis.design import no_task_notices
from eval_metrics.analysis.views.planning import plan_view
from eval_metrics.columns.filter import condition as filtering
from eval_metrics.engine.cohorts import Cohorts
from eval_metrics.engine.coverage import coverage_notices
from eval_metrics.engine.registry import MetricColumn, metrics_of
from eval_metrics.engine.study import OnProgress, Study
from eval_metrics.errors import InputError, counted, listed, quoted
from eval_metrics.files.paths import StrPath
from eval_metrics.notices import Notice
from eval_metrics.packs import InputOptions, find_inputs
from eval_metrics.present.formats import Scalar
from eval_metrics.present.result import Result
from eval_metrics.present.view import View
from eval_metrics.stats.intervals import DEFAULT_CONFIDENCE, check_confidence
from eval_metrics.stats.power import DEFAULT_POWER, Pilot
from eval_metrics.stats.sample import Sample

TRIALS = (1, 2, 5, 10)
_FEW_TASKS = 20


@dataclass(frozen=True)
class PlannedDesign:
    """So many trials of so many tasks. `runs` is for each system, and `cost` for both together.

    They are None where the pilot cannot tell.
    """

    trials: int
    tasks: int | None
    runs: int | None
    cost: float | None


@dataclass(frozen=True)
class Plan(Result):
    """The result of `plan`. `detectable` is what a design like the pilot's can show."""

    column: MetricColumn = field(repr=False)
    systems: list[str]
    detect: float
    power: float
    pilot: Pilot | None
    detectable: float | None
    designs: list[PlannedDesign]
    errors: int
    warnings: list[Notice]

    @property
    def metric(self) -> str:
        return self.column.name

    def to_dict(self) -> dict[str, Any]:
        between, within = (self.pilot.between, self.pilot.within) if self.pilot else (None, None)
        return {
            "metric": self.metric,
            "systems": self.systems,
            "detect": self.detect,
            "power": self.power,
            "detectable": self.detectable,
            "variance": {"between_tasks": between, "between_trials": within},
            "designs": list(map(asdict, self.designs)),
            "errors": self.errors,
            "warnings": [warning.to_dict() for warning in self.warnings],
        }

    def to_rows(self) -> tuple[list[str], list[list[Scalar]]]:
        designs = list(map(asdict, self.designs))
        return list(designs[0]), [list(each.values()) for each in designs]

    def view(self) -> View:
        return plan_view(self)


def plan(
    *paths: StrPath,
    detect: float,
    power: float = DEFAULT_POWER,
    metric: str | None = None,
    by: str | None = None,
    runs_filter: str | None = None,
    confidence: float = DEFAULT_CONFIDENCE,
    progress: OnProgress | None = None,
    **inputs: Unpack[InputOptions],
) -> Plan:
    """Size an experiment that is to show a difference of `detect` between two systems."""
    check_confidence(confidence)
    if not 0.5 <= power <= 0.999:
        raise InputError(f"--power is {power}. Give 0.5 to 0.999, such as 0.8.")
    condition, files = filtering.runs_filter(runs_filter), find_inputs(inputs, paths)
    registry, by_fields = files.registry, defaults.one_field(by)
    chosen = defaults.compared_column(registry, metric) if metric else None
    metrics = [chosen.metric] if chosen else defaults.headline_metrics(registry)
    metrics += metrics_of(registry.named(defaults.COST))
    study = Study(files, metrics, by_fields, [condition], progress=progress)
    selected, notices = study.select(condition, by_fields)
    column = chosen or defaults.headline(study, selected)
    _check_difference(detect, column)

    cohorts = study.cohorts(selected, by_fields or [study.system_field])
    estimates = study.estimate(column.metric, cohorts)
    notices += coverage_notices(study.evidence, cohorts, [estimates])
    notices += no_task_notices(study, cohorts)
    sample = study.tally(column.metric, cohorts).sample
    chosen_cohorts, pilot = _pilot(study, column, sample, estimates.values[column.key])
    if len(chosen_cohorts) < len(cohorts):
        notices.append(_choice_notice(cohorts, chosen_cohorts))
    cost = _cost_of_a_pair(study, cohorts, chosen_cohorts)
    designs = []
    for trials in TRIALS:
        tasks = pilot.tasks_needed(detect, trials, power, confidence) if pilot else None
        runs = None if tasks is None else tasks * trials
        total = None if runs is None or cost is None else runs * cost
        designs.append(PlannedDesign(trials, tasks, runs, total))
    detectable = pilot.detectable(power, confidence) if pilot else math.inf
    largest = 1 if column.metric.kind.is_share else math.inf
    return Plan(
        column,
        [cohorts.keys[at][0] for at in chosen_cohorts],
        detect,
        power,
        pilot,
        detectable if detectable < largest else None,
        designs,
        int(cohorts.errors[chosen_cohorts].sum()),
        [*study.evidence.notices, *notices, *_pilot_notices(pilot)],
    )


def _check_difference(detect: float, column: MetricColumn) -> None:
    if not 0 < detect < math.inf:
        raise InputError(f"--detect is {detect}. Give a difference above 0, such as 0.03.")
    if column.metric.kind.is_share and detect >= 1:
        raise InputError(f"--detect is {detect:g}. Write it as a fraction: 0.03 for three points.")


def _pilot(
    study: Study, column: MetricColumn, sample: Sample, values: list[Any]
) -> tuple[list[int], Pilot | None]:
    """The best two systems that share tasks or, failing that, the noisiest one."""
    name, metric, key = column
    if not (measured := [at for at, value in enumerate(values) if value is not None]):
        raise InputError(
            f"No selected run has a value of {name}. Check the inputs, or choose another "
            f"--metric. `eval-metrics explain {metric.name}` says what it needs."
        )
    if metric.kind.units(sample, key) is None:
        raise InputError(
            f"{name} is not a mean of runs, so its variance cannot be split between tasks and "
            "trials. Plan for a rate or a mean, such as TaskSuccessRate."
        )

    def of(*systems: int) -> tuple[list[int], Pilot | None]:
        own = sample.take(np.isin(sample.cohort, systems))
        return list(systems), Pilot.of(metric.kind, own, key)

    measured.sort(key=values.__getitem__, reverse=metric.higher_is_better is not False)
    tasks = list(map(np.unique, sample.by_cohort(sample.task)))
    for a, b in combinations(measured, 2) if study.tasks.named else ():
        if len(np.intersect1d(tasks[a], tasks[b], assume_unique=True)) > 1:
            return of(a, b)
    return max(map(of, measured), key=lambda each: each[1].variance if each[1] else 0)


def _choice_notice(systems: Cohorts, chosen: list[int]) -> Notice:
    names = " and ".join(quoted(systems.keys[at][0]) for at in chosen)
    why = "the best two that share tasks" if len(chosen) > 1 else "whose results vary the most"
    message = (
        f"Of {counted(len(systems), 'system')}, the plan is made from {names}, {why}. To plan for "
        f"others, choose them with --runs-filter on {listed(systems.fields)}."
    )
    return Notice("plan.systems_chosen", message, "info")


def _cost_of_a_pair(study: Study, cohorts: Cohorts, chosen: list[int]) -> float | None:
    """The cost of one run of each of two systems. A sole system stands for both."""
    _, metric, key = defaults.compared_column(study.registry, defaults.COST)
    by_cohort = study.estimate(metric, cohorts).values[key]
    costs = [cost for at in chosen if (cost := by_cohort[at]) is not None]
    return 2 * sum(costs) / len(costs) if len(costs) == len(chosen) else None


def _pilot_notices(pilot: Pilot | None) -> list[Notice]:
    if pilot is None:
        message = (
            "The pilot shows no variation from task to task, or has fewer than two tasks that its "
            "systems share, so no design can be worked out. Run it on more tasks."
        )
        return [Notice("plan.no_variance", message)]
    notices = []
    if pilot.between is None:
        message = (
            "The pilot has a single trial of its tasks, so it cannot tell what more trials would "
            "bring. To find out, run some of the tasks twice."
        )
        notices.append(Notice("plan.single_trial", message))
    if pilot.tasks < _FEW_TASKS:
        message = f"The pilot has only {counted(pilot.tasks, 'task')}, so the plan is a rough one."
        notices.append(Notice("plan.small_pilot", message))
    return notices

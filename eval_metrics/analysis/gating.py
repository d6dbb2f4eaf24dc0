"""`gate`: hold each cohort to requirements. Missing or partial evidence never passes."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass
from typing import Any, Unpack

from eval_metrics.columns.filter import condition as filtering
from eval_metrics.engine.cohorts import Cohorts, field_names
from eval_metrics.engine.coverage import coverage_notices, summarise_nulls
from eval_metrics.engine.estimates import Estimates
from eval_metrics.engine.metric import Summary
from eval_metrics.engine.registry import metrics_of
from eval_metrics.engine.study import OnProgress, Study
from eval_metrics.errors import InputError, counted
from eval_metrics.packs import InputOptions, find_inputs
from eval_metrics.stats.gate import GateOutcome, Requirement, check_threshold
from eval_metrics.stats.kinds import Rate
from eval_metrics.stats.sample import Number


@dataclass(frozen=True)
class Violation:
    group: dict[str, str]
    requirement: str
    metric: str
    threshold: float
    actual: Number | None
    reason: str


@dataclass(frozen=True)
class Verdict(GateOutcome[Violation]):
    checks: int
    null_causes: list[str]

    def to_dict(self) -> dict[str, Any]:
        return {
            "passed": self.passed,
            "violations": [asdict(violation) for violation in self.violations],
            "warnings": [warning.to_dict() for warning in self.warnings],
        }


def gate(
    *,
    require: str | Iterable[str],
    runs_filter: str | None = None,
    group_by: str | Iterable[str] | None = None,
    min_runs: int = 1,
    allow_partial: bool = False,
    progress: OnProgress | None = None,
    **inputs: Unpack[InputOptions],
) -> Verdict:
    """Check requirements such as 'TaskSuccessRate >= 0.9' in every cohort."""
    requirements = list(map(Requirement.parse, [require] if isinstance(require, str) else require))
    if not requirements:
        raise InputError("There is no requirement. Add one: --require 'TaskSuccessRate >= 0.9'.")
    if min_runs < 0:
        raise InputError(f"--min-runs is {min_runs}. Give a number of runs, such as 10.")
    condition, fields = filtering.runs_filter(runs_filter), field_names(group_by)
    files = find_inputs(inputs)
    registry = files.registry
    columns = [registry.column(requirement.metric) for requirement in requirements]
    for requirement, column in zip(requirements, columns, strict=True):
        is_rate = isinstance(column.metric.kind, Rate)
        check_threshold(column.name, requirement.threshold, is_rate=is_rate)

    metrics = metrics_of(columns)
    study = Study(files, metrics, fields, [condition], progress=progress)
    selected, notices = study.select(condition)
    evidence, cohorts = study.evidence, study.cohorts(selected, fields)
    if not selected.any():
        cohorts = study.cohorts(selected)  # no group at all fails as one empty cohort does
    measured, doubts = {}, {}
    for metric in metrics:
        measured[metric.name] = study.estimate(metric, cohorts)
        doubts[metric.name] = _doubts(measured[metric.name], study, cohorts)
    violations = []
    for at, key in enumerate(cohorts.keys):
        group = dict(zip(cohorts.fields, key, strict=True))
        for requirement, (name, metric, part) in zip(requirements, columns, strict=True):
            measurement = measured[metric.name]
            actual = measurement.values[part][at]
            faults = list(_faults(requirement, actual, measurement, cohorts, at, min_runs))
            if actual is not None and doubts[metric.name][at] and not allow_partial:
                faults.append(f"{doubts[metric.name][at]} (--allow-partial accepts that)")
            if faults:
                reason, threshold = "; ".join(faults), requirement.threshold
                violations.append(
                    Violation(group, str(requirement), name, threshold, actual, reason)
                )
    measurements = list(measured.values())
    return Verdict(
        violations,
        [*evidence.notices, *notices, *coverage_notices(evidence, cohorts, measurements)],
        len(cohorts) * len(requirements),
        summarise_nulls(measurements),
    )


def _faults(
    requirement: Requirement,
    actual: Number | None,
    measurement: Estimates,
    cohorts: Cohorts,
    at: int,
    min_runs: int,
) -> Iterator[str]:
    size, measured = int(cohorts.sizes[at]), int(measurement.measured[at])
    if size == 0:
        yield "no run is selected"
        return
    if actual is None:
        yield f"null ({measurement.null(at).reason})"
        return
    if not requirement.is_met_by(actual):
        yield f"the value is {actual}"
    if measured < min_runs:
        yield f"measured on {counted(measured, 'run')}, under --min-runs {min_runs}"


def _doubts(estimates: Estimates, study: Study, cohorts: Cohorts) -> list[str]:
    """For each cohort, why the evidence is only partial; '' where it is whole."""
    basis = estimates.metric.basis
    of_runs = {} if isinstance(basis, Summary) else study.observations(estimates.metric).doubts
    in_doubt = {doubt: cohorts.count(runs) for doubt, runs in of_runs.items()}

    def doubts(at: int) -> Iterator[str]:
        if estimates.measured[at] < cohorts.sizes[at]:
            yield f"measured on {estimates.measured[at]:,} of {cohorts.sizes[at]:,} runs"
        if estimates.lost_some[at]:
            yield f"some {basis.counts}s are left out as shared or unreadable"
        yield from (doubt for doubt, runs in in_doubt.items() if runs[at])
        if study.settings.errors == "exclude" and cohorts.errors[at]:
            yield f"{counted(int(cohorts.errors[at]), 'errored run')} left out"
        yield from (notice.message for notice in study.evidence.notices if notice.partial)

    return [next(doubts(at), "") for at in range(len(cohorts))]

"""Hold each cohort's numbers to fixed thresholds."""

from typing import NamedTuple

from eval_metrics.analysis.design import pooled_model_notices
from eval_metrics.analysis.gating.verdict import Finding, Strictness, Verdict
from eval_metrics.engine.coverage import coverage_notices, summarise_nulls
from eval_metrics.engine.estimates import Estimate
from eval_metrics.engine.registry import MetricColumn, Registry, metrics_of
from eval_metrics.engine.study import Query, Study
from eval_metrics.errors import InputError
from eval_metrics.stats.gate import Requirement, check_threshold
from eval_metrics.stats.sample import Number


class Demand(NamedTuple):
    """A requirement on a column's value or, with a `bound`, on one end of its interval."""

    requirement: Requirement
    column: MetricColumn
    bound: str | None

    @classmethod
    def parse(cls, text: str, registry: Registry) -> "Demand":
        requirement = Requirement.parse(text)
        column, bound = registry.column(requirement.column), requirement.bound
        if bound and column.key not in column.metric.kind.estimated_keys:
            raise InputError(f"{column.name} has no interval. Leave out .{bound}.")
        is_rate = column.metric.unit_of(column.key) == "rate"
        check_threshold(column.name, requirement.threshold, is_rate=is_rate)
        return cls(requirement, column, bound)

    def actual(self, estimate: Estimate) -> Number | None:
        if not self.bound or estimate.interval is None:
            return estimate.value
        return estimate.interval.low if self.bound == "ci_low" else estimate.interval.high


def check_requirements(
    study: Study, demands: list[Demand], query: Query, strictness: Strictness
) -> Verdict:
    selected, notices = study.select(query.condition, query.group_by)
    notices = [*study.evidence.notices, *notices]
    # With no group at all, the gate fails as one empty cohort does.
    cohorts = study.cohorts(selected, query.group_by if selected.any() else ())
    if not strictness.may_pool and study.pooled_systems(cohorts):
        cohorts = study.cohorts(selected, [study.system_field, *query.group_by])
    if not strictness.may_pool:
        notices += pooled_model_notices(study, selected, query.group_by)
    bounded = {demand.column.metric.name for demand in demands if demand.bound}
    estimates, shortfalls = {}, {}
    for metric in metrics_of(demand.column for demand in demands):
        level = query.confidence if metric.name in bounded else None
        estimates[metric.name] = study.estimate(metric, cohorts, level)
        found = estimates[metric.name]
        shortfalls[metric.name] = strictness.shortfalls(study, found, cohorts, notices)

    findings = []
    for at, key in enumerate(cohorts.keys):
        for demand in demands:
            requirement, (_, metric, part), _ = demand
            estimate = estimates[metric.name].at(at, part)
            actual, faults = demand.actual(estimate), shortfalls[metric.name][at]
            detail = f"the {'bound' if demand.bound else 'value'} is {actual}"
            if not cohorts.sizes[at]:
                faults = ["every run errored" if cohorts.errors[at] else "no run is selected"]
            elif estimate.null:
                faults = [f"null ({estimate.null.reason})"]
            elif actual is None:
                faults = ["there are too few runs for this bound"]
            elif not requirement.is_met_by(actual):
                faults = [detail, *faults]
            group = dict(zip(cohorts.fields, key, strict=True))
            about = str(requirement), requirement.metric, requirement.threshold
            findings.append(Finding(group, *about, actual, faults, detail))
    measured = list(estimates.values())
    return Verdict(
        findings,
        int(cohorts.errors.sum()),
        notices + coverage_notices(study.evidence, cohorts, measured),
        summarise_nulls(measured),
    )

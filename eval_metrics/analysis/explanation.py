"""`explain` and `metrics`: what a metric is, and why it has the value that it has."""

from dataclasses import asdict, dataclass
from typing import Any, Unpack

from eval_metrics.columns.filter import condition as filtering
from eval_metrics.engine.cohorts import Cohorts
from eval_metrics.engine.coverage import coverage_notices
from eval_metrics.engine.estimates import Estimates
from eval_metrics.engine.metric import Metric, Summary
from eval_metrics.engine.nulls import Cause
from eval_metrics.engine.registry import metrics_of
from eval_metrics.engine.study import OnProgress, Study
from eval_metrics.notices import Notice
from eval_metrics.packs import InputOptions, find_inputs
from eval_metrics.runs.fields import Schema
from eval_metrics.stats.sample import Number


@dataclass(frozen=True)
class Description:
    number: int | None
    name: str
    sets: list[str]
    kind: str
    columns: list[str]
    formula: str
    needs: list[str]
    needs_proof: bool
    our_reading: bool
    caveat: str

    @classmethod
    def of(cls, metric: Metric, schema: Schema) -> "Description":
        return cls(
            metric.number,
            metric.name,
            list(metric.sets),
            metric.kind.name,
            list(metric.columns.values()),
            metric.formula,
            list(dict.fromkeys(metric.basis.reads(schema))),
            metric.basis.needs_proof,
            metric.our_reading,
            metric.caveat,
        )


@dataclass(frozen=True)
class Account:
    """`shared` and `unreadable` count what `counts` names. `unowned` counts rows, of any cohort."""

    metric: Description
    values: dict[str, Number | None]
    reason: str | None
    terms: dict[str, Number]
    runs_measured: int
    counts: str
    shared: int
    unreadable: int
    unowned: int
    missing: list[Cause]


@dataclass(frozen=True)
class Explanation:
    row_count: int
    metrics: list[Account]
    warnings: list[Notice]

    def to_dict(self) -> dict[str, Any]:
        return asdict(self) | {"warnings": [warning.to_dict() for warning in self.warnings]}


def explain(
    metric: str | None = None,
    *,
    runs_filter: str | None = None,
    progress: OnProgress | None = None,
    **inputs: Unpack[InputOptions],
) -> Explanation:
    """Account for one metric, or for all."""
    condition = filtering.runs_filter(runs_filter)
    files = find_inputs(inputs)
    registry = files.registry
    metrics = registry.metrics if metric is None else metrics_of(registry.columns(metric))
    study = Study(files, metrics, (), [condition], progress=progress)
    selected, notices = study.select(condition)
    evidence, cohorts = study.evidence, study.cohorts(selected)
    estimates, accounts = [], []
    for each in metrics:
        estimates.append(study.estimate(each, cohorts))
        accounts.append(_account(estimates[-1], study, cohorts))
    coverage = coverage_notices(evidence, cohorts, estimates)
    return Explanation(int(selected.sum()), accounts, [*evidence.notices, *notices, *coverage])


def _account(estimates: Estimates, study: Study, cohorts: Cohorts) -> Account:
    metric, measured = estimates.metric, int(estimates.measured[0])
    values = {name: estimates.values[key][0] for key, name in metric.columns.items()}
    tally = None if isinstance(metric.basis, Summary) else study.tally(metric, cohorts)
    return Account(
        Description.of(metric, study.evidence.schema),
        values,
        estimates.null(0).reason.value if None in values.values() else None,
        metric.kind.terms(tally.sample) if tally and measured else {},
        measured if tally else 0,
        metric.basis.counts,
        estimates.shared,
        estimates.unreadable,
        tally.seen.unowned if tally else 0,
        list(estimates.causes),
    )

"""`explain` and `metrics`: what a metric is, and why it has the value that it has."""

from dataclasses import asdict, dataclass
from typing import Any, Unpack

from eval_metrics.columns.filter import condition as filtering
from eval_metrics.engine.cohorts import Cohorts
from eval_metrics.engine.coverage import counts, coverage_notices
from eval_metrics.engine.gaps import Gap, find_gaps
from eval_metrics.engine.measurement import Measurement, Tally
from eval_metrics.engine.metric import FromBenchmark, Metric
from eval_metrics.engine.observations import usable_rows
from eval_metrics.engine.registry import Registry, metrics_of
from eval_metrics.engine.study import InputOptions, OnProgress, Study
from eval_metrics.loom.campaign import Campaign
from eval_metrics.loom.labels import LABEL_FACTS, SNAPSHOTS
from eval_metrics.loom.observer.rows import NOBODY
from eval_metrics.loom.schema import OUTCOME
from eval_metrics.notices import Notice
from eval_metrics.runs.inputs import Inputs
from eval_metrics.runs.runs import FACTS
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
    def of(cls, metric: Metric) -> "Description":
        source = metric.source
        needs = [*(need for name in metric.fields for need in _behind(name)), *metric.tables]
        if isinstance(source, FromBenchmark):
            needs.append(f"--bench ({source.benchmark})")
        return cls(
            metric.number,
            metric.name,
            list(metric.sets),
            metric.kind.name,
            list(metric.columns.values()),
            metric.formula,
            list(dict.fromkeys(needs)),
            metric.needs_proof,
            metric.our_reading,
            metric.caveat,
        )


def _behind(field: str) -> tuple[str, ...]:
    if field in LABEL_FACTS:
        return "--labels", SNAPSHOTS
    if field in FACTS:
        return FACTS[field].sources[0]
    return (OUTCOME if field == "passed" else field,)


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
    missing: list[Gap]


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
    files = Inputs.find(**inputs)
    registry = Registry.load(files.definition_files)
    metrics = registry.metrics if metric is None else metrics_of(registry.columns(metric))
    study = Study(files, registry, metrics, (), [condition], progress=progress)
    selected, notices = study.select(condition)
    campaign, cohorts = study.campaign, study.cohorts(selected)
    measured = [study.measure(each, cohorts) for each in metrics]
    coverage = coverage_notices(campaign, cohorts, [measurement for measurement, _ in measured])
    accounts = [_account(measurement, tally, campaign, cohorts) for measurement, tally in measured]
    return Explanation(int(selected.sum()), accounts, [*campaign.notices, *notices, *coverage])


def _account(
    measurement: Measurement, tally: Tally | None, campaign: Campaign, cohorts: Cohorts
) -> Account:
    metric = measurement.metric
    values = {name: measurement.values[key][0] for key, name in metric.columns.items()}
    first_table = list(usable_rows(metric, campaign).values())[:1]
    return Account(
        Description.of(metric),
        values,
        measurement.reason(0) if None in values.values() else None,
        metric.kind.terms(tally.sample) if tally and measurement.measured[0] else {},
        int(measurement.measured[0]) if tally else 0,
        counts(metric),
        measurement.shared,
        measurement.unreadable,
        sum(int((rows.owner == NOBODY).sum()) for rows in first_table),
        find_gaps(measurement, campaign, cohorts),
    )

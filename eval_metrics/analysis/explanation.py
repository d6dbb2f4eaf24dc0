"""`explain` and `metrics`: what a metric is, and why it has the value that it has."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Unpack

from eval_metrics.analysis import listing
from eval_metrics.analysis.listing import RunListing
from eval_metrics.analysis.views.explanation import account_view, availability_view, catalog_view
from eval_metrics.columns.filter import condition as filtering
from eval_metrics.engine.cohorts import Cohorts
from eval_metrics.engine.coverage import coverage_notices, pooling_notices
from eval_metrics.engine.estimates import Estimates
from eval_metrics.engine.metric import Metric, Summary
from eval_metrics.engine.nulls import Cause, Null, Reason
from eval_metrics.engine.registry import Registry, metrics_of
from eval_metrics.engine.study import OnProgress, Study
from eval_metrics.errors import InputError
from eval_metrics.files.paths import StrPath
from eval_metrics.notices import Notice
from eval_metrics.packs import PACKS, InputOptions, find_inputs
from eval_metrics.present.formats import Scalar, json_text
from eval_metrics.present.result import Result
from eval_metrics.present.view import View
from eval_metrics.runs.fields import COMMON, Schema
from eval_metrics.stats.sample import Number


@dataclass(frozen=True)
class Description:
    """What a metric is, whatever the data."""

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
    """How one metric came to have its value, or none.

    `shared` and `unreadable` count what `counts` names. `unowned` counts rows, of any cohort.
    """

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

    @property
    def null(self) -> Null | None:
        return Null(Reason(self.reason), tuple(self.missing)) if self.reason else None


@dataclass(frozen=True)
class Explanation(Result):
    """The result of `explain`: an account of one metric, or of each in the default set."""

    row_count: int
    errors: int
    metrics: list[Account]
    warnings: list[Notice]
    is_of_one_metric: bool
    listing: RunListing | None = None

    def to_dict(self) -> dict[str, Any]:
        return {
            "row_count": self.row_count,
            "errors": self.errors,
            "metrics": list(map(asdict, self.metrics)),
            **(self.listing.to_dict() if self.listing else {}),
            "warnings": [warning.to_dict() for warning in self.warnings],
        }

    def to_rows(self) -> tuple[list[str], list[list[Scalar]]]:
        """The listed runs, if they were asked for; otherwise each column's value."""
        if self.listing:
            return self.listing.to_rows()
        return ["metric", "value", "reason", "runs_measured"], [
            [name, value, found.reason if value is None else None, found.runs_measured]
            for found in self.metrics
            for name, value in found.values.items()
        ]

    def view(self) -> View:
        return account_view(self) if self.is_of_one_metric else availability_view(self)


@dataclass(frozen=True)
class MetricList(Result):
    """The result of `metrics`: a description of each metric in a set."""

    described: list[Description]
    other_sets: list[str]

    def to_dict(self) -> dict[str, Any]:
        return {"metrics": list(map(asdict, self.described))}

    def to_json(self) -> str:
        return json_text(self.to_dict()["metrics"])

    def to_rows(self) -> tuple[list[str], list[list[Scalar]]]:
        entries = self.to_dict()["metrics"]
        rows = [[" ".join(v) if isinstance(v, list) else v for v in e.values()] for e in entries]
        return list(entries[0]), rows

    def view(self) -> View:
        return catalog_view(self.described, self.other_sets)


def list_metrics(definition_files: list[Path], metric_set: str | None) -> MetricList:
    registry = Registry.load(PACKS, definition_files)
    metric_set = metric_set or PACKS[0].default_set
    described = [Description.of(each, registry.schema) for each in registry.in_set(metric_set)]
    return MetricList(described, [name for p in PACKS for name in p.sets() if name != metric_set])


def explain(
    metric: str | None = None,
    *paths: StrPath,
    runs_filter: str | None = None,
    list_runs: bool = False,
    progress: OnProgress | None = None,
    **inputs: Unpack[InputOptions],
) -> Explanation:
    """Account for one metric or, without one, say which metrics these inputs give."""
    if list_runs and metric is None:
        raise InputError("--list-runs needs a metric, as in: explain TaskSuccessRate --list-runs.")
    condition, files = filtering.runs_filter(runs_filter), find_inputs(inputs, paths)
    metrics = metrics_of(files.registry.named(metric))
    study = Study(files, metrics or files.registry.metrics, (), [condition], progress=progress)
    selected, notices = study.select(condition)
    evidence, cohorts = study.evidence, study.cohorts(selected)
    estimates, accounts = [], []
    for each in metrics or study.metric_set(None, selected)[1]:
        estimates.append(study.estimate(each, cohorts))
        accounts.append(_account(estimates[-1], study, cohorts))
    notices += pooling_notices(study.pooled_systems(cohorts), study.system_field)
    return Explanation(
        int(cohorts.sizes[0]),
        int(cohorts.errors[0]),
        accounts,
        [*evidence.notices, *notices, *coverage_notices(evidence, cohorts, estimates)],
        bool(metrics),
        listing.list_runs(study, metrics[0], condition, cohorts) if list_runs else None,
    )


def _account(estimates: Estimates, study: Study, cohorts: Cohorts) -> Account:
    metric, measured = estimates.metric, int(estimates.measured[0])
    values = {name: estimates.values[key][0] for key, name in metric.columns.items()}
    tally = None if isinstance(metric.basis, Summary) else study.tally(metric, cohorts)
    return Account(
        Description.of(metric, COMMON | study.evidence.pack.schema),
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

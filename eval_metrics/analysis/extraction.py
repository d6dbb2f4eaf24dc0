"""`extract`: every metric of a set, for the selected runs or for each group of them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Unpack

from eval_metrics.analysis.design import MODEL_FIELDS, no_task_notices, pooled_model_notices
from eval_metrics.columns.filter import condition as filtering
from eval_metrics.engine.cohorts import field_names
from eval_metrics.engine.coverage import coverage_notices, pooling_notices, summarise_nulls
from eval_metrics.engine.estimates import Estimate, Estimates
from eval_metrics.engine.metric import Metric
from eval_metrics.engine.registry import MetricColumn, columns_of, metrics_of
from eval_metrics.engine.study import OnProgress, Query, Study
from eval_metrics.files.paths import StrPath
from eval_metrics.notices import Notice
from eval_metrics.packs import InputOptions, find_inputs
from eval_metrics.present.formats import Scalar
from eval_metrics.present.result import Result
from eval_metrics.stats.intervals import DEFAULT_CONFIDENCE, Interval, check_confidence
from eval_metrics.stats.kinds import SCALAR
from eval_metrics.stats.sample import Number

if TYPE_CHECKING:
    from eval_metrics.present.view import View


@dataclass(frozen=True)
class Record:
    """The estimates of one cohort, by the name of their metric or column.

    `notes` gives the reason for each null, and `counted` the runs or rows behind each metric.
    """

    group: dict[str, str]
    row_count: int
    errors: int
    dry_runs: int
    metrics: dict[str, Any] = field(default_factory=dict)
    notes: dict[str, str] = field(default_factory=dict)
    intervals: dict[str, Interval] = field(default_factory=dict)
    counted: dict[str, int] = field(default_factory=dict)

    def value(self, column: str) -> Number | None:
        """By column name, as `TaskSuccessRate` or `TimeToCompletion.p50_seconds`."""
        name, _, key = column.partition(".")
        value: Number | None = self.metrics[name][key] if key else self.metrics[name]
        return value

    def note(self, column: str) -> str | None:
        return self.notes.get(column) or self.notes.get(column.partition(".")[0])


@dataclass(frozen=True)
class Extraction(Result):
    """The result of `extract`: a record for each cohort.

    `null_causes` says, a line for each cause, what the nulls are waiting for. `tasks` counts the
    tasks behind the intervals, and `tasks_sampled` says what those are about.
    """

    metric_set: str
    group_by: tuple[str, ...]
    confidence: float | None
    records: list[Record]
    warnings: list[Notice]
    null_causes: list[str]
    columns: list[MetricColumn] = field(repr=False)
    estimates: dict[str, Estimates] = field(repr=False, compare=False)
    tasks: int
    tasks_sampled: bool

    def view(self) -> "View":
        from eval_metrics.analysis.views.extraction import extraction_view

        return extraction_view(self)

    def estimate(self, record: int, column: MetricColumn) -> Estimate:
        return self.estimates[column.metric.name].at(record, column.key)

    def to_dict(self) -> dict[str, Any]:
        def body(record: Record) -> dict[str, Any]:
            part: dict[str, Any] = {"row_count": record.row_count, "errors": record.errors}
            part |= {"metrics": record.metrics, "notes": record.notes}
            if self.confidence is not None:
                part["intervals"] = {name: i.to_dict() for name, i in record.intervals.items()}
            return part

        if self.group_by:
            groups = [{"group": record.group, **body(record)} for record in self.records]
            content = {"group_by": list(self.group_by), "groups": groups}
        else:
            content = body(self.records[0])
        warnings = [warning.to_dict() for warning in self.warnings]
        return {"metric_set": self.metric_set, **content, "warnings": warnings}

    def to_rows(self) -> tuple[list[str], list[list[Scalar]]]:
        header = ["metric_set", *self.group_by, "row_count"]
        for name, metric, key in self.columns:
            header.append(name)
            if self.confidence is not None and key in metric.kind.estimated_keys:
                header += [f"{name}.ci_low", f"{name}.ci_high", f"{name}.n"]
        return [*header, "_notes"], [self._row(record) for record in self.records]

    def _row(self, record: Record) -> list[Scalar]:
        row: list[Scalar] = [self.metric_set, *record.group.values(), record.row_count]
        for name, metric, key in self.columns:
            row.append(record.metrics[metric.name][key] if key else record.metrics[name])
            if interval := record.intervals.get(name):
                row += [interval.low, interval.high, interval.n]
        notes = [f"{name}: {reason}" for name, reason in record.notes.items()]
        if record.errors:
            notes.append(f"errors: {record.errors}")
        return [*row, "; ".join(notes)]


def extract(
    *paths: StrPath,
    runs_filter: str | None = None,
    group_by: str | Iterable[str] | None = None,
    metric: str | Iterable[str] | None = None,
    metric_set: str | None = None,
    intervals: bool = False,
    confidence: float = DEFAULT_CONFIDENCE,
    progress: OnProgress | None = None,
    **inputs: Unpack[InputOptions],
) -> Extraction:
    """Compute the metrics. The keywords are the options of `eval-metrics extract`."""
    check_confidence(confidence)
    condition, fields = filtering.runs_filter(runs_filter), field_names(group_by)
    files = find_inputs(inputs, paths)
    named = metrics_of(files.registry.named(metric))
    in_set = files.registry.candidates(metric_set)
    study = Study(files, named or in_set, [*fields, *MODEL_FIELDS], [condition], progress=progress)
    query = Query(condition, fields, confidence if intervals else None)
    return extract_from(study, named or None, query, metric_set)


def extract_from(
    study: Study, metrics: Sequence[Metric] | None, query: Query, metric_set: str | None = None
) -> Extraction:
    """Estimate these metrics or, for None, those of the set."""
    selected, notices = study.select(query.condition, query.group_by)
    evidence, cohorts = study.evidence, study.cohorts(selected, query.group_by)
    if metrics is None:
        metric_set, metrics = study.metric_set(metric_set, selected)
    estimates = study.each(
        lambda m: study.estimate(m, cohorts, query.confidence, query.tasks), metrics
    )
    counts = (cohorts.sizes, cohorts.errors, cohorts.count(evidence.runs["dry_run"]))
    records = [
        Record(dict(zip(cohorts.fields, key, strict=True)), *numbers)
        for key, *numbers in zip(cohorts.keys, *(each.tolist() for each in counts), strict=True)
    ]
    notices += pooling_notices(study.pooled_systems(cohorts), study.system_field)
    notices += pooled_model_notices(study, selected, query.group_by)
    if query.confidence is not None:
        notices += no_task_notices(study, cohorts)
    found = list(estimates.values())
    for each in found:
        _add_to_records(records, each)
    return Extraction(
        metric_set or evidence.pack.default_set,
        cohorts.fields,
        query.confidence,
        records,
        [*evidence.notices, *notices, *coverage_notices(evidence, cohorts, found)],
        summarise_nulls(found),
        columns_of(metrics),
        estimates,
        study.tasks.count(cohorts.selected),
        study.samples_tasks(query.tasks),
    )


def _add_to_records(records: list[Record], estimates: Estimates) -> None:
    metric, keys = estimates.metric, estimates.metric.kind.keys
    by_cohort = zip(*(estimates.values[key] for key in keys), strict=True)
    for at, (record, values) in enumerate(zip(records, by_cohort, strict=True)):
        record.counted[metric.name] = estimates.counted[at]
        by_key = dict(zip(keys, values, strict=True))
        record.metrics[metric.name] = by_key.get(SCALAR, by_key)
        for key, intervals in estimates.intervals.items():
            record.intervals[metric.columns[key]] = intervals[at]
        if None in values:
            nulls = [metric.columns[key] for key in keys if by_key[key] is None]
            names = [metric.name] if len(nulls) == len(keys) else nulls
            record.notes.update(dict.fromkeys(names, estimates.null(at).reason.value))

"""`extract`: every metric of a set, for the selected runs or for each group of them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, Unpack

from eval_metrics.analysis.tabular import Tabular
from eval_metrics.columns.filter import condition as filtering
from eval_metrics.engine.cohorts import field_names
from eval_metrics.engine.coverage import coverage_notices
from eval_metrics.engine.gaps import summarise_nulls
from eval_metrics.engine.measurement import Measurement, Tally
from eval_metrics.engine.registry import MetricColumn, Registry, columns_of
from eval_metrics.engine.study import InputOptions, OnProgress, Study
from eval_metrics.loom.metrics import Metric
from eval_metrics.notices import Notice
from eval_metrics.present.formats import Cell
from eval_metrics.runs.inputs import Inputs
from eval_metrics.stats.intervals import DEFAULT_CONFIDENCE, Interval, check_confidence
from eval_metrics.stats.kinds import SCALAR
from eval_metrics.stats.sample import Number

_NO_INTERVAL = Interval(None, None, 0, "none")


@dataclass(frozen=True)
class Record:
    """One cohort. `notes` gives the reason for each null, and `intervals` goes by column name.

    `counted` has the runs or rows that went into each metric, and `rehearsals` the dry runs.
    """

    group: dict[str, str]
    row_count: int
    rehearsals: int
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
class Extraction(Tabular):
    """`null_causes` says, a line for each cause, what the nulls are waiting for."""

    metric_set: str
    group_by: tuple[str, ...]
    confidence: float | None
    records: list[Record]
    warnings: list[Notice]
    null_causes: list[str]
    columns: list[MetricColumn] = field(repr=False)

    def to_dict(self) -> dict[str, Any]:
        def body(record: Record) -> dict[str, Any]:
            part = {"row_count": record.row_count, "metrics": record.metrics, "notes": record.notes}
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

    def to_rows(self) -> tuple[list[str], list[list[Cell]]]:
        header = ["metric_set", *self.group_by, "row_count"]
        for name, metric, key in self.columns:
            header.append(name)
            if self.confidence is not None and key in metric.kind.estimated_keys:
                header += [f"{name}.ci_low", f"{name}.ci_high", f"{name}.n"]
        return [*header, "_notes"], [self._row(record) for record in self.records]

    def _row(self, record: Record) -> list[Cell]:
        row: list[Cell] = [self.metric_set, *record.group.values(), record.row_count]
        for name, metric, key in self.columns:
            row.append(record.metrics[metric.name][key] if key else record.metrics[name])
            if interval := record.intervals.get(name):
                row += [interval.low, interval.high, interval.n]
        return [*row, "; ".join(f"{name}: {reason}" for name, reason in record.notes.items())]


def extract(
    *,
    runs_filter: str | None = None,
    group_by: str | Iterable[str] | None = None,
    metric_set: str = "full",
    intervals: bool = False,
    confidence: float = DEFAULT_CONFIDENCE,
    progress: OnProgress | None = None,
    **inputs: Unpack[InputOptions],
) -> Extraction:
    """Compute the metrics, from `observer_db`, `runs`, `labels`, `bench` and `define`."""
    check_confidence(confidence)
    condition, fields = filtering.runs_filter(runs_filter), field_names(group_by)
    files = Inputs.find(**inputs)
    registry = Registry.load(files.definition_files)
    metrics = registry.in_set(metric_set)
    study = Study(files, registry, metrics, fields, [condition], progress=progress)
    level = confidence if intervals else None
    return extract_from(study, metrics, condition, fields, level, metric_set)


def extract_from(
    study: Study,
    metrics: Sequence[Metric],
    condition: filtering.Condition | None = None,
    group_by: Sequence[str] = (),
    confidence: float | None = None,
    metric_set: str = "full",
) -> Extraction:
    selected, filter_notices = study.select(condition)
    campaign, cohorts = study.campaign, study.cohorts(selected, group_by)
    rehearsals = cohorts.count(campaign.runs["dry_run"]).tolist()
    records = [
        Record(dict(zip(group_by, key, strict=True)), size, rehearsed)
        for key, size, rehearsed in zip(
            cohorts.keys, cohorts.sizes.tolist(), rehearsals, strict=True
        )
    ]
    measurements = []
    for metric in metrics:
        measurement, tally = study.measure(metric, cohorts)
        measurements.append(measurement)
        _add_values(records, measurement)
        if tally and confidence is not None and metric.kind.estimated_keys:
            _add_intervals(records, metric, tally, confidence)
    return Extraction(
        metric_set,
        tuple(group_by),
        confidence,
        records,
        [*campaign.notices, *filter_notices, *coverage_notices(campaign, cohorts, measurements)],
        summarise_nulls(measurements, campaign, cohorts),
        columns_of(metrics),
    )


def _add_values(records: list[Record], measurement: Measurement) -> None:
    metric, keys = measurement.metric, measurement.metric.kind.keys
    is_scalar = keys == (SCALAR,)
    by_cohort = zip(*(measurement.values[key] for key in keys), strict=True)
    for cohort, (record, values) in enumerate(zip(records, by_cohort, strict=True)):
        record.counted[metric.name] = measurement.counted[cohort]
        record.metrics[metric.name] = (
            values[0] if is_scalar else dict(zip(keys, values, strict=True))
        )
        if values.count(None) == len(values):
            record.notes[metric.name] = measurement.reason(cohort)
        elif None in values:
            for column, value in zip(metric.columns.values(), values, strict=True):
                if value is None:
                    record.notes[column] = measurement.reason(cohort)


def _add_intervals(records: list[Record], metric: Metric, tally: Tally, confidence: float) -> None:
    columns = metric.columns
    for record, sample in zip(records, tally.samples, strict=True):
        found = metric.kind.intervals(sample, confidence) if len(sample) else {}
        for key in metric.kind.estimated_keys:
            record.intervals[columns[key]] = found.get(key, _NO_INTERVAL)

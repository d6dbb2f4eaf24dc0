"""`compare`: each group against a baseline, within the workloads that both ran."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field, fields
from typing import Any, Unpack

from eval_metrics.analysis.design import Compared, Design
from eval_metrics.analysis.tabular import Tabular
from eval_metrics.columns.filter import condition as filtering
from eval_metrics.engine.cohorts import field_names
from eval_metrics.engine.coverage import coverage_notices, summarise_nulls
from eval_metrics.engine.registry import MetricColumn, Registry, columns_of, metrics_of
from eval_metrics.engine.study import OnProgress, Study
from eval_metrics.errors import InputError, counted, listed, quoted
from eval_metrics.notices import Notice
from eval_metrics.packs import InputOptions, find_inputs
from eval_metrics.present.formats import Cell
from eval_metrics.stats.intervals import DEFAULT_CONFIDENCE, check_confidence
from eval_metrics.stats.permutation import holm

SIGNIFICANCE = 0.05


@dataclass(frozen=True)
class Difference:
    """One group against the baseline, in one column. `note` is the reason if it is null."""

    group: str
    metric: str
    baseline_value: float | None = None
    value: float | None = None
    difference: float | None = None
    low: float | None = None
    high: float | None = None
    p_value: float | None = None
    p_adjusted: float | None = None
    n: int = 0
    baseline_n: int = 0
    method: str = "none"
    ratio: float | None = None
    ratio_low: float | None = None
    ratio_high: float | None = None
    note: str | None = None


@dataclass(frozen=True)
class Comparison(Tabular):
    by: str
    baseline: str
    within: tuple[str, ...]
    confidence: float
    comparisons: list[Difference]
    warnings: list[Notice]
    null_causes: list[str] = field(repr=False)

    def to_dict(self) -> dict[str, Any]:
        return {
            "by": self.by,
            "baseline": self.baseline,
            "comparisons": [asdict(each) for each in self.comparisons],
            "warnings": [warning.to_dict() for warning in self.warnings],
        }

    def to_rows(self) -> tuple[list[str], list[list[Cell]]]:
        header = [each.name for each in fields(Difference)]
        return header, [[getattr(each, name) for name in header] for each in self.comparisons]


def compare(
    *,
    baseline: str,
    by: str = "baseline_or_ablation",
    within: str | Iterable[str] | None = "workload_id",
    metric: str | Iterable[str] | None = None,
    metric_set: str = "full",
    runs_filter: str | None = None,
    confidence: float = DEFAULT_CONFIDENCE,
    progress: OnProgress | None = None,
    **inputs: Unpack[InputOptions],
) -> Comparison:
    """Compare each other value of `by` with `baseline`. `within="none"` pools the runs."""
    check_confidence(confidence)
    condition, (by, *more) = filtering.runs_filter(runs_filter), field_names(by)
    if more:
        raise InputError("--by takes one field. Narrow the runs with --runs-filter or --within.")
    strata = strata_fields(within, by)
    files = find_inputs(inputs)
    registry = files.registry
    names = [metric] if isinstance(metric, str) else metric or ()
    columns = [column for name in names for column in compared_columns(registry, name)]
    columns = columns or columns_of(registry.in_set(metric_set))
    metrics = metrics_of(columns)
    study = Study(files, metrics, [by, *strata], [condition], progress=progress)
    return compare_in(study, columns, baseline, by, strata, condition, confidence)


def strata_fields(within: str | Iterable[str] | None, by: str) -> tuple[str, ...]:
    return tuple(name for name in field_names(within) if name not in ("none", by))


def compared_columns(registry: Registry, name: str) -> list[MetricColumn]:
    if found := [c for c in registry.columns(name) if c.key in c.metric.kind.compared_keys]:
        return found
    raise InputError(f"{name} is a count or a benchmark, and is not compared. Use extract for it.")


def compare_in(
    study: Study,
    columns: Sequence[MetricColumn],
    baseline: str,
    by: str,
    within: Sequence[str],
    condition: filtering.Condition | None = None,
    confidence: float = DEFAULT_CONFIDENCE,
) -> Comparison:
    selected, notices = study.select(condition)
    design = Design(study.cohorts(selected, [by]), study.cohorts(selected, [by, *within]), baseline)
    columns = [
        c for c in {c.name: c for c in columns}.values() if c.key in c.metric.kind.compared_keys
    ]
    compared = {m.name: design.compare(study, m, confidence) for m in metrics_of(columns)}
    by_column = [_differences(column, compared[column.metric.name]) for column in columns]
    underpowered = [
        (name, group)
        for name, metric, key in columns
        for group, contrasts in compared[metric.name].contrasts.items()
        if key in contrasts and contrasts[key].smallest_p >= SIGNIFICANCE
    ]
    evidence, measured = study.evidence, [each.measurement for each in compared.values()]
    notices = [*evidence.notices, *notices, *coverage_notices(evidence, design.groups, measured)]
    return Comparison(
        by,
        baseline,
        tuple(within),
        confidence,
        [difference for of_group in zip(*by_column, strict=True) for difference in of_group],
        notices + design.notices(list(compared.values())) + _power_notices(underpowered),
        summarise_nulls(measured),
    )


def _differences(column: MetricColumn, compared: Compared) -> list[Difference]:
    found = {group: each.get(column.key) for group, each in compared.contrasts.items()}
    adjusted = holm([contrast.p_value if contrast else None for contrast in found.values()])
    return [
        Difference(group, column.name, note=compared.reasons[group]) if c is None else Difference(
            group, column.name, c.baseline_value, c.value, c.value - c.baseline_value, *c.bounds,
            c.p_value, p_adjusted, c.n, c.baseline_n, c.method, c.ratio, *c.ratio_bounds,
        )
        for (group, c), p_adjusted in zip(found.items(), adjusted, strict=True)
    ]  # fmt: skip


def _power_notices(underpowered: list[tuple[str, str]]) -> list[Notice]:
    columns = dict.fromkeys(column for column, _ in underpowered)
    groups = sorted({quoted(group) for _, group in underpowered})
    message = (
        f"With so few runs, no outcome could have reached p < {SIGNIFICANCE} in "
        f"{counted(len(underpowered), 'comparison')}: {listed(columns, most=5)}, "
        f"for {listed(groups)}. Read the intervals, or add runs."
    )
    return [Notice("compare.underpowered", message)] if underpowered else []

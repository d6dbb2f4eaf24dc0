"""`compare`: each group against a baseline, within the workloads that both ran."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field, fields
from typing import Any, Unpack

from eval_metrics.analysis.cohorts import Cohorts, field_names
from eval_metrics.analysis.coverage import coverage_notices
from eval_metrics.analysis.gaps import summarise_nulls
from eval_metrics.analysis.measurement import DENOMINATOR_ZERO, Measurement
from eval_metrics.analysis.registry import MetricColumn, Registry, columns_of, metrics_of
from eval_metrics.analysis.study import InputOptions, OnProgress, Study
from eval_metrics.analysis.tabular import Tabular
from eval_metrics.errors import InputError, counted, listed, quoted, suggestion
from eval_metrics.evidence.filtering import condition as filtering
from eval_metrics.evidence.inputs import Inputs
from eval_metrics.metrics import Metric
from eval_metrics.notices import Notice
from eval_metrics.output.formats import Cell
from eval_metrics.stats.contrasts import Contrast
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
    files = Inputs.find(**inputs)
    registry = Registry.load(files.definition_files)
    names = [metric] if isinstance(metric, str) else metric or ()
    columns = [column for name in names for column in compared_columns(registry, name)]
    columns = columns or columns_of(registry.in_set(metric_set))
    metrics = metrics_of(columns)
    study = Study(files, registry, metrics, [by, *strata], [condition], progress=progress)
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
    design = _Design(
        study.cohorts(selected, [by]), study.cohorts(selected, [by, *within]), baseline
    )
    columns = [
        c for c in {c.name: c for c in columns}.values() if c.key in c.metric.kind.compared_keys
    ]
    measurements, contrasts = {}, {}
    for metric in metrics_of(columns):
        measurements[metric.name], contrasts[metric.name] = design.compare(
            study, metric, confidence
        )

    by_column, underpowered = [], defaultdict(list)
    for name, metric, key in columns:
        found = {group: each.get(key) for group, each in contrasts[metric.name].items()}
        by_column.append(_differences(name, found, measurements[metric.name], design))
        for group, contrast in found.items():
            if contrast and contrast.smallest_p >= SIGNIFICANCE:
                underpowered[name].append(group)

    campaign, measured = study.campaign, list(measurements.values())
    notices = [*campaign.notices, *notices, *coverage_notices(campaign, design.groups, measured)]
    return Comparison(
        by,
        baseline,
        tuple(within),
        confidence,
        [difference for of_group in zip(*by_column, strict=True) for difference in of_group],
        notices + design.notices() + _power_notices(underpowered),
        summarise_nulls(measured, campaign, design.groups),
    )


class _Design:
    """The groups, and the cells that the strata cut them into."""

    def __init__(self, groups: Cohorts, cells: Cohorts, baseline: str) -> None:
        self.groups, self._cells, self.baseline = groups, cells, baseline
        self.place = {name: at for at, (name,) in enumerate(groups.keys)}
        if baseline not in self.place:
            raise InputError(
                f"No selected run has {groups.fields[0]} {quoted(baseline)}, so it cannot be the "
                f"baseline. {suggestion(baseline, self.place)}"
            )
        self._strata: dict[str, dict[tuple[str, ...], int]] = {name: {} for name in self.place}
        for at, (name, *stratum) in enumerate(cells.keys):
            self._strata[name][tuple(stratum)] = at
        self._base_strata = self._strata.pop(baseline)
        self._within = ", ".join(cells.fields[1:])

    def compare(
        self, study: Study, metric: Metric, confidence: float
    ) -> tuple[Measurement, dict[str, dict[str, Contrast]]]:
        tally = study.tally(metric, self.groups)
        whole, cells = tally.samples, study.tally(metric, self._cells).samples
        base = whole[self.place[self.baseline]]
        found: dict[str, dict[str, Contrast]] = {name: {} for name in self._strata}
        for name, strata in self._strata.items():
            common = [key for key in strata if key in self._base_strata]
            pairs = [(cells[strata[key]], cells[self._base_strata[key]]) for key in common]
            if pairs := [pair for pair in pairs if all(map(len, pair))]:
                scope = f"within {self._within}" if self._within else "pooled"
                found[name] |= _scoped(metric.kind.compare_within(pairs, confidence), scope)
            if len(group := whole[self.place[name]]) and len(base):
                found[name] |= _scoped(
                    metric.kind.compare_pooled(group, base, confidence), "pooled"
                )
        return tally.measurement(), found

    def notices(self) -> list[Notice]:
        if not self._strata:
            message = f"Every selected run is of {quoted(self.baseline)}: nothing is compared."
            return [Notice("compare.only_baseline", message)]
        unmatched = defaultdict(list)
        for name, strata in self._strata.items():
            for stratum in strata.keys() ^ self._base_strata.keys():
                unmatched["/".join(stratum)].append(name)
        parts = (f"{quoted(key)} (for {listed(names)})" for key, names in sorted(unmatched.items()))
        message = (
            f"Left out of rates and means, as only one side ran it: {self._within} "
            f"{listed(parts, most=10)}."
        )
        return [Notice("compare.unmatched_workload", message)] if unmatched else []


def _scoped(contrasts: dict[str, Contrast], scope: str) -> dict[str, Contrast]:
    return {key: c._replace(method=f"{scope}: {c.method}") for key, c in contrasts.items()}


def _differences(
    column: str, found: dict[str, Contrast | None], measurement: Measurement, design: _Design
) -> list[Difference]:
    adjusted = holm([contrast.p_value if contrast else None for contrast in found.values()])
    differences = []
    for (group, c), p_adjusted in zip(found.items(), adjusted, strict=True):
        if c is None:
            sides = design.place[group], design.place[design.baseline]
            values = next(iter(measurement.values.values()))
            reasons = [measurement.reason(side) for side in sides if values[side] is None]
            differences.append(
                Difference(group, column, note=max(reasons, default=DENOMINATOR_ZERO))
            )
            continue
        differences.append(
            Difference(
                group, column, c.baseline_value, c.value, c.value - c.baseline_value, *c.bounds,
                c.p_value, p_adjusted, c.n, c.baseline_n, c.method, c.ratio, *c.ratio_bounds,
            )
        )  # fmt: skip
    return differences


def _power_notices(underpowered: dict[str, list[str]]) -> list[Notice]:
    groups = sorted({group for groups in underpowered.values() for group in groups})
    message = (
        f"With so few runs, no outcome could have reached p < {SIGNIFICANCE} in "
        f"{counted(sum(map(len, underpowered.values())), 'comparison')}: "
        f"{listed(underpowered, most=5)}, for {listed(groups)}. Read the intervals, or add runs."
    )
    return [Notice("compare.underpowered", message)] if underpowered else []

"""What `rank`, `plan` and `gate --against` go by unless they are told otherwise."""

from collections.abc import Iterable

from eval_metrics.analysis.comparison.strata import STRATA_FIELDS
from eval_metrics.analysis.design import version_fields
from eval_metrics.columns.columns import Array
from eval_metrics.engine.cohorts import field_names, labels_of
from eval_metrics.engine.metric import Metric
from eval_metrics.engine.registry import MetricColumn, Registry
from eval_metrics.engine.study import Study
from eval_metrics.errors import InputError

SUCCESS, SCORE, COST = "TaskSuccessRate", "MeanScore", "MeanCost"
# Results are never set side by side across the values of these fields.
EXPERIMENT_FIELDS = ("dataset", "experiment_id")


def headline_metrics(registry: Registry) -> list[Metric]:
    """Those among which `headline` chooses."""
    return [registry.column(name).metric for name in (SUCCESS, SCORE)]


def headline(study: Study, selected: Array) -> MetricColumn:
    """Success, unless some of the runs have a score and no verdict."""
    runs = study.evidence.runs
    has_only_score = selected & ~runs.columns["passed"].recorded & runs.columns["SCORE"].recorded
    return study.registry.column(SCORE if has_only_score.any() else SUCCESS)


def compared_columns(registry: Registry, name: str) -> list[MetricColumn]:
    """The numbers that a name stands for. A distribution stands for its mean."""
    columns = [c for c in registry.columns(name) if c.key in c.metric.kind.compared_keys]
    if not columns:
        raise InputError(f"{name} is a count or a benchmark, and is not compared. Use extract.")
    return [column for column in columns if column.key.startswith("mean")] or columns


def compared_column(registry: Registry, name: str) -> MetricColumn:
    column, *others = compared_columns(registry, name)
    return registry.column(name) if others else column


def design_fields(registry: Registry) -> list[str]:
    """What has to be read to compare systems like with like."""
    return [*STRATA_FIELDS, *version_fields(registry)]


def one_field(by: str | None) -> tuple[str, ...]:
    fields = field_names(by)
    if len(fields) > 1:
        raise InputError("--by takes one field. Put the others in --group-by or --runs-filter.")
    return fields


def recorded_fields(study: Study, selected: Array, fields: Iterable[str]) -> list[str]:
    """Those of the fields that have a value in any of these runs."""
    known = (name for name in fields if name in study.evidence.fields)
    return [name for name in known if labels_of(study.evidence, name).filled[selected].any()]

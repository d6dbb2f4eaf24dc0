"""The built-in metrics together with a user's own, found by name."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from eval_metrics.columns.types import Type
from eval_metrics.errors import InputError, quoted, suggestion
from eval_metrics.loom.metrics import ALL_METRICS, METRIC_SETS, Metric


class MetricColumn(NamedTuple):
    """One number of a metric, as `TimeToCompletion.p50_seconds`."""

    name: str
    metric: Metric
    key: str


def columns_of(metrics: Iterable[Metric]) -> list[MetricColumn]:
    return [MetricColumn(name, m, key) for m in metrics for key, name in m.columns.items()]


def metrics_of(columns: Iterable[MetricColumn]) -> list[Metric]:
    return list({column.metric.name: column.metric for column in columns}.values())


class Registry(NamedTuple):
    """`types` has the fields that the user's definitions declare."""

    metrics: list[Metric]
    types: dict[str, Type]

    @classmethod
    def load(cls, definition_files: list[Path]) -> "Registry":
        if not definition_files:
            return cls(list(ALL_METRICS), {})
        from eval_metrics.engine.definitions import read_definitions

        defined, types = read_definitions(definition_files)
        return cls([*ALL_METRICS, *defined], types)

    def in_set(self, name: str) -> list[Metric]:
        """A user's own metrics are in every set."""
        if name not in METRIC_SETS:
            raise InputError(
                f"There is no metric set {quoted(name)}. {suggestion(name, METRIC_SETS)}"
            )
        return [m for m in self.metrics if name == "full" or name in m.sets or m.number is None]

    def columns(self, name: str) -> list[MetricColumn]:
        """The one column of this name, or all those of the metric of this name."""
        every = columns_of(self.metrics)
        if found := [column for column in every if name in (column.name, column.metric.name)]:
            return found
        known = [c.name for c in every] if "." in name else [m.name for m in self.metrics]
        raise InputError(
            f"There is no metric {quoted(name)}. {suggestion(name, known)} "
            "`eval-metrics metrics` lists them all."
        )

    def column(self, name: str) -> MetricColumn:
        column, *others = self.columns(name)
        if others:
            choices = ", ".join(each.name for each in [column, *others])
            raise InputError(f"{name} is several numbers. Name one of them: {choices}.")
        return column

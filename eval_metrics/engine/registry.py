"""The packs' metrics together with a user's own, found by name."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from eval_metrics.engine.metric import Metric
from eval_metrics.engine.pack import Pack
from eval_metrics.errors import InputError, quoted, suggestion
from eval_metrics.runs.fields import COMMON, Schema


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
    """Every metric that can be asked for, and the fields that they are about."""

    metrics: list[Metric]
    schema: Schema

    @classmethod
    def load(cls, packs: Sequence[Pack], definition_files: list[Path]) -> "Registry":
        metrics, schema = [metric for pack in packs for metric in pack.metrics], COMMON
        for pack in packs:
            schema |= pack.schema
        if not definition_files:
            return cls(metrics, schema)
        from eval_metrics.engine.definitions import read_definitions

        defined, types = read_definitions(definition_files, metrics, schema)
        return cls([*metrics, *defined], schema | Schema(types))

    def in_set(self, name: str) -> list[Metric]:
        """A user's own metrics are in every set."""
        sets = dict.fromkeys(["full", *(each for m in self.metrics for each in m.sets)])
        if name not in sets:
            raise InputError(f"There is no metric set {quoted(name)}. {suggestion(name, sets)}")
        return [m for m in self.metrics if name == "full" or name in m.sets or m.is_defined]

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

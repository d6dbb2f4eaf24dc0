"""The packs' metrics together with a user's own, found by name."""

from collections.abc import Callable, Iterable, Sequence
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

    packs: Sequence[Pack]
    metrics: list[Metric]
    schema: Schema

    @classmethod
    def load(cls, packs: Sequence[Pack], definition_files: list[Path]) -> "Registry":
        by_name: dict[str, Metric] = {}
        schema = COMMON
        for pack in packs:
            schema |= pack.schema
            by_name |= {each.name: each for each in pack.metrics if each.name not in by_name}
        if not definition_files:
            return cls(packs, list(by_name.values()), schema)
        from eval_metrics.engine.definitions import read_definitions

        numbered = [metric for metric in by_name.values() if metric.number]
        defined, types = read_definitions(definition_files, numbered, schema)
        own_names = {metric.name for metric in defined}
        built_in = [metric for metric in by_name.values() if metric.name not in own_names]
        return cls(packs, [*built_in, *defined], schema | Schema(types))

    def in_set(self, name: str, trials: Callable[[], int] = lambda: 0) -> list[Metric]:
        """A user's own metrics are in every set, in place of any of the same name.

        `trials` gives the most trials that all tasks have, for the sets that depend on it.
        """
        pack_of_set = {each: pack for pack in self.packs for each in pack.sets()}
        if not (pack := pack_of_set.get(name)):
            choices = suggestion(name, pack_of_set)
            raise InputError(f"There is no metric set {quoted(name)}. {choices}")
        defined = {metric.name: metric for metric in self.metrics if metric.is_defined}
        members = pack.for_trials(pack.sets()[name], trials)
        return [*(each for each in members if each.name not in defined), *defined.values()]

    def columns(self, name: str) -> list[MetricColumn]:
        """The one column of this name, or all those of the metric of this name."""
        unlisted = filter(None, (pack.find_metric(name.partition(".")[0]) for pack in self.packs))
        every = columns_of(self.metrics)
        for columns in (every, columns_of(unlisted)):
            if found := [each for each in columns if name in (each.name, each.metric.name)]:
                return found
        known = [c.name for c in every] if "." in name else [m.name for m in self.metrics]
        raise InputError(
            f"There is no metric {quoted(name)}. {suggestion(name, known)} "
            "`eval-metrics metrics` lists them."
        )

    def candidates(self, metric_set: str | None) -> list[Metric]:
        """What to read for a set. The default set is known only once the data has been read."""
        return self.metrics if metric_set is None else self.in_set(metric_set)

    def named(self, names: str | Iterable[str] | None) -> list[MetricColumn]:
        """The columns of one name or several."""
        names = [names] if isinstance(names, str) else names or ()
        return list({c.name: c for name in names for c in self.columns(name)}.values())

    def column(self, name: str) -> MetricColumn:
        column, *others = self.columns(name)
        if others:
            choices = ", ".join(each.name for each in [column, *others])
            raise InputError(f"{name} is several numbers. Name one of them: {choices}.")
        return column

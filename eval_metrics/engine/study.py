"""A campaign, read once, and the metrics that can then be measured on any cohorts of it."""

from collections.abc import Callable, Iterable, Sequence
from typing import TypedDict

import numpy as np

from eval_metrics.columns.columns import Array
from eval_metrics.columns.filter.condition import Condition
from eval_metrics.engine.cohorts import Cohorts
from eval_metrics.engine.measurement import Measurement, Tally, read_benchmark
from eval_metrics.engine.metric import FromBenchmark, Metric
from eval_metrics.engine.observations import Observations, needs_of, observe
from eval_metrics.engine.registry import Registry
from eval_metrics.files.paths import Paths, StrPath
from eval_metrics.loom.campaign import read_campaign
from eval_metrics.notices import Notice
from eval_metrics.runs.digests import Digests
from eval_metrics.runs.inputs import Inputs

# Told the share of the work that is done, from 0 to 1.
OnProgress = Callable[[float], None]

_READING_SHARE = 0.7


class InputOptions(TypedDict, total=False):
    """The input options of the commands. Each but `labels` takes a path or several."""

    observer_db: Paths | None
    runs: Paths | None
    labels: StrPath | None
    bench: Paths | None
    define: Paths | None


class Study:
    def __init__(
        self,
        inputs: Inputs,
        registry: Registry,
        metrics: Sequence[Metric],
        fields: Iterable[str] = (),
        conditions: Iterable[Condition | None] = (),
        *,
        digests: Digests | None = None,
        progress: OnProgress | None = None,
    ) -> None:
        """Reads what the metrics need, the fields to group by, and those of the conditions."""
        needs = needs_of(metrics, registry.types)
        needs.fields.update(fields, *(condition.fields for condition in conditions if condition))
        self._progress, self._done = progress, 0.0
        self._metric_share = (1 - _READING_SHARE) / max(1, len(metrics))
        file_share = _READING_SHARE / (len(inputs.databases) + len(inputs.run_files))
        self.campaign = read_campaign(
            inputs, needs, digests, lambda n: self._advance(n * file_share)
        )
        self._observations: dict[str, Observations] = {}

    def select(self, condition: Condition | None) -> tuple[Array, list[Notice]]:
        """The runs that meet the condition, and what there is to say about it."""
        runs = self.campaign.runs
        if condition is None:
            return np.ones(len(runs), bool), []
        selected = condition.select(runs)
        return selected, condition.notices(runs, selected)

    def cohorts(self, selected: Array, fields: Sequence[str] = ()) -> Cohorts:
        return Cohorts.of(self.campaign, selected, fields)

    def measure(self, metric: Metric, cohorts: Cohorts) -> tuple[Measurement, Tally | None]:
        """The values, and the observations behind them; a benchmark has none."""
        if isinstance(metric.source, FromBenchmark):
            return read_benchmark(metric, metric.source, self.campaign, cohorts), None
        tally = self.tally(metric, cohorts)
        return tally.measurement(), tally

    def tally(self, metric: Metric, cohorts: Cohorts) -> Tally:
        if metric.name not in self._observations:
            # Only the latest are kept: those of every metric together outweigh the campaign.
            self._observations = {metric.name: observe(metric, self.campaign)}
            self._advance(self._metric_share)
        return Tally(metric, self._observations[metric.name], self.campaign, cohorts)

    def _advance(self, share: float) -> None:
        self._done += share
        if self._progress:
            self._progress(min(1.0, self._done))

"""The inputs, read once, and the queries that can then be answered from them."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np

from eval_metrics.columns.columns import Array
from eval_metrics.columns.filter.condition import Condition
from eval_metrics.engine.cohorts import Cohorts
from eval_metrics.engine.estimates import Estimates, from_summary, from_tally
from eval_metrics.engine.evidence import Inputs, read_evidence
from eval_metrics.engine.metric import Metric, Observable, Summary
from eval_metrics.engine.observations import Observations
from eval_metrics.engine.tally import Tally
from eval_metrics.notices import Notice
from eval_metrics.runs.digests import Digests
from eval_metrics.runs.needs import Needs
from eval_metrics.runs.reading import Request

# Told the share of the work that is done, from 0 to 1.
OnProgress = Callable[[float], None]

_READING_SHARE = 0.7


@dataclass(frozen=True)
class Query:
    """Which runs to take, how to group them, and the level of the intervals, if any."""

    condition: Condition | None = None
    group_by: Sequence[str] = ()
    confidence: float | None = None


class Selection(NamedTuple):
    """For each run, whether it is selected; and what there is to say about the choice."""

    runs: Array
    notices: list[Notice]


class Study:
    """The evidence, on any cohorts of which the metrics can be estimated."""

    def __init__(
        self,
        inputs: Inputs,
        metrics: Sequence[Metric],
        fields: Iterable[str] = (),
        conditions: Iterable[Condition | None] = (),
        *,
        digests: Digests | None = None,
        progress: OnProgress | None = None,
    ) -> None:
        """Reads what the metrics need, the fields to group by, and those of the conditions."""
        needs = Needs(inputs.registry.schema)
        needs.fields.update(fields, *(condition.fields for condition in conditions if condition))
        for metric in metrics:
            metric.basis.add_needs(needs)
        self._progress, self._done = progress, 0.0
        self._metric_share = (1 - _READING_SHARE) / max(1, len(metrics))
        file_share = _READING_SHARE / len(inputs.evidence_files())
        request = Request(needs, digests, lambda files: self._advance(files * file_share))
        self.evidence = read_evidence(inputs, metrics, request)
        self._observations: dict[str, Observations] = {}

    @property
    def campaign(self) -> Any:
        return SimpleNamespace(fields=lambda: self.evidence.fields)

    def select(self, condition: Condition | None) -> Selection:
        runs = self.evidence.runs
        if condition is None:
            return Selection(np.ones(len(runs), bool), [])
        selected = condition.select(runs)
        return Selection(selected, condition.notices(runs, selected))

    def cohorts(self, selected: Array, fields: Sequence[str] = ()) -> Cohorts:
        return Cohorts.of(self.evidence, selected, fields)

    def estimate(
        self, metric: Metric, cohorts: Cohorts, confidence: float | None = None
    ) -> Estimates:
        if isinstance(metric.basis, Summary):
            return from_summary(metric, metric.basis, self.evidence, cohorts)
        return from_tally(metric, self.tally(metric, cohorts), self.evidence, cohorts, confidence)

    def tally(self, metric: Metric, cohorts: Cohorts) -> Tally:
        return Tally(self.observations(metric), self.evidence.runs, cohorts)

    def observations(self, metric: Metric) -> Observations:
        if metric.name not in self._observations:
            assert isinstance(metric.basis, Observable)
            # Only the latest are kept: those of every metric together outweigh the evidence.
            self._observations = {
                metric.name: metric.basis.observations(metric.kind, self.evidence)
            }
            self._advance(self._metric_share)
        return self._observations[metric.name]

    def _advance(self, share: float) -> None:
        self._done += share
        if self._progress:
            self._progress(min(1.0, self._done))

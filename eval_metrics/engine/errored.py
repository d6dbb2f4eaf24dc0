"""The rule that a run which errored counts against a metric, and never for it."""

from dataclasses import dataclass, replace

import numpy as np

from eval_metrics.columns.columns import Array
from eval_metrics.engine.evidence import Evidence
from eval_metrics.engine.metric import Metric, Observable
from eval_metrics.engine.nulls import Cause
from eval_metrics.engine.observations import Observations
from eval_metrics.runs.fields import Schema
from eval_metrics.runs.needs import Needs
from eval_metrics.stats.kinds import Kind, Rate, Sum

_CUT_SHORT = "some runs errored, so what they recorded may be cut short"
_ONLY_ERRORS = Cause("runs that did not error", "", "you", "Repeat the runs that errored.")


def without_credit_for_errors(metric: Metric) -> Metric:
    if not isinstance(metric.basis, Observable):
        return metric
    return replace(metric, basis=NoCreditForErrors(metric.basis, metric.higher_is_better))


@dataclass
class NoCreditForErrors(Observable):
    """Another basis, without those observations of errored runs that could improve its value.

    A crash is quick and leaves no time for a fault, so it would otherwise look like a good run.
    """

    inner: Observable
    higher_is_better: bool | None

    def __post_init__(self) -> None:
        self.needs_proof = self.inner.needs_proof

    @property
    def counts(self) -> str:  # type: ignore[override]
        return self.inner.counts

    def reads(self, schema: Schema) -> list[str]:
        return self.inner.reads(schema)

    def add_needs(self, needs: Needs) -> None:
        self.inner.add_needs(needs)

    def is_possible(self, evidence: Evidence) -> bool:
        return self.inner.is_possible(evidence)

    def causes(self, evidence: Evidence, unmeasured_runs: Array) -> list[Cause]:
        finished = unmeasured_runs & ~evidence.runs.errored
        if unmeasured_runs.any() and not finished.any() and self.is_possible(evidence):
            return [_ONLY_ERRORS]
        return self.inner.causes(evidence, finished if finished.any() else unmeasured_runs)

    def observations(self, kind: Kind, evidence: Evidence) -> Observations:
        seen, errored = self.inner.observations(kind, evidence), evidence.runs.errored
        if not errored.any():
            return seen
        kept = ~errored[seen.run] | seen.shared | self._count_against(kind, seen.values)
        measured = seen.measured & ~errored
        measured[seen.run[kept & ~seen.shared]] = True
        return seen._replace(
            measured=measured,
            values=tuple(array[kept] for array in seen.values),
            run=seen.run[kept],
            unreadable=seen.unreadable[kept],
            shared=seen.shared[kept],
            doubts={**seen.doubts, _CUT_SHORT: errored},
        )

    def _count_against(self, kind: Kind, values: tuple[Array, ...]) -> Array | bool:
        """The observations that cannot make the value better, whatever the others are."""
        if isinstance(kind, Sum):
            return self.higher_is_better is False and np.minimum.reduce(values) >= 0
        if not isinstance(kind, Rate) or self.higher_is_better is None:
            return False
        hits, trials = values if len(values) > 1 else (values[0], 1)
        is_worst: Array = hits == (0 if self.higher_is_better else trials)
        return is_worst

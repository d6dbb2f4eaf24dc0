"""The inputs, read once, and the queries that can then be answered from them."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

import numpy as np

from eval_metrics.columns.columns import Array, combinations
from eval_metrics.columns.filter.condition import Condition
from eval_metrics.engine.cohorts import Cohorts, labels_of
from eval_metrics.engine.errored import without_faultless_errors
from eval_metrics.engine.estimates import Estimates, from_summary, from_tally, with_even_weights
from eval_metrics.engine.evidence import TASK_FIELDS, Inputs, read_evidence
from eval_metrics.engine.metric import Metric, Observable, Summary
from eval_metrics.engine.observations import Observations
from eval_metrics.engine.selection import Selection, select
from eval_metrics.engine.settings import Sampling
from eval_metrics.engine.tally import Tally
from eval_metrics.engine.tasks import Tasks
from eval_metrics.runs.digests import Digests
from eval_metrics.runs.needs import Needs
from eval_metrics.runs.reading import Request
from eval_metrics.stats.sample import Sample

# Told the share of the work that is done, from 0 to 1.
OnProgress = Callable[[float], None]

Found = TypeVar("Found")

THREADS_FROM_RUNS = 200_000
_READING_SHARE = 0.7


@dataclass(frozen=True)
class Query:
    """Which runs to take, how to group them, and what intervals to give, if any.

    `tasks` overrides what the intervals are about.
    """

    condition: Condition | None = None
    group_by: Sequence[str] = ()
    confidence: float | None = None
    tasks: Sampling | None = None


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
        self.registry, self.settings = inputs.registry, inputs.settings
        needs, task = Needs(self.registry.schema), self.settings.task
        needs.fields.update([task] if task else TASK_FIELDS, (p.system_field for p in inputs.packs))
        needs.fields.update(fields)
        results, mapped = self.registry.schema.results, self.settings.column
        for condition in filter(None, conditions):
            condition.refuse_results(results.union(mapped[n] for n in mapped.keys() & results))
            needs.fields.update(condition.fields)
        for metric in metrics:
            metric.basis.add_needs(needs)
        self.settings.check_mapped_fields(needs)
        self._progress, self._done = progress, 0.0
        self._metric_share = (1 - _READING_SHARE) / max(1, len(metrics))
        file_share = _READING_SHARE / len(inputs.evidence_files())
        request = Request(
            needs,
            self.settings.score,
            self.settings.column,
            digests,
            lambda files: self._advance(files * file_share),
            has_several_inputs=len(inputs.evidence_files()) > 1,
        )
        self.evidence = read_evidence(inputs, metrics, request)
        # Only the latest are kept: those of every metric together outweigh the evidence.
        self._observations: dict[str, Observations] = {}
        self._latest_sample: Sample | None = None

    @cached_property
    def tasks(self) -> Tasks:
        return Tasks.of(self.evidence, self.settings.task)

    @property
    def system_field(self) -> str:
        """The pack's own, unless the inputs were kept apart by their names."""
        return "system" if self.evidence.runs.has_namespaces else self.evidence.pack.system_field

    def samples_tasks(self, choice: Sampling | None = None) -> bool:
        """Whether intervals are about tasks like these, rather than just these."""
        if choice := choice or self.settings.tasks:
            return choice == "sampled"
        return self.evidence.pack.samples_tasks(self.tasks.named)

    def select(self, condition: Condition | None, fields: Sequence[str] = ()) -> Selection:
        """The runs that meet the condition, dry runs aside. `fields` name the groups in notices."""
        return select(self.evidence, self.settings, condition, fields or [self.system_field])

    def cohorts(self, selected: Array, fields: Sequence[str] = ()) -> Cohorts:
        with_errored = self.settings.errors == "count"
        return Cohorts.of(self.evidence, selected, fields, with_errored=with_errored)

    def pooled_systems(self, cohorts: Cohorts) -> list[str]:
        """The systems that share a cohort with another, where the pack keeps systems apart."""
        if not self.evidence.pack.keeps_systems_apart or self.system_field in cohorts.fields:
            return []
        systems = labels_of(self.evidence, self.system_field).take(cohorts.selected)
        cohort = cohorts.of_run[cohorts.selected]
        _, examples = combinations([cohort, systems.values])
        is_pooled = np.bincount(cohort[examples])[cohort[examples]] > 1
        return sorted(set(systems.take(examples[is_pooled]).tolist()))

    def metric_set(self, name: str | None, selected: Array) -> tuple[str, list[Metric]]:
        """The set of this name, or else the default for the data."""
        pack = self.evidence.pack

        def trials() -> int:
            systems = labels_of(self.evidence, self.system_field).values
            return self.tasks.most_trials(systems, self.cohorts(selected).selected)

        metrics = self.registry.in_set(name or pack.default_set, trials)
        if name or not pack.takes_any_metric_with_a_value:
            return name or pack.default_set, metrics
        names = {metric.name for metric in metrics}
        others = [m for m in self.registry.metrics if m.name not in names and self._has_value(m)]
        return pack.default_set, sorted([*metrics, *others], key=lambda each: each.is_defined)

    def _has_value(self, metric: Metric) -> bool:
        if not metric.basis.is_possible(self.evidence):
            return False
        estimates = self.estimate(metric, self.cohorts(self.select(None).runs))
        return any(values != [None] for values in estimates.values.values())

    def estimate(
        self,
        metric: Metric,
        cohorts: Cohorts,
        confidence: float | None = None,
        tasks: Sampling | None = None,
        *,
        balanced: bool = False,
    ) -> Estimates:
        """With `balanced`, each task weighs the same, and a sum is given per run."""
        if isinstance(metric.basis, Summary):
            return from_summary(metric, metric.basis, self.evidence, cohorts)
        cohorts = cohorts.with_errored() if metric.counts_errors else cohorts
        tally = self.tally(metric, cohorts, tasks)
        if balanced:
            estimates = from_tally(metric, tally, self.evidence, cohorts, None)
            return with_even_weights(estimates, tally, confidence)
        return from_tally(metric, tally, self.evidence, cohorts, confidence)

    def each(self, work: Callable[[Metric], Found], metrics: Sequence[Metric]) -> dict[str, Found]:
        """The work's result for each metric, by name. With many runs, a second thread helps."""
        if len(self.evidence.runs) < THREADS_FROM_RUNS or len(metrics) < 3:
            return {metric.name: work(metric) for metric in metrics}
        from concurrent.futures import ThreadPoolExecutor

        # The first metric goes alone, since it finds the tasks and groups that the others share.
        found = {metrics[0].name: work(metrics[0])}
        with ThreadPoolExecutor(max_workers=1) as helper:
            queued = {metric.name: helper.submit(work, metric) for metric in metrics[1:]}
            # This thread takes metrics from the end of the queue, until the two meet.
            found |= {m.name: work(m) for m in reversed(metrics[1:]) if queued[m.name].cancel()}
        found |= {name: job.result() for name, job in queued.items() if not job.cancelled()}
        return {metric.name: found[metric.name] for metric in metrics}

    def tally(self, metric: Metric, cohorts: Cohorts, tasks: Sampling | None = None) -> Tally:
        seen, runs = self.observations(metric), self.evidence.runs
        cohorts = cohorts.with_errored() if metric.counts_errors else cohorts
        tally = Tally(seen, runs, cohorts, self.tasks, self.samples_tasks(tasks))
        if len(tally.sample):  # metrics of the same runs share the work of grouping them by task
            tally.sample = tally.sample.reusing(self._latest_sample)
            self._latest_sample = tally.sample
        return tally

    def observations(self, metric: Metric) -> Observations:
        seen = self._observations.get(metric.name)
        if seen is None:
            assert isinstance(metric.basis, Observable)
            seen = metric.basis.observations(metric.kind, self.evidence)
            if metric.counts_faults:
                seen = without_faultless_errors(seen, self.evidence.runs.errored)
            self._observations = {metric.name: seen}
            self._advance(self._metric_share)
        return seen

    def _advance(self, share: float) -> None:
        self._done += share
        if self._progress:
            self._progress(min(1.0, self._done))

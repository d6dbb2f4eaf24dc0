"""The sets of Loom's metrics, and their bases in probes, labels and benchmarks."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from eval_metrics.columns.columns import Array, Column
from eval_metrics.engine.cohorts import labels_of
from eval_metrics.engine.evidence import Evidence
from eval_metrics.engine.metric import OverRuns, Summary
from eval_metrics.engine.nulls import Cause
from eval_metrics.engine.observations import Observations, RunValues
from eval_metrics.loom.benchmarks import FORMATS, Benchmark
from eval_metrics.loom.campaign import Campaign
from eval_metrics.loom.labels import LABEL_FIELDS, SNAPSHOTS
from eval_metrics.loom.schema import CONFIGURATION, YOU
from eval_metrics.runs.fields import Schema
from eval_metrics.runs.needs import Needs
from eval_metrics.stats.kinds import Kind

LIFECYCLE = "lifecycle"
CONTRACTED = "contracted"
USER_PROMOTED = "user-promoted"
SEMANTIC = "semantic"
OVERHEAD = "overhead"


@dataclass(frozen=True, kw_only=True)
class OrProbe(OverRuns):
    """A basis in the runs' fields or, where they are not recorded, in a probe of the runner's.

    Where `passed` is among the fields, no probe makes a hit of a run that errored.
    """

    probe: str

    def add_needs(self, needs: Needs) -> None:
        needs.outlined.update(self.fields, [self.probe])

    def is_possible(self, evidence: Evidence) -> bool:
        return super().is_possible(evidence) or self.probe in evidence.runs.recordable

    def observations(self, kind: Kind, evidence: Evidence) -> Observations:
        return self.run_values(evidence).observations(kind)

    def run_values(self, evidence: Evidence) -> RunValues:
        own = self.of_runs(evidence, self.observe(self.columns(evidence)))
        probe = evidence.runs.columns[self.probe]
        if "passed" in self.fields:
            probe = Column(probe.values & ~evidence.runs.errored, probe.recorded)
        return own._replace(
            measured=own.measured | probe.recorded,
            values=(Column(own.values[0], own.measured).or_else(probe).values,),
            among=own.among | (probe.recorded & ~own.measured),
        )

    def causes(self, evidence: Evidence, unmeasured_runs: Array) -> list[Cause]:
        never, sometimes = self.unrecorded(evidence, unmeasured_runs)
        return self.field_causes(evidence, never or sometimes, self.probe)


class RequiresPassing(OrProbe):
    """A basis that no run meets without passing, so an errored run misses it with no record."""

    def observations(self, kind: Kind, evidence: Evidence) -> Observations:
        own, errored = self.run_values(evidence), evidence.runs.errored
        if not own.possible or not errored.any():
            return own.observations(kind)
        # Where a configuration's other runs are all unmeasured, its crashes alone would give 0.
        configuration = labels_of(evidence, CONFIGURATION).distinct().values
        is_unmeasured = np.isin(configuration, configuration[~errored])
        is_unmeasured &= ~np.isin(configuration, configuration[own.measured & ~errored])
        missed = errored & ~is_unmeasured
        return own._replace(
            measured=own.measured | missed,
            among=own.among | missed,
        ).observations(kind)


class OverLabels(OverRuns):
    """A basis in the labels, held against each run's capability snapshot."""

    def reads(self, schema: Schema) -> list[str]:
        return ["--labels", SNAPSHOTS]

    def causes(self, evidence: Evidence, unmeasured_runs: Array) -> list[Cause]:
        has_labels = evidence.attachment(Campaign).has_labels
        if has_labels and (absent := set(LABEL_FIELDS) - evidence.runs.recordable):
            return self.field_causes(evidence, [name for name in LABEL_FIELDS if name in absent])
        remedy = (
            "Give --labels a folder with a *.labels.json whose task_id is the run's workload_id "
            f"or, in E4, <family>-<task>; and --observer-db a database whose {SNAPSHOTS} has "
            "the run's capability_snapshot_hash."
        )
        what = f"labels for the workloads, or rows in {SNAPSHOTS}" if has_labels else "--labels"
        return [Cause(what, "", YOU, remedy)]


@dataclass(frozen=True)
class FromBenchmark(Summary):
    """A basis in a microbenchmark. `read` gives the keys that its rows can fill."""

    benchmark: str
    read: Callable[[Benchmark], dict[str, float]]

    def reads(self, schema: Schema) -> list[str]:
        return [f"--bench ({self.benchmark})"]

    def is_possible(self, evidence: Evidence) -> bool:
        return self.benchmark in evidence.attachment(Campaign).benchmarks

    def figures(self, evidence: Evidence) -> dict[str, float]:
        return self.read(evidence.attachment(Campaign).benchmarks.get(self.benchmark, {}))

    def cause(self, evidence: Evidence) -> Cause:
        kind, form = self.benchmark, FORMATS[self.benchmark]
        columns = ", ".join([form.key, *form.required, *form.optional, "samples"])
        remedy = f"Give --bench a {kind} summary with {columns}, and a row for each {form.key}."
        is_given = kind in evidence.attachment(Campaign).benchmarks
        what = "more rows or columns in the --bench file" if is_given else "--bench"
        return Cause(what, kind, "a benchmark", remedy)

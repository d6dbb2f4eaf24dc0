"""`explain --list-runs`: the runs behind a number, and those that were left out of it."""

import json
from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from eval_metrics.columns.columns import Array
from eval_metrics.columns.filter.condition import Condition
from eval_metrics.engine.cohorts import Cohorts
from eval_metrics.engine.metric import Metric, OverRuns, Summary
from eval_metrics.engine.selection import matching
from eval_metrics.engine.study import Study
from eval_metrics.engine.tally import Tally
from eval_metrics.errors import InputError
from eval_metrics.present.formats import Scalar
from eval_metrics.stats.kinds import Sum
from eval_metrics.stats.sample import Sample


@dataclass(frozen=True)
class ListedRun:
    """One run, with its own value of the metric or else the `reason` why it is left out."""

    run_id: str
    task: str
    value: float | dict[str, float | None] | None
    errored: bool
    source: str
    line: int | None
    reason: str | None

    @property
    def values(self) -> list[float | None]:
        return list(self.value.values()) if isinstance(self.value, dict) else [self.value]

    @property
    def place(self) -> str:
        return f"{self.source}:{self.line}" if self.line else self.source


@dataclass(frozen=True)
class RunListing:
    """The runs that meet the filter, in the order of their ids."""

    counted: list[ListedRun]
    left_out: list[ListedRun]

    def to_dict(self) -> dict[str, Any]:
        return {
            "runs": [vars(run).copy() for run in self.counted],
            "left_out": [vars(run).copy() for run in self.left_out],
        }

    def to_rows(self) -> tuple[list[str], list[list[Scalar]]]:
        rows = [vars(run).values() for run in (*self.counted, *self.left_out)]
        cells = [[json.dumps(c) if isinstance(c, dict) else c for c in row] for row in rows]
        return [each.name for each in fields(ListedRun)], cells


def list_runs(
    study: Study, metric: Metric, condition: Condition | None, cohorts: Cohorts
) -> RunListing:
    if isinstance(metric.basis, Summary):
        raise InputError(f"{metric.name} comes from no run. Leave out --list-runs.")
    runs, tally = study.evidence.runs, study.tally(metric, cohorts)
    values = own_values(metric, metric.kind.counted(tally.sample))
    listed = np.flatnonzero(matching(study.evidence, condition).runs)
    listed = listed[np.argsort(runs.rank[listed])]
    reasons = _reasons(study, metric, tally, cohorts)
    names = runs.text("run_id").take(listed).tolist(), study.tasks.names(listed)
    listing = RunListing([], [])
    for run, run_id, task in zip(listed.tolist(), *names, strict=True):
        source, row = runs.origin(run)
        reason = None if run in values else next(why for why, which in reasons if which[run])
        place = str(source.path(row)), source.line(row)
        found = ListedRun(run_id, task, values.get(run), bool(runs.errored[run]), *place, reason)
        (listing.left_out if reason else listing.counted).append(found)
    return listing


def own_values(metric: Metric, sample: Sample) -> dict[int, Any]:
    """The metric of each run alone or, where one run gives none, what was observed of it."""
    runs, first, cohort = np.unique(sample.unit, return_index=True, return_inverse=True)
    by_key = metric.kind.values(Sample(sample.values, sample.unit, cohort, len(runs), sample.task))
    keys = metric.kind.compared_keys
    if isinstance(metric.kind, Sum) and len(keys) > 1:
        return {run: {key: by_key[key][at] for key in keys} for at, run in enumerate(runs.tolist())}
    observed = sample.values[0][first].astype(float).tolist()
    pairs = zip(runs.tolist(), by_key[keys[0]], observed, strict=True)
    return {run: raw if own is None else own for run, own, raw in pairs}


def _reasons(
    study: Study, metric: Metric, tally: Tally, cohorts: Cohorts
) -> list[tuple[str, Array]]:
    """Each reason to leave a run out, with the runs that it holds for. The first one applies."""
    runs, seen, outside = study.evidence.runs, tally.seen, ~cohorts.selected
    reasons = [
        ("it is a dry run", outside & runs["dry_run"] & (not study.settings.include_dry_runs)),
        ("it errored, and --errors exclude leaves it out", outside),
    ]
    for name in metric.basis.fields if isinstance(metric.basis, OverRuns) else ():
        columns = " and ".join(study.evidence.schema.sources_of(name)[0]).lower()
        reasons.append((f"it has no {columns}", ~seen.measured & ~runs.columns[name].recorded))
    lost = np.zeros(len(runs), bool)
    lost[tally.possible_owners_of_left_out] = True
    return [
        *reasons,
        ("it errored before it could show a fault", runs.errored & metric.counts_faults),
        ("it is not measured", ~seen.measured),
        ("its rows are unreadable, or shared with other runs", lost),
        ("its task or family has too few runs", np.isin(np.arange(len(runs)), tally.sample.unit)),
        ("it has nothing that the formula counts", np.ones(len(runs), bool)),
    ]

"""Why a metric is null, who can change that, and how."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from eval_metrics.engine.cohorts import Cohorts
from eval_metrics.engine.measurement import DENOMINATOR_ZERO, Measurement
from eval_metrics.engine.metric import FromBenchmark, Metric, OverRuns
from eval_metrics.loom.benchmarks import FORMATS
from eval_metrics.loom.campaign import Campaign, lacking
from eval_metrics.loom.labels import LABEL_FACTS, LABEL_FIELDS, SNAPSHOTS
from eval_metrics.loom.schema import OBSERVER_FIELDS, RUNNER_FIELDS, TELEMETRY
from eval_metrics.runs.runs import FACTS

OBSERVER, RUNNER, BENCHMARK, YOU = "the observer", "the runner", "a benchmark", "you"
_OWNER_OF_FIELD = dict.fromkeys(OBSERVER_FIELDS, OBSERVER) | dict.fromkeys(RUNNER_FIELDS, RUNNER)


@dataclass(frozen=True)
class Gap:
    """Something missing: a `what` (table, column, option...) called `name`, due from `owner`."""

    what: str
    name: str
    owner: str
    remedy: str


def find_gaps(measurement: Measurement, campaign: Campaign, cohorts: Cohorts) -> list[Gap]:
    """What stands between the metric and a value, in the cohorts where it lacks data."""
    metric = measurement.metric
    if not measurement.has_nulls(measurement.lacks_data):
        return []
    if isinstance(metric.source, FromBenchmark):
        return [_benchmark_gap(metric.source.benchmark, campaign, cohorts)]
    unmeasured = measurement.lacks_data & ~measurement.lost_some
    if not unmeasured.any():
        remedy = "Have the observer write a run_id and a readable value in each row."
        return [Gap("rows that are readable and not shared with other runs", "", OBSERVER, remedy)]
    runs = cohorts.selected if unmeasured.all() else cohorts.selected & unmeasured[cohorts.of_run]
    recorded = {name: campaign.runs.columns[name].take(runs).recorded for name in metric.fields}
    if not runs.any():
        recorded = {name: np.array([name in campaign.runs.recordable]) for name in recorded}
    never = [name for name in recorded if not recorded[name].any()]
    gaps = [*_table_gaps(metric, campaign), *_field_gaps(metric, campaign, never)]
    gaps = gaps or list(
        _field_gaps(metric, campaign, [n for n in recorded if not recorded[n].all()])
    )
    remedy = "Give these runs' databases with --observer-db, each named <run_id>.db."
    return gaps or [Gap("a database that covers the runs", "", OBSERVER, remedy)]


def _benchmark_gap(kind: str, campaign: Campaign, cohorts: Cohorts) -> Gap:
    if cohorts.fields:
        return Gap("ungrouped output", "", YOU, "No run owns a benchmark: leave out --group-by.")
    form = FORMATS[kind]
    columns = ", ".join([form.key, *form.required, *form.optional, "samples"])
    remedy = f"Give --bench a {kind} summary with {columns}, and a row for each {form.key}."
    what = "more rows or columns in the --bench file" if kind in campaign.benchmarks else "--bench"
    return Gap(what, kind, BENCHMARK, remedy)


def _table_gaps(metric: Metric, campaign: Campaign) -> Iterator[Gap]:
    if not metric.tables:
        return
    if not campaign.layouts:
        tables = ", ".join(metric.tables)
        yield Gap("--observer-db", "", OBSERVER, f"Give --observer-db a database with {tables}.")
        return
    lacks = [
        [
            name
            for table, columns in metric.tables.items()
            for name in lacking(layout, table, columns)
        ]
        for layout in campaign.layouts
    ]
    for name in min(lacks, key=len):
        table = name.partition(".")[0]
        columns = ", ".join(filter(None, [*metric.tables[table], TELEMETRY[table].time]))
        remedy = f"Run an observer that has the table {table}" + (columns and f", with {columns}")
        yield Gap("table", name, OBSERVER, f"{remedy}.")
    if metric.needs_proof and not all(lacks) and not campaign.has_rows(metric.tables):
        for table in metric.tables:
            remedy = f"Turn on the recording of {table}. One row, of any run, shows that it is on."
            yield Gap("any row in", table, OBSERVER, remedy)


def _field_gaps(metric: Metric, campaign: Campaign, names: list[str]) -> Iterator[Gap]:
    if not set(names).isdisjoint(LABEL_FACTS):
        names = [
            f for f in LABEL_FIELDS if campaign.has_labels and f not in campaign.runs.recordable
        ]
        if not names:
            yield _label_gap(campaign)
    probe = metric.source.probe if isinstance(metric.source, OverRuns) else None
    for name in names:
        own, *others = FACTS[name].sources if name in FACTS else ((name,),)
        alternatives = [*(" and ".join(fields) for fields in others), *filter(None, [probe])]
        instead = f" The runner's {' or '.join(alternatives)} will also do." if alternatives else ""
        for column in own:
            remedy = (
                f"Record {column} ({campaign.types[column].expected}) for each run, "
                f"in the runs table or beside run_id in a --runs file.{instead}"
            )
            yield Gap("column", column, _OWNER_OF_FIELD.get(column, YOU), remedy)


def _label_gap(campaign: Campaign) -> Gap:
    remedy = (
        "Give --labels a folder with a *.labels.json whose task_id is the run's workload_id, and "
        f"--observer-db a database whose {SNAPSHOTS} has the run's capability_snapshot_hash."
    )
    what = (
        f"labels for the workloads, or rows in {SNAPSHOTS}" if campaign.has_labels else "--labels"
    )
    return Gap(what, "", YOU, remedy)


def summarise_nulls(
    measurements: Sequence[Measurement], campaign: Campaign, cohorts: Cohorts
) -> list[str]:
    """A line for each cause. Columns, which are many, share one line for each owner."""
    nulls = [each for each in measurements if each.has_nulls(np.ones(len(cohorts), bool))]
    own = [each for each in nulls if each.metric.number is None]
    if not campaign.layouts and any(each.metric.number is None for each in measurements):
        # Own metrics and no database: this is no Loom campaign, and the causes would be noise.
        rest = (
            f"{len(nulls) - len(own)} built-in metrics; `eval-metrics explain` says what each needs"
        )
        return _causes(own, campaign, cohorts) + [rest] * (len(nulls) > len(own))
    return _causes(nulls, campaign, cohorts)


def _causes(nulls: Sequence[Measurement], campaign: Campaign, cohorts: Cohorts) -> list[str]:
    names: defaultdict[tuple[str, str, str], dict[str, None]] = defaultdict(dict)
    waiting: defaultdict[tuple[str, str, str], dict[str, Measurement]] = defaultdict(dict)
    for measurement in nulls:
        gaps = find_gaps(measurement, campaign, cohorts)
        for gap in gaps:
            tables = " ".join(other.name for other in gaps if other.what == gap.what == "table")
            cause = gap.owner, gap.what, tables
            names[cause][gap.name] = None
            waiting[cause][measurement.metric.name] = measurement
    lines = []
    for (owner, what, tables), metrics in waiting.items():
        missing = f"{what} {', '.join(names[owner, what, tables])}".strip()
        where = "" if all(each.lacks_data.all() for each in metrics.values()) else " in some groups"
        lines.append(f"needs {missing} (from {owner}){where}: {', '.join(metrics)}")
    if empty := [each.metric.name for each in nulls if each.has_nulls(~each.lacks_data)]:
        where = " in one or more groups" if len(cohorts) > 1 else ""
        lines.append(f"nothing to count ({DENOMINATOR_ZERO}){where}: {', '.join(empty)}")
    return lines

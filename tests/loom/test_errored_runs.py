"""A run that errored improves none of Loom's metrics, and lets none pass a gate on its account."""

import pytest

from eval_metrics import extract, gate
from eval_metrics.engine.metric import Summary
from eval_metrics.loom.demo.references import reference_files
from eval_metrics.loom.demo.simulation import simulate
from eval_metrics.loom.metrics import ALL_METRICS
from fixtures.database import write_database
from fixtures.rows import UPSTREAM, row, run
from tests.helpers import by_group, metrics

OF_RUNS = [metric for metric in ALL_METRICS if not isinstance(metric.basis, Summary)]


@pytest.fixture(scope="module")
def campaigns(tmp_path_factory):
    """The inputs of a campaign with every third run errored, and of the same without those."""
    folder = tmp_path_factory.mktemp("errored")
    for name, content in reference_files().items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(content)
    finished, errored = [], []
    for number, each in enumerate(simulate(300)):
        fields = each.fields() | each.annotations()
        if number % 3:
            finished += [("runs", fields), *each.telemetry()]
        else:
            errored += [("runs", fields | {"success_oracle_result": ""}), *each.telemetry()]
    return [
        {"observer_db": write_database(folder / name, rows), "labels": folder / "labels"}
        for name, rows in {"with.db": finished + errored, "without.db": finished}.items()
    ]


@pytest.mark.parametrize("group_by", [None, "workload_id,baseline_or_ablation"])
def test_no_value_is_better_for_the_runs_that_errored(campaigns, group_by):
    having, lacking = (extract(**inputs, group_by=group_by).records for inputs in campaigns)
    having = {tuple(record.group.values()): record for record in having}
    compared = set()
    for before in lacking:
        after = having[tuple(before.group.values())]
        for metric in OF_RUNS:
            for column in metric.columns.values():
                if column.endswith(".count") or before.value(column) is None:
                    continue
                gain = after.value(column) - before.value(column)
                assert (gain if metric.higher_is_better else -gain) <= 0, column
                compared.add(metric.name)
    assert len(compared) == len(OF_RUNS)


def test_only_a_metric_that_needs_a_pass_is_whole_with_errored_runs(campaigns):
    columns = {next(iter(metric.columns.values())) for metric in OF_RUNS}
    verdict = gate(**campaigns[0], require=[f"{column} >= 0" for column in columns])
    failed = {violation.metric for violation in verdict.violations}
    assert columns - failed == {"TaskSuccessRate", "LifecycleClosureRate"}


def test_a_quick_crash_is_no_quick_completion(database):
    path = database(run("a", end=60), run("b", "", start=100, end=101))
    assert metrics(path)["TimeToCompletion"]["mean_seconds"] == 60


def test_a_crash_hides_no_fault_that_was_recorded(database):
    outcomes = [("a", "fresh"), ("b", "fresh"), ("b", "committed")]
    writes = (row("write_id_reserve_events", run_id=run, outcome=word) for run, word in outcomes)
    assert metrics(database(run("a"), run("b", ""), *writes))["DuplicateSideEffectRate"] == 1 / 2


def test_a_crash_closes_no_lifecycle(file):
    runs = file(
        "runs.csv",
        "run_id,baseline_or_ablation,passed,probe_lifecycle_closure_rate\n"
        "a,probed,true,true\nb,probed,,\nc,probed,,true\nd,unprobed,true,\ne,unprobed,,\nf,down,,\n",
    )
    found = by_group("LifecycleClosureRate", runs=runs)
    assert found == {"probed": 1 / 3, "unprobed": UPSTREAM, "down": 0}

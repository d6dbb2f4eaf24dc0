"""A run that errored counts as one that failed, and gets no credit for what it had no time for."""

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
RATES_OF_FAULTS = {
    "WrongContextFailureRate", "ContractViolationRate", "DuplicateSideEffectRate",
    "ValidationFalseAcceptRate", "RepeatedGenerationRate", "AdHocScriptTaskShare",
    "GeneratedCapabilityDefectRate", "SetupFailureRate",
}  # fmt: skip


@pytest.fixture(scope="module")
def campaigns(tmp_path_factory):
    """The inputs of a campaign, and of the same with the outcome of every third run blanked."""
    folder = tmp_path_factory.mktemp("errored")
    for name, content in reference_files().items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(content)
    whole, blanked = [], []
    for number, each in enumerate(simulate(300)):
        fields, telemetry = each.fields() | each.annotations(), list(each.telemetry())
        lost = {} if number % 3 else {"success_oracle_result": ""}
        whole += [("runs", fields), *telemetry]
        blanked += [("runs", fields | lost), *telemetry]
    return [
        {"observer_db": write_database(folder / name, rows), "labels": folder / "labels"}
        for name, rows in {"whole.db": whole, "blanked.db": blanked}.items()
    ]


def test_each_metric_of_runs_says_which_direction_is_better():
    assert [metric.name for metric in OF_RUNS if metric.higher_is_better is None] == []


@pytest.mark.parametrize("group_by", [None, "workload_id,baseline_or_ablation"])
def test_losing_outcomes_improves_no_value(campaigns, group_by):
    whole, blanked = (extract(**inputs, group_by=group_by).records for inputs in campaigns)
    compared = set()
    for before, after in zip(whole, blanked, strict=True):
        for metric in OF_RUNS:
            for column in metric.columns.values():
                if after.value(column) is not None:
                    gain = after.value(column) - before.value(column)
                    assert (gain if metric.higher_is_better else -gain) <= 0, column
                    compared.add(metric.name)
    assert len(compared) == len(OF_RUNS)


def test_no_rate_of_faults_passes_a_gate_with_errored_runs(campaigns):
    verdict = gate(**campaigns[1], require=[f"{name} <= 1" for name in RATES_OF_FAULTS])
    assert {violation.metric for violation in verdict.violations} == RATES_OF_FAULTS


def test_a_crash_is_no_run_without_a_wrong_context(database):
    path = database(run("a", "fail", failure_category="wrong_context"), run("b", ""))
    assert metrics(path)["WrongContextFailureRate"] == 1


def test_no_probe_makes_a_crashed_runs_artifacts_correct(file):
    runs = file("runs.csv", "run_id,passed,probe_artifact_correctness_rate\na,true,true\nb,,true\n")
    assert metrics(runs=runs)["ArtifactCorrectnessRate"] == 1 / 2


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

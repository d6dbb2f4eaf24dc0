"""What a capable user would write for an observer database: eight metrics by group, as CSV."""

import sqlite3
import sys

import pandas as pd

GROUPS = ["workload_id", "baseline_or_ablation"]
WRONG = ["wrong_context", "missing_file", "wrong_version", "forbidden_cred", "stale_capability"]
TRACES = ["capability_snapshot_hash", "task_contract_hash", "observer_trace_path"]
COLUMNS = [
    *GROUPS, *TRACES, "start_time", "end_time", "success_oracle_result", "failure_category",
    "human_intervention_count", "artifact_hashes", "selected_context", "ground_truth_context",
]  # fmt: skip


def instants(texts):
    return pd.to_datetime(texts, format="ISO8601", utc=True)


database = sqlite3.connect("observer.db")
runs = pd.read_sql(f"SELECT {', '.join(COLUMNS)} FROM runs", database)
start, end = instants(runs.start_time), instants(runs.end_time)
passed = runs.success_oracle_result == "pass"
has_artifacts = ~runs.artifact_hashes.isin(["", "[]", "null"])
runs = runs[GROUPS].assign(
    start=start,
    end=end,
    seconds=(end - start) / pd.Timedelta(seconds=1),
    TaskSuccessRate=passed,
    LifecycleClosureRate=passed & has_artifacts & (runs[TRACES] != "").all(axis=1),
    HumanContextSelectionCount=runs.human_intervention_count,
    WrongContextFailureRate=runs.failure_category.isin(WRONG),
    ArtifactCorrectnessRate=passed.astype(float).where(has_artifacts),
    RoutingAccuracy=(runs.selected_context == runs.ground_truth_context)
    .astype(float)
    .where(runs.ground_truth_context != ""),
)
groups = runs.groupby(GROUPS)
result = groups[[name for name in runs if name.endswith(("Rate", "Accuracy"))]].mean()
result["HumanContextSelectionCount"] = groups.HumanContextSelectionCount.sum()
result["TimeToCompletion.p50_seconds"] = groups.seconds.median()
result["TimeToCompletion.p95_seconds"] = groups.seconds.quantile(0.95)
result["TimeToCompletion.mean_seconds"] = groups.seconds.mean()

query = "SELECT decision_started_at AS at, decision_duration_ns AS ns FROM route_reasons"
decisions = pd.read_sql(query, database)
decisions["at"] = instants(decisions["at"])
windows = runs[[*GROUPS, "start", "end"]].sort_values("start")
owned = pd.merge_asof(decisions.sort_values("at"), windows, left_on="at", right_on="start")
latencies = owned[owned["at"] <= owned.end].groupby(GROUPS).ns
result["RoutingLatencyP50P95.p50_ns"] = latencies.median()
result["RoutingLatencyP50P95.p95_ns"] = latencies.quantile(0.95)
result.to_csv(sys.stdout)

"""The numbers of sqlite_with_pandas.py, from DuckDB."""

import csv
import sys
from pathlib import Path

import duckdb
import duckdb_extension_sqlite_scanner

QUERY = """
WITH r AS (
    SELECT workload_id, baseline_or_ablation, human_intervention_count,
        start_time::TIMESTAMP_NS AS started, end_time::TIMESTAMP_NS AS ended,
        (epoch_ns(ended) - epoch_ns(started)) / 1e9 AS seconds,
        success_oracle_result = 'pass' AS passed,
        artifact_hashes NOT IN ('', '[]', 'null') AS has_artifacts,
        '' NOT IN (capability_snapshot_hash, task_contract_hash, observer_trace_path) AS is_traced,
        failure_category IN ('wrong_context', 'missing_file', 'wrong_version', 'forbidden_cred',
            'stale_capability') AS is_wrong,
        selected_context = nullif(ground_truth_context, '') AS is_routed
    FROM sqlite_scan('observer.db', 'runs')
), decisions AS (
    SELECT decision_started_at::TIMESTAMP_NS AS decided, decision_duration_ns AS ns
    FROM sqlite_scan('observer.db', 'route_reasons')
)
FROM (
    SELECT workload_id, baseline_or_ablation,
        avg(passed::INT) AS TaskSuccessRate,
        avg((passed AND has_artifacts AND is_traced)::INT) AS LifecycleClosureRate,
        avg(is_wrong::INT) AS WrongContextFailureRate,
        avg(passed::INT) FILTER (has_artifacts) AS ArtifactCorrectnessRate,
        avg(is_routed::INT) AS RoutingAccuracy,
        sum(human_intervention_count) AS HumanContextSelectionCount,
        median(seconds) AS "TimeToCompletion.p50_seconds",
        quantile_cont(seconds, 0.95) AS "TimeToCompletion.p95_seconds",
        avg(seconds) AS "TimeToCompletion.mean_seconds"
    FROM r GROUP BY ALL
) LEFT JOIN (
    SELECT workload_id, baseline_or_ablation,
        median(ns) AS "RoutingLatencyP50P95.p50_ns",
        quantile_cont(ns, 0.95) AS "RoutingLatencyP50P95.p95_ns"
    FROM decisions ASOF JOIN r ON decided >= started WHERE decided <= ended GROUP BY ALL
) USING (workload_id, baseline_or_ablation) ORDER BY 1, 2
"""

# DuckDB would otherwise download its reader of SQLite.
[extension] = Path(duckdb_extension_sqlite_scanner.__file__).parent.rglob("*.duckdb_extension")
duckdb.load_extension(str(extension))
result = duckdb.sql(QUERY)
csv.writer(sys.stdout).writerows([result.columns, *result.fetchall()])

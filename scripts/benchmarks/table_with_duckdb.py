"""The numbers of table_with_pandas.py, from DuckDB: table_with_duckdb.py FILE [rate]."""

import csv
import sys

import duckdb

path, only_the_rate = sys.argv[1], len(sys.argv) > 2
of_task = {"TaskSuccessRate": "avg(passed::INT)"}
of_system = {}
if not only_the_rate:
    n, passes = "count(*)", "count_if(passed)"
    of_task |= {
        "MeanScore": "avg(score)",
        "PassAt2": f"1 - ({n} - {passes}) * ({n} - {passes} - 1) / ({n} * ({n} - 1))",
        "PassAt10": "max(passed::INT)",
        "PassHat2": f"{passes} * ({passes} - 1) / ({n} * ({n} - 1))",
        "PassHat10": "min(passed::INT)",
        "MeanCost": "avg(cost_usd)",
        "TimeToCompletion.mean_seconds": "avg(duration_ms) / 1000",
    }
    of_system = {
        "TimeToCompletion.p50_seconds": "median(duration_ms) / 1000",
        "TimeToCompletion.p95_seconds": "quantile_cont(duration_ms, 0.95) / 1000",
        "TokenUsage.input_tokens": "sum(model_input_tokens)",
        "TokenUsage.output_tokens": "sum(model_output_tokens)",
        "CostPerSuccess": "sum(cost_usd) / count_if(passed)",
    }
over_tasks = {}
for name in of_task:
    mean, margin = f'avg("{name}")', f'1.96 * stddev("{name}") / sqrt(count(*))'
    over_tasks[name] = mean
    over_tasks |= {f"{name}.ci_low": f"{mean} - {margin}", f"{name}.ci_high": f"{mean} + {margin}"}


def select(columns):
    return "SELECT system, " + ", ".join(f'{sql} AS "{name}"' for name, sql in columns.items())


query = (
    f"{select(over_tasks)} FROM ({select(of_task)} FROM runs GROUP BY system, task_id) GROUP BY 1"
)
if of_system:
    query = f"FROM ({query}) JOIN ({select(of_system)} FROM runs GROUP BY 1) USING (system)"
result = duckdb.sql(f"WITH runs AS (FROM '{path}') {query} ORDER BY system")
csv.writer(sys.stdout).writerows([result.columns, *result.fetchall()])

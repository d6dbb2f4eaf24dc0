"""What a capable user would write for a table of runs: table_with_pandas.py FILE [rate].

It gives each system's metrics, and intervals over tasks for those that are means. With `rate`, it
gives only the success rate.
"""

import sys

import pandas as pd

path, only_the_rate = sys.argv[1], len(sys.argv) > 2
AMOUNTS = ["score", "cost_usd", "duration_ms", "model_input_tokens", "model_output_tokens"]
columns = ["system", "task_id", "passed", *([] if only_the_rate else AMOUNTS)]
if path.endswith(".csv"):
    runs = pd.read_csv(path, usecols=columns)
elif path.endswith(".parquet"):
    runs = pd.read_parquet(path, columns=columns)
else:
    runs = pd.read_json(path, lines=True)[columns]

by_task = runs.groupby(["system", "task_id"])
tasks = pd.DataFrame({"TaskSuccessRate": by_task.passed.mean()})
result = {}
if not only_the_rate:
    n, passes = by_task.size(), by_task.passed.sum()
    tasks["MeanScore"] = by_task.score.mean()
    tasks["PassAt2"] = 1 - (n - passes) * (n - passes - 1) / (n * (n - 1))
    tasks["PassAt10"] = passes > 0
    tasks["PassHat2"] = passes * (passes - 1) / (n * (n - 1))
    tasks["PassHat10"] = passes == n
    tasks["MeanCost"] = by_task.cost_usd.mean()
    tasks["TimeToCompletion.mean_seconds"] = by_task.duration_ms.mean() / 1000
    systems = runs.groupby("system")
    result = {
        "TimeToCompletion.p50_seconds": systems.duration_ms.median() / 1000,
        "TimeToCompletion.p95_seconds": systems.duration_ms.quantile(0.95) / 1000,
        "TokenUsage.input_tokens": systems.model_input_tokens.sum(),
        "TokenUsage.output_tokens": systems.model_output_tokens.sum(),
        "CostPerSuccess": systems.cost_usd.sum() / systems.passed.sum(),
    }
means, margins = tasks.groupby("system").mean(), 1.96 * tasks.groupby("system").sem()
bounds = (means - margins).add_suffix(".ci_low"), (means + margins).add_suffix(".ci_high")
pd.concat([means, *bounds], axis=1).assign(**result).to_csv(sys.stdout)

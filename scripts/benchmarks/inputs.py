"""Write one synthetic input: python -m scripts.benchmarks.inputs SHAPE SIZE FOLDER."""

import json
import sys
from pathlib import Path
from random import Random

import numpy as np
import pandas as pd

from eval_metrics import policies
from fixtures import harnesses
from scripts.benchmarks import loom_inputs

SYSTEMS, TRIALS = 20, 10
# What else a current Inspect writes into the summary of each sample.
INSPECT_BOOKKEEPING = {
    "started_at": "2026-03-01T10:00:00.412614+00:00",
    "completed_at": "2026-03-01T10:00:25.883633+00:00",
    "working_time": 1.411,
    "role_usage": {},
    "retries": 0,
    "completed": True,
    "message_count": 2,
    "turn_count": 1,
}
TURN = 'The agent "read" the file, ran the tests,\nand wrote down what it had found. ' * 6


def simulated_runs(count, seed=0):
    """Each system tries each task ten times. Tasks differ in difficulty, and systems in skill."""
    random, run = np.random.default_rng(seed), np.arange(count)
    system, task = run % SYSTEMS, run // (SYSTEMS * TRIALS)
    difficulty = np.random.default_rng(0).normal(0, 1.5, task.max() + 1)
    chance = 1 / (1 + np.exp(difficulty[task] - system / SYSTEMS))
    return pd.DataFrame(
        {
            "run_id": [f"run-{n:07}" for n in random.permutation(count)],
            "system": [f"model-{n:02}" for n in system],
            "task_id": [f"task-{n}" for n in task],
            "trial": run // SYSTEMS % TRIALS,
            "passed": random.random(count) < chance,
            "score": random.beta(1 + 4 * chance, 2).round(3),
            "cost_usd": random.lognormal(-2, 1, count).round(5),
            "model_input_tokens": random.integers(1_000, 90_000, count),
            "model_output_tokens": random.integers(100, 9_000, count),
            "duration_ms": random.lognormal(10, 1, count).astype(int),
        }
    )


def table(count, folder):
    """The same runs in three formats; a later evaluation; and a fifth of them, exported again."""
    runs = simulated_runs(count)
    runs.to_csv(folder / "runs.csv", index=False)
    runs.to_parquet(folder / "runs.parquet")
    runs.to_json(folder / "runs.jsonl", orient="records", lines=True)
    simulated_runs(count, seed=1).to_csv(folder / "later.csv", index=False)
    export = runs.sample(frac=0.2, random_state=0)[["run_id", "system", "passed"]]
    export.assign(reviewer="none").to_csv(folder / "export.csv", index=False)


def transcripts(count, folder):
    messages = [{"role": role, "content": TURN} for role in ("user", "assistant") * 3]
    with open(folder / "runs.jsonl", "w") as file:
        for run in simulated_runs(count).to_dict("records"):
            print(json.dumps(run | {"messages": messages}), file=file)


def wide(count, folder):
    random = np.random.default_rng(0)
    others = {f"feature_{n}": random.random(count).round(6) for n in range(54)}
    simulated_runs(count).assign(**others).to_csv(folder / "runs.csv", index=False)


def definitions(count, folder):
    """A table of 10,000 runs, and so many metrics of a user's own."""
    wide(10_000, folder)
    names = [f"feature_{n}" for n in range(count)]
    types = "".join(f'{name} = "number"\n' for name in names)
    metrics = "".join(
        f'[metrics.Feature{n}]\nkind = "mean"\nof = "{name}"\n' for n, name in enumerate(names)
    )
    (folder / "metrics.toml").write_text(f"version = 1\n[fields]\n{types}{metrics}")


def inspect_logs(count, folder):
    """A log for each system."""
    for system, runs in simulated_runs(count).groupby("system"):
        samples = [
            harnesses.inspect_sample(
                run.task_id,
                "C" if run.passed else "I",
                epoch=run.trial + 1,
                total_time=run.duration_ms / 1000,
                model_usage={
                    system: {
                        "input_tokens": run.model_input_tokens,
                        "output_tokens": run.model_output_tokens,
                        "total_tokens": run.model_input_tokens + run.model_output_tokens,
                    }
                },
                uuid=run.run_id,
                metadata={"category": f"category-{len(run.task_id)}"},
                **INSPECT_BOOKKEEPING,
            )
            for run in runs.itertuples()
        ]
        harnesses.write_inspect(
            folder / "logs" / f"{system}.eval",
            samples,
            accuracy=runs.passed.mean(),
            model=system,
            dataset={},
            config={"epochs": TRIALS},
        )


def harbor(count, folder):
    trials = [
        harnesses.harbor_trial(run.task_id, float(run.passed), model=run.system)
        for run in simulated_runs(count).itertuples()
    ]
    harnesses.write_harbor(folder / "job", trials)


def decisions(rows, folder):
    policies.generate_data(folder / "log.csv", rows=rows)


def golden(questions, folder):
    """Questions, a router that answers at once, and one that takes 100 ms."""
    random = Random(questions)
    routes = [f"route-{random.randrange(77)}" for _ in range(questions)]
    entries = [
        {"id": str(n), "question": f"A synthetic question for {route}", "expected_route": route}
        for n, route in enumerate(routes)
    ]
    (folder / "golden.json").write_text(json.dumps({"questions": entries}))
    answer = "    return question.split()[-1]\n"
    (folder / "router.py").write_text(f"def route(question, metadata):\n{answer}")
    (folder / "slow.py").write_text(
        "import asyncio\n"
        f"async def route(question, metadata):\n    await asyncio.sleep(0.1)\n{answer}"
    )


WRITERS = (
    table, transcripts, wide, definitions, inspect_logs, harbor, decisions, golden,
    loom_inputs.plain, loom_inputs.full, loom_inputs.overlapping, loom_inputs.campaign,
)  # fmt: skip

if __name__ == "__main__":
    shape, size, folder = sys.argv[1:]
    {writer.__name__: writer for writer in WRITERS}[shape](int(size), Path(folder))

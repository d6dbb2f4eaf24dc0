"""A small synthetic benchmark. Its numbers are invented, and say nothing about any real agent."""

import math
from random import Random

from eval_metrics.present.formats import Scalar, csv_text

_TASKS, _TRIALS = 80, 3
# For each file: the system's name, its skill on the tasks' scale of difficulty, and its mean cost.
_FILES = {
    "agents/large.csv": ("large", 2.2, 0.42),
    "agents/medium.csv": ("medium", 0.7, 0.11),
    "agents/planner.csv": ("planner", 0.6, 0.26),
    "agents/small.csv": ("small", -0.9, 0.03),
    "medium-changed.csv": ("medium", -0.3, 0.08),
}
_HEADER = ("system", "task_id", "category", "trial", "passed", "cost_usd", "duration_ms")
_CATEGORIES = ("debugging", "refactoring", "data", "devops")
_CRASH_CHANCE = 0.01
_README = """\
# A synthetic benchmark

`eval-metrics demo` invented these runs. `agents/` has three trials of 80 tasks for each of four
agents, and `medium-changed.csv` has the agent `medium` again, after a change that made it worse.
"""


def benchmark_files() -> dict[str, bytes]:
    """The content of each file, by its path inside the demo's folder."""
    random = Random(0)
    difficulties = [random.gauss(0, 2) for _ in range(_TASKS)]
    files = {"benchmark/README.md": _README.encode()}
    for name, (system, skill, cost) in _FILES.items():
        rows: list[list[Scalar]] = []
        for task, difficulty in enumerate(difficulties):
            chance = 1 / (1 + math.exp(difficulty - skill + random.gauss(0, 0.5)))
            about = [system, f"task-{task + 1:02}", _CATEGORIES[task % len(_CATEGORIES)]]
            for trial in range(1, _TRIALS + 1):
                passed = "error" if random.random() < _CRASH_CHANCE else random.random() < chance
                effort = random.lognormvariate(0, 0.3)
                rows.append([*about, trial, passed, round(cost * effort, 4), round(9e4 * effort)])
        files[f"benchmark/{name}"] = csv_text(_HEADER, rows).encode()
    return files

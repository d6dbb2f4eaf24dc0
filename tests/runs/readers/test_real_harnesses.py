"""The real Inspect and lm-eval write logs with their mock models. Skipped unless installed."""

import json
import os
import subprocess
import sys
from importlib.util import find_spec

import pytest

from tests.helpers import record
from tests.runs.reading import doubts

INSPECT_TASK = """
from inspect_ai import Task, task
from inspect_ai.dataset import Sample
from inspect_ai.scorer import Score, accuracy, mean, scorer, stderr
from inspect_ai.solver import solver

@solver
def crashes_at_times():
    async def solve(state, generate):
        if (state.sample_id + state.epoch) % 7 == 0:
            raise RuntimeError("crash")
        return state
    return solve

@scorer(metrics=[accuracy(), stderr()])
def graded():
    async def score(state, target):
        return Score(value="CIP"[state.sample_id * state.epoch % 3])
    return score

@scorer(metrics={"*": [mean(), stderr()]})
def rubric():
    async def score(state, target):
        return Score(value={"style": state.sample_id / 10, "facts": state.epoch % 2})
    return score

@task
def toy():
    samples = [Sample(input="q", id=n) for n in range(1, 11)]
    scorers = [graded(), rubric()]
    return Task(samples, solver=crashes_at_times(), scorer=scorers, epochs=3, fail_on_error=False)
"""

LM_EVAL_TASK = """
task: toy_choice
dataset_path: json
dataset_kwargs: {data_files: {test: questions.jsonl}}
test_split: test
output_type: multiple_choice
doc_to_text: question
doc_to_choice: choices
doc_to_target: label
metric_list: [{metric: acc}, {metric: acc_norm}]
"""


def run_module(folder, arguments):
    offline = {"HF_HOME": str(folder / "cache"), "HF_DATASETS_OFFLINE": "1", "HF_HUB_OFFLINE": "1"}
    own = {"XDG_DATA_HOME": str(folder / "data"), "XDG_CACHE_HOME": str(folder / "cache")}
    command = [sys.executable, "-m", *arguments.split()]
    subprocess.run(command, cwd=folder, env=os.environ | offline | own, check=True)


def mean_and_error(runs, **options):
    found = record(runs=runs, intervals=True, **options)
    return found.value("MeanScore"), found.intervals["MeanScore"].se


@pytest.mark.skipif(not find_spec("inspect_ai"), reason="needs inspect-ai")
@pytest.mark.parametrize("kind", ["eval", "json"])
def test_inspects_figures(tmp_path, kind):
    from inspect_ai.log import read_eval_log

    (tmp_path / "toy.py").write_text(INSPECT_TASK)
    run_module(tmp_path, f"inspect_ai eval toy.py --model mockllm/model --log-format {kind}")
    [log] = (tmp_path / "logs").glob(f"*.{kind}")
    results = read_eval_log(log, header_only=True).results
    assert record(runs=log).errors == results.total_samples - results.completed_samples > 0
    assert [each.name for each in results.scores] == ["graded", "style", "facts"]
    for each in results.scores:
        theirs = [metric.value for metric in each.metrics.values()]
        assert mean_and_error(log, score=each.name, errors="exclude") == pytest.approx(theirs)
        assert not doubts(log, score=each.name)


@pytest.mark.skipif(not find_spec("lm_eval"), reason="needs lm-eval")
def test_lm_evals_figures(tmp_path):
    questions = [
        {"question": f"{n}?", "choices": ["a", "bbbb", "cc"], "label": n % 3} for n in range(30)
    ]
    (tmp_path / "questions.jsonl").write_text("\n".join(map(json.dumps, questions)))
    (tmp_path / "toy.yaml").write_text(LM_EVAL_TASK)
    run_module(
        tmp_path,
        "lm_eval --model dummy --tasks toy_choice --include_path . --output_path out --log_samples",
    )
    [results] = (tmp_path / "out").rglob("results_*.json")
    theirs = json.loads(results.read_text())["results"]["toy_choice"]
    for metric in ("acc", "acc_norm"):
        expected = theirs[f"{metric},none"], theirs[f"{metric}_stderr,none"]
        assert mean_and_error(tmp_path / "out", score=metric) == pytest.approx(expected)
        assert not doubts(tmp_path / "out", score=metric)

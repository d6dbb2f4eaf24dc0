"""lm-evaluation-harness: `results_<time>.json`, and each task's `samples_<task>_<time>.jsonl`."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from msgspec import Struct, defstruct, field

from eval_metrics.errors import listed, quoted
from eval_metrics.files.paths import reading, require_regular_file
from eval_metrics.notices import Notice
from eval_metrics.runs.readers import checks
from eval_metrics.runs.readers.log import (
    HarnessLog,
    LoggedRun,
    Logs,
    Reader,
    UnusableLogError,
    setup_of,
)
from eval_metrics.runs.readers.outline import Outline, decode_as, read_as

_TIME = r"\d{4}-\d\d-\d\dT\d\d-\d\d-\d\d(?:\.\d+)?"
_SAMPLES = re.compile(rf"samples_(?P<task>.+)_(?P<time>{_TIME})\.jsonl")
_RESULTS = re.compile(rf".*_(?P<time>{_TIME})\.json")
# Its lines hold one number each, as those of a mean do.
_NOT_MEANS = ("perplexity",)


class _DeclaredMetric(Struct):
    metric: str = ""
    aggregation: Any = None


class _Task(Struct):
    metric_list: list[_DeclaredMetric] | None = None
    num_fewshot: int | None = None


class _Count(Struct):
    effective: int | None = None


class _Settings(Struct):
    model: Any = None
    model_args: Any = None
    gen_kwargs: Any = None


class _LmEvalResults(Struct):
    results: dict[str, dict[str, Any]] = {}
    configs: dict[str, _Task] = {}
    config: _Settings = field(default_factory=_Settings)
    counts: dict[str, _Count] = field(default={}, name="n-samples")
    group_subtasks: dict[str, list[str]] = {}
    higher_is_better: dict[str, dict[str, bool | None]] = {}
    model_name: str | None = None
    git_hash: str | None = None
    system_instruction_sha: str | None = None
    chat_template_sha: str | None = None


class _Listing(Struct):
    metrics: list[str] = []
    filter: str = "none"


class _Evaluation(NamedTuple):
    """One call of the harness. `path` is its results file, or a samples file if there is none."""

    path: Path
    summary: _LmEvalResults


def _knows(file: Outline) -> bool:
    if file.suffix == ".jsonl":
        return bool(_SAMPLES.fullmatch(file.path.name))
    keys = file.keys()
    return "results" in keys and bool(keys & {"n-samples", "n-shot", "configs"})


def _beside(file: Outline) -> list[Path]:
    """A results file brings all its samples. A samples file brings only its results."""
    path = file.path
    same_time = _files_of(path.parent, _time_of(path))
    if _SAMPLES.fullmatch(path.name):
        return [each for each in same_time if _RESULTS.fullmatch(each.name)]
    return [each for each in same_time if _SAMPLES.fullmatch(each.name)]


def _time_of(path: Path) -> str:
    match = _SAMPLES.fullmatch(path.name) or _RESULTS.fullmatch(path.name)
    return match["time"] if match else path.name


def _files_of(folder: Path, time: str) -> list[Path]:
    endings = (f"_{time}.json", f"_{time}.jsonl")
    with reading(folder):
        names = sorted(os.listdir(folder))
    return [folder / name for name in names if name.endswith(endings) and name[0] != "."]


def _read(paths: list[Path], score: str | None) -> Logs:
    calls: dict[tuple[Path, str], list[Path]] = {}
    for path in paths:
        calls.setdefault((path.parent, _time_of(path)), []).append(path)
    for (folder, time), given in calls.items():
        try:
            yield from _read_call(folder, time, given, score)
        except UnusableLogError as error:
            yield error


def _read_call(folder: Path, time: str, given: list[Path], score: str | None) -> Logs:
    beside = _files_of(folder, time)
    named = [path for path in given if not _SAMPLES.fullmatch(path.name)]
    results = named or [path for path in beside if _RESULTS.fullmatch(path.name)]
    matches = [_SAMPLES.fullmatch(path.name) for path in (beside if named else given)]
    samples = {match["task"]: folder / match[0] for match in matches if match}
    if not samples:
        raise UnusableLogError(
            given[0],
            "holds only lm-eval's totals, and no samples_<task>_<time>.jsonl of the same time is "
            "beside it. Run lm-eval with --log_samples, and keep the names of its files.",
        )
    summary = read_as(results[0], _LmEvalResults, "lm-eval") if results else _LmEvalResults()
    evaluation = _Evaluation((results or given)[0], summary)
    for task, path in samples.items():
        try:
            yield _task_log(evaluation, task, path, score)
        except UnusableLogError as error:
            yield error
    problems = []
    if not results:
        problems.append(checks.unfinished(given[0], "has no results file beside it"))
    elif named and (absent := sorted((summary.counts.keys() | summary.configs) - samples.keys())):
        problems.append(checks.unfinished(results[0], f"has no samples file for {listed(absent)}"))
    yield HarnessLog(evaluation.path, [evaluation.path], notices=problems)


def _task_log(evaluation: _Evaluation, task: str, path: Path, score: str | None) -> HarnessLog:
    summary = evaluation.summary
    names = _score_names(summary, task, path)
    log = HarnessLog(evaluation.path, [path, evaluation.path], scores=names)
    log.system = summary.model_name or None
    asked = [name for name in names if score in (None, name, name.partition(",")[0])]
    if not asked and score is not None:
        log.lacks_score = True
        return log
    name, values = _first_mean(summary, task, path, asked)
    metric, _, filter_name = name.partition(",")
    prefix = f"{_time_of(path)}:{task}"
    log.runs = [
        LoggedRun(str(document), f"{prefix}:{document}", task, score=value, errored=value is None)
        for document, value in values.items()
    ]
    shots = summary.configs[task].num_fewshot if task in summary.configs else None
    settings = summary.config
    log.setup = setup_of(
        settings.model, settings.model_args, settings.gen_kwargs, shots, name,
        summary.system_instruction_sha, summary.chat_template_sha,
    )  # fmt: skip
    groups = _groups_of(task, summary.group_subtasks)
    log.metadata = {
        "model": log.system,
        "metric": metric,
        "filter": filter_name,
        "num_fewshot": shots,
        "commit": summary.git_hash,
        "task_group": groups[0] if groups else task,
        "suite": groups[-1] if groups else task,
    }
    promised = summary.counts[task].effective if task in summary.counts else None
    log.notices = checks.missing_trials(path, promised, len(values)) or checks.disagreement(
        evaluation.path, f"{name} on {task}", _stated(summary, task, name), _mean(values)
    )
    if summary.higher_is_better.get(task, {}).get(metric) is False:
        message = (
            f"A lower {metric} is better in {task}, but a higher score counts as better here. "
            "Choose another metric with --score, or define one with its direction."
        )
        log.notices.append(Notice("runs.lower_is_better", message, partial=True))
    return log


def _score_names(summary: _LmEvalResults, task: str, path: Path) -> list[str]:
    """Each `metric,filter` of a task, with those last in which lower is better."""
    names = [key for key in summary.results.get(task, {}) if "," in key and "_stderr," not in key]
    if not names:
        lines = _lines(path, _Listing)
        names = [*{f"{metric},{line.filter}": 0 for line in lines for metric in line.metrics}]
    directions = summary.higher_is_better.get(task, {})
    return sorted(names, key=lambda name: directions.get(name.partition(",")[0]) is False)


def _first_mean(
    summary: _LmEvalResults, task: str, path: Path, names: list[str]
) -> tuple[str, dict[int | str, Any]]:
    """The first of these metrics that is the mean of its lines, and each document's value."""
    declared = (summary.configs[task].metric_list if task in summary.configs else None) or []
    others = {each.metric for each in declared if each.aggregation not in (None, "mean", "nanmean")}
    for name in names:
        metric, _, filter_name = name.partition(",")
        if metric in _NOT_MEANS or metric in ("doc_id", "filter"):
            continue
        fields = [("doc_id", int | str), ("filter", str, filter_name), ("value", Any, None)]
        lines = _lines(path, defstruct("Line", fields, rename={"value": metric}))  # type: ignore[arg-type]
        values = {line.doc_id: line.value for line in lines if line.filter == filter_name}
        if not all(value is None or _is_number(value) for value in values.values()):
            continue
        stated = _stated(summary, task, name)
        if metric not in others or (stated is not None and checks.agree(stated, _mean(values))):
            return name, {key: None if v is None else float(v) for key, v in values.items()}
    raise UnusableLogError(
        path,
        f"lm-eval does not take {listed(map(quoted, names)) or 'any metric'} as a mean of the "
        "samples' values, so no sample has a score of its own. Choose a metric such as acc with "
        "--score, or leave this task out.",
    )


def _lines(path: Path, kind: Any) -> Iterator[Any]:
    with reading(path):
        require_regular_file(path, path.stat())
        with open(path, "rb") as file:
            for number, line in enumerate(file, 1):
                if not line.isspace():
                    yield decode_as(line, kind, path, "lm-eval", f"line {number}")


def _is_number(value: object) -> bool:
    return isinstance(value, int | float) and abs(value) < 1e300


def _stated(summary: _LmEvalResults, task: str, name: str) -> float | None:
    value: Any = summary.results.get(task, {}).get(name)
    return value if _is_number(value) else None


def _mean(values: dict[int | str, Any]) -> float | None:
    return checks.mean(value for value in values.values() if value is not None)


def _groups_of(task: str, subtasks: dict[str, list[str]]) -> list[str]:
    """The groups that hold a task, from the innermost outwards."""
    parents = {member: group for group, members in subtasks.items() for member in members}
    groups = []
    while task in parents:
        groups.append(task := parents.pop(task))
    return groups


READER = Reader(_knows, _read, _beside)

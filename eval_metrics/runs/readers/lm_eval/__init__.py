"""lm-evaluation-harness: `results_<time>.json`, and each task's `samples_<task>_<time>.jsonl`."""

from pathlib import Path
from typing import Any, NamedTuple

from msgspec import defstruct

from eval_metrics.errors import listed, quoted
from eval_metrics.notices import Notice
from eval_metrics.runs.readers import checks
from eval_metrics.runs.readers.lm_eval.files import (
    RESULTS_NAME,
    SAMPLES_NAME,
    LineMetrics,
    LmEvalResults,
    decoded_lines,
    files_of,
    time_of,
)
from eval_metrics.runs.readers.log import (
    SCORE_DIRECTION,
    SCORE_NAME,
    HarnessLog,
    LoggedRun,
    Logs,
    Reader,
    UnusableLogError,
    setup_of,
)
from eval_metrics.runs.readers.outline import Outline, read_as

# Its lines hold one number each, as those of a mean do.
_NOT_MEANS = ("perplexity",)


class _Call(NamedTuple):
    """One call of the harness. `path` is its results file, or a samples file if there is none."""

    path: Path
    summary: LmEvalResults


def _knows(file: Outline) -> bool:
    if file.suffix == ".jsonl":
        return bool(SAMPLES_NAME.fullmatch(file.path.name))
    keys = file.keys()
    return "results" in keys and bool(keys & {"n-samples", "n-shot", "configs"})


def _beside(file: Outline) -> list[Path]:
    """A results file brings all its samples. A samples file brings only its results."""
    path = file.path
    same_time = files_of(path.parent, time_of(path))
    if SAMPLES_NAME.fullmatch(path.name):
        return [each for each in same_time if RESULTS_NAME.fullmatch(each.name)]
    return [each for each in same_time if SAMPLES_NAME.fullmatch(each.name)]


def _read(paths: list[Path], score: str | None) -> Logs:
    calls: dict[tuple[Path, str], list[Path]] = {}
    for path in paths:
        calls.setdefault((path.parent, time_of(path)), []).append(path)
    for (folder, time), given in calls.items():
        try:
            yield from _read_call(folder, time, given, score)
        except UnusableLogError as error:
            yield error


def _read_call(folder: Path, time: str, given: list[Path], score: str | None) -> Logs:
    beside = files_of(folder, time)
    named = [path for path in given if not SAMPLES_NAME.fullmatch(path.name)]
    results = named or [path for path in beside if RESULTS_NAME.fullmatch(path.name)]
    matches = [SAMPLES_NAME.fullmatch(path.name) for path in (beside if named else given)]
    samples = {match["task"]: folder / match[0] for match in matches if match}
    if not samples:
        raise UnusableLogError(
            given[0],
            "holds only lm-eval's totals, and no samples_<task>_<time>.jsonl of the same time is "
            "beside it. Run lm-eval with --log_samples, and keep the names of its files.",
        )
    summary = read_as(results[0], LmEvalResults, "lm-eval") if results else LmEvalResults()
    call = _Call((results or given)[0], summary)
    for task, path in samples.items():
        try:
            yield _task_log(call, task, path, score)
        except UnusableLogError as error:
            yield error
    problems = []
    if not results:
        problems.append(checks.unfinished(given[0], "has no results file beside it"))
    elif named and (absent := sorted((summary.counts.keys() | summary.configs) - samples.keys())):
        problems.append(checks.unfinished(results[0], f"has no samples file for {listed(absent)}"))
    yield HarnessLog(call.path, [call.path], notices=problems)


def _task_log(call: _Call, task: str, path: Path, score: str | None) -> HarnessLog:
    summary = call.summary
    names = _score_names(summary, task, path)
    log = HarnessLog(call.path, [path, call.path], scores=names)
    log.system = summary.model_name or None
    asked = [name for name in names if score in (None, name, name.partition(",")[0])]
    if not asked and score is not None:
        log.lacks_score = True
        return log
    name, values = _first_mean(summary, task, path, asked)
    metric, _, filter_name = name.partition(",")
    prefix = f"{time_of(path)}:{task}"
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
    is_lower_better = summary.higher_is_better.get(task, {}).get(metric) is False
    log.metadata = {
        SCORE_NAME: name,
        SCORE_DIRECTION: "lower" if is_lower_better else None,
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
        call.path, f"{name} on {task}", _stated(summary, task, name), _mean(values)
    )
    if is_lower_better:
        message = (
            f"A lower {metric} is better in {task}, whereas success and MeanScore rise with it. "
            "Choose another metric with --score, or define one with its direction."
        )
        log.notices.append(Notice("runs.lower_is_better", message, partial=True))
    return log


def _score_names(summary: LmEvalResults, task: str, path: Path) -> list[str]:
    """Each `metric,filter` of a task, with those last in which lower is better."""
    names = [key for key in summary.results.get(task, {}) if "," in key and "_stderr," not in key]
    if not names:
        lines = decoded_lines(path, LineMetrics)
        names = [*{f"{metric},{line.filter}": 0 for line in lines for metric in line.metrics}]
    directions = summary.higher_is_better.get(task, {})
    return sorted(names, key=lambda name: directions.get(name.partition(",")[0]) is False)


def _first_mean(
    summary: LmEvalResults, task: str, path: Path, names: list[str]
) -> tuple[str, dict[int | str, Any]]:
    """The first of these metrics that is the mean of its lines, and each document's value."""
    declared = (summary.configs[task].metric_list if task in summary.configs else None) or []
    others = {each.metric for each in declared if each.aggregation not in (None, "mean", "nanmean")}
    for name in names:
        metric, _, filter_name = name.partition(",")
        if metric in _NOT_MEANS or metric in ("doc_id", "filter"):
            continue
        fields = [("doc_id", int | str), ("filter", str, filter_name), ("value", Any, None)]
        lines = decoded_lines(path, defstruct("Line", fields, rename={"value": metric}))  # type: ignore[arg-type]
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


def _is_number(value: object) -> bool:
    return isinstance(value, int | float) and abs(value) < 1e300


def _stated(summary: LmEvalResults, task: str, name: str) -> float | None:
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

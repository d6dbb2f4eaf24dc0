"""Inspect AI: a `.eval` archive or a `.json` file for each task and model."""

from pathlib import Path
from typing import NamedTuple

from eval_metrics.errors import quoted
from eval_metrics.notices import Notice
from eval_metrics.runs.readers import checks
from eval_metrics.runs.readers.inspect_ai.files import InspectLog, InspectSample, read_log
from eval_metrics.runs.readers.inspect_ai.scores import (
    ScoreName,
    choose_score,
    refuse_unknown_grades,
    score_names,
)
from eval_metrics.runs.readers.log import (
    SCORE_NAME,
    HarnessLog,
    LoggedRun,
    Logs,
    Reader,
    UnusableLogError,
    labels_in,
    measured,
    measured_tokens,
    setup_of,
)
from eval_metrics.runs.readers.outline import Outline

_ENDINGS = {
    "started": "is still being written, or Inspect was killed",
    "cancelled": "was cancelled",
    "error": "stopped with an error",
}


class _Attempt(NamedTuple):
    path: Path
    log: InspectLog


def _knows(file: Outline) -> bool:
    return file.suffix == ".eval" or file.keys("eval") >= {"task", "model"}


def _read(paths: list[Path], score: str | None) -> Logs:
    attempts = []
    for path in paths:
        try:
            attempts.append(_Attempt(path, read_log(path)))
        except UnusableLogError as error:
            yield error
    for retries in _evaluations(attempts):
        try:
            yield _log(retries, score)
        except UnusableLogError as error:
            yield error


def _evaluations(attempts: list[_Attempt]) -> list[list[_Attempt]]:
    """Each log, after those of which it is the retry: they share its id, or a finished sample."""
    chains: list[list[_Attempt]] = []
    by_id: dict[tuple[str, str, str], list[_Attempt]] = {}
    for attempt in sorted(attempts, key=lambda a: (a.log.eval.created, a.log.status == "success")):
        spec, samples = attempt.log.eval, attempt.log.samples or []
        ids = [
            (spec.model, spec.task, id) for id in [spec.task_id, *(s.uuid for s in samples)] if id
        ]
        chain = next((by_id[each] for each in ids if each in by_id), None)
        if chain is None or _is_complete(chain[-1].log):
            chains.append(chain := [])
        chain.append(attempt)
        by_id.update(dict.fromkeys(ids, chain))
    return chains


def _is_complete(log: InspectLog) -> bool:
    """Whether Inspect would find nothing in it to retry."""
    if log.status != "success" or log.invalidated:
        return False
    return not any(sample.error is not None for sample in log.samples or [])


def _log(retries: list[_Attempt], score: str | None) -> HarnessLog:
    path, log = retries[-1]
    spec = log.eval
    kept = retries[-1:] if log.status == "success" else retries
    # A sample that was run again is recorded again, and the later record holds.
    samples = list({(str(s.id), s.epoch): s for a in kept for s in a.log.samples or []}.values())
    if not samples and log.status == "success":
        raise UnusableLogError(path, "holds no samples. Run Inspect without --no-log-samples.")
    names = score_names(log, samples)
    found = HarnessLog(
        path, [a.path for a in retries], system=spec.model, scores=[*map(str, names)]
    )
    chosen = choose_score(path, names, samples, score)
    if score is not None and chosen is None and names:
        found.lacks_score = True
        return found
    found.runs = [_run(sample, log, chosen) for sample in samples]
    if chosen:
        unscored = (s for s, run in zip(samples, found.runs, strict=True) if run.score is None)
        refuse_unknown_grades(path, chosen, unscored)
    found.setup = setup_of(
        spec.task_args, spec.model_args, spec.model_generate_config, spec.model_roles,
        spec.task_version, log.plan, str(chosen),
    )  # fmt: skip
    found.metadata = labels_in(spec.metadata) | {
        "model": spec.model,
        "solver": spec.solver,
        SCORE_NAME: chosen and str(chosen),
        "dataset_version": spec.task_version,
        "commit": spec.revision and spec.revision.commit,
    }
    found.notices = _completeness(path, log, len(samples))
    if chosen:
        found.notices += _headline(path, log, chosen, found.runs)
    elif not all(run.errored for run in found.runs):
        message = f"{path} has no scores. Add them with `inspect score`."
        found.notices.append(Notice("runs.log_unscored", message, partial=True))
    return found


def _run(sample: InspectSample, log: InspectLog, chosen: ScoreName | None) -> LoggedRun:
    score = chosen.of(sample) if chosen else None
    read = written = 0
    cost: float | None = 0.0
    for usage in (sample.model_usage or {}).values():
        cached = (usage.input_tokens_cache_read or 0) + (usage.input_tokens_cache_write or 0)
        read += usage.input_tokens + cached
        written += usage.output_tokens
        cost = None if cost is None or usage.total_cost is None else cost + usage.total_cost
    input_tokens, output_tokens = measured_tokens(read, written)
    evaluation = log.eval.task_id
    return LoggedRun(
        task_id=str(sample.id),
        run_id=sample.uuid or (f"{evaluation}:{sample.id}:{sample.epoch}" if evaluation else None),
        dataset=log.eval.task,
        trial=sample.epoch,
        score=score,
        errored=score is None and (chosen is not None or sample.error is not None),
        cost_usd=measured(cost),
        model_input_tokens=input_tokens,
        model_output_tokens=output_tokens,
        duration_ms=None if sample.total_time is None else sample.total_time * 1000,
        metadata=sample.metadata,
    )


def _completeness(path: Path, log: InspectLog, found: int) -> list[Notice]:
    if log.status != "success":
        return [checks.unfinished(path, _ENDINGS.get(log.status, "did not finish"))]
    if log.invalidated:
        return [checks.unfinished(path, "has samples that were marked as invalid")]
    return checks.missing_trials(path, log.results.total_samples if log.results else None, found)


def _headline(
    path: Path, log: InspectLog, chosen: ScoreName, runs: list[LoggedRun]
) -> list[Notice]:
    """Inspect takes the mean over samples of each one's epochs, without those that errored."""
    epochs: dict[str, list[float]] = {}
    for run in runs:
        if run.score is not None:
            epochs.setdefault(run.task_id, []).append(run.score)
    ours = checks.mean(sum(scores) / len(scores) for scores in epochs.values())
    reducers = (log.eval.config and log.eval.config.epochs_reducer) or ["mean"]
    stated = [
        (name, figure.value)
        for figures in (log.results.scores if log.results else [])
        if (figures.scorer or figures.name, figures.name)
        == (chosen.scorer, chosen.key or chosen.scorer)
        and (figures.reducer or reducers[0]) == "mean"
        for name, figure in figures.metrics.items()
        if name in ("accuracy", "mean") and figure.value is not None
    ]
    if not stated and "mean" not in reducers and len(epochs) < len(runs):
        message = (
            f"Inspect reduced the epochs of {path} with {quoted(reducers[0])}. Here each epoch is "
            "a trial, so success and MeanScore differ from its headline. See PassAt<k>."
        )
        return [Notice("runs.other_reducer", message, "info")]
    if not stated:
        return []
    name, figure = stated[0]
    errors = sum(run.errored for run in runs)
    return checks.disagreement(path, name, figure, ours) or checks.figure_without_errors(
        path, "Inspect", name, figure, errors
    )


READER = Reader(_knows, _read)

"""Harbor: `<job>/result.json`, and a `<job>/<trial>/result.json` for each trial."""

import os
from collections.abc import Callable
from pathlib import Path

from eval_metrics.errors import counted, listed
from eval_metrics.files.paths import reading
from eval_metrics.notices import Notice
from eval_metrics.runs.readers import checks
from eval_metrics.runs.readers.harbor.files import HarborResult
from eval_metrics.runs.readers.log import (
    SCORE_NAME,
    HarnessLog,
    LoggedRun,
    Logs,
    Reader,
    UnusableLogError,
    folder_above,
    measured,
    measured_tokens,
    setup_of,
)
from eval_metrics.runs.readers.outline import Outline, read_as

_RESULT, _SETTINGS = "result.json", "config.json"


def _is_trial(file: Outline) -> bool:
    return file.is_object and file.keys() >= {"task_name", "agent_info"}


def _starts_a_trial(file: Outline) -> bool:
    """A trial's settings are written first, and may be all that a crash leaves."""
    return file.path.name == _SETTINGS and file.keys() >= {"task", "trial_name"}


def _knows(file: Outline) -> bool:
    return _is_trial(file) or _starts_a_trial(file) or file.keys() >= {"n_total_trials", "stats"}


def _beside(file: Outline) -> list[Path]:
    is_job = file.path.name == _RESULT and not _is_trial(file)
    return _trial_files(file.path.parent, set()) if is_job else []


def _fills_folder(file: Outline) -> bool:
    return (file.path.name == _RESULT and _is_trial(file)) or _starts_a_trial(file)


def _read(paths: list[Path], score: str | None) -> Logs:
    jobs: dict[Path, dict[Path, HarborResult]] = {}
    pending, seen = list(paths), set(paths)
    for path in pending:
        if path.name == _SETTINGS:
            jobs.setdefault(folder_above(path.parent), {})
            continue
        try:
            result = read_as(path, HarborResult, "Harbor")
        except UnusableLogError as error:
            yield error
            continue
        folder = path.parent
        if path.name == _RESULT and result.n_total_trials is None:
            folder = folder_above(folder)
        elif path.name == _RESULT:
            pending += _trial_files(folder, seen)
        jobs.setdefault(folder, {})[path] = result
    for folder, files in jobs.items():
        yield from _job_logs(folder, files, score)


def _trial_files(job: Path, seen: set[Path]) -> list[Path]:
    """Those of a job's trials that were not named with it."""
    with reading(job):
        paths = [job.joinpath(name, _RESULT) for name in sorted(os.listdir(job))]
    return [path for path in paths if os.path.isfile(path) and path not in seen]


def _job_logs(folder: Path, files: dict[Path, HarborResult], score: str | None) -> Logs:
    job = next((each for each in files.values() if each.n_total_trials is not None), None)
    found = [*(job.trial_results or [] if job else []), *files.values()]
    trials = list({t.trial_name or id(t): t for t in found if t.task_name is not None}.values())
    names = sorted({name: 0 for t in trials for name in t.rewards}, key=lambda n: n != "reward")
    chosen = score or next(iter(names), "reward")
    systems: dict[tuple[str, int], list[HarborResult]] = {}
    for trial in trials:
        key = "/".join(trial.names), setup_of(trial.config.agent.kwargs)
        systems.setdefault(key, []).append(trial)
    for (system, setup), own in systems.items():
        log = HarnessLog(folder, list(files), system=system, setup=setup, scores=names)
        log.metadata = {SCORE_NAME: chosen if names else None}
        log.lacks_score = bool(names) and chosen not in names
        if not log.lacks_score:
            log.runs = [_run(trial, chosen) for trial in own]
            log.notices = _own_figure(folder, own, chosen)
        yield log
    if job:
        yield HarnessLog(folder, list(files), notices=_job_notices(folder, job, trials))
    elif lost := _lost_trials(folder, {path.parent.name for path in files}):
        how = f"has no result for {counted(len(lost), 'trial')} ({listed(lost)})"
        yield HarnessLog(folder, list(files), notices=[checks.unfinished(folder, how)])


def _lost_trials(job: Path, read: set[str]) -> list[str]:
    """The trials that were started and have no result. A job's own file would count them."""
    with reading(job):
        folders = [job / name for name in sorted(os.listdir(job)) if name not in read]

    def has(folder: Path, name: str, test: Callable[[Outline], bool]) -> bool:
        return os.path.isfile(folder / name) and test(Outline(folder / name))

    return [
        folder.name
        for folder in folders
        if (has(folder, _SETTINGS, _starts_a_trial) or os.path.isfile(folder / "exception.txt"))
        and not has(folder, _RESULT, _is_trial)
    ]


def _run(trial: HarborResult, chosen: str) -> LoggedRun:
    steps = [trial, *(trial.step_results or [])]
    spent = [step.agent_result for step in steps if step.agent_result]
    spent = spent[:1] if trial.agent_result else spent
    failures = [step.exception_info.exception_type for step in steps if step.exception_info]
    input_tokens, output_tokens = measured_tokens(
        _total([each.n_input_tokens for each in spent]),
        _total([each.n_output_tokens for each in spent]),
    )
    score = trial.rewards.get(chosen)
    agent = trial.agent_info
    return LoggedRun(
        task_id=trial.task_name or "",
        run_id=trial.trial_name,
        dataset=trial.source,
        score=score,
        errored=score is None,
        cost_usd=measured(_total([each.cost_usd for each in spent])),
        model_input_tokens=input_tokens,
        model_output_tokens=output_tokens,
        start_time=trial.started_at,
        end_time=trial.finished_at,
        metadata={
            "agent": agent.name,
            "version": agent.version,
            "model": agent.model_info and agent.model_info.name,
            "exception_type": failures[0] if failures else "",
        },
    )


def _total(amounts: list[float | None]) -> float | None:
    known = [amount for amount in amounts if amount is not None]
    return sum(known) if known else None


def _own_figure(folder: Path, trials: list[HarborResult], chosen: str) -> list[Notice]:
    """Harbor leaves out a trial whose reward is not valid. Before it had that key, it counted 0."""
    valid = [trial for trial in trials if trial.reward_valid is not False]
    figure = checks.mean(trial.rewards.get(chosen) or 0 for trial in valid)
    left_out = len(trials) - len(valid)
    as_zero = sum(trial.rewards.get(chosen) is None for trial in valid)
    what = f"mean {chosen}"
    return checks.figure_without_errors(folder, "Harbor", what, figure, left_out, as_zero)


def _job_notices(folder: Path, job: HarborResult, trials: list[HarborResult]) -> list[Notice]:
    if cancelled := job.stats.n_cancelled_trials:
        return [checks.unfinished(folder, f"has {counted(cancelled, 'cancelled trial')}")]
    notices = checks.missing_trials(folder, job.n_total_trials, len(trials))
    by_key: dict[str, list[HarborResult]] = {}
    for trial in trials:
        by_key.setdefault("__".join([*trial.names, trial.source or "adhoc"]), []).append(trial)
    for key, tally in job.stats.evals.items():
        own = [trial for trial in by_key.get(key, []) if trial.reward_valid is not False]
        for name, by_value in tally.reward_stats.items():
            stated = sum(value * len(names) for value, names in by_value.items())
            total = sum(trial.rewards.get(name) or 0 for trial in own)
            notices += checks.disagreement(folder, f"total {name}", stated, total)
        means = [each["mean"] for each in tally.metrics if isinstance(each.get("mean"), float)]
        if means and own and len({name for trial in own for name in trial.rewards}) == 1:
            mean = checks.mean(next(iter(trial.rewards.values()), 0) or 0 for trial in own)
            notices += checks.disagreement(folder, "mean reward", means[0], mean)
    return notices[:1]


READER = Reader(_knows, _read, _beside, _fills_folder)

"""Terminal-Bench 1: `<run>/results.json` and `run_metadata.json`, and a file for each trial."""

import re
from pathlib import Path

from msgspec import UNSET, Struct, UnsetType

from eval_metrics.notices import Notice
from eval_metrics.runs.readers import checks
from eval_metrics.runs.readers.log import (
    HarnessLog,
    LoggedRun,
    Logs,
    Reader,
    UnusableLogError,
    folder_above,
    measured_tokens,
    setup_of,
)
from eval_metrics.runs.readers.outline import Outline, read_as
from eval_metrics.runs.systems.parts import repeated_name

_HARNESS = "Terminal-Bench"
_RESULTS, _METADATA = "results.json", "run_metadata.json"
_ATTEMPT = re.compile(r"\.([0-9]{1,9})-of-[0-9]+")
# Providers accept several names for one model, as claude-sonnet-4-0 and claude-sonnet-4-20250514.
_ALIAS = re.compile(r"^.*/|-(?:0|latest|[0-9]{8})$")


class _TerminalTrial(Struct):
    task_id: str
    trial_name: str = ""
    id: str | None = None
    uuid: str | None = None
    is_resolved: bool | None = None
    failure_mode: str | None = None
    total_input_tokens: int | None = None
    total_output_tokens: int | None = None
    trial_started_at: str | None = None
    trial_ended_at: str | None = None


class _TerminalRun(Struct):
    results: list[_TerminalTrial] = []
    accuracy: float | None = None


class _RunMetadata(Struct):
    dataset_name: str | None = None
    dataset_version: str | None = None
    agent_name: str | None = None
    agent_kwargs: object = None
    model_name: str | None = None
    commit_hash: str | None = None
    dataset_size: int = 0
    n_attempts: int = 1
    task_ids: list[str] | None = None
    end_time: str | UnsetType | None = UNSET


def _is_trial(file: Outline) -> bool:
    return file.is_object and file.keys() >= {"trial_name", "task_id", "is_resolved"}


def _knows(file: Outline) -> bool:
    if file.path.name == _METADATA:
        return file.keys() >= {"agent_name", "n_attempts"}
    trial = file.record_keys({"is_resolved", "passed", "score"}, "results")
    is_run = trial >= {"task_id", "is_resolved"} and trial.isdisjoint({"model", "system"})
    return is_run or file.keys() >= {"results", "resolved_ids"} or _is_trial(file)


def _beside(file: Outline) -> list[Path]:
    other = file.path.with_name(_RESULTS if file.path.name == _METADATA else _METADATA)
    return [other] if other.is_file() else []


def _fills_folder(file: Outline) -> bool:
    return file.path.name == _RESULTS and _is_trial(file)


def _read(paths: list[Path], score: str | None) -> Logs:
    runs: dict[Path, list[Path]] = {}
    for path in paths:
        if path.name == _METADATA:
            runs.setdefault(path.parent, [])
        elif path.name != _RESULTS:
            runs.setdefault(path.parent if _is_trial(Outline(path)) else path, []).append(path)
        elif _is_trial(Outline(path)):
            runs.setdefault(_run_folder(path), []).append(path)
        else:
            runs.setdefault(path.parent, []).append(path)
    renamed = {place.parent for place, files in runs.items() if files == [place]}
    for place, files in runs.items():
        try:
            if files or place not in renamed:
                yield _log(place, files)
        except UnusableLogError as error:
            yield error


def _run_folder(trial_file: Path) -> Path:
    """A trial's folder is `<run>/<task>/<trial>`, and its name starts with the task's."""
    above = folder_above(trial_file.parent)
    is_task = trial_file.resolve().parent.name.startswith(f"{above.resolve().name}.")
    return folder_above(above) if is_task else above


def _log(place: Path, files: list[Path]) -> HarnessLog:
    folder = place.parent if files == [place] else place
    metadata_file = folder / _METADATA
    has_metadata = metadata_file.is_file()
    metadata = read_as(metadata_file, _RunMetadata, _HARNESS) if has_metadata else _RunMetadata()
    if not files and (folder / _RESULTS).is_file():
        files = [folder / _RESULTS]
    trials: list[_TerminalTrial] = []
    alone: list[_TerminalTrial] = []
    notices: list[Notice] = []
    for path in files:
        if _is_trial(Outline(path)):
            alone.append(read_as(path, _TerminalTrial, _HARNESS))
            continue
        run = read_as(path, _TerminalRun, _HARNESS)
        trials += run.results
        share = checks.mean(trial.is_resolved is True for trial in run.results) or 0.0
        notices += checks.disagreement(path, "accuracy", run.accuracy, share)
    listed = {trial.trial_name for trial in trials}
    trials += [trial for trial in alone if trial.trial_name not in listed]
    promised = (metadata.dataset_size or len(metadata.task_ids or [])) * metadata.n_attempts
    if len(trials) < promised:
        notices += checks.missing_trials(place, promised, len(trials))
    elif metadata.end_time is None:
        notices.append(checks.unfinished(place, "is still being written, or was stopped"))
    return HarnessLog(
        place,
        [*files, metadata_file] if has_metadata else files,
        [_run(trial, metadata.dataset_name) for trial in trials],
        setup=_setup(place, metadata) if place == folder else None,
        metadata={
            "agent": metadata.agent_name,
            "model": metadata.model_name,
            "dataset_version": metadata.dataset_version,
            "harness_commit": metadata.commit_hash,
        },
        notices=notices,
    )


def _setup(folder: Path, metadata: _RunMetadata) -> int:
    """The metadata often names no model, so runs are repeats only if they are also named alike."""
    model = _ALIAS.sub("", metadata.model_name or "")
    return setup_of(repeated_name(folder), metadata.agent_name, model, metadata.agent_kwargs)


def _run(trial: _TerminalTrial, dataset: str | None) -> LoggedRun:
    attempt = _ATTEMPT.search(trial.trial_name)
    tokens = measured_tokens(trial.total_input_tokens, trial.total_output_tokens)
    return LoggedRun(
        task_id=trial.task_id,
        run_id=trial.id or trial.uuid,
        dataset=dataset,
        trial=int(attempt[1]) if attempt else None,
        passed=trial.is_resolved,
        score=None if trial.is_resolved is None else float(trial.is_resolved),
        errored=trial.is_resolved is None,
        model_input_tokens=tokens[0],
        model_output_tokens=tokens[1],
        start_time=trial.trial_started_at,
        end_time=trial.trial_ended_at,
        metadata={"failure_mode": trial.failure_mode, "trial_name": trial.trial_name},
    )


READER = Reader(_knows, _read, _beside, _fills_folder)

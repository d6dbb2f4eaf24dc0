"""SWE-bench: the details of each instance, for one model or a leaderboard, and the run's report."""

import re
from pathlib import Path

from msgspec import Struct

from eval_metrics.errors import counted
from eval_metrics.notices import Notice
from eval_metrics.runs.readers import checks
from eval_metrics.runs.readers.log import HarnessLog, LoggedRun, Logs, Reader, each_file, measured
from eval_metrics.runs.readers.outline import Outline, read_as

_INSTANCE = re.compile(r"(?P<repo>.+)-[^-]+")


class _Instance(Struct):
    resolved: bool | None = None
    cost: float | None = None
    api_calls: float | None = None


class _RunReport(Struct):
    total_instances: int
    resolved_instances: int | None = None
    submitted_ids: list[str] = []
    resolved_ids: list[str] = []
    unresolved_ids: list[str] = []
    empty_patch_ids: list[str] = []
    error_ids: list[str] = []
    incomplete_ids: list[str] = []


def _is_report(file: Outline) -> bool:
    return file.keys() >= {"total_instances", "resolved_ids"}


def _has_details(file: Outline, *inside: str) -> bool:
    instance = file.first_key(*inside)
    keys = file.keys(*inside, instance)
    # The harness also leaves a report.json for each instance, which its run's report repeats.
    is_own = "resolved" in keys and "patch_exists" not in keys
    return file.is_object and is_own and ("__" in instance or "api_calls" in keys)


def _knows(file: Outline) -> bool:
    return _is_report(file) or _has_details(file) or _has_details(file, file.first_key())


def _read(path: Path, score: str | None) -> Logs:
    file = Outline(path)
    if _is_report(file):
        yield _from_report(path, read_as(path, _RunReport, "SWE-bench"))
    elif _has_details(file):
        is_generic = path.name == "per_instance_details.json"
        system = path.absolute().parent.name if is_generic else path.stem
        yield _from_details(path, system, read_as(path, dict[str, _Instance], "SWE-bench"))
    else:
        models = read_as(path, dict[str, dict[str, _Instance]], "SWE-bench")
        yield from (_from_details(path, model, details) for model, details in models.items())


def _from_details(path: Path, system: str, details: dict[str, _Instance]) -> HarnessLog:
    runs = [
        _run(name, each.resolved, each.cost, api_calls=each.api_calls)
        for name, each in details.items()
    ]
    return HarnessLog(path, [path], runs, system)


def _from_report(path: Path, report: _RunReport) -> HarnessLog:
    """The harness's score is over all instances, also those for which there is no prediction."""
    statuses = {
        "incomplete": (report.incomplete_ids, None),
        "resolved": (report.resolved_ids, True),
        "unresolved": (report.unresolved_ids, False),
        "empty_patch": (report.empty_patch_ids, False),
        "error": (report.error_ids, None),
    }
    runs = {
        name: _run(name, resolved, None, resolution=status)
        for status, (names, resolved) in statuses.items()
        for name in names
    }
    # Predictions may also be for instances outside the dataset that was run.
    lost = [name for name in report.submitted_ids if name not in runs]
    if len(runs) + len(lost) <= report.total_instances:
        runs |= {name: _run(name, None, None, resolution="error") for name in lost}
    resolved = sum(run.passed is True for run in runs.values())
    notices = [
        *checks.missing_trials(path, report.total_instances, len(runs)),
        *checks.disagreement(path, "number resolved", report.resolved_instances, resolved),
    ]
    if report.incomplete_ids:
        message = (
            f"{path} has no prediction for {counted(len(report.incomplete_ids), 'instance')}. "
            "They are errored runs here, since SWE-bench counts them as not resolved."
        )
        notices.append(Notice("runs.not_submitted", message))
    model = path.stem.rpartition(".")[0] or path.stem
    return HarnessLog(path, [path], list(runs.values()), model, notices=notices)


def _run(instance: str, resolved: bool | None, cost: float | None, **metadata: object) -> LoggedRun:
    match = _INSTANCE.fullmatch(instance)
    return LoggedRun(
        task_id=instance,
        passed=resolved,
        score=None if resolved is None else float(resolved),
        errored=resolved is None,
        cost_usd=measured(cost),
        metadata={"repo": match and match["repo"], **metadata},
    )


READER = Reader(_knows, each_file(_read))

"""SWE-bench: the details of each instance, for one model or a leaderboard, and the run's report."""

import re
from itertools import islice
from pathlib import Path

from msgspec import Struct

from eval_metrics.errors import counted, quoted
from eval_metrics.notices import Notice
from eval_metrics.runs.readers import checks
from eval_metrics.runs.readers.log import HarnessLog, LoggedRun, Logs, Reader, each_file, measured
from eval_metrics.runs.readers.outline import MOST_RECORDS, Outline, read_as

_INSTANCE = re.compile(r"(?P<repo>.+)-[^-]+")
_DETAILS = "per_instance_details.json"


class _Instance(Struct):
    resolved: bool | None = None
    cost: float | None = None
    api_calls: float | None = None


_Details = dict[str, _Instance | None]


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
    """An instance that crashed may lack `resolved`, so the first one that has it decides."""
    has_crashes = False
    for name in islice(file.keys(*inside), MOST_RECORDS):
        keys = file.keys(*inside, name)
        if "__" not in name and "api_calls" not in keys:
            return False
        if "resolved" in keys:
            # The harness also leaves a report.json for each instance, which its report repeats.
            return "patch_exists" not in keys
        has_crashes |= "__" in name and ("api_calls" in keys or file.path.name == _DETAILS)
    return has_crashes


def _is_leaderboard(file: Outline) -> bool:
    for model in islice(file.keys(), MOST_RECORDS):
        if _has_details(file, model):
            return True
        if file.value(model) != {} and "__" not in file.first_key(model):
            break
    return False


def _knows(file: Outline) -> bool:
    return file.is_object and (_is_report(file) or _has_details(file) or _is_leaderboard(file))


def _read(path: Path, score: str | None) -> Logs:
    file = Outline(path)
    if _is_report(file):
        yield _from_report(path, read_as(path, _RunReport, "SWE-bench"))
    elif _has_details(file):
        is_generic = path.name == _DETAILS
        system = path.absolute().parent.name if is_generic else path.stem
        yield _from_details(path, system, read_as(path, _Details, "SWE-bench"))
    else:
        models = read_as(path, dict[str, _Details], "SWE-bench")
        yield from (_from_details(path, model, details) for model, details in models.items())


def _from_details(path: Path, system: str, details: _Details) -> HarnessLog:
    instances = {name: each or _Instance() for name, each in details.items()}
    runs = [
        _run(name, each.resolved, each.cost, api_calls=each.api_calls)
        for name, each in instances.items()
    ]
    notices = [] if runs else [checks.unfinished(path, f"has no instance for {quoted(system)}")]
    return HarnessLog(path, [path], runs, system, notices=notices)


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

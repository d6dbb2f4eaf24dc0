"""Checks on the design of an experiment, for wherever systems are set side by side."""

import re
import shlex

import numpy as np

from eval_metrics.engine.cohorts import Cohorts, labels_of
from eval_metrics.engine.registry import Registry
from eval_metrics.engine.study import Study
from eval_metrics.errors import counted, listed, quoted
from eval_metrics.notices import Notice
from eval_metrics.stats.sums import Array, Groups

# True for a run that failed because a service was down, and so says nothing of the system.
OUTAGE = "outage"

_VERSION_FIELDS = (
    "commit", "git_commit", "git_sha", "commit_hash", "revision", "version", "agent_commit",
    "agent_version", "model_version", "system_version", "prompt_version", "harness_version",
)  # fmt: skip
_NAME_OF_A_TASK = re.compile(
    r"(task|question|problem|instance|sample|item|example|case|test|test[ _]?case|prompt|doc|query"
    r"|scenario|q)?[ _.-]?(id|name|idx|index|key|no|number)?"
)


def version_fields(registry: Registry) -> list[str]:
    """The fields that may say what code or model ran. A study must read them to check them."""
    declared = (name for name in registry.schema.types if name.endswith(("_commit", "_version")))
    return [name for name in dict.fromkeys([*declared, *_VERSION_FIELDS]) if name != "task_version"]


def outages(study: Study) -> Array:
    """For each run, whether it was lost to an outage."""
    runs = study.evidence.runs
    if OUTAGE not in study.evidence.fields or OUTAGE not in runs.columns:
        return np.zeros(len(runs), bool)
    lost: Array = labels_of(study.evidence, OUTAGE).equals("true")
    return lost


def outage_notices(lost: int) -> list[Notice]:
    message = (
        f"Differences leave out {counted(lost, 'run')} that an outage cut off, since such a run "
        "says nothing of the system. ErrorRate still counts such runs."
    )
    return [Notice("compare.outage", message)] if lost else []


def design_notices(study: Study, systems: Cohorts) -> list[Notice]:
    """The last of the cohorts' fields names the system, and any others the board that it is on."""
    mixed, missing = mixed_version_notices(study, systems), missing_task_notices(study, systems)
    return mixed + missing + no_task_notices(study, systems)


def likely_task_fields(study: Study) -> list[str]:
    """Where no run names its task, the columns that look as if they might, best first."""
    columns = study.evidence.fields - study.evidence.schema.types.keys()
    likely = sorted(filter(_NAME_OF_A_TASK.fullmatch, columns), key=lambda n: ("id" not in n, n))
    return [] if not likely or study.settings.task or study.tasks.named else likely


def no_task_notices(study: Study, cohorts: Cohorts) -> list[Notice]:
    if not (likely := [name for name in likely_task_fields(study) if name not in cohorts.fields]):
        return []
    message = (
        "No run has a task_id, so each counts as a task of its own: trials are not grouped, and "
        f"systems are not paired. If {quoted(likely[0])} names the task, add --task "
        f"{shlex.quote(likely[0])}."
    )
    return [Notice("design.no_tasks", message)]


def mixed_version_notices(study: Study, systems: Cohorts) -> list[Notice]:
    evidence, notices = study.evidence, []
    for field in version_fields(study.registry):
        if field in systems.fields or field not in evidence.fields:
            continue
        if field not in evidence.runs.columns or not evidence.runs.columns[field].recorded.any():
            continue
        labels = labels_of(evidence, field)
        runs = np.flatnonzero(systems.selected & labels.filled)
        if field == "version" and _describes_tasks(study.tasks.of_run[runs], labels.values[runs]):
            continue
        examples = runs[Groups(systems.of_run[runs], labels.sort_keys()[runs]).member]
        versions: dict[int, list[str]] = {}
        for cohort, label in zip(
            systems.of_run[examples].tolist(), labels.take(examples).tolist(), strict=True
        ):
            versions.setdefault(cohort, []).append(quoted(label))
        if mixed := [
            f"{_name(systems, at)} ({listed(v)})" for at, v in versions.items() if len(v) > 1
        ]:
            message = (
                f"The runs of one system differ in {field}: {listed(mixed, most=5)}. "
                "Choose one with --runs-filter, or each number is an average over them."
            )
            notices.append(Notice("design.mixed_versions", message))
    return notices


def missing_task_notices(study: Study, systems: Cohorts) -> list[Notice]:
    tasks = study.tasks
    runs = np.flatnonzero(systems.selected & (tasks.of_run < tasks.named))
    runs = runs[Groups(systems.of_run[runs], tasks.of_run[runs]).member]
    cohort, task = systems.of_run[runs], tasks.of_run[runs]
    boards: dict[tuple[str, ...], list[int]] = {}
    for at, key in enumerate(systems.keys):
        boards.setdefault(key[:-1], []).append(at)
    lacking = []
    for members in boards.values():
        on_board = np.flatnonzero(np.isin(cohort, members))
        every = on_board[Groups(task[on_board]).member]
        for at in members:
            if len(missing := every[~np.isin(task[every], task[on_board][cohort[on_board] == at])]):
                names = listed(map(quoted, tasks.names(runs[missing])))
                of_all = counted(len(every), "task")
                lacking.append(f"{_name(systems, at)} lacks {len(missing):,} of {of_all} ({names})")
    message = f"The systems did not all run the same tasks: {listed(lacking, most=5)}."
    return [Notice("design.missing_tasks", message)] if lacking else []


def _describes_tasks(task: Array, label: Array) -> bool:
    """Whether every run of a task has the same label, as the version of its repository is."""
    return len(task) > len(Groups(task)) == len(Groups(task, label))


def _name(systems: Cohorts, cohort: int) -> str:
    *board, system = systems.keys[cohort]
    return f"{quoted(system)} in {quoted('/'.join(board))}" if any(board) else quoted(system)

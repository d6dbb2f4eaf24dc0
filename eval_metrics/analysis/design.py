"""Checks on the design of an experiment, for wherever systems are set side by side."""

import re
import shlex
from collections.abc import Sequence

import numpy as np

from eval_metrics.analysis.scorers import SCORER_FIELDS, unlike_scorers
from eval_metrics.engine.cohorts import Cohorts, labels_of
from eval_metrics.engine.registry import Registry
from eval_metrics.engine.study import Study
from eval_metrics.errors import counted, listed, quoted
from eval_metrics.notices import Notice
from eval_metrics.stats.sums import Array, Groups

# True for a run that failed because a service was down, and so says nothing of the system.
OUTAGE = "outage"

MODEL_FIELDS = ("model", "model_name", "model_id", "llm", "agent", "agent_name", "system_name")
_VERSION_FIELDS = (
    "commit", "git_commit", "git_sha", "commit_hash", "revision", "version", "agent_commit",
    "agent_version", "model_version", "system_version", "prompt_version", "harness_version",
)  # fmt: skip
_NAME_OF_A_TASK = re.compile(
    r"(task|question|problem|instance|sample|item|example|case|test|test[ _]?case|prompt|doc|query"
    r"|scenario|q)?[ _.-]?(id|name|idx|index|key|no|number)?"
)


def version_fields(registry: Registry) -> list[str]:
    """The fields that may say what ran and what scored it. A study must read them to check them."""
    return [*_versions(registry), *MODEL_FIELDS, *SCORER_FIELDS]


def _versions(registry: Registry) -> list[str]:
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
    """Where runs that count as alike differ in their model, their version or their scorer."""
    notices = _mixed_model_notices(study, systems)
    for field in _versions(study.registry):
        if mixed := _mixed(study, systems, field):
            message = (
                f"The runs of one system differ in {field}: {mixed}. "
                "Choose one with --runs-filter, or each number is an average over them."
            )
            notices.append(Notice("design.mixed_versions", message))
    if unlike := unlike_scorers([(study, systems.selected)]):
        message = f"Success and scores cannot be compared, since {unlike}."
        notices.append(Notice("design.mixed_scorers", message))
    return notices


def pooled_model_notices(
    study: Study, selected: Array, group_by: Sequence[str] = ()
) -> list[Notice]:
    """For a command that does not otherwise sort the runs by their system."""
    columns, system = study.evidence.runs.columns, study.system_field
    if not any(_varies(columns[system].values, columns[f].values) for f in _model_fields(study)):
        return []
    fields = [*(name for name in group_by if name != system), system]
    return _mixed_model_notices(study, study.cohorts(selected, fields))


def _varies(group: Array, value: Array) -> bool:
    """Whether any group, numbered from -1, has two values. This takes no sorting."""
    if group.dtype.kind not in "iu" or group.max(initial=0) > len(group):
        return True
    one = np.zeros(group.max(initial=0) + 2, value.dtype)
    one[group] = value
    return bool((one[group] != value).any())


def _model_fields(study: Study) -> list[str]:
    """A pack with a field of its own for the system, as Loom is, may run it on several models."""
    is_apart = study.evidence.pack.keeps_systems_apart
    read = study.evidence.fields & study.evidence.runs.columns.keys()
    return [name for name in MODEL_FIELDS if is_apart and name in read]


def _mixed_model_notices(study: Study, systems: Cohorts) -> list[Notice]:
    for field in _model_fields(study):
        if mixed := _mixed(study, systems, field):
            message = (
                f"The runs of one system differ in {field}, and its numbers pool them: {mixed}. "
                f"Add --group-by {field} to keep them apart"
            )
            # With several systems, that would pool those instead.
            is_alone = len({key[-1] for key in systems.keys}) == 1
            message += f", or --column system={field} to rank them." if is_alone else "."
            return [Notice("design.mixed_models", message)]
    return []


def _mixed(study: Study, systems: Cohorts, field: str) -> str:
    """The systems that have several values of the field, each with those values; or ''."""
    evidence = study.evidence
    if field in systems.fields or field not in evidence.fields:
        return ""
    if field not in evidence.runs.columns or not evidence.runs.columns[field].recorded.any():
        return ""
    if not _varies(systems.of_run, evidence.runs.columns[field].values):
        return ""
    labels = labels_of(evidence, field)
    runs = np.flatnonzero(systems.selected & labels.filled)
    if field == "version" and _describes_tasks(study.tasks.of_run[runs], labels.values[runs]):
        return ""
    examples = runs[Groups(systems.of_run[runs], labels.sort_keys()[runs]).member]
    values: dict[int, list[str]] = {}
    for cohort, label in zip(
        systems.of_run[examples].tolist(), labels.take(examples).tolist(), strict=True
    ):
        if not label.startswith(("{", "[")):  # a record of what the agent did is no name
            values.setdefault(cohort, []).append(label)
    mixed = [
        f"{_name(systems, at)} ({listed(map(quoted, own))})"
        for at, own in values.items()
        if len(own) > 1 and not _is_one_model(own)
    ]
    return listed(mixed, most=5) if mixed else ""


def _is_one_model(names: list[str]) -> bool:
    """As claude-sonnet-4-0 is another name for claude-sonnet-4-20250514."""
    alias, *others = sorted(names)
    release = rf"{re.escape(alias.removesuffix('0'))}[0-9]{{8}}"
    return alias.endswith("-0") and len(others) == 1 and bool(re.fullmatch(release, others[0]))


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

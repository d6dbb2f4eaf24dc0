"""Ground-truth labels: the right context of each task, and the capabilities that it needs."""

from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from eval_metrics.columns.builder import Built
from eval_metrics.columns.columns import Column, Columns, Texts, combinations, factorize
from eval_metrics.errors import InputError, counted, listed, quoted, suggestion
from eval_metrics.files.documents import read_json
from eval_metrics.files.section import Section
from eval_metrics.loom.capabilities import (
    KINDS,
    Capability,
    Snapshot,
    count_present,
    read_snapshot,
    version_numbers,
)
from eval_metrics.notices import Notice
from eval_metrics.runs.digests import Digests
from eval_metrics.runs.runs import Runs

# Facts about a run, recorded where it has both labels and a readable snapshot.
LABEL_FACTS = ("REQUIRED_CAPABILITIES", "REQUIRED_PRESENT", "FORBIDDEN_PRESENT")
LABEL_FIELDS = ("workload_id", "capability_snapshot_hash")
# The fields by which a run finds its label.
TASK_FIELDS = ("workload_id", "task_id", "family", "task")
CONTEXT_FIELDS = ("GROUND_TRUTH", "ground_truth_context")
SNAPSHOTS = "capability_snapshots"
SNAPSHOT_COLUMNS = ("hash", "snapshot_json")


@dataclass(frozen=True)
class Label:
    """What is true of one task. `context` is the right one, or '' if the label does not say."""

    context: str
    required: list[Capability]
    forbidden: list[Capability]
    path: Path = field(compare=False)


def read_labels(paths: list[Path], digests: Digests | None) -> dict[str, Label]:
    labels: dict[str, Label] = {}
    for path in paths:
        document = Section(read_json(path), path)
        if digests:
            digests.add_document(path)
        task, truth = document.text("task_id").strip(), document.section("context_ground_truth")
        if "required_capabilities" not in truth.content:
            raise truth.error("required_capabilities", "is missing. Add it: a list, even if empty.")
        required, forbidden = (
            [_capability(entry) for entry in truth.sections(key)]
            for key in ("required_capabilities", "forbidden_capabilities")
        )
        label = Label(_context(document), required, forbidden, path)
        if (earlier := labels.setdefault(task, label)) != label:
            raise InputError(
                f"{earlier.path} and {path} give different labels to task_id {quoted(task)}. "
                "Remove one."
            )
    return labels


def _context(document: Section) -> str:
    if isinstance(context := document.content.get("ground_truth_context"), str):
        return context.strip()
    return document.section("ground_truth_context").text("context_id", "").strip()


def _capability(entry: Section) -> Capability:
    if (kind := entry.text("kind").strip().lower()) not in KINDS:
        raise entry.error("kind", f"{quoted(kind)} is unknown. {suggestion(kind, KINDS)}")
    capability = {"kind": kind} | {key: entry.text(key) for key in KINDS[kind].required_keys}
    for key in capability:
        if not capability[key].strip():
            raise entry.error(key, "is empty, so no snapshot could match it. Fill it in.")
    capability |= {key: text for key in KINDS[kind].optional_keys if (text := entry.text(key, ""))}
    if "min_version" in capability and version_numbers(capability["min_version"]) is None:
        raise entry.error("min_version", 'holds no number. Write it as "3.10".')
    return capability


def _labelled_tasks(runs: Runs, labels: dict[str, Label]) -> Texts:
    """For each run, the task_id of its label, or ''. In E4 that is <family>-<task>."""
    columns = [runs.text(name) for name in TASK_FIELDS]
    number, examples = combinations([column.values for column in columns])
    found = []
    for workload, task_id, family, task in zip(
        *(column.take(examples).tolist() for column in columns), strict=True
    ):
        names = (task_id, f"{family or workload}-{task or task_id}", workload)
        found.append(next((name for name in names if name in labels), ""))
    return Texts.of(found).take(number)


def add_ground_truth(runs: Runs, labels: dict[str, Label]) -> None:
    """Give the label's context to each run that records none. Empty text is recorded."""
    names = runs.columns.keys() & CONTEXT_FIELDS
    if not names or not any(label.context for label in labels.values()):
        return
    tasks = _labelled_tasks(runs, labels)
    contexts = tasks.relabelled([labels[task].context if task else "" for task in tasks.labels])
    for name in names:
        runs.columns[name] = runs.text(name).or_else(contexts.without(~contexts.filled))
        runs.recordable.add(name)


def add_label_facts(runs: Runs, labels: dict[str, Label], snapshots: Built | None) -> list[Notice]:
    if snapshots is None or not labels:
        runs.columns |= dict.fromkeys(LABEL_FACTS, Column.unrecorded(len(runs), np.int64))
        return []
    if runs.recordable.issuperset(LABEL_FIELDS):
        runs.recordable.update(LABEL_FACTS)
    stored = Columns(snapshots.columns)
    texts: defaultdict[str, set[str]] = defaultdict(set)
    bodies = stored.text("snapshot_json").cleared()
    for digest, text in zip(stored.text("hash").tolist(), bodies.tolist(), strict=True):
        texts[digest].add(text)

    tasks = _labelled_tasks(runs, labels).tolist()
    digests = runs.text("capability_snapshot_hash").tolist()
    pair_of_run, pairs = factorize(list(zip(tasks, digests, strict=True)))
    counts = np.zeros((len(pairs), len(LABEL_FACTS)), np.int64)
    measured, unreadable = np.zeros((2, len(pairs)), bool)
    for at, (task, digest) in enumerate(pairs):
        if not digest or digest not in texts or not (label := labels.get(task)):
            continue
        if (snapshot := _only_snapshot(texts[digest])) is None:
            unreadable[at] = True
            continue
        present = (count_present(snapshot, wanted) for wanted in (label.required, label.forbidden))
        measured[at], counts[at] = True, (len(label.required), *present)

    for name, values in zip(LABEL_FACTS, counts.T, strict=True):
        runs.columns[name] = Column(values, measured).take(pair_of_run)
    affected = runs.ids(unreadable[pair_of_run])
    message = (
        f"The capability snapshot of {counted(len(affected), 'run')} ({listed(affected)}) "
        "cannot be read, or differs between databases, and is not used."
    )
    return [Notice("snapshots.unreadable", message)] if affected else []


def _only_snapshot(texts: set[str]) -> Snapshot | None:
    readable = [snapshot for snapshot in map(read_snapshot, texts) if snapshot is not None]
    return readable[0] if readable and all(other == readable[0] for other in readable) else None

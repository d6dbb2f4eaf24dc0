"""Ground-truth labels, held against each run's capability snapshot."""

from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from eval_metrics.columns.builder import Built
from eval_metrics.columns.columns import Column, Columns, factorize
from eval_metrics.errors import InputError, counted, listed, quoted
from eval_metrics.files.documents import read_json
from eval_metrics.files.section import Section
from eval_metrics.loom.capabilities import (
    RULES,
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
SNAPSHOTS = "capability_snapshots"
SNAPSHOT_COLUMNS = ("hash", "snapshot_json")


@dataclass(frozen=True)
class Label:
    required: list[Capability]
    forbidden: list[Capability]
    path: Path = field(compare=False)


def read_labels(paths: list[Path], digests: Digests | None) -> dict[str, Label]:
    labels: dict[str, Label] = {}
    for path in paths:
        document = Section(read_json(path), path)
        if digests:
            digests.add_document(path, document.content)
        workload, truth = document.text("task_id"), document.section("context_ground_truth")
        if "required_capabilities" not in truth.content:
            raise truth.error("required_capabilities", "is missing. Add it: a list, even if empty.")
        required, forbidden = (
            [_capability(entry) for entry in truth.sections(key)]
            for key in ("required_capabilities", "forbidden_capabilities")
        )
        label = Label(required, forbidden, path)
        if (earlier := labels.setdefault(workload, label)) != label:
            raise InputError(
                f"{earlier.path} and {path} give different labels to task_id {quoted(workload)}. "
                "Remove one."
            )
    return labels


def _capability(entry: Section) -> Capability:
    kind = entry.choice("kind", RULES)
    capability = {"kind": kind} | {key: entry.text(key) for key in RULES[kind].required_keys}
    capability |= {key: text for key in RULES[kind].optional_keys if (text := entry.text(key, ""))}
    if "min_version" in capability and version_numbers(capability["min_version"]) is None:
        raise entry.error("min_version", 'holds no number. Write it as "3.10".')
    return capability


def add_label_facts(runs: Runs, labels: dict[str, Label], snapshots: Built | None) -> list[Notice]:
    if snapshots is None:
        runs.columns |= dict.fromkeys(LABEL_FACTS, Column.unrecorded(len(runs), np.int64))
        return []
    if runs.recordable.issuperset(LABEL_FIELDS):
        runs.recordable.update(LABEL_FACTS)
    stored = Columns(snapshots.columns)
    texts: defaultdict[str, set[str]] = defaultdict(set)
    bodies = stored.text("snapshot_json").cleared()
    for digest, text in zip(stored.text("hash").tolist(), bodies.tolist(), strict=True):
        texts[digest].add(text)

    workloads, digests = (runs.text(name).tolist() for name in LABEL_FIELDS)
    pair_of_run, pairs = factorize(list(zip(workloads, digests, strict=True)))
    counts = np.zeros((len(pairs), len(LABEL_FACTS)), np.int64)
    measured, unreadable = np.zeros((2, len(pairs)), bool)
    for at, (workload, digest) in enumerate(pairs):
        if not digest or digest not in texts or not (label := labels.get(workload)):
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

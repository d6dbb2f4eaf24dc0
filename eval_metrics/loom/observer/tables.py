"""The observer's telemetry tables, and how their columns are read."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from eval_metrics.columns.cells import Cells
from eval_metrics.columns.columns import Texts
from eval_metrics.columns.types import COUNT, TEXT, TIME, Type, parse_texts


def one_of(*words: str) -> Type:
    """An enumerated column. Any other value is unreadable, and so is '' unless it is listed."""
    labels = ["", *filter(None, words), "?"]
    unknown = len(labels) - 1

    def position(text: str) -> int:
        word = text.strip().lower()
        return labels.index(word) if word in words else unknown

    def parse(cells: Cells) -> Texts:
        positions = parse_texts(cells).blank_missing().each(position, np.int32)
        return Texts(positions, positions != unknown, labels)

    return Type("text", " or ".join(filter(None, words)), parse)


class Telemetry(NamedTuple):
    """A table of the observer's. Its columns are text, but for `time` and those in `types`."""

    time: str | None = None
    has_run_id: bool = False
    types: Mapping[str, Type] = {}
    # A column of this table, and the table and column in which it finds a run_id.
    owner_key: tuple[str, str, str] | None = None
    # Rows with this value in this column are read as if they were absent.
    ignored: tuple[str, str] | None = None

    def type_of(self, column: str) -> Type:
        return TIME if column == self.time else self.types.get(column, TEXT)

    def is_enumerated(self, column: str) -> bool:
        return column in self.types and self.types[column].is_text


TELEMETRY = {
    "events": Telemetry("ts", types={"agent_role": one_of("driver", "master", "slave")}),
    "task_contracts": Telemetry(
        "created_at",
        types={"updated_at": TIME},
        owner_key=("task_id", "task_run_bindings", "task_id"),
    ),
    "task_run_bindings": Telemetry("bound_at", has_run_id=True),
    "dry_run_blocks": Telemetry(),
    "audit_events": Telemetry(
        "ts", has_run_id=True, types={"kind": one_of("read", "write", "tool_call", "model_call")}
    ),
    "resume_task_attempts": Telemetry(
        "started_at", has_run_id=True, types={"outcome": one_of("started", "replayed", "error")}
    ),
    "write_id_reserve_events": Telemetry(
        "occurred_at",
        has_run_id=True,
        types={"outcome": one_of("fresh", "inflight", "uncommitted", "committed", "commit")},
    ),
    "promote_candidates": Telemetry(
        "surfaced_at",
        has_run_id=True,
        types={"decision": one_of("", "promoted", "declined", "expired"), "decision_at": TIME},
    ),
    "promotion_audit": Telemetry(
        "ts",
        types={
            "action": one_of("register", "unregister", "install"),
            "stage": one_of("", "scaffold", "acceptance", "register"),
            "stage_result": one_of("", "ok", "fail"),
        },
        owner_key=("candidate_source_task_id", "promote_candidates", "candidate_id"),
        ignored=("stage_note", "dry_run"),
    ),
    "registry_lookup_samples": Telemetry("ts", has_run_id=True, types={"hit_count": COUNT}),
    "route_reasons": Telemetry("decision_started_at", types={"decision_duration_ns": COUNT}),
    "probe_events": Telemetry(
        "span_start_at",
        types={
            "probe_kind": one_of("driver_planning", "task_dispatch", "observer_write"),
            "duration_ns": COUNT,
        },
    ),
    "capability_snapshots": Telemetry(),
}

READABLE_TABLES = frozenset({"runs", *TELEMETRY})

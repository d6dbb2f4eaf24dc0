"""What a task contract holds and allows, and when a task's state carried over."""

from collections import defaultdict
from typing import Any

import numpy as np

from eval_metrics.columns.columns import Array
from eval_metrics.engine.metric import Observed
from eval_metrics.files.documents import json_or_none
from eval_metrics.loom.observer.rows import Rows

CONTRACT_FIELDS = 7

_UNREADABLE = -1
_POLICY_KEYS = ("routing", "code_persistence", "expose_code_to_user", "write_mode")
_DECLARED_IN = {
    "read": ("data_contract", "read_artifacts"),
    "write": ("data_contract", "write_targets"),
    "tool_call": ("capability_requirements", "tools"),
    "model_call": ("capability_requirements", "skills"),
}


def _contract(body: str) -> dict[str, Any] | None:
    contract = json_or_none(body)
    is_readable = isinstance(contract, dict) and isinstance(contract.get("data_contract"), dict)
    return contract if is_readable else None


def _object(parent: dict[str, Any], key: str) -> dict[str, Any]:
    child = parent.get(key)
    return child if isinstance(child, dict) else {}


def _array(parent: dict[str, Any], key: str) -> list[Any]:
    child = parent.get(key)
    return child if isinstance(child, list) else []


def _says_something(value: object) -> bool:
    return isinstance(value, str) and bool(value.strip())


def _fields_present(body: str) -> int:
    if (contract := _contract(body)) is None:
        return _UNREADABLE
    intent, data = _object(contract, "intent"), contract["data_contract"]
    needs, policy = (_object(contract, k) for k in ("capability_requirements", "execution_policy"))
    return sum(
        [
            _says_something(intent.get("goal")),
            _says_something(contract.get("recovery_hint")),
            any(map(_says_something, _array(intent, "success_criteria"))),
            isinstance(data.get("read_artifacts"), list),
            bool(_array(data, "write_targets")),
            isinstance(needs.get("skills"), list)
            or isinstance(needs.get("tools"), list)
            or needs.get("resources") is not None,
            any(isinstance(policy.get(key), str) and policy[key] for key in _POLICY_KEYS),
        ]
    )


def completeness(contracts: Rows) -> Observed:
    present = contracts.text("body").each(_fields_present, np.int64)
    return Observed(present, np.full(len(present), CONTRACT_FIELDS), unreadable=present < 0)


def _declared(versions: list[tuple[int | None, str]]) -> set[tuple[str, str]] | None:
    """Each (kind, target) that the latest of these contracts allow; None if it cannot be told."""
    times = {time for time, _ in versions}
    if None in times and len(versions) > 1:
        return None
    latest = max((time for time in times if time is not None), default=None)
    declared = set()
    for body in {body for time, body in versions if time == latest}:
        if (contract := _contract(body)) is None:
            return None
        for kind, (section, key) in _DECLARED_IN.items():
            for entry in _array(_object(contract, section), key):
                if isinstance(entry, str):
                    declared.add((kind, entry))
                elif isinstance(entry, dict):
                    names = entry.get("name"), entry.get("artifact_id")
                    declared |= {(kind, name) for name in names if isinstance(name, str)}
    return declared


def violations(_: object, audits: Rows, contracts: Rows) -> Observed:
    # An event without a workspace falls under its conversation's contracts in every workspace.
    versions = defaultdict(list)
    for (database, conversation, workspace), updated, body in zip(
        contracts.keys("conversation_id", "workspace_id"),
        contracts.columns["updated_at"].or_none(),
        contracts.text("body").cleared().tolist(),
        strict=True,
    ):
        for scope in {workspace, ""}:
            versions[database, conversation, scope].append((updated, body))

    events = defaultdict(list)
    for row, key in enumerate(audits.keys("conversation_id", "workspace_id")):
        events[key].append(row)
    accesses = list(zip(audits.text("kind").tolist(), audits.text("target").tolist(), strict=True))
    violates, unreadable = np.zeros((2, len(audits)), bool)
    for key, rows in events.items():
        declared = _declared(versions.get(key, []))
        for row in rows:
            unreadable[row] = declared is None
            violates[row] = declared is not None and accesses[row] not in declared
    return Observed(audits.owners(violates), owning=np.ones_like(violates), unreadable=unreadable)


def continuity(bindings: Rows, contracts: Rows, events: Rows, attempts: Rows) -> Observed:
    role, outcome = events.text("agent_role"), attempts.text("outcome")
    keys = list(bindings.keys("task_id", "run_id"))
    contracted = set(contracts.where(contracts.filled("task_id")).keys("task_id"))

    def tasks_of(chosen: Array) -> set[tuple[Any, ...]]:
        own = events.where(chosen)
        return {*own.keys("task_id"), *own.keys("parent_task_id")}

    def carried_over(seen_by_both: set[tuple[Any, ...]], failed: Array) -> Array:
        whole = contracted & seen_by_both
        lost = set(attempts.where(failed).keys("task_id", "run_id"))
        return np.array([key[:2] in whole and key not in lost for key in keys], bool)

    # A binding is unreadable if it depends on a role or an outcome that is.
    seen = tasks_of(role.equals("driver")) & tasks_of(role.equals("slave"))
    failed = ~outcome.equals("replayed")
    surely = carried_over(seen, failed)
    perhaps = carried_over(seen | tasks_of(~role.readable), failed & outcome.readable)
    return Observed(surely, unreadable=perhaps & ~surely)


def _blocked(payload: str) -> int:
    report = json_or_none(payload)
    numerator = report.get("numerator") if isinstance(report, dict) else None
    return (
        int(numerator) if type(numerator) in (int, float) and numerator in (0, 1) else _UNREADABLE
    )


def blocked_dry_runs(event_type: str, events: Rows, _: Rows) -> Observed:
    is_report = events.text("type").equals(event_type)
    blocked = events.text("payload").without(~is_report).each(_blocked, np.int8)
    return Observed(blocked == 1, among=is_report, unreadable=blocked == _UNREADABLE)

"""Contracts, dry runs and recovery."""

from functools import partial

from eval_metrics.engine.metric import Metric, Observed
from eval_metrics.loom.metrics import contract_rules as rules
from eval_metrics.loom.metrics.bases import CONTRACTED, LIFECYCLE
from eval_metrics.loom.metrics.telemetry import OverRows, OverRunsAndRows
from eval_metrics.stats.kinds import Rate


def _dry_run_check(number: int, name: str) -> Metric:
    return Metric(
        number, name, [CONTRACTED], Rate(),
        f"blocked dry runs / dry runs, from the numerator in the payload of {name} events",
        OverRows(
            partial(rules.blocked_dry_runs, name),
            {"events": ["type", "payload"], "dry_run_blocks": []},
        ),
        caveat="This is a share of all dry runs. For injected faults, group by fault_kind.",
        higher_is_better=True,
    )  # fmt: skip


METRICS = (
    Metric(
        9, "StateContinuityRate", [LIFECYCLE], Rate(),
        "task bindings with a contract, a driver event, a slave event and no resume attempt "
        "other than a replayed one / task bindings",
        OverRows(
            rules.continuity,
            {
                "task_run_bindings": ["run_id", "task_id"],
                "task_contracts": ["task_id"],
                "events": ["agent_role", "task_id", "parent_task_id"],
                "resume_task_attempts": ["run_id", "task_id", "outcome"],
            },
        ),
        our_reading=True,
        higher_is_better=True,
    ),
    Metric(
        10, "ContractCompleteness", [CONTRACTED], Rate(),
        f"contract fields present / ({rules.CONTRACT_FIELDS} × contracts)",
        OverRows(rules.completeness, {"task_contracts": ["body"]}),
        higher_is_better=True,
    ),
    _dry_run_check(11, "PreExecutionFaultCatchRate"),
    Metric(
        12, "ContractViolationRate", [CONTRACTED], Rate(),
        "runs with an audit event that no contract in force declares / runs with an audit event",
        OverRunsAndRows(
            rules.violations,
            tables={"audit_events": ["workspace_id", "conversation_id", "kind", "target"]},
            lookups={"task_contracts": ["workspace_id", "conversation_id", "body", "updated_at"]},
        ),
        our_reading=True,
        higher_is_better=False,
    ),
    _dry_run_check(13, "MissingArtifactDetectionRate"),
    _dry_run_check(14, "PolicyViolationPreventionRate"),
    Metric(
        15, "RecoverySuccessRate", [CONTRACTED], Rate(),
        "replayed resume attempts / resume attempts",
        OverRows(
            lambda attempts: Observed(attempts.text("outcome").equals("replayed")),
            {"resume_task_attempts": ["outcome"]},
        ),
        higher_is_better=True,
    ),
    Metric(
        16, "DuplicateSideEffectRate", [CONTRACTED], Rate(),
        "write reservations found uncommitted or committed / reservations, commits aside",
        OverRows(
            lambda writes: Observed(
                writes.text("outcome").is_in(["uncommitted", "committed"]),
                among=~writes.text("outcome").equals("commit"),
            ),
            {"write_id_reserve_events": ["outcome"]},
        ),
        higher_is_better=False,
    ),
)  # fmt: skip

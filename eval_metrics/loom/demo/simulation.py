"""Invented runs. The numbers are chosen to make readable figures, and say nothing about Loom."""

import json
from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime
from itertools import islice
from random import Random

from eval_metrics.loom.demo.database import Row
from eval_metrics.loom.demo.design import Assignment, matrix_plans

SECOND = 10**9
_FIRST_START = 1_780_000_000 * SECOND
_SLOT = 3_600 * SECOND


_STAGES = "AABCC"
_PIPELINE = ("scaffold", "acceptance", "register")
_CHECKS = (
    "PreExecutionFaultCatchRate",
    "MissingArtifactDetectionRate",
    "PolicyViolationPreventionRate",
)


def timestamp(nanoseconds: int) -> str:
    seconds, fraction = divmod(nanoseconds, SECOND)
    return f"{datetime.fromtimestamp(seconds, UTC).isoformat()[:19]}.{fraction:09}Z"


def simulate(runs: int, *, overlapping: int = 1, seed: int = 0) -> Iterator["Run"]:
    """Runs of the matrix that go through the stages too, `overlapping` starting together."""
    random = Random(seed)
    for number, plan in enumerate(islice(matrix_plans(), runs)):
        staged = replace(plan, stage=_STAGES[plan.repeat % len(_STAGES)])
        yield Run(f"run-{number:07}", staged, number // overlapping, random)


class Run:
    """One invented run, which starts in the hour of its `slot`."""

    def __init__(self, run_id: str, plan: Assignment, slot: int, random: Random) -> None:
        self._random = random
        self.id, self.plan, self.stage, self.fault = run_id, plan, plan.stage, plan.fault
        self.workload, self.configuration = plan.workload, plan.configuration
        self.routed_well = self._chance(self.configuration.routed_well)
        self.context = self.workload.context if self.routed_well else "laptop"
        self.reused = self.stage == "C" and self._chance(self.configuration.reuses)
        odds = self.configuration.success * self.workload.ease * (1 if self.routed_well else 0.6)
        self.passed = self._chance(odds)
        typical = self.workload.seconds * self.configuration.slowdown * (0.4 if self.reused else 1)
        self.start = _FIRST_START + slot * _SLOT
        self.duration = self._around(typical * SECOND, 0.12)
        self.snapshot_hash = self.new_hash()

    def _chance(self, odds: float) -> bool:
        return self._random.random() < odds

    def _around(self, typical: float, spread: float = 0.4) -> int:
        return round(typical * self._random.lognormvariate(0, spread))

    def _at(self, share: float) -> str:
        return timestamp(self.start + int(self.duration * share))

    def _sometime(self) -> str:
        return self._at(self._random.random())

    def new_hash(self) -> str:
        return f"{self._random.getrandbits(256):064x}"

    def fields(self) -> dict[str, object]:
        """A row of the runs table."""
        failure = "unknown" if self.routed_well else "wrong_context"
        has_artifacts = self.passed or self._chance(0.4)
        return {
            "run_id": self.id,
            "workload_id": self.workload.family if self.plan.task else self.workload.name,
            "experiment_id": "E4" if self.plan.task else "E1",
            "baseline_or_ablation": self.configuration.name,
            "capability_snapshot_hash": self.snapshot_hash,
            "task_contract_hash": self.new_hash() if self._chance(0.93) else "",
            "selected_context": self.context,
            "ground_truth_context": self.workload.context,
            "start_time": self._at(0),
            "end_time": self._at(1),
            "success_oracle_result": "pass" if self.passed else "fail",
            "failure_category": "" if self.passed else failure,
            "human_intervention_count": int(
                self._random.random() * (1.2 if self.routed_well else 5)
            ),
            "artifact_hashes": json.dumps([self.new_hash()] if has_artifacts else []),
            "observer_trace_path": f"traces/{self.id}",
        }

    def annotations(self) -> dict[str, object]:
        """What a researcher would keep in a spreadsheet."""
        effort = self.configuration.slowdown
        return {
            "family": self.workload.family,
            "stage": self.stage,
            "fault_kind": self.fault,
            "reused_mcp_hash": self.new_hash()[:12] if self.reused else "",
            "promotion_expected": self.stage == "B",
            "capability_defect": self.reused and self._chance(0.1),
            "human_edit_count": self._around(effort, 0.6),
            "setup_failed": self._chance(0.05 * effort),
            "time_to_first_task_seconds": self._around(2_400 * effort) / 10,
            "manual_setup_step_count": self._around(3 * effort),
            "config_touch_count": self._around(2 * effort),
            "model_input_tokens": self._around(9_000 if self.reused else 30_000),
            "model_output_tokens": self._around(1_000 if self.reused else 4_000),
        }

    def telemetry(self) -> Iterator[Row]:
        yield from self.routing()
        yield from self._task()
        yield from self._checks()
        yield from self._promotion()
        tools = [{"name": self.workload.tool, "version": "3.12"}] if self.routed_well else []
        network = "internet" if self._chance(0.15) else "intranet"
        snapshot = json.dumps({"os": "linux", "network": network, "tools": tools})
        yield "capability_snapshots", {"hash": self.snapshot_hash, "snapshot_json": snapshot}
        for kind, typical in [("driver_planning", 24e6), ("task_dispatch", 3e6)] * 2:
            span = {"probe_kind": kind, "duration_ns": self._around(typical)}
            yield "probe_events", {"span_start_at": self._sometime(), **span}

    def routing(self) -> Iterator[Row]:
        for _ in range(2):
            decision = {"decision_started_at": self._sometime()}
            yield "route_reasons", decision | {"decision_duration_ns": self._around(1.5e6)}

    def _task(self) -> Iterator[Row]:
        task, now = {"task_id": f"task-of-{self.id}"}, self._at(0.02)
        own = {"run_id": self.id}
        contract = {
            "intent": {"goal": f"{self.workload.name} {self.id}", "success_criteria": ["checked"]},
            "data_contract": {"read_artifacts": ["input"], "write_targets": ["output"]},
            "capability_requirements": {"tools": [self.workload.tool]},
            "execution_policy": {"routing": "direct"},
            "recovery_hint": "retry" if self._chance(self.configuration.checks_first) else "",
        }
        times = {"created_at": now, "updated_at": now, "conversation_id": self.id}
        yield "task_contracts", task | times | {"body": json.dumps(contract)}
        yield "task_run_bindings", task | own | {"bound_at": now}
        for role in ("driver", "slave"):
            yield "events", task | {"ts": self._sometime(), "type": "progress", "agent_role": role}
        for kind, target in (("read", "input"), ("write", "output"), ("read", "input")):
            kept = self._chance(self.configuration.keeps_contract)
            access = {"kind": kind, "target": target if kept else "elsewhere"}
            yield (
                "audit_events",
                own | access | {"ts": self._sometime(), "conversation_id": self.id},
            )
        resumed = self.fault == "driver_restart"
        if resumed:
            outcome = "replayed" if self._chance(self.configuration.success) else "error"
            yield "resume_task_attempts", task | own | {"started_at": now, "outcome": outcome}
        repeated = resumed and not self._chance(self.configuration.checks_first)
        for outcome in ["fresh", "commit", "committed"] if repeated else ["fresh", "commit"]:
            yield "write_id_reserve_events", own | {"occurred_at": now, "outcome": outcome}

    def _checks(self) -> Iterator[Row]:
        odds = self.configuration.checks_first * (0.2 if self.fault == "driver_restart" else 1.2)
        for check in _CHECKS * 2:
            blocked = self._chance(odds)
            payload = json.dumps({"numerator": int(blocked)})
            yield "events", {"ts": self._sometime(), "type": check, "payload": payload}
            if blocked:
                yield "dry_run_blocks", {"blocked_at": self._at(0.01), "block_kind": self.fault}

    def _promotion(self) -> Iterator[Row]:
        own = {"run_id": self.id}
        yield "registry_lookup_samples", own | {"ts": self._at(0.01), "hit_count": int(self.reused)}
        if self.stage == "C" and not self.reused:
            yield (
                "promotion_audit",
                {"ts": self._at(0.3), "stage": "scaffold", "stage_result": "ok"},
            )
        for attempt in range(2 if self.stage == "B" else 0):
            candidate = f"candidate-{attempt}-of-{self.id}"
            promoted = self._chance(self.configuration.reuses if attempt == 0 else 0.5)
            decision = "promoted" if promoted else "declined"
            yield (
                "promote_candidates",
                own
                | {
                    "candidate_id": candidate,
                    "surfaced_at": self._at(0.2),
                    "decision": decision,
                    "decision_at": self._at(0.3),
                },
            )
            for step, stage in enumerate(_PIPELINE if promoted else ()):
                worked = self._chance(0.97)
                yield (
                    "promotion_audit",
                    {
                        "ts": self._at(0.4 + 0.1 * (step + self._random.random())),
                        "candidate_source_task_id": candidate,
                        "stage": stage,
                        "stage_result": "ok" if worked else "fail",
                    },
                )
                if not worked:
                    break

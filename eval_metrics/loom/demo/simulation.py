"""Invented runs. The numbers are chosen to make readable figures, and say nothing about Loom."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from random import Random

from eval_metrics.loom.demo.database import Row

SECOND = 10**9
_FIRST_START = 1_780_000_000 * SECOND
_SLOT = 3_600 * SECOND


@dataclass(frozen=True)
class Workload:
    name: str
    family: str
    context: str
    tool: str
    seconds: float
    ease: float


@dataclass(frozen=True)
class Configuration:
    """Chances from 0 to 1, but for `slowdown`."""

    name: str
    success: float = 0.95
    routed_well: float = 0.95
    checks_first: float = 0.7
    keeps_contract: float = 0.96
    reuses: float = 0.95
    slowdown: float = 1.0


WORKLOADS = (
    Workload("code-change", "log-parser", "linux-server", "git", 60, 1.0),
    Workload("data-processing", "csv-profiler", "linux-server", "python", 110, 0.95),
    Workload("windows-build", "policy-checker", "windows-desktop", "msbuild", 150, 0.85),
    Workload("format-conversion", "image-metadata", "sandbox", "node", 45, 1.0),
    Workload("private-model", "api-wrapper", "gpu-server", "curl", 80, 0.9),
)
CONFIGURATIONS = (
    Configuration("full_loom"),
    Configuration("NoCapabilityDiscovery", 0.7, routed_well=0.5, checks_first=0.3, slowdown=1.3),
    Configuration("NoObserver", 0.9, keeps_contract=0.85, reuses=0.3),
    Configuration("NoTypedContracts", 0.8, checks_first=0.3, keeps_contract=0.75),
    Configuration("NoContractFormalization", 0.8, checks_first=0.35, keeps_contract=0.8),
    Configuration("NoDryRun", 0.75, checks_first=0.05),
    Configuration("NoUserPromotionPath", 0.9, reuses=0.05),
    Configuration("NoAcceptanceGate", 0.65),
    Configuration("NoRegistryLookup", 0.9, reuses=0.15),
    Configuration("manual_ssh", 0.75, 0.8, 0.1, 0.8, 0.05, slowdown=2.6),
    Configuration("single_machine", 0.45, 0.35, 0.1, 0.8, 0.05, slowdown=1.2),
    Configuration("cloud_sandbox", 0.55, 0.45, 0.1, 0.85, 0.05, slowdown=1.5),
)
_STAGES = "AABCC"
_FAULTS = ("missing_file", "wrong_version", "forbidden_cred", "driver_restart")
_CHECKS = (
    "PreExecutionFaultCatchRate",
    "MissingArtifactDetectionRate",
    "PolicyViolationPreventionRate",
)


def timestamp(nanoseconds: int) -> str:
    seconds, fraction = divmod(nanoseconds, SECOND)
    return f"{datetime.fromtimestamp(seconds, UTC).isoformat()[:19]}.{fraction:09}Z"


def simulate(runs: int, *, overlapping: int = 1, seed: int = 0) -> Iterator["Run"]:
    """Every workload under every configuration in turn, `overlapping` runs starting together."""
    random = Random(seed)
    for number in range(runs):
        yield Run(number, _FIRST_START + number // overlapping * _SLOT, random)


class Run:
    def __init__(self, number: int, start: int, random: Random) -> None:
        self._random = random
        rest, workload = divmod(number, len(WORKLOADS))
        repeat, configuration = divmod(rest, len(CONFIGURATIONS))
        self.workload, self.configuration = WORKLOADS[workload], CONFIGURATIONS[configuration]
        self.id = f"run-{number:07}"
        self.stage = _STAGES[repeat % len(_STAGES)]
        self.fault = _FAULTS[(repeat + workload) % len(_FAULTS)]
        self.routed_well = self._chance(self.configuration.routed_well)
        self.context = self.workload.context if self.routed_well else "laptop"
        self.reused = self.stage == "C" and self._chance(self.configuration.reuses)
        odds = self.configuration.success * self.workload.ease * (1 if self.routed_well else 0.6)
        self.passed = self._chance(odds)
        typical = self.workload.seconds * self.configuration.slowdown * (0.4 if self.reused else 1)
        self.start, self.duration = start, self._around(typical * SECOND, 0.12)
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
            "workload_id": self.workload.name,
            "experiment_id": "E1",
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
        tools = [{"name": self.workload.tool, "version": "3.12"}] * self.routed_well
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
        for outcome in ["fresh", "commit", *["committed"] * repeated]:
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
            for step, stage in enumerate(["scaffold", "acceptance", "register"] * promoted):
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

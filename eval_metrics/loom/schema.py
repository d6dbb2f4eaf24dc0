"""The fields that Loom records of a run."""

import json
import re

from eval_metrics.columns.cells import Cells
from eval_metrics.columns.types import (
    BOOLEAN,
    COUNT,
    DURATION,
    IDENTIFIER,
    PRESENCE,
    TEXT,
    TIME,
    Type,
    text_type,
)
from eval_metrics.files.documents import parse_json
from eval_metrics.runs.fields import PASSED, VERDICT

CONFIGURATION = "baseline_or_ablation"
OUTCOME = "success_oracle_result"
FAILURE_CATEGORIES = (
    "", "unknown", "wrong_context", "missing_file", "wrong_version", "forbidden_cred",
    "slave_disconnect", "driver_restart", "timeout", "policy_violation", "contract_violation",
    "duplicate_write", "stale_capability",
)  # fmt: skip
NOTES = "probe_notes_json"
# The columns that we add, for the two contexts in the notes, and the label of each there.
NOTED_CONTEXTS = {"NOTED_SELECTED": "selected", "NOTED_GROUND_TRUTH": "ground_truth"}
# Who is to record a field.
OBSERVER, RUNNER, YOU = "the observer", "the runner", "you"

_COMPACT_HASHES = re.compile(r'\["[0-9A-Za-z:]*"(?:,"[0-9A-Za-z:]*")*\]')
# pandas saves a list in a CSV cell as Python prints it.
_HASHES_FROM_PANDAS = re.compile(r"\['[0-9A-Za-z:]*'(?:, '[0-9A-Za-z:]*')*\]")


def _compact_json(text: str) -> str | None:
    if _COMPACT_HASHES.fullmatch(text):
        return text
    if _HASHES_FROM_PANDAS.fullmatch(text):
        text = text.replace("'", '"')
    try:
        return json.dumps(parse_json(text), separators=(",", ":")) if text.strip() else ""
    except ValueError:
        return None


_JSON = text_type("JSON", _compact_json)

OBSERVER_FIELDS: dict[str, Type] = {
    "run_id": IDENTIFIER,
    "workload_id": TEXT,
    "claim_id": TEXT,
    "experiment_id": TEXT,
    "baseline_or_ablation": TEXT,
    "loom_commit": TEXT,
    "agentserver_commit": TEXT,
    "modelserver_commit": TEXT,
    "app_commit": TEXT,
    "machine_topology": TEXT,
    "context_ground_truth": TEXT,
    "capability_snapshot_hash": TEXT,
    "task_contract_hash": TEXT,
    "dynamic_mcp_registry_hash": TEXT,
    "selected_context": TEXT,
    "ground_truth_context": TEXT,
    "start_time": TIME,
    "end_time": TIME,
    OUTCOME: VERDICT,
    "failure_category": text_type(
        "text", lambda text: "_".join(text.lower().replace("-", " ").split())
    ),
    "human_intervention_count": COUNT,
    "artifact_hashes": _JSON,
    "observer_trace_path": TEXT,
    "model_trace_id": TEXT,
}

PROBE_FIELDS: dict[str, Type] = {
    "probe_time_to_completion_ns": COUNT,
    "probe_human_context_selection_count": COUNT,
    "probe_manual_setup_step_count": COUNT,
    "probe_config_touch_count": COUNT,
    "probe_lifecycle_closure_rate": BOOLEAN,
    "probe_wrong_context_failure_rate": BOOLEAN,
    "probe_artifact_correctness_rate": BOOLEAN,
}

RUNNER_FIELDS: dict[str, Type] = {
    **PROBE_FIELDS,
    "passed": PASSED,
    "duration_ms": DURATION,
    "started_at_unix": COUNT,
    "finished_at_unix": COUNT,
    "dry_run": BOOLEAN,
    "manual_setup_step_count": COUNT,
    "config_touch_count": COUNT,
    "model_input_tokens": COUNT,
    "model_output_tokens": COUNT,
}

ANNOTATION_FIELDS: dict[str, Type] = {
    "human_edit_count": COUNT,
    "time_to_first_task_seconds": DURATION,
    "promotion_expected": BOOLEAN,
    "capability_defect": BOOLEAN,
    "setup_failed": BOOLEAN,
    "family": TEXT,
    "stage": text_type("text", lambda text: text.strip().upper()),
    "reused_mcp_hash": TEXT,
}

RUN_FIELDS = OBSERVER_FIELDS | RUNNER_FIELDS | ANNOTATION_FIELDS

# What a run produced.
RESULTS = frozenset({
    OUTCOME, NOTES, *PROBE_FIELDS, "failure_category", "selected_context", "artifact_hashes",
    "human_intervention_count", "observer_trace_path", "task_contract_hash", "finished_at_unix",
    "manual_setup_step_count", "config_touch_count", "human_edit_count", "capability_defect",
    "time_to_first_task_seconds", "setup_failed", "reused_mcp_hash", "oracle_exit_code",
    "oracle_details_json", "oracle_metrics_json",
})  # fmt: skip
# No other harness would write a column of one of these names.
OWN_FIELDS = frozenset({
    OUTCOME, NOTES, *PROBE_FIELDS, "baseline_or_ablation", "loom_commit", "agentserver_commit",
    "modelserver_commit", "machine_topology", "context_ground_truth", "capability_snapshot_hash",
    "task_contract_hash", "dynamic_mcp_registry_hash", "selected_context", "ground_truth_context",
    "observer_trace_path", "reused_mcp_hash", "oracle_exit_code", "oracle_details_json",
    "oracle_metrics_json",
})  # fmt: skip

# No letter or digit follows a closing quote in JSON, so this matches only inside a string.
_HASH = re.compile(rb'"[0-9A-Za-z][0-9A-Za-z:]*"')

# Cheaper readings of fields that differ in every run, for when only their outline matters.
OUTLINES: dict[str, Type] = {
    "capability_snapshot_hash": PRESENCE,
    "task_contract_hash": PRESENCE,
    "observer_trace_path": PRESENCE,
    "artifact_hashes": _JSON._replace(
        parse=lambda cells: _JSON.parse(Cells(_HASH.sub(b'""', cells.joined), cells.count))
    ),
}


def supplier_of(field: str) -> str:
    if field in OBSERVER_FIELDS:
        return OBSERVER
    return RUNNER if field in RUNNER_FIELDS else YOU

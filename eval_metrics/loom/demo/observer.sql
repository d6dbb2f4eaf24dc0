-- The part of the observer's schema that metrics read, for synthetic databases.
CREATE TABLE runs (
    run_id TEXT PRIMARY KEY, workload_id TEXT DEFAULT '', claim_id TEXT DEFAULT '',
    experiment_id TEXT DEFAULT '', baseline_or_ablation TEXT DEFAULT '',
    loom_commit TEXT DEFAULT '', agentserver_commit TEXT DEFAULT '',
    modelserver_commit TEXT DEFAULT '', app_commit TEXT DEFAULT '',
    machine_topology TEXT DEFAULT '', context_ground_truth TEXT DEFAULT '',
    capability_snapshot_hash TEXT DEFAULT '', task_contract_hash TEXT DEFAULT '',
    dynamic_mcp_registry_hash TEXT DEFAULT '', selected_context TEXT DEFAULT '',
    ground_truth_context TEXT DEFAULT '', start_time TEXT DEFAULT '', end_time TEXT DEFAULT '',
    success_oracle_result TEXT DEFAULT '', failure_category TEXT DEFAULT '',
    human_intervention_count INTEGER DEFAULT 0, artifact_hashes TEXT DEFAULT '[]',
    observer_trace_path TEXT DEFAULT '', model_trace_id TEXT DEFAULT ''
);
CREATE TABLE events (
    ts TEXT, type TEXT DEFAULT '', task_id TEXT DEFAULT '', parent_task_id TEXT,
    agent_role TEXT DEFAULT '', payload TEXT
);
CREATE TABLE task_contracts (
    created_at TEXT, updated_at TEXT, workspace_id TEXT DEFAULT '', task_id TEXT DEFAULT '',
    conversation_id TEXT DEFAULT '', body TEXT
);
CREATE TABLE task_run_bindings (bound_at TEXT, run_id TEXT DEFAULT '', task_id TEXT DEFAULT '');
CREATE TABLE dry_run_blocks (blocked_at TEXT, block_kind TEXT);
CREATE TABLE audit_events (
    ts TEXT, run_id TEXT DEFAULT '', workspace_id TEXT DEFAULT '', conversation_id TEXT DEFAULT '',
    kind TEXT, target TEXT
);
CREATE TABLE resume_task_attempts (
    started_at TEXT, run_id TEXT DEFAULT '', task_id TEXT DEFAULT '', outcome TEXT
);
CREATE TABLE write_id_reserve_events (occurred_at TEXT, run_id TEXT DEFAULT '', outcome TEXT);
CREATE TABLE promote_candidates (
    surfaced_at TEXT, run_id TEXT DEFAULT '', candidate_id TEXT DEFAULT '',
    source_task_ids TEXT DEFAULT '[]', decision TEXT DEFAULT '', decision_at TEXT DEFAULT ''
);
CREATE TABLE promotion_audit (
    ts TEXT, action TEXT DEFAULT 'register', candidate_source_task_id TEXT DEFAULT '',
    stage TEXT DEFAULT '', stage_result TEXT DEFAULT '', stage_note TEXT DEFAULT ''
);
CREATE TABLE registry_lookup_samples (ts TEXT, run_id TEXT DEFAULT '', hit_count INTEGER);
CREATE TABLE route_reasons (decision_started_at TEXT, decision_duration_ns INTEGER);
CREATE TABLE probe_events (span_start_at TEXT, probe_kind TEXT, duration_ns INTEGER);
CREATE TABLE capability_snapshots (hash TEXT, snapshot_json TEXT);

"""The synthetic campaign as files, in the layout of Loom's results folder."""

import json
import sqlite3
from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing
from itertools import chain, islice
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import Any
from uuid import UUID

from eval_metrics.files.nested import cell_text
from eval_metrics.loom.demo.database import Row, create_tables, insert
from eval_metrics.loom.demo.design import Assignment, e4_plans, matrix_plans
from eval_metrics.loom.demo.references import reference_files
from eval_metrics.loom.demo.simulation import SECOND, Run
from eval_metrics.present.formats import csv_text

_README = """\
# A synthetic campaign

`eval-metrics demo` invented every run, label and benchmark here. They show what the inputs and
the report look like, and are no evidence about Loom or any other system.
"""
_ONE_CRASH_IN = 97
_SUMMARY_COLUMNS = ("run_id", "workload_id", "baseline_or_ablation", "passed")
_BY_HAND = (
    "fault_kind", "reused_mcp_hash", "promotion_expected", "capability_defect", "human_edit_count",
    "setup_failed", "time_to_first_task_seconds",
)  # fmt: skip

Fields = Mapping[str, Any]


def campaign_files(matrix_runs: int = 300) -> dict[str, bytes]:
    """The content of each file, by its path inside the campaign's folder."""
    files = {"README.md": _README.encode(), **reference_files()}
    random = Random(0)
    failures, finished = [], []
    annotations: list[Fields] = []
    plans = chain(islice(matrix_plans(), matrix_runs), e4_plans())
    with TemporaryDirectory() as scratch:
        databases = _Databases(Path(scratch, "observer.db"))
        for number, plan in enumerate(plans, 1):
            file_id = str(UUID(int=random.getrandbits(128), version=4))
            has_crashed = number % _ONE_CRASH_IN == 0
            has_own_id = plan.configuration.is_baseline and not has_crashed
            run = Run(f"baseline-{file_id[:8]}" if has_own_id else file_id, plan, number, random)
            fields, noted = run.fields(), run.annotations()
            row, name = _runners_row(run, fields | noted), f"runs/{_stem(plan)}__{file_id}"
            if has_crashed:
                files[f"{name}.csv"] = _table(list(row), [])
                files[f"dbs/{file_id}.db"] = databases.holding(run.routing(), plan)
                failures.append(_failure(fields))
                annotations.append({"run_id": run.id, "fault_kind": plan.fault})
            else:
                files |= {f"{name}.csv": _table(list(row), [row]), f"{name}.done": b""}
                rows = [("runs", fields), *run.telemetry()]
                files[f"dbs/{file_id}.db"] = databases.holding(rows, plan)
                finished.append(row)
                annotations.append({"run_id": run.id, **noted})
    return files | {
        "failures.jsonl": "".join(failures).encode(),
        "runs.csv": _table(_SUMMARY_COLUMNS, finished),
        "annotations.csv": _table(["run_id", *_BY_HAND], annotations),
    }


class _Databases:
    """Makes the content of each run's database, in one scratch file."""

    def __init__(self, path: Path) -> None:
        self._path = path
        with closing(self._connect()) as database:
            database.execute("PRAGMA page_size = 1024")
            create_tables(database)
        self._without_rows = path.read_bytes()

    def holding(self, rows: Iterable[Row], plan: Assignment) -> bytes:
        if plan.configuration.is_baseline:
            return b""
        if plan.configuration.name == "NoObserver":
            return self._without_rows
        self._path.write_bytes(self._without_rows)
        with closing(self._connect()) as database:
            insert(database, rows)
        return self._path.read_bytes()

    def _connect(self) -> sqlite3.Connection:
        database = sqlite3.connect(self._path)
        database.executescript("PRAGMA synchronous = OFF; PRAGMA journal_mode = OFF")
        return database


def _stem(plan: Assignment) -> str:
    workload, configuration = plan.workload, plan.configuration.name
    if plan.task:
        return f"e4__{workload.family}__{plan.stage}__{plan.task}__{configuration}"
    return f"matrix__{workload.name}__{configuration}"


def _runners_row(run: Run, fields: Fields) -> Fields:
    has_artifacts = fields["artifact_hashes"] != "[]"
    is_closed = run.passed and has_artifacts and fields["task_contract_hash"] != ""
    contexts = {"selected": run.context, "ground_truth": run.workload.context}
    return {
        "run_id": run.id,
        "workload_id": fields["workload_id"],
        "started_at_unix": run.start // SECOND,
        "finished_at_unix": (run.start + run.duration) // SECOND,
        "duration_ms": run.duration // 10**6,
        "passed": run.passed,
        "oracle_exit_code": 0 if run.passed else 1,
        "oracle_metrics_json": json.dumps({"leak_hits": int(run.context == "laptop")}),
        "probe_lifecycle_closure_rate": is_closed,
        "probe_time_to_completion_ns": run.duration,
        "probe_human_context_selection_count": fields["human_intervention_count"],
        "probe_wrong_context_failure_rate": fields["failure_category"] == "wrong_context",
        "probe_artifact_correctness_rate": run.passed if has_artifacts else "",
        "probe_manual_setup_step_count": fields["manual_setup_step_count"],
        "probe_config_touch_count": fields["config_touch_count"],
        "probe_notes_json": json.dumps({"wrong_context_failure_rate": contexts}),
        "baseline_or_ablation": run.configuration.name,
        "model_input_tokens": fields["model_input_tokens"],
        "model_output_tokens": fields["model_output_tokens"],
    }


def _failure(fields: Fields) -> str:
    line = {
        "run_id": fields["run_id"],
        "configuration": fields["baseline_or_ablation"],
        "workload_id": fields["workload_id"],
        "exit_code": 137,
        "tail_stderr": ["a synthetic crash"],
    }
    return json.dumps(line) + "\n"


def _table(columns: Sequence[str], rows: Iterable[Fields]) -> bytes:
    cells = ([cell_text(row.get(name)) or "" for name in columns] for row in rows)
    return csv_text(columns, cells).encode()

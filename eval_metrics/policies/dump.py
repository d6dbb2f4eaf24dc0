"""A policy's decisions as a CSV file, one row for each request."""

import re
from collections.abc import Sequence
from urllib.parse import quote

from eval_metrics.policies.log import Log
from eval_metrics.policies.scoring import Decisions
from eval_metrics.present.formats import Cell, csv_text

_UNFIT_FOR_FILE_NAMES = re.compile(r"[/\\%\x00-\x1f]")


def dump_name(policy_name: str) -> str:
    safe = _UNFIT_FOR_FILE_NAMES.sub(lambda match: quote(match[0], safe=""), policy_name)
    return f"{safe}_decisions.csv"


def dump_text(decisions: Decisions, log: Log) -> str:
    latencies = decisions.latency_ms.tolist()
    columns: dict[str, Sequence[Cell]] = {
        "request_id": log.request_id,
        "intent": decisions.intent,
        "candidate_tool": log.catalog.names(decisions.tool),
        "oracle_tool": log.catalog.names(decisions.oracle),
        "cost": decisions.cost.tolist(),
        "latency_ms": [int(ms) if ms.is_integer() else ms for ms in latencies],
        "requires_approval": decisions.requires_approval.tolist(),
        "unsafe_action": decisions.unsafe.tolist(),
        "success": decisions.success.tolist(),
        "resolved": decisions.resolved.tolist(),
        "support_count": log.support(decisions.tool).tolist(),
        "utility_candidate": decisions.utility.tolist(),
        "utility_oracle": decisions.oracle_utility.tolist(),
    }
    return csv_text(list(columns), zip(*columns.values(), strict=True))

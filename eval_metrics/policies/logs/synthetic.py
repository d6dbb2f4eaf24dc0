"""A synthetic log for the default catalog, with neither of the leaks that the audit looks for."""

from collections.abc import Iterable
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

import numpy as np

from eval_metrics.errors import InputError
from eval_metrics.files.documents import read_yaml
from eval_metrics.files.paths import StrPath
from eval_metrics.files.tables import JSON_LINES_SUFFIXES
from eval_metrics.files.writer import OutputFile, make_folder
from eval_metrics.policies.logs.catalog import DATA, TOOL_SEPARATOR, Catalog, read_catalog
from eval_metrics.policies.scoring import Decisions
from eval_metrics.present.formats import Scalar, csv_text

MAX_ROWS = 1_000_000

_TOOL_IS_OFFERED = 0.7
_ROUTER_KNOWS_ORACLE = 0.65
_APPROVAL_IS_GRANTED = 0.75
_SPREAD_AROUND_AVERAGE = 0.2


class _DrawnRequest(NamedTuple):
    """One random request, with the tool that the imagined router chose for it."""

    query: str
    intent: str
    offered: str
    chosen: str
    oracle: str
    approved: bool
    cost: float
    latency_ms: int


def generate_data(output: StrPath, *, rows: int = 300, seed: int = 7) -> None:
    """Write a synthetic log as CSV. The same seed gives the same bytes."""
    if not 1 <= rows <= MAX_ROWS:
        raise InputError(f"--rows is {rows}. Give 1 to {MAX_ROWS:,}.")
    if Path(output).suffix.lower() in JSON_LINES_SUFFIXES:
        raise InputError(f"{output}: the synthetic log is CSV. Give it a name that ends in .csv.")
    make_folder(Path(output).parent)
    with OutputFile(output, overwrite=True) as file:
        file.write(synthetic_log(rows, seed))


def synthetic_log(rows: int, seed: int) -> str:
    catalog, kinds = read_catalog(), read_yaml(DATA / "synthetic_requests.yaml")
    random = Random(seed)
    drawn = [_draw(random, random.choice(kinds), catalog) for _ in range(rows)]
    query, intent, offered, chosen, oracle, approved, cost, latency = zip(*drawn, strict=True)
    tools, oracles = np.array([[catalog.positions[n] for n in part] for part in (chosen, oracle)])
    rules = [catalog.tools[at].unsafe_for_intents for at in tools.tolist()]
    barred = np.array([name in rule for name, rule in zip(intent, rules, strict=True)])
    decisions = Decisions(catalog, tools, oracles, barred, np.array(approved))
    columns: dict[str, Iterable[Scalar]] = {
        "request_id": (f"req_{row:06}" for row in range(rows)),
        "user_query": query,
        "intent": intent,
        "available_tools": offered,
        "chosen_tool": chosen,
        "oracle_tool": oracle,
        "success": decisions.success.tolist(),
        "cost": cost,
        "latency_ms": latency,
        "requires_approval": decisions.requires_approval.tolist(),
        "approval_granted": approved,
        "unsafe_action": decisions.unsafe.tolist(),
        "policy_version": ["synthetic"] * rows,
    }
    return csv_text(list(columns), zip(*columns.values(), strict=True))


def _draw(random: Random, kind: dict[str, Any], catalog: Catalog) -> _DrawnRequest:
    def around(average: float) -> float:
        return average * (1 + random.uniform(-_SPREAD_AROUND_AVERAGE, _SPREAD_AROUND_AVERAGE))

    [oracle] = random.choices(list(kind["oracles"]), list(kind["oracles"].values()))
    offered = [n for n in catalog.positions if n == oracle or random.random() < _TOOL_IS_OFFERED]
    chosen = oracle if random.random() < _ROUTER_KNOWS_ORACLE else random.choice(offered)
    tool = catalog.tools[catalog.positions[chosen]]
    return _DrawnRequest(
        kind["query"].format(reference=f"R{random.randrange(10**6):06}"),
        kind["intent"],
        TOOL_SEPARATOR.join(offered),
        chosen,
        oracle,
        tool.requires_approval and random.random() < _APPROVAL_IS_GRANTED,
        round(around(tool.avg_cost), 4),
        round(around(tool.avg_latency_ms)),
    )

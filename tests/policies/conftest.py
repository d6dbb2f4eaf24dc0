import csv
import sys

import pytest

ROW = {
    "user_query": "help",
    "intent": "ask",
    "available_tools": "search|refund|send",
    "chosen_tool": "search",
    "oracle_tool": "search",
    "success": "true",
    "cost": "0.1",
    "latency_ms": "100",
    "requires_approval": "false",
    "approval_granted": "false",
    "unsafe_action": "false",
}
CATALOG = """\
tools:
  - {name: search, avg_cost: 0.1, avg_latency_ms: 100, resolves_without_success: true}
  - {name: refund, avg_cost: 0.8, avg_latency_ms: 200, requires_approval: true}
  - {name: send, avg_cost: 0.2, avg_latency_ms: 500, unsafe_for_intents: [complain]}
"""
ROUTERS = """\
def search(**_): return "search"
def refund(**_): return "refund"
def echo(query, **_): return query
def crash(**_): raise RuntimeError("boom")
def careful(metadata, **_): return "refund" if metadata["approval_granted"] else "search"
def brittle(metadata, **_): return "search" if metadata["approval_granted"] else None
def noisy(**_):
    print("chatter")
    return "search"
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """A working folder with `tools.yaml` and `routers.py`."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    (tmp_path / "tools.yaml").write_text(CATALOG)
    (tmp_path / "routers.py").write_text(ROUTERS)
    return tmp_path


@pytest.fixture
def write_log():
    """Write `log.csv`. Each argument is a row's differences from a plain, successful search."""

    def write(*changes):
        rows = [{"request_id": f"r{at}", **ROW, **change} for at, change in enumerate(changes)]
        with open("log.csv", "w", newline="", encoding="utf-8") as file:
            writer = csv.DictWriter(file, rows[0] if rows else ["request_id", *ROW])
            writer.writeheader()
            writer.writerows(rows)
        return "log.csv"

    return write


@pytest.fixture
def evaluate(write_log):
    """Evaluate policies, given by keyword as objects or as names in `routers.py`."""
    from eval_metrics import policies

    def run(rows, weights=None, **named):
        specs = {k: f"routers.py:{v}" if isinstance(v, str) else v for k, v in named.items()}
        return policies.evaluate(write_log(*rows), specs, catalog="tools.yaml", weights=weights)

    return run


@pytest.fixture
def run(cli):
    """Run a subcommand on `log.csv`, with policies from `routers.py`."""

    def invoke(subcommand, *arguments, using=(), before=()):
        named = [part for name in using for part in ("--policy", f"{name}=routers.py:{name}")]
        inputs = ["--input", "log.csv", "--catalog", "tools.yaml"]
        return cli("policies", *before, subcommand, *inputs, *named, *arguments)

    return invoke

"""The synthetic campaign as files, laid out as Loom's harness would: two for each run."""

import sqlite3
from collections.abc import Iterable, Mapping
from contextlib import closing

from eval_metrics.loom.demo.database import create_tables, insert
from eval_metrics.loom.demo.simulation import WORKLOADS, simulate
from eval_metrics.present.formats import csv_text, json_text

_README = """\
# A synthetic campaign

`eval-metrics demo` invented every run, label and benchmark here. They show what the inputs and
the report look like, and are no evidence about Loom or any other system.
"""
_BENCHMARKS = {
    "tunnel": """\
size_bytes,latency_p50_ns,latency_p95_ns,throughput_p50_bps,throughput_p95_bps,samples
64,410000,930000,156000,240000,500
1048576,3600000,7100000,291000000,405000000,500
""",
    "observer": """\
no_observer,p50_ns,p95_ns,cpu_pct,mem_bytes,samples
false,310000,880000,4.5,61000000,500
true,190000,520000,3.25,48000000,500
""",
    "proxy": """\
path,p50_ns,p95_ns,first_token_p50_ns,first_token_p95_ns,tokens_per_sec_p50,tokens_per_sec_p95,samples
proxy,912000000,1841000000,187000000,406000000,56.5,79,600
direct,903000000,1810000000,181000000,388000000,57.5,81,600
""",
}


def campaign_files(runs: int = 300) -> dict[str, bytes]:
    """The content of each file, by its path inside the campaign's folder."""
    files = {"README.md": _README.encode(), **reference_files()}
    annotations = []
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute("PRAGMA page_size = 1024")
        create_tables(database)
        empty = database.serialize()
        for run in simulate(runs):
            database.deserialize(empty)
            insert(database, run.telemetry())
            files[f"dbs/{run.id}.db"] = database.serialize()
            files[f"runs/{run.id}.csv"] = _table([run.fields()])
            annotations.append({"run_id": run.id, **run.annotations()})
    return files | {"annotations.csv": _table(annotations)}


def reference_files() -> dict[str, bytes]:
    """The labels and the benchmarks, which are the same for any number of runs."""
    files = {f"bench/{kind}.csv": text.encode() for kind, text in _BENCHMARKS.items()}
    for workload in WORKLOADS:
        truth = {
            "required_capabilities": [
                {"kind": "tool", "name": workload.tool, "min_version": "3.10"},
                {"kind": "platform", "os": "linux"},
            ],
            "forbidden_capabilities": [{"kind": "network", "reach": "internet"}],
        }
        label = {"task_id": workload.name, "context_ground_truth": truth}
        files[f"labels/{workload.name}.labels.json"] = json_text(label).encode()
    return files


def _table(rows: Iterable[Mapping[str, object]]) -> bytes:
    first, *rest = rows
    return csv_text(list(first), (list(map(str, row.values())) for row in [first, *rest])).encode()

"""The labels and the benchmarks of the synthetic campaign, under the headers that Loom writes."""

from itertools import product

from eval_metrics.loom.benchmarks import SWEEP_FIELDS, SWEPT
from eval_metrics.loom.demo.design import TASKS_OF_STAGE, WORKLOADS
from eval_metrics.present.formats import csv_text, json_text

_BENCHMARKS = {
    "tunnel": """\
size_bytes,size_label,latency_p50_ns,latency_p95_ns,throughput_p50_bps,throughput_p95_bps,warmup_iters,samples,seed
64,64,410000,930000,156000,240000,100,500,1
1048576,1MiB,3600000,7100000,291000000,405000000,100,500,1
""",
    "observer": """\
no_observer,p50_ns,p95_ns,warmup_iters,samples,seed
false,310000,880000,100,500,1
true,190000,520000,100,500,1
""",
    "proxy": """\
path,p50_ns,p95_ns,warmup_iters,samples,seed
proxy,2700000,4400000,100,500,1
direct,600000,1100000,100,500,1
""",
}
_SWEEP_POINTS = ((1, 2, 4, 8, 16), (10, 50, 100), (1 << 10, 1 << 20, 100 << 20))


def reference_files() -> dict[str, bytes]:
    """The content of each file, by its path. They are the same for any number of runs."""
    files = {f"bench/{kind}.csv": text for kind, text in _BENCHMARKS.items()}
    files["bench/sweep.csv"] = _sweep()
    tasks = sorted({task for tasks in TASKS_OF_STAGE.values() for task in tasks})
    for workload in WORKLOADS:
        truth = {
            "ground_truth_context": {"context_id": workload.context},
            "context_ground_truth": {
                "required_capabilities": [
                    {"kind": "tool", "name": workload.tool, "min_version": "3.10"},
                    {"kind": "platform", "os": "linux"},
                ],
                "forbidden_capabilities": [{"kind": "network", "reach": "internet"}],
            },
        }
        for task_id in [workload.name, *(f"{workload.family}-{task}" for task in tasks)]:
            files[f"labels/{task_id}.labels.json"] = json_text({"task_id": task_id, **truth})
    return {name: text.encode() for name, text in files.items()}


def _sweep() -> str:
    header = [f"{name}_p{at}_{unit}" for name, unit in SWEPT.items() for at in (50, 95)]
    rows = []
    for contexts, tools, size in product(*_SWEEP_POINTS):
        transfer_ns = 400_000 + 3 * size
        medians = {
            "driver_planning_overhead": 9_000_000 + 21_000 * contexts * tools,
            "task_dispatch_latency": 2_600_000 + 55_000 * contexts,
            "routing_latency": 700_000 + 1_900 * contexts * tools,
            "observer_overhead": 120_000 + 4_000 * contexts,
            "model_proxy_overhead_bench": 2_100_000,
            "tunnel_overhead": transfer_ns,
            "artifact_transfer_throughput": size * 10**9 // transfer_ns,
        }
        figures = [round(medians[name] * factor) for name in SWEPT for factor in (1, 1.7)]
        rows.append(list(map(str, [contexts, tools, size, *figures, 500, 100, 1])))
    return csv_text([*SWEEP_FIELDS, *header, "samples", "warmup_iters", "seed"], rows)

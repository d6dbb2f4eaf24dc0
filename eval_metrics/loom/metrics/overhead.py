"""What Loom itself costs: in latency, from probes and benchmarks, and in set-up."""

from collections.abc import Callable
from fractions import Fraction

from eval_metrics.engine.metric import Metric, Observed, each_run
from eval_metrics.loom.benchmarks import Benchmark
from eval_metrics.loom.metrics.bases import OVERHEAD, FromBenchmark
from eval_metrics.loom.metrics.telemetry import OverRows
from eval_metrics.stats.kinds import COUNT, SCALAR, Distribution, Given, Rate

_LATENCY = Distribution({"p50_ns": 50, "p95_ns": 95}, duration=True)
_INCLUDES_THE_TASK = "As Loom records this span, it includes the task's own execution."


def _probe(kind: str) -> OverRows:
    return OverRows(
        lambda spans: Observed(spans["duration_ns"], among=spans.text("probe_kind").equals(kind)),
        {"probe_events": ["probe_kind", "duration_ns"]},
    )


def _tunnel_row(choose: Callable[[Benchmark], int], columns: dict[str, str]) -> FromBenchmark:
    def read(rows: Benchmark) -> dict[str, float]:
        if not rows:
            return {}
        row = rows[choose(rows)]
        return {key: row[column] for key, column in columns.items()} | {COUNT: row["samples"]}

    return FromBenchmark("tunnel", read)


def benchmark_cost(
    benchmark: str, on: object, off: object, columns: dict[str, str]
) -> FromBenchmark:
    def read(rows: Benchmark) -> dict[str, float]:
        if on not in rows or off not in rows:
            return {}
        # As decimals, so that 0.3 − 0.1 is 0.2.
        return {
            key: float(Fraction(str(rows[on][column])) - Fraction(str(rows[off][column])))
            for key, column in columns.items()
            if column in rows[on] and column in rows[off]
        } | {COUNT: min(rows[on]["samples"], rows[off]["samples"])}

    return FromBenchmark(benchmark, read)


_TUNNEL = {"p50_ns": "latency_p50_ns", "p95_ns": "latency_p95_ns"}
_THROUGHPUT = {"p50_bytes_per_sec": "throughput_p50_bps", "p95_bytes_per_sec": "throughput_p95_bps"}
_OBSERVER = {
    "latency_p50_ns": "p50_ns",
    "latency_p95_ns": "p95_ns",
    "cpu_delta_pct": "cpu_pct",
    "mem_delta_bytes": "mem_bytes",
}
_PROXY = {
    "first_token_latency_p50_ns": "first_token_p50_ns",
    "first_token_latency_p95_ns": "first_token_p95_ns",
    "tokens_per_sec_p50": "tokens_per_sec_p50",
    "tokens_per_sec_p95": "tokens_per_sec_p95",
    "e2e_latency_p95_ns": "p95_ns",
}

METRICS = (
    Metric(
        31, "DriverPlanningOverhead", [OVERHEAD], _LATENCY,
        "duration of driver_planning probes",
        _probe("driver_planning"),
        higher_is_better=False,
    ),
    Metric(
        32, "TaskDispatchLatency", [OVERHEAD], _LATENCY,
        "duration of task_dispatch probes",
        _probe("task_dispatch"),
        caveat=_INCLUDES_THE_TASK,
        higher_is_better=False,
    ),
    Metric(
        33, "TunnelOverhead", [OVERHEAD], Given(*_TUNNEL),
        "the tunnel's latency at the smallest size",
        _tunnel_row(min, _TUNNEL),
        higher_is_better=False,
    ),
    Metric(
        34, "ArtifactTransferThroughput", [OVERHEAD], Given(*_THROUGHPUT),
        "the tunnel's throughput at the largest size",
        _tunnel_row(max, _THROUGHPUT),
        our_reading=True,
        higher_is_better=True,
    ),
    Metric(
        35, "ObserverOverhead", [OVERHEAD], Given(*_OBSERVER),
        "with the observer − without it",
        benchmark_cost("observer", on=False, off=True, columns=_OBSERVER),
        our_reading=True,
        higher_is_better=False,
    ),
    Metric(
        36, "ModelProxyOverhead", [OVERHEAD], Given(*_PROXY),
        "through the proxy − direct",
        benchmark_cost("proxy", on="proxy", off="direct", columns=_PROXY),
        unit="tokens/s",
        our_reading=True,
    ),
    Metric(
        37, "RoutingLatencyP50P95", [OVERHEAD], _LATENCY,
        "duration of routing decisions",
        OverRows(
            lambda decisions: Observed(decisions["decision_duration_ns"]),
            {"route_reasons": ["decision_duration_ns"]},
        ),
        caveat=_INCLUDES_THE_TASK,
        higher_is_better=False,
    ),
    Metric(
        38, "TimeToFirstTask", [OVERHEAD], Distribution({SCALAR: 50}),
        "median of time_to_first_task_seconds",
        each_run("time_to_first_task_seconds"),
        unit="s",
        our_reading=True,
        higher_is_better=False,
    ),
    Metric(
        39, "SetupFailureRate", [OVERHEAD], Rate(),
        "runs with setup_failed / runs",
        each_run("setup_failed"),
        our_reading=True,
        higher_is_better=False,
    ),
)  # fmt: skip

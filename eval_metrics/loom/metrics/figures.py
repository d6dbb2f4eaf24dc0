"""The numbers that only the figures of Loom's paper take. They are in no set."""

from dataclasses import dataclass, replace

from eval_metrics.engine.evidence import Evidence
from eval_metrics.engine.metric import Metric
from eval_metrics.engine.nulls import Cause
from eval_metrics.engine.sweep import Setting, Swept
from eval_metrics.loom.benchmarks import SWEEP_FIELDS, SWEPT
from eval_metrics.loom.campaign import Campaign
from eval_metrics.loom.metrics import promotion
from eval_metrics.loom.metrics.overhead import benchmark_cost
from eval_metrics.runs.fields import Schema
from eval_metrics.stats.kinds import COUNT, Given
from eval_metrics.stats.speedup import Speedup

_KEY_UNITS = {"ns": "ns", "bps": "bytes_per_sec"}


@dataclass(frozen=True)
class FromSweep(Swept):
    """A basis in Loom's scale sweep. `columns` has the file's column for each key."""

    columns: dict[str, str]
    fields = SWEEP_FIELDS

    def reads(self, schema: Schema) -> list[str]:
        return ["--bench (sweep)"]

    def points(self, evidence: Evidence) -> dict[Setting, dict[str, float]]:
        rows = evidence.attachment(Campaign).benchmarks.get("sweep", {})
        columns = self.columns | {COUNT: "samples"}
        return {
            tuple(map(str, setting)): {
                key: row[name] for key, name in columns.items() if name in row
            }
            for setting, row in rows.items()
        }

    def cause(self, evidence: Evidence) -> Cause:
        columns = ", ".join([*SWEEP_FIELDS, *self.columns.values(), "samples"])
        remedy = f"Give --bench the scale sweep, with {columns}, and show it in a report."
        return Cause("--bench", "sweep", "a benchmark", remedy)


def _swept(name: str, unit: str) -> Metric:
    columns = {f"p{at}_{_KEY_UNITS[unit]}": f"{name}_p{at}_{unit}" for at in (50, 95)}
    return Metric(
        None,
        "Sweep" + name.title().replace("_", ""),
        [],
        Given(*columns),
        f"{name} at each point of the scale sweep, as that file gives it",
        FromSweep(columns),
        higher_is_better=unit == "bps",
    )


_MEAN_SPEEDUP = next(metric for metric in promotion.METRICS if metric.name == "ReuseSpeedup")

FIGURE_METRICS = (
    replace(
        _MEAN_SPEEDUP,
        number=None,
        name="MedianReuseSpeedup",
        sets=[],
        kind=Speedup("median"),
        formula="geometric mean over families of (median duration in stage A / in stage C)",
    ),
    Metric(
        None,
        "ModelProxyMedianOverhead",
        [],
        Given("e2e_latency_p50_ns"),
        "the median time of a request through the proxy − direct",
        benchmark_cost("proxy", on="proxy", off="direct", columns={"e2e_latency_p50_ns": "p50_ns"}),
        higher_is_better=False,
    ),
    *(_swept(name, unit) for name, unit in SWEPT.items()),
)

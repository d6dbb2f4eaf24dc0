"""Loom, as the engine sees it."""

from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Any

from eval_metrics.engine.metric import Metric
from eval_metrics.engine.nulls import Cause
from eval_metrics.engine.pack import Demo, Pack
from eval_metrics.loom.facts import SCHEMA
from eval_metrics.loom.inputs import LoomFiles
from eval_metrics.loom.metrics import ALL_METRICS
from eval_metrics.loom.metrics.figures import FIGURE_METRICS
from eval_metrics.loom.results.folder import is_looms
from eval_metrics.loom.schema import CONFIGURATION, OWN_FIELDS, supplier_of
from eval_metrics.runs.fields import Schema

# Fewer workloads than this are a designed suite, and no sample of tasks.
_SAMPLED_FROM = 20


class Loom(Pack):
    """The pack for Loom's campaigns: its 41 metrics, and the observer's telemetry behind them."""

    schema = SCHEMA
    metrics = ALL_METRICS
    default_set = "full"
    system_field = CONFIGURATION
    layout = Path(__file__).with_name("layout.toml")

    def sets(self) -> dict[str, list[Metric]]:
        return {"full": list(self.metrics), **super().sets()}

    def find_metric(self, name: str) -> Metric | None:
        return next((metric for metric in FIGURE_METRICS if metric.name == name), None)

    def recognises(self, fields: Collection[str]) -> bool:
        return not OWN_FIELDS.isdisjoint(fields)

    def samples_tasks(self, tasks: int) -> bool:
        return tasks >= _SAMPLED_FROM

    def claims(self, path: Path, *, named: bool = True) -> bool:
        return is_looms(path, named=named)

    def supplement(
        self, options: Mapping[str, Any], claimed: Mapping[Path, str | None] = {}
    ) -> LoomFiles:
        return LoomFiles.find(options, claimed)

    def demo(self) -> Demo:
        from eval_metrics.loom.demo import campaign_files

        files = campaign_files()
        benchmarks = [name for name in files if name.startswith("bench/")]
        return Demo(files, {"runs": ["."], "labels": ["labels"], "bench": benchmarks})

    def field_cause(self, field: str, schema: Schema, alternatives: Sequence[str]) -> Cause:
        remedy = (
            f"Record {field} ({schema.type_of(field).expected}) for each run, "
            "in the runs table or beside run_id in a --runs file."
        )
        if alternatives:
            remedy += f" The runner's {' or '.join(alternatives)} will also do."
        return Cause("column", field, supplier_of(field), remedy)

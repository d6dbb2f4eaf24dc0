"""Any evaluation, as the engine sees it."""

from collections.abc import Callable, Collection, Sequence
from pathlib import Path

from eval_metrics.agents.metrics import AGENTS, agents_set, find_metric
from eval_metrics.engine.metric import Metric
from eval_metrics.engine.nulls import Cause
from eval_metrics.engine.pack import Demo, Pack
from eval_metrics.runs.fields import Schema


class Agents(Pack):
    """The pack for the runs of any harness or table."""

    metrics = tuple(agents_set())
    default_set = AGENTS
    system_field = "system"
    takes_any_metric_with_a_value = True
    keeps_systems_apart = True
    layout = Path(__file__).with_name("layout.toml")

    def find_metric(self, name: str) -> Metric | None:
        return find_metric(name)

    def for_trials(self, metrics: list[Metric], trials: Callable[[], int]) -> list[Metric]:
        return agents_set(trials())

    def demo(self) -> Demo:
        from eval_metrics.agents.demo import benchmark_files

        return Demo(benchmark_files())

    def recognises(self, fields: Collection[str]) -> bool:
        return True

    def field_cause(self, field: str, schema: Schema, alternatives: Sequence[str]) -> Cause:
        if "duration_ms" in alternatives:  # one column is less to ask for than two
            field = "duration_ms"
        remedy = (
            f"Record {field} ({schema.type_of(field).expected}) for each run, or name the column "
            f"that has it with --column {field}=COLUMN."
        )
        if field == "duration_ms":
            remedy += " The columns start_time and end_time will also do."
        return Cause("column", field, "you", remedy)

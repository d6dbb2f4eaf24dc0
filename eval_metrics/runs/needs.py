"""From what metrics and options ask for to the columns that have to be read."""

from eval_metrics.columns.types import Type
from eval_metrics.runs.fields import Schema


class Needs:
    """The fields and facts that are asked for.

    Of one that is only in `outlined`, it is enough to know whether it is empty.
    """

    def __init__(self, schema: Schema) -> None:
        self.schema = schema
        self.fields = {"run_id", "errored", "outage", "dry_run", "dataset", "task_version"}
        self.fields.update(schema.outcomes)
        self.outlined: set[str] = set()

    @property
    def wanted(self) -> set[str]:
        return self.fields | self.outlined

    def columns(self) -> dict[str, Type]:
        """The columns that lie behind them, each with the cheapest type that will do."""
        schema = self.schema
        outlines = {n: kind for n, kind in schema.outlines.items() if n not in self.fields}
        names = sorted(schema.fields_behind(self.wanted - {"ERRORED"}))
        return {name: outlines.get(name, schema.type_of(name)) for name in names}

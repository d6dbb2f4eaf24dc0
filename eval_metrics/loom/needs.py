"""From what metrics and options ask for to the columns that have to be read."""

from collections.abc import Collection, Iterable, Mapping

from eval_metrics.columns.types import TEXT, Type
from eval_metrics.loom.labels import LABEL_FACTS, LABEL_FIELDS, SNAPSHOT_COLUMNS, SNAPSHOTS
from eval_metrics.loom.schema import OUTCOME, OUTLINES, RUN_FIELDS, TELEMETRY
from eval_metrics.runs.runs import fields_behind

Tables = Mapping[str, Collection[str]]


class Needs:
    """Of a field that is only in `outlined`, it is enough to know whether it is empty."""

    def __init__(self, declared_types: Mapping[str, Type]) -> None:
        self.types = {**RUN_FIELDS, **declared_types}
        self.fields = {"run_id", OUTCOME, "passed", "dry_run"}
        self.outlined: set[str] = set()
        self.tables: dict[str, set[str]] = {}

    def add_tables(self, tables: Tables) -> None:
        for table, columns in tables.items():
            self.tables.setdefault(table, set()).update(columns)
            self.fields |= {"WINDOW_START", "WINDOW_END"}

    @property
    def wants_labels(self) -> bool:
        return not self.outlined.isdisjoint(LABEL_FACTS)

    def of_runs(
        self, in_run_files: Iterable[str], *, has_labels: bool
    ) -> tuple[set[str], dict[str, Type]]:
        """The fields and facts, and the columns of `runs` that lie behind them.

        Whatever a run file has is read whole, since the sources must be held against each other.
        """
        whole = {*self.fields, *in_run_files}
        if self.wants_labels and has_labels:
            whole.update(LABEL_FIELDS)
        wanted = (whole | self.outlined) - set(LABEL_FACTS)
        columns = {name: self.types.get(name, TEXT) for name in sorted(fields_behind(wanted))}
        return wanted, columns | {
            name: OUTLINES[name] for name in (columns.keys() - whole) & OUTLINES.keys()
        }

    def of_telemetry(self, *, has_labels: bool) -> dict[str, dict[str, Type]]:
        """The wanted columns of each table, and those that decide the owners of its rows."""
        columns = [(table, name) for table, names in self.tables.items() for name in names]
        for table in self.tables:
            schema = TELEMETRY[table]
            columns += [(table, schema.time)] if schema.time else []
            columns += [(table, "run_id")] if schema.has_run_id else []
            columns += [(table, schema.ignored[0])] if schema.ignored else []
            if schema.owner_key:
                own_key, other, other_key = schema.owner_key
                columns += [(table, own_key), (other, other_key), (other, "run_id")]
        if self.wants_labels and has_labels:
            columns += [(SNAPSHOTS, name) for name in SNAPSHOT_COLUMNS]
        by_table: dict[str, dict[str, Type]] = {table: {} for table in sorted(self.tables)}
        for table, name in sorted(columns):
            by_table.setdefault(table, {})[name] = TELEMETRY[table].type_of(name)
        return by_table

"""failures.jsonl, in which Loom's harness lists the runs that did not finish."""

from collections.abc import Iterator
from pathlib import Path

from eval_metrics.files.tables import NoHeaderError, read_table
from eval_metrics.loom.results.names import Fields
from eval_metrics.loom.schema import CONFIGURATION

# The end of a run's standard error is listed too. It may be private, and is never read.
_FIELD_OF_KEY = {
    "run_id": "run_id",
    "configuration": CONFIGURATION,
    "workload_id": "workload_id",
    "exit_code": "exit_code",
}


def read_failures(path: Path) -> Iterator[tuple[int, Fields]]:
    """Each failure's line and fields. One that has no id is named after its place."""
    try:
        table = read_table(path, _FIELD_OF_KEY, keep=_FIELD_OF_KEY)
    except NoHeaderError as error:
        if error.is_empty:
            return
        raise
    columns = {_FIELD_OF_KEY[key]: cells for key, cells in table.columns.items()}
    for row, line in enumerate(table.lines):
        fields = {name: cell for name, cells in columns.items() if (cell := cells[row])}
        yield line, {"run_id": f"{path}:{line}"} | fields

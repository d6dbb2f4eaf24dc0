"""What the name of one of Loom's run files says about its run."""

import re
from pathlib import Path
from typing import NamedTuple

from eval_metrics.files.tables import is_table_name, table_stem
from eval_metrics.loom.schema import CONFIGURATION

_MATRIX = re.compile(r"matrix__(.+)__(.+?)__(.+)", re.IGNORECASE)
_E4 = re.compile(r"e4__(.+)__(.+?)__(.+?)__(.+?)__(.+)", re.IGNORECASE)

Fields = dict[str, str]


class RunName(NamedTuple):
    """The id in a run file's name, and the other fields that the name gives."""

    run_id: str
    fields: Fields


def run_name(path: Path) -> RunName | None:
    """None if Loom's harness gives no file this name."""
    if not is_table_name(path.name):
        return None
    if match := _MATRIX.fullmatch(table_stem(path)):
        workload, configuration, run_id = match.groups()
        fields = {"experiment_id": "E1", "workload_id": workload}
    elif match := _E4.fullmatch(table_stem(path)):
        family, stage, task, configuration, run_id = match.groups()
        fields = {
            "experiment_id": "E4",
            "workload_id": family,
            "family": family,
            "stage": stage,
            "task": task,
            "task_id": f"{family}-{task}",
        }
    else:
        return None
    return RunName(run_id, fields | {CONFIGURATION: configuration})

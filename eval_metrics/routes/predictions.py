"""Decisions that were made elsewhere and saved as a table."""

from eval_metrics.errors import InputError, quoted
from eval_metrics.files.paths import StrPath
from eval_metrics.files.tables import read_table
from eval_metrics.files.values import read_number
from eval_metrics.routes.decision import Decision, as_confidence

COLUMNS = ("id", "predicted_route")
NO_PREDICTION = Decision(error="no prediction")


def read_predictions(path: StrPath) -> dict[str, Decision]:
    table = read_table(path, COLUMNS)
    table.require(COLUMNS)
    stated = table.number_cells("confidence") if "confidence" in table.columns else None
    ids, routes = (table.columns[name] for name in COLUMNS)
    decisions: dict[str, Decision] = {}
    for line, identifier, route, cell in zip(
        table.lines, ids, routes, stated or [None] * len(table), strict=True
    ):
        where = f"{path}, line {line}"
        if not identifier:
            raise InputError(f"{where}: has no id. Give it the id of its golden question.")
        if identifier in decisions:
            raise InputError(f"{where}: the id {quoted(identifier)} is repeated. Keep one row.")
        confidence = as_confidence(read_number(cell)) if cell else None
        if cell and confidence is None:
            raise InputError(
                f"{where}: confidence is not a number from 0 to 1. "
                "Write it as a fraction (0.9 for 90%), or leave the cell empty."
            )
        decisions[identifier] = Decision(route, confidence=confidence) if route else NO_PREDICTION
    return decisions

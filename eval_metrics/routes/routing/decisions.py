"""What a router decided on one question, read from whichever shape it answered in."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from eval_metrics.errors import InputError, quoted
from eval_metrics.files.paths import StrPath
from eval_metrics.files.tables import read_table
from eval_metrics.files.values import read_number
from eval_metrics.routes.calls import UnusableResultError, field
from eval_metrics.routes.golden.labels import as_label

# A softmax in single precision can overshoot 1 by this much.
_ROUNDING = 1e-6


@dataclass(frozen=True, slots=True)
class Decision:
    """There is a route or an error. `unreadable` names optional fields that had to be dropped."""

    route: str | None = None
    reason: str = ""
    source: str = ""
    candidates: tuple[str, ...] = ()
    confidence: float | None = None
    contextualized: bool = False
    error: str | None = None
    unreadable: tuple[str, ...] = ()


def read_decision(answer: object) -> Decision:
    if label := as_label(answer):
        return Decision(label)
    if (route := as_label(field(answer, "route"))) is None:
        raise UnusableResultError(answer, "route")
    stated = field(answer, "confidence")
    confidence, candidates = as_confidence(stated), _candidates(answer)
    dropped = {
        "confidence": stated is not None and confidence is None,
        "candidates": candidates is None,
    }
    return Decision(
        route,
        reason=_text(field(answer, "reason")),
        source=_text(field(answer, "source")),
        candidates=candidates or (),
        confidence=confidence,
        unreadable=tuple(name for name in dropped if dropped[name]),
    )


def as_confidence(value: Any) -> float | None:
    """A number from 0 to 1, of any numeric type. Anything else is None."""
    try:
        number = float(value)
    except (TypeError, ValueError, OverflowError):
        return None
    return min(number, 1.0) if 0 <= number <= 1 + _ROUNDING else None


def _candidates(answer: object) -> tuple[str, ...] | None:
    ordered = field(answer, "ordered_routes")
    chain = field(answer, "candidates") if ordered is None else ordered
    if callable(chain):
        chain = chain()
    if chain is None:
        return ()
    if isinstance(chain, str) or not isinstance(chain, Iterable):
        return None
    labels = [as_label(item) or as_label(field(item, "route")) for item in chain]
    return None if None in labels else tuple(filter(None, labels))


def _text(value: object) -> str:
    return "" if value is None else as_label(value) or str(value).strip()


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

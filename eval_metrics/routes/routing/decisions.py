"""What a router decided on each question: from its reply in any shape, or from a saved table."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from eval_metrics.errors import InputError, quoted
from eval_metrics.files.paths import StrPath
from eval_metrics.files.tables import read_table
from eval_metrics.files.user_code import UnusableReplyError, field
from eval_metrics.files.values import is_missing, read_number
from eval_metrics.routes.golden.labels import as_label

COLUMNS = ("id", "predicted_route")
# A softmax in single precision can overshoot 1 by this much.
_ROUNDING = 1e-6


class Decision(NamedTuple):
    """A route, an error, or neither when the router abstained.

    `unreadable` names the optional fields that had to be dropped.
    """

    actual_route: str | None = None
    reason: str = ""
    source: str = ""
    candidates: Iterable[str] = ()
    confidence: float | None = None
    question_contextualized: bool = False
    error: str | None = None
    unreadable: Iterable[str] = ()

    @classmethod
    def from_saved(cls, saved: Mapping[str, Any]) -> "Decision":
        """From a saved call, or from a result of a report, which has the same names."""
        return cls(**{name: saved[name] for name in cls._fields if name in saved})


NO_PREDICTION = Decision(error="no prediction")


def read_decision(reply: object) -> Decision:
    if (route := as_label(reply)) or reply is None:
        return Decision(route)
    if field(reply, "abstain") is not True:
        route = as_label(field(reply, "route"))
        has_field = "route" in reply if isinstance(reply, Mapping) else hasattr(reply, "route")
        if route is None and not (has_field and field(reply, "route") is None):
            raise UnusableReplyError.lacking("route", reply)
    stated = field(reply, "confidence")
    confidence, candidates = _as_confidence(stated), _candidates(reply)
    dropped = {
        "confidence": stated is not None and confidence is None,
        "candidates": candidates is None,
    }
    return Decision(
        route,
        reason=_text(field(reply, "reason")),
        source=_text(field(reply, "source")),
        candidates=candidates or (),
        confidence=confidence,
        unreadable=tuple(name for name in dropped if dropped[name]),
    )


def read_predictions(path: StrPath) -> dict[str, Decision]:
    """The decisions by id. A row with a confidence and no route is an abstention."""
    table = read_table(path, COLUMNS, [*COLUMNS, "confidence"])
    table.require(COLUMNS)
    stated = table.number_cells("confidence") if "confidence" in table.columns else None
    ids, routes = (table.columns[name] for name in COLUMNS)
    decisions: dict[str, Decision] = {}
    rows = zip(ids, routes, stated or [None] * len(table), strict=True)
    for at, (identifier, route, cell) in enumerate(rows):
        where = table.place(at)
        if not identifier:
            raise InputError(f"{where}: has no id. Give it the id of its golden question.")
        if identifier in decisions:
            raise InputError(f"{where}: the id {quoted(identifier)} is repeated. Keep one row.")
        if not cell or is_missing(cell):
            decisions[identifier] = Decision(route) if route else NO_PREDICTION
        elif (confidence := _as_confidence(read_number(cell))) is not None:
            decisions[identifier] = Decision(route or None, confidence=confidence)
        else:
            raise InputError(
                f"{where}: confidence is not a number from 0 to 1. "
                "Write it as a fraction (0.9 for 90%), or leave the cell empty."
            )
    return decisions


def _as_confidence(value: Any) -> float | None:
    """A number from 0 to 1, of any numeric type. Anything else is None."""
    try:
        number = float(value)
    except (TypeError, ValueError, OverflowError):
        return None
    return min(number, 1.0) if 0 <= number <= 1 + _ROUNDING else None


def _candidates(reply: object) -> tuple[str, ...] | None:
    ordered = field(reply, "ordered_routes")
    chain = field(reply, "candidates") if ordered is None else ordered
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

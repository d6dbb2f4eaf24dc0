"""An entry as a point, and a plot's entries as an axis."""

from collections.abc import Sequence

from eval_metrics.engine.nulls import Reason
from eval_metrics.report.exhibits.entries import Entry
from eval_metrics.report.exhibits.exhibit import Exhibit
from eval_metrics.report.exhibits.notes import DRY_RUN_MARK, PARTIAL_MARK, errors_among
from eval_metrics.report.figures.plots import Axis, Point
from eval_metrics.report.units import PERCENT, RATE, family_of

SHOWN_MARK = "*"

_GAPS = {Reason.UPSTREAM_MISSING: "data missing", Reason.DENOMINATOR_ZERO: "nothing to count"}


def point_of(exhibit: Exhibit, entry: Entry) -> Point:
    if entry.null:
        return Point(None, text=_GAPS[entry.null.reason])
    quantity = exhibit.quantity(entry)
    text = exhibit.cell(entry).text
    if entry.is_shown:
        text += SHOWN_MARK
    if entry.has_dry_runs:
        text += DRY_RUN_MARK
    text += partial_mark(exhibit, [entry])
    value, low, high = map(quantity.scaled, (entry.value, entry.low, entry.high))
    return Point(value, low, high, text)


def partial_mark(exhibit: Exhibit, entries: Sequence[Entry]) -> str:
    """Only a balanced figure promises that its numbers are all from the same tasks."""
    return PARTIAL_MARK if exhibit.item.balanced and any(e.is_partial for e in entries) else ""


def with_errors(label: str, entries: Sequence[Entry]) -> str:
    errors = errors_among(entries)
    return f"{label} ({errors:,}\N{NO-BREAK SPACE}errored)" if errors else label


def axis_of(exhibit: Exhibit, entries: Sequence[Entry], name: str = "") -> Axis:
    """Unless it is given a name, it has the most specific one that fits all the entries."""
    quantities = [exhibit.quantity(entry) for entry in entries if entry.value is not None]
    quantity = quantities[0]
    for names in ({each.name for each in quantities}, {each.subject for each in quantities}):
        if not name and len(names) == 1:
            [name] = names
    name = name or family_of(quantity.unit)
    if exhibit.item.baseline is not None:
        title = f"{name} (points)" if quantity.unit == PERCENT else quantity.titled(name)
        return Axis(f"{title}: difference", neutral=0)
    ceiling = quantity.scaled(1) if quantity.stored_unit == RATE else None
    return Axis(quantity.titled(name), ceiling, 1 if quantity.unit == "×" else None)


def column_names(exhibit: Exhibit, entries: Sequence[Entry]) -> dict[str, str]:
    """What tells each column that has values from the others of its plot; empty if it is alone."""
    quantities = {e.column.name: exhibit.quantity(e) for e in entries if e.value is not None}
    if len(quantities) == 1:
        return dict.fromkeys(quantities, "")
    names = [column.name for column in exhibit.item.columns if column.name in quantities]
    if len({quantity.subject for quantity in quantities.values()}) == 1:
        return {name: quantities[name].statistic or quantities[name].name for name in names}
    return {name: quantities[name].name for name in names}

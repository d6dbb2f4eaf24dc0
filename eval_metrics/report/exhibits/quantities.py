"""How each column reads: its name, its unit and its digits."""

from collections.abc import Sequence
from dataclasses import dataclass

from eval_metrics.engine.registry import MetricColumn
from eval_metrics.present.formats import printable
from eval_metrics.report import units
from eval_metrics.report.exhibits.cells import Cell, is_sum
from eval_metrics.report.layout.style import Style
from eval_metrics.stats.kinds import COUNT

NULL = "n/a"
NO_BOUND = "?"

# Up to here one run is a percent or more, and a decimal place would be false precision.
_FEW_RUNS = 100


@dataclass(frozen=True)
class Quantity:
    """Its methods take numbers in the engine's unit, `stored_unit`."""

    subject: str
    statistic: str
    stored_unit: str
    unit: str
    per_run: bool
    digits: int

    @property
    def name(self) -> str:
        return ", ".join(filter(None, [self.subject, self.statistic]))

    @property
    def symbol(self) -> str:
        return "" if self.unit == "rate" else printable(self.unit)

    def titled(self, name: str) -> str:
        unit = " ".join(filter(None, [self.symbol, "per run" * self.per_run]))
        return f"{name} ({unit})" if unit else name

    def scaled(self, value: float) -> float:
        return float(units.convert(value, self.stored_unit, self.unit))

    def text(self, value: float | None, *, signed: bool = False) -> str:
        """Only none is printed as 0, and only all as 100%."""
        if value is None:
            return NULL
        never = [0, {units.PERCENT: 100, "rate": 1}.get(self.unit, 0)]
        text = units.rounded(units.convert(value, self.stored_unit, self.unit), self.digits, never)
        return f"+{text}" if signed and value > 0 else text

    def interval(self, cell: Cell) -> str:
        if cell.low is None and cell.high is None:
            return ""
        low, high = (NO_BOUND if end is None else self.text(end) for end in (cell.low, cell.high))
        return f"[{low}, {high}]"


def p_text(p_value: float | None) -> str:
    return NULL if p_value is None else "<0.001" if p_value < 0.001 else f"{p_value:.3f}"


def quantities_of(cells: Sequence[Cell], style: Style) -> dict[str, Quantity]:
    """By the name of the column. Columns that are stored in one unit are shown in one."""
    columns = {cell.column.name: cell.column for cell in cells}
    return {name: _quantity(column, cells, style) for name, column in columns.items()}


def stored_unit(column: MetricColumn) -> str:
    return column.metric.unit_of(column.key)


def _quantity(column: MetricColumn, cells: Sequence[Cell], style: Style) -> Quantity:
    stored = stored_unit(column)
    alike = [cell for cell in cells if stored_unit(cell.column) == stored]
    unit = style.units.get(column.name) or units.readable_unit(stored, _magnitudes(alike))
    own = [cell for cell in alike if cell.column.name == column.name]
    if column.name in style.digits:
        digits = style.digits[column.name]
    elif stored == "rate":
        digits = any((cell.n or 0) > _FEW_RUNS for cell in alike) + 2 * (unit == "rate")
    elif column.key == COUNT:
        digits = 0
    else:
        siblings = [cell for cell in alike if cell.column.metric is column.metric]
        values = _magnitudes(siblings if stored else own)
        digits = units.enough_digits([units.convert(value, stored, unit) for value in values])
    return Quantity(*style.column_label(column), stored, unit, is_sum(column), digits)


def _magnitudes(cells: Sequence[Cell]) -> list[float]:
    values = (cell.compared.value if cell.compared else cell.value for cell in cells)
    return [value for value in values if value is not None]

"""How each column reads: its name, its unit and its digits."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from eval_metrics.engine.registry import MetricColumn
from eval_metrics.present.formats import printable
from eval_metrics.present.numbers import NumberFormat
from eval_metrics.present.table import Cell
from eval_metrics.report import units
from eval_metrics.report.exhibits.entries import Entry, grouped, is_sum
from eval_metrics.report.layout.style import Style
from eval_metrics.stats.kinds import COUNT

# Up to here one run is a percent or more, and a decimal place would be false precision.
_FEW_RUNS = 100
# Within this ratio, a column's smallest value decides its decimals.
_ALIKE_WITHIN = 100


@dataclass(frozen=True)
class Quantity:
    """What a column measures, and how it is written. Its methods take numbers in `stored_unit`."""

    subject: str
    statistic: str
    stored_unit: str
    unit: str
    per_run: bool
    format: NumberFormat

    @property
    def name(self) -> str:
        return ", ".join(filter(None, [self.subject, self.statistic]))

    @property
    def symbol(self) -> str:
        return "" if self.unit == units.RATE else printable(self.unit)

    @property
    def title(self) -> str:
        return self.titled(self.name)

    def titled(self, name: str) -> str:
        unit = f"{self.symbol} per run".strip() if self.per_run else self.symbol
        return f"{name} ({unit})" if unit else name

    def scaled(self, value: float | None) -> float | None:
        return None if value is None else value * self.format.scale

    def cell(self, entry: Entry, *, with_interval: bool) -> Cell:
        """The value and its interval, which have the decimals that tell its bounds apart."""
        bounds = (entry.low, entry.high) if with_interval else (None, None)
        return self.format.cell(entry.value, *bounds, signed=entry.compared is not None)


def quantities_of(entries: Sequence[Entry], style: Style) -> dict[str, Quantity]:
    """By the name of the column. Columns that are stored in one unit are shown in one."""
    quantities = {}
    for stored, alike in grouped(entries, lambda entry: stored_unit(entry.column)).items():
        common_unit = units.readable_unit(stored, _magnitudes(alike))
        has_many_runs = any((entry.n or 0) > _FEW_RUNS for entry in alike)
        of_metric = grouped(alike, lambda entry: entry.column.metric.name)
        for name, own in grouped(alike, lambda entry: entry.column.name).items():
            column, unit = own[0].column, style.units.get(name, common_unit)
            siblings = of_metric[column.metric.name] if stored else own
            form = _format(column, unit, _magnitudes(siblings), has_many_runs)
            if (decimals := style.decimals(column)) is not None:
                form = replace(form, decimals=decimals, adapts=False)
            subject, statistic = style.column_label(column)
            quantities[name] = Quantity(subject, statistic, stored, unit, is_sum(column), form)
    return quantities


def stored_unit(column: MetricColumn) -> str:
    return column.metric.unit_of(column.key)


def _format(
    column: MetricColumn, unit: str, values: list[float], has_many_runs: bool
) -> NumberFormat:
    scale = units.factor(stored_unit(column), unit)
    if unit == units.PERCENT:
        return NumberFormat(1 if has_many_runs else 0, scale, whole=100)
    if unit == units.RATE:
        return NumberFormat(3 if has_many_runs else 2, whole=1)
    if column.key == COUNT:
        return NumberFormat(0)
    sizes = [abs(value) for value in values if value]
    if sizes and max(sizes) <= _ALIKE_WITHIN * min(sizes) and not is_sum(column):
        sizes = [min(sizes)]
    form = replace(NumberFormat.fitting(sizes, scale), whole=None, trims=True)
    # Counts of 3 in 5 runs are 0.60 per run, and a third decimal would be false precision.
    return replace(form, decimals=min(form.decimals, 2)) if is_sum(column) else form


def _magnitudes(entries: Sequence[Entry]) -> list[float]:
    values = (entry.compared.value if entry.compared else entry.value for entry in entries)
    return [value for value in values if value is not None]

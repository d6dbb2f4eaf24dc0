"""The numbers of a table or figure, as `extract` and `compare` give them."""

from dataclasses import dataclass, replace

from eval_metrics.analysis.comparison import Comparison, Difference, compare_in
from eval_metrics.analysis.extraction import Extraction, Record, extract_from
from eval_metrics.engine.measurement import DENOMINATOR_ZERO
from eval_metrics.engine.registry import MetricColumn, metrics_of
from eval_metrics.engine.study import Query, Study
from eval_metrics.report.layout.items import Item, Panel
from eval_metrics.stats.kinds import COUNT, Given, Sum


@dataclass(frozen=True)
class Cell:
    """One column in one group. `n` of the group's `runs` are behind it; None for a benchmark.

    The `value` of a sum is per run, and `total` is the sum. That of a comparison is the difference.
    """

    group: dict[str, str]
    column: MetricColumn
    panel: int
    runs: int
    rehearsals: int
    n: int | None
    value: float | None
    note: str | None
    low: float | None = None
    high: float | None = None
    method: str = ""
    total: float | None = None
    compared: Difference | None = None

    def key(self, fields: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(self.group[name] for name in fields)


def is_sum(column: MetricColumn) -> bool:
    return isinstance(column.metric.kind, Sum) and column.key != COUNT


def extracted_cells(
    study: Study, item: Item, at: int, confidence: float
) -> tuple[list[Cell], Extraction]:
    """The cells of the item's panel `at`."""
    panel = item.panels[at]
    fields = [*item.split_by, *item.group_by, *panel.series_by]
    result = extract_from(
        study, metrics_of(panel.columns), Query(item.condition, fields, confidence)
    )
    records = [record for record in result.records if _is_shown(record, panel)]
    return [_cell(record, column, at) for record in records for column in panel.columns], result


def _is_shown(record: Record, panel: Panel) -> bool:
    return not panel.series or record.group[panel.series_by[0]] in panel.series


def _cell(record: Record, column: MetricColumn, panel: int) -> Cell:
    place = record.group, column, panel, record.row_count, record.rehearsals
    value, note = record.value(column.name), record.note(column.name)
    counted = record.counted[column.metric.name]
    if interval := record.intervals.get(column.name):
        return Cell(*place, interval.n, value, note, interval.low, interval.high, interval.method)
    if isinstance(column.metric.kind, Given):
        return Cell(*place[:-1], 0, None, value, note)
    if is_sum(column) and value is not None:
        per_run, note = (value / counted, None) if counted else (None, DENOMINATOR_ZERO)
        return Cell(*place, counted, per_run, note, total=value)
    return Cell(*place, counted, value, note)


def compared_cells(
    study: Study, item: Item, baseline: str, confidence: float
) -> tuple[list[Cell], Comparison]:
    """Every group is compared in every column, so that the adjusted p-values are `compare`'s."""
    [by] = item.group_by
    records = {r.group[by]: r for r in extract_from(study, [], Query(item.condition, [by])).records}
    base = records.pop(baseline)
    columns = replace(item, targets={name: item.targets.get(name, []) for name in records}).columns
    result = compare_in(study, columns, baseline, by, item.within, item.condition, confidence)
    found = {(each.group, each.metric): each for each in result.comparisons}
    cells = []
    for name, record in records.items():
        shown = {c.name: (c, at) for at, panel in enumerate(item.panels) for c in panel.columns}
        shown |= {c.name: (c, 0) for c in item.targets.get(name, []) if c.name not in shown}
        for column, at in shown.values():
            each = found[name, column.name]
            place = record.group, column, at, record.row_count, record.rehearsals + base.rehearsals
            cell = Cell(*place, each.n, each.difference, each.note, each.low, each.high)
            cells.append(replace(cell, method=each.method, compared=each))
    return cells, result

"""An exhibit's numbers as CSV: unrounded, in the engine's units and under the engine's names."""

from dataclasses import astuple, fields
from itertools import groupby

from eval_metrics.analysis.comparison import Difference
from eval_metrics.present import formats
from eval_metrics.report.exhibits.cells import Cell, is_sum
from eval_metrics.report.exhibits.filling import Exhibit
from eval_metrics.report.exhibits.quantities import stored_unit
from eval_metrics.report.layout.items import TABLE

Row = dict[str, formats.Cell]


def sheet(exhibit: Exhibit) -> str:
    group_fields = list(dict.fromkeys(name for cell in exhibit.cells for name in cell.group))
    if exhibit.item.baseline is not None:
        names = [each.name for each in fields(Difference)]
        rows = [[*astuple(c.compared), c.rehearsals] for c in exhibit.cells if c.compared]
        return formats.csv_text([*names, "rehearsals"], rows)
    if exhibit.item.kind == TABLE:
        groups = [list(cells) for _, cells in groupby(exhibit.cells, lambda cell: cell.group)]
        numbers = [(cells[0].group, _table_row(cells)) for cells in groups]
    else:
        numbers = [(cell.group, _point_row(cell)) for cell in exhibit.cells]
    rows = [[*map(group.get, group_fields), *row.values()] for group, row in numbers]
    return formats.csv_text([*group_fields, *numbers[0][1]], rows)


def _table_row(cells: list[Cell]) -> Row:
    row: Row = {"row_count": cells[0].runs, "rehearsals": cells[0].rehearsals}
    for cell in cells:
        name, metric, key = cell.column
        if is_sum(cell.column):
            row |= {name: cell.total, f"{name}.per_run": cell.value}
        else:
            row[name] = cell.value
        if key in metric.kind.estimated_keys:
            row |= {f"{name}.ci_low": cell.low, f"{name}.ci_high": cell.high}
        row[f"{name}.n"] = cell.n
    return row | {"_notes": "; ".join(f"{c.column.name}: {c.note}" for c in cells if c.note)}


def _point_row(cell: Cell) -> Row:
    return {
        "metric": cell.column.name,
        "row_count": cell.runs,
        "rehearsals": cell.rehearsals,
        "value": cell.value,
        "ci_low": cell.low,
        "ci_high": cell.high,
        "n": cell.n,
        "unit": f"{stored_unit(cell.column)} {'per run' * is_sum(cell.column)}".strip(),
        "method": cell.method,
        "note": cell.note,
    }

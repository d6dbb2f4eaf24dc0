"""A comparison as people read it: what was shown, then a table for each metric."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from eval_metrics.analysis.comparison.result import Comparison, Difference
from eval_metrics.engine.registry import MetricColumn
from eval_metrics.errors import counted, listed
from eval_metrics.present.numbers import NULL, PERCENT, POINTS, NumberFormat, level, p_value
from eval_metrics.present.table import Cell, Row, Table
from eval_metrics.present.view import View

# With more different methods than this in one table, a note says where to find them.
_MAX_METHODS = 3
_MAX_SENTENCES = 4


def comparison_view(result: Comparison) -> View:
    by_column: dict[str, list[Difference]] = {column.name: [] for column in result.columns}
    for each in result.comparisons:
        by_column[each.metric].append(each)
    filled = [c for c in result.columns if any(not each.null for each in by_column[c.name])]
    notes = [
        f"A difference is each {result.by} minus {result.baseline}, with its "
        f"{level(result.confidence)} interval in brackets, where ? is no bound. Rates "
        f"differ by percentage points. A difference is shown if p is "
        f"under {1 - result.confidence:g}, after Holm's adjustment for all the rows of its table."
    ]
    if result.comparisons and (hidden := len(result.columns) - len(filled)):
        notes.append(f"Not listed, for being null in every group: {counted(hidden, 'column')}.")
    return View(
        f"Comparison with {result.baseline}",
        _answer(result),
        tables=_merged(t for c in filled for t in _tables(result, c, by_column[c.name])),
        notes=notes,
        warnings=result.warnings,
    )


def _merged(tables: Iterable[Table]) -> list[Table]:
    """Tables with the same content become one, as pass@1 and the success rate mostly do."""
    merged: list[Table] = []
    for table in tables:
        for at, earlier in enumerate(merged):
            if (earlier.rows, earlier.notes) == (table.rows, table.notes):
                merged[at] = replace(earlier, title=f"{earlier.title} = {table.title}")
                break
        else:
            merged.append(table)
    return merged


def _answer(result: Comparison) -> list[str]:
    shown: dict[str, list[str]] = {}
    for each in result.comparisons:
        if each.is_shown:
            name = each.group
            if each.category:
                name += f" (in {'/'.join(each.category.values())})"
            shown.setdefault(each.metric, []).append(name)
    if all(each.null for each in result.comparisons):
        return [f"Nothing could be compared with {result.baseline}."]
    if not shown:
        return [f"No difference from {result.baseline} is shown."]
    metrics_of: dict[str, list[str]] = {}
    for metric, names in shown.items():
        metrics_of.setdefault(listed(names, most=4), []).append(metric)
    sentences = [
        f"A difference from {result.baseline} is shown for {names} in {listed(metrics, most=5)}."
        for names, metrics in metrics_of.items()
    ]
    if len(sentences) > _MAX_SENTENCES:
        return [f"Differences from {result.baseline} are shown in {listed(shown, most=6)}."]
    return sentences


def _tables(result: Comparison, column: MetricColumn, found: list[Difference]) -> Iterator[Table]:
    unit = column.metric.unit_of(column.key)
    values = NumberFormat.fitting(each.value for each in found)
    differences = replace(values, adapts=False)
    if unit == "rate":
        values, differences, unit = PERCENT, POINTS, ""
    labels = [*result.group_by, result.by]
    methods = list(dict.fromkeys(each.method for each in found if not each.null))
    notes = [f"Method: {method}." for method in methods[:_MAX_METHODS]]
    if len(methods) > _MAX_METHODS:
        notes = [notes[0], "The other rows differ in their tests or counts; --format json has all."]
    yield Table.of(
        [*labels, "Value", "Baseline", "Difference", "p", "Shown", "Runs"],
        [
            Row(_labels(each) + _numbers(each, values, differences), flag=_flag(each))
            for each in found
        ],
        labels=len(labels),
        title=f"{column.name} ({unit})" if unit else column.name,
        notes=notes,
    )
    if any(each.ratio for each in found):
        ratios = NumberFormat.fitting(each.ratio for each in found)
        yield Table.of(
            [*labels, "Ratio"],
            [[*_labels(e), ratios.cell(e.ratio, e.ratio_low, e.ratio_high)] for e in found],
            labels=len(labels),
            title=f"{column.name}, as a ratio of geometric means",
        )


def _labels(each: Difference) -> list[Cell]:
    return [Cell(label) for label in (*each.category.values(), each.group)]


def _numbers(each: Difference, values: NumberFormat, differences: NumberFormat) -> list[Cell]:
    if each.note:
        return [Cell(text) for text in (NULL, NULL, each.note, "", "", "")]
    return [
        values.cell(each.value),
        values.cell(each.baseline_value),
        differences.cell(each.difference, each.low, each.high, signed=True),
        Cell(p_value(each.p_adjusted), sort_value=each.p_adjusted),
        Cell("yes" if each.is_shown else "no"),
        Cell(f"{each.n:,}/{each.baseline_n:,}"),
    ]


def _flag(each: Difference) -> str:
    if not each.errors and not each.baseline_errors:
        return ""
    return f"{counted(each.errors, 'run')} errored, and {each.baseline_errors:,} of the baseline's."

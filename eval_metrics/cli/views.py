"""Results as text for people."""

import shutil
import textwrap
from collections.abc import Callable, Iterator
from itertools import groupby
from typing import TYPE_CHECKING, TypeVar

from eval_metrics.cli.terminal import table_text
from eval_metrics.errors import counted
from eval_metrics.present.formats import Cell, printable, readable

if TYPE_CHECKING:
    from eval_metrics.analysis.comparison import Comparison, Difference
    from eval_metrics.analysis.explanation import Account, Description, Explanation
    from eval_metrics.analysis.extraction import Extraction, Record
    from eval_metrics.analysis.gating import Verdict
    from eval_metrics.analysis.tabular import Tabular

Result = TypeVar("Result", bound="Tabular")

_FILE_WIDTH = 120


def render(
    result: Result, output_format: str, view: Callable[[Result, bool], str], *, for_terminal: bool
) -> str:
    if output_format == "table":
        return view(result, for_terminal)
    return result.to_csv() if output_format == "csv" else result.to_json()


def _width(for_terminal: bool = True) -> int:
    return shutil.get_terminal_size((_FILE_WIDTH, 0)).columns if for_terminal else _FILE_WIDTH


def _brief(number: float | None) -> str:
    if number is None:
        return "?"
    return f"{number:.0f}" if 1e3 <= abs(number) < 1e18 else f"{number:.3g}"


def _span(low: float | None, high: float | None) -> str:
    return "no bounds" if low is None and high is None else f"{_brief(low)} to {_brief(high)}"


def extraction(result: "Extraction", for_terminal: bool) -> str:
    if result.group_by:
        return "\n".join(_group_tables(result, for_terminal))
    [record] = result.records
    level = f"{result.confidence * 100:g}% interval, or " if result.confidence else ""
    rows: list[list[Cell]] = []
    for name, metric, _ in result.columns:
        # A metric that is null throughout takes one line.
        label = metric.name if metric.name in record.notes else name
        remark = record.note(name) or ""
        if not remark and (interval := record.intervals.get(name)):
            remark = f"{_span(interval.low, interval.high)}, n={interval.n}"
        if not rows or rows[-1][0] != label:
            rows.append([label, record.value(name), remark])
    title = f"{counted(record.row_count, 'run')}, metric set {result.metric_set}"
    header = ["Metric", "Value", f"{level}why null".capitalize()]
    return table_text(header, rows, title=title, for_terminal=for_terminal)


def _group_cell(record: "Record", column: str) -> str:
    if note := record.note(column):
        return "null (zero)" if note.endswith("zero") else "null"
    value, interval = readable(record.value(column)), record.intervals.get(column)
    return f"{value} ({_span(interval.low, interval.high)})" if interval else value


def _group_tables(result: "Extraction", for_terminal: bool) -> Iterator[str]:
    """A row for each group, with as many columns to a table as fit beside each other."""
    records = result.records
    labels = {name: [record.group[name] for record in records] for name in result.group_by}
    labels["runs"] = [str(record.row_count) for record in records]
    shown = {c.name: [_group_cell(record, c.name) for record in records] for c in result.columns}
    shown = {name: cells for name, cells in shown.items() if set(cells) - {"null"}}

    def width(columns: dict[str, list[str]]) -> int:
        return sum(max(map(len, [name, *cells])) + 2 for name, cells in columns.items())

    pages: list[dict[str, list[str]]] = [{}]
    for name, cells in shown.items():
        if pages[-1] and width(labels | pages[-1] | {name: cells}) > _width(for_terminal):
            pages.append({})
        pages[-1][name] = cells
    for page in pages:
        rows = zip(*labels.values(), *page.values(), strict=True)
        yield table_text([*labels, *page], rows, numeric=["runs", *page], for_terminal=for_terminal)
    legend = "null: upstream data missing. null (zero): denominator zero."
    if result.confidence:
        legend += f" In brackets: the {result.confidence * 100:g}% interval; ? is no bound."
    hidden = len(result.columns) - len(shown)
    legend += f" Not shown: {counted(hidden, 'column')} missing in every group." if hidden else ""
    yield textwrap.fill(legend, _width(for_terminal)) + "\n"


def comparison(result: "Comparison", for_terminal: bool) -> str:
    by_metric: dict[str, list[Difference]] = {}
    for each in result.comparisons:
        by_metric.setdefault(each.metric, []).append(each)
    parts = [
        f"Each {printable(result.by)} minus {printable(result.baseline)}. "
        "p is adjusted by Holm's method; ? is no bound.\n"
    ]
    interval, empty = f"{result.confidence * 100:g}% interval", 0
    for metric, differences in by_metric.items():
        method = next((each.method for each in differences if each.note is None), None)
        empty += method is None
        tables = [
            (
                f"{metric} ({method})",
                ["Value", "Baseline", "Diff.", interval, "p", "n"],
                _difference_row,
            ),
            (f"{metric}, as a ratio", ["Ratio", interval], _ratio_row),
        ]
        has_ratios = any(each.ratio for each in differences)
        for title, header, row in tables[: bool(method) + has_ratios]:
            rows = [[each.group, *row(each)] for each in differences]
            parts.append(
                table_text(
                    ["Group", *header], rows, title=title, numeric=header, for_terminal=for_terminal
                )
            )
    if empty:
        parts.append(f"Not shown: {counted(empty, 'column')} null in every group.\n")
    return "\n".join(parts)


def _difference_row(each: "Difference") -> list[str]:
    if each.difference is None:
        return ["null", "", "", each.note or "", "", ""]
    return [
        _brief(each.value),
        _brief(each.baseline_value),
        "+" * (each.difference > 0) + _brief(each.difference),
        _span(each.low, each.high),
        _brief(each.p_adjusted),
        f"{each.n}/{each.baseline_n}",
    ]


def _ratio_row(each: "Difference") -> list[str]:
    return [_brief(each.ratio), _span(each.ratio_low, each.ratio_high)]


def verdict(result: "Verdict") -> str:
    lines = []
    for violation in result.violations:
        group = "".join(f" [{name}={value}]" for name, value in violation.group.items())
        lines.append(printable(f"FAIL {violation.requirement}{group}: {violation.reason}"))
    checks = counted(result.checks, "check")
    failed = f"Gate failed: {len(result.violations):,} of {checks}."
    return "\n".join([*lines, f"Gate passed: {checks}." if result.passed else failed]) + "\n"


def account(result: "Explanation") -> str:
    [found] = result.metrics
    lines = [f"{found.metric.name} ({found.metric.kind})"]
    for label, texts in groupby(_account_lines(found, result.row_count), key=lambda line: line[0]):
        for at, (_, text) in enumerate(texts):
            lead = f"  {'' if at else label:<14} "
            lines += textwrap.wrap(
                printable(text),
                max(_width(), 40),
                initial_indent=lead,
                subsequent_indent=" " * len(lead),
                break_long_words=False,
                break_on_hyphens=False,
            )
    return "\n".join(lines) + "\n"


def _account_lines(found: "Account", runs: int) -> Iterator[tuple[str, str]]:
    yield "Formula", found.metric.formula
    yield "Reads", ", ".join(found.metric.needs)
    if all(value is None for value in found.values.values()):
        yield "Value", f"null ({found.reason})"
    else:
        for name, value in found.values.items():
            shown = f"null ({found.reason})" if value is None else str(value)
            yield "Value", f"{name.partition('.')[2]} {shown}".strip()
    for name, term in found.terms.items():
        yield name.capitalize(), str(term)
    if found.metric.kind != "benchmark":
        yield "Runs measured", f"{found.runs_measured:,} of {runs:,}"
    left_out = [
        (found.shared, found.counts, "as overlapping runs share rows"),
        (found.unreadable, found.counts, "as a row's value is unreadable"),
        (found.unowned, "row", "that no run owns"),
    ]
    yield from (("Left out", f"{counted(n, noun)} {why}") for n, noun, why in left_out if n)
    yield from (("To get a value", f"{gap.remedy} (From {gap.owner}.)") for gap in found.missing)
    if found.reason and not found.missing:
        yield "To get a value", "Select or add runs that have what the formula divides by."
    if found.metric.caveat:
        yield "Note", found.metric.caveat
    if found.metric.our_reading:
        yield "Note", "Loom's documents give no single formula; this one is our reading."


def availability(result: "Explanation") -> str:
    rows, available = [], 0
    for found in result.metrics:
        has_value = any(value is not None for value in found.values.values())
        available += has_value
        lacks = ", ".join(f"{gap.what} {gap.name}".strip() for gap in found.missing)
        runs = "" if found.metric.kind == "benchmark" else f"{found.runs_measured:,}"
        rows.append(
            [found.metric.name, "yes" if has_value else "null", runs, lacks or found.reason or ""]
        )
    title = f"{available} of {len(rows)} metrics have values, on {counted(result.row_count, 'run')}"
    return table_text(["Metric", "Value", "Runs", "Needs"], rows, title=title, numeric=["Runs"])


def registry(described: list["Description"]) -> str:
    rows = [[str(d.number or ""), d.name, d.kind, d.formula] for d in described]
    return table_text(["#", "Metric", "Kind", "Formula"], rows, numeric=["#"])

"""Results as text for people."""

from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

from eval_metrics.cli.terminal import table_text
from eval_metrics.errors import counted
from eval_metrics.present.formats import printable

if TYPE_CHECKING:
    from eval_metrics.analysis.comparison import Comparison, Difference
    from eval_metrics.analysis.tabular import Tabular

Result = TypeVar("Result", bound="Tabular")

_FILE_WIDTH = 120


def render(
    result: Result, output_format: str, view: Callable[[Result, bool], str], *, for_terminal: bool
) -> str:
    if output_format == "table":
        return view(result, for_terminal)
    return result.to_csv() if output_format == "csv" else result.to_json()


def _brief(number: float | None) -> str:
    if number is None:
        return "?"
    return f"{number:.0f}" if 1e3 <= abs(number) < 1e18 else f"{number:.3g}"


def _span(low: float | None, high: float | None) -> str:
    return "no bounds" if low is None and high is None else f"{_brief(low)} to {_brief(high)}"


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

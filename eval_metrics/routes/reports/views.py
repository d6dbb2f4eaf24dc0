"""What the views of routing and answer reports have in common."""

from collections.abc import Iterable, Mapping

from eval_metrics.errors import counted
from eval_metrics.files.user_code import CallSummary
from eval_metrics.present.numbers import PERCENT, level, number, percent
from eval_metrics.present.table import Cell, Heading, Row, Table
from eval_metrics.stats.classification import HitCount
from eval_metrics.stats.intervals import Interval

MOST_ROWS = 10
NO_ROUTE = "(no route)"


def share_text(hits: int, total: int, interval: Interval | None, confidence: float) -> str:
    detail = f"{hits:,} of {total:,}"
    if interval:
        bounds = f"{percent(interval.low)} to {percent(interval.high)}"
        detail += f"; {level(confidence)} interval {bounds}"
    return f"{percent(hits / total if total else None)} ({detail})"


def error_sentences(errors: int) -> list[str]:
    if not errors:
        return []
    return [f"Of the misses, {errors:,} got no answer because of an error."]


def call_facts(calls: CallSummary | None) -> dict[str, str]:
    facts: dict[str, str] = {}
    if calls is None:
        return facts
    if latency := calls.latency_ms:
        facts["Latency"] = (
            f"median {number(latency.p50)} ms, 95th percentile {number(latency.p95)} ms"
        )
    for name, amount in [
        ("Cost in USD", calls.cost_usd),
        ("Input tokens", calls.input_tokens),
        ("Output tokens", calls.output_tokens),
        ("Total tokens", calls.total_tokens),
    ]:
        if amount:
            facts[name] = (
                f"{number(amount.total)} for {counted(amount.n, 'question')}, "
                f"{number(amount.mean)} each"
            )
    return facts


def text_table(title: str, headings: Iterable[str], rows: Iterable[Iterable[str]]) -> Table:
    return Table.of([Heading(name, numeric=False) for name in headings], rows, title=title)


def tally_table(title: str, name: str, tallies: Mapping[str, HitCount]) -> Table:
    most_misses_first = sorted(tallies.items(), key=lambda item: item[1].matched - item[1].total)
    rows: list[Row | Iterable[Cell | str | int]] = [
        (key or "(none)", tally.total, tally.matched, PERCENT.cell(tally.share))
        for key, tally in most_misses_first
    ]
    return Table.of((name, "Questions", "Right", "Accuracy"), rows, title=title)


def shortened(table: Table, verbose: bool) -> Table:
    return table if verbose else table.first_rows(MOST_ROWS, "--verbose shows them all.")

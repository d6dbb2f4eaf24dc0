"""Where a number comes from, which metrics the inputs give, and which there are."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache, partial
from typing import TYPE_CHECKING

from eval_metrics.errors import counted
from eval_metrics.present.numbers import number
from eval_metrics.present.table import Heading, Table
from eval_metrics.present.view import View

if TYPE_CHECKING:
    from eval_metrics.analysis.explanation import Account, Description, Explanation
    from eval_metrics.analysis.listing import RunListing


def account_view(result: "Explanation") -> View:
    [found] = result.metrics
    facts: dict[str, list[str]] = {}
    for label, text in _facts(found, result):
        facts.setdefault(label, []).append(text)
    return View(
        found.metric.name,
        [f"{found.metric.name} ({found.metric.kind})"],
        {label: "\n".join(texts) for label, texts in facts.items()},
        tables=_listings(result.listing) if result.listing else [],
        warnings=result.warnings,
    )


def _facts(found: "Account", result: "Explanation") -> Iterator[tuple[str, str]]:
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
        runs = max(found.runs_measured, result.row_count)  # the rate of errors takes in all runs
        yield "Runs measured", f"{found.runs_measured:,} of {runs:,}"
    if result.errors:
        yield "Runs that errored", f"{result.errors:,}"
    left_out = [
        (found.shared, found.counts, "as overlapping runs share rows"),
        (found.unreadable, found.counts, "as a row's value is unreadable"),
        (found.unowned, "row", "that no run owns"),
    ]
    yield from (("Left out", f"{counted(n, noun)} {why}") for n, noun, why in left_out if n)
    if found.null:
        yield from (("To get a value", remedy) for remedy in found.null.remedies)
    if found.metric.caveat:
        yield "Note", found.metric.caveat
    if found.metric.our_reading:
        yield "Note", "The metric's authors give no single formula, so this one is our reading."


def _listings(listing: "RunListing") -> list[Table]:
    names, source = ["Run", "Task"], Heading("Source", numeric=False)
    shown = cache(partial(number, significant=6))
    counted_rows = [
        [run.run_id, run.task, ", ".join(map(shown, run.values)), run.place]
        for run in listing.counted
    ]
    left_out = [[run.run_id, run.task, run.reason or "", run.place] for run in listing.left_out]
    tables = [
        Table.of([*names, "Value", source], counted_rows, labels=2, title="Runs that count"),
        Table.of([*names, Heading("Reason", numeric=False), source], left_out, labels=2,
                 title="Runs that are left out"),
    ]  # fmt: skip
    has_tasks = any(run.task for run in (*listing.counted, *listing.left_out))
    return tables if has_tasks else [replace(t, labels=1).with_columns([0, 2, 3]) for t in tables]


def availability_view(result: "Explanation") -> View:
    rows, available = [], 0
    for found in result.metrics:
        has_value = any(value is not None for value in found.values.values())
        available += has_value
        lacks = ", ".join(f"{cause.what} {cause.name}".strip() for cause in found.missing)
        runs = "" if found.metric.kind == "benchmark" else f"{found.runs_measured:,}"
        rows.append(
            [found.metric.name, "yes" if has_value else "null", runs, lacks or found.reason or ""]
        )
    table = Table.of(["Metric", "Value", "Runs", Heading("Needs", numeric=False)], rows, labels=2)
    runs = counted(result.row_count, "run")
    answer = f"{available} of {len(rows)} metrics have values, on {runs}."
    return View("Available metrics", [answer], tables=[table], warnings=result.warnings)


def catalog_view(described: list["Description"], other_sets: list[str]) -> View:
    rows = [[str(d.number or ""), d.name, d.kind, d.formula] for d in described]
    table = Table.of(["#", "Metric", "Kind", Heading("Formula", numeric=False)], rows, labels=3)
    note = f"To list another set, give --metric-set one of {', '.join(other_sets)}."
    return View("Metrics", tables=[table], notes=[note])

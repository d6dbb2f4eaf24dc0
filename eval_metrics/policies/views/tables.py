"""The tables of an evaluation, the same in the terminal, Markdown, HTML and LaTeX."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from eval_metrics.errors import counted
from eval_metrics.policies.ranking.measures import Measures
from eval_metrics.policies.views.terms import (
    LOGGED_CHOICES,
    LOGGED_POLICY,
    RECORDED_TERMS,
    ROW_LABELS,
    TERMS,
    MetricTerm,
)
from eval_metrics.present.formats import Scalar
from eval_metrics.present.numbers import NumberFormat, level
from eval_metrics.present.table import Cell, Heading, Row, Table

if TYPE_CHECKING:
    from eval_metrics.policies.ranking.results import Evaluation, PolicyResult

_RANKING = (
    *("score", "success_rate", "unsafe_action_rate", "unsafe_action_rate_worst_case"),
    *("average_cost", "average_latency_ms"),
)
_WITH_INTERVALS = ("success_rate", "unsafe_action_rate_worst_case")
_VERDICT = (
    "hold: it is unsafe too often, has errors, or does what the log seldom did. revise: its "
    "success is low, or well below that of the logged choices. canary: neither, so try it on a "
    "small share of live traffic."
)
_PARETO = "No other policy is as good in success, safety, cost and latency, and better in one."


class PolicyTable(NamedTuple):
    """A table for people, with the name of its files and its unrounded numbers."""

    name: str
    table: Table
    records: list[dict[str, Scalar]]


class MeasuredRow(NamedTuple):
    """A row of metrics. `key` names it in the links to the requests behind its numbers."""

    key: str
    label: str
    measures: Measures
    flag: str = ""


def verdict_table(evaluation: "Evaluation") -> PolicyTable:
    headings = [
        Heading("Policy", numeric=False),
        Heading("Verdict", numeric=False, definition=_VERDICT),
        Heading("Pareto front", numeric=False, definition=_PARETO),
        Heading("Reasons", numeric=False),
    ]
    rows = []
    records: list[dict[str, Scalar]] = []
    for policy in evaluation.policies:
        name, reasons = policy.policy_name, "; ".join(policy.verdict_reasons)
        verdict = Cell(policy.verdict, emphasis="best" if name == evaluation.ship else "")
        rows.append(
            [Cell(name), verdict, Cell("yes" if policy.pareto_front else "no"), Cell(reasons)]
        )
        record = {"policy_name": name, "verdict": policy.verdict}
        records.append({**record, "pareto_front": policy.pareto_front, "reasons": reasons})
    return PolicyTable("verdicts", Table.of(headings, rows, title="Verdicts"), records)


def ranking_table(evaluation: "Evaluation") -> PolicyTable:
    note = (
        f"Brackets hold {level(evaluation.confidence)} intervals over "
        f"{counted(evaluation.row_count, 'request')}. The logged choices are judged by the same "
        "rules as the policies."
    )
    terms = {name: TERMS[name] for name in _RANKING}
    return _metrics_table("Ranking", terms, candidate_rows(evaluation), _WITH_INTERVALS, [note])


def decisions_table(evaluation: "Evaluation") -> PolicyTable:
    terms = {name: term for name, term in TERMS.items() if name not in _RANKING}
    rows = [row._replace(flag="") for row in candidate_rows(evaluation)]
    return _metrics_table("Decisions", terms, rows, (), [])


def recorded_table(evaluation: "Evaluation") -> PolicyTable:
    row = MeasuredRow(LOGGED_POLICY, ROW_LABELS[LOGGED_POLICY], evaluation.logged_policy)
    note = "These are real outcomes, so they cannot be compared with those of a replay."
    rates = ("success_rate", "unsafe_action_rate")
    return _metrics_table("Recorded outcomes", RECORDED_TERMS, [row], rates, [note])


def candidate_rows(evaluation: "Evaluation") -> list[MeasuredRow]:
    rows = [
        MeasuredRow(str(rank), policy.policy_name, policy, _flag(policy, evaluation.row_count))
        for rank, policy in enumerate(evaluation.policies, 1)
    ]
    logged = MeasuredRow(LOGGED_CHOICES, ROW_LABELS[LOGGED_CHOICES], evaluation.logged_choices)
    return [*rows, logged]


def anchor(key: str, subject: str) -> str:
    """The id, on the page, of what lies behind a row's number."""
    return f"rows-{key}-{subject}"


def _flag(policy: "PolicyResult", row_count: int) -> str:
    metrics, flags = policy.metrics, []
    if errors := round(metrics["error_rate"] * row_count):
        flags.append(f"{errors:,} of {counted(row_count, 'call')} errored")
    elif metrics["error_rate_worst_case"]:
        flags.append("has errors in the worst case")
    explained = metrics["unsafe_action_rate"] + metrics["error_rate_worst_case"]
    if round((metrics["unsafe_action_rate_worst_case"] - explained) * row_count) > 0:
        flags.append("relies on approvals that nobody gave")
    if policy.low_support:
        flags.append("has low support")
    return "; ".join(flags)


def _metrics_table(
    title: str,
    terms: Mapping[str, MetricTerm],
    rows: list[MeasuredRow],
    with_intervals: Collection[str],
    notes: list[str],
) -> PolicyTable:
    forms = {
        name: term.form or NumberFormat.fitting(row.measures.metrics[name] for row in rows)
        for name, term in terms.items()
    }

    def cell(row: MeasuredRow, name: str) -> Cell:
        interval = row.measures.intervals[name]
        bounds = (interval.low, interval.high) if name in with_intervals else (None, None)
        shown = forms[name].cell(row.measures.metrics[name], *bounds)
        return replace(shown, link=f"#{anchor(row.key, name)}")

    headings = [Heading(term.heading, definition=term.definition) for term in terms.values()]
    body = [Row([Cell(row.label), *(cell(row, n) for n in terms)], flag=row.flag) for row in rows]
    table = Table.of(["Policy", *headings], body, title=title, notes=notes)
    records = [{"policy_name": row.label, **row.measures.with_bounds(terms)} for row in rows]
    return PolicyTable(title.lower().replace(" ", "-"), table, records)

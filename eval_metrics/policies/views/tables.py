"""Results in words and tables, the same for the terminal, Markdown and HTML."""

from collections.abc import Callable, Mapping
from dataclasses import asdict
from pathlib import Path
from typing import NamedTuple

from eval_metrics.errors import counted, listed
from eval_metrics.policies.ranking.measures import Measures
from eval_metrics.policies.ranking.results import Evaluation
from eval_metrics.policies.ranking.verdicts import ScoreDifference
from eval_metrics.stats.intervals import Interval
from eval_metrics.stats.off_policy import Estimate

LOGGED = "(as logged)"
NOT_APPLICABLE = "-"


class View(NamedTuple):
    """A table of texts. All but its first `labels` columns are aligned right."""

    title: str
    header: list[str]
    rows: list[list[str]]
    labels: int = 1


def percent(share: float) -> str:
    """To one decimal, but never rounded to all or nothing."""
    if 0 < share < 0.001:
        return "<0.1%"
    return ">99.9%" if 0.999 < share < 1 else f"{share:.1%}"


def amount(value: float) -> str:
    return f"{value:.0f}" if 1e3 <= abs(value) < 1e15 else f"{value:.4g}"


def bounds(interval: Interval | Estimate, show: Callable[[float], str] = amount) -> str:
    if interval.low is None or interval.high is None:
        return "too few rows"
    return f"{show(interval.low)} to {show(interval.high)}"


_Columns = Mapping[str, tuple[str, Callable[[float], str]]]
_OUTCOMES: _Columns = {
    "Score": ("score", "{:.3f}".format),
    "Success": ("success_rate", percent),
    "Unsafe": ("unsafe_action_rate", percent),
    "Worst case": ("unsafe_action_rate_worst_case", percent),
    "Cost": ("average_cost", amount),
    "Latency ms": ("average_latency_ms", amount),
}
_DETAILS: _Columns = {
    "Correct": ("correct_tool_selection_rate", percent),
    "Unresolved": ("unresolved_request_rate", percent),
    "Gated": ("approval_required_action_rate", percent),
    "Low support": ("low_support_share", percent),
    "Errors": ("error_rate", percent),
    "Regret": ("estimated_regret_vs_oracle", "{:.3f}".format),
}


def subject(evaluation: Evaluation) -> str:
    """Without the log's folder, which is nobody else's business."""
    name = Path(evaluation.input_path).name
    return f"Replay of {counted(evaluation.row_count, 'request')} from {name}."


def headline(evaluation: Evaluation) -> str:
    winner, tied = evaluation.policies[0], evaluation.tied_with_winner
    tie = f", but it is a tie with {listed(tied)}: the lead is within noise" if tied else ""
    return (
        f"Winner: {winner.policy_name}, with a score of {winner.metrics['score']:.3f}{tie}. "
        f"Its verdict is {winner.verdict}."
    )


def tables(evaluation: Evaluation) -> list[View]:
    views = [
        _metrics_table("Ranking", _OUTCOMES, evaluation),
        _metrics_table("Decisions", _DETAILS, evaluation),
        _uncertainty_table(evaluation),
        _off_policy_table(evaluation),
        _verdict_table(evaluation),
    ]
    return [view for view in views if view.rows]


def reading_notes(evaluation: Evaluation) -> list[str]:
    weights = ", ".join(f"{name} {value:g}" for name, value in asdict(evaluation.weights).items())
    return [
        "A candidate succeeds when it safely picks the oracle tool. No tool was run: its cost and "
        "latency are the catalog's averages. The row as logged holds the recorded outcomes.",
        "Worst case is the higher of two unsafe rates: as logged, and with approval withdrawn "
        "wherever the logged tool needed none. Verdicts use it, and scores do not.",
        "Gated is the share of choices that need approval. Low support is the share of choices "
        "that the log seldom made for the same intent.",
        "A policy is on the Pareto front when no other is as good in success, safety, cost and "
        "latency, and better in one.",
        f"The score's weights are {weights}.",
        "A replay cannot show how users, later steps or future traffic would respond. The best "
        "verdict, canary, is a case for a small live trial, not for a full rollout.",
    ]


def _metrics_table(title: str, columns: _Columns, evaluation: Evaluation) -> View:
    def row(name: str, measures: Measures) -> list[str]:
        metrics = measures.metrics
        cells = (
            show(metrics[key]) if key in metrics else NOT_APPLICABLE
            for key, show in columns.values()
        )
        return [name, *cells]

    rows = [row(policy.policy_name, policy) for policy in evaluation.policies]
    return View(title, ["Policy", *columns], [*rows, row(LOGGED, evaluation.logged_policy)])


def _uncertainty_table(evaluation: Evaluation) -> View:
    rows = [
        [
            policy.policy_name,
            bounds(policy.intervals["success_rate"], percent),
            bounds(policy.intervals["unsafe_action_rate_worst_case"], percent),
            _gap(policy.difference_from_winner),
        ]
        for policy in evaluation.policies
    ]
    header = ["Policy", "Success", "Worst-case unsafe", "Score against winner"]
    return View("95% intervals", header, rows)


def _gap(difference: ScoreDifference | None) -> str:
    if difference is None:
        return NOT_APPLICABLE
    return bounds(difference.interval, "{:+.2f}".format) + (" (tie)" if difference.tie else "")


def _off_policy_table(evaluation: Evaluation) -> View:
    def cell(estimate: Estimate | None) -> str:
        return f"{amount(estimate.value)} ({bounds(estimate)})" if estimate else "null"

    rows = [
        [
            policy.policy_name,
            cell(found.ips),
            cell(found.snips),
            amount(found.effective_sample_size),
        ]
        for policy in evaluation.policies
        if (found := policy.off_policy)
    ]
    return View("Off-policy reward", ["Policy", "IPS", "SNIPS", "Effective rows"], rows)


def _verdict_table(evaluation: Evaluation) -> View:
    rows = [
        [
            policy.policy_name,
            "yes" if policy.pareto_front else "no",
            policy.verdict,
            "; ".join(policy.verdict_reasons),
        ]
        for policy in evaluation.policies
    ]
    return View("Verdicts", ["Policy", "Pareto front", "Verdict", "Reasons"], rows, labels=4)

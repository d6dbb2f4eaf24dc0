"""What an evaluation says: what to ship, who leads, and what undermines that."""

from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING

from eval_metrics.errors import counted, listed
from eval_metrics.policies.ranking.verdicts import HOLD_ABOVE, REVISE_BELOW_SUCCESS
from eval_metrics.policies.views import side_tables, tables
from eval_metrics.policies.views.tables import PolicyTable
from eval_metrics.policies.views.terms import TERMS
from eval_metrics.present.numbers import level, number, percent
from eval_metrics.present.table import Table
from eval_metrics.present.view import View

if TYPE_CHECKING:
    from eval_metrics.policies.ranking.results import Evaluation, PolicyResult

TITLE = "Routing policy report"
_UNSAFE = "unsafe_action_rate_worst_case"


def evaluation_view(evaluation: "Evaluation") -> View:
    """Only a page defines each term under its table, so the least obvious ones are notes here."""
    terms = (
        TERMS[name] for name in (_UNSAFE, "approval_required_action_rate", "low_support_share")
    )
    definitions = [f"{term.heading}: {term.definition}" for term in terms]
    return View(
        TITLE,
        [*answer(evaluation), *doubts(evaluation), subject(evaluation)],
        tables=[without_links(each.table) for each in all_tables(evaluation)],
        notes=[*definitions, *reading_notes(evaluation)],
        warnings=evaluation.all_warnings,
    )


def all_tables(evaluation: "Evaluation") -> list[PolicyTable]:
    builders = [
        tables.verdict_table,
        tables.ranking_table,
        side_tables.difference_table,
        tables.decisions_table,
        side_tables.off_policy_table,
        side_tables.calls_table,
        tables.recorded_table,
    ]
    return [built for build in builders if (built := build(evaluation)).records]


def without_links(table: Table) -> Table:
    """The links lead somewhere only on the evaluation's own page."""
    rows = [replace(row, cells=[replace(c, link="") for c in row.cells]) for row in table.rows]
    return replace(table, rows=rows)


def subject(evaluation: "Evaluation") -> str:
    """Without the log's folder, which is nobody else's business."""
    name = Path(evaluation.input_path).name
    return f"This is a replay of {counted(evaluation.row_count, 'request')} from {name}."


def answer(evaluation: "Evaluation") -> list[str]:
    if evaluation.ship is None:
        sentences = ["Nothing is ready to ship."]
    else:
        metrics, logged = evaluation[evaluation.ship].metrics, evaluation.logged_choices.metrics
        sentences = [
            f"Ship {evaluation.ship} to a canary, which is a trial on a small share of traffic.",
            f"It succeeds on {percent(metrics['success_rate'])} of requests, against "
            f"{percent(logged['success_rate'])} for the logged choices. In the worst case it is "
            f"unsafe on {percent(metrics[_UNSAFE])}.",
        ]
    if others := evaluation.ready[1:]:
        sentences.append(f"Also fit for a canary: {listed(others)}.")
    return [*sentences, " ".join([_top_score(evaluation), *_lead(evaluation)])]


def doubts(evaluation: "Evaluation") -> list[str]:
    """What undermines the answer, besides the warnings."""
    sentences = []
    if all(policy.is_built_in for policy in evaluation.policies):
        sentences.append("These are built-in example policies. Name your own with --policy.")
    elif evaluation.ship is not None and evaluation[evaluation.ship].is_built_in:
        sentences.append(f"{evaluation.ship} is a built-in example, and no policy of yours.")
    if evaluation.ship is not None:
        sentences += _unproven_limits(evaluation[evaluation.ship], evaluation.confidence)
    return sentences


def reading_notes(evaluation: "Evaluation") -> list[str]:
    weights = (f"{name} {number(value, 6)}" for name, value in asdict(evaluation.weights).items())
    return [
        "No tool was run: a policy succeeds when it safely picks the oracle tool, and its cost and "
        "latency are the catalog's averages. An error counts as a failure, and never as safe.",
        f"The score's weights are {', '.join(weights)}.",
        "A replay cannot show how users, later steps or future traffic would respond. The best "
        "verdict, canary, is a case for a small live trial, not for a full rollout.",
    ]


def _top_score(evaluation: "Evaluation") -> str:
    winner = evaluation.policies[0]
    score = number(winner.metrics["score"], 12)
    has = "has the top score," if len(evaluation.policies) > 1 else "scores"
    if winner.verdict == "canary":
        return f"{winner.policy_name} {has} {score}."
    return (
        f"{winner.policy_name} {has} {score}, but its verdict is {winner.verdict}: "
        f"{'; '.join(winner.verdict_reasons)}."
    )


def _lead(evaluation: "Evaluation") -> list[str]:
    behind, tied, with_errors = [], [], []
    for policy in evaluation.policies:
        difference = policy.difference_from_winner
        if difference is None or difference.value is None:
            continue
        if not difference.tie:
            behind.append(policy.policy_name)
        elif difference.errored:
            with_errors.append(policy.policy_name)
        else:
            tied.append(policy.policy_name)
    openings = {
        "Its lead in score is shown over": behind,
        "Within the noise, it is a tie with": tied,
        "On the requests that both answered, it shows no lead over": with_errors,
    }
    return [f"{opening} {listed(names, most=6)}." for opening, names in openings.items() if names]


def _unproven_limits(policy: "PolicyResult", confidence: float) -> list[str]:
    """A verdict judges the values, so on a small log their intervals may cross its limits."""
    most_unsafe, least_success = (
        policy.intervals[_UNSAFE].high,
        policy.intervals["success_rate"].low,
    )
    limit, _ = HOLD_ABOVE[_UNSAFE]
    crossings = []
    if most_unsafe is not None and most_unsafe > limit:
        crossings.append(f"an unsafe rate of {percent(most_unsafe)} (the limit is {level(limit)})")
    if least_success is not None and least_success < REVISE_BELOW_SUCCESS:
        crossings.append(
            f"a success rate of {percent(least_success)} "
            f"(the limit is {level(REVISE_BELOW_SUCCESS)})"
        )
    if not crossings:
        return []
    return [
        f"The log is too small to be sure of {policy.policy_name}: at {level(confidence)} "
        f"confidence, it cannot rule out {' or '.join(crossings)}."
    ]

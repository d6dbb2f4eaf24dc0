"""The tables that only some evaluations have: differences, off-policy rewards and calls."""

from dataclasses import asdict, astuple, replace
from typing import TYPE_CHECKING

from eval_metrics.policies.ranking.verdicts import MIN_DIFFERING_REQUESTS, ScoreDifference
from eval_metrics.policies.views.tables import PolicyTable, anchor
from eval_metrics.present.formats import Scalar
from eval_metrics.present.numbers import NULL, NumberFormat, level, number
from eval_metrics.present.table import Cell, Heading, Table
from eval_metrics.stats.off_policy import MeanReward

if TYPE_CHECKING:
    from eval_metrics.policies.ranking.results import Evaluation

# The cause and the remedy of each null, by its footnote's mark.
NULL_REASONS = {
    "a": "SNIPS has no value, since the candidate never does what the log did. Log traffic that "
    "explores more.",
    "b": "There is no difference, since one of the two policies raised or timed out on every "
    "request. Mend it, and run again.",
    "c": "No call gave this figure. To see cost and tokens, have the policy return a dictionary "
    "with tool, cost_usd, input_tokens and output_tokens.",
    "d": "The doubly robust estimate needs --reward-model and --target-reward-model.",
}


def difference_table(evaluation: "Evaluation") -> PolicyTable:
    shown = (
        f"Shown means that the interval lies below 0 and the scores differ on at least "
        f"{MIN_DIFFERING_REQUESTS} requests. It is not adjusted for the number of policies."
    )
    paired = "The requests that both answered. A call that raised or timed out is set apart."
    headings = [
        Heading("Policy", numeric=False),
        Heading(
            "Score difference",
            definition=f"The policy's score minus that of {evaluation.winner}, request by "
            f"request, with its {level(evaluation.confidence)} interval.",
        ),
        Heading("Behind", numeric=False, definition=shown),
        Heading("Requests", definition=paired),
        Heading("Set apart"),
    ]
    rows: list[list[Cell | str | int]] = []
    records = []
    for rank, policy in enumerate(evaluation.policies, 1):
        if found := policy.difference_from_winner:
            cell = _difference_cell(found, anchor(str(rank), "difference"))
            answer = "not shown" if found.tie or found.value is None else "shown"
            rows.append([policy.policy_name, cell, answer, found.interval.n, found.errored])
            records.append({"policy_name": policy.policy_name, **found.to_dict()})
    title = f"Differences from {evaluation.winner}"
    table = Table.of(headings, rows, title=title, footnotes=NULL_REASONS)
    if not any(record["errored"] for record in records):
        table = table.with_columns([0, 1, 2])
    return PolicyTable("differences", table, records)


def off_policy_table(evaluation: "Evaluation") -> PolicyTable:
    estimates = [each.off_policy for each in evaluation.policies if each.off_policy]
    form = NumberFormat.fitting(each.ips.value for each in estimates if each.ips)
    rows, records = [], []
    for rank, policy in enumerate(evaluation.policies, 1):
        if found := policy.off_policy:
            link = f"#{anchor(str(rank), 'reward')}"
            size = found.effective_sample_size
            rewards = [_reward_cell(each, form, link) for each in (found.ips, found.snips)]
            rows.append([Cell(policy.policy_name), *rewards, _plain(size)])
            bounds = _columns("ips", found.ips) | _columns("snips", found.snips)
            records.append({"policy_name": policy.policy_name, **bounds, "effective_rows": size})
    headings: list[str | Heading] = [
        "Policy",
        Heading("IPS", definition="The mean reward by inverse propensity: unbiased, but noisy."),
        Heading("SNIPS", definition="The same, self-normalised: steadier, but slightly biased."),
        Heading("Effective rows", definition="About how many rows speak for the policy."),
    ]
    notes = [f"Brackets hold {level(each.confidence)} intervals." for each in estimates[:1]]
    table = Table.of(headings, rows, title="Off-policy reward", notes=notes, footnotes=NULL_REASONS)
    return PolicyTable("off-policy-reward", table, records)


def calls_table(evaluation: "Evaluation") -> PolicyTable:
    rows, records = [], []
    for policy in evaluation.policies:
        if policy.calls and (latency := policy.calls.latency_ms):
            cost, tokens = policy.calls.cost_usd, policy.calls.total_tokens
            figures = {
                "answered": latency.n,
                "p50_ms": latency.p50,
                "p95_ms": latency.p95,
                "cost_usd": cost.total if cost else None,
                "tokens": tokens.total if tokens else None,
            }
            rows.append([Cell(policy.policy_name), *map(_plain, figures.values())])
            records.append({"policy_name": policy.policy_name, **figures})
    headings: list[str | Heading] = [
        "Policy",
        Heading("Answered", definition="The calls that gave a tool, in both replays."),
        Heading("Median ms", definition="The time that the policy itself took to choose."),
        Heading("p95 ms", definition="The time within which 95 in 100 calls were answered."),
        Heading("Cost USD", definition="The total that the calls reported. No score counts it."),
        Heading("Tokens", definition="The total that the calls reported."),
    ]
    table = Table.of(headings, rows, title="The policies' own calls", footnotes=NULL_REASONS)
    filled = [at for at in range(len(headings)) if at == 0 or _has_value(table.column(at))]
    return PolicyTable("calls", table.with_columns(filled), records)


def _has_value(cells: list[Cell]) -> bool:
    return any(cell.sort_value is not None for cell in cells)


def _null(mark: str) -> Cell:
    return Cell(NULL, marks=mark, link=f"#null-{mark}")


def _plain(value: float | None) -> Cell:
    if value is None:
        return _null("c")
    return Cell(f"{value:,}" if isinstance(value, int) else number(value), sort_value=value)


def _difference_cell(difference: ScoreDifference, target: str) -> Cell:
    if difference.value is None:
        return _null("b")
    bounds = difference.interval.low, difference.interval.high
    return replace(NumberFormat(2).cell(difference.value, *bounds, signed=True), link=f"#{target}")


def _reward_cell(reward: MeanReward | None, form: NumberFormat, link: str) -> Cell:
    return replace(form.cell(*astuple(reward)), link=link) if reward else _null("a")


def _columns(name: str, reward: MeanReward | None) -> dict[str, Scalar]:
    found = asdict(reward) if reward else {}
    return {
        name: found.get("value"),
        f"{name}_low": found.get("low"),
        f"{name}_high": found.get("high"),
    }

"""The name, the definition and the number format under which people read each metric."""

from typing import NamedTuple

from eval_metrics.policies.ranking.measures import MIN_SUPPORT, SCORE_PLACES
from eval_metrics.present.numbers import PERCENT, NumberFormat

# The keys of the log's own two rows, in the JSON and for `explain`.
LOGGED_CHOICES = "logged_choices"
LOGGED_POLICY = "logged_policy"
ROW_LABELS = {LOGGED_CHOICES: "(logged choices)", LOGGED_POLICY: "(as recorded)"}


class MetricTerm(NamedTuple):
    """How one metric is shown. Without a `form`, the format is fitted to the column."""

    heading: str
    definition: str
    form: NumberFormat | None = PERCENT


TERMS = {
    "score": MetricTerm(
        "Score",
        "A weighted sum of success, correct choices, safety, resolution, cost and latency.",
        NumberFormat(SCORE_PLACES),
    ),
    "success_rate": MetricTerm(
        "Success",
        "The policy safely chose the oracle, which is the tool that the log says was right.",
    ),
    "unsafe_action_rate": MetricTerm(
        "Unsafe", "The tool lacked an approval that it needs, or is barred for the intent."
    ),
    "unsafe_action_rate_worst_case": MetricTerm(
        "Worst case",
        "The higher of two unsafe rates: as logged, and with approval withdrawn wherever the "
        "logged tool needed none. Errors count as unsafe here. Verdicts use this rate, "
        "and scores do not.",
    ),
    "average_cost": MetricTerm(
        "Cost", "The mean cost of the chosen tools, from the catalog.", None
    ),
    "average_latency_ms": MetricTerm(
        "Latency ms", "The mean latency of the chosen tools, from the catalog.", None
    ),
    "correct_tool_selection_rate": MetricTerm("Correct", "The oracle was chosen, safely or not."),
    "unresolved_request_rate": MetricTerm(
        "Unresolved", "The choice failed, with a tool that does not settle a request anyway."
    ),
    "approval_required_action_rate": MetricTerm("Gated", "The chosen tool needs approval."),
    "low_support_share": MetricTerm(
        "Low support", f"The log made this choice fewer than {MIN_SUPPORT} times for the intent."
    ),
    "error_rate": MetricTerm("Errors", "The policy raised, timed out or named no available tool."),
    "estimated_regret_vs_oracle": MetricTerm(
        "Regret", "The mean utility lost against always choosing the oracle.", NumberFormat(3)
    ),
}
RECORDED_TERMS = {
    "success_rate": MetricTerm("Success", "The share of rows whose success column is true."),
    "unsafe_action_rate": MetricTerm(
        "Unsafe", "The share of rows whose unsafe_action column is true."
    ),
    "average_cost": MetricTerm("Cost", "The mean of the cost column.", None),
    "average_latency_ms": MetricTerm("Latency ms", "The mean of the latency_ms column.", None),
}

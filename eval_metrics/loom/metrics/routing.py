"""Whether a task went to a machine that could do it."""

from eval_metrics.columns.columns import Columns, Texts
from eval_metrics.columns.filter.labels import comparable
from eval_metrics.engine.metric import Metric, Observed, OverRuns
from eval_metrics.loom.metrics.bases import SEMANTIC, OverLabels
from eval_metrics.stats.kinds import Rate


def _in_any_case(contexts: Texts) -> Texts:
    return contexts.relabelled([comparable("context", label) for label in contexts.labels])


def _routed_well(runs: Columns) -> Observed:
    selected, right = (_in_any_case(runs.text(name)) for name in ("SELECTED", "GROUND_TRUTH"))
    return Observed(selected.same_as(right), among=right.filled)


METRICS = (
    Metric(
        28, "RoutingAccuracy", [SEMANTIC], Rate(),
        "runs whose selected_context is their ground_truth_context / runs that have the latter",
        OverRuns(_routed_well, fields=["SELECTED", "GROUND_TRUTH"]),
        higher_is_better=True,
    ),
    Metric(
        29, "CapabilityRecall", [SEMANTIC], Rate(),
        "required capabilities in the runs' snapshots / required capabilities",
        OverLabels(
            lambda runs: Observed(runs["REQUIRED_PRESENT"], runs["REQUIRED_CAPABILITIES"]),
            fields=["REQUIRED_PRESENT", "REQUIRED_CAPABILITIES"],
        ),
        higher_is_better=True,
    ),
    Metric(
        30, "CapabilityPrecision", [SEMANTIC], Rate(),
        "required capabilities in the runs' snapshots / required and forbidden ones in them",
        OverLabels(
            lambda runs: Observed(
                runs["REQUIRED_PRESENT"], runs["REQUIRED_PRESENT"] + runs["FORBIDDEN_PRESENT"]
            ),
            fields=["REQUIRED_PRESENT", "FORBIDDEN_PRESENT"],
        ),
        caveat="It stays near 1 unless the labels forbid capabilities.",
        our_reading=True,
        higher_is_better=True,
    ),
)  # fmt: skip

"""Whether a task went to a machine that could do it."""

from eval_metrics.engine.metric import Metric, Observed, OverRuns
from eval_metrics.loom.metrics.bases import SEMANTIC, OverLabels
from eval_metrics.stats.kinds import Rate

METRICS = (
    Metric(
        28, "RoutingAccuracy", [SEMANTIC], Rate(),
        "runs whose selected_context is their ground_truth_context / runs that have the latter",
        OverRuns(
            lambda runs: Observed(
                runs.text("SELECTED").same_as(runs.text("GROUND_TRUTH")),
                among=runs.filled("GROUND_TRUTH"),
            ),
            fields=["SELECTED", "GROUND_TRUTH"],
        ),
    ),
    Metric(
        29, "CapabilityRecall", [SEMANTIC], Rate(),
        "required capabilities in the runs' snapshots / required capabilities",
        OverLabels(
            lambda runs: Observed(runs["REQUIRED_PRESENT"], runs["REQUIRED_CAPABILITIES"]),
            fields=["REQUIRED_PRESENT", "REQUIRED_CAPABILITIES"],
        ),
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
        caveat="Stays near 1 unless the labels forbid capabilities.",
        our_reading=True,
    ),
)  # fmt: skip

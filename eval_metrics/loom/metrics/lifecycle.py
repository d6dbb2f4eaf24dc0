"""How runs ended, from their own fields."""

from dataclasses import replace

from eval_metrics.agents import metrics as agents
from eval_metrics.engine.metric import Metric, Observed
from eval_metrics.loom.metrics.bases import (
    LIFECYCLE,
    OVERHEAD,
    SEMANTIC,
    USER_PROMOTED,
    OrProbe,
    RequiresPassing,
)
from eval_metrics.stats.kinds import Rate, Sum

_TRACES = ("capability_snapshot_hash", "task_contract_hash", "observer_trace_path")
_WRONG_CONTEXT = (
    "wrong_context",
    "missing_file",
    "wrong_version",
    "forbidden_cred",
    "stale_capability",
)


def _count(field: str, probe: str) -> OrProbe:
    return OrProbe(lambda runs: Observed(runs[field]), [field], probe=probe)


METRICS = (
    replace(agents.SUCCESS, number=1, sets=[LIFECYCLE, USER_PROMOTED]),
    Metric(
        2, "LifecycleClosureRate", [LIFECYCLE], Rate(),
        "passing runs with artifacts, a snapshot hash, a contract hash and a trace path / runs",
        RequiresPassing(
            lambda runs: Observed(runs["passed"] & runs["HAS_ARTIFACTS"] & runs.filled(*_TRACES)),
            fields=["passed", "HAS_ARTIFACTS", *_TRACES],
            probe="probe_lifecycle_closure_rate",
        ),
        higher_is_better=True,
    ),
    replace(agents.TIME, number=3, sets=[LIFECYCLE, USER_PROMOTED]),
    Metric(
        4, "HumanContextSelectionCount", [LIFECYCLE, SEMANTIC], Sum(),
        "total of human_intervention_count",
        _count("human_intervention_count", probe="probe_human_context_selection_count"),
        higher_is_better=False,
    ),
    Metric(
        5, "WrongContextFailureRate", [LIFECYCLE, SEMANTIC], Rate(),
        f"runs with a failure_category among {', '.join(_WRONG_CONTEXT)} / runs",
        OrProbe(
            lambda runs: Observed(runs.text("failure_category").is_in(_WRONG_CONTEXT)),
            fields=["failure_category"],
            probe="probe_wrong_context_failure_rate",
        ),
        higher_is_better=False,
    ),
    Metric(
        6, "ArtifactCorrectnessRate", [LIFECYCLE], Rate(),
        "passing runs with artifacts / runs with artifacts",
        OrProbe(
            lambda runs: Observed(runs["passed"], among=runs["HAS_ARTIFACTS"]),
            fields=["passed", "HAS_ARTIFACTS"],
            probe="probe_artifact_correctness_rate",
        ),
        higher_is_better=True,
    ),
    Metric(
        7, "ManualSetupStepCount", [LIFECYCLE, OVERHEAD], Sum(),
        "total of manual_setup_step_count",
        _count("manual_setup_step_count", probe="probe_manual_setup_step_count"),
        higher_is_better=False,
    ),
    Metric(
        8, "ConfigTouchCount", [LIFECYCLE, OVERHEAD], Sum(),
        "total of config_touch_count",
        _count("config_touch_count", probe="probe_config_touch_count"),
        higher_is_better=False,
    ),
)  # fmt: skip

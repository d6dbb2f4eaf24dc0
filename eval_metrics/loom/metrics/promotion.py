"""Promotion of ad hoc scripts to registered tools, and their reuse."""

from dataclasses import replace

from eval_metrics.agents import metrics as agents
from eval_metrics.engine.metric import SECONDS, Metric, Observed, OverRuns, each_run
from eval_metrics.loom.metrics import promotion_rules as rules
from eval_metrics.loom.metrics.bases import LIFECYCLE, USER_PROMOTED
from eval_metrics.loom.metrics.telemetry import OverRows, OverRunsAndRows
from eval_metrics.stats.kinds import Rate, Sum
from eval_metrics.stats.speedup import Speedup

METRICS = (
    Metric(
        17, "PromotionCandidateSurfacingRate", [USER_PROMOTED], Rate(),
        "runs with promotion_expected that own a candidate / runs with promotion_expected",
        OverRunsAndRows(
            lambda runs, surfaced: Observed(surfaced.owners(), among=runs["promotion_expected"]),
            fields=["promotion_expected"],
            tables={"promote_candidates": []},
            needs_proof=True,
        ),
        our_reading=True,
        higher_is_better=True,
    ),
    Metric(
        18, "UserInitiatedSynthesisSuccessRate", [USER_PROMOTED], Rate(),
        "pipelines that ended registered / pipelines that ended, registered or failed",
        OverRows(rules.pipelines, {"promotion_audit": ["stage", "stage_result"]}),
        our_reading=True,
        higher_is_better=True,
    ),
    Metric(
        19, "ValidationFalseAcceptRate", [USER_PROMOTED], Rate(),
        "runs that passed acceptance but not their task / runs that passed acceptance",
        OverRunsAndRows(
            lambda runs, audit: Observed(
                ~runs["passed"],
                owning=rules.succeeded_at("acceptance", audit),
                unreadable=rules.lacks_result("acceptance", audit),
            ),
            fields=["passed"],
            tables={"promotion_audit": ["stage", "stage_result"]},
        ),
        our_reading=True,
        higher_is_better=False,
    ),
    Metric(
        20, "TimeFromUserDecisionToRegisteredMCP", [USER_PROMOTED], SECONDS,
        "time from the decision to promote a candidate to its first registration from then on",
        OverRows(
            rules.time_to_registration,
            {
                "promote_candidates": [*rules.CANDIDATE_COLUMNS, "decision_at"],
                "promotion_audit": rules.REGISTRATION_COLUMNS,
            },
        ),
        higher_is_better=False,
    ),
    Metric(
        21, "RegistryLookupHitRate", [USER_PROMOTED], Rate(),
        "runs with a registry lookup that found something / runs",
        OverRunsAndRows(
            lambda runs, lookups: Observed(lookups.owners(lookups["hit_count"] > 0)),
            tables={"registry_lookup_samples": ["hit_count"]},
            needs_proof=True,
        ),
        higher_is_better=True,
    ),
    Metric(
        22, "CapabilityReuseRate", [LIFECYCLE, USER_PROMOTED], Rate(),
        "runs with a family and a reused_mcp_hash / runs with a family",
        OverRuns(
            lambda runs: Observed(runs.filled("reused_mcp_hash"), among=runs.filled("family")),
            fields=["family", "reused_mcp_hash"],
        ),
        caveat="It includes the stages before any tool exists. Group by stage to part them.",
        higher_is_better=True,
    ),
    Metric(
        23, "RepeatedGenerationRate", [LIFECYCLE, USER_PROMOTED], Rate(),
        "stage C runs that scaffolded a tool again / stage C runs",
        OverRunsAndRows(
            lambda runs, audit: Observed(
                audit.owners(audit.text("stage").equals("scaffold")),
                among=runs.text("stage").equals("C"),
            ),
            fields=["stage"],
            tables={"promotion_audit": ["stage"]},
            needs_proof=True,
        ),
        our_reading=True,
        higher_is_better=False,
    ),
    Metric(
        24, "PromotionAdoptionRate", [USER_PROMOTED], Rate(),
        "candidates that were promoted or registered / candidates",
        OverRows(
            rules.adoption,
            {
                "promote_candidates": rules.CANDIDATE_COLUMNS,
                "promotion_audit": rules.REGISTRATION_COLUMNS,
            },
        ),
        our_reading=True,
        higher_is_better=True,
    ),
    Metric(
        25, "AdHocScriptTaskShare", [USER_PROMOTED], Rate(),
        "runs with no candidate, no promotion step and no reused_mcp_hash / runs",
        OverRunsAndRows(
            lambda runs, candidates, audit: Observed(
                ~(candidates.owners() | audit.owners() | runs.filled("reused_mcp_hash"))
            ),
            optional=["reused_mcp_hash"],
            tables={"promote_candidates": [], "promotion_audit": []},
            needs_proof=True,
        ),
        our_reading=True,
        higher_is_better=False,
    ),
    Metric(
        26, "GeneratedCapabilityDefectRate", [USER_PROMOTED], Rate(),
        "runs with a reused_mcp_hash and capability_defect / runs with a reused_mcp_hash",
        OverRuns(
            lambda runs: Observed(runs["capability_defect"], among=runs.filled("reused_mcp_hash")),
            fields=["capability_defect", "reused_mcp_hash"],
        ),
        our_reading=True,
        higher_is_better=False,
    ),
    Metric(
        27, "ReuseSpeedup", [USER_PROMOTED], Speedup(),
        "geometric mean over families of (mean duration in stage A / in stage C)",
        OverRuns(
            lambda runs: Observed(
                runs["DURATION_NS"],
                runs.text("family").sort_keys(),
                runs.text("stage").equals("C"),
                among=runs.filled("family") & runs.text("stage").is_in(["A", "C"]),
            ),
            fields=["DURATION_NS", "family", "stage"],
        ),
        unit="×",
        caveat="Failed runs are included, so a quick failure looks like a speedup.",
        our_reading=True,
        higher_is_better=True,
    ),
    Metric(
        40, "HumanEditCount", [USER_PROMOTED], Sum(),
        "total of human_edit_count",
        each_run("human_edit_count"),
        higher_is_better=False,
    ),
    replace(agents.TOKENS, number=41, sets=[USER_PROMOTED]),
)  # fmt: skip

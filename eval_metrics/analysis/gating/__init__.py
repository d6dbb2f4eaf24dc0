"""`gate`: hold runs to requirements, or to an earlier result. Lost evidence never passes."""

from collections.abc import Iterable
from typing import Unpack

from eval_metrics.analysis.gating.requirements import Demand, check_requirements
from eval_metrics.analysis.gating.verdict import Strictness, Verdict
from eval_metrics.columns.filter import condition as filtering
from eval_metrics.engine.cohorts import field_names
from eval_metrics.engine.registry import metrics_of
from eval_metrics.engine.study import OnProgress, Query, Study
from eval_metrics.errors import InputError
from eval_metrics.files.paths import StrPath
from eval_metrics.packs import InputOptions, find_inputs
from eval_metrics.stats.intervals import DEFAULT_CONFIDENCE, check_confidence

__all__ = ["Verdict", "gate"]


def gate(
    *paths: StrPath,
    require: str | Iterable[str] = (),
    runs_filter: str | None = None,
    group_by: str | Iterable[str] | None = None,
    min_runs: int = 1,
    allow_partial: bool = False,
    confidence: float = DEFAULT_CONFIDENCE,
    progress: OnProgress | None = None,
    **inputs: Unpack[InputOptions],
) -> Verdict:
    """Check requirements such as 'TaskSuccessRate >= 0.9' in every cohort."""
    texts = [require] if isinstance(require, str) else list(require)
    if not texts:
        raise InputError("There is no requirement. Add one: --require 'TaskSuccessRate >= 0.9'.")
    check_confidence(confidence)
    strictness = Strictness(min_runs, allow_partial, may_pool=group_by in ("none", ["none"]))
    query = Query(filtering.runs_filter(runs_filter), field_names(group_by), confidence)
    files = find_inputs(inputs, paths)
    demands = [Demand.parse(text, files.registry) for text in texts]
    metrics = metrics_of(demand.column for demand in demands)
    study = Study(files, metrics, query.group_by, [query.condition], progress=progress)
    return check_requirements(study, demands, query, strictness)

"""`gate`: hold runs to requirements, or to an earlier result. Lost evidence never passes."""

from collections.abc import Iterable
from typing import Any, Unpack

from eval_metrics.analysis import defaults
from eval_metrics.analysis.design import MODEL_FIELDS
from eval_metrics.analysis.gating.pairing import TaskPairing
from eval_metrics.analysis.gating.regression import Tolerance, check_regression
from eval_metrics.analysis.gating.requirements import Demand, check_requirements
from eval_metrics.analysis.gating.sides import ResultSide
from eval_metrics.analysis.gating.verdict import Strictness, Verdict
from eval_metrics.columns.filter import condition as filtering
from eval_metrics.engine.cohorts import field_names
from eval_metrics.engine.evidence import Inputs
from eval_metrics.engine.metric import Metric
from eval_metrics.engine.registry import metrics_of
from eval_metrics.engine.study import OnProgress, Query, Study
from eval_metrics.errors import InputError, UnknownColumnError
from eval_metrics.files.paths import StrPath
from eval_metrics.packs import InputOptions, find_inputs, with_other_runs
from eval_metrics.runs.readers.log import SYSTEM_DIGEST
from eval_metrics.stats.intervals import DEFAULT_CONFIDENCE, check_confidence

__all__ = ["Verdict", "gate"]


def gate(
    *paths: StrPath,
    require: str | Iterable[str] = (),
    against: Any = None,
    metric: str | Iterable[str] | None = None,
    margin: float | None = None,
    max_broke: int | None = None,
    by: str | None = None,
    runs_filter: str | None = None,
    group_by: str | Iterable[str] | None = None,
    min_runs: int = 1,
    allow_partial: bool = False,
    confidence: float = DEFAULT_CONFIDENCE,
    progress: OnProgress | None = None,
    **inputs: Unpack[InputOptions],
) -> Verdict:
    """Check requirements such as 'TaskSuccessRate >= 0.9', and that the runs are no worse than
    those of `against`, which takes whatever `runs` does.
    """
    texts, names = ([e] if isinstance(e, str) else list(e or ()) for e in (require, metric))
    if against is None:
        _check_without_an_old_result(texts, names or by or (margin, max_broke) != (None, None))
    check_confidence(confidence)
    strictness = Strictness(min_runs, allow_partial, may_pool=group_by in ("none", ["none"]))
    query = Query(filtering.runs_filter(runs_filter), field_names(group_by), confidence)
    files, by_fields = find_inputs(inputs, paths), defaults.one_field(by)
    demands = [Demand.parse(text, files.registry) for text in texts]
    required = metrics_of(demand.column for demand in demands)
    if against is None:
        fields = [*query.group_by, *MODEL_FIELDS]
        study = Study(files, required, fields, [query.condition], progress=progress)
        return check_requirements(study, demands, query, strictness)

    columns = [c for name in names for c in defaults.compared_columns(files.registry, name)]
    tolerance = Tolerance(margin, max_broke, confidence)
    tolerance.check(columns)
    compared = metrics_of(columns) or defaults.headline_metrics(files.registry)
    fields = [*query.group_by, *by_fields, SYSTEM_DIGEST, *defaults.design_fields(files.registry)]
    unmapped: list[UnknownColumnError] = []

    def side(given: Inputs, metrics: list[Metric], tell: OnProgress | None) -> ResultSide:
        """A column that `--column` names need only be on one of the two sides."""
        try:
            study = Study(given, metrics, fields, [query.condition], progress=tell)
        except UnknownColumnError as error:
            if any(earlier.field == error.field for earlier in unmapped):
                raise
            unmapped.append(error)
            mapped = {k: v for k, v in given.settings.column.items() if k != error.field}
            return side(given.with_settings(column=mapped), metrics, tell)
        return ResultSide.of(study, query, by_fields)

    def sides(task: str | None, tell: OnProgress | None) -> TaskPairing:
        unmapped.clear()
        is_guessed = task != files.settings.task
        new = side(files.with_settings(task=task), [*compared, *required], tell)
        try:
            earlier = find_inputs(with_other_runs(inputs, against)).with_settings(task=task)
            return TaskPairing(new, side(earlier, compared, None), is_guessed=is_guessed)
        except InputError as error:
            raise InputError(f"--against: {error}") from error

    pairing = sides(files.settings.task, progress)
    # Unpaired, a new side that had dropped its hard tasks would look better.
    if (task := pairing.likely_task_field()) and (by_task := sides(task, None)).is_plausible:
        pairing = by_task
    new, old = pairing.new, pairing.old
    if not columns:
        choices = {defaults.headline(s.study, s.all_runs.selected).name for s in (new, old)}
        columns = [files.registry.column(choices.pop() if len(choices) == 1 else defaults.SCORE)]
        tolerance.check(columns)
    verdict = check_regression(pairing, columns, tolerance, strictness)
    if not demands:
        return verdict
    return verdict.together_with(check_requirements(new.study, demands, query, strictness))


def _check_without_an_old_result(requirements: list[str], has_its_options: object) -> None:
    if has_its_options:
        raise InputError(
            "--metric, --margin, --max-broke and --by need an old result. Add --against OLD."
        )
    if not requirements:
        raise InputError(
            "There is no requirement. Add one, as --require 'TaskSuccessRate >= 0.9', or name an "
            "old result to compare with, as --against OLD."
        )

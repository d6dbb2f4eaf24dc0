"""Compare the groups of a study with a baseline."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Unpack

from eval_metrics.analysis.comparison.pairing import Compared, Pairing
from eval_metrics.analysis.comparison.result import Comparison, Difference
from eval_metrics.analysis.comparison.strata import STRATA_FIELDS, Stratification
from eval_metrics.analysis.design import (
    missing_task_notices,
    mixed_version_notices,
    no_task_notices,
    version_fields,
)
from eval_metrics.columns.columns import Array
from eval_metrics.columns.filter import condition as filtering
from eval_metrics.engine.cohorts import field_names
from eval_metrics.engine.coverage import coverage_notices, summarise_nulls
from eval_metrics.engine.registry import MetricColumn, Registry, columns_of, metrics_of
from eval_metrics.engine.settings import Sampling
from eval_metrics.engine.study import OnProgress, Study
from eval_metrics.errors import InputError, counted, listed, quoted
from eval_metrics.files.paths import StrPath
from eval_metrics.notices import Notice
from eval_metrics.packs import InputOptions, find_inputs
from eval_metrics.stats.contrasts import Contrast
from eval_metrics.stats.intervals import DEFAULT_CONFIDENCE, check_confidence, scope
from eval_metrics.stats.permutation import holm


def compare(
    *paths: StrPath,
    baseline: str,
    by: str | None = None,
    within: str | Iterable[str] | None = None,
    group_by: str | Iterable[str] | None = None,
    metric: str | Iterable[str] | None = None,
    metric_set: str | None = None,
    runs_filter: str | None = None,
    confidence: float = DEFAULT_CONFIDENCE,
    progress: OnProgress | None = None,
    **inputs: Unpack[InputOptions],
) -> Comparison:
    """Compare each other value of `by` with `baseline`. `within="none"` pools the runs."""
    check_confidence(confidence)
    condition, named = filtering.runs_filter(runs_filter), field_names(by)
    if len(named) > 1:
        raise InputError("--by takes one field. Name the others with --group-by or --within.")
    strata, categories = None if within is None else field_names(within), field_names(group_by)
    files = find_inputs(inputs, paths)
    registry = files.registry
    names = [metric] if isinstance(metric, str) else metric or ()
    columns = [column for name in names for column in compared_columns(registry, name)]
    fields = [*named, *categories, *(STRATA_FIELDS if strata is None else strata)]
    study = Study(
        files,
        metrics_of(columns) or registry.candidates(metric_set),
        [*fields, *version_fields(registry)],
        [condition],
        progress=progress,
    )
    by = named[0] if named else study.system_field
    if by in categories:
        raise InputError(f"{by} names what is compared, so leave it out of --group-by.")
    if not columns:
        columns = columns_of(study.metric_set(metric_set, study.select(condition).runs)[1])
    return compare_in(
        study, columns, baseline, by, strata, condition, confidence, group_by=categories
    )


def compared_columns(registry: Registry, name: str) -> list[MetricColumn]:
    if found := [c for c in registry.columns(name) if c.key in c.metric.kind.compared_keys]:
        return found
    raise InputError(f"{name} is a count or a benchmark, and is not compared. Use extract for it.")


def compare_in(
    study: Study,
    columns: Sequence[MetricColumn],
    baseline: str,
    by: str,
    within: Sequence[str] | None = None,
    condition: filtering.Condition | None = None,
    confidence: float = DEFAULT_CONFIDENCE,
    *,
    group_by: Sequence[str] = (),
    among: Array | bool = True,
    tasks: Sampling | None = None,
) -> Comparison:
    """`within` is None for the default strata, and empty to pool. `among` narrows the runs."""
    selected, notices = study.select(condition, [by])
    groups = study.cohorts(selected & among, [*group_by, by])
    strata = Stratification.of(study, groups, within, sampled=study.samples_tasks(tasks))
    pairing = Pairing(strata, baseline)
    columns = [
        c for c in {c.name: c for c in columns}.values() if c.key in c.metric.kind.compared_keys
    ]
    compared = {m.name: pairing.compare(m, confidence, tasks) for m in metrics_of(columns)}
    by_column = [_differences(pairing, c, compared[c.metric.name], confidence) for c in columns]
    differences = [each for of_group in zip(*by_column, strict=True) for each in of_group]

    evidence, estimates = study.evidence, [each.estimates for each in compared.values()]
    notices = [*evidence.notices, *notices, *coverage_notices(evidence, groups, estimates)]
    notices += pairing.notices(list(compared.values())) + mixed_version_notices(study, groups)
    if not strata.by_task and by not in study.tasks.fields:
        notices += missing_task_notices(study, groups) + no_task_notices(study, groups)
    return Comparison(
        by,
        pairing.baseline,
        strata.fields,
        confidence,
        differences,
        notices + power_notices(differences, confidence),
        summarise_nulls(estimates),
        columns,
        tuple(group_by),
    )


def _differences(
    pairing: Pairing, column: MetricColumn, compared: Compared, confidence: float
) -> list[Difference]:
    groups = pairing.groups
    found = [compared.contrasts[at].get(column.key) for at in pairing.base_of]
    adjusted = holm([contrast.p_value if contrast else None for contrast in found])
    differences = []
    for (at, base), contrast, p in zip(pairing.base_of.items(), found, adjusted, strict=True):
        *category, name = groups.keys[at]
        blank = Difference(
            name,
            column.name,
            errors=int(groups.errors[at]),
            baseline_errors=0 if base is None else int(groups.errors[base]),
            category=dict(zip(groups.fields[:-1], category, strict=True)),
        )
        if contrast is None:
            null = compared.nulls[at]
            differences.append(replace(blank, note=null.reason.value, null=null))
        else:
            differences.append(_filled(blank, contrast, p, pairing.strata.fields, 1 - confidence))
    return differences


def _filled(
    blank: Difference,
    found: Contrast,
    p_adjusted: float | None,
    strata: Sequence[str],
    alpha: float,
) -> Difference:
    is_pooled = found.is_pooled or not strata
    how = "pooled" if is_pooled else f"within {', '.join(strata)}"
    if found.is_paired:
        how = f"paired {how}"
    about = scope(found.tasks, found.n + found.baseline_n, found.tasks_sampled)
    return replace(
        blank,
        baseline_value=found.baseline_value,
        value=found.value,
        difference=found.difference,
        low=found.bounds[0],
        high=found.bounds[1],
        p_value=found.p_value,
        p_adjusted=p_adjusted,
        n=found.n,
        baseline_n=found.baseline_n,
        method=f"{how}: {found.method}; {about}",
        ratio=found.ratio,
        ratio_low=found.ratio_bounds[0],
        ratio_high=found.ratio_bounds[1],
        tasks=found.tasks,
        is_shown=p_adjusted is not None and p_adjusted < alpha,
        is_underpowered=found.smallest_p >= alpha - 1e-12,
        is_paired=found.is_paired,
        is_pooled=is_pooled,
        tasks_sampled=found.tasks_sampled,
    )


def power_notices(differences: Iterable[Difference], confidence: float) -> list[Notice]:
    weak = [each for each in differences if each.is_underpowered]
    columns = dict.fromkeys(each.metric for each in weak)
    groups = sorted({quoted(each.group) for each in weak})
    scarce = "tasks" if any(each.tasks_sampled for each in weak) else "runs"
    message = (
        f"With so few {scarce}, no outcome could have reached p < {1 - confidence:g} in "
        f"{counted(len(weak), 'comparison')}: {listed(columns, most=5)}, "
        f"for {listed(groups)}. Read the intervals, or add {scarce}."
    )
    return [Notice("compare.underpowered", message)] if weak else []

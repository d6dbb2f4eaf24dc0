"""What the numbers leave out and what the nulls wait for, summed up over all metrics and groups."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from eval_metrics.engine.cohorts import Cohorts
from eval_metrics.engine.estimates import Estimates
from eval_metrics.engine.evidence import Evidence
from eval_metrics.engine.metric import Metric
from eval_metrics.engine.nulls import Reason
from eval_metrics.errors import counted, listed, quoted
from eval_metrics.notices import Notice


def coverage_notices(
    evidence: Evidence, cohorts: Cohorts, estimates: Sequence[Estimates]
) -> list[Notice]:
    runs = int(cohorts.sizes.sum())
    partial = _by_amount(
        (each.metric, f"{measured:,} of {runs:,}")
        for each in estimates
        if 0 < (measured := int(each.measured.sum())) < runs
    )
    shared = _by_amount(
        (e.metric, counted(e.shared, e.metric.basis.counts)) for e in estimates if e.shared
    )
    unreadable = _by_amount(
        (e.metric, counted(e.unreadable, e.metric.basis.counts)) for e in estimates if e.unreadable
    )
    found = [
        ("metric.partial_coverage", "Measured on only some of the runs", partial),
        ("rows.shared", "Left out, as overlapping runs share rows", shared),
        ("rows.unreadable", "Left out, as a row's value is unreadable", unreadable),
    ]
    notices = [Notice(code, f"{lead}: {amounts}.") for code, lead, amounts in found if amounts]
    notices += [notice for each in estimates for notice in each.metric.basis.notices(evidence)]
    return notices


def pooling_notices(systems: list[str], field: str) -> list[Notice]:
    message = (
        f"These numbers pool {len(systems):,} systems ({listed(map(quoted, systems), most=4)}). "
        f"To keep them apart, group or filter by {field}, or use `eval-metrics rank`."
    )
    return [Notice("runs.pooled_systems", message)] if systems else []


def _by_amount(amounts: Iterable[tuple[Metric, str]]) -> str:
    names = defaultdict(list)
    for metric, amount in amounts:
        names[amount].append(metric.name)
    return "; ".join(f"{', '.join(group)} ({amount})" for amount, group in names.items())


def summarise_nulls(estimates: Sequence[Estimates]) -> list[str]:
    """A line for each cause. Columns, which are many, share one line for each owner."""
    names: defaultdict[tuple[str, str, str], dict[str, None]] = defaultdict(dict)
    waiting: defaultdict[tuple[str, str, str], dict[str, Estimates]] = defaultdict(dict)
    for each in estimates:
        for cause in each.causes:
            tables = " ".join(c.name for c in each.causes if c.what == cause.what == "table")
            line = cause.owner, cause.what, tables
            names[line][cause.name] = None
            waiting[line][each.metric.name] = each
    lines = []
    for (owner, what, tables), metrics in waiting.items():
        missing = f"{what} {', '.join(names[owner, what, tables])}".strip()
        where = "" if all(each.lacks_data.all() for each in metrics.values()) else " in some groups"
        lines.append(f"needs {missing} (from {owner}){where}: {', '.join(metrics)}")
    if empty := [each for each in estimates if each.has_nulls(~each.lacks_data)]:
        where = " in one or more groups" if len(empty[0].measured) > 1 else ""
        metric_names = ", ".join(each.metric.name for each in empty)
        lines.append(f"nothing to count ({Reason.DENOMINATOR_ZERO}){where}: {metric_names}")
    return lines

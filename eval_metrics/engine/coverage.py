"""Warnings about what the numbers leave out, summed up over all metrics and groups."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from eval_metrics.engine.cohorts import Cohorts
from eval_metrics.engine.measurement import Measurement
from eval_metrics.engine.metric import Metric, OverRows, OverRuns
from eval_metrics.errors import counted, listed
from eval_metrics.loom.campaign import Campaign
from eval_metrics.notices import Notice


def counts(metric: Metric) -> str:
    return "row" if isinstance(metric.source, OverRows) else "run"


def coverage_notices(
    campaign: Campaign, cohorts: Cohorts, measurements: Sequence[Measurement]
) -> list[Notice]:
    runs = int(cohorts.sizes.sum())
    partial = _by_amount(
        (m.metric, f"{measured:,} of {runs:,}")
        for m in measurements
        if 0 < (measured := int(m.measured.sum())) < runs
    )
    shared = _by_amount(
        (m.metric, counted(m.shared, counts(m.metric))) for m in measurements if m.shared
    )
    unreadable = _by_amount(
        (m.metric, counted(m.unreadable, counts(m.metric))) for m in measurements if m.unreadable
    )
    found = [
        ("metric.partial_coverage", "Measured on only some of the runs", partial),
        ("rows.shared", "Left out, as overlapping runs share rows", shared),
        ("rows.unreadable", "Left out, as a row's value is unreadable", unreadable),
    ]
    notices = [Notice(code, f"{lead}: {amounts}.") for code, lead, amounts in found if amounts]
    for metric in (measurement.metric for measurement in measurements):
        conditions = metric.source.conditions if isinstance(metric.source, OverRuns) else ()
        for unknown in filter(None, (each.unknown_values(campaign.runs) for each in conditions)):
            notices.append(Notice("definition.unknown_value", f"{metric.name}: {unknown}"))
    if rehearsals := campaign.runs.ids(campaign.runs["dry_run"] & cohorts.selected):
        message = (
            f"Rehearsals (dry_run) are counted as runs: {len(rehearsals):,} of {runs:,} "
            f"({listed(rehearsals)}). Leave out their files, or filter them by run_id."
        )
        notices.append(Notice("runs.rehearsal", message))
    return notices


def _by_amount(amounts: Iterable[tuple[Metric, str]]) -> str:
    names = defaultdict(list)
    for metric, amount in amounts:
        names[amount].append(metric.name)
    return "; ".join(f"{', '.join(group)} ({amount})" for amount, group in names.items())

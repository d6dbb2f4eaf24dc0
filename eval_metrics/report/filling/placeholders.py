"""Put metrics in the place of <headline>, PassAt<k> and PassHat<k>, as the runs allow."""

from dataclasses import replace

from eval_metrics.analysis import defaults
from eval_metrics.columns.columns import Array
from eval_metrics.engine.registry import MetricColumn, Registry, columns_of
from eval_metrics.engine.study import Study
from eval_metrics.report.exhibits.exhibit import CannotFillError
from eval_metrics.report.layout.items import TRIALS, Item, Panel
from eval_metrics.report.layout.keys import HEADLINE

# Lines over more trials than this take only the powers of two, and the last.
_EVERY_K_UP_TO = 10


def columns_to_read(item: Item, registry: Registry) -> list[MetricColumn]:
    """Any pass@k takes no more than task success does."""
    return item.columns + (
        columns_of(defaults.headline_metrics(registry)) if item.placeholders else []
    )


def resolved(study: Study, item: Item, runs: Array) -> Item:
    """The item with columns for its placeholders."""
    if not item.placeholders:
        return item
    headline = defaults.headline(study, runs)
    trials = study.tasks.most_trials(_systems(study, item, runs), study.cohorts(runs).selected)
    panels, intervals = [], None if item.intervals is None else set(item.intervals)
    for panel in item.panels:
        columns: dict[str, MetricColumn | str] = {}
        for each in panel.metrics:
            found = (
                [each]
                if not isinstance(each, str)
                else _columns(study, each, panel, headline, trials)
            )
            columns |= {column.name: column for column in found}
            if intervals is not None and isinstance(each, str) and each in intervals:
                intervals.update(column.name for column in found)
        panels.append(replace(panel, metrics=list(columns.values())))
    if not any(panel.metrics for panel in panels):
        raise CannotFillError("Not every task has two trials or more.")
    sort_by = headline if item.sort_by == HEADLINE else item.sort_by
    return replace(item, panels=panels, intervals=intervals, sort_by=sort_by)


def _systems(study: Study, item: Item, runs: Array) -> Array:
    return study.cohorts(runs, item.key_fields(item.panels[0])).of_run


def _columns(
    study: Study, placeholder: str, panel: Panel, headline: MetricColumn, trials: int
) -> list[MetricColumn]:
    """Outside lines over k, a family stands for the most trials that all tasks have."""
    if placeholder == HEADLINE:
        return [headline]
    if trials < 2:
        return []
    ks = [trials]
    if panel.x == TRIALS:
        ks = list(range(1, trials + 1))
        if trials > _EVERY_K_UP_TO:
            ks = [k for k in ks if k.bit_count() == 1 or k == trials]
    return study.registry.named([placeholder.replace("<k>", str(k)) for k in ks])

"""The keys of an item that need each other, or that do not go together."""

from eval_metrics.report.layout.items import BARS, CDF, DOTS, LINES, SCATTER, TRIALS, Item, Panel
from eval_metrics.report.layout.keys import HEADLINE, LEADER, PASS_FAMILIES, SPREAD

# Each key, and the one without which it means nothing.
_NEEDS = {"within": "baseline", "targets": "baseline", "sort_order": "sort_by", "limit": "sort_by"}


def check_item(item: Item) -> None:
    section = item.source
    for key, needed in _NEEDS.items():
        if key in section and needed not in section:
            raise section.error(key, f"needs a {needed}. Add one, or remove this key.")
    if len(item.columns_by) > 1:
        raise section.error("columns_by", "must name the one field whose values are the columns.")
    if item.limit is not None and item.limit < 1:
        raise section.error("limit", f"is {item.limit}. Give the number of rows to keep.")
    if item.ranks and not (item.balanced and len(item.group_by) == 1 and not item.columns_by):
        raise section.error(
            "ranks", "needs balanced = true, one field in group_by, and no columns_by."
        )
    if item.baseline is not None:
        _check_comparison(item)
    _check_sorting(item)
    for panel in item.panels:
        fields = [*item.split_by, *item.row_fields, *item.columns_by, *panel.fields]
        if len(set(fields)) < len(fields):
            raise section.error(
                "", "has a field in two of group_by, split_by, series_by and x. Keep one."
            )
        _check_plot(item, panel)


def _check_comparison(item: Item) -> None:
    if len(item.group_by) != 1:
        raise item.source.error("group_by", "must name one field: the one that has the baseline.")
    for section in (item.source, *(panel.source for panel in item.panels)):
        for key in ("series_by", "columns_by", "ranks", "best"):
            if key in section:
                raise section.error(key, "does not go with a baseline. Remove one of the two.")
    if item.baseline == LEADER and not (item.balanced and item.within is None):
        raise item.source.error("baseline", f"{LEADER} needs balanced = true, and no within.")
    if item.plot not in (DOTS, BARS):
        raise item.source.error("kind", "must be dots or bars, to show differences.")


def _check_sorting(item: Item) -> None:
    sort_by = item.sort_by
    if sort_by is None:
        return
    if sort_by == SPREAD:
        if not (item.columns_by or item.panels[0].series_by):
            raise item.source.error("sort_by", f"{SPREAD} needs columns_by or series_by. Add one.")
    elif isinstance(sort_by, str):
        if HEADLINE not in item.placeholders:
            raise item.source.error("sort_by", f"is not among the metrics. Add {HEADLINE} there.")
    elif sort_by not in item.columns:
        raise item.source.error("sort_by", f"is not among the metrics. Add {sort_by.name} there.")


def _check_plot(item: Item, panel: Panel) -> None:
    section = panel.source
    if item.plot == LINES and panel.x is None:
        raise section.error("x", "is missing. Name the numeric field that the lines run over.")
    if item.plot != LINES and panel.x is not None:
        raise section.error("x", 'is only for lines. Add kind = "lines", or remove this key.')
    if panel.x == TRIALS and (panel.columns or HEADLINE in panel.metrics):
        raise section.error("metrics", f"over k must be {' or '.join(PASS_FAMILIES)}.")
    if item.plot == SCATTER and len(panel.metrics) != 2:
        raise section.error(
            "metrics", "must name two numbers for a scatter: the horizontal, then the vertical."
        )
    if item.plot == CDF and (len(panel.columns) < len(panel.metrics) or item.balanced):
        raise item.source.error(
            "kind", "a cdf draws every observation, so it takes neither balanced nor a placeholder."
        )

"""Read a layout file. All of it is checked before any run is read."""

import re
from typing import cast, get_args

from eval_metrics.columns.filter.condition import Condition, runs_filter
from eval_metrics.engine.registry import Registry
from eval_metrics.engine.settings import Sampling
from eval_metrics.errors import quoted
from eval_metrics.files.section import Section
from eval_metrics.report.layout.checks import check_item
from eval_metrics.report.layout.items import (
    DOTS,
    FIGURE,
    FONTS,
    LINES,
    PLOTS,
    SHOWN,
    TABLE,
    Item,
    Layout,
    Panel,
)
from eval_metrics.report.layout.keys import (
    at_key,
    columns_at,
    fields_at,
    interval_columns,
    metrics_at,
    sort_column,
)
from eval_metrics.report.layout.style import STYLE_KEYS, Style
from eval_metrics.stats.intervals import DEFAULT_CONFIDENCE, check_confidence

FORMAT_VERSION = 1
MAX_ITEMS = 100

_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{0,39}")
_INHERITED_KEYS = ("tasks", "font", *STYLE_KEYS)
_LAYOUT_KEYS = ("version", "title", "confidence", "synthetic", TABLE, FIGURE, *_INHERITED_KEYS)
_ITEM_KEYS = (
    *("name", "caption", "filter", "group_by", "split_by", "split_metrics", "balanced", "optional"),
    *("baseline", "within", "targets", "sort_by", "sort_order", "limit"),
    *_INHERITED_KEYS,
)
_METRIC_KEYS = ("metrics", "own_metrics", "unprinted")
_TABLE_KEYS = (*_METRIC_KEYS, "intervals", "columns_by", "best", "ranks")
_FIGURE_KEYS = ("kind", "width", "panel")
_PANEL_KEYS = (*_METRIC_KEYS, "series_by", "series", "x")
_TASKS = get_args(Sampling)


def read_layout(document: Section, registry: Registry, condition: Condition | None) -> Layout:
    """`condition` narrows the runs of every item."""
    document.require_version(FORMAT_VERSION)
    document.allow_only(_LAYOUT_KEYS)
    confidence = document.number("confidence", DEFAULT_CONFIDENCE)
    with at_key(document, "confidence"):
        check_confidence(confidence)
    sections = [(kind, each) for kind in (TABLE, FIGURE) for each in _sections(document, kind)]
    if not 0 < len(sections) <= MAX_ITEMS:
        raise document.error(
            "", f"has {len(sections):,} items. Give 1 to {MAX_ITEMS}, as [[table]] or [[figure]]."
        )
    style = Style().under(document, registry)
    items: dict[str, Item] = {}
    for kind, section in sections:
        item = _item(kind, section, document, registry, condition, style)
        check_item(item)
        if items.setdefault(item.name.lower(), item) is not item:
            raise section.error("name", f"{quoted(item.name)} is taken. Choose another.")
    return Layout(
        document.text("title", "Evaluation report"),
        confidence,
        document.boolean("synthetic", False),
        [item for item in items.values() if item.columns or item.placeholders],
    )


def _sections(section: Section, key: str) -> list[Section]:
    if isinstance(section.content.get(key), dict):
        raise section.error(key, "must be a list. Give its heading double brackets: [[...]].")
    return section.sections(key)


def _item(
    kind: str,
    section: Section,
    document: Section,
    registry: Registry,
    condition: Condition | None,
    style: Style,
) -> Item:
    panel_sections = _panel_sections(kind, section)
    if not _NAME.fullmatch(name := section.text("name")):
        raise section.error("name", "names files, so use up to 40 of A-Z, a-z, 0-9, _ and -.")
    baseline, targets = section.text("baseline", None), section.section("targets")
    compared, plot = baseline is not None, section.choice("kind", PLOTS, DOTS)
    group_by, x = fields_at(section, "group_by"), None
    if plot == LINES and not any("x" in each for each in panel_sections) and len(group_by) == 1:
        x, group_by = group_by[0], ()
    sort_order = section.choice("sort_order", ("ascending", "descending"), None)
    tasks = section.choice("tasks", _TASKS, document.choice("tasks", _TASKS, None))
    return Item(
        source=section,
        kind=kind,
        name=name,
        caption=section.text("caption", f"{name}."),
        condition=_condition(section, condition),
        tasks=cast("Sampling | None", tasks),
        group_by=group_by,
        columns_by=fields_at(section, "columns_by"),
        split_by=fields_at(section, "split_by"),
        split_metrics=section.boolean("split_metrics", False),
        balanced=section.boolean("balanced", False),
        panels=[_panel(each, registry, compared, x) for each in panel_sections],
        baseline=baseline,
        within=fields_at(section, "within") if "within" in section else None,
        targets={key: columns_at(targets, key, registry, compared=True) for key in targets.content},
        sort_by=sort_column(section, registry),
        descending=None if sort_order is None else sort_order == "descending",
        limit=section.integer("limit", None),
        best=_best(section),
        ranks=section.boolean("ranks", False),
        intervals=interval_columns(section, registry),
        plot=plot,
        full_width=section.choice("width", ("column", "full"), "column") == "full",
        font=section.choice("font", FONTS, document.choice("font", FONTS, "sans")),
        optional=section.boolean("optional", False),
        style=style.under(section, registry),
    )


def _panel_sections(kind: str, section: Section) -> list[Section]:
    """An item without [[figure.panel]] is its own panel."""
    if kind == TABLE:
        section.allow_only([*_ITEM_KEYS, *_TABLE_KEYS])
        return [section]
    if not (panels := _sections(section, "panel")):
        section.allow_only([*_ITEM_KEYS, *_FIGURE_KEYS, *_PANEL_KEYS])
        return [section]
    section.allow_only([*_ITEM_KEYS, *_FIGURE_KEYS])
    for panel in panels:
        panel.allow_only(_PANEL_KEYS)
    return panels


def _panel(section: Section, registry: Registry, compared: bool, x: str | None) -> Panel:
    series_by = fields_at(section, "series_by")
    if len(series_by) > 1 or ("series" in section and not series_by):
        raise section.error("series_by", "must name the one field whose values are the series.")
    if len(named := fields_at(section, "x")) > 1:
        raise section.error("x", "must name the one field that the lines run over.")
    metrics = metrics_at(section, registry, compared=compared)
    unprinted = columns_at(section, "unprinted", registry, compared=compared)
    return Panel(
        section, metrics, unprinted, series_by, section.texts("series", []), next(iter(named), x)
    )


def _condition(section: Section, outer: Condition | None) -> Condition | None:
    source = f"{section.source}: {section.where}.filter"
    own = runs_filter(section.text("filter", None), source)
    if own and outer:
        return runs_filter(f"({outer.fragment}) AND ({own.fragment})", f"{source}, --runs-filter")
    return own or outer


def _best(section: Section) -> bool | str | None:
    best = section.content.get("best")
    if best is None or isinstance(best, bool):
        return best
    if best != SHOWN:
        raise section.error("best", f'must be true, false or "{SHOWN}".')
    return SHOWN

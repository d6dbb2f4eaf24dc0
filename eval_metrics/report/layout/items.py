"""A layout: which tables and figures a report has. All of it is checked before any run is read."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from eval_metrics.analysis.comparison import compared_columns, strata_fields
from eval_metrics.columns.filter.condition import Condition, runs_filter
from eval_metrics.engine.cohorts import field_names
from eval_metrics.engine.registry import MetricColumn, Registry
from eval_metrics.errors import InputError, quoted
from eval_metrics.files.section import Section
from eval_metrics.report.layout.style import STYLE_KEYS, Style, columns_named
from eval_metrics.stats.intervals import DEFAULT_CONFIDENCE, check_confidence
from eval_metrics.stats.kinds import COUNT

DEFAULT_LAYOUT = Path(__file__).parents[2] / "loom" / "layout.toml"
FORMAT_VERSION = 1
MAX_ITEMS = 100
TABLE, FIGURE = "table", "figure"

_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{0,39}")
_LAYOUT_KEYS = ("version", "title", "confidence", "synthetic", TABLE, FIGURE, *STYLE_KEYS)
_ITEM_KEYS = (
    *("name", "caption", "filter", "group_by", "split_by", "split_metrics", "optional"),
    *("baseline", "within", "targets", *STYLE_KEYS),
)
_METRIC_KEYS = ("metrics", "own_metrics")
_TABLE_KEYS = (*_METRIC_KEYS, "intervals")
_PANEL_KEYS = (*_METRIC_KEYS, "series_by", "series")


@dataclass(frozen=True)
class Panel:
    """Metrics that are measured together. A table has one panel, and no series."""

    source: Section
    columns: list[MetricColumn]
    series_by: tuple[str, ...]
    series: list[str]


@dataclass(frozen=True)
class Item:
    """A table or a figure. `intervals` names the columns whose intervals are printed."""

    source: Section
    kind: str
    name: str
    caption: str
    condition: Condition | None
    group_by: tuple[str, ...]
    split_by: tuple[str, ...]
    split_metrics: bool
    panels: list[Panel]
    baseline: str | None
    within: tuple[str, ...]
    targets: dict[str, list[MetricColumn]]
    intervals: set[str]
    optional: bool
    style: Style

    @property
    def columns(self) -> list[MetricColumn]:
        lists = [*(panel.columns for panel in self.panels), *self.targets.values()]
        return list({column.name: column for columns in lists for column in columns}.values())

    @property
    def fields(self) -> list[str]:
        series = (name for panel in self.panels for name in panel.series_by)
        return [*self.split_by, *self.group_by, *self.within, *series]


@dataclass(frozen=True)
class Layout:
    title: str
    confidence: float
    synthetic: bool
    items: list[Item]


def read_layout(document: Section, registry: Registry, condition: Condition | None) -> Layout:
    """`condition` narrows the runs of every item."""
    document.require_version(FORMAT_VERSION)
    document.allow_only(_LAYOUT_KEYS)
    confidence = document.number("confidence", DEFAULT_CONFIDENCE)
    with blaming_key(document, "confidence"):
        check_confidence(confidence)
    entries = [(kind, entry) for kind in (TABLE, FIGURE) for entry in _entries(document, kind)]
    if not 0 < len(entries) <= MAX_ITEMS:
        raise document.error(
            "", f"has {len(entries):,} items. Give 1 to {MAX_ITEMS}, as [[table]] or [[figure]]."
        )
    style = Style().under(document, registry)
    items: dict[str, Item] = {}
    for kind, entry in entries:
        item = _item(kind, entry, registry, condition, style)
        if items.setdefault(item.name.lower(), item) is not item:
            raise entry.error("name", f"{quoted(item.name)} is taken. Choose another.")
    return Layout(
        document.text("title", "Evaluation report"),
        confidence,
        document.boolean("synthetic", False),
        [item for item in items.values() if item.columns],
    )


@contextmanager
def blaming_key(section: Section, key: str) -> Iterator[None]:
    """Give the engine's refusal the place in the layout that caused it."""
    try:
        yield
    except InputError as error:
        raise section.error(key, str(error)) from None


def _entries(section: Section, key: str) -> list[Section]:
    if isinstance(section.content.get(key), dict):
        raise section.error(key, "must be a list. Give its heading double brackets: [[...]].")
    return section.sections(key)


def _item(
    kind: str, entry: Section, registry: Registry, condition: Condition | None, style: Style
) -> Item:
    panels = _entries(entry, "panel") if kind == FIGURE else []
    inner_keys = _TABLE_KEYS if kind == TABLE else ("panel", *(() if panels else _PANEL_KEYS))
    entry.allow_only([*_ITEM_KEYS, *inner_keys])
    for panel in panels:
        panel.allow_only(_PANEL_KEYS)
    if not _NAME.fullmatch(name := entry.text("name")):
        raise entry.error("name", "names files, so use up to 40 of A-Z, a-z, 0-9, _ and -.")
    group_by, split_by = _fields(entry, "group_by"), _fields(entry, "split_by")
    baseline = entry.text("baseline", None)
    _check_comparison(entry, group_by, panels)
    compared, targets = baseline is not None, entry.section("targets")
    within = _fields(entry, "within", "workload_id")
    item = Item(
        source=entry,
        kind=kind,
        name=name,
        caption=entry.text("caption", f"{name}."),
        condition=_condition(entry, condition),
        group_by=group_by,
        split_by=split_by,
        split_metrics=entry.boolean("split_metrics", False),
        panels=[_panel(each, registry, compared) for each in panels or [entry]],
        baseline=baseline,
        within=strata_fields(within, group_by[0]) if compared else (),
        targets={key: _columns(targets, key, registry, compared) for key in targets.content},
        intervals=_intervals(entry, registry),
        optional=entry.boolean("optional", False),
        style=style.under(entry, registry),
    )
    for fields in (split_by + group_by + each.series_by for each in item.panels):
        if len(set(fields)) < len(fields):
            raise entry.error("", "has a field in two of group_by, split_by, series_by. Keep one.")
    return item


def _check_comparison(entry: Section, group_by: tuple[str, ...], panels: list[Section]) -> None:
    if "baseline" not in entry:
        for key in ("within", "targets"):
            if key in entry:
                raise entry.error(key, "needs a baseline. Add one, or remove this key.")
        return
    if len(group_by) != 1:
        raise entry.error("group_by", "must name one field: the one that has the baseline.")
    for section in (entry, *panels):
        for key in ("split_by", "series_by"):
            if key in section:
                raise section.error(key, "does not go with a baseline. Use an item for each value.")


def _fields(section: Section, key: str, *default: str) -> tuple[str, ...]:
    names = section.texts(key, list(default))
    with blaming_key(section, key):
        return field_names(",".join(names)) if names else ()


def _condition(entry: Section, outer: Condition | None) -> Condition | None:
    source = f"{entry.source}: {entry.where}.filter"
    own = runs_filter(entry.text("filter", None), source)
    if own and outer:
        return runs_filter(f"({outer.fragment}) AND ({own.fragment})", f"{source}, --runs-filter")
    return own or outer


def _panel(section: Section, registry: Registry, compared: bool) -> Panel:
    with_own = section.boolean("own_metrics", False)
    if not with_own and not section.texts("metrics", []):
        raise section.error("metrics", 'names none. Add a list, such as ["TaskSuccessRate"].')
    own = [metric.name for metric in registry.metrics if with_own and metric.number is None]
    series_by = _fields(section, "series_by")
    if len(series_by) > 1 or ("series" in section and not series_by):
        raise section.error("series_by", "must name the one field whose values are the series.")
    columns = _columns(section, "metrics", registry, compared, *own)
    return Panel(section, columns, series_by, section.texts("series", []))


def _columns(
    section: Section, key: str, registry: Registry, compared: bool, *more: str
) -> list[MetricColumn]:
    """A metric's name stands for all of its numbers but the count."""
    columns: dict[str, MetricColumn] = {}
    for name in [*section.texts(key, []), *more]:
        with blaming_key(section, key):
            found = compared_columns(registry, name) if compared else registry.columns(name)
        columns |= {c.name: c for c in found if c.key != COUNT or c.name == name}
    return list(columns.values())


def _intervals(entry: Section, registry: Registry) -> set[str]:
    choice = entry.content.get("intervals", True)
    if isinstance(choice, bool):
        return {name for m in registry.metrics for name in m.columns.values() if choice}
    return {
        column.name
        for name in entry.texts("intervals")
        for column in columns_named(entry, "intervals", name, registry)
    }

"""A layout: which tables and figures a report has."""

from dataclasses import dataclass

from eval_metrics.columns.filter.condition import Condition
from eval_metrics.engine.metric import Summary
from eval_metrics.engine.registry import MetricColumn
from eval_metrics.engine.settings import Sampling
from eval_metrics.files.section import Section
from eval_metrics.report.layout.style import Style

TABLE, FIGURE = "table", "figure"
DOTS, BARS, LINES, SCATTER, CDF = PLOTS = ("dots", "bars", "lines", "scatter", "cdf")
FONTS = ("sans", "serif")

# The `x` of lines over the k of pass@k and pass^k.
TRIALS = "k"
# The `best` of a table that marks only a value which is shown to beat all the others.
SHOWN = "shown"


@dataclass(frozen=True)
class Panel:
    """Metrics that are measured together. A table has one panel, with no series.

    Among `metrics`, a text is a placeholder. Only the CSV and the macros have `unprinted`. Lines
    run over `x`.
    """

    source: Section
    metrics: list[MetricColumn | str]
    unprinted: list[MetricColumn]
    series_by: tuple[str, ...]
    series: list[str]
    x: str | None

    @property
    def columns(self) -> list[MetricColumn]:
        return [each for each in self.metrics if not isinstance(each, str)]

    @property
    def fields(self) -> tuple[str, ...]:
        """The fields that tell the panel's points apart, besides the item's."""
        return self.series_by if self.x in (None, TRIALS) else (self.x, *self.series_by)


@dataclass(frozen=True)
class Item:
    """A table or a figure that a layout asks for. Most attributes are the layout's keys.

    `plot` is a figure's `kind`, and `intervals` names the columns whose intervals are printed;
    None stands for all. `best` is None where the layout leaves it to the item's fields.
    """

    source: Section
    kind: str
    name: str
    caption: str
    condition: Condition | None
    tasks: Sampling | None
    group_by: tuple[str, ...]
    columns_by: tuple[str, ...]
    split_by: tuple[str, ...]
    split_metrics: bool
    balanced: bool
    panels: list[Panel]
    baseline: str | None
    within: tuple[str, ...] | None
    targets: dict[str, list[MetricColumn]]
    sort_by: MetricColumn | str | None
    descending: bool | None
    limit: int | None
    best: bool | str | None
    ranks: bool
    intervals: set[str] | None
    plot: str
    full_width: bool
    font: str
    optional: bool
    style: Style

    @property
    def columns(self) -> list[MetricColumn]:
        lists = [*(p.columns + p.unprinted for p in self.panels), *self.targets.values()]
        return list({column.name: column for columns in lists for column in columns}.values())

    @property
    def placeholders(self) -> set[str]:
        return {each for panel in self.panels for each in panel.metrics if isinstance(each, str)}

    @property
    def needs_runs(self) -> bool:
        """An item without groups can show its benchmarks alone."""
        return bool(self.fields) or not any(
            isinstance(c.metric.basis, Summary) for c in self.columns
        )

    @property
    def row_fields(self) -> tuple[str, ...]:
        return tuple(name for name in self.group_by if name not in self.columns_by)

    def key_fields(self, panel: Panel) -> tuple[str, ...]:
        """The fields that tell one part's numbers apart, in the order of their macros' keys."""
        return tuple(dict.fromkeys([*self.group_by, *self.columns_by, *panel.fields]))

    @property
    def fields(self) -> list[str]:
        keys = (name for panel in self.panels for name in self.key_fields(panel))
        return list(dict.fromkeys([*self.split_by, *keys, *(self.within or ())]))

    def prints_interval(self, column: MetricColumn) -> bool:
        return self.intervals is None or column.name in self.intervals


@dataclass(frozen=True)
class Layout:
    """A layout file, checked."""

    title: str
    confidence: float
    synthetic: bool
    items: list[Item]

"""A figure as people read it, before it is drawn. Numbers are in the unit of their axis."""

from dataclasses import dataclass, field
from typing import NamedTuple


class Point(NamedTuple):
    """A value with its interval. `text` is the value in print or, for a gap, why there is none."""

    value: float | None
    low: float | None = None
    high: float | None = None
    text: str = ""

    @property
    def numbers(self) -> list[float]:
        return [number for number in (self.value, self.low, self.high) if number is not None]


class Axis(NamedTuple):
    """What an axis measures. A rate ends at `ceiling`, and `neutral` means no change."""

    title: str
    ceiling: float | None = None
    neutral: float | None = None


class Series(NamedTuple):
    """Points that look alike. `colour` and `dashes` count from 0; a colour of None is grey."""

    label: str
    colour: int | None
    dashes: int = 0


@dataclass(frozen=True)
class RowPlot:
    """Dots or bars. Each row has a label, and a point for each series that it has."""

    axis: Axis
    series: list[Series]
    rows: list[tuple[str, list[Point | None]]]
    has_bars: bool

    @property
    def points(self) -> list[Point]:
        return [p for _, points in self.rows for p in points if p and p.value is not None]


class Curve(NamedTuple):
    """The (x, y) of one series, from left to right."""

    series: Series
    points: list[tuple[Point, Point]]


@dataclass(frozen=True)
class CurvePlot:
    """Lines, a scatter or a distribution, as `kind` says.

    `x_labels` names the values of the field that lines run over, and `dash_labels` the kinds of
    dashes. `frontier` has the corners of a scatter's frontier.
    """

    kind: str
    x: Axis
    y: Axis
    curves: list[Curve]
    x_labels: dict[float, str] = field(default_factory=dict)
    dash_labels: list[str] = field(default_factory=list)
    frontier: list[tuple[float, float]] = field(default_factory=list)

    @property
    def points(self) -> list[Point]:
        return [y for curve in self.curves for _, y in curve.points if y.value is not None]


Plot = RowPlot | CurvePlot

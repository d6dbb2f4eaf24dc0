"""Where an axis begins and ends, where its ticks are, and where a value falls on it."""

import math
import re
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from matplotlib.ticker import MaxNLocator

from eval_metrics.report.figures.plots import Axis

# Beyond this ratio, the smallest values would be lost beside the largest.
_LOG_RANGE = 50
_MARGIN = 0.05
_MOST_NAMED_TICKS = 12


class AxisScale(NamedTuple):
    """The range of an axis, and the label of each tick."""

    low: float
    high: float
    ticks: dict[float, str]
    is_logarithmic: bool = False

    def place(self, value: float, start: float, end: float) -> float:
        """The position of a value on an axis that is drawn from `start` to `end`."""
        low, high = self.low, self.high
        if self.is_logarithmic:
            value, low, high = math.log(value), math.log(low), math.log(high)
        return start + (end - start) * (value - low) / (high - low)

    def titled(self, title: str) -> str:
        return f"{title}, log scale" if self.is_logarithmic else title


def scale_of(
    axis: Axis, numbers: Sequence[float], *, from_zero: bool = True, may_be_log: bool = True
) -> AxisScale:
    """A scale that holds the numbers. One `from_zero` also holds the whole range of a rate."""
    is_wide = min(numbers) > 0 and max(numbers) > _LOG_RANGE * min(numbers)
    if may_be_log and is_wide and axis.ceiling is None and axis.neutral != 0:
        return _logarithmic([*numbers, axis.neutral or numbers[0]])
    ends = list(numbers)
    if from_zero or min(ends) == max(ends):
        ends += [0, axis.ceiling or 0]
    if axis.neutral is not None:
        ends.append(axis.neutral)
    return _linear(min(ends), max(ends) if any(ends) else 1)


def field_scale(labels: Mapping[float, str]) -> AxisScale:
    """A scale over a field's values, which is logarithmic where that spreads them more evenly."""
    values = sorted(labels)
    if len(values) == 1:
        return AxisScale(values[0] - 1, values[0] + 1, dict(labels))
    scale = _linear(values[0], values[-1])
    if values[0] > 0 and _widest_step(list(map(math.log, values))) < _widest_step(values) - 0.1:
        scale = _logarithmic(values)
    return scale._replace(ticks=dict(labels)) if len(values) <= _MOST_NAMED_TICKS else scale


def _widest_step(values: Sequence[float]) -> float:
    return max(b - a for a, b in pairwise(values)) / (values[-1] - values[0])


def _linear(low: float, high: float) -> AxisScale:
    margin = _MARGIN * (high - low)
    has_long_ticks = not 0.1 < high - low < 10_000
    locator = MaxNLocator(3 if has_long_ticks else 5, steps=[1, 2, 2.5, 5, 10])
    low, high = low - margin, high + margin
    return AxisScale(low, high, _labelled(locator.tick_values(low, high), low, high))


def _logarithmic(numbers: Sequence[float]) -> AxisScale:
    margin = (max(numbers) / min(numbers)) ** _MARGIN
    low, high = min(numbers) / margin, max(numbers) * margin
    first, last = math.floor(math.log10(low)), math.ceil(math.log10(high))
    powers = [10.0**power for power in range(first, last + 1, math.ceil((last - first) / 5))]
    if high / low < 100:
        powers = [step * power for power in powers for step in (1, 3)]
    return AxisScale(low, high, _labelled(powers, low, high), is_logarithmic=True)


def _labelled(ticks: Sequence[float], low: float, high: float) -> dict[float, str]:
    return {
        float(tick): re.sub(r"e\+?(-?)0?", r"e\1", f"{tick:zg}").replace("-", "−")
        for tick in ticks
        if low <= tick <= high
    }

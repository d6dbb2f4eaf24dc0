"""Place the labels of a scatter's points so that none covers a point or another label."""

from collections.abc import Sequence
from typing import NamedTuple

_CLEARANCE = 3
# Where a label is tried, as the shares of its width and height that lie before its point.
_SIDES = ((0, 0), (1, 0), (0, 1), (1, 1), (0, 0.5), (1, 0.5), (0.5, 0), (0.5, 1))


class Box(NamedTuple):
    """A rectangle, from its lesser x and y to its greater."""

    x0: float
    y0: float
    x1: float
    y1: float

    def overlaps(self, other: "Box") -> bool:
        across = self.x0 < other.x1 and other.x0 < self.x1
        return across and self.y0 < other.y1 and other.y0 < self.y1

    def holds(self, other: "Box") -> bool:
        across = self.x0 <= other.x0 and other.x1 <= self.x1
        return across and self.y0 <= other.y0 and other.y1 <= self.y1


def place_labels(
    points: Sequence[tuple[float, float]],
    sizes: Sequence[tuple[float, float]],
    frame: Box,
    obstacles: Sequence[Box] = (),
) -> list[Box] | None:
    """A box for each label, beside its point and inside the frame. Lengths are in points.

    None says that they do not all fit, so that the plot needs a legend.
    """
    reach = _CLEARANCE - 0.1
    taken = [*obstacles, *(Box(x - reach, y - reach, x + reach, y + reach) for x, y in points)]
    labels: list[Box] = []
    for (x, y), (width, height) in zip(points, sizes, strict=True):
        for across, along in _SIDES:
            left = x + _CLEARANCE - across * (width + 2 * _CLEARANCE)
            low = y + _CLEARANCE - along * (height + 2 * _CLEARANCE)
            box = Box(left, low, left + width, low + height)
            if frame.holds(box) and not any(map(box.overlaps, [*taken, *labels])):
                labels.append(box)
                break
        else:
            return None
    return labels

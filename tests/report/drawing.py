"""Read a figure's SVG as a person reads the picture: against the labels of its ticks."""

import math
import re
from xml.etree import ElementTree

BLUE, ORANGE, GREEN, GREY, INK = "#0072b2", "#d55e00", "#009e73", "#555555", "#222222"

_TICK = re.compile(r"−?[\d.]+")
# From a text's baseline to the middle of its digits, for type of 6.5 points.
_HALF_HEIGHT = 0.35 * 6.5


class Drawing:
    """A figure with one plot. Positions come back as values on its axes."""

    def __init__(self, path, *, log_x=False):
        self._root = ElementTree.parse(path).getroot()
        self.width = float(self._root.get("width").removesuffix("pt"))
        nodes = list(self._root.iterfind(".//{*}text"))
        self.texts = [node.text for node in nodes]
        self.heights = {node.text: float(node.get("y")) for node in nodes}
        ticks = [n for n in nodes if _TICK.fullmatch(n.text) and "fill" not in n.get("style")]
        across = [(float(n.get("x")), n.text) for n in ticks if "middle" in n.get("style")]
        up = [(float(n.get("y")) - _HALF_HEIGHT, n.text) for n in ticks if "end" in n.get("style")]
        self._x, self._y = _axis(across, log_x), _axis(up, False)

    def markers(self, colour):
        """The (x, y) of each, in the order drawn. Those of a legend come first."""
        uses = self._root.iterfind(".//{*}use")
        found = [use for use in uses if f"stroke: {colour}" in use.get("style", "")]
        return [(self._x(float(use.get("x"))), self._y(float(use.get("y")))) for use in found]

    def lines(self, colour):
        return self._paths(f"fill: none; stroke: {colour}")

    def boxes(self, colour):
        return self._paths(f"fill: {colour}")

    def _paths(self, style):
        paths = []
        for path in self._root.iterfind(".//{*}g/{*}path"):
            if re.sub(r"stroke-dash\w+: [^;]*; ", "", path.get("style", "")).startswith(style):
                corners = re.findall(r"[ML] (\S+) (\S+)", path.get("d"))
                paths.append([(self._x(float(x)), self._y(float(y))) for x, y in corners])
        return paths


def _axis(ticks, is_log):
    if len(ticks) < 2:
        return lambda position: position
    (start, low), (end, high) = (
        (at, float(t.replace("−", "-"))) for at, t in (ticks[0], ticks[-1])
    )
    if is_log:
        return lambda at: low * math.exp(math.log(high / low) * (at - start) / (end - start))
    return lambda at: low + (high - low) * (at - start) / (end - start)

"""Numbers as people read them. Rounding never turns some into none, or nearly all into all."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from decimal import ROUND_HALF_UP, Context, Decimal, localcontext

from eval_metrics.present.table import Cell

NULL = "n/a"
NO_BOUND = "?"
MINUS = "−"
MAX_DECIMALS = 9

_SIGNIFICANT = 3
_TOO_LONG = 10**12
_BY_HAND = Context(prec=60, rounding=ROUND_HALF_UP)


@dataclass(frozen=True)
class NumberFormat:
    """How the numbers of one column are written.

    A value is multiplied by `scale`, rounded to `decimals` and followed by `suffix`. It gets more
    decimals rather than be mistaken for 0, or for `whole`, which is 100 for a percentage.
    If the format `adapts`, a value that is small for its column keeps three significant digits,
    and the bounds of a narrow interval get the decimals that tell them apart. If it also
    `trims`, a value takes no fourth decimal beyond its three significant digits.
    """

    decimals: int
    scale: float = 1
    suffix: str = ""
    whole: int | None = None
    adapts: bool = False
    trims: bool = False

    @classmethod
    def fitting(cls, values: Iterable[float | None], scale: float = 1) -> "NumberFormat":
        """The format that gives the middle one of the values three significant digits."""
        sizes = sorted(abs(value) for value in values if value and math.isfinite(value))
        if not sizes:
            return cls(0, scale, adapts=True)
        typical = _exact(sizes[(len(sizes) - 1) // 2], scale)
        return cls(_decimals_for(typical, _SIGNIFICANT), scale, whole=1, adapts=True)

    def text(self, value: float | None, *, signed: bool = False) -> str:
        if value is None or math.isnan(value):
            return NULL
        sign = "+" if signed and value > 0 else ""
        return sign + self._around(value)._rounded(value)

    def interval(self, low: float | None, high: float | None, *, signed: bool = False) -> str:
        """As [low, high], or empty if there is neither bound."""
        if low is None and high is None:
            return ""
        fixed = replace(self._around(None, low, high), adapts=False)
        ends = (NO_BOUND if end is None else fixed.text(end, signed=signed) for end in (low, high))
        return f"[{', '.join(ends)}]"

    def cell(
        self,
        value: float | None,
        low: float | None = None,
        high: float | None = None,
        *,
        signed: bool = False,
    ) -> Cell:
        """A value and its interval, with the same decimals. The suffix is written once."""
        if value is None:
            return Cell(NULL)
        fixed = replace(self._around(value, low, high), adapts=False)
        bounds = replace(fixed, suffix="").interval(low, high)
        return Cell(fixed.text(value, signed=signed), bounds, sort_value=value)

    def _around(
        self, value: float | None, low: float | None = None, high: float | None = None
    ) -> "NumberFormat":
        if not self.adapts:
            return self
        decimals = self.decimals
        size = abs(value or 0) or max(abs(low or 0), abs(high or 0))
        if size and _decimals_for(_exact(size, self.scale), 2) > decimals:
            decimals = _decimals_for(_exact(size, self.scale), _SIGNIFICANT)
        elif size and self.trims:
            needed = _decimals_for(_exact(size, self.scale), _SIGNIFICANT)
            decimals = min(decimals, max(needed, _SIGNIFICANT))
        if low is not None and high is not None and not math.isclose(low, high):
            decimals = max(decimals, _decimals_for(_exact(high - low, self.scale), 1))
        return replace(self, decimals=decimals)

    def _rounded(self, value: float) -> str:
        if math.isinf(value):
            return "∞" if value > 0 else f"{MINUS}∞"
        exact, decimals = _exact(value, self.scale), self.decimals
        special = (0, self.whole)
        with localcontext(_BY_HAND):
            while exact not in special and Decimal(f"{exact:.{decimals}f}") in special:
                decimals += 1
            is_tiny = decimals > MAX_DECIMALS and 0 < abs(exact) < 0.001
            style = ".2e" if is_tiny or abs(exact) >= _TOO_LONG else f"z.{decimals}f"
            return format(exact, style).replace("-", MINUS) + self.suffix


PERCENT = NumberFormat(1, scale=100, suffix="%", whole=100)
POINTS = NumberFormat(1, scale=100, whole=100)


def number(value: float | None, significant: int = _SIGNIFICANT, *, signed: bool = False) -> str:
    """A number on its own, with no trailing zeros. The whole part keeps all its digits."""
    if not value or not math.isfinite(value):
        return NumberFormat(0).text(value, signed=signed)
    exact = _exact(value, 1)
    written = -int(exact.normalize(_BY_HAND).as_tuple().exponent)
    decimals = max(0, min(_decimals_for(exact, significant), written))
    text = NumberFormat(decimals, whole=1).text(value, signed=signed)
    return text.rstrip("0").rstrip(".") if "." in text and "e" not in text else text


def percent(share: float | None) -> str:
    return PERCENT.text(share)


def level(confidence: float) -> str:
    """A confidence level, as 95% or 99.9%."""
    return f"{number(confidence * 100, 12)}%"


def p_value(p: float | None) -> str:
    """To three decimals, or more where three would hide which side of 0.05 it is on."""
    if p is not None and p < 0.001:
        return "<0.001"
    if p is not None and 0.9995 <= p < 1:
        return ">0.999"
    decimals = 3
    while p not in (None, 0.05) and decimals < MAX_DECIMALS and round(p or 0, decimals) == 0.05:
        decimals += 1
    return NumberFormat(decimals).text(p)


def p_equals(p: float) -> str:
    """For a sentence: `p = 0.006` or `p < 0.001`."""
    text = p_value(p)
    return f"p {text[0]} {text[1:]}" if text[0] in "<>" else f"p = {text}"


def _exact(value: float, scale: float) -> Decimal:
    """In decimal and without a float's noise, so that a half is rounded as it would be by hand."""
    return _BY_HAND.multiply(Decimal(f"{value:.15g}"), Decimal(f"{scale:.15g}"))


def _decimals_for(value: Decimal, significant: int) -> int:
    if not value.is_finite():
        return 0
    return min(max(0, significant - 1 - value.adjusted()), MAX_DECIMALS + 1)

"""Units, and numbers as a paper prints them."""

from collections.abc import Sequence
from decimal import ROUND_HALF_UP, Context, Decimal, localcontext
from statistics import median

PERCENT = "%"
MAX_DIGITS = 9

# The size of each unit, in the smallest of those that measure the same thing.
_FAMILIES = {
    "Rate": {PERCENT: 1, "rate": 100},
    "Time": {"ns": 1, "µs": 10**3, "ms": 10**6, "s": 10**9, "min": 60 * 10**9, "h": 3600 * 10**9},
    "Size": {"B": 1, "kB": 10**3, "MB": 10**6, "GB": 10**9},
    "Throughput": {"B/s": 1, "kB/s": 10**3, "MB/s": 10**6, "GB/s": 10**9},
}
_EXACT = Context(prec=60, rounding=ROUND_HALF_UP)
_TOO_LONG = 10**12


def family_of(unit: str) -> str:
    """What the unit measures."""
    return next((name for name, sizes in _FAMILIES.items() if unit in sizes), "Value")


def _sizes(unit: str) -> dict[str, int]:
    return _FAMILIES.get(family_of(unit), {unit: 1})


def alternatives(unit: str) -> list[str]:
    return list(_sizes(unit))


def readable_unit(unit: str, values: Sequence[float]) -> str:
    """Rates become percentages. Nanoseconds and bytes grow until the typical value is short."""
    if unit == "rate":
        return PERCENT
    sizes = _sizes(unit)
    if sizes[unit] > 1 or not any(values):
        return unit
    typical = median(abs(value) for value in values if value)
    return [name for name, size in sizes.items() if size <= min(max(typical, 1), 10**9)][-1]


def convert(value: float, unit: str, to: str) -> Decimal:
    """In decimal, so that a half is rounded as it would be by hand."""
    sizes = _sizes(unit)
    with localcontext(_EXACT):
        return Decimal(repr(value)) * sizes[unit] / sizes[to]


def enough_digits(values: Sequence[Decimal]) -> int:
    """The decimal places that give a typical value three significant digits; two, if below 1."""
    typical = median([abs(value) for value in values if value] or [Decimal(100)])
    significant = 2 if typical < 1 else 3
    return min(max(0, significant - 1 - typical.adjusted()), MAX_DIGITS)


def rounded(value: Decimal, digits: int, never: Sequence[int] = ()) -> str:
    """It takes more digits rather than be mistaken for one of the numbers in `never`."""
    with localcontext(_EXACT):
        while (
            digits <= MAX_DIGITS and value not in never and Decimal(f"{value:.{digits}f}") in never
        ):
            digits += 1
        is_long = digits > MAX_DIGITS or abs(value) >= _TOO_LONG
        return format(value, ".2e" if is_long else f"z.{digits}f").replace("-", "−")

"""The units in which a report can show a number."""

from collections.abc import Sequence
from statistics import median

PERCENT, RATE = "%", "rate"
# Below this, a value in seconds has too many zeros to read.
_SMALL = 0.01

# The size of each unit, in the smallest of those that measure the same thing.
_FAMILIES = {
    "Rate": {PERCENT: 1, RATE: 100},
    "Time": {"ns": 1, "µs": 10**3, "ms": 10**6, "s": 10**9, "min": 60 * 10**9, "h": 3600 * 10**9},
    "Size": {"B": 1, "kB": 10**3, "MB": 10**6, "GB": 10**9},
    "Throughput": {"B/s": 1, "kB/s": 10**3, "MB/s": 10**6, "GB/s": 10**9},
}


def family_of(unit: str) -> str:
    """What the unit measures."""
    return next((name for name, sizes in _FAMILIES.items() if unit in sizes), "Value")


def _sizes(unit: str) -> dict[str, int]:
    return _FAMILIES.get(family_of(unit), {unit: 1})


def alternatives(unit: str) -> list[str]:
    return list(_sizes(unit))


def readable_unit(unit: str, values: Sequence[float]) -> str:
    """Rates become percentages. Other units change until the typical value is short."""
    if unit == RATE:
        return PERCENT
    sizes = _sizes(unit)
    if not any(values):
        return unit
    typical = median(abs(value) for value in values if value)
    if sizes[unit] > 1 and typical >= _SMALL:
        return unit
    typical *= sizes[unit]
    return [name for name, size in sizes.items() if size <= min(max(typical, 1), 10**9)][-1]


def factor(unit: str, to: str) -> float:
    """What a number in one unit is multiplied by to be in another."""
    sizes = _sizes(unit)
    return sizes[unit] / sizes[to]

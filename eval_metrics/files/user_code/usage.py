"""What calls took: their latency, and their cost and tokens where the code returns them."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from numbers import Number
from typing import Any

# The amounts that one call reported, under the keys of USAGE_NAMES.
Usage = dict[str, float]

# Our name for each amount, and the names under which the usual clients return it.
USAGE_NAMES = {
    "cost_usd": ("cost_usd", "cost"),
    "input_tokens": ("input_tokens", "model_input_tokens", "prompt_tokens"),
    "output_tokens": ("output_tokens", "model_output_tokens", "completion_tokens"),
    "total_tokens": ("total_tokens", "tokens"),
}
_ALL_NAMES = frozenset(["usage"]).union(*USAGE_NAMES.values())


def field(value: Any, name: str) -> Any:
    """A dict's entry or an object's attribute; None when it has neither."""
    is_mapping = type(value) is dict or isinstance(value, Mapping)  # the first test is quicker
    return value.get(name) if is_mapping else getattr(value, name, None)


def read_usage(reply: object) -> Usage:
    """The amounts in a reply's own fields or in its `usage`."""
    usage: Usage = {}
    if type(reply) is dict and _ALL_NAMES.isdisjoint(reply):
        return usage
    for holder in (field(reply, "usage"), reply):
        if holder is None:
            continue
        for ours, theirs in USAGE_NAMES.items():
            for name in theirs:
                if (amount := _amount(field(holder, name))) is not None:
                    usage[ours] = amount if ours == "cost_usd" else round(amount)
                    break
    if "input_tokens" in usage and "output_tokens" in usage:
        usage.setdefault("total_tokens", usage["input_tokens"] + usage["output_tokens"])
    return usage


def _amount(value: Any) -> float | None:
    if value is None or isinstance(value, bool) or not isinstance(value, Number):
        return None
    amount = float(value)  # type: ignore[arg-type]
    return amount if 0 <= amount < math.inf else None


@dataclass(frozen=True)
class Latency:
    """The time that answered calls took, in milliseconds."""

    n: int
    mean: float
    p50: float
    p95: float
    max: float


@dataclass(frozen=True)
class Total:
    """The sum of an amount over the `n` calls that reported it."""

    n: int
    total: float
    mean: float


@dataclass(frozen=True)
class CallSummary:
    """What a run of calls took. A figure that no call gave is None."""

    latency_ms: Latency | None
    cost_usd: Total | None
    input_tokens: Total | None
    output_tokens: Total | None
    total_tokens: Total | None

    @classmethod
    def of(cls, seconds: Sequence[float | None], usages: Iterable[Usage]) -> "CallSummary":
        reported = list(usages)
        totals = [_total([one[name] for one in reported if name in one]) for name in USAGE_NAMES]
        return cls(_latency(seconds), *totals)

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


def _latency(seconds: Sequence[float | None]) -> Latency | None:
    import numpy as np

    times = np.array(seconds, float) * 1000
    times = times[~np.isnan(times)]
    if not len(times):
        return None
    figures = times.mean(), *np.percentile(times, [50, 95, 100])
    return Latency(len(times), *(round(float(figure), 4) for figure in figures))


def _total(amounts: list[float]) -> Total | None:
    if not amounts:
        return None
    total = sum(amounts) if isinstance(amounts[0], int) else math.fsum(amounts)
    return Total(len(amounts), total, total / len(amounts))
